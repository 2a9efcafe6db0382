"""The page that every experiment shares: controls, the stage with its player, and the numbers beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from itlviz.experiments.shared.edits import Edit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import CROSS, FORCE, REAL, VIRTUAL, Chart, Series
from itlviz.limits import MAX_AUDIO_BYTES, MAX_STEPS, MAX_TABLE_BYTES
from itlviz.web.controls import control_panel, control_specs, data
from itlviz.web.figures import BASE_LAYOUT, CONFIG, LOG_AXIS, chart_figure
from itlviz.web.outputs import output_dialogs
from itlviz.web.routes import too_large_message

TOOLS = {
    "add": ("Add", "Click to add a particle. Drag one to move it, or click it to inspect it."),
    "move": ("Select", "Click a particle to inspect it, drag it to move it, or drag the background to pan."),
    "brush": ("Brush", "Hold and move to spray particles."),
    "erase": ("Erase", "Hold and move to remove particles."),
}
UPLOAD_LIMITS = {"Upload": MAX_TABLE_BYTES, "Files": MAX_AUDIO_BYTES}
SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Guide:
    """A lesson's step. Its run is kept under `key`, apart from the visitor's own and out of the address.

    The `card` heads the left column, with only the named `controls` under it. `about` is for `guide.js`.
    """

    key: str
    card: Component
    controls: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    step: int = 0
    about: Mapping[str, Any] = field(default_factory=dict)


def experiment_page(
    experiment: Experiment[Any, Any], query: str, root: str, guide: Guide | None = None
) -> Component:
    settings, problems = experiment.settings_type.from_query(query)
    key = guide.key if guide else experiment.name
    no_data = np.empty(0)
    curves = [Series("", no_data, no_data, colour) for colour in (REAL, VIRTUAL, CROSS, FORCE)]
    spec = {
        "experiment": experiment.name,
        "key": key,
        "guide": guide
        and {"edits": [edit.model_dump() for edit in guide.edits], "step": guide.step, **guide.about},
        "root": root,
        "controls": control_specs(experiment.settings_type),
        "settings": vars(settings),
        "problems": problems,
        "lastStep": MAX_STEPS,
        "uploadLimits": {
            kind: {"bytes": limit, "message": too_large_message(limit)}
            for kind, limit in UPLOAD_LIMITS.items()
        },
        "axesLayout": BASE_LAYOUT,
        "curvesFigure": chart_figure(Chart("step", "", curves, rules={"": 0})),
        "logAxis": LOG_AXIS,
        "plotlyConfig": CONFIG,
    }
    return html.Main(
        [
            html.Aside(
                [guide.card, *control_panel(settings, guide.controls)] if guide else control_panel(settings),
                className="settings loading",
            ),
            html.Div(
                [
                    html.P(experiment.invitation, className="invitation"),
                    _toolbar(),
                    html.Div(
                        [
                            html.P(id="status", role="status"),
                            _button("cancel", "Cancel", "Stop this work"),
                        ],
                        id="notice",
                    ),
                    html.Div(html.Div(id="stage"), className="stage-frame"),
                    html.Div([html.Div(id="legend"), html.P(id="notes")], className="captions"),
                    _transport(),
                ],
                className="theatre",
            ),
            html.Aside(_readouts(), className="readouts"),
            html.Dialog(
                [_button("close-preview", "Close", "Back to the stage"), html.Div(id="preview")],
                id="preview-dialog",
            ),
            *output_dialogs(experiment),
            dcc.Store(id="spec", data=spec),
            *(dcc.Store(id=name) for name in ("formula-tex", "snapshot", "tables")),
        ],
        className="lab guided" if guide else "lab",
        key=key,
        **data(experiment=experiment.name, page=key),
    )


def _button(action: str, label: str, help: str, **more: str) -> Component:
    return html.Button(label, title=help, **data(action=action, **more))


def _toolbar() -> Component:
    """A button that `needs` a tool shows only while the picture offers it."""
    tools = [
        html.Button(label, title=help, **data(tool=tool, needs=tool)) for tool, (label, help) in TOOLS.items()
    ]
    edits = [
        _button("undo", "Undo", "Take back the last change (Ctrl+Z)"),
        _button("clear", "Clear", "Remove all", needs="erase"),
    ]
    zoom = [
        _button("zoom-out", "−", "Zoom out", needs="zoom"),
        _button("zoom-in", "+", "Zoom in", needs="zoom"),
        _button("zoom-reset", "Fit", "Show the whole box", needs="zoom"),
    ]
    return html.Div(
        [
            html.Div(tools, className="group"),
            html.Div(id="inks", className="group"),
            html.Div(id="tracks"),
            html.Div(edits, className="group"),
            html.Div([html.Span(id="files"), *zoom], className="group"),
        ],
        className="toolbar",
    )


def _transport() -> Component:
    speeds = [html.Option(f"{speed:g}×", value=str(speed)) for speed in SPEEDS]
    return html.Div(
        [
            _button("reset", "Reset", "Back to the start, keeping your settings and painted points"),
            _button("play", "Play", "Play or pause (space)"),
            _button("step", "Step", "One step forward"),
            html.Div(id="timeline"),
            html.Span(id="step-count"),
            html.Select(speeds, id="speed", title="Speed", disable_n_clicks=True),
        ],
        className="transport",
    )


def _readouts() -> list[Component]:
    return [
        html.Section(id="score", hidden=True),
        html.Section([html.H2("Formula"), html.Div(id="formula"), html.P(id="explanation")]),
        html.Section(id="details", hidden=True),
        html.Div(id="curve-cards"),
        html.Div(id="report"),
    ]
