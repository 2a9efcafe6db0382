"""Tables that a user can download."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from itlviz.data.names import unique_names
from itlviz.data.units import Units
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

if TYPE_CHECKING:  # polars loads only for a run that has a table.
    from itlviz.data.tables import Table

# Columns by name. A list of pairs, because a user's column may share its name with one of ours.
Sheet = list[tuple[str, Iterable[object]]]
# A signed number, such as the class -1, is no formula.
_FORMULA = re.compile(r"\s*(?![-+][0-9.]+\Z)[-+=@]")


def curves_sheet(curves: Mapping[str, FloatArray], step: int) -> Sheet:
    return [("step", range(step + 1)), *curves.items()]


def particles_sheet(points: FloatArray, forces: FloatArray | None, units: Units, rows: IntArray) -> Sheet:
    """A force is a slope of the criterion, so in a column's own units it is divided by the scale."""
    slopes = np.full_like(points, np.nan) if forces is None else forces / units.scale
    return [
        ("particle", range(1, len(points) + 1)),
        *([("row", [*rows.tolist(), *[""] * (len(points) - len(rows))])] if len(rows) else []),
        *zip(units.names, units.from_stage(points).T, strict=True),
        *zip((f"force on {name}" for name in units.names), slopes.T, strict=True),
    ]


def with_identifiers(sheet: Sheet, table: "Table") -> Sheet:
    """A sheet with the column "row", followed by the identifiers, labels and times of those rows."""
    columns = [(name, each if isinstance(each, np.ndarray) else list(each)) for name, each in sheet]
    numbers = next(each for name, each in columns if name == "row")
    # Painted points come last, and have no row.
    known = np.array([number for number in numbers if number != ""], np.intp)
    added: Sheet = []
    for name, cells in table.carried(known):
        namesakes = (np.asarray(each) for other, each in columns if other == name)
        if not any(each.dtype.kind == "f" or each.tolist() == cells for each in namesakes):
            added.append((name, [*cells, *[""] * (len(numbers) - len(known))]))
    return [*columns, *added]


def as_csv(sheet: Sheet) -> bytes:
    """With a byte-order mark, without which Excel misreads accents. Numbers keep every digit."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, unique_names(name for name, _ in sheet)))
    columns = (values.tolist() if isinstance(values, np.ndarray) else values for _, values in sheet)
    writer.writerows(zip(*(map(_cell, values) for values in columns), strict=True))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value != value else value
