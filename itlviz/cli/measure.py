"""`itlviz measure`: a table's entropies and pairwise mutual information, in its own units."""

import argparse
import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from itlviz.cli.tables import add_table_options
from itlviz.limits import MAX_FAST_DIMENSIONS, MAX_MEASURED_PAIR_COLUMNS, MAX_MEASURED_WIDE_ROWS, InputError

if TYPE_CHECKING:
    from itlviz.kernels import FloatArray


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("measure", help="print a table's entropies and pairwise mutual information")
    parser.add_argument("file", help="CSV, TSV, padded text, XLSX or NPY")
    add_table_options(parser, "every column of varying numbers")
    parser.add_argument(
        "--sigma",
        default="silverman",
        metavar="S",
        help="a number, one per column (0.3,5), silverman (the default) or ml",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    result = _measure(options)
    print(json.dumps(result, indent=2) if options.json else _as_text(result))


def _choose_rows(options: argparse.Namespace) -> tuple["FloatArray", tuple[str, ...], list[str]]:
    """The values to measure, their columns' names, and notes on what was left out."""
    import numpy as np

    from itlviz.data.tables import read_table

    table = read_table(Path(options.file), decimal=options.decimal)
    notes = list(table.notes)
    if options.columns:
        selection = table.select(options.columns)
    else:
        selection = table.select(table.variables)
        others = (each for each in table.columns if each.kind in ("row number", "label", "date", "empty"))
        notes += [*table.left_out_notes, *(f"Left out {each.name} ({each.kind})." for each in others)]
    values, names = selection.values, selection.names
    notes += selection.notes
    if len(names) > MAX_FAST_DIMENSIONS and len(values) > MAX_MEASURED_WIDE_ROWS:
        notes.append(
            f"Used {MAX_MEASURED_WIDE_ROWS:,} rows drawn at random from {len(values):,}. "
            f"With at most {MAX_FAST_DIMENSIONS} --columns, all are used."
        )
        values = np.random.default_rng(0).choice(values, MAX_MEASURED_WIDE_ROWS, replace=False)
    if len(names) > MAX_MEASURED_PAIR_COLUMNS:
        notes.append(f"Pairs are among the first {MAX_MEASURED_PAIR_COLUMNS} columns.")
    if len(values) == 1:
        notes.append("One row has no Shannon entropy, which leaves each row out, and no correlation.")
    return values, names, notes


def _measure(options: argparse.Namespace) -> dict[str, Any]:
    # Bad input is refused before Numba, which is slow to import.
    asked = _sigma(options.sigma)
    values, names, notes = _choose_rows(options)
    import numpy as np

    from itlviz.criteria import choose_sigma, quadratic_mi, renyi_entropy, shannon_entropy

    sigma, several = choose_sigma(values, asked), len(values) > 1
    paired = min(len(names), MAX_MEASURED_PAIR_COLUMNS)
    # Dividing by σ keeps the squares of very large or small units finite.
    pearson = np.atleast_2d(np.corrcoef((values[:, :paired] / sigma[:paired]).T)) if several else None

    def entropies(columns: slice) -> dict[str, float | None]:
        samples = values[:, columns]
        return {
            "renyi_entropy": renyi_entropy(samples, sigma[columns]).value,
            "shannon_entropy": shannon_entropy(samples, sigma[columns]).value if several else None,
        }

    def dependence(first: int, second: int) -> dict[str, Any]:
        qmi = quadratic_mi(values[:, [first, second]], sigma[[first, second]])
        return {
            "columns": [names[first], names[second]],
            "qmi_cs": qmi.cs,
            "qmi_ed": qmi.ed,
            "pearson": None if pearson is None else pearson[first, second],
        }

    marginals = [entropies(slice(k, k + 1)) for k in range(len(names))]
    return {
        "rows": len(values),
        "columns": names,
        "sigma": sigma.tolist(),
        **(entropies(slice(None)) if len(names) > 1 else marginals[0]),
        "marginals": [{"column": name, **each} for name, each in zip(names, marginals, strict=True)],
        "pairs": [dependence(*pair) for pair in combinations(range(paired), 2)],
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
    def text(cell: str | float | None) -> str:
        return "-" if cell is None else cell if isinstance(cell, str) else f"{cell:.5g}"

    cells = [heading, *(list(map(text, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )
