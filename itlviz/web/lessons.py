"""The lessons' pages."""

from dash import Dash, html
from dash.development.base_component import Component

from itlviz.web.backend import Backend

LESSONS_PATH = "/lessons"


class LessonPages:
    def __init__(self, app: Dash, backend: Backend) -> None:
        self._app, self._backend = app, backend

    def page(self, path: str) -> Component | None:
        """The page at `path`, which starts with `LESSONS_PATH`, if there is one."""
        return html.Main() if path == LESSONS_PATH else None
