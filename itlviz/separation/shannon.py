"""Minimum mutual information from the densities of single samples: Σ_i H(y_i) - log|det W|."""

from functools import partial

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.histograms import Histograms
from itlviz.progress import Tick, ignore, part
from itlviz.separation.descent import SEARCH_ROWS, sweep_pairs
from itlviz.separation.excerpts import thin
from itlviz.separation.likelihood import fit_rotation
from itlviz.separation.newton import moved, newton_step

_SEARCH_ROWS_PER_CHANNEL = 600
_MOST_SWEPT = 24
_WIDEST = 0.45  # A wider window gains nothing more.
_CHANCE = 4.0  # The nats of negentropy, over all the samples, that Gaussian ones show.
_MOST_STEPS, _MOST_RETREATS = 100, 4
_FLATTEST = 0.05
_ROUGH, _FINE = 0.1, 0.00075  # Where descents stop. Chance alone offers ½ nat for each entry of the matrix.
_FACTORS = np.geomspace(0.025, 1.6, 9)  # On the rule σ = N^(-1/5).


class Information:
    """The mutual information of the outputs of white signals, less a constant, for unit rows."""

    def __init__(self, signals: FloatArray, sigmas: FloatArray) -> None:
        self.signals, self.sigmas = signals, sigmas
        self.histograms = Histograms(signals, sigmas.min())

    def __call__(self, unmixing: FloatArray) -> float:
        return self.read(unmixing)[0]

    def read(self, unmixing: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        """The value, and off their diagonals the gradient and curvatures for `newton_step`."""
        outputs = unmixing @ self.signals
        entropies, slopes, bends = self.histograms.entropies(outputs, self.sigmas)
        moments = slopes @ outputs.T
        # A step changes an output's variance too, and that part is scaled away.
        rest = 1 - moments.diagonal()[:, None]
        gradient = moments + rest * (unmixing @ unmixing.T)
        curvature = (bends[:, None] + rest).repeat(len(bends), axis=1)
        return entropies.sum() - np.linalg.slogdet(unmixing)[1], gradient, curvature

    def descend(self, start: FloatArray, enough: float, tick: Tick = ignore) -> list[FloatArray]:
        """Newton's steps, until one promises less than `enough` nats over all the samples."""
        path, stride, (value, gradient, curvature) = [start], 1.0, self.read(start)
        for index in range(_MOST_STEPS):
            tick(index / _MOST_STEPS)
            step, gain = newton_step(gradient, curvature, _FLATTEST)
            if gain * self.signals.shape[1] < enough:
                break
            for _ in range(_MOST_RETREATS):
                trial = moved(path[-1], stride * step)
                if (reading := self.read(trial))[0] < value:
                    break
                stride /= max(3, 4 * stride * np.abs(step).max())
            else:
                break
            path.append(trial)
            # Heavy tails make the curvatures too large, so the stride follows Barzilai and Borwein (1988).
            change = gradient - reading[1]
            bend, size = float(np.vdot(step, change)), 2 * newton_step(change, curvature, _FLATTEST)[1]
            stride = min(max(stride * bend / size, 0.5), 4 * stride) if bend > 0 else 2 * stride
            value, gradient, curvature = reading
        return path[1:]


def minimise_entropies(
    signals: FloatArray, sigma: float | None, tick: Tick
) -> tuple[list[FloatArray], Information]:
    """Find the rotation with a wide window, then let the outputs correlate and narrow each one's window."""
    channels = len(signals)
    search = thin(signals, max(SEARCH_ROWS, _SEARCH_ROWS_PER_CHANNEL * channels))
    wide = sigma or 0.95 * search.shape[1] ** -0.2
    rough, path = Information(search, np.full(channels, float(wide))), [np.eye(channels)]
    if channels > 2:  # Descent moves all the pairs at once, and leaves the sweeps little to do.
        path += fit_rotation(search, part(tick, 0, 0.3))
        if not sigma:
            rough.sigmas = np.maximum(_windows(path[-1] @ search, search.shape[1]), wide)
        path += rough.descend(path[-1], _ROUGH * channels, part(tick, 0.3, 0.4))
        left, _, right = np.linalg.svd(path[-1])
        path.append(left @ right)
    turned = partial(rough.histograms.turned, sigma=float(wide))
    # Many outputs have too many pairs to sweep. Those that are still mixed are the most Gaussian.
    swept = np.sort(np.argsort(-rough.histograms.entropies(path[-1] @ search, rough.sigmas)[0])[:_MOST_SWEPT])
    for rows in sweep_pairs(turned, search, path[-1][swept], part(tick, 0.4, 0.6)):
        path.append(path[-1].copy())
        path[-1][swept] = rows
    sigmas = rough.sigmas if sigma else _windows(path[-1] @ search, signals.shape[1])
    fine = Information(signals, sigmas)
    return path + fine.descend(path[-1], _FINE * channels**2, part(tick, 0.6, 1)), fine


def _windows(outputs: FloatArray, count: int) -> FloatArray:
    """Each output's σ for `count` samples.

    Chance disturbs the forces in proportion to 1/(Nσ³), which would swamp those of a nearly Gaussian output,
    so a smooth one is widened until its negentropy outweighs that. Only heavy tails are: a wide window
    favours them, and would hide slightly light ones.
    """
    factors = _fineness(outputs)
    sigmas = factors * count**-0.2
    variances = 1 + 2 * sigmas**2
    gaussian = (np.log(2 * np.pi * variances) + 1 / variances) / 2
    nats = count * (gaussian - Histograms(outputs, sigmas.min()).entropies(outputs, sigmas)[0])
    is_heavy = np.abs(outputs).mean(axis=1) < (2 / np.pi) ** 0.5
    needed = np.minimum(np.cbrt(_CHANCE / np.maximum(nats, _CHANCE)), _WIDEST)
    return np.maximum(sigmas, is_heavy * np.minimum(factors, 1) ** 3 * needed)


def _fineness(outputs: FloatArray) -> FloatArray:
    """Factors on the rule σ = N^(-1/5): about 1 for a smooth density, less for edges and peaks.

    The most likely σ sees that detail but is noisy, so it is averaged with the rule. A few outliers
    inflate the variance, which the quartiles make up for.
    """
    count = outputs.shape[1]
    sigmas = _FACTORS * (count**-0.2 / 2**0.5)  # A single window, not a pair's.
    histograms = Histograms(outputs, sigmas[0])
    likely = _FACTORS[[histograms.surprises(output, sigmas).argmin() for output in outputs]]
    ordered = np.sort(outputs, axis=1)
    quartiles = ordered[:, 3 * count // 4] - ordered[:, count // 4]
    return np.minimum(1.15 * np.sqrt(likely), 1.1 * quartiles).clip(0.05, 1.3)
