"""Draws each part of the page. The page's script asks only once the routes have said that all is ready."""

from collections.abc import Callable

from dash import ClientsideFunction, Dash, Input, Output, html
from dash.development.base_component import Component

from itlviz.data.tables import Options, raw_rows
from itlviz.limits import InputError
from itlviz.web.backend import Backend
from itlviz.web.jobs import Pending
from itlviz.web.pages.calls import checked
from itlviz.web.pages.controls import data
from itlviz.web.pages.table.layout import PARTS
from itlviz.web.pages.table.ranking import pair_view, ranking_view, roles_view
from itlviz.web.pages.table.sheet import sheet_view
from itlviz.web.pages.table.study import Choices, opened, ranking_of


class TableCallbacks:
    def __init__(self, app: Dash, backend: Backend) -> None:
        self._backend = backend
        for part in PARTS:
            app.callback(
                Output(f"table-{part}", "children"),
                Input(f"{part}-choices", "data"),
                prevent_initial_call=True,
            )(checked(_stamped(getattr(self, f"show_{part}"))))
        app.clientside_callback(
            ClientsideFunction("itlviz", "mountTable"),
            Output("table-page", "title"),
            Input("table-spec", "data"),
        )
        app.clientside_callback(
            ClientsideFunction("itlviz", "cellClicked"),
            Input("table-matrix", "clickData"),
            prevent_initial_call=True,
        )

    def show_sheet(self, choices: Choices) -> list[Component]:
        given, content = Options.parse(choices.reading), self._backend.file(choices.table).content
        try:
            table = self._backend.table(choices.table, choices.reading)
        except InputError:
            return sheet_view(raw_rows(content, given), None, given, choices.first_column)
        return sheet_view(table.raw_rows, table, given, choices.first_column)

    def show_roles(self, choices: Choices) -> list[Component]:
        return roles_view(*opened(self._backend, choices))

    def show_ranking(self, choices: Choices) -> list[Component]:
        table, choices = opened(self._backend, choices)
        return ranking_view(ranking_of(self._backend, table, choices), choices)

    def show_pair(self, choices: Choices) -> list[Component]:
        table, choices = opened(self._backend, choices)
        return pair_view(ranking_of(self._backend, table, choices), table, choices)


def _stamped(show: Callable[[Choices], list[Component]]) -> Callable[[Choices], Component]:
    """A part names the turn that it answers, so that the script can hide numbers that are out of date."""

    def stamped(choices: Choices) -> Component:
        try:
            content = show(choices)
        except Pending:  # The ranking was evicted, or another replica has it.
            return html.Div(**data(lost=str(choices.turn)))
        except InputError:  # The script has heard of it from the routes.
            content = []
        return html.Div(content, **data(turn=str(choices.turn)))

    return stamped
