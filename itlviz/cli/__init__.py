"""The `itlviz` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
import io
import sys
from collections.abc import Sequence

from itlviz.cli import lessons, measure, run, separate, serve, worker
from itlviz.cli.tables import as_flags
from itlviz.data.table_options import Question
from itlviz.limits import InputError

COMMANDS = (serve, measure, separate, run, lessons, worker)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show σ.
    parser = argparse.ArgumentParser(
        prog="itlviz", description="Information-theoretic learning, made visible."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.add_parser(commands)
    options = parser.parse_args(arguments)
    try:
        options.command(options)
    except InputError as error:
        message = as_flags(error, options) if isinstance(error, Question) else error
        print(f"itlviz: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
