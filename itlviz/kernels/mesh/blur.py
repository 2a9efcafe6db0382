"""The separable blur of a grid. It works in place, and moves the result RADIUS nodes toward the first."""

from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import load, store
from itlviz.kernels.mesh.stencil import RADIUS, TAPS
from itlviz.kernels.simd import NARROW, fma, full
from itlviz.kernels.types import FloatArray

_STRIP = 8 * NARROW  # The columns blurred together, so that their rows stay in cache.


@kernel
def blur(grid: FloatArray, axis: int, empty: int, parts: int, part: int) -> None:
    """Blur along one axis, after those that follow it. `empty` nodes at each end hold only zeros."""
    layers, rows, row = grid.shape
    columns = (row - 2 * RADIUS) // NARROW * NARROW
    first_layer, first_row = min(empty, layers - 1), min(empty, rows - 1)
    # The work is a stack of sheets, each of `lines` lines that are `step` apart.
    if axis == 0:
        first_sheet, sheets, sheet_step = 0, rows - 2 * RADIUS, row
        first_line, lines, step = 0, layers - 2 * RADIUS, rows * row
    else:
        first_sheet, sheets, sheet_step = first_layer, layers - 2 * first_layer, rows * row
        first_line, lines, step = 0, rows - 2 * RADIUS, row
    stride, strip, left, right = step, _STRIP, 0, columns
    if axis == 2:
        lines, stride, strip = rows - 2 * first_row, 1, columns
        first_line = first_row + lines * part // parts
        lines = first_row + lines * (part + 1) // parts - first_line
    else:
        left = columns // NARROW * part // parts * NARROW
        right = columns // NARROW * (part + 1) // parts * NARROW
    for sheet in range(first_sheet, first_sheet + sheets):
        for start in range(left, right, strip):
            for line in range(first_line, first_line + lines):
                base = sheet * sheet_step + line * step
                for at in range(base + start, base + min(start + strip, right), NARROW):
                    centre = at + RADIUS * stride
                    before, after = load(grid, centre) * TAPS[0], full(0.0)
                    for tap in range(1, RADIUS + 1):
                        pair = load(grid, centre - tap * stride) + load(grid, centre + tap * stride)
                        before, after = after, fma(pair, TAPS[tap], before)
                    store(grid, at, before + after)
