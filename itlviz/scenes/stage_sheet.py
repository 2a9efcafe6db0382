"""Whatever the stage shows, as a table: a row for each point, arrow, corner, link, image or field node."""

from collections.abc import Mapping

import numpy as np

from itlviz.experiments.shared.picture import (
    Arrows,
    Drawing,
    Field,
    Handle,
    Images,
    Lines,
    Links,
    Mark,
    Points,
    View,
)
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Value
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray

STAGE_SHEET = "stage"
_TEXTS = ("panel", "mark", "kind", "label", "x axis", "y axis")
_NUMBERS = ("x", "y", "dx", "dy", "value")


def stage_sheet(run: Run, moment: Moment, shown: Mapping[str, Value], view: View) -> Sheet:
    """Positions are in the units of the axes."""
    picture = run.experiment.draw(moment.state, moment.settings.changed(shown, "view"), view)
    texts: list[tuple[object, ...]] = []
    blocks = [np.empty((0, len(_NUMBERS)))]
    for name, drawing in picture.panels.items():
        x, y = drawing.x, drawing.y
        for number, mark in enumerate(drawing.marks, 1):
            given = _numbers(mark, drawing)
            block = np.pad(given, [(0, 0), (0, len(_NUMBERS) - given.shape[1])], constant_values=np.nan)
            blocks.append(block * (x.scale, y.scale, x.scale, y.scale, 1) + (x.offset, y.offset, 0, 0, 0))
            kind = type(mark).__name__.lower()
            texts += [(drawing.title or name, number, kind, mark.label, x.label, y.label)] * len(block)
    return [
        *((name, [row[k] for row in texts]) for k, name in enumerate(_TEXTS)),
        *zip(_NUMBERS, np.concatenate(blocks).T, strict=True),
    ]


def _numbers(mark: Mark, drawing: Drawing) -> FloatArray:
    """The first few of the numeric columns, in the drawing's coordinates."""
    match mark:
        case Points() | Lines():
            return mark.xy.astype(float)
        case Handle():
            return np.array([[mark.x, mark.y]], float)
        case Images():
            return (mark.boxes[:, :2] + mark.boxes[:, 2:]) / 2
        case Arrows():
            return np.column_stack([mark.xy, mark.vectors])
        case Links():
            return np.column_stack([mark.xy[:, :2], mark.xy[:, 2:] - mark.xy[:, :2], mark.values])
        case Field():
            axes = zip((drawing.x, drawing.y), mark.values.shape, strict=True)
            x, y = np.meshgrid(
                *(np.linspace(axis.low, axis.high, size) for axis, size in axes), indexing="ij"
            )
            gaps = np.full(x.size, np.nan)
            return np.column_stack([x.ravel(), y.ravel(), gaps, gaps, mark.values.ravel()])
    return np.empty((0, 2))
