"""From points onto a grid."""

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import load, on_stack, store
from itlviz.kernels.mesh.frames import BATCH, BATCH_LANES, locate_batch
from itlviz.kernels.mesh.stencil import DEGREE, SHARES
from itlviz.kernels.simd import (
    NARROW,
    Vector,
    fma,
    lane,
)
from itlviz.kernels.types import FloatArray


@inline
def _shares(offset: float) -> Vector:
    result = load(SHARES, DEGREE * NARROW)
    for power in range(DEGREE - 1, -1, -1):
        result = fma(result, offset, load(SHARES, power * NARROW))
    return result


@inline
def _add_plane(grid: FloatArray, at: int, across: Vector, along: Vector) -> None:
    for row in range(NARROW):
        node = at + row * grid.shape[2]
        store(grid, node, fma(along, lane(across, row), load(grid, node)))


@kernel
def spread(points: FloatArray, weights: FloatArray, frame: FloatArray, margin: int, grid: FloatArray) -> None:
    """Add each point's weight to the 8, 64 or 512 nodes around it, `margin` nodes in from the corner."""
    dimensions, plane = len(frame), grid.shape[1] * grid.shape[2]
    places = on_stack(4, BATCH)
    shares = on_stack(4, BATCH_LANES)
    for first in range(0, len(points), BATCH):
        size = min(BATCH, len(points) - first)
        locate_batch(dimensions, points[first : first + size], frame, grid, margin, places)
        for back in range(dimensions):
            for i in range(size):
                store(shares[back], i * NARROW, _shares(places[back, i]))
        for i in range(size):
            at, along = int(places[3, i]), load(shares, i * NARROW)
            if len(weights):
                along = along * weights[first + i]
            if dimensions == 1:
                store(grid, at, load(grid, at) + along)
            elif dimensions == 2:
                _add_plane(grid, at, load(shares[1], i * NARROW), along)
            else:
                for layer in range(NARROW):
                    _add_plane(
                        grid,
                        at + layer * plane,
                        load(shares[1], i * NARROW),
                        along * shares[2, i * NARROW + layer],
                    )
