"""The presenting mode's bar, and the choice of what it shows beside the stage."""

from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from itlviz.experiments.shared.settings import Control
from itlviz.web.pages.buttons import Button
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.dialogs import dialog

# Parts of the page that are chosen like controls.
PARTS = {"toolbar": "The tools", "readouts": "Formula and charts"}
USUALLY_PRESENTED = ("task", "preset", "data", "goal", "sigma")


def presenting_bar() -> Component:
    buttons = [
        Button("Show…", "Choose what to show beside the stage").render(open="presented"),
        Button("Full screen", "Fill the screen", "F").render(action="full-screen"),
        Button("Exit", "Back to the whole page").render(action="present"),
    ]
    return html.Div(buttons, className="presenting-bar")


def presented_dialog(controls: Mapping[str, Control]) -> Component:
    choices = [
        html.Button(label, **data(presented=name), **aria(pressed="false"))
        for name, label in {**PARTS, **{name: control.label for name, control in controls.items()}}.items()
    ]
    hint = html.P("The address keeps this choice, so that you can bookmark it or embed it in a course page.")
    return dialog("presented", "Show beside the stage", [hint, html.Div(choices, className="choices")])
