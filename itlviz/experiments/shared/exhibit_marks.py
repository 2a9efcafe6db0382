"""Marks and axes that several exhibits draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from itlviz.data.units import Units
from itlviz.experiments.shared.exhibit_tables import Sample
from itlviz.experiments.shared.marks import dots, stage_axes
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    Axis,
    Images,
    Lines,
    Mark,
    View,
    rgb,
    short_names,
)
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import Affine, pca

PLANE_REACH = (2.9, 2.9)


def plane_of(sample: Sample) -> tuple[Affine, list[Axis]]:
    """Where to draw the rows: on their own two columns, or else on their two principal components."""
    if sample.points.shape[1] == 2:
        return Affine(np.zeros(2), np.eye(2)), stage_axes(sample.units, View(), PLANE_REACH)
    plane = pca(sample.tame, 2)
    reach = 1.15 * float(np.quantile(np.abs(plane(sample.tame)) / PLANE_REACH, 0.99, axis=0).max())
    units = Units(("principal component 1", "principal component 2"), np.zeros(2), np.ones(2))
    return plane, stage_axes(units, View(), np.multiply(PLANE_REACH, max(reach, 0.5)).tolist())


def rows_where(rows: IntArray, chosen: np.ndarray) -> IntArray | None:
    """The table's rows of some of a sample's points. A preset has none."""
    return rows[chosen] if len(rows) else None


def group_dots(
    xy: FloatArray, rows: IntArray, groups: IntArray, names: Sequence[str] = (), size: float = 1.0
) -> list[Mark]:
    """A colour for each group, and grey for -1."""
    plain, labels = dots(xy, layer=None), short_names(names)
    return [
        replace(
            plain,
            xy=xy[groups == group],
            rows=rows_where(rows, groups == group),
            radius=size * plain.radius,
            colour=CLASS_COLOURS[group] if group >= 0 else GUIDE,
            label=labels[group] if 0 <= group < len(names) else "",
        )
        for group in np.unique(groups)
    ]


def hill(ticks: FloatArray, density: FloatArray, colour: str, label: str = "") -> Lines:
    """A density as a filled curve."""
    outline = np.column_stack([np.pad(ticks, 1, "edge"), np.pad(density, 1)])
    return Lines(outline, fill=0.2, colour=colour, label=label, glides=True)


def wash(strengths: FloatArray, x: Axis, y: Axis) -> Images:
    """A backdrop in which `strengths[i, j, k]`, adding up to at most 1, tints with the kth group's colour."""
    inks = 255 - rgb(CLASS_COLOURS[: strengths.shape[2]])
    return Images((255 - 0.4 * strengths @ inks).round()[None], np.array([[x.low, y.low, x.high, y.high]]))
