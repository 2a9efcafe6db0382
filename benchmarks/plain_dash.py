"""A bare Dash page on the same kind of server: the least that a page can cost."""

import logging
import threading

import waitress
from dash import Dash, html


def plain_dash(*children):
    """The app and its address. It serves until the benchmark ends."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = Dash(__name__, include_assets_files=False, update_title=None)
    app.layout = html.Div(list(children))
    server = waitress.create_server(app.server, host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    return app, f"http://127.0.0.1:{server.effective_port}"
