"""Kernel sums on a regular grid, to the accuracy of a picture: 1e-3 of the sum's peak.

Along each axis the Gaussian is split in two. A source is spread onto eight nodes by a narrow
Gaussian, and the nodes are blurred onto the grid by the rest. Where the kernel is no wider than the
grid's spacing, the nodes are the grid itself and the first step is the whole sum.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from itlviz.kernels.checks import as_floats, as_points, as_weights, as_width, check_method
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.exponential import decay
from itlviz.kernels.memory import load, store
from itlviz.kernels.rows import ONES
from itlviz.kernels.simd import NARROW, Vector, fma, full, lane, minimum
from itlviz.kernels.sums import Plan
from itlviz.kernels.types import FloatArray, Window
from itlviz.kernels.windows import peak
from itlviz.limits import InputError

_REACH = 5.5  # In widths.
_NODES_PER_WIDTH = 1.6
_STENCIL_WIDTH = 0.8  # In nodes, when a blur follows.
_WIDEST_DIRECT = 0.95  # The widest kernel, in grid spacings, that eight nodes hold.
_LANES = np.arange(NARROW, dtype=np.float64)
_MIXTURE_STEP = 0.42
_DIRECT_PAIRS = 10_000_000  # Below this a direct sum beats a mixture of Gaussians.


class _Nodes(NamedTuple):
    """The nodes of one axis. Lengths other than `first` and `spacing` are counted in nodes."""

    first: float
    spacing: float
    size: int
    stencil_width: float
    blur_width: float


def grid_sum(
    sources: ArrayLike,
    width: ArrayLike,
    axes: Sequence[ArrayLike],
    *,
    weights: ArrayLike | None = None,
    window: Window = "gaussian",
) -> FloatArray:
    """The values of `gauss_sum` on a grid with one or two evenly spaced, increasing axes.

    >>> grid_sum([[0.0, 0.0]], 1.0, [[-1.0, 0.0, 1.0], [0.0, 1.0]]).round(3)
    array([[0.097, 0.059],
           [0.159, 0.097],
           [0.097, 0.059]])
    """
    if len(axes) not in (1, 2):
        raise InputError(f"A grid has one or two axes, not {len(axes)}.", "axes")
    check_method("auto", window)
    points = as_points(sources, "sources", len(axes))
    widths = as_width(width, len(axes), "width")
    given = as_weights(weights, len(points))
    masses = ONES if given is None else given
    ticks = [_as_axis(axis) for axis in axes]
    shape = [len(axis) for axis in ticks]
    if window == "gaussian":
        return _gaussian_grid(points, masses, widths, ticks) * peak(widths)
    if len(points) * math.prod(shape) <= _DIRECT_PAIRS:
        nodes = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1).reshape(-1, len(ticks))
        plan = Plan(points, widths, targets=nodes, window=window)
        return plan.sum(given, scale=peak(widths, window)).values.reshape(shape)
    grid = np.zeros(shape)
    for scale, mass in zip(*_mixture(window, len(ticks)), strict=True):
        grid += _gaussian_grid(points, masses, widths * scale, ticks) * (mass * peak(widths * scale))
    return grid


def _as_axis(axis: ArrayLike) -> FloatArray:
    ticks = as_floats(axis, "axes")
    if ticks.ndim == 1 and len(ticks) > 1 and np.isfinite(ticks).all():
        steps = np.diff(ticks)
        if 0 < 0.999 * steps.max() <= steps.min():
            return ticks
    raise InputError("Each axis must be two or more evenly spaced, increasing numbers.", "axes")


def _mixture(window: Window, dimensions: int) -> tuple[FloatArray, FloatArray]:
    """Widths and masses of Gaussians that add up to a window, by the trapezoid rule in log width."""
    if window == "laplace":  # The squared width is chi-squared with M + 1 degrees of freedom.
        scales = np.exp(np.arange(1.6, -7.6, -_MIXTURE_STEP))
        chi, freedom = scales, dimensions + 1
    else:  # Its reciprocal is chi-squared with one.
        scales = np.exp(np.arange(-1.6, 8.0, _MIXTURE_STEP))
        chi, freedom = 1 / scales, 1
    density = chi**freedom * np.exp(-chi * chi / 2) / (2 ** (freedom / 2 - 1) * math.gamma(freedom / 2))
    return scales, density * _MIXTURE_STEP


def _place_nodes(ticks: FloatArray, width: float) -> _Nodes:
    low, high = float(ticks[0]), float(ticks[-1])
    step = (high - low) / (len(ticks) - 1)
    if width <= _WIDEST_DIRECT * step:
        return _Nodes(low - NARROW * step, step, len(ticks) + 2 * NARROW, width / step, 0.0)
    spacing = width / _NODES_PER_WIDTH
    margin = _REACH * _NODES_PER_WIDTH + NARROW / 2
    size = math.ceil((high - low) / spacing + 2 * margin) + 1
    blur_width = math.sqrt(_NODES_PER_WIDTH**2 - _STENCIL_WIDTH**2)
    return _Nodes(low - margin * spacing, spacing, size, _STENCIL_WIDTH, blur_width)


def _gaussian_grid(
    points: FloatArray, weights: FloatArray, width: FloatArray, ticks: list[FloatArray]
) -> FloatArray:
    """The sum for a Gaussian of peak 1."""
    nodes = [_place_nodes(axis, float(scale)) for axis, scale in zip(ticks, width, strict=True)]
    grid = np.zeros((nodes[0].size, nodes[1].size if len(nodes) == 2 else 1))
    frame = np.array([(axis.first, 1 / axis.spacing, axis.size, 1 / axis.stencil_width) for axis in nodes])
    _spread(points, weights, frame, grid)
    for axis, positions in zip(nodes, ticks, strict=True):
        if axis.blur_width:
            blurred = np.zeros((len(positions), grid.shape[1]))
            _blur(
                np.ascontiguousarray(grid), (positions - axis.first) / axis.spacing, axis.blur_width, blurred
            )
            grid = blurred.T
        else:
            grid = grid[NARROW:-NARROW].T
    return np.ascontiguousarray(grid).reshape([len(axis) for axis in ticks])


@inline
def _stencil(coordinate: float, frame: FloatArray, axis: int) -> tuple[int, Vector]:
    """The first of a source's eight nodes, or -1 if they do not all fit, and its Gaussian on them."""
    position = (coordinate - frame[axis, 0]) * frame[axis, 1] - (NARROW // 2 - 1)
    if not 0 <= position < frame[axis, 2] - NARROW:
        return -1, full(0.0)
    first = int(position)
    distance = (load(_LANES, 0) - (position - first + (NARROW // 2 - 1))) * frame[axis, 3]
    # The cap keeps the product of two stencils from becoming subnormal, which is slow.
    return first, decay(minimum(distance * distance, 600.0), 0.5)


@kernel
def _spread(points: FloatArray, weights: FloatArray, frame: FloatArray, grid: FloatArray) -> None:
    for i in range(len(points)):
        row, across = _stencil(points[i, 0], frame, 0)
        if row < 0:
            continue
        if len(weights):
            across = across * weights[i]
        if len(frame) == 1:
            store(grid, row, load(grid, row) + across)
            continue
        column, along = _stencil(points[i, 1], frame, 1)
        if column >= 0:
            for offset in range(NARROW):
                at = (row + offset) * grid.shape[1] + column
                store(grid, at, fma(along, lane(across, offset), load(grid, at)))


@kernel
def _blur(grid: FloatArray, positions: FloatArray, width: float, blurred: FloatArray) -> None:
    gain = _NODES_PER_WIDTH / (math.sqrt(2 * math.pi) * _STENCIL_WIDTH * width)
    for i in range(len(positions)):
        first = max(math.ceil(positions[i] - _REACH * width), 0)
        for node in range(first, min(int(positions[i] + _REACH * width) + 1, len(grid))):
            distance = (positions[i] - node) / width
            factor = gain * math.exp(-0.5 * distance * distance)
            for column in range(grid.shape[1]):
                blurred[i, column] += factor * grid[node, column]
