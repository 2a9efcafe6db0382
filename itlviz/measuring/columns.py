"""Columns of numbers or labels, reduced to what information depends on: their order and their ties."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import ndtri

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import ROUNDING

_MOST_COPIES = 10  # A row that repeats more often is a value in its own right, such as all zeros.


@dataclass(frozen=True, eq=False)
class RankedColumn:
    codes: IntArray
    """Each row's place among the distinct values, from 0."""
    levels: int
    is_ordered: bool
    is_rounded: bool = True
    """Whether the values lie on a grid that is coarse enough to explain their ties."""
    tie_seed: int = 0

    @cached_property
    def fingerprint(self) -> int:
        return zlib.crc32(self.codes.data) + self.tie_seed

    @cached_property
    def sizes(self) -> IntArray:
        return np.bincount(self.codes)

    @property
    def noise(self) -> FloatArray:
        return np.random.default_rng(self.fingerprint).random(len(self.codes))

    @cached_property
    def ranks(self) -> IntArray:
        """Ties are broken at random. That adds noise of the column's own, and so changes no information."""
        count = len(self.codes)
        if self.levels == count:
            return self.codes
        ranks = np.empty(count, np.int64)
        ranks[np.argsort(self.codes + self.noise / 2)] = np.arange(count)
        return ranks

    @cached_property
    def scores(self) -> FloatArray:
        return normal_scores(len(self.codes))[self.ranks]

    @property
    def mid_shares(self) -> FloatArray:
        """For each distinct value, the share of the rows below it and half the share at it."""
        return (np.cumsum(self.sizes) - self.sizes / 2) / len(self.codes)

    @property
    def tied_scores(self) -> FloatArray:
        return ndtri(self.mid_shares)[self.codes]

    def take(self, rows: np.ndarray) -> "RankedColumn":
        codes = self.codes[rows]
        if not self.is_ordered:
            return rank_labels(codes)
        places = np.cumsum(np.bincount(codes) > 0) - 1
        return RankedColumn(places[codes], int(places[-1]) + 1, True, self.is_rounded)


@lru_cache(maxsize=4)
def normal_scores(count: int) -> FloatArray:
    """Blom's approximation to the means of a sorted Gaussian sample, scaled to unit variance."""
    scores = ndtri((np.arange(count) + 0.625) / (count + 0.25))
    return scores / (scores.std() or 1.0)


def rank_numbers(values: FloatArray) -> RankedColumn:
    """Values that differ by no more than rounding noise are ties."""
    order = np.argsort(values)
    ordered = values[order]
    places = np.zeros(len(values), np.int64)
    gaps = np.diff(ordered)
    is_real = gaps > ROUNDING / 4 * np.abs(ordered[1:])
    np.cumsum(is_real, out=places[1:])
    codes = np.empty_like(places)
    codes[order] = places
    # On a grid, the smallest gap occurs about as often as ties do.
    gaps = gaps[is_real]
    steps = np.count_nonzero(gaps < 1.5 * gaps.min(initial=np.inf))
    tied_values = np.count_nonzero(np.diff(is_real.view(np.int8), prepend=1) < 0)
    return RankedColumn(codes, len(gaps) + 1, True, is_rounded=bool(4 * steps >= tied_values))


def rank_labels(values: np.ndarray) -> RankedColumn:
    """Classes are numbered as they first appear, so that their names make no difference."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return RankedColumn(np.argsort(np.argsort(firsts))[codes], len(firsts), False)


def with_own_noise(variables: Sequence[Sequence[RankedColumn]]) -> list[list[RankedColumn]]:
    """Copies of one column must not break their ties alike, which would add to what they share."""
    taken: set[int] = set()

    def distinct(column: RankedColumn) -> RankedColumn:
        while column.fingerprint in taken:
            column = replace(column, tie_seed=column.tie_seed + 1)
        taken.add(column.fingerprint)
        return column

    return [[distinct(column) for column in variable] for variable in variables]


def records_to_keep(columns: Sequence[RankedColumn]) -> IntArray | None:
    """The rows without their copies, if records seem to repeat, as they do after resampling or a join.

    The sign is a column whose ties are not due to rounding, and nearly all extend over whole rows.
    """
    finest = max(columns, key=lambda column: column.levels * column.is_ordered)
    if finest.is_rounded:
        return None
    cells = None
    for column in columns:
        cells = cross(cells, column.codes)
    assert cells is not None
    _, firsts, places, sizes = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
    keep = sizes[places] > _MOST_COPIES
    keep[firsts] = True
    return np.flatnonzero(keep) if 10 * (len(firsts) - finest.levels) < np.count_nonzero(~keep) else None


def distinct_records(variables: Sequence[Sequence[RankedColumn]]) -> tuple[list[Sequence[RankedColumn]], str]:
    """Copies of a row would be each other's nearest neighbours, and pass for dependence."""
    columns = [column for variable in variables for column in variable]
    if (rows := records_to_keep(columns)) is None:
        return list(variables), ""
    remark = copies_remark(len(columns[0].codes) - len(rows))
    return [[column.take(rows) for column in variable] for variable in variables], remark


def copies_remark(copies: int) -> str:
    return f"Left out {copies:,} rows that are exact copies of others."


def cross(first: IntArray | None, second: IntArray | None) -> IntArray | None:
    if first is None or second is None:
        return second if first is None else first
    cells = first * (int(second.max()) + 1) + second
    return cells if cells.max() < len(cells) else np.unique(cells, return_inverse=True)[1]
