"""From a file or pasted text to a table. The content decides the format."""

import re
from pathlib import Path
from typing import Any, get_args

from itlviz.data.files import load_bytes
from itlviz.data.table_options import Options
from itlviz.data.tables.arrays import read_array
from itlviz.data.tables.cells import DecimalMark
from itlviz.data.tables.columns import understand_columns
from itlviz.data.tables.delimited import split_cells
from itlviz.data.tables.layout import find_table
from itlviz.data.tables.regular import read_regular
from itlviz.data.tables.separators import choose_separator
from itlviz.data.tables.summaries import summary_rows
from itlviz.data.tables.table import Table
from itlviz.data.tables.text import as_text
from itlviz.data.tables.workbook import read_workbook
from itlviz.limits import MAX_TABLE_BYTES, InputError


def read_table(
    source: bytes | str | Path, options: Options | None = None, /, *, decimal: Any = "auto"
) -> Table:
    """Read CSV, TSV, padded text, pasted cells, XLSX or NPY.

    A `Path` is opened. A `str` is always the table's own text, so nothing pasted can name a file.

    >>> read_table("x;y\\n1,5;2\\n2,5;4\\n").numbers("x")
    array([1.5, 2.5])
    """
    decimal = (options and options.decimal) or decimal
    if decimal not in get_args(DecimalMark):
        raise InputError("The decimal mark must be auto, point or comma.", setting="decimal")
    if isinstance(source, str) and re.fullmatch(r".*\.[A-Za-z]{3,4}", source):
        raise InputError("Text is read as the table itself. To open a file, give a pathlib.Path.")
    source = source.encode(errors="replace") if isinstance(source, str) else source
    data = load_bytes(source, "The file", MAX_TABLE_BYTES)
    if data.startswith(b"\x93NUMPY"):
        return Table(*read_array(data))
    if data.startswith(b"PK\x03\x04"):
        grid = read_workbook(data)
    elif regular := read_regular(data, decimal):
        return regular
    else:
        text = as_text(data)
        grid = split_cells(text, choose_separator(text, decimal))
    header, body = find_table(grid)
    contents, notes = understand_columns(header, body, decimal)
    if count := summary_rows(each.values for each in contents):
        note = f"The columns' sums or other statistics were skipped from row {body.row_numbers[-count]}."
        body = body[:-count].noting(note)
        contents, notes = understand_columns(header, body, decimal)
    return Table(contents, notes)
