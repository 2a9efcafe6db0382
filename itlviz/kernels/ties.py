"""Recognising tied or collapsed samples from a few pairs, before a mesh is spent on their faint gradient."""

import math

from itlviz.kernels.compiler import kernel
from itlviz.kernels.types import GOLDEN, FloatArray

_PROBES, _OTHERS = 16, 128
_TIED, _APART = 0.02, 4.0  # In widths. Between the two, a pair exerts a force that the mesh resolves.
_FEWEST_PAIRS = 2 * _PROBES


def find_clumps(points: FloatArray, width: FloatArray) -> tuple[float, float] | None:
    """If the points seem to lie in tight clumps far apart: about how many, and their radius in widths."""
    pairs, squares = _tied_pairs(points, width)
    if pairs < _FEWEST_PAIRS:
        return None
    return _PROBES * _OTHERS / pairs, 2 * math.sqrt(squares / pairs / len(width))


@kernel
def _tied_pairs(points: FloatArray, width: FloatArray) -> tuple[int, float]:
    """Their number and the sum of their squared distances, or zeros once a pair is neither tied nor apart."""
    pairs, squares = 0, 0.0
    for other in range(_PROBES, _PROBES + _OTHERS):
        if other == _PROBES + _OTHERS // 4 and pairs < _FEWEST_PAIRS // 8:
            break
        row = int((other * GOLDEN - int(other * GOLDEN)) * len(points))
        for probe in range(_PROBES):
            squared = 0.0
            for axis in range(len(width)):
                gap = (points[row, axis] - points[probe * len(points) // _PROBES, axis]) / width[axis]
                squared += gap * gap
            if squared < _TIED * _TIED:
                pairs, squares = pairs + 1, squares + squared
            elif squared < _APART * _APART:
                return 0, 0.0
    return pairs, squares
