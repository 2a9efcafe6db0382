"""The `itlviz` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import sys
from collections.abc import Sequence

from itlviz.limits import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except InputError as error:
        print(f"itlviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="itlviz", description="Information-theoretic learning, made visible."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="open the app (the default)")
    serve.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this computer only)"
    )
    serve.add_argument("--port", type=int, default=8050, help="default: 8050; 0 takes any free port")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.set_defaults(command=_serve)
    return parser


def _serve(options: argparse.Namespace) -> None:
    from itlviz.web.application import create_app, serve

    serve(create_app().server, options.host, options.port, open_browser=not options.no_browser)
