"""The weighted Gauss sum, and the choice among the ways to compute it."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from itlviz.kernels.checks import as_points, as_weights, as_width, check_method
from itlviz.kernels.exact import exact_cost, exact_sums
from itlviz.kernels.low_rank import LowRank
from itlviz.kernels.mesh import Line, Mesh, Plane, Tiles, tiles_cost
from itlviz.kernels.pairs import as_gauss_sum
from itlviz.kernels.proxies import Proxies, count_proxies
from itlviz.kernels.rows import ONES, bounds
from itlviz.kernels.ties import find_clumps
from itlviz.kernels.tree import Tree
from itlviz.kernels.types import FloatArray, GaussSum, Method, Sizes, Window
from itlviz.kernels.windows import peak
from itlviz.limits import MAX_FAST_DIMENSIONS

# What each fast method costs beyond the exact path before it does any work, in nanoseconds.
_MESH_OVERHEAD = 22_000
_TILES_OVERHEAD = 60_000
_PROXIES_OVERHEAD = 50_000
_WORTH_LOW_RANK = 4_000_000  # The exact path's cost, beside which a failed attempt matters little.
_LOW_RANK_SHARE = 0.3  # Of that cost, the most that an attempt may take.
_MAX_NODES_PER_POINT = 48
_POINTS_PER_LINE_NODE = 40
_POINTS_PER_PLANE_NODE = 9
_PROXIES_PER_VALUE, _TREE_PER_POINT = 10, 400  # Nanoseconds.
# A gradient, in widths, is trusted down to these shares of the values. Each is over 1e4 times an
# error: the mesh's near a source, and either fast method's far from one.
_FAINT_ON_MESH = 1e-2
_FAINT_IN_TAILS = 1e-4


class Plan:
    """Sums of one kernel over fixed sources and targets, for any weights.

    The kernel's peak is 1, so no normalising constant can overflow. The arrays are trusted to be
    finite, C-ordered float64; `gauss_sum` is the way in that checks. The path is chosen from the
    data alone, never from timings, so the same input always gives the same bits.

    The mesh errs alike in every sum, so its errors cancel when sums are subtracted. A `rough` plan may
    also use single precision or low rank, which are as accurate in one sum but do not err alike.
    A `precise` plan skips the mesh and uses proxies, which are slower and far more accurate.
    A plan turns precise by itself on ties, or once a gradient proves too faint for the mesh, unless it is
    for `values_only`. `is_fast` says whether the sums come from a mesh, tiles or proxies. After a fast sum
    at separate targets, `unseen` is roughly its largest value anywhere, which sets the size of its errors.
    """

    def __init__(
        self,
        sources: FloatArray,
        width: FloatArray,
        *,
        targets: FloatArray | None = None,
        method: Method = "auto",
        window: Window = "gaussian",
        precise: bool = False,
        rough: bool = False,
        values_only: bool = False,
    ) -> None:
        self.sources, self.width, self.targets, self.window = sources, width, targets, window
        self.precise, self.unseen, self.is_fast, self.is_low_rank = precise, 0.0, False, False
        self._values_only = values_only
        self._count, dimensions = len(sources if targets is None else targets), len(width)
        cost = exact_cost(len(sources), None if targets is None else len(targets), dimensions)
        self._exact_cost = math.inf if method == "fast" else cost
        self._fast: Mesh | Tiles | None = None
        self._low_rank_budget = 0.0
        if method == "exact" or window != "gaussian" or self._exact_cost < _MESH_OVERHEAD:
            return
        if dimensions > MAX_FAST_DIMENSIONS:
            if rough and not precise and cost > _WORTH_LOW_RANK:
                self._low_rank_budget = _LOW_RANK_SHARE * cost
        elif targets is None and not values_only and (clumps := find_clumps(sources, width)):
            self.is_fast = self._beats_exact(min(count_proxies(*clumps, dimensions), len(sources)))
            self.precise |= self.is_fast
        else:
            self._fast = self._choose_fast(rough)
            self.is_fast = self._fast is not None

    def sum(
        self,
        weights: FloatArray | None = None,
        *,
        scale: float = 1.0,
        gradient_scale: float | None = None,
        leave_one_out: bool = False,
    ) -> GaussSum:
        """The values times `scale`, and the gradients times `gradient_scale`, by default the same.

        `leave_one_out` drops each source's term from its own sum.
        """
        scales = float(scale), float(scale if gradient_scale is None else gradient_scale)
        if self._fast and not self.precise:
            result, sizes = self._fast.sum(ONES if weights is None else weights, scales)
            self.precise = not self._values_only and self._is_faint(sizes, len(result.values))
            self.unseen = sizes.unseen
        has_own_term = True
        if self.is_fast and self.precise and self._beats_exact(proxies=0):
            if self._wide_tiles:
                result = self._wide_tiles.sum(ONES if weights is None else weights, scales)[0]
            else:
                result = self._proxy_sum(weights, scales)
        elif self._fast is None or self.precise:
            raw = self._low_rank_sums(weights) if self._low_rank_budget else None
            has_own_term = raw is not None
            if raw is None:
                raw = exact_sums(self.sources, weights, self.targets, self.width, self.window)
            result = as_gauss_sum(raw, self._count, self.width, scales)
        if self.targets is None and has_own_term == leave_one_out:
            own = -scale if leave_one_out else scale
            np.add(result.values, own if weights is None else own * weights, out=result.values)
        return result

    def _low_rank_sums(self, weights: FloatArray | None) -> FloatArray | None:
        raw = LowRank(self.sources, weights, self.targets, self.width).sums(self._low_rank_budget)
        if raw is None:
            self._low_rank_budget = 0.0
        self.is_low_rank |= raw is not None
        return raw

    def _choose_fast(self, rough: bool) -> Mesh | Tiles | None:
        sources, targets = self.sources, self.targets
        box, points = bounds(sources), 2 * len(sources)
        if targets is not None:
            box, points = bounds(np.vstack([box, bounds(targets)])), len(sources) + len(targets)
        mesh = Mesh(sources, targets, self.width, box)
        on_tiles = tiles_cost(points, len(self.width)) + _TILES_OVERHEAD
        fits = mesh.nodes <= _MAX_NODES_PER_POINT * points + 2**18
        on_mesh = mesh.cost(points) + _MESH_OVERHEAD if fits else math.inf
        if self._exact_cost <= min(on_mesh, on_tiles):
            return None
        if on_tiles < on_mesh:
            return Tiles(sources, targets, self.width)
        if len(self.width) == 1 and points > _POINTS_PER_LINE_NODE * mesh.nodes:
            return Line(sources, targets, self.width, box)
        if rough and len(self.width) == 2 and points > _POINTS_PER_PLANE_NODE * mesh.nodes:
            return Plane(sources, targets, self.width, box)
        return mesh

    def _beats_exact(self, proxies: int) -> bool:
        """Whether a sum through this many proxies is quicker than the exact one."""
        cost = _PROXIES_OVERHEAD + _PROXIES_PER_VALUE * self.sources.size
        return cost + exact_cost(proxies, None, len(self.width)) < self._exact_cost

    def _is_faint(self, sizes: Sizes, targets: int) -> bool:
        """Whether a gradient is so small that the fast path's errors would show in it."""
        trusted = _FAINT_ON_MESH**2 * sizes.meshed_squares
        trusted += _FAINT_IN_TAILS**2 * (sizes.value_squares + targets * sizes.unseen**2)
        return sizes.gradient_squares * min(self.width.tolist()) ** 2 < trusted

    @cached_property
    def _wide_tiles(self) -> Tiles | None:
        return self._fast.widened() if isinstance(self._fast, Tiles) else None

    @cached_property
    def _proxies(self) -> tuple[Proxies, Proxies]:
        sources = Proxies(self.sources, self.width)
        return sources, sources if self.targets is None else Proxies(self.targets, self.width)

    def _proxy_sum(self, weights: FloatArray | None, scales: tuple[float, float]) -> GaussSum:
        sources, targets = self._proxies
        masses = sources.weigh(weights)
        cost = exact_cost(len(masses), None if targets is sources else len(targets.points), len(self.width))
        if cost > _TREE_PER_POINT * max(len(masses), len(targets.points)):
            raw = Tree(sources.points, targets.points, self.width, weights=masses, shift=False).sums
        elif targets is sources:
            raw = exact_sums(sources.points, masses, None, self.width, "gaussian")
            raw[-1, : len(masses)] += masses
        else:
            raw = exact_sums(sources.points, masses, targets.points, self.width, "gaussian")
        return as_gauss_sum(*targets.interpolate(raw), self.width, scales)


def gauss_sum(
    sources: ArrayLike,
    width: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    method: Method = "auto",
    window: Window = "gaussian",
) -> GaussSum:
    """S(t) = Σ_j w_j G(t - y_j, width²) and its gradient in t, for the normalised Gaussian G.

    The weights default to 1 and the targets to the sources.

    >>> gauss_sum([0.0, 1.0], 1.0, targets=[0.5]).values.round(4)
    array([0.7041])
    """
    check_method(method, window)
    points = as_points(sources, "sources")
    count, dimensions = points.shape
    widths = as_width(width, dimensions, "width")
    where = None if targets is None else as_points(targets, "targets", dimensions)
    plan = Plan(points, widths, targets=where, method=method, window=window, rough=True)
    return plan.sum(as_weights(weights, count), scale=peak(widths, window))
