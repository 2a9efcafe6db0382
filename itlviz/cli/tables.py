"""The options of the commands that read a table."""

import argparse
import csv


def add_table_options(parser: argparse.ArgumentParser, usual_columns: str) -> None:
    parser.add_argument("--columns", type=_names, default=[], metavar="A,B", help=f"default: {usual_columns}")
    parser.add_argument(
        "--decimal", choices=("auto", "point", "comma"), default="auto", help="a table's decimal mark"
    )


def _names(text: str) -> list[str]:
    return [name for line in csv.reader(text.splitlines(), skipinitialspace=True) for name in line]
