"""The Dash callbacks. Each is a method that tests can call directly."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from pydantic import BaseModel, Field

from itlviz.experiments import all_experiments, find_experiment
from itlviz.experiments.shared.description import describe
from itlviz.experiments.shared.exhibit import Exhibit
from itlviz.experiments.shared.picture import Chart, View
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Column, Value
from itlviz.limits import InputError
from itlviz.web.backend import Backend, RunRequest, parse_request
from itlviz.web.frames import reached
from itlviz.web.jobs import Pending
from itlviz.web.pages.calls import checked, refuse_malformed_calls
from itlviz.web.pages.controls import REPORTED_PARTS, data
from itlviz.web.pages.figures import CONFIG, chart_figure
from itlviz.web.pages.gallery import GALLERY_PATH, gallery_page
from itlviz.web.pages.lab import experiment_page
from itlviz.web.pages.lessons import LESSONS_PATH, LessonPages
from itlviz.web.pages.table import TABLE_PATH, TableCallbacks, table_page


class TablesRequest(BaseModel):
    """The id and the reading options of each of a page's uploaded tables, by setting."""

    experiment: str
    ids: dict[str, str]
    readings: dict[str, str] = {}


class DescriptionRequest(RunRequest):
    shown: dict[str, Value] = Field(default_factory=dict)


class Callbacks:
    def __init__(self, app: Dash, backend: Backend) -> None:
        self._app, self._backend = app, backend
        refuse_malformed_calls(app)
        self._lessons = LessonPages(app, backend)
        self.table = TableCallbacks(app, backend)
        app.callback(
            Output("page", "children"),
            Output("navigation", "children"),
            Input("address", "pathname"),
            State("address", "search"),
        )(checked(self.open_page))
        app.callback(Output("formula", "children"), Input("formula-tex", "data"), prevent_initial_call=True)(
            checked(self.show_formula)
        )
        app.callback(Output("report", "children"), Input("snapshot", "data"), prevent_initial_call=True)(
            checked(self.show_report)
        )
        app.callback(
            Output("description", "children"), Input("described", "data"), prevent_initial_call=True
        )(checked(self.describe_stage))
        widgets, columns = {"setting": ALL, "part": ALL}, {"setting": ALL, "part": "column"}
        app.callback(
            [Output(columns, "options")],
            Input("tables", "data"),
            State(columns, "id"),
            prevent_initial_call=True,
        )(checked(self.offer_columns))
        app.clientside_callback(ClientsideFunction("itlviz", "entitle"), Input("navigation", "children"))
        # Dash runs a callback for a new page only if it has an output there.
        app.clientside_callback(
            ClientsideFunction("itlviz", "mount"),
            Output("stage", "role"),
            Input("spec", "data"),
            State(widgets, "id"),
            State(widgets, "value"),
        )
        app.clientside_callback(
            ClientsideFunction("itlviz", "optionsCame"), Input(columns, "options"), prevent_initial_call=True
        )
        app.clientside_callback(
            ClientsideFunction("itlviz", "controlMoved"),
            *(Input({"setting": ALL, "part": part}, "value") for part in REPORTED_PARTS),
            prevent_initial_call=True,
        )

    def open_page(self, pathname: str | None, query: str | None) -> tuple[Component, list[Component]]:
        path = "/" + (self._app.strip_relative_path(pathname or "/") or "")
        experiments = all_experiments().values()
        tabs = {each.path: each.title for each in experiments if not isinstance(each, Exhibit)}
        here = next((part for part in (GALLERY_PATH, LESSONS_PATH) if path.startswith(part)), path)
        links: list[Component] = [
            dcc.Link(title, href=self._app.get_relative_path(tab), className="here" * (tab == here))
            for tab, title in {
                **tabs,
                TABLE_PATH: "Table",
                GALLERY_PATH: "Gallery",
                LESSONS_PATH: "Lessons",
            }.items()
        ]
        if path == TABLE_PATH:
            return table_page(self._app.get_relative_path("/")), links
        if path == GALLERY_PATH:
            return gallery_page(self._app), links
        if here == LESSONS_PATH and (lesson := self._lessons.page(path)) is not None:
            return lesson, links
        for experiment in experiments:
            if experiment.path == path:
                links += [html.Span(experiment.title)] * isinstance(experiment, Exhibit)
                return experiment_page(experiment, query or "", self._app.get_relative_path("/")), links
        return html.Main(
            html.P("There is no page at this address. Choose one above."), className="missing"
        ), links

    def show_formula(self, lines: list[str]) -> list[Component]:
        """The TeX is typeset here, once. The player writes the numbers beside it at every step.

        Without its key, a line would keep the typesetting of the formula that it replaces.
        """
        return [
            html.Div(
                [dcc.Markdown(f"${tex}$", mathjax=True), html.Span(**data(numbers=tex))],
                className="line",
                key=tex,
            )
            for tex in lines
        ]

    def show_report(self, snapshot: str) -> list[Component]:
        with _left_to_the_player():
            run, moment = self._replayed(parse_request(RunRequest, snapshot))
            charts = self._backend.shelves.remember(
                f"report/{run.key(moment.step)}", lambda: run.experiment.report(moment.state, moment.settings)
            )
        return [_chart_card(title, chart, moment.step) for title, chart in charts.items()]

    def describe_stage(self, snapshot: str) -> str:
        with _left_to_the_player():
            run, moment = self._replayed(asked := parse_request(DescriptionRequest, snapshot))
            picture = run.experiment.draw(moment.state, moment.settings.changed(asked.shown, "view"), View())
        return f"Step {moment.step:,}. {describe(picture)}"

    def offer_columns(self, request: TablesRequest, columns: list[dict[str, str]]) -> tuple[list[list[str]]]:
        """The options of each column control."""
        with _left_to_the_player():
            controls = find_experiment(request.experiment).settings_type.controls()
        names = {}
        for setting, upload in request.ids.items():
            with suppress(InputError):
                table = self._backend.table(upload, request.readings.get(setting, ""))
                names[setting] = [column.name for column in table.columns]
        shown = (controls.get(identity.get("setting", "")) for identity in columns)
        return ([names.get(control.table, []) if isinstance(control, Column) else [] for control in shown],)

    def _replayed(self, asked: RunRequest) -> tuple[Run, Moment]:
        run = self._backend.open_run(asked)
        return run, reached(run, asked.step)


@contextmanager
def _left_to_the_player() -> Iterator[None]:
    """The player made the same request, and shows any message where it belongs."""
    try:
        yield
    except (InputError, Pending):
        raise PreventUpdate from None


def _chart_card(title: str, chart: Chart, step: int) -> Component:
    config: Any = CONFIG
    return html.Section(
        [
            html.H2([title, html.Small(f"at step {step:,}")]),
            dcc.Graph(figure=chart_figure(chart), config=config, className="chart"),
            html.P(chart.caption, className="caption"),
        ],
        key=title,
    )
