"""Unmixing a room recording: one complex matrix for each frequency.

The cost is the outputs' mutual information when each is Gaussian with a variance r(f, t) that ties its
frequencies together: mean(|y|²/r + log r) summed over outputs, less the mean of log|det W(f)|². At first
r is one loudness per frame (independent vector analysis), which keeps the frequencies in order. Then it
is a non-negative matrix of low rank (Kitamura and others' ILRMA), which fits each source more closely.
"""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.separation.progress import Tick, ignore
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import OVERLAP, Spectra, frame_length, stft

FRAME_SECONDS = 0.256
_LOUDNESS_STEPS, _LOW_RANK_STEPS = 15, 25
_BASES = 4
_FLOOR = 1e-5


@dataclass(frozen=True, eq=False)
class RoomFilters:
    matrices: Spectra
    """(frequencies, outputs, channels), each output scaled to how a microphone hears it."""
    length: int
    costs: FloatArray

    def apply(self, spectra: Spectra) -> Spectra:
        return np.einsum("ijf,jtf->itf", np.ascontiguousarray(self.matrices.transpose(1, 2, 0)), spectra)


class _Bins:
    """The products x xᴴ of every frequency and frame, as real numbers, so that BLAS does each pass."""

    def __init__(self, spectra: Spectra) -> None:
        spectra = np.ascontiguousarray(spectra.transpose(2, 0, 1), dtype=np.complex128)
        frequencies, self.channels, self.frames = spectra.shape
        # Whitening each frequency keeps single precision enough where microphones nearly agree.
        variances, axes = np.linalg.eigh(spectra @ spectra.conj().mT / self.frames)
        variances = variances + 1e-7 * variances[:, -1:] + 1e-10 * variances.mean()
        self.whitening = axes / np.sqrt(variances)[:, None] @ axes.conj().mT
        white = (self.whitening @ spectra).astype(np.complex64)
        self.products = np.empty((frequencies, self.channels**2, self.frames), dtype=np.float32)
        for i in range(self.channels):
            for j in range(i, self.channels):
                product = white[:, i] * white[:, j].conj()
                self.products[:, j * self.channels + i] = product.imag
                self.products[:, i * self.channels + j] = product.real
        self._upper = np.triu(np.ones((self.channels, self.channels)), 1)

    def powers(self, unmixing: Spectra) -> Samples:
        """|y|² as (frequencies, outputs, frames)."""
        outer = unmixing[..., :, None] * unmixing[..., None, :].conj()
        weights = outer.real * (2 * self._upper + np.eye(self.channels)) + outer.imag * (2 * self._upper.T)
        powers = weights.reshape(*unmixing.shape[:2], -1).astype(np.float32) @ self.products
        return np.maximum(powers, _FLOOR, out=powers)

    def covariances(self, precisions: Samples) -> Spectra:
        """mean_t x xᴴ / r for each frequency and output."""
        packed = (precisions @ self.products.mT).astype(np.float64) / self.frames
        packed = packed.reshape(len(packed), self.channels, self.channels, self.channels)
        upper = packed * self._upper + 1j * packed.mT * self._upper
        diagonal = packed * np.eye(self.channels)
        ridge = 1e-6 * diagonal.sum(axis=(2, 3), keepdims=True) + 1e-9
        return upper + upper.conj().mT + diagonal + ridge * np.eye(self.channels)


def _project(unmixing: Spectra, covariances: Spectra) -> None:
    for i in range(unmixing.shape[1]):
        row = np.linalg.solve(unmixing @ covariances[:, i], np.eye(unmixing.shape[1])[i])
        size = np.einsum("fa,fab,fb->f", row.conj(), covariances[:, i], row).real
        unmixing[:, i] = row.conj() / np.sqrt(size)[:, None]


def learn_filters(
    signals: FloatArray, microphones: FloatArray, rate: float, seed: int, tick: Tick = ignore
) -> RoomFilters:
    """Filters for white `signals`, of which `microphones @ signals` are the recorded channels."""
    channels, count = signals.shape
    length = frame_length(FRAME_SECONDS, rate, count / (4 * channels))
    bins = _Bins(stft(np.pad(signals, ((0, 0), (length // 2, length // 2))), length, length // OVERLAP))
    unmixing = np.tile(np.eye(channels, dtype=np.complex128), (len(bins.products), 1, 1))
    random = np.random.default_rng(seed)
    bases = random.uniform(0.5, 1, (channels, len(unmixing), _BASES)).astype(np.float32)
    gains = random.uniform(0.5, 1, (channels, _BASES, bins.frames)).astype(np.float32)
    costs = []
    for step in range(_LOUDNESS_STEPS + _LOW_RANK_STEPS):
        tick(step / (_LOUDNESS_STEPS + _LOW_RANK_STEPS))
        powers = bins.powers(unmixing).transpose(1, 0, 2)
        if step < _LOUDNESS_STEPS:
            precisions = np.broadcast_to(1 / powers.mean(axis=1, keepdims=True), powers.shape)
        else:
            if step == _LOUDNESS_STEPS:
                gains *= powers.mean(axis=1, keepdims=True)
            precisions = 1 / (bases @ gains + _FLOOR)
            bases *= np.sqrt((powers * precisions**2) @ gains.mT / (precisions @ gains.mT))
            precisions = 1 / (bases @ gains + _FLOOR)
            gains *= np.sqrt(bases.mT @ (powers * precisions**2) / (bases.mT @ precisions))
            precisions = 1 / (bases @ gains + _FLOOR)
        fit = (powers * precisions - np.log(precisions)).mean() * channels
        costs.append(fit - 2 * np.linalg.slogdet(unmixing)[1].mean())
        _project(unmixing, bins.covariances(precisions.transpose(1, 0, 2)))
    unmixing = unmixing @ bins.whitening
    images = microphones @ np.linalg.inv(unmixing)
    return RoomFilters((images[:, 0, :, None] * unmixing).astype(np.complex64), length, np.array(costs))
