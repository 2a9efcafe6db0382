"""How good a separation is when the truth is known."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_points
from itlviz.limits import InputError

ROOM_TAPS = 512
_CEILING = 1e-15  # Ratios stop at 150 dB, so that a perfect result is finite.


@dataclass(frozen=True, eq=False)
class Scores:
    """For each true source: the output that matches it, and that output's ratios in dB."""

    outputs: tuple[int, ...]
    sir: FloatArray
    """Signal to interference: against the other sources."""
    sdr: FloatArray
    """Signal to distortion: against everything else, noise and artefacts included."""


def pooled(ratios: FloatArray) -> float:
    """One ratio in dB for several, from the mean of what is unwanted. No single clean signal can sway it.

    >>> round(pooled(np.array([150.0, 0.0])), 1)
    3.0
    """
    return float(-10 * np.log10(np.mean(10 ** (-ratios / 10))))


def amari_error(unmixing: ArrayLike, mixing: ArrayLike) -> float:
    """0 when `unmixing @ mixing` only reorders and rescales; at most the number of sources less 1.

    The mixing matrix should be that of sources with unit variance.

    >>> amari_error([[0, 2], [1, 0]], [[1, 0], [0, 1]])
    0.0
    """
    left = as_points(unmixing, "unmixing")
    product = np.abs(left @ as_points(np.transpose(mixing), "mixing", left.shape[1]).T)
    if not (product.any(axis=0).all() and product.any(axis=1).all()):
        raise InputError("The Amari error is undefined when a source or an output is lost altogether.")
    product /= np.linalg.norm(product, axis=1, keepdims=True)
    excess = sum((product.sum(axis) / product.max(axis) - 1).sum() for axis in (0, 1))
    return float(excess / sum(product.shape))


def score(outputs: ArrayLike, truth: ArrayLike, taps: int = 1) -> Scores:
    """SIR and SDR by projection on the true sources, as in BSS Eval. Both arrays have a column per signal.

    A source may pass through a filter of `taps` samples without loss: 1 for instant mixtures, and
    `ROOM_TAPS` for rooms. With fewer outputs than sources, some outputs stand for several.
    """
    estimates, sources = (as_points(*each).T for each in ((outputs, "outputs"), (truth, "truth")))
    if estimates.shape[1] != sources.shape[1]:
        raise InputError("The outputs and the true sources must have the same length.")
    estimates, sources = _unit(estimates), _unit(sources)
    gram, cross = _correlations(sources, estimates, taps)
    gram[np.diag_indices_from(gram)] += _CEILING if taps == 1 else 1e-10
    weights = np.linalg.solve(gram, cross)
    targets, leaks = np.empty((2, len(sources), len(estimates)))
    for index in range(len(sources)):
        own = slice(index * taps, (index + 1) * taps)
        alone, rest = np.linalg.solve(gram[own, own], cross[own]), weights.copy()
        rest[own] -= alone
        targets[index], leaks[index] = (alone * cross[own]).sum(axis=0), (rest * (gram @ rest)).sum(axis=0)
    sir, sdr = _decibels(targets, leaks), _decibels(targets, 1 - targets)
    matches = sir.argmax(axis=1)
    matched, partners = scipy.optimize.linear_sum_assignment(sir, maximize=True)
    matches[matched] = partners
    rows = np.arange(len(sources))
    return Scores(tuple(matches.tolist()), sir[rows, matches], sdr[rows, matches])


def _unit(signals: FloatArray) -> FloatArray:
    signals = signals - signals.mean(axis=1, keepdims=True)
    return signals / np.maximum(np.linalg.norm(signals, axis=1, keepdims=True), 1e-300)


def _correlations(sources: FloatArray, estimates: FloatArray, taps: int) -> tuple[FloatArray, FloatArray]:
    """Inner products of the delayed sources with each other, and with the estimates."""
    if taps == 1:
        return sources @ sources.T, sources @ estimates.T
    size = scipy.fft.next_fast_len(sources.shape[1] + taps, real=True)
    spectra, heard, lags = scipy.fft.rfft(sources, size), scipy.fft.rfft(estimates, size), np.arange(taps)
    gram, cross = [], []
    for spectrum in spectra.conj():
        gram.append(
            [
                scipy.linalg.toeplitz(each[lags], each[-lags])
                for each in scipy.fft.irfft(spectrum * spectra, size)
            ]
        )
        cross.append(scipy.fft.irfft(spectrum * heard, size)[:, lags].T)
    return np.block(gram), np.vstack(cross)


def _decibels(signal: FloatArray, rest: FloatArray) -> FloatArray:
    return 10 * np.log10(np.maximum(signal, _CEILING) / np.maximum(rest, _CEILING))
