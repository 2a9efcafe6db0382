"""Audio files made on the spot."""

import io

import numpy as np
from scipy.io import wavfile


def chirps(channels=2, count=12_000, rate=48_000):
    """A different sweep in each channel, so that a delay or a swap shows."""
    time = np.arange(count)[:, None] / rate
    return (0.5 * np.sin(2 * np.pi * (200 + 170 * np.arange(channels) + 900 * time) * time)).astype(
        np.float32
    )


def wav(samples, rate=16_000):
    """SciPy's WAV, in the samples' own type."""
    file = io.BytesIO()
    wavfile.write(file, rate, samples)
    return file.getvalue()
