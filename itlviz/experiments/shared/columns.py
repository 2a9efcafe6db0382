"""Which of a table's columns to begin with, until the user chooses."""

import re
from collections.abc import Iterable

from itlviz.data.tables import Table
from itlviz.limits import MAX_CLASSES

_TARGET_NAME = re.compile(r"(?i)class|label|target|outcome|species|diagnosis")


def first_classes(table: Table, numbers: Iterable[str] = ()) -> str:
    """The column that sorts most rows into a few classes: one so named, else of text, else of `numbers`."""
    filled = {column.name: column.kind for column in table.columns if 2 * column.missing <= table.rows}
    named = filter(_TARGET_NAME.fullmatch, filled)
    texts = (name for name, kind in filled.items() if kind == "label")
    most = min(MAX_CLASSES, table.rows // 2)
    return next((name for name in (*named, *texts, *numbers) if 2 <= len(table.labels(name)[1]) <= most), "")
