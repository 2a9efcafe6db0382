"""The help sheet: the keys, and a line for each control of the page."""

from collections.abc import Iterable, Mapping

from dash import html
from dash.development.base_component import Component

from itlviz.experiments.shared.settings import Control
from itlviz.web.pages.buttons import ACTIONS, MENUS, TOOLS, ZOOMS, key_label
from itlviz.web.pages.controls import data
from itlviz.web.pages.dialogs import dialog

STAGE_KEYS = {
    "Arrows": "Move the cursor; with Alt, a pixel at a time",
    "Enter": "Click with the chosen tool",
    "Shift+arrows": "Drag: move a particle, paint, erase or pan",
    "N, Shift+N": "Go to the next or the previous particle",
    "Esc": "Deselect",
}


def help_dialog(controls: Mapping[str, Control]) -> Component:
    keys = {name: (button.key, button.help) for name, button in (ACTIONS | MENUS).items() if button.key}
    zoom = [keys.pop(name) for name in ZOOMS]
    tools = [(button.key, f"{button.label}: {button.help.lower()}") for button in TOOLS.values()]
    lines = dict.fromkeys((control.label, control.help) for control in controls.values())
    sections = [
        html.Div([_keys("Keys", keys.values()), html.Div(_keys("Zoom", zoom), **data(needs="zoom"))]),
        html.Div(
            [
                html.Div(_keys("Tools", tools), **data(needs="add")),
                _keys("On the stage, once Tab has reached it", STAGE_KEYS.items()),
            ]
        ),
        _listed("This page's controls", lines),
    ]
    return dialog("help", "Help", [html.Div(sections, className="help-sheet", tabIndex="0")])


def _keys(title: str, keys: Iterable[tuple[str, str]]) -> Component:
    return _listed(title, [(html.Kbd(key_label(key)), meaning) for key, meaning in keys])


def _listed(title: str, entries: Iterable[tuple[Component | str, str]]) -> Component:
    terms = [part for term, meaning in entries for part in (html.Dt(term), html.Dd(meaning))]
    return html.Section([html.H3(title), html.Dl(terms)])
