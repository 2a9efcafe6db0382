"""The buttons that every page shares. One entry gives a button its label, its help and its key."""

from typing import NamedTuple

from dash import html
from dash.development.base_component import Component

from itlviz.web.pages.controls import aria, data


class Button(NamedTuple):
    """`key` is as in `aria-keyshortcuts`. A button whose label is a symbol has a `name` to be read out."""

    label: str
    help: str
    key: str = ""
    name: str = ""

    def render(self, **attributes: str) -> Component:
        named = {part: text for part, text in (("label", self.name), ("keyshortcuts", self.key)) if text}
        title = f"{self.help} ({key_label(self.key)})" if self.key else self.help
        return html.Button(self.label, title=title, **aria(**named), **data(**attributes))


ACTIONS = {
    "play": Button("Play", "Play or pause", "Space"),
    "step": Button("Step", "One step forward", "ArrowRight"),
    "back": Button("‹", "One step back", "ArrowLeft", "Step back"),
    "reset": Button("Reset", "Back to the start, keeping your settings and painted points", "R"),
    "compare": Button("Compare", "Pin this run, then change one thing and watch both", "C"),
    "undo": Button("Undo", "Take back the last change", "Control+Z"),
    "redo": Button("↷", "Bring back what Undo took", "Control+Shift+Z", "Redo"),
    "clear": Button("Clear", "Remove all the points"),
    "cancel": Button("Cancel", "Stop this work"),
    "zoom-in": Button("+", "Zoom in", "Plus", "Zoom in"),
    "zoom-out": Button("−", "Zoom out", "-", "Zoom out"),
    "zoom-reset": Button("Fit", "Show the whole box", "0"),
    "present": Button("Present", "Large type, with only the stage and the controls that you choose", "P"),
    "full-screen": Button("Full screen", "Fill the screen", "F"),
    "theme": Button("◐", "Switch between light and dark", "T", "Theme"),
}
ZOOMS = ("zoom-out", "zoom-in", "zoom-reset")
TOOLS = {
    "add": Button("Add", "Click to add a particle; drag one to move it, or click it to inspect it", "A"),
    "move": Button("Select", "Click a particle to inspect it; drag it, or drag the background to pan", "S"),
    "brush": Button("Brush", "Hold and move to spray particles", "B"),
    "erase": Button("Erase", "Hold and move to remove particles", "E"),
}
# Each opens the dialog of that name.
MENUS = {
    "share": Button("Share", "A link, a QR code or a scene file"),
    "export": Button("Export", "Pictures, a film, the numbers or a Python script"),
    "help": Button("?", "Keys, and what each control does", "?", "Help"),
}
_KEY_LABELS = {"ArrowRight": "→", "ArrowLeft": "←", "Plus": "+"}


def key_label(key: str) -> str:
    return _KEY_LABELS.get(key, key).replace("Control", "Ctrl")


def action(name: str, **attributes: str) -> Component:
    return ACTIONS[name].render(action=name, **attributes)


def menu(name: str) -> Component:
    return MENUS[name].render(open=name)
