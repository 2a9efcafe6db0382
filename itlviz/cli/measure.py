"""`itlviz measure`: a table's entropies and pairwise mutual information, in its own units."""

import argparse
import csv
import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from itlviz.limits import MAX_MEASURED_PAIR_COLUMNS, MAX_MEASURED_WIDE_ROWS, InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("measure", help="print a table's entropies and pairwise mutual information")
    parser.add_argument("file", help="CSV, TSV, padded text, XLSX or NPY")
    parser.add_argument("--columns", metavar="A,B", help="default: every column of varying numbers")
    parser.add_argument(
        "--sigma",
        default="silverman",
        metavar="S",
        help="a number, one per column (0.3,5), silverman (the default) or ml",
    )
    parser.add_argument(
        "--decimal", choices=("auto", "point", "comma"), default="auto", help="the decimal mark"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    result = _measure(options)
    print(json.dumps(result, indent=2) if options.json else _as_text(result))


def _measure(options: argparse.Namespace) -> dict[str, Any]:
    import numpy as np

    from itlviz.criteria import choose_sigma, quadratic_mi, renyi_entropy, shannon_entropy
    from itlviz.data.tables import read_table

    table = read_table(Path(options.file), decimal=options.decimal)
    notes = list(table.notes)
    if options.columns:
        selection = table.select(next(csv.reader([options.columns], skipinitialspace=True)))
    else:
        selection = table.select(table.variables)
        notes += [
            f"Left out {each.name} ({each.kind})."
            for each in table.columns
            if each.name not in selection.names
        ]
    values, names = selection.values, selection.names
    if selection.dropped:
        notes.append(f"Left out {selection.dropped:,} of {table.rows:,} rows for missing values.")
    if len(names) > 3 and len(values) > MAX_MEASURED_WIDE_ROWS:
        notes.append(
            f"Used {MAX_MEASURED_WIDE_ROWS:,} rows drawn at random from {len(values):,}. "
            "With at most three --columns, all are used."
        )
        values = np.random.default_rng(0).choice(values, MAX_MEASURED_WIDE_ROWS, replace=False)
    if len(names) > MAX_MEASURED_PAIR_COLUMNS:
        notes.append(f"Pairs are among the first {MAX_MEASURED_PAIR_COLUMNS} columns.")
    sigma = choose_sigma(values, _sigma(options.sigma))

    def entropies(columns: slice) -> dict[str, float]:
        return {
            "renyi_entropy": renyi_entropy(values[:, columns], sigma[columns]).value,
            "shannon_entropy": shannon_entropy(values[:, columns], sigma[columns]).value,
        }

    def dependence(pair: list[int]) -> dict[str, Any]:
        samples = values[:, pair]
        qmi = quadratic_mi(samples, sigma[pair])
        # Dividing by σ keeps the squares of very large or small units finite.
        pearson = np.asarray(np.corrcoef((samples / sigma[pair]).T))[0, 1]
        return {"columns": [names[k] for k in pair], "qmi_cs": qmi.cs, "qmi_ed": qmi.ed, "pearson": pearson}

    paired = range(min(len(names), MAX_MEASURED_PAIR_COLUMNS))
    return {
        "rows": len(values),
        "columns": names,
        "sigma": sigma.tolist(),
        **entropies(slice(None)),
        "marginals": [{"column": name, **entropies(slice(k, k + 1))} for k, name in enumerate(names)],
        "pairs": [dependence(list(pair)) for pair in combinations(paired, 2)],
        "notes": notes,
    }


def _sigma(text: str) -> Any:
    if text in ("silverman", "ml"):
        return text
    try:
        sizes = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError("--sigma must be a number, one number per column, silverman or ml.") from None
    if 0 in sizes[:-1]:
        raise InputError("--sigma must be above zero. Write 0.5 with a point: commas separate the columns.")
    return sizes if len(sizes) > 1 else sizes[0]


def _as_text(result: dict[str, Any]) -> str:
    entropies = [
        [each["column"], sigma, each["renyi_entropy"], each["shannon_entropy"]]
        for each, sigma in zip(result["marginals"], result["sigma"], strict=True)
    ]
    if len(entropies) > 1:
        entropies.append(["all together", "", result["renyi_entropy"], result["shannon_entropy"]])
    pairs = [
        [" and ".join(each["columns"]), each["qmi_cs"], each["qmi_ed"], each["pearson"]]
        for each in result["pairs"]
    ]
    blocks = [
        f"{result['rows']:,} rows. Entropies are in nats, in the file's own units.",
        _aligned(["column", "sigma", "Renyi quadratic", "Shannon (leave one out)"], entropies),
        _aligned(["pair", "CS-QMI", "ED-QMI", "Pearson's r"], pairs) if pairs else "",
        "\n".join(result["notes"]),
    ]
    return "\n\n".join(block for block in blocks if block)


def _aligned(heading: list[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [heading, *([cell if isinstance(cell, str) else f"{cell:.5g}" for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )
