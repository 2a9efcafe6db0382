"""The built-in sounds: synthetic voices shipped with the package, and music made on first use."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from itlviz.data.audio import music
from itlviz.data.audio.decoding import read_audio
from itlviz.kernels.checks import check_choice
from itlviz.separation.recording import Recording

RATE, SECONDS = 16_000, 8


@dataclass(frozen=True)
class Sound:
    label: str
    credit: str


_PIPER = "Synthesised with Piper, voice {} from rhasspy/piper-voices."
_OURS = "Synthesised by itlviz."
_INSTRUMENTS = {"guitar": music.guitar, "flute": music.flute, "drums": music.drums}

SOUNDS = {
    "ljspeech": Sound("Ferry times (synthetic voice)", _PIPER.format("en_US-ljspeech-medium")),
    "john": Sound("A recipe (synthetic voice)", _PIPER.format("en_US-john-medium")),
    "cori": Sound("Jupiter's moons (synthetic voice)", _PIPER.format("en_GB-cori-high")),
    **{name: Sound(f"{name.capitalize()} (synthetic)", _OURS) for name in _INSTRUMENTS},
}


@cache
def demo_sound(name: str) -> Recording:
    """One of `SOUNDS`: eight seconds of mono at 16 kHz, read-only."""
    check_choice(name, tuple(SOUNDS), "sound")
    if name in _INSTRUMENTS:
        samples = _INSTRUMENTS[name](RATE, SECONDS).astype(np.float32)[:, None]
    else:
        samples = read_audio((files(__package__) / "sounds" / f"{name}.flac").read_bytes()).samples
    samples.flags.writeable = False
    return Recording(samples, RATE, (SOUNDS[name].label,))
