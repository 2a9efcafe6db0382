"""What leaves the app: links, scene files and exports."""

from typing import Any

from dash import html
from dash.development.base_component import Component
from flask import Blueprint

from itlviz.experiments.shared.experiment import Experiment
from itlviz.web.backend import Backend
from itlviz.web.controls import data
from itlviz.web.dialogs import dialog


def output_routes(backend: Backend) -> Blueprint:
    return Blueprint("outputs", __name__)


def output_dialogs(experiment: Experiment[Any, Any]) -> list[Component]:
    sheets: list[Component] = [html.Button(name.title(), **data(sheet=name)) for name in experiment.downloads]
    return [dialog("share", "Share", []), dialog("export", "Export", sheets)]
