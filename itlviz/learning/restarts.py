"""Choosing a start for a run that someone will watch."""

from collections.abc import Sequence

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.training import Training


def furthest_good_start(
    training: Training, starts: Sequence[FloatArray], steps: int, tolerance: float
) -> FloatArray:
    """Of the starts whose criterion comes within `tolerance` of the best in `steps`, the one that turns most.

    The very best would tend to be the one that has nothing left to learn.
    """
    ends = training.race(starts, [(steps, len(starts))])
    best = next(iter(ends.values())).reading.estimate.value

    def cosine(place: int) -> float:
        start, end = starts[place], ends[place].weights
        return float(start @ end / (np.linalg.norm(start) * np.linalg.norm(end)))

    good = (place for place, end in ends.items() if abs(end.reading.estimate.value - best) <= tolerance)
    return starts[min(good, key=cosine)]
