"""Axes and marks that pages of every kind draw."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from contourpy import LineType, contour_generator

from itlviz.data.units import Units
from itlviz.experiments.shared.picture import (
    FORCE,
    GUIDE,
    INK,
    SELECTED,
    Arrows,
    Axis,
    Lines,
    Mark,
    Points,
    Text,
    View,
    broken_path,
)
from itlviz.experiments.shared.sources import some_rows
from itlviz.kernels import FloatArray
from itlviz.kernels.types import GOLDEN
from itlviz.learning.particles import lengths

MOST_ARROWS = 400
# The length of a strong force's arrow, as a share of the stage's height.
ARROW_LENGTH = 0.055
_TURN = np.linspace(0, 2 * np.pi, 49)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def stage_axes(units: Units, view: View, reach: Sequence[float]) -> list[Axis]:
    """An axis for each column, in its own units, showing `reach` either side of the centre at zoom 1."""
    return [
        Axis(name, middle - half / view.zoom, middle + half / view.zoom, float(centre), float(scale))
        for name, centre, scale, middle, half in zip(
            units.names, units.centre, units.scale, view.centre, reach, strict=False
        )
    ]


def grid(axis: Axis, sigma: float, most: int = 200) -> FloatArray:
    """Points from edge to edge, close enough for a field of this smoothness."""
    return np.linspace(axis.low, axis.high, int(np.clip(4 * axis.span / sigma, 64, most)))


def contours(grids: Sequence[FloatArray], values: FloatArray, levels: FloatArray) -> FloatArray:
    tracer = contour_generator(grids[0], grids[1], values.T, line_type=LineType.ChunkCombinedNan)
    paths = [path for level in levels for path in tracer.lines(level)[0] if path is not None]
    return broken_path(paths)


def scatter(count: int) -> FloatArray:
    """Offsets within ±½ that tell apart dots on one axis."""
    return (np.arange(count) * GOLDEN + 0.5) % 1 - 0.5


def dots(
    xy: FloatArray, *, colour: str = INK, layer: int | None = 0, label: str = "", trails: bool = False
) -> Points:
    """Dots that shrink and fade as they crowd."""
    count = max(len(xy), 1)
    radius = float(np.clip(22 / count**0.33, 0.5, 5.5))
    opacity = float(np.clip(60 / count**0.5, 0.25, 1.0))
    return Points(xy, radius, layer, trails, colour=colour, opacity=opacity, label=label, glides=True)


@lru_cache(32)
def _arrowed(count: int) -> np.ndarray:
    return some_rows(count, MOST_ARROWS)


def force_arrows(
    xy: FloatArray, forces: FloatArray, scale: float, height: float, label: str = "force", colour: str = FORCE
) -> Arrows:
    if len(xy) > MOST_ARROWS:
        some = _arrowed(len(xy))
        xy, forces = xy[some], forces[some]
        label += f" (on {MOST_ARROWS} of them)" if colour == FORCE else ""
    vectors = planar(forces) * scale
    longest = 3 * ARROW_LENGTH * height
    vectors *= (longest / np.maximum(lengths(vectors), longest))[:, None]
    return Arrows(xy, vectors, colour=colour, label=label, glides=True)


def planar(vectors: FloatArray) -> FloatArray:
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] == 1 else vectors


def rectangle(left: float, bottom: float, right: float, top: float) -> FloatArray:
    """The corners, as a closed path."""
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]], np.float64)


def box_outline(box: Sequence[float]) -> Lines:
    return Lines(rectangle(-1, -1, 1, 1) * box, colour=GUIDE)


def kernel_outline(sigma: FloatArray, x: Axis, y: Axis, around: FloatArray | None) -> list[Mark]:
    """The kernel's size, around the selected particle or else in the lower left corner."""
    if around is None:
        around = np.array([x.low, y.low]) + 0.045 * y.span + sigma
    radius = np.array([around, around + sigma * (1, 0)])
    return [
        Lines(
            broken_path([around + sigma * CIRCLE, radius]), colour=INK, dashed=True, width=1.2, glides=True
        ),
        Text(around[0] + sigma[0] + 0.008 * x.span, around[1], "σ", align="left"),
    ]


def selection_ring(position: FloatArray) -> Points:
    return Points(position[None], 6.0, colour=SELECTED, glides=True, beyond="pinned")
