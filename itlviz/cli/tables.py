"""The options of the commands that read a table."""

import argparse
import csv
import shlex

from itlviz.data.table_options import CHOICES, Options, Question


def add_table_options(parser: argparse.ArgumentParser, usual_columns: str) -> None:
    parser.add_argument(
        "--columns", type=column_names, default=[], metavar="A,B", help=f"default: {usual_columns}"
    )
    add = parser.add_argument_group("reading a table", "Each overrules what the file suggests.").add_argument
    switch = argparse.BooleanOptionalAction
    add("--separator", metavar="NAME", help=", ".join(CHOICES["separator"]))
    add("--decimal", choices=("auto", *CHOICES["decimal"]), default="auto", help="the decimal mark")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--quotes", action=switch, help='whether " encloses cells')
    add("--header", metavar="ROW", help="the row of names, or 0 for none")
    add("--row-names", action=switch, help="whether a header that is one name short lacks the first")
    add("--skip", action="append", metavar="ROWS", help="rows that are not data, as in 3,32-34")
    add("--keep", action="append", metavar="ROWS", help="rows that are data")
    add("--missing", action="append", metavar="[COLUMN=]CODE", help="a value that means missing")
    add("--real", action="append", metavar="[COLUMN=]CODE", help="a value that does not")
    add("--kind", action="append", dest="kinds", metavar="COLUMN=KIND", help=", ".join(CHOICES["kinds"]))


def table_options(arguments: argparse.Namespace) -> Options:
    values = {name: getattr(arguments, name) for name in vars(Options())}
    values["kinds"] = dict(entry.rpartition("=")[::2] for entry in arguments.kinds or ())
    return Options().changed(**values)


def as_flags(question: Question, arguments: argparse.Namespace) -> str:
    """The question, with what to add to this command for each answer. `run` takes them as a setting."""
    lines = [question.cause]
    for answer in question.answers:
        setting = f"--set {shlex.quote(f'{question.setting}={answer.options.text}')}"
        lines.append(f"  {answer.label}: add {answer.flags if 'kinds' in arguments else setting}")
    return "\n".join(lines)


def column_names(text: str) -> list[str]:
    return [name for line in csv.reader(text.splitlines(), skipinitialspace=True) for name in line]
