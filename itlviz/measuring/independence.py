"""A test of independence that looks at several scales at once.

Each look is HSIC, which is the Euclidean QMI, on ranks. Each side has a linear kernel, a wide Gaussian, a
narrow one and the distance from its centre, and their pairings are the looks. One more look takes the best
single pair of columns. Kernels are replaced by a bounded number of features, so time and memory grow
linearly with the rows.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import gammaincc

from itlviz.kernels import FloatArray
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import IntArray
from itlviz.measuring.columns import RankedColumn
from itlviz.measuring.features import cosines, indicators
from itlviz.measuring.significance import persistence
from itlviz.progress import chunks

_WIDE, _NARROW = 0.6, 0.15  # Times the typical distance between two rows.
_LANDMARKS, _MOST_COMPONENTS = 128, 32
_FAINTEST = 1e-2  # A component this far below the first hardly changes the statistic.
_WAVES, _MOST_COLUMNS = 2, 100  # For the best pair of columns.
# Each look's share of the level: a row and a column for each kernel, then the best pair. Lines are commonest.
_SHARES = np.append([[40, 5, 5, 2], [5, 8, 0, 0], [5, 0, 4, 0], [2, 0, 0, 8]], 16) / 100

Variable = Sequence[RankedColumn]
Reordering = Callable[[np.random.Generator, int], IntArray]


def shuffle(generator: np.random.Generator, count: int) -> IntArray:
    return generator.permutation(count)


def shift(generator: np.random.Generator, count: int) -> IntArray:
    """Rolling a series round keeps the likeness of its neighbouring rows."""
    return np.roll(np.arange(count), generator.integers(count))


def serial_note(variables: Sequence[Variable]) -> str:
    if sum(any(map(persistence, variable)) for variable in variables) < 2:
        return ""
    return (
        "Neighbouring rows are alike in more than one variable. If the rows are a time series, this p-value "
        "is too small: pass series=True. If they are independent samples that were sorted, pass series=False."
    )


def scan_scales(variables: Sequence[Variable], seeds: IntArray, series: bool) -> FloatArray:
    """The strongest look's -log(chance / share): for the rows as they are, then for each seed's reordering.

    The chances come from a gamma distribution, and only put the looks on one scale. All reorderings are
    treated alike, so the rank of the first among them is an exact p-value.
    """
    halves = list(_looks_between_halves(variables, np.random.default_rng(seeds), len(seeds), series))
    looks, shares = np.hstack(halves), np.tile(_SHARES, len(halves))
    used = (shares > 0) & (looks.std(axis=0) > 1e-4 * looks.mean(axis=0))
    if not used.any():
        return np.zeros(len(looks))
    mean, variance = looks[:, used].mean(axis=0), looks[:, used].var(axis=0)
    chances = gammaincc(mean**2 / variance, looks[:, used] * mean / variance)
    return -np.log(np.maximum(chances, 1e-300) / shares[used]).min(axis=1)


def _looks_between_halves(
    variables: Sequence[Variable], generator: np.random.Generator, rounds: int, series: bool
) -> Iterator[FloatArray]:
    """Variables are independent if two halves of them are, and so are the variables within each half."""
    halves = variables[: len(variables) // 2], variables[len(variables) // 2 :]
    sides = [[column for variable in half for column in variable] for half in halves]
    # Slow drifts leave shifts too few independent stretches to compare. Taking out the persistence that
    # both sides have leaves their quicker changes, and keeps any dependence.
    drift = min(max(map(persistence, side)) for side in sides) if series else 0.0
    first, second = (_Features(side, drift) for side in sides)
    count, seeds = len(first.kernels), [None, *generator.integers(2**63, size=rounds)]
    reorder = shift if series else shuffle

    def look(seed: int | None) -> FloatArray:
        rows = np.arange(count) if seed is None else reorder(np.random.default_rng(seed), count)
        kernels = _block_sums(first.kernels.T @ second.kernels.take(rows, axis=0), first.looks, second.looks)
        pairs = _block_sums(first.waves.T @ second.waves.take(rows, axis=0), first.columns, second.columns)
        return np.append(kernels, pairs.max())

    cost = 0 if count < 2000 else math.inf  # Small rounds only fight for the GIL.
    yield np.vstack(map_shares(lambda share: [look(seed) for seed in seeds[share]], len(seeds), cost))
    for half in halves:
        if len(half) > 1:
            yield from _looks_between_halves(half, generator, rounds, series)


def _block_sums(covariances: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    return np.add.reduceat(np.add.reduceat(covariances.astype(float) ** 2, rows, axis=0), columns, axis=1)


class _Features:
    """One side's centred features, with a row for each sample, and where each look's or column's begin."""

    def __init__(self, columns: Variable, drift: float) -> None:
        scores = np.vstack([_standardised(each, each.tied_scores) for each in columns]).T
        ranks = np.vstack([_standardised(each, each.mid_shares[each.codes]) for each in columns]).T
        reach = math.sqrt(2 * len(columns))
        looks = [scores, _kernel_features(scores, _WIDE * reach), _kernel_features(ranks, _NARROW * reach)]
        looks.append((scores**2).sum(axis=1, keepdims=True))
        self.kernels, self.looks = _side_by_side(looks, drift)
        self.waves, self.columns = _side_by_side([_waves(each).T for each in columns[:_MOST_COLUMNS]], drift)


def _side_by_side(blocks: list[FloatArray], drift: float) -> tuple[FloatArray, IntArray]:
    features = np.hstack(blocks)
    if drift:
        features = features[1:] - drift * features[:-1]
    starts = np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])
    return (features - features.mean(axis=0)).astype(np.float32), starts


def _standardised(column: RankedColumn, ordered: FloatArray) -> FloatArray:
    """Rows with a total variance of 1: the `ordered` values, or the indicators of labels."""
    values = ordered[None] if column.is_ordered else indicators(column.codes)
    values = values - values.mean(axis=1, keepdims=True)
    return values / (math.sqrt(values.var(axis=1).sum()) or 1.0)


def _waves(column: RankedColumn) -> FloatArray:
    if column.is_ordered and column.levels > _WAVES:
        return cosines(column.mid_shares, _WAVES)[:, column.codes]
    return _standardised(column, column.tied_scores)


def _kernel_features(points: FloatArray, width: float) -> FloatArray:
    """The leading components of a Gaussian kernel, by Nystrom's method."""
    count = len(points)
    # Landmarks spread evenly along the first column do not depend on the order of the rows.
    picks = np.linspace(0, count - 1, min(count, _LANDMARKS)).round().astype(int)
    landmarks = points[np.lexsort(points.T[:2][::-1])[picks]] / width

    def kernel(scaled: FloatArray) -> FloatArray:
        halves = (scaled**2).sum(axis=1, keepdims=True) / 2 + (landmarks**2).sum(axis=1) / 2
        return np.exp(scaled @ landmarks.T - halves)

    variances, axes = np.linalg.eigh(kernel(landmarks))
    kept = np.flatnonzero(variances > _FAINTEST**2 * variances[-1])[-_MOST_COMPONENTS:]
    weights = axes[:, kept] / np.sqrt(variances[kept])
    return np.vstack([kernel(points[rows] / width) @ weights for rows in chunks(count, size=8192)])
