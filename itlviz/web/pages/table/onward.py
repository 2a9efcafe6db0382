"""Buttons that open another page on the table, as it is read here."""

import json

from dash import html
from dash.development.base_component import Component

from itlviz.data.tables import Table
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.picture import View
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS
from itlviz.web.pages.controls import data
from itlviz.web.pages.table.study import Choices, Ranking, axes_of, is_related


def information_button(ranking: Ranking, across: str, up: str, choices: Choices) -> Component:
    label = "Open in Information"
    if ranking.class_counts.keys() & {across, up}:
        return html.Button(label, disabled=True, title="That page needs two columns of numbers.")
    return _button(label, "information", {"x": across, "y": up}, choices)


def networks_button(ranking: Ranking, table: Table, target: str, choices: Choices) -> Component:
    label, classes = f"Networks: predict {target}", ranking.class_counts.get(target, 0)
    if classes > MAX_CLASSES:
        return html.Button(label, disabled=True, title=f"That page takes at most {MAX_CLASSES} classes.")
    inputs = "\n".join(_inputs(ranking, table, target, choices))
    settings = {"task": "classify" if classes else "regression", "target": target, "inputs": inputs}
    return _button(label, "networks", settings, choices)


def _inputs(ranking: Ranking, table: Table, target: str, choices: Choices) -> list[str]:
    """As many as fit, strongest first. That page would take the first columns, and no labels."""
    usual, names = set(table.variables), list(choices.given)
    for pair in (each for each in ranking.pairs if target in each.columns):
        name = axes_of(pair, target)[0]
        if name in usual or (name in ranking.class_counts and is_related(pair)):
            names.append(name)
    inputs, room = [], MAX_NETWORK_INPUTS
    for name in names:
        if (width := ranking.class_counts.get(name, 1)) <= min(room, MAX_CLASSES):
            inputs.append(name)
            room -= width
    return inputs


def _button(label: str, page: str, settings: dict[str, str], choices: Choices) -> Component:
    settings = {"data": "table", "table": choices.table, "reading": choices.reading, **settings}
    scene = {
        "experiment": page,
        "path": find_experiment(page).path.removeprefix("/"),
        "settings": settings,
        "asked": settings,  # If that page refuses them, they stay on its controls to be mended.
        "edits": [],
        "step": 0,
        "shown": {},
        "view": View().model_dump(),
    }
    return html.Button(label, title=label, **data(scene=json.dumps(scene)))
