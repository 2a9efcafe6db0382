"""The matrix of all pairs, and the scatter plot of one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from itlviz.data.tables import Table
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    FORCE,
    GUIDE,
    REAL,
    REAL_SHADES,
    VIRTUAL,
    short_names,
)
from itlviz.experiments.shared.sources import at_most
from itlviz.web.pages.figures import BASE_LAYOUT, FONT, plain
from itlviz.web.pages.table.study import Ranking

MOST_POINTS = 2_000
MOST_NAMED_TICKS = 24
# With a usual seed, the spread of labels could repeat the draws of simulated data, and show a false pattern.
_SPREAD_SEED = 736_190_542
_AXIS = {"fixedrange": True, "zeroline": False, "automargin": True, "exponentformat": "SI"}
_LAYOUT = {
    **BASE_LAYOUT,
    "font": {**FONT, "size": 11},
    "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": GUIDE, "font": FONT},
}


def matrix_figure(ranking: Ranking) -> dict[str, Any]:
    """The lower triangle. Cells lie at the columns' places in `meta`, by which a click finds its pair."""
    count, place = len(ranking.names), {name: index for index, name in enumerate(ranking.names)}
    values: list[list[float | None]] = [[None] * count for _ in range(count)]
    hints = [[""] * count for _ in range(count)]
    short, missed = _labels(ranking.names, 30), []
    for pair in ranking.pairs:
        column, row = sorted(place[name] for name in pair.columns)
        values[row][column] = round(pair.information.value, 3)
        hints[row][column] = f"{short[column]}<br>{short[row]}"
        missed += [(column, row)] * pair.missed_by_correlation
    shades = (*REAL_SHADES[1:], REAL)
    cells = {
        "type": "heatmap",
        "z": values,
        "text": hints,
        "meta": ranking.names,
        "zmin": 0,
        "zmax": max(0.1, ranking.pairs[0].information.value),
        "colorscale": [[0, "#f1f4f9"], *([(k + 1) / len(shades), each] for k, each in enumerate(shades))],
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "len": 0.5,
            "y": 1,
            "yanchor": "top",
            "x": 0.85,
            "title": {"text": "nats"},
        },
        **dict.fromkeys(("xgap", "ygap"), int(count <= MOST_NAMED_TICKS)),
        "hoverongaps": False,
        "hovertemplate": "%{text}<br>%{z:.2f} nats<extra></extra>",
    }
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": [column for column, _ in missed],
        "y": [row for _, row in missed],
        "marker": {
            "symbol": "diamond",
            "color": FORCE,
            "size": min(12, 5 + 80 / count),
            "line": {"color": "#ffffff", "width": 1},
        },
        "hoverinfo": "skip",
    }
    axis = {**_AXIS, **_named_ticks(ranking.names), "showgrid": False}
    ranges = {
        "xaxis": {**axis, "range": [-0.5, count - 1.5], "tickangle": -45},
        "yaxis": {**axis, "range": [count - 0.5, 0.5]},
    }
    return {"data": [cells, marks], "layout": {**_LAYOUT, **ranges}}


def scatter_figure(table: Table, across: str, up: str, colour: str) -> dict[str, Any]:
    """Labels are spread out a little, so that their points do not hide each other."""
    selection = table.select(list(filter(None, (across, up, colour))), labels=True, gaps=True)

    def column(name: str) -> np.ndarray:
        return selection.values[:, selection.names.index(name)]

    complete = ~np.isnan(selection.values).any(axis=1)
    rows, rng = at_most(np.flatnonzero(complete), MOST_POINTS), np.random.default_rng(_SPREAD_SEED)
    points: dict[str, Any] = {}
    layout = dict(_LAYOUT)
    for letter, name, title in zip("xy", (across, up), _labels((across, up), 26), strict=True):
        classes = selection.classes.get(name)
        points[letter] = (column(name)[rows] + (rng.uniform(-0.3, 0.3, len(rows)) if classes else 0)).tolist()
        ticks = {**_named_ticks(classes), "showgrid": False} if classes else {"gridcolor": "#66748c24"}
        layout[f"{letter}axis"] = {**_AXIS, **ticks, "title": {"text": title, "standoff": 6}}
    marker = {"size": 6 if len(rows) <= 600 else 4, "opacity": 0.6, "color": REAL}
    if colour:
        marker |= _colours(column(colour)[rows], colour, selection.classes.get(colour))
    hints = {
        "customdata": selection.row_numbers[rows].tolist(),
        "hovertemplate": "Row %{customdata}<extra></extra>",
    }
    return {
        "data": [{"type": "scatter", "mode": "markers", **points, "marker": marker, **hints}],
        "layout": layout,
    }


def _colours(values: np.ndarray, name: str, classes: tuple[str, ...] | None) -> dict[str, Any]:
    bar = {"thickness": 8, "outlinewidth": 0, "title": {"text": _labels([name], 26)[0], "side": "right"}}
    if not classes:
        return {
            "color": values.tolist(),
            "colorscale": [[0, REAL], [0.5, "#aab4c5"], [1, VIRTUAL]],
            "colorbar": bar,
        }
    bands = [
        [(k + edge) / len(classes), CLASS_COLOURS[k % len(CLASS_COLOURS)]]
        for k in range(len(classes))
        for edge in (0, 1)
    ]
    scale = {"colorscale": bands, "cmin": -0.5, "cmax": len(classes) - 0.5}
    return {"color": values.tolist(), **scale, "colorbar": bar | _named_ticks(classes)}


def _named_ticks(names: tuple[str, ...]) -> dict[str, Any]:
    places = range(0, len(names), -(-len(names) // MOST_NAMED_TICKS))
    return {"tickvals": list(places), "ticktext": _labels(names[:: places.step], 18)}


def _labels(names: Sequence[str], longest: int) -> list[str]:
    return [plain(name) for name in short_names(names, longest)]
