"""What leaves the app: links, scene files and exports."""

from flask import Blueprint

from itlviz.web.backend import Backend
from itlviz.web.outputs.exports import export_routes
from itlviz.web.outputs.sharing import sharing_routes


def output_routes(backend: Backend) -> Blueprint:
    routes = Blueprint("outputs", __name__)
    routes.register_blueprint(sharing_routes(backend))
    routes.register_blueprint(export_routes(backend))
    return routes
