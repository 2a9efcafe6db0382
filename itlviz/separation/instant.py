"""Unmixing an instant mixture, x = A s, once it is white."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.learning.histograms import Histograms
from itlviz.learning.linear import unit_rows
from itlviz.limits import MAX_SEPARATION_SIGMA, MIN_SEPARATION_SIGMA, InputError
from itlviz.progress import Tick, ignore, part
from itlviz.separation import infomax
from itlviz.separation.cells import MIN_SAMPLES, Cells, descend_cells
from itlviz.separation.contrasts import CONTRASTS, DEFAULT_SIGMA
from itlviz.separation.descent import SEARCH_ROWS, descend_rotations, objective, sweep_pairs
from itlviz.separation.excerpts import thin
from itlviz.separation.leaks import refine
from itlviz.separation.shannon import Information, minimise_entropies
from itlviz.separation.whitening import Whitening

METHODS = {
    "auto": "Most accurate",
    **{name: contrast.label for name, contrast in CONTRASTS.items()},
    "fastica": "FastICA (scikit-learn)",
}

_SHANNON = CONTRASTS["shannon"]
_CLEAR = 0.05  # In nats: more than chance or a slight dependence does to a pair's entropies.
_TRIAL_ANGLES = np.arange(4) * np.pi / 8
_DESCENT_VALUES = 400_000  # Rows times the terms of the contrast.
_MOST_ROWS = 128_000


@dataclass(frozen=True, eq=False)
class Descent:
    """Unmixing matrices for white signals, from the identity to the result, and what they minimise."""

    path: list[FloatArray]
    criterion: str
    cost: Callable[[FloatArray], float]


def check_settings(method: str, sigma: float | None) -> None:
    check_choice(method, tuple(METHODS), "method")
    is_number = isinstance(sigma, int | float | np.integer | np.floating)
    if sigma is not None and not (is_number and MIN_SEPARATION_SIGMA <= sigma <= MAX_SEPARATION_SIGMA):
        raise InputError(
            f"sigma must be from {MIN_SEPARATION_SIGMA:g} to {MAX_SEPARATION_SIGMA:g} standard deviations "
            f"of an output, not {sigma!r}.",
            "sigma",
        )


def unmix(signals: FloatArray, method: str, sigma: float | None, seed: int, tick: Tick = ignore) -> Descent:
    if len(signals) == 1:
        return Descent([np.eye(1)], METHODS[method], lambda _: 0.0)
    if method == "auto":
        return _most_accurate(signals, sigma, tick)
    if method == "fastica":
        return _fastica(signals, seed, tick)
    if method == "shannon":
        return _shannon(signals, sigma, tick)
    if method == "infomax":
        return _infomax(signals, tick)
    return _rotate(signals, method, sigma or DEFAULT_SIGMA, tick)


def arrangement(unmixing: FloatArray, whitening: Whitening) -> FloatArray:
    """The signed permutation that puts the loudest source first, each upright in its main channel."""
    mixing = whitening.inverse @ np.linalg.pinv(unmixing)
    signs = np.where(mixing.max(axis=0) >= -mixing.min(axis=0), 1.0, -1.0)
    return np.diag(signs)[np.argsort(-np.linalg.norm(mixing, axis=0), kind="stable")]


def _most_accurate(signals: FloatArray, sigma: float | None, tick: Tick) -> Descent:
    """Separate by time-frequency cells, and by Shannon entropy what those cannot tell apart."""
    channels, count = signals.shape
    if count < MIN_SAMPLES * max(channels // 4, 1):
        return _shannon(signals, sigma, tick)
    cells = Cells(signals)
    if cells.are_round():
        return _shannon(signals, sigma, tick)
    path = descend_cells(cells, channels, part(tick, 0, 0.4))
    labels = _groups_for_shannon(cells, path[-1], signals, part(tick, 0.4, 0.5))
    if (labels == labels[0]).all():
        return _shannon(signals, sigma, part(tick, 0.5, 1))
    path.append(refine(cells, path[-1], labels == labels[:, None], part(tick, 0.5, 0.6)))
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members, settled = labels == label, path[-1]
        basis = np.linalg.qr(settled[members].T)[0].T
        for step in _shannon(basis @ signals, sigma, part(tick, 0.6, 1)).path[1:]:
            path.append(settled.copy())
            path[-1][members] = step @ basis
    return Descent(path, "Log-variances of time-frequency cells", cells.cost)


def _groups_for_shannon(cells: Cells, unmixing: FloatArray, signals: FloatArray, tick: Tick) -> np.ndarray:
    """A label for each output, shared by those that the densities of single samples should separate."""
    outputs, later = (unmixing @ thin(each, SEARCH_ROWS // 2) for each in (signals[:, :-1], signals[:, 1:]))
    # Heavy tails give independent draws loud and quiet cells too, but loudness that does not last.
    usual = np.median(np.abs(outputs), axis=1, keepdims=True)
    drawn = np.abs(((np.abs(outputs) > usual) == (np.abs(later) > usual)).mean(axis=1) - 0.5) < 0.04
    histograms, depths, labels = Histograms(outputs, 0.2), cells.depths(unmixing), np.arange(len(unmixing))
    for i, j in combinations(range(len(outputs)), 2):
        tick(i / len(outputs))
        entropies = histograms.turned(outputs.take((i, j), axis=0), _TRIAL_ANGLES, 0.2)
        depth = np.ptp(entropies)
        is_weak = depths[i, j] < depth / 3 or (drawn[i] and drawn[j] and depth > _CLEAR)
        # Sensor noise makes the right outputs correlate, and a turn gains something from that alone.
        is_wrong = entropies[0] - entropies.min() > _CLEAR + abs(unmixing[i] @ unmixing[j]) / 3
        if is_wrong and (not is_weak or depths.max() < 2 * _CLEAR):
            return 0 * labels  # The cells mislead or say little, as of sorted rows or a few slow waves.
        if is_weak:
            labels[labels == labels[j]] = labels[i]
    return labels


def _shannon(signals: FloatArray, sigma: float | None, tick: Tick) -> Descent:
    path, information = minimise_entropies(signals, sigma, tick)
    return Descent(path, _SHANNON.label, information)


def _rotate(signals: FloatArray, method: str, sigma: float, tick: Tick) -> Descent:
    contrast, channels = CONTRASTS[method], len(signals)
    path, turned = [np.eye(channels)], partial(contrast.turned, sigma=sigma)
    path += sweep_pairs(turned, thin(signals, SEARCH_ROWS), path[0], part(tick, 0, 0.5))
    terms = channels * (channels - 1) if contrast.pairwise else channels
    rows = min(max(_DESCENT_VALUES // terms, SEARCH_ROWS), _MOST_ROWS)
    cost = objective(contrast, thin(signals, rows), np.full(channels, float(sigma)))
    path += descend_rotations(cost, path[-1], part(tick, 0.5, 1))
    return Descent(path, contrast.label, lambda unmixing: cost(unmixing)[0])


def _infomax(signals: FloatArray, tick: Tick) -> Descent:
    some = thin(signals, min(2 * _DESCENT_VALUES // len(signals), _MOST_ROWS))
    path = infomax.descend_infomax(some, tick)
    return Descent(path, CONTRASTS["infomax"].label, lambda each: infomax.read(infomax.GAIN * each, some)[0])


def _fastica(signals: FloatArray, seed: int, tick: Tick) -> Descent:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    def log_cosh(outputs: FloatArray) -> tuple[FloatArray, FloatArray]:
        """FastICA's default function, given by hand because it is the only place to report from."""
        tick(0.5)
        slopes = np.tanh(outputs)
        return slopes, 1 - (slopes**2).mean(axis=-1)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The verdict judges the result.
        model = FastICA(whiten=False, fun=log_cosh, random_state=seed % 2**32).fit(thin(signals, 2**19).T)
    cost = Information(thin(signals, 10 * SEARCH_ROWS), np.full(len(signals), DEFAULT_SIGMA))
    return Descent([np.eye(len(signals)), unit_rows(model.components_)], _SHANNON.label, cost)
