"""`itlviz serve`: the app."""

import argparse
from typing import Any


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("serve", help="open the app (the default)")
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (default: this computer only)")
    parser.add_argument("--port", type=int, default=8050, help="default: 8050; 0 takes any free port")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from itlviz.web.application import create_app, serve

    serve(create_app().server, options.host, options.port, open_browser=not options.no_browser)
