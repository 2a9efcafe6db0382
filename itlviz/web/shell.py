"""What surrounds every page: the top bar and the address."""

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.web.controls import data

# Each opens the page's dialog of that name.
MENUS = {
    "share": ("Share", "A link, a QR code or a scene file"),
    "export": ("Export", "Pictures, a film, the numbers or a Python script"),
}


def shell() -> Component:
    menus = [html.Button(label, title=help, **data(open=name)) for name, (label, help) in MENUS.items()]
    return html.Div(
        [
            dcc.Location(id="address"),
            html.Header([html.H1("itlviz"), html.Nav(id="navigation"), html.Div(menus, className="menus")]),
            html.Div(id="page"),
            # Dash loads Plotly, which also draws the stage's axes, once a graph exists.
            html.Div(dcc.Graph(), hidden=True),
        ],
        className="app",
    )
