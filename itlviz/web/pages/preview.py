"""What was understood of an uploaded table, and an experiment's survey of its pairs of columns."""

import json

import numpy as np
from dash import html
from dash.development.base_component import Component
from plotly.colors import sample_colorscale

from itlviz.data.tables import Table
from itlviz.experiments.shared.picture import SIGNED_SHADES, Matrix
from itlviz.web.pages.controls import data

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 40


def table_preview(table: Table, used: list[str], matrices: list[Matrix]) -> list[Component]:
    columns = table.columns[:PREVIEW_COLUMNS]
    kinds = [column.kind + (f", {column.missing:,} missing" if column.missing else "") for column in columns]
    rows = [
        html.Tr([html.Th(column.name) for column in columns]),
        html.Tr([html.Td(kind) for kind in kinds], className="kinds"),
        *(html.Tr([html.Td(cell) for cell in row[:PREVIEW_COLUMNS]]) for row in table.preview(PREVIEW_ROWS)),
    ]
    remarks = [
        *_rows_used(table, used),
        *table.notes,
        *(column.problem for column in columns if column.problem),
    ]
    if len(table.columns) > PREVIEW_COLUMNS:
        remarks.append(f"The first {PREVIEW_COLUMNS} columns are shown.")
    survey = [
        html.H2("Every pair of columns. Click one to open it."),
        html.Div([_matrix(matrix) for matrix in matrices], className="matrices"),
    ]
    return [
        *(survey if matrices else []),
        html.H2(f"{table.rows:,} rows of {len(table.columns):,} columns"),
        html.Div(html.Table(html.Tbody(rows)), className="scrolls"),
        html.Ul([html.Li(remark) for remark in remarks]),
    ]


def _rows_used(table: Table, used: list[str]) -> list[str]:
    columns = [column for column in table.columns if column.name in used and not column.problem]
    if not columns:
        return []
    complete = np.ones(table.rows, bool)
    for column in (each for each in columns if each.missing):
        is_text = column.kind in ("label", "date", "empty")
        complete &= table.labels(column.name)[0] >= 0 if is_text else ~np.isnan(table.numbers(column.name))
    names, count = ", ".join(column.name for column in columns), int(complete.sum())
    return [f"In use: {names}. {count:,} rows have all of these, and {table.rows - count:,} lack a value."]


def _matrix(matrix: Matrix) -> Component:
    """The lower triangle, shaded by value."""
    names, values = matrix.names, matrix.values
    strongest = max(np.nanmax(np.abs(np.tril(values, -1))), matrix.strong)

    def cell(row: int, column: int) -> Component:
        value = values[row, column]
        if np.isnan(value):
            return html.Td("–")
        shade = sample_colorscale(list(SIGNED_SHADES), [0.5 + 0.5 * value / strongest])[0]
        pair = json.dumps({"x": names[column], "y": names[row]})
        title = f"{names[column]} and {names[row]}"
        return html.Td(
            html.Button(
                f"{round(value, 2) + 0.0:.2f}".replace("-", "−"),
                title=title,
                style={"background": shade},
                **data(change=pair),
            )
        )

    rows = [
        html.Tr([html.Th(names[row]), *(cell(row, column) for column in range(row))])
        for row in range(1, len(names))
    ]
    footer = html.Tr([html.Td(), *(html.Th(html.Span(name)) for name in names[:-1])], className="feet")
    return html.Table([html.Caption(matrix.title), html.Tbody([*rows, footer])], className="matrix")
