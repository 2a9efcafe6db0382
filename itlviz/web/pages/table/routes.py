"""The page's own routes. Unlike a callback, they can report progress, a question or a lost upload."""

from typing import Any

from flask import Blueprint, Response, jsonify, request

from itlviz.data.example_table import example_table
from itlviz.data.table_options import Options
from itlviz.experiments.shared.edits import Strict
from itlviz.experiments.shared.sheets import as_csv
from itlviz.web.backend import Backend, parse_request
from itlviz.web.jobs import Pending
from itlviz.web.pages.table.study import Choices, Name, opened, ranking_of, ranking_sheet


class OptionEdit(Strict):
    """What was typed or chosen for an option. A kind is `about` a column."""

    reading: str
    option: str
    value: str
    about: Name = ""

    def applied(self) -> Options:
        options = Options.parse(self.reading)
        value: Any = self.value
        match self.option:
            case "skip row" | "keep row":
                row = Options().changed(header=value).header or 0
                return options.with_row(row, keep=self.option == "keep row")
            case "kinds":
                value = {name: kind for name, kind in {**options.kinds, self.about: value}.items() if kind}
            case "missing" | "real":
                value = value.split(";")
            case "quotes" | "row_names":
                value = {"yes": True, "no": False}.get(value, value)
        return options.changed(**{self.option: value})


def table_routes(backend: Backend) -> Blueprint:
    routes = Blueprint("table", __name__)

    @routes.get("/api/table/example")
    def example() -> Response:
        return Response(example_table(), mimetype="text/csv")

    @routes.post("/api/table/reading")
    def edit_reading() -> Response:
        return jsonify(reading=parse_request(OptionEdit, request.get_data()).applied().text)

    @routes.post("/api/table/ranking")
    def rank() -> tuple[Response, int]:
        try:
            ranking_of(backend, *opened(backend, parse_request(Choices, request.get_data())))
        except Pending as progress:
            return jsonify(waiting=str(progress)), 202
        return jsonify(waiting=""), 200

    @routes.post("/api/table/ranking.csv")
    def download() -> Response:
        table, choices = opened(backend, parse_request(Choices, request.get_data()))
        sheet = ranking_sheet(ranking_of(backend, table, choices), choices)
        return Response(as_csv(sheet), mimetype="text/csv")

    return routes
