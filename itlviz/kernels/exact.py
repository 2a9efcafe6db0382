"""The exact path: every pair, in O(N) memory. A set against itself visits each pair once."""

import math

from itlviz.kernels.blocks import ROWS, apply_gaussian, fill_distances
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros, load, load_wide, on_stack, store
from itlviz.kernels.pairs import as_columns, drain
from itlviz.kernels.rows import NO_ROWS
from itlviz.kernels.simd import NARROW, WIDE, fma, fold, full_wide, keep_lanes
from itlviz.kernels.threads import count_parts, run_parts
from itlviz.kernels.types import FloatArray, IntArray, Window
from itlviz.kernels.windows import GAUSSIAN, WINDOW_CODES, evaluate

_LARGEST_BLOCK = 2 * ROWS * WIDE


def exact_cost(sources: int, targets: int | None, dimensions: int) -> float:
    """Predicted nanoseconds on one core."""
    pairs = sources * (sources / 2 if targets is None else 0.8 * targets)
    return pairs * (0.1 + 0.15 * ((dimensions + 1) // 2)) + 15 * (targets or sources)


def exact_sums(
    sources: FloatArray,
    weights: FloatArray | None,
    targets: FloatArray | None,
    width: FloatArray,
    window: Window,
    stops: IntArray = NO_ROWS,
    columns: FloatArray | None = None,
) -> FloatArray:
    """Raw sums, a row each: gradients times width², then values. Rows may be padded beyond the targets.

    Without `targets` they are taken at the sources, each leaving itself out, and `stops` may then
    split the sources into runs that ignore each other: source i's run ends before `stops[i]`.
    """
    count, dimensions = sources.shape
    mutual = targets is None
    points = sources if targets is None else targets
    columns = as_columns(sources, weights) if columns is None else columns
    if len(stops):
        cost = exact_cost(count, int(stops.mean() - count / 2) + 2 * WIDE, dimensions)
    else:
        cost = exact_cost(count, None if mutual else len(points), dimensions)
    # Reactions land on other parts' rows, so mutual sums need an output for each part.
    parts = count_parts(cost, 2 * columns.size if mutual else 0)
    sums = aligned_zeros(parts if mutual else 1, dimensions + 1, columns.shape[1] if mutual else len(points))
    code, plain = WINDOW_CODES[window], mutual and weights is None and window == "gaussian"
    # Taller blocks are quicker while their running sums fit in the first-level cache.
    height = 2 * ROWS if plain and dimensions <= 2 and not len(stops) else ROWS

    def task(part: int) -> None:
        lanes, out = aligned_zeros(dimensions + 1, height * NARROW), sums[part % len(sums)]
        _add_pairs(points, columns, count, stops, width, code, mutual, plain, part, parts, lanes, out)

    run_parts(task, parts)
    return sums[0] if len(sums) == 1 else sums.sum(axis=0)


@kernel
def _add_pairs(
    points: FloatArray,
    columns: FloatArray,
    count: int,
    stops: IntArray,
    width: FloatArray,
    window: int,
    mutual: bool,
    plain: bool,
    part: int,
    parts: int,
    lanes: FloatArray,
    sums: FloatArray,
) -> None:
    """`lanes` holds a running vector for each sum of each row. `plain` sums are mutual and unweighted."""
    dimensions, blocks = len(width), on_stack(2, _LARGEST_BLOCK)
    pulls, pushes, height = blocks[0], blocks[1], lanes.shape[1] // NARROW
    for first in range(part * height, len(points), parts * height):
        rows = points[first : first + height]
        soonest, latest = (stops[first], stops[first + len(rows) - 1]) if len(stops) else (count, count)
        for at in range(first if mutual else 0, latest, WIDE):
            fill_distances(rows, columns, at, width, pulls)
            if (mutual and at < first + height) or at + WIDE > soonest:
                for i in range(len(rows)):
                    start, stop = first + i + 1 if mutual else 0, stops[first + i] if len(stops) else count
                    store(
                        pulls,
                        i * WIDE,
                        keep_lanes(load_wide(pulls, i * WIDE), start - at, stop - at, math.inf),
                    )
            if window == GAUSSIAN:
                apply_gaussian(len(rows), width, pulls)
            if plain:  # The commonest sum has copies of the loop with their constants built in.
                _add_forces(rows, columns, at, 0, pulls, pulls, True, True, lanes, sums)
                for axis in range(2, dimensions, 2):
                    _add_forces(rows, columns, at, axis, pulls, pulls, True, False, lanes, sums)
                continue
            weights, reaction = load_wide(columns[dimensions], at), full_wide(0.0)
            for i in range(len(rows)):
                value = slope = load_wide(pulls, i * WIDE)
                if window != GAUSSIAN:
                    value, slope = evaluate(window, value * (1 / (width[0] * width[0])), 0.0, dimensions)
                store(
                    lanes[dimensions], i * NARROW, fold(value, weights, load(lanes[dimensions], i * NARROW))
                )
                store(pulls, i * WIDE, slope * weights)
                if mutual:
                    store(pushes, i * WIDE, slope * columns[dimensions, first + i])
                    reaction = fma(value, columns[dimensions, first + i], reaction)
            if mutual:
                store(sums[dimensions], at, load_wide(sums[dimensions], at) + reaction)
            for axis in range(0, dimensions, 2):
                _add_forces(rows, columns, at, axis, pulls, pushes, mutual, False, lanes, sums)
        for row in range(dimensions + 1):
            for i in range(len(rows)):
                sums[row, first + i] += drain(lanes[row], i)


@inline
def _add_forces(
    rows: FloatArray,
    columns: FloatArray,
    at: int,
    first: int,
    pulls: FloatArray,
    pushes: FloatArray,
    mutual: bool,
    with_values: bool,
    lanes: FloatArray,
    sums: FloatArray,
) -> None:
    """On the axis `first` and the next, add `pulls` to the rows and, if mutual, `pushes` to the sources."""
    last = rows.shape[1]
    second = min(first + 1, last - 1)
    x, y = load_wide(columns[first], at), load_wide(columns[second], at)
    on_x = on_y = on_values = full_wide(0.0)
    for i in range(len(rows)):
        pull, push, slot = load_wide(pulls, i * WIDE), load_wide(pushes, i * WIDE), i * NARROW
        u, v = x - rows[i, first], y - rows[i, second]
        along_x, along_y = fold(pull, u, load(lanes[first], slot)), fold(pull, v, load(lanes[second], slot))
        store(lanes[first], slot, along_x)
        store(lanes[second], slot, along_y)
        if mutual:
            on_x, on_y = fma(push, u, on_x), fma(push, v, on_y)
        if with_values:
            store(lanes[last], slot, fold(pull, full_wide(1.0), load(lanes[last], slot)))
            on_values = on_values + push
    if mutual:
        on_x, on_y = load_wide(sums[first], at) - on_x, load_wide(sums[second], at) - on_y
        store(sums[first], at, on_x)
        store(sums[second], at, on_y)
    if with_values:
        store(sums[last], at, load_wide(sums[last], at) + on_values)
