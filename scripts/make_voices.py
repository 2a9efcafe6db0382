"""Synthesise the demo voices in itlviz/data/audio/sounds with Piper.

    pip install piper-tts==1.8.0 huggingface-hub av scipy
    python scripts/make_voices.py

Piper draws its own random numbers, so each run gives a slightly different reading.
"""

from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy.signal import resample_poly

FOLDER = Path(__file__).parent.parent / "itlviz" / "data" / "audio" / "sounds"
RATE, SECONDS = 16_000, 8
READINGS = {
    "ljspeech": (
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
        "The ferry leaves the harbour at seven, whatever the weather. Bring a warm coat, "
        "and watch for seals near the lighthouse.",
    ),
    "john": (
        "en/en_US/john/medium/en_US-john-medium",
        "First, chop two onions and fry them gently in butter. Add the rice, and stir until it is soft.",
    ),
    "cori": (
        "en/en_GB/cori/high/en_GB-cori-high",
        "On a clear night, Jupiter shows four bright moons. Look again tomorrow, "
        "and you will find that every one of them has moved.",
    ),
}


def speak(model: str, text: str) -> np.ndarray:
    hf_hub_download("rhasspy/piper-voices", f"{model}.onnx.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{model}.onnx"))
    pause = np.zeros(voice.config.sample_rate // 5)
    speech = np.concatenate([np.append(part.audio_float_array, pause) for part in voice.synthesize(text)])
    speech = resample_poly(speech, RATE, voice.config.sample_rate)
    print(f"{model}: {len(speech) / RATE:.1f} s")
    speech = np.pad(speech, (0, RATE * SECONDS))[: RATE * SECONDS]
    return speech * (0.9 / np.abs(speech).max())


def save(path: Path, speech: np.ndarray) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("flac", rate=RATE, layout="mono", format="s16")
        frame = av.AudioFrame.from_ndarray((speech[None] * 32767).round().astype(np.int16), layout="mono")
        frame.rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    for name, reading in READINGS.items():
        save(FOLDER / f"{name}.flac", speak(*reading))
