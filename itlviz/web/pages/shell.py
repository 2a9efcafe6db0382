"""What surrounds every page: the document, the top bar and the address."""

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.web.pages.buttons import action, menu
from itlviz.web.pages.controls import aria

# Dash's own has no language, which screen readers need.
DOCUMENT = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>{%favicon%}{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def shell() -> Component:
    menus = [menu("share"), menu("export"), action("present"), menu("help"), action("theme")]
    return html.Div(
        [
            dcc.Location(id="address"),
            html.Header(
                [
                    html.H1("itlviz"),
                    html.Nav(id="navigation", **aria(label="Pages")),
                    html.Div(menus, className="menus"),
                ]
            ),
            html.Div(id="page"),
            # Dash loads Plotly, which also draws the stage's axes, once a graph exists.
            html.Div(dcc.Graph(), hidden=True),
        ],
        className="app",
    )
