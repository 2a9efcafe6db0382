"""The two passes over the points: onto the pivots, and back."""

from itlviz.kernels.blocks import ROWS
from itlviz.kernels.compiler import kernel
from itlviz.kernels.low_rank.pivots import fill_kernels
from itlviz.kernels.memory import load, load_wide, on_stack, store
from itlviz.kernels.simd import NARROW, WIDE, fma, fold, full_wide, if_less
from itlviz.kernels.types import FloatArray

# The most that the newest pivots may change a settled target's value and gradient, relatively.
_VALUE_CHANGE = 2e-6
_GRADIENT_CHANGE = 1e-5
_COVERED = 1e-3  # The most by which a constant may be missed, where the sum is as large as the total weight.
_ROUNDING = 1e-11  # The error of any interpolated sum, as a share of the total weight.


@kernel
def project(
    points: FloatArray,
    columns: FloatArray,
    start: int,
    stop: int,
    width: FloatArray,
    centre: FloatArray,
    lanes: FloatArray,
) -> None:
    """Add the vectors of sources `start:stop` to the running moments of each block of pivots."""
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
def expand(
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
    """Interpolate at the vectors of targets `start:stop`, and note each one's risk.

    The risk is the error in interpolating a constant, over the sum, squared. Unsettled targets get -1.
    """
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
        risk = if_less(miss * miss * weight, value * _COVERED**2, miss * miss / (value * value), -1.0)
        risk = if_less(doubt, size * _GRADIENT_CHANGE**2, risk, -1.0)
        doubt = fma(value_change, value_change, noise * noise)
        store(found[dimensions + 1], at, if_less(doubt, value * value * _VALUE_CHANGE**2, risk, -1.0))
