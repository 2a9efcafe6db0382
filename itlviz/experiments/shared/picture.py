"""What an experiment shows, as plain data. The player draws it; nothing here knows a browser."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field as Bounds

from itlviz.experiments.shared.edits import Coordinate, Strict
from itlviz.experiments.shared.settings import Value
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

# After Okabe and Ito's colour-blind palette, darkened for projectors. A colour means the same on every page.
INK = "#14213d"
REAL = "#0b63a8"
VIRTUAL = "#c77700"
FORCE = "#d1401a"
CROSS = "#00835f"
SELECTED = "#a3219c"
GUIDE = "#66748c"
# Classes, in order. The first four are told apart with any colour vision.
CLASS_COLOURS = (
    REAL,
    "#e08a00",
    CROSS,
    "#b0489c",
    "#56b4e9",
    "#8c510a",
    "#b5b000",
    INK,
    "#f28eb1",
    "#8a94a6",
    "#7fcf7a",
    "#6a3d9a",
)

REAL_SHADES = ("#ffffff", "#d9ecf8", "#a5d2ef", "#6db3e2", "#3b8fd0")
VIRTUAL_SHADES = ("#ffffff", "#fdefcf", "#fad894", "#f4bb57", "#e69f1f")
GUIDE_SHADES = ("#ffffff", "#dfe4ec", "#aab4c5", "#66748c", "#2c3850")
SIGNED_SHADES = (*VIRTUAL_SHADES[:0:-1], *REAL_SHADES)

NAME_LENGTH = 44


class View(Strict):
    """Where the user is looking. It changes the picture and never the run."""

    centre: tuple[Coordinate, Coordinate] = (0.0, 0.0)
    zoom: Annotated[float, Bounds(ge=1 / 32, le=64)] = 1.0
    selected: Annotated[int, Bounds(ge=0)] | None = None


@dataclass(frozen=True)
class Axis:
    """Marks lie between `low` and `high`; the ticks read `offset + scale * coordinate`."""

    label: str
    low: float
    high: float
    offset: float = 0.0
    scale: float = 1.0
    ticks: Sequence[float] | None = None

    @property
    def span(self) -> float:
        return self.high - self.low


@dataclass(frozen=True, kw_only=True)
class Mark:
    """A mark with a `label` joins the legend. One that `glides` is interpolated between steps."""

    colour: str = INK
    opacity: float = 1.0
    label: str = ""
    glides: bool = False


@dataclass(frozen=True)
class Field(Mark):
    """`values[i, j]` on an even grid from edge to edge of the drawing. Its label titles the colour bar."""

    values: FloatArray
    low: float
    high: float
    shades: Sequence[str] = REAL_SHADES


@dataclass(frozen=True)
class Points(Mark):
    """Dots, `radius` in pixels. With a `layer`, the user can pick them up.

    rows: the table's row of each dot, which the pointer reads. Painted dots follow those.
    beyond: what becomes of dots beyond the axes. Data is pinned to the edge and "counted". A ring around
        data is only "pinned", and what is no data, such as a virtual particle, is "hidden".
    """

    xy: FloatArray
    radius: float = 3.5
    layer: int | None = None
    trails: bool = False
    hollow: bool = False
    _: KW_ONLY
    rows: IntArray | None = None
    beyond: Literal["counted", "pinned", "hidden"] = "counted"


@dataclass(frozen=True)
class Arrows(Mark):
    xy: FloatArray
    vectors: FloatArray
    width: float = 1.3


@dataclass(frozen=True)
class Lines(Mark):
    """A path, broken at each row of NaN."""

    xy: FloatArray
    width: float = 1.5
    dashed: bool = False
    fill: float = 0.0


@dataclass(frozen=True)
class Text(Mark):
    x: float
    y: float
    text: str
    align: str = "center"
    size: float = 13


@dataclass(frozen=True)
class Images(Mark):
    """`rgb[k, i, j]` fills `boxes[k]`, which is left, bottom, right, top; i runs across and j up.

    A `framed` image is outlined in the mark's colour. `hints` show under the pointer. A `photographic`
    one keeps its colours in the dark theme.
    """

    rgb: FloatArray
    boxes: FloatArray
    framed: bool = False
    hints: Sequence[str] = ()
    photographic: bool = False


@dataclass(frozen=True)
class Links(Mark):
    """A level curve for each row x0, y0, x1, y1, `widths` pixels wide. The pointer reads its value."""

    xy: FloatArray
    widths: FloatArray
    values: FloatArray


@dataclass(frozen=True)
class Handle(Mark):
    """A knob at `x`, `y` that the user drags along the path `xy`, giving `setting` that place's value."""

    x: float
    y: float
    setting: str
    xy: FloatArray
    values: FloatArray


@dataclass(frozen=True)
class Drawing:
    """One panel. An `editable` one takes the pointer tools, which act on `layer`.

    A `timed` one runs across in seconds of the picture's tracks: it shows their playhead, and a click seeks.
    """

    x: Axis
    y: Axis
    marks: Sequence[Mark]
    _: KW_ONLY
    title: str = ""
    axes: bool = True
    equal_scales: bool = True
    editable: bool = False
    one_dimensional: bool = False
    layer: int = 0
    timed: bool = False

    @property
    def beyond(self) -> int:
        """How many points lie beyond the axes."""
        x, y = self.x, self.y
        clouds = (mark.xy.T for mark in self.marks if isinstance(mark, Points) and mark.beyond == "counted")
        return sum(
            int(np.count_nonzero((xs < x.low) | (xs > x.high) | (ys < y.low) | (ys > y.high)))
            for xs, ys in clouds
        )


@dataclass(frozen=True)
class Formula:
    """A line of TeX, and its current numbers as plain text."""

    tex: str
    numbers: str = ""


@dataclass(frozen=True)
class Details:
    """A small table. Its first row is the heading; in one about the selection, the last is the total.

    folded: further lines, shown only on request.
    """

    title: str
    lines: Sequence[str]
    rows: Sequence[Sequence[str]] = ()
    folded: Sequence[str] = ()


@dataclass(frozen=True)
class Curve:
    """`key` is the curve's name among the experiment's scores."""

    key: str
    label: str
    colour: str = REAL
    dashed: bool = False


@dataclass(frozen=True)
class CurveChart:
    title: str
    curves: Sequence[Curve]
    log_y: bool = False


@dataclass(frozen=True)
class Track:
    """Something to hear: one of the experiment's files, its channels added up with `gains` if it has two.

    When the gains of a track `in_hand` change, the player switches to it.
    """

    group: str
    label: str
    file: str
    gains: Sequence[float] = ()
    in_hand: bool = False


@dataclass(frozen=True)
class Picture:
    """One frame.

    layout: rows of panel names, as in a CSS grid.
    narrow_layout: one for phones, if `layout` would be cramped there. Each row is then 36 pixels high.
    chosen: the values that automatic settings came to, for their controls to show.
    score: a table of plain results, above the formula.
    charts: how the scores are charted against the step. By default they share one chart.
    files: the experiment's files to download, by the label of their link.
    unused: settings whose controls do not apply to this data.
    tools, inks: the pointer tools that apply, and the names and colours to paint with.
    """

    panels: dict[str, Drawing]
    layout: Sequence[str]
    formulas: Sequence[Formula] = ()
    explanation: str = ""
    details: Details | None = None
    notes: Sequence[str] = ()
    chosen: dict[str, Value] = field(default_factory=dict)
    narrow_layout: Sequence[str] = ()
    score: Details | None = None
    charts: Sequence[CurveChart] = ()
    tools: Sequence[str] = ("add", "move", "brush", "erase", "zoom")
    inks: Sequence[tuple[str, str]] = ()
    tracks: Sequence[Track] = ()
    files: dict[str, str] = field(default_factory=dict)
    unused: Sequence[str] = ()


@dataclass(frozen=True)
class Series:
    name: str
    x: FloatArray
    y: FloatArray
    colour: str = REAL
    bars: bool = False


@dataclass(frozen=True)
class Chart:
    """A still chart. `rules` are labelled vertical lines."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    rules: dict[str, float] = field(default_factory=dict)
    log_x: bool = False
    caption: str = ""


def number(value: float, digits: int = 4) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def vector(values: FloatArray, digits: int = 4) -> str:
    text = ", ".join(number(value, digits) for value in values)
    return f"({text})" if len(values) > 1 else text


def column_vector(values: FloatArray) -> str:
    return "\n".join(number(value) for value in values)


def short_names(names: Sequence[str], longest: int = NAME_LENGTH) -> list[str]:
    """Names that fit a legend and still differ. Long ones lose their middle, and any twins are numbered."""
    half = longest // 2
    short = [name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}" for name in names]
    return [f"{name} ({place})" if short.count(name) > 1 else name for place, name in enumerate(short, 1)]


def rgb(colours: Sequence[str]) -> FloatArray:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.float64)


def shaded(levels: FloatArray, shades: Sequence[str]) -> FloatArray:
    """Levels from 0 to 1 as colours that run through `shades`, along a new last axis."""
    stops = np.linspace(0, 1, len(shades))
    return np.stack([np.interp(levels, stops, channel) for channel in rgb(shades).T], axis=-1)


def broken_path(pieces: Sequence[FloatArray]) -> FloatArray:
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap, *(part for piece in pieces for part in (piece, gap))])
