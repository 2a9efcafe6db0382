"""Which of a table's columns to begin with, until the user chooses."""

from collections.abc import Iterable

import numpy as np

from itlviz.data.tables import Table
from itlviz.data.tables.cells import listed
from itlviz.limits import MAX_CLASSES

_MOST_CODES, _ROWS_SEEN = 4, 2_000


def first_classes(table: Table, numbers: Iterable[str] = ()) -> str:
    """The first column of text, or else of these `numbers`, that sorts the rows into a few classes."""
    texts = (column.name for column in table.columns if column.kind == "label")
    most = min(MAX_CLASSES, table.rows // 2)
    return next((name for name in (*texts, *numbers) if 2 <= len(table.labels(name)[1]) <= most), "")


def without_codes(table: Table, names: list[str], least: int) -> tuple[list[str], list[str]]:
    """The columns that hold measurements, if there are at `least` so many, and a note on the others.

    The gaps between a few codes, such as years, would outdo any structure in the measurements.
    """
    some = slice(None, None, 1 + table.rows // _ROWS_SEEN)
    coded = [name for name in names if len(np.unique(table.numbers(name)[some])) <= _MOST_CODES]
    if not coded or len(names) - len(coded) < least:
        return names, []
    note = f"Left out for having few distinct values: {listed(coded, 4)}."
    return [name for name in names if name not in coded], [note]
