"""The fast path above three dimensions, for a kernel that is wide beside the data.

The sum is taken exactly at a few pivots and interpolated by their kernels (Nystrom's method). So are
its first moments, which give the gradient. A target is settled once the newest pivots no longer
change its result. Further pivots come from the unsettled targets, and the last few are summed exactly.
"""

import math
from functools import cached_property

import numpy as np

from itlviz.kernels.blocks import ROWS
from itlviz.kernels.compiler import kernel
from itlviz.kernels.exact import exact_cost, exact_sums
from itlviz.kernels.memory import aligned_zeros, allocate, load, load_wide, on_stack, store
from itlviz.kernels.pairs import as_columns
from itlviz.kernels.pivots import Pivots, fill_kernels
from itlviz.kernels.simd import NARROW, WIDE, fma, fold, full_wide, if_less
from itlviz.kernels.threads import count_parts, run_parts, share
from itlviz.kernels.types import FloatArray

# The most that the newest pivots may change a settled target's value and gradient, relatively.
_VALUE_CHANGE = 2e-6
_GRADIENT_CHANGE = 2e-5
_ROUNDING = 1e-11  # The error of any interpolated sum, as a share of the total weight.
_COVERED = 2e-3  # The most by which a constant may be missed, where the sum is as large as that weight.
_PROMISING = math.log(1e-4)  # The mean log residual from which sums are worth trying.
_PROBES = 128
_AUDITS = 16  # Probes that are also summed exactly, and the error that they may show.
_AUDITED_ERROR = 5e-7
_MOST = 0.7  # This share of the probes must settle before all targets are tried.
_GOLDEN = (math.sqrt(5) - 1) / 2


def low_rank_cost(rank: int, points: int, dimensions: int) -> float:
    """Predicted nanoseconds on one core, for this many sources and targets together."""
    on_points = points * dimensions * (2 + rank * 0.06) + points * rank * 0.15
    return on_points + 0.04 * rank**3 + 20 * rank**2 + 150_000 * math.log(rank)


def _next_rank(rank: int) -> int:
    return int(1.4 * rank) + 8


class LowRank:
    """One weighted sum. Arguments are as for `exact_sums`, but each source counts in its own sum."""

    def __init__(
        self, sources: FloatArray, weights: FloatArray | None, targets: FloatArray | None, width: FloatArray
    ) -> None:
        self._sources, self._weights, self._width = sources, weights, width
        self._targets = sources if targets is None else targets
        self._pending = np.arange(len(self._targets))
        self._pivots, self._drawn = Pivots(width), 0
        self._centre = np.sort(self._draw(WIDE), axis=0)[WIDE // 2]
        self._fields = np.empty((0, len(width) + 2))

    def sums(self, budget: float) -> FloatArray | None:
        """Raw sums, or None if settling most targets would cost more than `budget` nanoseconds."""
        pivots, count, dimensions = self._pivots, len(self._sources), len(self._width)
        ranks = [_next_rank(0)]
        while low_rank_cost(_next_rank(ranks[-1]), count + len(self._targets), dimensions) < budget:
            ranks.append(_next_rank(ranks[-1]))
        raw = None
        for rank in ranks:
            coarse, residual = pivots.rank, self._extend(rank)
            if residual < _PROMISING and (raw := self._settle(coarse)) is not None:
                break
            # Residuals fall ever more slowly, so a straight line flatters them.
            if pivots.rank == coarse or (coarse > 2 * WIDE and residual * ranks[-1] / coarse > _PROMISING):
                return None
        if raw is None:
            return None
        while len(rows := self._pending):
            coarse, rank = pivots.rank, _next_rank(pivots.rank)
            further = low_rank_cost(rank, count + len(rows), dimensions) - low_rank_cost(
                coarse, count, dimensions
            )
            if further > _MOST * exact_cost(count, len(rows), dimensions):
                break
            self._extend(rank)
            if (found := self._settle(coarse)) is not None:
                raw[:, rows] = found[:, : len(rows)]
            if pivots.rank == coarse:
                break
        if len(rows := self._pending):
            raw[:, rows] = self._exact(self._targets[rows])
        return raw

    def _extend(self, rank: int) -> float:
        """Add pivots, and return the mean log residual of the targets that they were picked from."""
        residuals = self._pivots.extend(self._draw(3 * (rank - self._pivots.rank)), rank)
        return float(np.log(np.maximum(residuals, 1e-16)).mean())

    def _settle(self, coarse_rank: int) -> FloatArray | None:
        """Raw sums at the pending targets, if most of them settle. The rest stay pending."""
        pivots, pending = self._pivots, self._pending
        self._fields = np.vstack(
            [self._fields, self._project(pivots.points[len(self._fields) : pivots.rank])]
        )
        factors, probes = pivots.interpolate(self._fields, coarse_rank), self._draw(_PROBES)
        *_, values, settled = self._expand(probes, factors)[:, :_PROBES]
        if settled.mean() < _MOST:
            return None
        audits = np.flatnonzero(settled)[:_AUDITS]
        true = self._exact(probes[audits])[-1]
        if not np.linalg.norm(values[audits] - true) < _AUDITED_ERROR * np.linalg.norm(true):
            return None
        found = self._expand(
            self._targets if len(pending) == len(self._targets) else self._targets[pending], factors
        )
        self._pending = pending[found[-1, : len(pending)] == 0]
        return found[:-1]

    def _exact(self, targets: FloatArray) -> FloatArray:
        return exact_sums(
            self._sources, self._weights, targets, self._width, "gaussian", columns=self._columns
        )

    @cached_property
    def _columns(self) -> FloatArray:
        return as_columns(self._sources, self._weights)

    @cached_property
    def _total_weight(self) -> float:
        return float(np.abs(self._columns[-1]).sum())

    def _draw(self, count: int) -> FloatArray:
        """Pending targets that look random, whatever their order, and are the same on every run."""
        first, self._drawn = self._drawn, self._drawn + max(count, WIDE)
        places = np.arange(first, self._drawn) * _GOLDEN % 1 * len(self._pending)
        return self._targets[self._pending[places.astype(np.int64)]]

    def _project(self, points: FloatArray) -> FloatArray:
        """The sum's moments at each of these pivots, and then a constant."""
        columns = self._columns
        vectors, blocks = columns.shape[1] // WIDE, -(-len(points) // ROWS)
        parts = count_parts(exact_cost(columns.shape[1], len(points), len(self._width)))
        lanes = aligned_zeros(parts, blocks, len(columns), ROWS * NARROW)

        def task(part: int) -> None:
            mine = share(vectors, part, parts)
            _project(points, columns, mine.start, mine.stop, self._width, self._centre, lanes[part])

        run_parts(task, parts)
        sums = lanes.sum(axis=0).reshape(blocks, len(columns), ROWS, NARROW).sum(axis=3)
        return np.column_stack(
            [sums.transpose(0, 2, 1).reshape(-1, len(columns))[: len(points)], np.ones(len(points))]
        )

    def _expand(self, targets: FloatArray, factors: FloatArray) -> FloatArray:
        """Raw sums at the targets, then a row that is 1 where they are settled."""
        columns = self._columns if targets is self._sources else as_columns(targets, None)
        points, found = self._pivots.points[: self._pivots.rank], allocate(len(columns) + 1, columns.shape[1])
        weight, parts = (
            self._total_weight,
            count_parts(exact_cost(len(points), len(targets), len(self._width))),
        )

        def task(part: int) -> None:
            mine, fields = share(columns.shape[1] // WIDE, part, parts), aligned_zeros(2 * len(found), WIDE)
            _expand(
                points,
                factors,
                columns,
                mine.start,
                mine.stop,
                self._width,
                self._centre,
                weight,
                fields,
                found,
            )

        run_parts(task, parts)
        return found


@kernel
def _project(
    points: FloatArray,
    columns: FloatArray,
    start: int,
    stop: int,
    width: FloatArray,
    centre: FloatArray,
    lanes: FloatArray,
) -> None:
    block = on_stack(ROWS, WIDE)
    for index in range(len(lanes)):
        rows = points[index * ROWS : (index + 1) * ROWS]
        for at in range(start * WIDE, stop * WIDE, WIDE):
            fill_kernels(rows, columns, at, width, block)
            for field in range(len(columns)):
                moment, sums = load_wide(columns[len(width)], at), lanes[index, field]
                if field < len(width):
                    moment = moment * (load_wide(columns[field], at) - centre[field])
                for i in range(len(rows)):
                    store(sums, i * NARROW, fold(load_wide(block, i * WIDE), moment, load(sums, i * NARROW)))


@kernel
def _expand(
    points: FloatArray,
    factors: FloatArray,
    columns: FloatArray,
    start: int,
    stop: int,
    width: FloatArray,
    centre: FloatArray,
    weight: float,
    fields: FloatArray,
    found: FloatArray,
) -> None:
    dimensions, block, noise = len(width), on_stack(ROWS, WIDE), _ROUNDING * weight
    for at in range(start * WIDE, stop * WIDE, WIDE):
        for first in range(0, len(points), ROWS):
            rows = points[first : first + ROWS]
            fill_kernels(rows, columns, at, width, block)
            for field in range(0, len(fields), 2):
                fine = change = full_wide(0.0)
                if first:
                    fine, change = load_wide(fields[field], 0), load_wide(fields[field + 1], 0)
                for i in range(len(rows)):
                    kernels = load_wide(block, i * WIDE)
                    fine = fma(kernels, factors[first + i, field], fine)
                    change = fma(kernels, factors[first + i, field + 1], change)
                store(fields[field], 0, fine)
                store(fields[field + 1], 0, change)
        value, value_change = load_wide(fields[2 * dimensions], 0), load_wide(fields[2 * dimensions + 1], 0)
        size = doubt = full_wide(0.0)
        for axis in range(dimensions):
            offset, scale = load_wide(columns[axis], at) - centre[axis], 1 / width[axis]
            gradient = load_wide(fields[2 * axis], 0) - offset * value
            store(found[axis], at, gradient)
            change = (load_wide(fields[2 * axis + 1], 0) - offset * value_change) * scale
            gradient, rounding = gradient * scale, offset * (scale * noise)
            size, doubt = fma(gradient, gradient, size), doubt + change * change + rounding * rounding
        store(found[dimensions], at, value)
        miss = load_wide(fields[2 * dimensions + 2], 0) - 1.0
        settled = if_less(miss * miss * weight, value * _COVERED**2, 1.0, 0.0)
        settled = if_less(doubt, size * _GRADIENT_CHANGE**2, settled, 0.0)
        doubt = fma(value_change, value_change, noise * noise)
        store(found[dimensions + 1], at, if_less(doubt, value * value * _VALUE_CHANGE**2, settled, 0.0))
