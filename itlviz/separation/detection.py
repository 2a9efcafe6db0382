"""Telling a room recording from an instant mixture.

A real mixing matrix cannot shift the phase between channels, so an instant mixture's cross-spectrum is
real apart from chance. Delays and echoes make it complex.
"""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.separation.spectra import frame_length, stft

ROOM_THRESHOLD = 0.15
_MOST_FRAMES = 400


def phase_share(signals: FloatArray, rate: float) -> float:
    """The imaginary coherence beyond chance, from 0 to 1. No instant mixing or unmixing changes it."""
    channels, count = signals.shape
    length = frame_length(0.064, rate, count / 32)
    spectra = stft(signals, length, max(length, count // _MOST_FRAMES))[..., 1:-1]
    spectra = np.ascontiguousarray(spectra.transpose(2, 0, 1), dtype=np.complex128)
    powers = np.square(np.abs(spectra)).sum(axis=1, keepdims=True)
    levels = powers.mean(axis=(1, 2))
    spectra /= np.sqrt(powers + 0.1 * levels[:, None, None] + 1e-12)  # So that no loud frame rules alone.
    variances, axes = np.linalg.eigh((spectra @ spectra.conj().mT).real)
    spectra = (axes / np.sqrt(variances + 1e-3 * variances[:, -1:] + 1e-12)[:, None]).mT @ spectra
    imaginary = np.square((spectra @ spectra.conj().mT).imag).sum(axis=(1, 2))
    # Each frame's product with itself is there whatever the phases are.
    own = np.square(np.square(np.abs(spectra)).sum(axis=1)) - np.square(
        np.abs(np.square(spectra).sum(axis=1))
    )
    excess = (imaginary - own.sum(axis=1) / 2) / channels
    weights = np.sqrt(levels) + 1e-30
    return float(np.sqrt(np.clip(np.average(excess, weights=weights), 0, 1)))
