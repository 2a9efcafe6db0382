"""The exact path: every pair, in O(N) memory. A set against itself visits each pair once."""

import numpy as np

from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import aligned_zeros
from itlviz.kernels.pairs import add_run, as_columns, drain, new_lanes
from itlviz.kernels.simd import WIDE
from itlviz.kernels.threads import count_parts, run_parts
from itlviz.kernels.types import FloatArray, IntArray, Window
from itlviz.kernels.windows import GAUSSIAN, WINDOW_CODES

_ROWS = 64
_CACHED_FLOATS = 2048  # A block of sources and its reactions stay in the first-level cache.


def exact_cost(sources: int, targets: int | None, dimensions: int) -> float:
    """Predicted nanoseconds on one core."""
    pairs = sources * (sources / 2 if targets is None else 0.8 * targets)
    return pairs * (0.3 + 0.1 * dimensions) + 30 * (targets or sources)


def exact_sums(
    sources: FloatArray,
    weights: FloatArray | None,
    targets: FloatArray | None,
    width: FloatArray,
    window: Window,
    stops: IntArray | None = None,
) -> FloatArray:
    """Raw sums (M + 1, T): gradients times width², then values.

    Without `targets` they are taken at the sources, each leaving itself out, and `stops` may then
    split the sources into runs that ignore each other: source i's run ends before `stops[i]`.
    """
    count, dimensions = sources.shape
    mutual = targets is None
    points = sources if targets is None else targets
    columns = as_columns(sources, weights)
    if stops is None:
        stops = np.full(len(points), count)
        cost = exact_cost(count, None if mutual else len(points), dimensions)
    else:
        cost = exact_cost(count, int(np.mean(stops - np.arange(count))) + 1, dimensions)
    parts = count_parts(cost)
    # Reactions land on other parts' rows, so mutual sums need an output for each part.
    sums = aligned_zeros(parts if mutual else 1, dimensions + 1, columns.shape[1] if mutual else len(points))
    inverse, code = 1 / width, WINDOW_CODES[window]
    plain = mutual and weights is None and window == "gaussian"

    def task(part: int) -> None:
        lanes, out = new_lanes(dimensions), sums[part % len(sums)]
        _add_pairs(points, columns, stops, inverse, code, mutual, plain, part, parts, lanes, out)

    run_parts(task, parts)
    return (sums[0] if len(sums) == 1 else sums.sum(axis=0))[:, : len(points)]


@kernel
def _add_pairs(
    points: FloatArray,
    columns: FloatArray,
    stops: IntArray,
    inverse: FloatArray,
    window: int,
    mutual: bool,
    plain: bool,
    part: int,
    parts: int,
    lanes: FloatArray,
    sums: FloatArray,
) -> None:
    dimensions = len(inverse)
    block = max(_CACHED_FLOATS // (len(columns) * WIDE), 8) * WIDE
    for first in range(part * _ROWS, len(points), parts * _ROWS):
        last = min(first + _ROWS, len(points))
        for left in range(first if mutual else 0, stops[last - 1], block):
            for i in range(first, last):
                start = max(left, i + 1) if mutual else left
                stop = min(left + block, stops[i])
                if start >= stop:
                    continue
                run = (points[i], columns, start, stop, inverse)
                # The commonest sums get copies of the loop with their constants built in.
                if plain and dimensions == 1:
                    add_run(*run, 1, GAUSSIAN, 0.0, False, lanes, 1.0, sums)
                elif plain and dimensions == 2:
                    add_run(*run, 2, GAUSSIAN, 0.0, False, lanes, 1.0, sums)
                else:
                    weight = columns[dimensions, i] if mutual else 0.0
                    add_run(*run, dimensions, window, 0.0, True, lanes, weight, sums)
                for row in range(dimensions + 1):
                    sums[row, i] += drain(lanes, row)
