"""`itlviz measure`: which columns of a table depend on each other, and their entropies."""

import argparse
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from itlviz.cli.tables import add_table_options, column_names, table_options
from itlviz.limits import InputError

_PAIRS_PRINTED = 50


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("measure", help="rank a table's pairs of columns by mutual information")
    parser.add_argument("file", help="CSV, TSV, padded text, XLSX or NPY")
    add_table_options(parser, "every column of varying numbers or labels")
    parser.add_argument(
        "--target", metavar="NAME", help="rank the other columns by what they tell of this one"
    )
    parser.add_argument("--given", type=column_names, default=[], metavar="A,B", help="columns to hold fixed")
    parser.add_argument(
        "--sigma",
        metavar="S",
        help="use Parzen's formulas for the entropies and QMI with this window: "
        "a number, one per column of numbers (0.3,5), silverman or ml",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from itlviz.data.tables import read_table

    sigma = _sigma(options.sigma)
    table = read_table(Path(options.file), table_options(options))
    # The table knows each name's exact spelling.
    asked = [options.target, *options.given]
    target, *given = (name and table.select([name], labels=True, gaps=True).names[0] for name in asked)
    chosen = list(dict.fromkeys(filter(None, [target, *given])))
    others = [name for name in dict.fromkeys(options.columns) if name not in (*asked, *chosen)]
    selection = table.select(others if options.columns else None, also=chosen, labels=True, gaps=True)
    # Bad input is refused before Numba, which is slow to import.
    from itlviz.cli.measurements import measure_table

    result = measure_table(
        selection, sigma, target, given, most_with_qmi=None if options.json else _PAIRS_PRINTED
    )
    print(
        json.dumps(result, indent=2, allow_nan=False) if options.json else _as_text(result, sigma is not None)
    )


def _sigma(text: str | None) -> Any:
    if text is None or text in ("silverman", "auto", "ml"):
        return text
    try:
        sizes = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError("--sigma must be a number, one number per column, silverman or ml.") from None
    if 0 in sizes[:-1]:
        raise InputError("--sigma must be above zero. Write 0.5 with a point: commas separate the columns.")
    return sizes if len(sizes) > 1 else sizes[0]


def _as_text(result: dict[str, Any], by_formula: bool) -> str:
    blocks = [*_pairs_text(result), *_entropies_text(result, by_formula), "\n".join(result["notes"])]
    return "\n\n".join(block for block in blocks if block)


def _pairs_text(result: dict[str, Any]) -> list[str]:
    if not (pairs := result["pairs"]):
        return []
    shown, target = pairs[:_PAIRS_PRINTED], result["target"]
    title = "Mutual information" + f" with {target}" * bool(target) + " in nats, strongest first"
    title += f", given {', '.join(result['given'])}" * bool(result["given"])
    title += f". The p-values are corrected for {len(pairs):,} pairs." if len(pairs) > 1 else "."
    heading = [
        "column" if target else "pair",
        "information",
        "95% interval",
        "p",
        "rows",
        "Pearson's r",
        "CS-QMI",
    ]
    rows = [
        [
            pair["columns"][0] if target else " and ".join(pair["columns"]),
            f"{pair['mutual_information']:.3f}",
            _interval(pair["interval"]) + ("+" if pair["lower_bound"] else " "),
            ("<1e-6" if pair["p_value"] < 1e-6 else f"{pair['p_value']:.2g}")
            + ("*" if pair["serial"] else " "),
            f"{pair['rows']:,}",
            *(None if pair[key] is None else f"{pair[key]:.3f}" for key in ("pearson", "qmi_cs")),
        ]
        for pair in shown
    ]
    remarks = {
        "+ May be a lower bound: the rows are too few to show all of the dependence.": any(
            pair["lower_bound"] for pair in shown
        ),
        "* Both columns follow the order of the rows. If the rows are a time series, p is too small.": any(
            pair["serial"] for pair in shown
        ),
        "Pearson's r and CS-QMI hold nothing fixed.": result["given"],
        f"--json lists the other {len(pairs) - len(shown):,} pairs.": len(pairs) > len(shown),
    }
    return [
        title,
        "\n".join([_aligned(heading, rows), *(text for text, applies in remarks.items() if applies)]),
    ]


def _entropies_text(result: dict[str, Any], by_formula: bool) -> list[str]:
    entries = [*zip(result["marginals"], result["sigma"], strict=True)]
    if sum(each["kind"] == "number" for each in result["marginals"]) > 1 and result["rows"]:
        entries.append(({**result, "column": "all numbers together"}, None))
    rows = [
        [
            each["column"],
            f"{each['rows']:,}",
            each["shannon_entropy"],
            each["interval"] and _interval(each["interval"]) + ("?" if each["upper_bound"] else " "),
            each["renyi_entropy"],
            sigma,
        ]
        for each, sigma in entries
    ]
    shannon = "Shannon (leave one out)" if by_formula else "Shannon"
    table = _aligned(["column", "rows", shannon, "95% interval", "Renyi quadratic", "sigma"], rows)
    bounded = "\n? May be an upper bound: structure can hide between the rows."
    return [
        "Entropy in nats, in the file's own units.",
        table + bounded * any(each["upper_bound"] for each, _ in entries),
    ]


def _interval(ends: Sequence[float | None]) -> str:
    low, high = -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
    return f"{low:.3f} to {high:.3f}"


def _aligned(heading: list[str], rows: Sequence[Sequence[Any]]) -> str:
    def text(cell: str | float | None) -> str:
        return "-" if cell is None else cell if isinstance(cell, str) else f"{cell:.5g}"

    cells = [heading, *(list(map(text, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )
