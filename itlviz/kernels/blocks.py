"""The kernel between a few points and one vector of sources, as a block with a row for each point.

Each stage is a short loop over the whole block, which the processor overlaps far better than one
long chain for each pair. Axes go two at a time, and an odd one out is paired with itself.
"""

from itlviz.kernels.compiler import inline
from itlviz.kernels.exponential import decay
from itlviz.kernels.memory import load_wide, store
from itlviz.kernels.simd import WIDE, fma
from itlviz.kernels.types import FloatArray

ROWS = 32


@inline
def fill_distances(
    rows: FloatArray, columns: FloatArray, at: int, width: FloatArray, block: FloatArray
) -> None:
    """Squared distances to the sources `at : at + WIDE`, in widths but times the first width squared."""
    for first in range(0, len(width), 2):
        second = min(first + 1, len(width) - 1)
        x, y = load_wide(columns[first], at), load_wide(columns[second], at)
        x_scale, y_scale = width[0] / width[first], (second - first) * width[0] / width[second]
        if first:
            for i in range(len(rows)):
                u, v = (x - rows[i, first]) * x_scale, (y - rows[i, second]) * y_scale
                store(block, i * WIDE, fma(u, u, fma(v, v, load_wide(block, i * WIDE))))
        elif y_scale == 1:
            for i in range(len(rows)):
                u, v = x - rows[i, 0], y - rows[i, second]
                store(block, i * WIDE, fma(u, u, v * v))
        else:
            for i in range(len(rows)):
                u, v = x - rows[i, 0], (y - rows[i, second]) * y_scale
                store(block, i * WIDE, fma(u, u, v * v))


@inline
def apply_gaussian(count: int, width: FloatArray, block: FloatArray) -> None:
    """Turn the distances in the first `count` rows into kernels."""
    rate = 0.5 / (width[0] * width[0])
    for at in range(0, count * WIDE, WIDE):
        store(block, at, decay(load_wide(block, at), rate))
