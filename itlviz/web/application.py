"""Builds the Dash app and serves it."""

import logging
import mimetypes
import webbrowser
from pathlib import Path

import waitress
from dash import Dash
from flask import Flask

from itlviz.limits import MAX_AUDIO_BYTES, MAX_REQUEST_BYTES, InputError
from itlviz.web.backend import Backend
from itlviz.web.callbacks import Callbacks
from itlviz.web.config import Config
from itlviz.web.outputs import output_routes
from itlviz.web.routes import api_routes
from itlviz.web.shell import shell

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def create_app(config: Config | None = None) -> Dash:
    # Some Windows registries call .js plain text, and browsers then refuse modules.
    mimetypes.add_type("text/javascript", ".js")
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    backend = Backend(server, config or Config())
    server.register_blueprint(api_routes(backend))
    server.register_blueprint(output_routes(backend))
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash's annotation omits the Flask app that it documents.
        title="itlviz",
        update_title=None,
        assets_folder=str(ASSETS),
        assets_path_ignore=["player"],
        suppress_callback_exceptions=True,
        shared_storage=None,
    )
    app.layout = shell()
    server.extensions["itlviz"] = backend, Callbacks(app, backend)
    backend.warm_up_in_background()
    return app


def serve(server: Flask, host: str, port: int, open_browser: bool) -> None:
    # Every page load queues a few requests; that is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        listener = waitress.create_server(
            server,
            host=host,
            port=port,
            threads=8,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=2 * MAX_AUDIO_BYTES,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error}. Try another --port or --host."
        ) from None
    bound_port = getattr(listener, "effective_port", port)
    address = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{bound_port}/"
    print(f"itlviz is at {address} (Ctrl+C stops it)", flush=True)
    if open_browser:
        webbrowser.open(address)
    listener.run()
