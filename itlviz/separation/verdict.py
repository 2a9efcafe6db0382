"""How dependent signals are, and whether a separation has worked, judged without the true sources."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.special import log_ndtr

from itlviz.criteria import independence_test, quadratic_mi
from itlviz.kernels import FloatArray
from itlviz.separation.cells import MIN_SAMPLES, Cells, cosine_transform
from itlviz.separation.progress import Tick, ignore
from itlviz.separation.whitening import thin

Reason = Literal["separated", "gaussian", "dependent", "faint"]

_QMI_SIGMA, _QMI_ROWS = 0.4, 5000
_MOST_SHARED = {"instant": 0.05, "room": 0.1}


@dataclass(frozen=True, eq=False)
class Dependence:
    """Two measures for each pair of signals, both zero for independent ones."""

    pair_qmi: FloatArray
    """CS-QMI of the standardised samples."""
    pair_shared: FloatArray
    """The share of their energy that is coherent within time-frequency cells, from 0 to 1."""

    @property
    def qmi(self) -> float:
        return float(self.pair_qmi.max())

    @property
    def shared(self) -> float:
        return float(self.pair_shared.max())


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    text: str
    doubtful: tuple[int, ...] = ()
    """The outputs that are not separated, counted from 0."""

    @property
    def separated(self) -> bool:
        return self.reason == "separated"


def standardise(signals: FloatArray) -> FloatArray:
    signals = signals - signals.mean(axis=1, keepdims=True)
    spread = signals.std(axis=1, keepdims=True)
    return signals / np.where(spread > 0, spread, 1)


def measure_dependence(signals: FloatArray, tick: Tick = ignore) -> Dependence:
    """For standardised signals in rows."""
    channels, count = signals.shape
    qmi, shared = np.zeros((2, channels, channels))
    few = thin(signals, _QMI_ROWS)
    cells = cosine_transform(signals).reshape(channels, -1, 8) if count >= MIN_SAMPLES else signals[:, None]
    energies = np.einsum("ikl,ikl->ik", cells, cells) + 1e-30
    for i, j in combinations(range(channels), 2):
        tick(i / channels)
        qmi[i, j] = quadratic_mi(few[[i, j]].T, _QMI_SIGMA).value
        products = cells[i] * cells[j]
        # Leaving out each product's own square removes what independent signals share by chance.
        coherent = products.sum(axis=1) ** 2 - np.einsum("kl,kl->k", products, products)
        total = np.sqrt(energies[i].sum() * energies[j].sum())
        shared[i, j] = max((coherent / np.sqrt(energies[i] * energies[j])).sum() / total, 0)
    return Dependence(qmi + qmi.T, shared + shared.T)


def judge(outputs: FloatArray, after: Dependence, mixing: str, tick: Tick = ignore) -> Verdict:
    """The verdict on standardised outputs in rows."""
    channels, count = outputs.shape
    alike = np.ones((channels, channels), dtype=np.bool_)
    if count >= MIN_SAMPLES:
        alike = Cells(outputs).alike(np.eye(channels))
    np.fill_diagonal(alike, False)
    gaussian = np.array([_looks_gaussian(output) for output in thin(outputs, 20_000)])
    hopeless = alike & gaussian & gaussian[:, None]
    dependent = after.pair_shared > _MOST_SHARED[mixing]
    for i, j in np.argwhere(np.triu(alike & ~hopeless & ~dependent)):
        tick(i / channels)
        test = independence_test(thin(outputs[[i, j]], _QMI_ROWS).T, _QMI_SIGMA, permutations=19)
        dependent[i, j] = dependent[j, i] = test.statistic > max(3 * test.null.mean(), 0.002)
    if dependent.any():
        doubtful = tuple(np.flatnonzero((dependent | hopeless).any(axis=1)).tolist())
        return Verdict(
            "dependent", f"Not separated: sources {doubtful} still depend on each other.", doubtful
        )
    if hopeless.any():
        doubtful = tuple(np.flatnonzero(hopeless.any(axis=1)).tolist())
        return Verdict("gaussian", "Not separated: Gaussian sources cannot be identified.", doubtful)
    return Verdict(
        "separated", f"Separated into {channels} sources, with little dependence left between them."
    )


def _looks_gaussian(output: FloatArray) -> bool:
    """By Anderson and Darling's statistic, with room for the unmixer having sought the least Gaussian."""
    ordered, count = np.sort(output), len(output)
    ordered = (ordered - ordered.mean()) / (ordered.std() or 1)
    logs = log_ndtr(ordered) + log_ndtr(-ordered[::-1])
    statistic = -count - (2 * np.arange(count) + 1) @ logs / count
    return bool(statistic < max(2.0, 3e-4 * count))
