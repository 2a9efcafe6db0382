"""Unmixing an instant mixture, x = A s, once it is white."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from itlviz.criteria import choose_sigma
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.limits import MAX_SEPARATION_SIGMA, MIN_SEPARATION_SIGMA, InputError
from itlviz.separation.cells import MIN_SAMPLES, Cells, descend_cells, refine
from itlviz.separation.contrasts import CONTRASTS, DEFAULT_SIGMA
from itlviz.separation.descent import (
    best_turn,
    descend,
    descend_rotations,
    objective,
    standardised,
    sweep_pairs,
)
from itlviz.separation.progress import Tick, ignore, part
from itlviz.separation.whitening import Whitening, thin, unit_rows

METHODS = {
    "auto": "Most accurate",
    **{name: contrast.label for name, contrast in CONTRASTS.items()},
    "fastica": "FastICA (scikit-learn)",
}

_SHANNON = CONTRASTS["shannon"]
_SEARCH_ROWS = 3000
_DESCENT_VALUES = 400_000  # Rows times the terms of the contrast.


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
    path = descend_cells(cells, channels, part(tick, 0, 0.4))
    linked = cells.alike(path[-1])
    linked |= _clearly_turned(path[-1] @ thin(signals, _SEARCH_ROWS // 2), part(tick, 0.4, 0.5))
    groups, labels = connected_components(linked, directed=False)
    if groups == 1:
        return _shannon(signals, sigma, part(tick, 0.5, 1))
    path.append(refine(cells, path[-1], skipped=labels == labels[:, None]))
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members, settled = labels == label, path[-1]
        basis = np.linalg.qr(settled[members].T)[0].T
        for step in _shannon(basis @ signals, sigma, part(tick, 0.5, 1)).path[1:]:
            path.append(settled.copy())
            path[-1][members] = step @ basis
    return Descent(path, "Log-variances of time-frequency cells", cells.cost)


def _clearly_turned(outputs: FloatArray, tick: Tick) -> np.ndarray:
    """Pairs whose entropies another angle lowers beyond doubt, as when rows are sorted, not in time order."""
    turned = np.zeros((len(outputs), len(outputs)), dtype=np.bool_)
    for i, j in combinations(range(len(outputs)), 2):
        tick(i / len(outputs))
        turned[i, j] = best_turn(_SHANNON, outputs[[i, j]], 0.2, 3)[1] > 0.05
    return turned


def _shannon(signals: FloatArray, sigma: float | None, tick: Tick) -> Descent:
    """Find the rotation with a wide window, then let the outputs correlate and narrow each one's window."""
    channels = len(signals)
    search, signals = thin(signals, _SEARCH_ROWS), thin(signals, _DESCENT_VALUES // channels)
    path = sweep_pairs(_SHANNON, search, sigma or 0.8 * search.shape[1] ** -0.2, part(tick, 0, 0.4))
    if sigma:
        sigmas = np.full(channels, float(sigma))
    else:
        sigmas = np.array([_fineness(output) for output in path[-1] @ search]) * signals.shape[1] ** -0.2
    cost = standardised(objective(_SHANNON, signals, sigmas))
    path += descend(cost, path[-1], part(tick, 0.4, 1))
    return Descent(path, _SHANNON.label, lambda unmixing: cost(unmixing)[0])


def _fineness(output: FloatArray) -> float:
    """The factor on the rule σ = N^(-1/5): about 1 for a smooth density, less for edges and peaks.

    The most likely σ sees that detail but is noisy, so it is averaged with the rule. A few outliers
    inflate it, which the quartiles make up for.
    """
    if np.ptp(output) < 1e-6:
        return 1.0
    likely = choose_sigma(output, "ml")[0] * len(output) ** 0.2
    low, high = np.percentile(output, [25, 75])
    return float(np.clip(min(1.05 * np.sqrt(likely), 1.1 * (high - low)), 0.05, 1.2))


def _rotate(signals: FloatArray, method: str, sigma: float, tick: Tick) -> Descent:
    contrast, channels = CONTRASTS[method], len(signals)
    path = sweep_pairs(contrast, thin(signals, _SEARCH_ROWS), sigma, part(tick, 0, 0.5))
    terms = channels * (channels - 1) if contrast.pairwise else channels
    rows = max(_DESCENT_VALUES // terms, _SEARCH_ROWS)
    cost = objective(contrast, thin(signals, rows), np.full(channels, float(sigma)))
    path += descend_rotations(cost, path[-1], part(tick, 0.5, 1))
    return Descent(path, contrast.label, lambda unmixing: cost(unmixing)[0])


def _infomax(signals: FloatArray, tick: Tick) -> Descent:
    contrast, channels = CONTRASTS["infomax"], len(signals)
    cost = objective(contrast, thin(signals, 2 * _DESCENT_VALUES // channels), np.ones(channels))
    gain = 2.0  # About the standard deviation at which a logistic's output is most nearly uniform.
    path = [np.eye(channels), *descend(cost, gain * np.eye(channels), tick)]
    return Descent(path, contrast.label, lambda unmixing: cost(gain * unmixing)[0])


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
    cost = objective(_SHANNON, thin(signals, 10 * _SEARCH_ROWS), np.full(len(signals), DEFAULT_SIGMA))
    path = [np.eye(len(signals)), unit_rows(model.components_)]
    return Descent(path, _SHANNON.label, lambda unmixing: cost(unmixing)[0])
