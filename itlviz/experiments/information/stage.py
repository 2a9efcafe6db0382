"""The information page's fields: the joint density, the virtual one, and their difference."""

from dataclasses import dataclass, replace

import numpy as np

from itlviz.experiments.information.criterion import Forces
from itlviz.experiments.information.diagrams import chained_arrows
from itlviz.experiments.information.settings import TARGET_LAYER, InformationSettings
from itlviz.experiments.shared import marks as shared
from itlviz.experiments.shared.cloud import Cloud
from itlviz.experiments.shared.picture import (
    GUIDE,
    REAL,
    REAL_SHADES,
    SELECTED,
    SIGNED_SHADES,
    VIRTUAL,
    VIRTUAL_SHADES,
    Axis,
    Drawing,
    Field,
    Lines,
    Mark,
    Points,
    View,
    broken_path,
)
from itlviz.experiments.shared.sources import some_rows
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.particles import lengths

BOX = (3.0, 3.0)
REACH = (3.1, 3.1)
# The marginal densities stand on the axes, in this much extra room.
MARGIN = 0.11
MOST_WITH_VIRTUAL_POINTS = 150
MOST_LIT = 2000
MOST_SPLIT = 100


@dataclass(frozen=True)
class Density:
    """A Parzen density on the grid, and its two marginals."""

    joint: FloatArray
    marginals: list[FloatArray]

    @classmethod
    def of(cls, points: FloatArray, sigma: FloatArray, grids: list[FloatArray]) -> "Density":
        if not len(points):
            return cls(np.zeros([len(grid) for grid in grids]), [np.zeros_like(grid) for grid in grids])
        marginals = [grid_sum(points[:, [k]], sigma[[k]], [grids[k]]) / len(points) for k in range(2)]
        return cls(grid_sum(points, sigma, grids) / len(points), marginals)


def panels(cloud: Cloud, settings: InformationSettings, view: View) -> dict[str, Drawing]:
    x, y = (
        replace(axis, low=axis.low - MARGIN * axis.span)
        for axis in shared.stage_axes(cloud.units, view, REACH)
    )
    sigma, index = cloud.sigma_now(settings), cloud.selected(view)
    grids = [shared.grid(axis, size, 160) for axis, size in zip((x, y), sigma, strict=True)]
    real = Density.of(cloud.points, sigma, grids)
    marginals = _marginals(real, grids, x, y, REAL)
    if settings.two_clouds:
        target = Density.of(cloud.target, sigma, grids)
        other, other_name = target.joint, "target"
        marginals += _marginals(target, grids, x, y, VIRTUAL)
        dots = shared.dots(cloud.target, colour=VIRTUAL, layer=TARGET_LAYER, label="target")
        other_points = [replace(dots, rows=cloud.target_rows)]
    else:
        # The N² virtual particles' density is the product of the marginals, so it never needs them.
        other, other_name = np.outer(*real.marginals), "virtual"
        other_points = _virtual_points(cloud.points, settings, index)
    real_name = "particles" if settings.two_clouds else "joint"
    top = max(real.joint.max(), other.max(), 1e-3)
    # The difference is coloured against the densities' own height, so it fades as they come together.
    difference = Field(
        real.joint - other, -0.7 * top, 0.7 * top, SIGNED_SHADES, label=f"{real_name} − {other_name}"
    )
    frame: list[Mark] = [*marginals, *([shared.box_outline(BOX)] if settings.box else [])]
    particles = shared.dots(
        cloud.points, label="particle" if settings.two_clouds else "real", trails=settings.trails
    )
    forces = _forces(cloud, settings, y.span)
    on_top: list[Mark] = [*_lit(cloud.points, settings, index, x, y)]
    if settings.kernel:
        corner = np.array([x.high, y.high]) - sigma - 0.07 * x.span
        on_top += shared.kernel_outline(sigma, x, y, corner if index is None else cloud.points[index])

    def drawing(title: str, *marks: Mark) -> Drawing:
        layer = TARGET_LAYER if settings.two_clouds and settings.paint == "target" else 0
        return Drawing(x, y, [marks[0], *frame, *marks[1:]], title=title, editable=True, layer=layer)

    if settings.fields == "overlaid":
        levels = top * np.array([0.2, 0.55])
        outlines = [
            Lines(
                shared.contours(grids, values, levels),
                width=1,
                colour=colour,
                opacity=0.7,
                label=f"{name} field",
            )
            for values, colour, name in ((real.joint, REAL, real_name), (other, VIRTUAL, other_name))
        ]
        return {"main": drawing("", difference, *outlines, *other_points, particles, *forces, *on_top)}
    small = replace(particles, radius=min(particles.radius, 2.5))
    other_points = [replace(mark, radius=0.7 * mark.radius) for mark in other_points]
    return {
        "joint": drawing(
            real_name.title(), Field(real.joint, 0, top, REAL_SHADES, label="density"), small, *on_top
        ),
        "virtual": drawing(
            other_name.title(), Field(other, 0, top, VIRTUAL_SHADES, label="density"), *other_points
        ),
        "difference": drawing("Difference", difference, small, *forces),
    }


def notes(cloud: Cloud, settings: InformationSettings) -> list[str]:
    count = len(cloud.points)
    if settings.two_clouds or count <= MOST_WITH_VIRTUAL_POINTS:
        return []
    return [f"The {count**2:,} virtual particles are too many for points: see their field."]


def _marginals(density: Density, grids: list[FloatArray], x: Axis, y: Axis, colour: str) -> list[Mark]:
    # One scale for both clouds and both axes, until a peak would leave its margin.
    room = 0.9 * x.span * MARGIN / (1 + MARGIN)
    scale = room / max(0.45, *(marginal.max() for marginal in density.marginals))
    paths = []
    for along, across, grid, marginal, order in zip(
        (x, y), (y, x), grids, density.marginals, (1, -1), strict=True
    ):
        curve = np.column_stack([grid, across.low + scale * marginal])
        paths.append(np.vstack([[along.low, across.low], curve, [along.high, across.low]])[:, ::order])
    return [Lines(path, fill=0.25, colour=colour if colour != REAL else GUIDE, glides=True) for path in paths]


def _virtual_points(points: FloatArray, settings: InformationSettings, index: int | None) -> list[Points]:
    marks = []
    if settings.virtual and 0 < len(points) <= MOST_WITH_VIRTUAL_POINTS:
        pairs = np.stack(np.meshgrid(*points.T), axis=-1).reshape(-1, 2)
        radius, opacity = np.clip(30 / len(points), 0.7, 3.5), np.clip(35 / len(points), 0.3, 0.9)
        marks.append(
            Points(
                pairs, radius, colour=VIRTUAL, opacity=opacity, label="virtual", glides=True, beyond="hidden"
            )
        )
    if index is not None:
        some = points[:: 1 + len(points) // MOST_LIT]
        row, column = some.copy(), some.copy()
        row[:, 1], column[:, 0] = points[index, 1], points[index, 0]
        radius = np.clip(60 / len(points), 2.0, 4.0)
        label = "its row and column" + f" ({len(some):,} of each)" * (len(some) < len(points))
        marks.append(
            Points(
                np.vstack([row, column]), radius, colour=SELECTED, label=label, glides=True, beyond="hidden"
            )
        )
    return marks


def _lit(
    points: FloatArray, settings: InformationSettings, index: int | None, x: Axis, y: Axis
) -> list[Mark]:
    if index is None:
        return []
    across, up = points[index]
    guides = broken_path(
        [np.array([[x.low, up], [x.high, up]]), np.array([[across, y.low], [across, y.high]])]
    )
    lines = [] if settings.two_clouds else [Lines(guides, width=1, colour=SELECTED, opacity=0.4, glides=True)]
    return [*lines, shared.selection_ring(points[index])]


def _forces(cloud: Cloud, settings: InformationSettings, height: float) -> list[Mark]:
    if cloud.reading is None:
        return []
    if settings.parts:
        rows = some_rows(len(cloud.points), MOST_SPLIT)
        forces = Forces.on(cloud, settings, rows)
        if forces.parts:
            strong = np.quantile(lengths(np.vstack([forces.whole, *forces.parts.values()])), 0.95)
            scale = min(
                1.6 * shared.ARROW_LENGTH * height / max(strong, 1e-300),
                2 * cloud.arrow_scale(height),
            )
            *parts, total = chained_arrows(cloud.points[rows], forces, scale, 1.4)
            sampled = f" (on {MOST_SPLIT} of them)" * (len(rows) < len(cloud.points))
            return [*parts, replace(total, label=total.label + sampled)]
    if not settings.arrows:
        return []
    whole = Forces.on(cloud, settings, slice(None)).whole
    return [shared.force_arrows(cloud.points, whole, cloud.arrow_scale(height), height)]
