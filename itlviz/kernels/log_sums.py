"""The logarithm of a kernel sum, which entropies and divergences need even where the sum is tiny."""

import math
from functools import cached_property

import numpy as np

from itlviz.kernels.nearby import nearby_sources
from itlviz.kernels.pairs import as_gauss_sum
from itlviz.kernels.proxies import Proxies
from itlviz.kernels.rows import Piece, assemble, put_rows, scale_rows, take_rows
from itlviz.kernels.sums import Plan
from itlviz.kernels.tree import FAST_NEGLIGIBLE, Tree
from itlviz.kernels.types import FloatArray, IntArray, Method, Window
from itlviz.kernels.windows import log_profile

# Sums smaller than these, in units of the kernel's peak, are done again directly.
_EXACT_FLOOR = 1e-100
_MESH_FLOOR = 0.1
_TAIL = 1e-2  # The mesh's relative error nears 1e-6 where the kernel has fallen to this.

_EXACT_NEGLIGIBLE = 45.0
_WORTH_PROXIES = 1000  # Targets.
_NEAREST_BAND = 7.0  # Widths.


class LogSum:
    """`logs[i]` = log Σ_j k(t_i - y_j), for a kernel of peak 1, and `slopes[i]`, its gradient in t_i.

    The targets default to the sources. Arguments are trusted, as they are by `Plan`. On the fast
    path sums below `cutoff` times the largest anywhere are done again directly.
    """

    def __init__(
        self,
        sources: FloatArray,
        width: FloatArray,
        *,
        targets: FloatArray | None = None,
        leave_one_out: bool = False,
        method: Method = "auto",
        window: Window = "gaussian",
        precise: bool = False,
        rough: bool = False,
        cutoff: float = 1e-5,
    ) -> None:
        self._plan = plan = Plan(
            sources, width, targets=targets, method=method, window=window, precise=precise, rough=rough
        )
        self._method, self._leave_one_out = method, leave_one_out
        values, gradients = plan.sum(leave_one_out=leave_one_out)
        if plan.is_fast:
            isolated = _beyond_the_mesh(values, gradients, width, max(values.max(), plan.unseen), cutoff)
        else:  # Low-rank sums are each accurate, until the own term is subtracted.
            isolated = np.flatnonzero(
                values < (_MESH_FLOOR if plan.is_low_rank and leave_one_out else _EXACT_FLOOR)
            )
        self._isolated = isolated
        shifts = np.zeros(len(isolated))
        if len(isolated):
            if plan.is_fast and targets is not None and len(isolated) >= _WORTH_PROXIES:
                raw, nearest = _distant_sums(sources, take_rows(targets, isolated), width)
            else:
                raw, nearest = self._tree[1].sums, self._tree[1].nearest
            direct = as_gauss_sum(raw, len(isolated), width)
            values[isolated] = direct.values
            put_rows(direct.gradients, isolated, gradients)
            shifts = log_profile(window, nearest, len(width))
        self._reciprocals = 1 / values
        self.slopes = scale_rows(gradients, self._reciprocals)
        self.logs = np.log(values, out=values)
        self.logs[isolated] += shifts

    def source_gradient(self, coefficients: FloatArray) -> FloatArray:
        """The gradient of Σ_i c_i logs[i] in the sources, with the targets held still."""
        plan, isolated = self._plan, self._isolated
        if len(isolated) < len(coefficients):
            weights = coefficients * self._reciprocals
            weights[isolated] = 0
            if plan.targets is not None:
                plan = Plan(
                    plan.targets, plan.width, targets=plan.sources, method=self._method, window=plan.window
                )
            gradient = plan.sum(weights).gradients
        else:
            gradient = np.zeros(plan.sources.shape)
        if len(isolated):
            rows, tree = self._tree
            raw = tree.reactions(coefficients[isolated] / tree.sums[-1])
            put_rows(
                as_gauss_sum(raw, len(rows), plan.width).gradients + take_rows(gradient, rows), rows, gradient
            )
        return gradient

    def gradient(self, coefficients: FloatArray) -> FloatArray:
        """The whole gradient of Σ_i c_i logs[i], when the targets are the sources."""
        plan, slopes = self._plan, self.slopes
        was_precise, reactions = plan.precise, self.source_gradient(coefficients)
        if plan.precise and not was_precise:  # The coefficients single out samples whose slopes are faint.
            slopes = scale_rows(plan.sum(leave_one_out=self._leave_one_out).gradients, self._reciprocals)
            slopes[self._isolated] = self.slopes[self._isolated]
        columns = range(len(plan.width))
        return assemble(slopes.shape, [Piece(columns, slopes, 1.0, coefficients), Piece(columns, reactions)])

    @cached_property
    def _tree(self) -> tuple[IntArray, Tree]:
        """The sources that matter to the isolated targets, and a tree of them."""
        plan, isolated = self._plan, self._isolated
        targets = take_rows(plan.sources if plan.targets is None else plan.targets, isolated)
        skip = isolated if self._leave_one_out else None
        negligible = FAST_NEGLIGIBLE if plan.is_fast else _EXACT_NEGLIGIBLE
        rows = nearby_sources(plan.sources, targets, plan.width, plan.window, skip, negligible)
        sources = plan.sources
        if len(rows) < len(sources):
            sources, skip = take_rows(sources, rows), None if skip is None else np.searchsorted(rows, skip)
        return rows, Tree(sources, targets, plan.width, window=plan.window, skip=skip, negligible=negligible)


def _beyond_the_mesh(
    values: FloatArray, gradients: FloatArray, width: FloatArray, largest: float, cutoff: float
) -> IntArray:
    """The targets whose sums are too small to trust, or come wholly from the tail of some distant mass."""
    floor = max(_MESH_FLOOR, cutoff * largest)
    low = np.flatnonzero(values < max(floor, _TAIL * largest))
    pulls = gradients.take(low, axis=0) * width
    in_tail = np.einsum("ij,ij->i", pulls, pulls) > -2 * math.log(_TAIL) * values[low] ** 2
    return low[in_tail | (values[low] < floor)]


def _distant_sums(
    sources: FloatArray, targets: FloatArray, width: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """A tree's sums and nearest distances, for many targets that may all see the same dense sources.

    Proxies bound that work. From d widths away the kernel changes as fast as one 3/d as wide does
    nearby, so targets are banded by an upper bound on d, and each band has proxies fine enough for it.
    """
    landmarks = np.ascontiguousarray(sources[:: len(sources) // 256 + 1])
    distances = np.sqrt(Tree(landmarks, targets, width).nearest)
    bands = np.ceil(np.log2(np.maximum(distances / _NEAREST_BAND, 1))).astype(np.int64)
    bands[np.bincount(bands)[bands] < _WORTH_PROXIES] = -1
    raw, nearest = np.empty((len(width) + 1, len(targets))), np.empty(len(targets))
    for band in range(bands.max(), -2, -1):  # The last, -1, takes those that proxies do not help.
        members, points, weights = np.flatnonzero(bands == band), sources, None
        if not len(members):
            continue
        if band >= 0:
            proxies = Proxies(sources, width * (3 / (_NEAREST_BAND * 2.0**band)))
            if 2 * len(proxies.points) > len(sources):
                bands[members] = -1
                continue
            points, weights = proxies.points, proxies.weigh(None)
        tree = Tree(points, take_rows(targets, members), width, weights=weights)
        for row, found in zip((*raw, nearest), (*tree.sums, tree.nearest), strict=True):
            row[members] = found
    return raw, nearest
