"""Builds the Dash app."""

import mimetypes
from pathlib import Path

from dash import Dash
from flask import Flask

from itlviz.limits import MAX_REQUEST_BYTES
from itlviz.web.backend import Backend
from itlviz.web.config import Config, load_config
from itlviz.web.hosting.admission import admit_in_turn
from itlviz.web.hosting.compression import compress_replies
from itlviz.web.hosting.headers import send_headers
from itlviz.web.hosting.logs import log_requests
from itlviz.web.outputs import output_routes
from itlviz.web.pages.callbacks import Callbacks
from itlviz.web.pages.shell import DOCUMENT, shell
from itlviz.web.pages.table import table_routes
from itlviz.web.routes import api_routes

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def create_app(config: Config | None = None) -> Dash:
    # Some Windows registries call .js plain text, and browsers then refuse modules.
    mimetypes.add_type("text/javascript", ".js")
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    config = config or load_config()
    backend = Backend(server, config)
    # Replies pass these in reverse, so a request's turn is over before it is compressed.
    log_requests(server, backend.shelves)
    compress_replies(server)
    admit_in_turn(server, backend.turns)
    server.register_blueprint(api_routes(backend))
    server.register_blueprint(output_routes(backend))
    server.register_blueprint(table_routes(backend))
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash's annotation omits the Flask app that it documents.
        title="itlviz",
        update_title=None,
        routes_pathname_prefix="/",
        requests_pathname_prefix=config.path_prefix,
        assets_folder=str(ASSETS),
        assets_path_ignore=["player"],
        suppress_callback_exceptions=True,
        shared_storage=None,
    )
    app.index_string, app.layout = DOCUMENT, shell()
    server.extensions["itlviz"] = backend, Callbacks(app, backend)
    send_headers(app, config)
    backend.warm_up_in_background()
    return app
