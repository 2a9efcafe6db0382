"""The browser's own lists, which stay quick by the hundred and suit phones."""

import json
from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from itlviz.web.pages.controls import aria, data


def select(label: str, options: Mapping[str, str], value: str, **marks: str) -> Component:
    """The page's script knows it by its `marks`. It also fills it, as Dash's lists have no `value`."""
    content = data(options=json.dumps(list(options.items())), value=value, **marks)
    return html.Select(disable_n_clicks=True, **aria(label=label), **content)


def labelled(label: str, widget: Component, help: str = "") -> Component:
    return html.Label([html.Span(label), widget], title=help, disable_n_clicks=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
