"""From a file or pasted text to a table. The content decides the format."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from itlviz.data.files import load_bytes
from itlviz.data.names import unique_names
from itlviz.data.table_options import SETTING, Options
from itlviz.data.tables.arrays import read_array
from itlviz.data.tables.cells import quote, tidy, write_numbers
from itlviz.data.tables.columns import describe_columns
from itlviz.data.tables.delimited import read_text
from itlviz.data.tables.findings import Findings, among
from itlviz.data.tables.grid import Grid
from itlviz.data.tables.layout import find_table
from itlviz.data.tables.numbers import Cells, read_numbers
from itlviz.data.tables.summaries import find_data_rows
from itlviz.data.tables.table import RawRow, Table
from itlviz.data.tables.workbook import read_workbook
from itlviz.limits import MAX_TABLE_BYTES, InputError

_FIRST_ROWS, _LAST_ROWS, _LONGEST_SHOWN = 12, 6, 200
_ARRAY = b"\x93NUMPY"


def read_table(source: bytes | str | Path, options: Options | None = None, /, **changes: Any) -> Table:
    """Read CSV, TSV, padded text, pasted cells, XLSX or NPY. The keywords are the fields of `Options`.

    A `Path` is opened. A `str` is always the table's own text, so nothing pasted can name a file.

    >>> read_table("x;y\\n1,5;2\\n2,5;-1\\n", missing=-1).numbers("x")
    array([1.5, 2.5])
    """
    given = Options().changed(**vars(options or Options()) | changes)
    if isinstance(source, str) and re.fullmatch(r".*\.[A-Za-z]{3,4}", source):
        raise InputError("Text is read as the table itself. To open a file, give a pathlib.Path.")
    source = source.encode(errors="replace") if isinstance(source, str) else source
    data = load_bytes(source, "The file", MAX_TABLE_BYTES)
    sheets: tuple[str, ...] = ()
    if data.startswith(_ARRAY):
        header, fields = read_array(data)
        found, names = Findings(given, given), unique_names(header)
        columns = [Cells(each) if isinstance(each, pl.Series) else Cells(None, each) for each in fields]
        rows = np.arange(1, len(fields[0]) + 1, dtype=np.int32)
        positions = list(range(len(names)))
        is_data, ends = ~among(rows, given.skip), _ends(len(rows))
        texts = (
            each[ends] if isinstance(each, pl.Series) else write_numbers(pl.Series(each[ends]))
            for each in fields
        )
        shown = pl.DataFrame(list(map(pl.Series.alias, texts, map(str, range(len(fields))))))
    else:
        grid = _read_grid(data, given)
        found, sheets, ends = Findings(given, grid.options), grid.sheets, _ends(len(grid))
        if sheets[1:]:
            found.notes.append(f"Of {len(sheets)} sheets, {quote(str(grid.options.sheet))} was read.")
        header, body = find_table(grid, found)
        names, rows, shown = unique_names(header), body.row_numbers, grid.cells[ends]
        positions = list(map(grid.cells.get_column_index, body.cells.columns))
        columns = read_numbers(names, body, found)
        is_data = find_data_rows(body, columns, found)
    if not is_data.any():
        raise InputError("Every row is skipped.", SETTING)
    if not is_data.all():
        columns, rows = [each.where(is_data) for each in columns], rows[is_data]
    found.notes += [f"Skipped as asked: row {given.skip[:60]}."] * bool(given.skip)
    described = describe_columns(dict(zip(names, columns, strict=True)), rows, found)
    described = [
        (replace(each, position=at), values) for (each, values), at in zip(described, positions, strict=True)
    ]
    roles = dict.fromkeys(np.intersect1d(rows[_ends(len(rows))], ends + 1).tolist(), "data")
    roles[found.used.header] = "header"
    return Table(described, rows, found, _raw_rows(shown, ends, roles, "skipped"), sheets)


def raw_rows(data: bytes, options: Options) -> tuple[RawRow, ...]:
    """The first and last rows of a file that `read_table` refuses, to choose other options by."""
    for each in (options, Options(separator="none")) * (not data.startswith(_ARRAY)):
        try:
            grid = _read_grid(data, each)
        except InputError:
            continue
        return _raw_rows(grid.cells[_ends(len(grid))], _ends(len(grid)), {}, "data")
    return ()


def _read_grid(data: bytes, given: Options) -> Grid:
    return read_workbook(data, given) if data.startswith(b"PK\x03\x04") else read_text(data, given)


def _ends(count: int) -> np.ndarray:
    return np.union1d(np.arange(min(count, _FIRST_ROWS)), np.arange(max(count - _LAST_ROWS, 0), count))


def _raw_rows(
    cells: pl.DataFrame, places: np.ndarray, roles: dict[Any, str], usual: str
) -> tuple[RawRow, ...]:
    return tuple(
        RawRow(
            place + 1, tuple(tidy((cell or "")[:_LONGEST_SHOWN]) for cell in row), roles.get(place + 1, usual)
        )
        for place, row in zip(places.tolist(), cells.rows(), strict=True)
    )
