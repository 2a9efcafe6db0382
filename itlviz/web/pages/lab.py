"""The page that every experiment shares: controls, the stage with its player, and the numbers beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from itlviz.data.files import too_large_message
from itlviz.experiments.shared.edits import Edit
from itlviz.experiments.shared.exhibit import Exhibit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import CROSS, FORCE, REAL, VIRTUAL, Chart, Series
from itlviz.limits import MAX_AUDIO_BYTES, MAX_STEPS, MAX_TABLE_BYTES
from itlviz.web.pages.buttons import TOOLS, ZOOMS, action
from itlviz.web.pages.controls import aria, control_panel, control_specs, data
from itlviz.web.pages.figures import BASE_LAYOUT, CONFIG, LOG_AXIS, chart_figure
from itlviz.web.pages.help import KEY_LISTS, help_dialog
from itlviz.web.pages.outputs import output_dialogs
from itlviz.web.pages.presenting import USUALLY_PRESENTED, presented_dialog, presenting_bar

UPLOAD_LIMITS = {
    kind: {"bytes": limit, "message": too_large_message(limit)}
    for kind, limit in (("Upload", MAX_TABLE_BYTES), ("Files", MAX_AUDIO_BYTES))
}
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
        "presented": [name for name in USUALLY_PRESENTED if name in settings.controls()],
        "keys": KEY_LISTS,
        "controls": control_specs(experiment.settings_type),
        "settings": vars(settings),
        "problems": problems,
        "lastStep": MAX_STEPS,
        "uploadLimits": UPLOAD_LIMITS,
        "axesLayout": BASE_LAYOUT,
        "curvesFigure": chart_figure(Chart("step", "", curves, rules={"": 0})),
        "logAxis": LOG_AXIS,
        "plotlyConfig": CONFIG,
    }
    panel = [guide.card, *control_panel(settings, guide.controls)] if guide else control_panel(settings)
    explanation = html.P(id="explanation")
    # An exhibit has few controls and a long explanation, which would push its charts out of sight.
    under_controls = isinstance(experiment, Exhibit) and not guide
    if under_controls:
        panel.append(html.Section([html.H2("What is happening"), explanation], className="about"))
    readouts = _readouts(None if under_controls else explanation)
    return html.Main(
        [
            html.Button("Skip to the stage", className="skip", **data(action="skip")),
            html.Aside(panel, className="settings loading", **aria(label="Settings")),
            _theatre(experiment),
            html.Aside(readouts, className="readouts", tabIndex="0", **aria(label="Formula and charts")),
            help_dialog(),
            presented_dialog(),
            *output_dialogs(experiment),
            dcc.Store(id="spec", data=spec),
            *(dcc.Store(id=name) for name in ("formula-tex", "snapshot", "described", "tables")),
        ],
        className="lab guided" if guide else "lab",
        key=key,
        **data(experiment=experiment.name, page=key),
    )


def _theatre(experiment: Experiment[Any, Any]) -> Component:
    stage = html.Div(
        id="stage",
        className="stage",
        tabIndex="0",
        **aria(label="The stage. Arrow keys move a cursor, and Enter clicks.", describedby="description"),
    )
    name = [html.B(f"{experiment.title}. ")] * isinstance(experiment, Exhibit)
    captions = [html.Div(id="legend"), html.P(id="notes"), html.P(id="explainer", **aria(hidden="true"))]
    return html.Div(
        [
            html.P([*name, experiment.invitation], className="invitation"),
            _toolbar(),
            html.Div([html.P(id="status", role="status"), action("cancel")], id="notice"),
            html.Div(
                [
                    _side("pinned", html.Div(className="stage", role="img", **aria(label="The pinned run"))),
                    _side("current", stage),
                ],
                className="stages",
            ),
            html.P(id="description", className="unseen"),
            html.P(id="cursor-status", className="unseen", role="status"),
            html.Div(captions, className="captions"),
            _transport(),
        ],
        className="theatre",
    )


def _side(name: str, stage: Component) -> Component:
    return html.Div([html.P(className="differences"), html.Div(stage, className="stage-frame")], id=name)


def _toolbar() -> Component:
    """A button that `needs` a tool shows only while the picture offers it."""
    tools = [button.render(tool=tool, needs=tool) for tool, button in TOOLS.items()]
    zoom = [action(name, needs="zoom") for name in ZOOMS]
    return html.Div(
        [
            html.Div(tools, className="group"),
            html.Div(id="inks", className="group"),
            html.Div(id="tracks"),
            html.Div([action("undo"), action("redo"), action("clear", needs="erase")], className="group"),
            html.Div([html.Span(id="files"), *zoom], className="group"),
        ],
        className="toolbar",
    )


def _transport() -> Component:
    speeds = [html.Option(f"{speed:g}×", value=str(speed)) for speed in SPEEDS]
    return html.Div(
        [
            action("reset"),
            action("play"),
            html.Div([action("back"), action("step")], className="group"),
            html.Div(id="timeline"),
            html.Span(id="step-count"),
            html.Select(
                speeds,
                id="speed",
                title="How fast the run plays",
                disable_n_clicks=True,
                **aria(label="Speed"),
            ),
            action("compare"),
            presenting_bar(),
        ],
        className="transport",
    )


def _readouts(explanation: Component | None) -> list[Component]:
    return [
        html.Section(id="score", className="score", hidden=True),
        html.Section(id="pinned-score", className="score", hidden=True),
        html.Section([html.H2("Formula"), html.Div(id="formula"), explanation], className="formula-card"),
        html.Section(id="details", hidden=True),
        html.Div(id="curve-cards"),
        html.Div(id="report"),
    ]
