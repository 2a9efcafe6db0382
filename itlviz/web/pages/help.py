"""The help sheet. `player/help.js` fills it as it opens, since every Dash component slows every control."""

from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from itlviz.web.pages.buttons import ACTIONS, MENUS, TOOLS, Button, key_label
from itlviz.web.pages.dialogs import dialog

STAGE_KEYS = {
    "Arrows": "Move the cursor; with Alt, a pixel at a time",
    "Enter": "Click with the chosen tool",
    "Shift+arrows": "Drag: move a particle, paint, erase or pan",
    "N, Shift+N": "Go to the next or the previous particle",
    "Esc": "Deselect",
}


def _lines(buttons: Iterable[Button]) -> list[dict[str, str]]:
    return [
        {"shortcut": button.key, "key": key_label(button.key), "meaning": button.help}
        for button in buttons
        if button.key
    ]


KEY_LISTS = [
    ("Keys", _lines((ACTIONS | MENUS).values())),
    ("Tools", _lines(tool._replace(help=f"{tool.label}: {tool.help.lower()}") for tool in TOOLS.values())),
    (
        "On the stage, once Tab has reached it",
        [{"key": key, "meaning": text} for key, text in STAGE_KEYS.items()],
    ),
]


def help_dialog() -> Component:
    return dialog("help", "Help", [html.Div(className="help-sheet", tabIndex="0")])
