"""The linear algebra of unmixing every frequency at once.

Small matrices have the frequency as their last axis, so that NumPy's inner loops run along it.
"""

from itertools import combinations

import numpy as np

from itlviz.progress import Tick, chunks
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import Spectra, power

FLOOR = np.float32(1e-5)  # Of a power, whose mean is about 1.


def whiten_bins(spectra: Spectra, faintest: float) -> Spectra:
    """A whitening matrix for each frequency of (frequencies, channels, frames)."""
    variances, axes = np.linalg.eigh(spectra @ spectra.conj().mT / spectra.shape[2])
    variances += 1e-7 * variances[:, -1:] + faintest
    return axes / np.sqrt(variances)[:, None] @ axes.conj().mT


class Bins:
    """The products x xᴴ in each frequency and frame, packed as real numbers so that BLAS does each pass.

    The real parts fill a matrix's diagonal and upper triangle, and the imaginary parts its lower one.
    """

    def __init__(self, spectra: Spectra, tick: Tick) -> None:
        self.channels, self.frames, self.frequencies = channels, frames, frequencies = spectra.shape
        self.whitening = np.empty((frequencies, channels, channels), dtype=np.complex128)
        packed = np.empty((frequencies, channels, channels, frames), dtype=np.float32)
        self._upper = np.triu(np.ones((channels, channels)), 1)[..., None]
        self._identity = np.eye(channels)[..., None]
        faintest = 1e-10 * np.vdot(spectra, spectra).real / spectra.size + 1e-30
        for band in chunks(frequencies, tick, max(2**16 // (channels * frames), 1)):
            block = np.ascontiguousarray(spectra[..., band].transpose(2, 0, 1), dtype=np.complex128)
            # Whitening each frequency keeps single precision enough where the microphones nearly agree.
            self.whitening[band] = whiten_bins(block, faintest)
            white = (self.whitening[band] @ block).astype(np.complex64)
            for i in range(channels):
                products = white[:, i : i + 1] * white[:, i:].conj()
                packed[band, i:, i], packed[band, i, i:] = products.imag, products.real
        self._products = packed.reshape(frequencies, -1, frames)

    def powers(self, unmixing: Spectra) -> Samples:
        """|y|² as (outputs, frequencies, frames), for a matrix (outputs, channels, frequencies)."""
        outer = unmixing[:, :, None] * unmixing[:, None].conj()
        weights = outer.real * (2 * self._upper + self._identity) + outer.imag * (
            2 * self._upper.swapaxes(0, 1)
        )
        weights = weights.reshape(self.channels, -1, self.frequencies).transpose(2, 0, 1)
        powers = np.empty((self.channels, self.frequencies, self.frames), dtype=np.float32)
        np.matmul(weights.astype(np.float32, order="C"), self._products, out=powers.swapaxes(0, 1))
        return np.maximum(powers, FLOOR, out=powers)

    def covariances(self, precisions: Samples) -> Spectra:
        """mean_t x xᴴ / r for each output, as (outputs, channels, channels, frequencies)."""
        sums = (precisions.swapaxes(0, 1) @ self._products.mT).transpose(1, 2, 0)
        packed = sums.astype(np.float64, order="C").reshape(*[self.channels] * 3, -1) / self.frames
        real, imaginary = packed * self._upper, packed.swapaxes(1, 2) * self._upper
        ridge = 1e-6 * np.trace(packed, axis1=1, axis2=2)[:, None, None] + 1e-9
        covariances = np.empty(packed.shape, dtype=np.complex128)
        covariances.real = real + real.swapaxes(1, 2) + (packed + ridge) * self._identity
        covariances.imag = imaginary - imaginary.swapaxes(1, 2)
        return covariances


def update_pairs(unmixing: Spectra, covariances: Spectra) -> None:
    """Lower Σ_i w_i U_i w_iᴴ - log|det W|² in place, by its exact minimum over each pair of rows.

    That is a 2 × 2 generalised eigenproblem (Ono's pairwise update), which also swaps a pair that fits
    better the other way round.
    """
    for i, j in combinations(range(len(unmixing)), 2):
        rows = unmixing[[i, j]]
        (a, b, c), (p, q, r) = _restrict(covariances[i], rows), _restrict(covariances[j], rows)
        first, second = a * c - power(b), p * r - power(q)
        middle = a * r + c * p - 2 * (b * q.conj()).real
        root = middle + np.sqrt(np.maximum(middle**2 - 4 * first * second, 0))
        low, high = 2 * first / root, root / (2 * second)
        # Where the two matrices are proportional any pair will do, and the nudge keeps the present one.
        unmixing[i] = _combine(rows, c * (1 + 1e-9) - low * r, low * q - b, a, b, c)
        unmixing[j] = _combine(rows, (b - high * q).conj(), high * p - a * (1 - 1e-9), p, q, r)


def _restrict(covariance: Spectra, rows: Spectra) -> tuple[Samples, Spectra, Samples]:
    """The entries 11, 12 and 22 of the covariance of two outputs."""
    conjugates = rows.conj()
    first, second = ((row[:, None] * covariance).sum(axis=0) for row in rows)
    shared = (first * conjugates[1]).sum(axis=0)
    return (first * conjugates[0]).sum(axis=0).real, shared, (second * conjugates[1]).sum(axis=0).real


def _combine(rows: Spectra, x: np.ndarray, y: np.ndarray, a: Samples, b: Spectra, c: Samples) -> Spectra:
    """x · rows[0] + y · rows[1], at unit variance under the covariance whose entries are a, b and c."""
    scale = (a * power(x) + c * power(y) + 2 * (x * b * y.conj()).real) ** -0.5
    return x * scale * rows[0] + y * scale * rows[1]
