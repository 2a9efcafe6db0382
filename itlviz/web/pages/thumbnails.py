"""The pictures of the gallery and the lessons, which `scripts/make_pictures.py` takes in each theme."""

from dash import Dash, html
from dash.development.base_component import Component

THEMES = ("light", "dark")


def thumbnail_path(name: str, theme: str) -> str:
    return f"thumbnails/{theme}/{name}.webp"


def thumbnails(app: Dash, name: str) -> list[Component]:
    """The style sheet shows the one of the current theme."""
    return [
        html.Img(src=app.get_asset_url(thumbnail_path(name, theme)), alt="", className=theme)
        for theme in THEMES
    ]
