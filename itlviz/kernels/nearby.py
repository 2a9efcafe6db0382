"""The sources that can matter to a few stray targets, found in one pass, so that only they are sorted."""

import numpy as np
from numpy.typing import NDArray

from itlviz.kernels.compiler import kernel
from itlviz.kernels.rows import bounds
from itlviz.kernels.tree import Tree, reach
from itlviz.kernels.types import FloatArray, IntArray, Window

_LANDMARKS = 512
_BINS = 32  # On each of the first three axes.
_SOURCES_PER_TARGET = 100  # With fewer, most sources would be kept.


def nearby_sources(
    sources: FloatArray,
    targets: FloatArray,
    width: FloatArray,
    window: Window,
    skip: IntArray | None,
    negligible: float,
) -> IntArray:
    """Increasing rows that include every source that a `Tree` with these arguments would use."""
    count = len(sources)
    if count < max(_SOURCES_PER_TARGET * len(targets), 16 * _LANDMARKS):
        return np.arange(count)
    rows = np.arange(0, count, count // _LANDMARKS)
    landmarks = sources[rows if skip is None else np.setdiff1d(rows, skip, assume_unique=True)]
    if not len(landmarks):
        return np.arange(count)
    # The nearest landmark is no nearer than the nearest source.
    radii = np.sqrt(reach(Tree(landmarks, targets, width).nearest, window, negligible))[:, None] * width
    low, high = bounds(landmarks)
    scale = _BINS / np.maximum(high - low, width)
    first, last = (
        np.clip((np.nextafter(targets + side * radii, side * np.inf) - low) * scale, 0, _BINS - 1).astype(
            np.int64
        )
        for side in (-1.001, 1.001)
    )
    wanted = np.zeros([_BINS] * min(len(width), 3), np.bool_)
    for start, stop in zip(first[:, :3].tolist(), (last[:, :3] + 1).tolist(), strict=True):
        wanted[tuple(map(slice, start, stop))] = True
    kept = np.empty(count, np.bool_)
    _look_up(sources, low[:3], scale, wanted.reshape(-1), kept)
    return np.flatnonzero(kept)


@kernel
def _look_up(
    sources: FloatArray,
    low: FloatArray,
    scale: FloatArray,
    wanted: NDArray[np.bool_],
    kept: NDArray[np.bool_],
) -> None:
    for i in range(len(sources)):
        index = 0
        for axis in range(len(low)):
            index = index * _BINS + int(
                min(max((sources[i, axis] - low[axis]) * scale[axis], 0.0), _BINS - 1.0)
            )
        kept[i] = wanted[index]
