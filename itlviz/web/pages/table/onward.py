"""Buttons that open another page on the table, as it is read here."""

import json

from dash import html
from dash.development.base_component import Component

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.settings import Value
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS
from itlviz.web.pages.controls import data
from itlviz.web.pages.table.study import Choices, Ranking, axes_of


def information_button(ranking: Ranking, across: str, up: str, choices: Choices) -> Component:
    label = "Open in Information"
    if ranking.class_counts.keys() & {across, up}:
        return html.Button(label, disabled=True, title="That page needs two columns of numbers.")
    return _button(label, "information", {"x": across, "y": up}, choices)


def networks_button(ranking: Ranking, target: str, choices: Choices) -> Component:
    label, classes = f"Networks: predict {target}", ranking.class_counts.get(target, 0)
    if classes > MAX_CLASSES:
        return html.Button(label, disabled=True, title=f"That page takes at most {MAX_CLASSES} classes.")
    settings: dict[str, Value] = {"task": "classify" if classes else "regression", "target": target}
    ranked = (axes_of(pair, target)[0] for pair in ranking.pairs if target in pair.columns)
    numbers = [name for name in (*choices.given, *ranked) if name not in ranking.class_counts]
    if len(numbers) > MAX_NETWORK_INPUTS:  # That page would take the first columns, not the strongest.
        settings["inputs"] = "\n".join(numbers[:MAX_NETWORK_INPUTS])
    return _button(label, "networks", settings, choices)


def _button(label: str, page: str, settings: dict[str, Value], choices: Choices) -> Component:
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
