"""The frame that every dialog shares."""

from dash import html
from dash.development.base_component import Component

from itlviz.web.pages.controls import aria, data


def dialog(name: str, title: str, children: list[Component]) -> Component:
    """Any button with `data-open=name` opens it."""
    close = html.Button("Close", title="Back to the page (Esc)", **data(close=name))
    heading = html.Div([html.H2(title), close], className="dialog-heading")
    return html.Dialog([heading, *children], id=f"{name}-dialog", **aria(label=title))
