"""Writing sound in the one format that every browser and editor reads."""

import io
import wave

import numpy as np

from itlviz.progress import chunks
from itlviz.separation.recording import Samples

_LOUDEST = 32766 / 32768


def encode_wav(samples: Samples, rate: float) -> bytes:
    """16-bit WAV from (N,) or (N, channels) floats. What would clip is turned down as a whole."""
    peak = max(float(samples.max(initial=0)), -float(samples.min(initial=0)))
    gain = 32768 * min(1, _LOUDEST / (peak or 1))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams(
            (1 if samples.ndim == 1 else samples.shape[1], 2, max(round(rate), 1), 0, "NONE", "")
        )
        for rows in chunks(len(samples)):
            writer.writeframes(np.rint(samples[rows] * gain).astype(np.int16).tobytes())
    return file.getvalue()
