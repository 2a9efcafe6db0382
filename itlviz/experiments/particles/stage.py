"""The particle lab's stage, in two dimensions or one."""

import math
from dataclasses import replace

import numpy as np

from itlviz.criteria import pair_terms
from itlviz.experiments.particles.settings import ParticleSettings
from itlviz.experiments.shared import marks as shared
from itlviz.experiments.shared.cloud import Cloud
from itlviz.experiments.shared.picture import (
    FORCE,
    GUIDE,
    INK,
    REAL,
    SELECTED,
    Arrows,
    Axis,
    Drawing,
    Field,
    Lines,
    Mark,
    Text,
    View,
    broken_path,
)
from itlviz.kernels import FloatArray, gauss_sum, grid_sum
from itlviz.learning.particles import lengths

BOX = (4.0, 3.0)
REACH = (4.15, 3.15)
MOST_PAIRS = 12
MAGNIFICATIONS = (3, 10, 30, 100, 300, 1000, 3000, 10_000)
# In one dimension the curve stands on FLOOR, and the particles are spread over a band below to be told apart.
FLOOR, BAND_CENTRE, BAND_HEIGHT = -1.5, -2.35, 1.2


def stage(cloud: Cloud, settings: ParticleSettings, view: View) -> Drawing:
    x, *rest = shared.stage_axes(cloud.units, view, REACH)
    index = cloud.selected(view)
    if rest:
        y, xy = rest[0], cloud.points
        marks = _plane(cloud, settings, x, y)
    else:
        offsets = shared.scatter(len(cloud.points))
        xy = np.column_stack([cloud.points[:, 0], BAND_CENTRE + BAND_HEIGHT * offsets])
        y, marks = _line(cloud, settings, x, index)
    if settings.box:
        marks.append(shared.box_outline(BOX if rest else (BOX[0], 2 * REACH[1])))
    height = y.span if rest else x.span * REACH[1] / REACH[0]
    if cloud.reading and settings.force_field:
        marks.append(_force_field(cloud, settings, x, y))
    if cloud.reading and settings.arrows:
        arrows = shared.force_arrows(xy, cloud.reading.forces, cloud.arrow_scale(height), height)
        marks.append(arrows if index is None else replace(arrows, opacity=0.3))
    marks.append(shared.dots(xy, label="particle", trails=settings.trails))
    # Arrows would vanish under a crowd.
    if len(xy) > shared.MOST_ARROWS and cloud.reading and settings.arrows:
        marks[-2:] = marks[-1], marks[-2]
    if index is not None:
        marks += _pair_forces(cloud, settings, xy, index, height)
    if settings.kernel and rest:
        marks += shared.kernel_outline(cloud.sigma_now(settings), x, y, None if index is None else xy[index])
    return Drawing(x, y, marks, equal_scales=bool(rest), editable=True, one_dimensional=not rest)


def _field(cloud: Cloud, settings: ParticleSettings, axes: list[Axis]) -> tuple[list[FloatArray], FloatArray]:
    width = cloud.sigma_now(settings) * (math.sqrt(2) if settings.field == "potential" else 1)
    most = 200 if len(axes) == 2 else 800
    grids = [shared.grid(axis, size * len(axes) / 2, most) for axis, size in zip(axes, width, strict=True)]
    return grids, grid_sum(cloud.points, width, grids, window=settings.window) / len(cloud.points)


def _top(values: FloatArray) -> float:
    """The scale's top stays above an evenly filled box's level, so that flat looks flat."""
    return max(float(values.max()), 2.5 / math.prod(2 * half for half in BOX[: values.ndim]))


def _plane(cloud: Cloud, settings: ParticleSettings, x: Axis, y: Axis) -> list[Mark]:
    if settings.field == "none":
        return []
    if not len(cloud.points):
        return [Field(np.zeros((2, 2)), 0, _top(np.zeros((2, 2))), label=settings.field)]
    grids, values = _field(cloud, settings, [x, y])
    top = _top(values)
    levels = shared.contours(grids, values, top * np.arange(0.1, 1, 0.2))
    return [Field(values, 0, top, label=settings.field), Lines(levels, colour=REAL, width=1, opacity=0.3)]


def _line(cloud: Cloud, settings: ParticleSettings, x: Axis, index: int | None) -> tuple[Axis, list[Mark]]:
    marks: list[Mark] = [Lines(np.array([[x.low, FLOOR], [x.high, FLOOR]]), colour=GUIDE, width=1)]
    top, room = 0.5, REACH[1] - FLOOR - 0.2
    if settings.field != "none" and len(cloud.points):
        (xs,), values = _field(cloud, settings, [x])
        # Powers of two, because Plotly redraws the axis whenever it changes.
        top = 2.0 ** math.ceil(math.log2(_top(values)))
        curve = np.column_stack([xs, FLOOR + room * values / top])
        outline = np.vstack([[x.low - x.span, FLOOR], curve, [x.high + x.span, FLOOR]])
        marks.append(Lines(outline, colour=REAL, width=2, fill=0.18, label=settings.field, glides=True))
    if settings.kernel:
        sigma = float(cloud.sigma_now(settings)[0])
        left = x.low + 0.04 * x.span if index is None else cloud.points[index, 0]
        level = REACH[1] - 0.3 if index is None else FLOOR + 0.2
        bar = np.array([[left, level], [left + sigma, level]])
        ends = [end + np.array([[0, -0.07], [0, 0.07]]) for end in bar]
        marks += [Lines(broken_path([bar, *ends]), colour=INK), Text(left + sigma / 2, level + 0.16, "σ")]
    shown = settings.field != "none"
    ticks = [0, top / 2, top] if shown else []
    return Axis(
        settings.field if shown else "", -REACH[1], REACH[1], -FLOOR * top / room, top / room, ticks
    ), marks


def _force_field(cloud: Cloud, settings: ParticleSettings, x: Axis, y: Axis) -> Arrows:
    """Each pair's force is weighted by the sum of both ends' potentials to the power α - 2."""
    assert cloud.reading is not None
    estimate, points = cloud.reading.estimate, cloud.points
    spacing = x.span / 28
    xs = np.arange(x.low + spacing / 2, x.high, spacing)
    ys = np.arange(y.low + spacing / 2, y.high, spacing) if points.shape[1] == 2 else np.array([FLOOR - 0.12])
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    targets = np.ascontiguousarray(places[:, : points.shape[1]])
    # Beyond this share of the peak the sums are rounding noise.
    floor = 1e-5 * max(float(estimate.potentials.max()), 1e-30)

    def power(potential: FloatArray) -> FloatArray:
        return (np.maximum(potential, floor) / floor) ** (settings.order - 2)

    plain = gauss_sum(points, estimate.width, targets=targets, window=settings.window)
    weights = power(estimate.potentials)
    weighted = gauss_sum(points, estimate.width, weights=weights, targets=targets, window=settings.window)
    own = pair_terms(points, estimate, 0).kernel[0]
    uphill = power((plain.values + own) / len(points))[:, None] * plain.gradients + weighted.gradients
    forces = shared.planar(-uphill if settings.goal == "max" else uphill)
    # Square roots keep weak forces visible beside strong ones.
    size = np.maximum(lengths(forces), 1e-150)
    vectors = forces * (0.9 * spacing / np.sqrt(size * size.max()))[:, None]
    return Arrows(places - vectors / 2, vectors, width=1, colour=GUIDE, label="force field (length ∝ √force)")


def _pair_forces(
    cloud: Cloud, settings: ParticleSettings, xy: FloatArray, index: int, height: float
) -> list[Mark]:
    if cloud.reading is None:
        return [shared.selection_ring(xy[index])]
    others, forces, _ = strongest_pairs(cloud, settings, index, MOST_PAIRS)
    net = cloud.reading.forces[index][None]
    weakest_shown = 0.3 / cloud.arrow_scale(1 / shared.ARROW_LENGTH)
    strongest_pair = max(lengths(forces).max(initial=0), 1e-300)
    longest = max(strongest_pair, lengths(net)[0], weakest_shown)
    scale = 0.16 * height / longest
    # In a crowd each pair is a small share of the net force, so pairs are magnified, and the legend says so.
    times = max([1, *(step for step in MAGNIFICATIONS if step * strongest_pair <= longest)])
    label = "strongest pair forces" + (f" × {times:,}" if times > 1 else "")
    links = broken_path([xy[[index, other]] for other in others])
    pairs = times * scale * shared.planar(forces)
    return [
        Lines(links, colour=SELECTED, width=1, dashed=True, opacity=0.6, glides=True),
        Arrows(xy[[index] * len(others)], pairs, 1.8, colour=SELECTED, label=label, glides=True),
        Arrows(xy[[index]], scale * shared.planar(net), 3.5, colour=FORCE, glides=True),
        shared.selection_ring(xy[index]),
    ]


def strongest_pairs(
    cloud: Cloud, settings: ParticleSettings, index: int, most: int
) -> tuple[np.ndarray, FloatArray, FloatArray]:
    """The particles that push hardest on one, with their forces on it and their kernel values."""
    assert cloud.reading is not None
    terms = pair_terms(cloud.points, cloud.reading.estimate, index)
    strength = lengths(terms.gradient)
    strength[index] = -1
    count = min(most, len(strength) - 1)
    others = np.argpartition(-strength, count)[:count]
    others = others[np.argsort(-strength[others], kind="stable")]
    return others, terms.gradient[others] * (1 if settings.goal == "max" else -1), terms.kernel[others]
