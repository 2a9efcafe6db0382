"""Rounds of more pivots, until every target is settled or summed exactly."""

import math
from functools import cached_property

import numpy as np

from itlviz.kernels.blocks import ROWS
from itlviz.kernels.exact import exact_cost, exact_sums
from itlviz.kernels.low_rank.passes import expand, project
from itlviz.kernels.low_rank.pivots import Pivots
from itlviz.kernels.memory import aligned_empty, aligned_zeros
from itlviz.kernels.pairs import as_columns
from itlviz.kernels.simd import NARROW, WIDE
from itlviz.kernels.threads import count_parts, map_shares, run_parts, share
from itlviz.kernels.types import GOLDEN, FloatArray, IntArray

_PROMISING = math.log(1e-4)  # The mean log residual from which sums are worth trying.
_MAX_RANK = 3200  # The factor then takes 80 MB.
_PROBES = 128
_AUDITS = 12  # Settled targets of each of two kinds that are also summed exactly.
_TYPICAL_ERROR, _RISKIEST_ERROR = 3e-7, 1e-6
_MOST = 0.7  # This share of the probes must settle before all targets are tried.


def _cost(rank: int, points: int, dimensions: int) -> float:
    """Predicted nanoseconds on one core, for this many sources and targets together."""
    if rank > _MAX_RANK:
        return math.inf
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
        raw = self._settle_most(budget)
        if raw is None:
            return None
        while len(rows := self._pending) and self._is_worth_extending():
            coarse = self._pivots.rank
            self._extend(_next_rank(coarse))
            if (found := self._settle(coarse)) is not None:
                raw[:, rows] = found[:, : len(rows)]
            if self._pivots.rank == coarse:
                break
        if len(rows := self._pending):
            raw[:, rows] = self._exact(self._targets[rows])
        return raw

    def _settle_most(self, budget: float) -> FloatArray | None:
        ranks, points = [_next_rank(0)], len(self._sources) + len(self._targets)
        while _cost(_next_rank(ranks[-1]), points, len(self._width)) < budget:
            ranks.append(_next_rank(ranks[-1]))
        for rank in ranks:
            coarse, residual = self._pivots.rank, self._extend(rank)
            if residual < _PROMISING and (raw := self._settle(coarse)) is not None:
                return raw
            # Residuals fall ever more slowly, so a straight line flatters them.
            hopeless = coarse > 2 * WIDE and residual * ranks[-1] / coarse > _PROMISING
            if hopeless or self._pivots.rank == coarse:
                break
        return None

    def _is_worth_extending(self) -> bool:
        """Whether more pivots would cost less than summing exactly at the targets that they might settle."""
        rank, count, dimensions = self._pivots.rank, len(self._sources), len(self._width)
        after = _cost(_next_rank(rank), count + len(self._pending), dimensions)
        saved = _MOST * exact_cost(count, len(self._pending), dimensions)
        return after - _cost(rank, count, dimensions) < saved

    def _extend(self, rank: int) -> float:
        """Add pivots, and return the mean log residual of the targets that they were picked from."""
        residuals = self._pivots.extend(self._draw(3 * (rank - self._pivots.rank)), rank)
        return float(np.log(np.maximum(residuals, 1e-16)).mean())

    def _settle(self, coarse_rank: int) -> FloatArray | None:
        """Raw sums at the pending targets, if most of them settle. The rest stay pending."""
        pivots, pending = self._pivots, self._pending
        newest = pivots.points[len(self._fields) : pivots.rank]
        self._fields = np.vstack([self._fields, self._project(newest)])
        factors, probes = pivots.interpolate(self._fields, coarse_rank), self._draw(_PROBES)
        if np.mean(self._expand(probes, factors)[-1, :_PROBES] >= 0) < _MOST:
            return None
        targets = self._targets if len(pending) == len(self._targets) else self._targets[pending]
        found = self._expand(targets, factors)
        settled = self._audit(targets, *found[-2:, : len(pending)])
        if len(settled) < _MOST * len(pending) / 2:
            return None
        self._pending = np.delete(pending, settled)
        return found[:-1]

    def _audit(self, targets: FloatArray, values: FloatArray, risks: FloatArray) -> IntArray:
        """The targets that stay settled, once some typical ones and the riskiest are summed exactly."""
        settled = np.flatnonzero(risks >= 0)
        if len(settled) <= 2 * _AUDITS:
            return settled[:0]
        risks = risks[settled]
        riskiest = np.argpartition(risks, -_AUDITS)[-_AUDITS:]
        rows = settled[np.append(riskiest, np.arange(_AUDITS) * len(settled) // _AUDITS)]
        errors, typical = np.abs(self._exact(targets[rows])[-1] / values[rows] - 1).reshape(2, -1)
        if np.linalg.norm(typical) > _TYPICAL_ERROR * math.sqrt(_AUDITS):
            return settled[:0]
        # Errors grow with the root of the risk, so those that are too large show how much risk is safe.
        wrong = errors > _RISKIEST_ERROR
        limits = risks[riskiest[wrong]] * (_RISKIEST_ERROR / errors[wrong]) ** 2
        return settled[risks < limits.min(initial=np.inf)]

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
        places = np.arange(first, self._drawn) * GOLDEN % 1 * len(self._pending)
        return self._targets[self._pending[places.astype(np.int64)]]

    def _project(self, points: FloatArray) -> FloatArray:
        """The sum's moments at each of these pivots, and then a constant."""
        columns = self._columns
        vectors, blocks = columns.shape[1] // WIDE, -(-len(points) // ROWS)
        parts = count_parts(exact_cost(columns.shape[1], len(points), len(self._width)))
        lanes = aligned_zeros(parts, blocks, len(columns), ROWS * NARROW)

        def task(part: int) -> None:
            mine = share(vectors, part, parts)
            project(points, columns, mine.start, mine.stop, self._width, self._centre, lanes[part])

        run_parts(task, parts)
        sums = lanes.sum(axis=0).reshape(blocks, len(columns), ROWS, NARROW).sum(axis=3)
        moments = sums.transpose(0, 2, 1).reshape(-1, len(columns))[: len(points)]
        return np.column_stack([moments, np.ones(len(points))])

    def _expand(self, targets: FloatArray, factors: FloatArray) -> FloatArray:
        """Raw sums at the targets, then a row of their risks."""
        columns = self._columns if targets is self._sources else as_columns(targets, None)
        points, weight = self._pivots.points[: self._pivots.rank], self._total_weight
        found = aligned_empty(len(columns) + 1, columns.shape[1])

        def task(vectors: slice) -> None:
            fields, run = aligned_zeros(2 * len(found), WIDE), (columns, vectors.start, vectors.stop)
            expand(points, factors, *run, self._width, self._centre, weight, fields, found)

        map_shares(task, columns.shape[1] // WIDE, exact_cost(len(points), len(targets), len(self._width)))
        return found
