"""A variable as the estimators see it: normal scores for its ordered columns, and strata for its labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.boxes import spatial_order
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_COUNTED_ROWS, MAX_COUNTED_VALUES
from itlviz.measuring.columns import RankedColumn, cross, normal_scores
from itlviz.measuring.measurement import MOST_COLUMNS_RESOLVED

_ROWS_PER_STRATUM = 10


@dataclass(frozen=True, eq=False)
class Block:
    numbers: FloatArray
    """A row for each ordered column."""
    strata: IntArray | None = None
    """One code for all the labels together."""

    @property
    def count(self) -> int:
        return self.numbers.shape[1]

    def take(self, rows: np.ndarray) -> "Block":
        return Block(self.numbers.take(rows, axis=1), None if self.strata is None else self.strata[rows])


def join(*blocks: Block) -> Block:
    strata = None
    for block in blocks:
        strata = cross(strata, block.strata)
    return Block(np.vstack([block.numbers for block in blocks]), strata)


def as_blocks(variables: Sequence[Sequence[RankedColumn]]) -> list[Block]:
    """Ratings count as labels while that leaves the strata well filled, which is exact for their ties."""
    columns = [column for variable in variables for column in variable]
    count, cells, labels = len(columns[0].codes), None, []
    for column in sorted(columns, key=lambda each: (each.is_ordered, each.levels, each.fingerprint)):
        if column.is_ordered and column.levels > math.sqrt(count):
            break
        finer = cross(cells, column.codes)
        assert finer is not None
        if not column.is_ordered or np.count_nonzero(np.bincount(finer)) * _ROWS_PER_STRATUM <= count:
            cells = finer
            labels.append(column)

    def block(variable: Sequence[RankedColumn]) -> Block:
        strata = None
        for column in variable:
            strata = cross(strata, column.codes if column in labels else None)
        return Block(
            np.array([each.scores for each in variable if each not in labels]).reshape(-1, count), strata
        )

    return [block(variable) for variable in variables]


def scored(numbers: FloatArray) -> FloatArray:
    """The normal scores of each row."""
    scores = np.empty(numbers.shape)
    np.put_along_axis(scores, np.argsort(numbers), normal_scores(numbers.shape[1])[None], axis=1)
    return scores


def floored_covariance(numbers: FloatArray) -> FloatArray:
    """The numbers are about standard, and good to about 1/N as ranks are. No direction counts as thinner."""
    dimensions, count = numbers.shape
    means = numbers.mean(axis=1)
    return numbers @ numbers.T / count - np.outer(means, means) + np.eye(dimensions) / count**2


def whiten(numbers: FloatArray) -> tuple[FloatArray, float]:
    """Uncorrelated rows of unit variance, and the log of the volume that was divided out."""
    if len(numbers) < 2:
        return numbers, 0.0
    covariance, centred = floored_covariance(numbers), numbers - numbers.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(covariance)
    log_volume = float(np.log(variances).sum() - np.log(covariance.diagonal()).sum()) / 2
    return (axes / np.sqrt(variances)).T @ centred, log_volume


def matched_groups(block: Block) -> IntArray:
    """Rows in groups of four, each from one stratum and close together. Those left over are in none."""
    keys = block.numbers if len(block.numbers) else np.random.default_rng(0).random((1, block.count))
    strata = np.zeros(block.count, np.int64) if block.strata is None else block.strata
    members = np.split(np.argsort(strata, kind="stable"), np.cumsum(np.bincount(strata))[:-1])
    runs = (
        rows[spatial_order(keys.T[rows], 4, 6)][: len(rows) // 4 * 4] for rows in members if len(rows) >= 4
    )
    return np.concatenate([np.empty(0, np.int64), *runs]).reshape(-1, 4)


def rows_to_count(count: int, dimensions: int) -> IntArray | None:
    """The rows among which to look for neighbours, if all would take too long."""
    most = MAX_COUNTED_ROWS if dimensions <= MOST_COLUMNS_RESOLVED else MAX_COUNTED_VALUES // dimensions
    return None if dimensions <= 2 else some_rows(count, max(most, 2 * dimensions))


def some_rows(count: int, most: int) -> IntArray | None:
    return None if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))
