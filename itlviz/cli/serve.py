"""`itlviz serve`: the app."""

import argparse
from typing import Any


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("serve", help="open the app (the default)")
    parser.add_argument("--host", help="default: this computer only; 0.0.0.0 lets a class in")
    parser.add_argument("--port", type=int, help="default: 8050; 0 takes any free port")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from itlviz.web.application import create_app
    from itlviz.web.config import load_config
    from itlviz.web.hosting.listener import serve
    from itlviz.web.hosting.logs import start_log

    given = {name: value for name in ("host", "port") if (value := getattr(options, name)) is not None}
    config = load_config(**given)
    start_log(config)
    serve(create_app(config).server, open_browser=not options.no_browser)
