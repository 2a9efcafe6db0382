"""The page's frame. Callbacks fill its parts, and assets/player/table/ takes the input."""

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.data.example_table import EXAMPLE_NAME
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.lab import UPLOAD_LIMITS

TABLE_PATH = "/table"
# Each part is drawn by one callback, from the choices in the store "<part>-choices".
PARTS = ("sheet", "roles", "ranking", "pair")


def table_page(root: str) -> Component:
    def part(name: str) -> Component:
        return html.Div(id=f"table-{name}", **data(part=name))

    heading = [
        html.Div([html.H2(id="table-name"), html.P(id="table-hint")], className="file"),
        html.P(id="table-uploading", role="status"),
        html.Button("Show the example", hidden=True, **data(press="example")),
        html.Button("Back to your table", hidden=True, **data(press="own")),
        html.Button(
            "Open your table", className="primary", title="CSV, text, XLSX or NPY", **data(press="open")
        ),
    ]
    progress = [
        html.Progress(max=100, **aria(label="Measured so far")),
        html.P(role="status"),
        html.Button("Cancel", **data(press="cancel")),
        html.Button("Try again", hidden=True, **data(press="again")),
    ]
    problem = [html.P(className="message", role="alert"), html.Div(className="answers")]
    spec = {"root": root, "example": EXAMPLE_NAME, "uploadLimits": UPLOAD_LIMITS}
    return html.Main(
        [
            html.Section(
                [
                    html.Div(heading, className="heading"),
                    html.P(id="table-refusal", className="message", role="alert"),
                    html.Div(problem, id="table-problem", hidden=True),
                    part("sheet"),
                ],
                **aria(label="The table as it was read"),
            ),
            html.Section(
                [
                    part("roles"),
                    html.Div(progress, id="table-progress", hidden=True),
                    html.Div([part("ranking"), part("pair")], className="findings"),
                ],
                **aria(label="Which columns go together"),
            ),
            dcc.Store(id="table-spec", data=spec),
            *(dcc.Store(id=f"{name}-choices") for name in PARTS),
        ],
        id="table-page",
        className="table-page",
        key="table",
    )
