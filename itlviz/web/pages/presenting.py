"""The presenting mode's bar, and the choice of what it shows with the stage."""

from dash import html
from dash.development.base_component import Component

from itlviz.web.pages.buttons import Button, action
from itlviz.web.pages.controls import data
from itlviz.web.pages.dialogs import dialog

# Parts of the page that are chosen like controls.
PARTS = {"toolbar": "The tools", "readouts": "Formula and charts"}
USUALLY_PRESENTED = ("task", "preset", "data", "goal", "sigma")


def presenting_bar() -> Component:
    buttons = [
        Button("Show…", "Choose what to show with the stage").render(open="presented"),
        action("full-screen"),
        Button("Exit", "Back to the whole page").render(action="present"),
    ]
    return html.Div(buttons, className="presenting-bar")


def presented_dialog() -> Component:
    """`player/presenting.js` adds the controls that apply as it opens."""
    parts = [html.Button(label, **data(presented=name)) for name, label in PARTS.items()]
    hint = html.P("The address keeps this choice, so that you can bookmark it or embed it in a course page.")
    choices = [html.Div(parts, className="choices"), html.Div(id="presentable", className="choices")]
    return dialog("presented", "Show with the stage", [hint, *choices])
