"""Plotly's side of the pages: axes and still charts."""

import html
import math
from typing import Any

from itlviz.experiments.shared.picture import GUIDE, INK, SELECTED, Axis, Chart, short_names

FONT = {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK}
BASE_LAYOUT = {
    "font": FONT,
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "showlegend": False,
    "dragmode": False,
}
CONFIG = {"displayModeBar": False, "responsive": True}
LOG_AXIS = {"type": "log", "tickvals": [digit * 10.0**power for power in range(-4, 5) for digit in (1, 3)]}
_AXIS = {
    "fixedrange": True,
    "zeroline": False,
    # "5k" and "10k", where Plotly's exponents would read "0.5e+4" and "1e+4".
    "exponentformat": "SI",
    "linecolor": "#b9c2d0",
    "showline": True,
}


def plain(text: str) -> str:
    """Plotly reads tags and TeX in its labels; a user's text must stay text."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def axis_layout(axis: Axis) -> dict[str, Any]:
    # Values that differ only in their last digits, such as times, gain nothing from "1.7000005G".
    in_full = 100 * axis.scale * axis.span < abs(axis.offset) < 1e15
    return {
        **_AXIS,
        **({"exponentformat": "none"} if in_full else {}),
        "title": {"text": plain(short_names([axis.label])[0]), "standoff": 4},
        "range": [axis.offset + axis.scale * axis.low, axis.offset + axis.scale * axis.high],
        "type": "linear",
        "showgrid": False,
        "ticks": "outside",
        "ticklen": 4,
        "tickcolor": GUIDE,
        "tickvals": axis.ticks,
    }


def chart_figure(chart: Chart) -> dict[str, Any]:
    def axis(label: str) -> dict[str, Any]:
        return {
            **_AXIS,
            "title": {"text": plain(label), "standoff": 4},
            "gridcolor": "#66748c24",
            "automargin": True,
        }

    traces = [
        {
            "type": "bar" if series.bars else "scatter",
            "name": plain(series.name),
            "x": series.x.tolist(),
            "y": series.y.tolist(),
            "marker": {"color": series.colour},
            **({} if series.bars else {"mode": "lines", "line": {"color": series.colour, "width": 2}}),
        }
        for series in chart.series
    ]
    rules = [
        {
            "type": "line",
            **{"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1},
            "line": {"color": SELECTED, "width": 1.5, "dash": "dot"},
        }
        for x in chart.rules.values()
    ]
    # A line's own label would be cut off at the axis.
    labels = [
        {
            **{"x": math.log10(x) if chart.log_x else x, "yref": "paper", "y": 1, "yanchor": "bottom"},
            "text": plain(text),
            "showarrow": False,
            "borderpad": 0,
            "font": {"color": SELECTED},
        }
        for text, x in chart.rules.items()
        if text
    ]
    layout = {
        **BASE_LAYOUT,
        "font": {**FONT, "size": 11},
        "margin": {"l": 46, "r": 10, "t": 16, "b": 32},
        "xaxis": {**axis(chart.x_label), **(LOG_AXIS if chart.log_x else {}), "hoverformat": ".4~g"},
        "yaxis": {**axis(chart.y_label), "hoverformat": ".4~g", "nticks": 5},
        "hovermode": "x unified",
        "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": GUIDE},
        "bargap": 0.05,
        "shapes": rules,
        "annotations": labels,
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout}
