"""The network with its weights and what each unit responds to, and the switch that feeds its criterion."""

from itertools import pairwise

import numpy as np

from itlviz.experiments.networks.marks import input_plane, is_planar, reach_of, timeline
from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.rows import numbered
from itlviz.experiments.networks.state import State
from itlviz.experiments.shared.marks import rectangle
from itlviz.experiments.shared.picture import (
    FORCE,
    GUIDE,
    REAL,
    SIGNED_SHADES,
    VIRTUAL,
    Arrows,
    Axis,
    Drawing,
    Images,
    Lines,
    Links,
    Mark,
    Points,
    Text,
    broken_path,
    number,
    shaded,
)
from itlviz.kernels import FloatArray

# The diagram's coordinates are about a pixel each on a small screen.
WIDTH, RIGHT, HEADING = 340, 24, 18
LONGEST_NAME, LETTER = 12, 6.4
LARGEST_TILE, TILE_GRID, TILE_TIMES = 46, 17, 36
MOST_LINKS = 500


def network_diagram(state: State, model: Model, height: float) -> Drawing:
    layers, names = model.network.layers, model.problem.source.units.names
    blocks = list(model.network.blocks(state.weights))
    blocks[0] = np.column_stack([blocks[0][:, :-1] @ model.problem.frame.matrix.T, blocks[0][:, -1]])
    short = [name if len(name) <= LONGEST_NAME else f"{name[:6]}…{name[-5:]}" for name in names]
    left = 12 + LETTER * max(map(len, short))
    boxes = _boxes([len(names), *(layer.width for layer in layers)], left, height)
    hints = [*names] + [
        f"layer {index + 1}, unit {unit + 1}: {layer.activation}, bias {number(bias, 3)}"
        for index, (layer, block) in enumerate(zip(layers, blocks, strict=True))
        for unit, bias in enumerate(block[:, -1])
    ]
    marks = [*_links(blocks, boxes), *_tiles(state, model, np.vstack(boxes), hints)]
    headings = ["inputs", *(layer.activation for layer in layers[:-1]), "outputs"]
    for heading, column in zip(headings, boxes, strict=True):
        marks.append(Text(column[0, ::2].mean(), column[0, 3] + 10, heading, size=11, colour=GUIDE))
    for labels, column, side in ((short, boxes[0], 0), (numbered("y", layers[-1].width), boxes[-1], 2)):
        for label, box in zip(labels, column, strict=True):
            if box[3] - box[1] >= 9:
                x, align = (box[2] + 6, "left") if side else (box[0] - 4, "right")
                marks.append(Text(x, box[1::2].mean(), label, align, 12 if len(label) < 4 else 10))
    if model.settings.task == "layerwise":
        column = boxes[model.layer_at(state.step) + 1]
        corners = rectangle(column[-1, 0] - 4, column[-1, 1] - 3, column[0, 2] + 4, column[0, 3] + 3)
        marks.append(Lines(corners, 2, colour=FORCE, label="layer in training"))
    return Drawing(Axis("", 0, WIDTH), Axis("", 0, height), marks, axes=False)


def _boxes(widths: list[int], left: float, height: float) -> list[FloatArray]:
    """Left, bottom, right and top of each unit's tile, layer by layer."""
    room, columns = height - HEADING - 4, []
    widest = min(LARGEST_TILE, 0.55 * (WIDTH - left - RIGHT) / len(widths))
    for x, count in zip(
        np.linspace(left + widest / 2, WIDTH - RIGHT - widest / 2, len(widths)), widths, strict=True
    ):
        pitch = min(room / count, 1.5 * widest)
        half = min(widest, 0.86 * pitch) / 2
        ys = 4 + room / 2 + pitch * ((count - 1) / 2 - np.arange(count))
        columns.append(
            np.column_stack([np.full(count, x - half), ys - half, np.full(count, x + half), ys + half])
        )
    return columns


def _links(blocks: list[FloatArray], boxes: list[FloatArray]) -> list[Mark]:
    ends = []
    for before, after in pairwise(boxes):
        source, unit = np.meshgrid(before[:, 1::2].mean(axis=1), after[:, 1::2].mean(axis=1))
        ends.append(
            np.column_stack(np.broadcast_arrays(before[0, 2], source.ravel(), after[0, 0], unit.ravel()))
        )
    xy, weights = np.vstack(ends), np.concatenate([block[:, :-1].ravel() for block in blocks])
    strongest = np.argsort(np.abs(weights))[-MOST_LINKS:]
    xy, weights = xy[strongest], weights[strongest]
    thickest = float(np.clip(45 / len(weights) ** 0.5, 2, 7))
    widths = 0.15 + thickest * np.tanh(np.abs(weights) / (2.5 if len(blocks) > 1 else 1.2))
    return [
        Links(xy[some], widths[some], weights[some], colour=colour, opacity=0.7, label=label)
        for some, colour, label in (
            (weights >= 0, REAL, "positive weight"),
            (weights < 0, VIRTUAL, "negative weight"),
        )
    ]


def _tiles(state: State, model: Model, boxes: FloatArray, hints: list[str]) -> list[Mark]:
    """Each unit's output over the plane of the first two inputs, or as a curve over the one input or time."""
    problem = model.problem
    if is_planar(problem):
        probes = input_plane(problem, TILE_GRID, TILE_GRID, square=True)
    elif problem.source.series:
        probes = timeline(problem).inputs[:TILE_TIMES]
    else:
        probes = np.linspace(-1, 1, TILE_TIMES)[:, None] * reach_of(problem)
    signals = np.vstack([probes.T, *model.responses(state.weights, probes)[1:]])
    levels = 0.5 + signals / (2 * np.maximum(np.abs(signals).max(axis=1, keepdims=True), 1))
    if is_planar(problem):
        colours = shaded(levels.reshape(-1, TILE_GRID, TILE_GRID), SIGNED_SHADES)
        return [Images(colours, boxes, True, hints, colour=GUIDE)]
    across = np.linspace(0, 1, len(probes))
    curves = [
        box[:2] + (box[2:] - box[:2]) * np.column_stack([across, 0.08 + 0.84 * level])
        for box, level in zip(boxes, levels, strict=True)
    ]
    blank = np.full((len(boxes), 2, 2, 3), 255.0)
    return [Images(blank, boxes, True, hints, colour=GUIDE), Lines(broken_path(curves), 1.4, glides=True)]


def switch_diagram(position: int) -> Drawing:
    """After figure 3 of the tutorial: the criterion takes the outputs, and by a switch one more signal."""
    contacts, pivot = np.array([[262, 54], [262, 32], [262, 10]], np.float64), np.array([226.0, 32])
    marks: list[Mark] = [
        Lines(rectangle(2, 14, 66, 50), 1.2, fill=0.08, colour=GUIDE),
        Text(34, 32, "network", size=12),
        Lines(rectangle(138, 14, 206, 50), 1.2, fill=0.08, colour=GUIDE),
        Text(172, 32, "criterion", size=12),
        Arrows(np.array([[68.0, 39], [226, 32]]), np.array([[68.0, 0], [-19, 0]]), 1.5),
        Text(102, 50, "outputs", size=11),
        Arrows(np.array([[136.0, 25]]), np.array([[-68.0, 0]]), 1.5, colour=FORCE),
        Text(102, 14, "forces", size=11, colour=FORCE),
        Lines(np.array([pivot, contacts[position - 1]]), 2.5, colour=REAL),
        Points(np.vstack([pivot, contacts]), 3),
    ]
    for index, name in enumerate(("1  nothing", "2  inputs", "3  desired")):
        colour = REAL if index + 1 == position else GUIDE
        marks.append(Text(270, contacts[index, 1], name, "left", 11, colour=colour))
    return Drawing(Axis("", 0, 1.1 * WIDTH), Axis("", 0, 64), marks, axes=False)
