"""A few weighted points that stand in for many, for sums whose gradient is too faint for the mesh.

A smooth kernel is fixed across a small box by its values at Chebyshev nodes, so those nodes can
replace the points in the box, as sources and as targets. The tighter the points, the fewer nodes
they need: exact ties need one. A direct sum over the proxies then has no mesh noise.
"""

import math
from functools import partial, reduce

import numpy as np

from itlviz.kernels.cells import Cells
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros, load_wide, scratch, store
from itlviz.kernels.rows import ONES
from itlviz.kernels.simd import WIDE, Vector, fma, full_wide, keep_lanes, total
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import FloatArray, IntArray

_SIDE = 2.0  # Of a cell, in widths.
_ZERO_AT = 0.0173  # Of the way across its cell, so that no wall cuts a clump at a round number.
_MAX_ORDER = 14
_NANOSECONDS_PER_POINT = 5
_TOLERANCE = 2e-9  # Relative to a box's radius r, which is the size of the forces within it.
# p nodes leave an error of about 2 (r/2)^p / √p!. These are the largest radii for 1, 2, ... nodes.
_RADII = np.array(
    [0.0]
    + [(_TOLERANCE * 2 ** (p - 1) * math.factorial(p) ** 0.5) ** (1 / (p - 1)) for p in range(2, _MAX_ORDER)]
)


def count_proxies(clumps: float, radius: float, dimensions: int) -> int:
    """About how many stand in for so many clumps of this radius, in widths."""
    return round(clumps * (1 + int(_RADII.searchsorted(radius))) ** dimensions)


class Proxies:
    """`points` are the proxies. A cell keeps its own points unless its nodes would be fewer."""

    def __init__(self, given: FloatArray, width: FloatArray) -> None:
        self._cells = cells = Cells(given, _SIDE * width, _ZERO_AT)
        dimensions, count = len(width), len(cells.keys)
        self._boxes = scratch(count, dimensions, 2)  # The low corner and the extent.
        self._orders, self._starts = scratch(count, 3).view(np.int64), scratch(count + 1).view(np.int64)
        _fit_boxes(cells.points, cells.starts, width, self._boxes, self._orders, self._starts)
        self.points = scratch(self._starts[-1], dimensions)
        _place_proxies(cells.points, cells.starts, self._boxes, self._orders, self._starts, self.points)

    def weigh(self, weights: FloatArray | None) -> FloatArray:
        """The proxies' weights, from those of the points."""
        ordered = (ONES if weights is None else self._cells.sort(weights))[None]

        def of_share(rows: slice) -> FloatArray:
            proxy_weights = np.zeros((1, len(self.points)))
            self._transfer(rows, ordered, proxy_weights, onto_proxies=True)
            return proxy_weights[0]

        count = len(self._cells.points)
        return reduce(
            np.add, map_shares(of_share, count, (count - len(self.points)) * _NANOSECONDS_PER_POINT)
        )

    def interpolate(self, at_proxies: FloatArray) -> tuple[FloatArray, IntArray]:
        """Smooth fields, a row each, from their values at the proxies, and each point's place in them."""
        count = len(self._cells.points)
        if len(self.points) == count:
            return at_proxies, self._cells.places
        at_points = scratch(len(at_proxies), count)
        transfer = partial(self._transfer, at_points=at_points, at_proxies=at_proxies, onto_proxies=False)
        map_shares(transfer, count, count * _NANOSECONDS_PER_POINT)
        return at_points, self._cells.places

    def _transfer(
        self, rows: slice, at_points: FloatArray, at_proxies: FloatArray, onto_proxies: bool
    ) -> None:
        cells = self._cells
        _transfer(
            cells.points, cells.starts, rows.start, rows.stop, self._boxes, self._orders, self._starts,
            onto_proxies, np.empty((3, _MAX_ORDER, 2)), aligned_zeros(3, _MAX_ORDER, WIDE),
            aligned_zeros(WIDE), at_points, at_proxies,
        )  # fmt: skip


@kernel
def _fit_boxes(
    points: FloatArray,
    starts: IntArray,
    width: FloatArray,
    boxes: FloatArray,
    orders: IntArray,
    proxy_starts: IntArray,
) -> None:
    proxy_starts[0] = 0
    for cell in range(len(boxes)):
        orders[cell, 0] = orders[cell, 1] = orders[cell, 2] = 1
        for axis in range(points.shape[1]):
            low = high = points[starts[cell], axis]
            for i in range(starts[cell], starts[cell + 1]):
                low, high = min(low, points[i, axis]), max(high, points[i, axis])
            boxes[cell, axis, 0], boxes[cell, axis, 1] = low, high - low
            while (
                orders[cell, axis] < _MAX_ORDER
                and high - low > 2 * width[axis] * _RADII[orders[cell, axis] - 1]
            ):
                orders[cell, axis] += 1
        nodes = orders[cell, 0] * orders[cell, 1] * orders[cell, 2]
        proxy_starts[cell + 1] = proxy_starts[cell] + min(nodes, starts[cell + 1] - starts[cell])


@inline
def _node(box: FloatArray, index: int, order: int) -> float:
    return box[0] + box[1] * (1 - math.cos(math.pi * index / max(order - 1, 1))) / 2


@kernel
def _place_proxies(
    points: FloatArray,
    starts: IntArray,
    boxes: FloatArray,
    orders: IntArray,
    proxy_starts: IntArray,
    proxies: FloatArray,
) -> None:
    for cell in range(len(boxes)):
        first, size = proxy_starts[cell], proxy_starts[cell + 1] - proxy_starts[cell]
        for proxy in range(size):
            rest = proxy
            for axis in range(points.shape[1]):
                if size == starts[cell + 1] - starts[cell]:
                    proxies[first + proxy, axis] = points[starts[cell] + proxy, axis]
                else:
                    order = orders[cell, axis]
                    proxies[first + proxy, axis] = _node(boxes[cell, axis], rest % order, order)
                    rest //= order


@kernel
def _prepare_nodes(box: FloatArray, order: int, nodes: FloatArray) -> None:
    """Each node's place in the box, from 0 to 1, and the divisor of its Lagrange polynomial.

    The places are those of the rounded nodes. One that rounds onto the last gets a divisor of zero.
    """
    for k in range(order):
        nodes[k, 0] = (_node(box, k, order) - box[0]) / box[1] if order > 1 else 0.0
        nodes[k, 1] = k == 0 or nodes[k, 0] != nodes[k - 1, 0]
    for k in range(order):
        for j in range(order):
            if j != k and nodes[j, 1] != 0:
                nodes[k, 1] *= nodes[k, 0] - nodes[j, 0]


@inline
def _lagrange(places: Vector, nodes: FloatArray, order: int, basis: FloatArray) -> None:
    """Π_{j≠k} (place - node j) / divisor k, as a product from the left times one from the right."""
    left = right = full_wide(1.0)
    for k in range(order):
        store(basis, k * WIDE, left * (1 / nodes[k, 1] if nodes[k, 1] != 0 else 0.0))
        if nodes[k, 1] != 0:
            left = left * (places - nodes[k, 0])
    for k in range(order - 1, -1, -1):
        store(basis, k * WIDE, right * load_wide(basis, k * WIDE))
        if nodes[k, 1] != 0:
            right = right * (places - nodes[k, 0])


@kernel
def _transfer(
    points: FloatArray,
    starts: IntArray,
    first_row: int,
    last_row: int,
    boxes: FloatArray,
    orders: IntArray,
    proxy_starts: IntArray,
    onto_proxies: bool,
    nodes: FloatArray,
    basis: FloatArray,
    lanes: FloatArray,
    at_points: FloatArray,
    at_proxies: FloatArray,
) -> None:
    """Interpolate fields from the proxies to the points, or apply the transpose of that to weights."""
    for axis in range(3):
        store(basis[axis], 0, full_wide(1.0))
    for cell in range(len(boxes)):
        start, stop, first = max(starts[cell], first_row), min(starts[cell + 1], last_row), proxy_starts[cell]
        if start >= stop:
            continue
        if proxy_starts[cell + 1] - first == starts[cell + 1] - starts[cell]:
            for field in range(len(at_points)):
                for i in range(start, stop):
                    if onto_proxies:
                        at_proxies[field, first + i - starts[cell]] = (
                            at_points[field, i] if at_points.size else 1.0
                        )
                    else:
                        at_points[field, i] = at_proxies[field, first + i - starts[cell]]
            continue
        for axis in range(points.shape[1]):
            _prepare_nodes(boxes[cell, axis], orders[cell, axis], nodes[axis])
        for at in range(start, stop, WIDE):
            size = min(WIDE, stop - at)
            for axis in range(points.shape[1]):
                for i in range(size):
                    lanes[i] = points[at + i, axis]
                places = (load_wide(lanes, 0) - boxes[cell, axis, 0]) / boxes[cell, axis, 1]
                _lagrange(keep_lanes(places, 0, size, 0.0), nodes[axis], orders[cell, axis], basis[axis])
            for field in range(len(at_points)):
                for i in range(size if onto_proxies else 0):
                    lanes[i] = at_points[field, at + i] if at_points.size else 1.0
                vector = keep_lanes(load_wide(lanes, 0), 0, size if onto_proxies else 0, 0.0)
                proxy = first
                for c in range(orders[cell, 2]):
                    for b in range(orders[cell, 1]):
                        outer = load_wide(basis[2], c * WIDE) * load_wide(basis[1], b * WIDE)
                        for a in range(orders[cell, 0]):
                            shares = outer * load_wide(basis[0], a * WIDE)
                            if onto_proxies:
                                at_proxies[field, proxy] += total(shares * vector)
                            else:
                                vector = fma(shares, at_proxies[field, proxy], vector)
                            proxy += 1
                store(lanes, 0, vector)
                for i in range(0 if onto_proxies else size):
                    at_points[field, at + i] = lanes[i]
