"""Where the table lies in a grid: titles, header, units, data and footer."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import quote, tidy_all
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid
from itlviz.data.tables.header import choose_header, header_names, is_numbered_header, is_numbered_level
from itlviz.data.tables.rows import Pattern, Row, resembles_number, sample_rows
from itlviz.limits import InputError

# Code fences and ruled lines come with tables copied from documents.
_DECORATION = r"^(```.*|\"?sep=.?|:?[-=_+]{3,}[-=_+ :]*)$"
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|avg|median)\W*")
# These are names and places too, so they mark a footer only beside a clearer word.
_STATISTIC = re.compile(r"(?i)(n|count|sd|sem?|std|st\.? ?dev|var|variance|min|max|minimum|maximum)\W*")
SUBTOTAL = r"(?i)(^| )(sub-?)?total *$"
_MOST_DETAILS = 30
_SAMPLE_CELLS = 40_000


def find_table(grid: Grid) -> tuple[list[str], Grid]:
    """The header's cells, empty where there is none, and the rows of data."""
    grid = _without_filler(grid)
    if not len(grid):
        raise InputError("The file is empty.")
    head = sample_rows(grid[: _sample_size(grid)])
    pattern = Pattern(head)
    start = _first_data_row(head, pattern)
    header, notes = choose_header(head[:start], pattern.filled)
    body = _without_remarks(grid[start:].noting(*notes), header, pattern)
    body = _without_subtotals(_without_footer(body, pattern))
    if not len(body):
        raise InputError("The table has no rows of data.")
    return header_names(header, body)


def _sample_size(grid: Grid) -> int:
    return min(SAMPLE_ROWS, max(_SAMPLE_CELLS // grid.cells.width, 20))


def _positions(mask: pl.Series) -> NDArray[np.intp]:
    return mask.arg_true().to_numpy().astype(np.intp)


def _numberless_rows(grid: Grid) -> NDArray[np.intp]:
    """The few rows that can be anything but data: those lacking a number in the most numeric column."""
    return _positions(min(grid.plain, key=pl.Series.null_count).is_null())


def _without_filler(grid: Grid) -> Grid:
    rows = _numberless_rows(grid)
    for column in grid.cells:
        if len(rows):
            cells = tidy_all(column.gather(rows))
            rows = rows[((cells == "") | cells.str.contains(_DECORATION)).to_numpy()]
    return grid.without(rows)


def _first_data_row(head: list[Row], pattern: Pattern) -> int:
    if not pattern.values:
        return next(index for index, row in enumerate(head) if row.filled >= pattern.filled) + 1
    data = [index for index, row in enumerate(head) if pattern.is_data(row)]
    if not data:
        return int(pattern.is_prose(head[0]) or bool(pattern.texts(head[0])))
    start = _after_details(head, data, pattern)
    while start and _continues_data(head, start - 1, pattern):
        start -= 1
    if start > 0 and head[start - 1].filled > 1:
        return start + is_numbered_level(head[start - 1], head[start:])
    return start + is_numbered_header(head[start:], list(pattern.values))


def _after_details(head: list[Row], data: list[int], pattern: Pattern) -> int:
    """Export details like "Samples,12" can pass for data, until a header follows an empty row or a remark."""
    start = data[0]
    has_header = start > 0 and pattern.is_header(head[start - 1])
    # Rows under a header of their own are a first table, which must not be skipped.
    for index in reversed(range(start + 1, data[min(1 if has_header else _MOST_DETAILS, len(data) - 1)])):
        row, above = head[index], head[index - 1]
        if pattern.is_header(row) and (row.number > above.number + 1 or above.filled == 1 < pattern.filled):
            return next(later for later in data if later > index)
    return start


def _continues_data(head: list[Row], index: int, pattern: Pattern) -> bool:
    """Whether a row above the first regular one is data too, with gaps or a slip."""
    row, texts = head[index], pattern.texts(head[index])
    has_header = any(above.filled >= max(row.filled, min(pattern.filled, 2)) for above in head[:index])
    if set(row.cells) <= {"-", ""} and index and pattern.is_header(head[index - 1]):
        return False  # the units of columns that have none
    if not pattern.is_prose(row):
        # With nothing above it, a row like "id,400,410" is the header.
        return has_header or all(map(resembles_number, texts))
    if not has_header or len(texts) != 1 or row.filled < pattern.filled:
        return has_header and not texts
    labels = [
        (column, cell) for column, cell in enumerate(row.cells) if cell and column not in pattern.values
    ]
    has_known_label = any(
        below.cells[column] == cell for below in head[index + 1 :] for column, cell in labels
    )
    return has_known_label or bool(re.search(r"[0-9][.,][0-9]|^[0-9]{2}", texts[0]))


def _without_remarks(body: Grid, header: Row | None, pattern: Pattern) -> Grid:
    """Drop comments among the data, and the header where joined files repeat it."""
    first, remarks = body.cells.to_series(), _positions(body.plain.to_series().is_null())
    if len(remarks):
        remarks = _positions(first.str.starts_with("#"))
        # A label like "# 5" or "#ff0000" is data.
        remarks = remarks[first.gather(remarks).str.contains(r"^# +[^0-9 ]|^# .* |^#$").to_numpy()]
    if header and pattern.texts(header) and len(repeats := _numberless_rows(body)):
        for column, name in zip(body.cells, header.cells, strict=True):
            repeats = repeats[(tidy_all(column.gather(repeats)) == name).to_numpy()]
        remarks = np.union1d(remarks, repeats)
    if not len(remarks):
        return body
    more = f" and {len(remarks) - 1:,} more" if len(remarks) > 1 else ""
    note = f"A comment or repeated header was skipped in row {body.row_numbers[remarks[0]]}{more}."
    return body.without(remarks).noting(note)


def _without_subtotals(body: Grid) -> Grid:
    """Drop rows such as "Total" or "North Total". A label that repeats is a class."""
    if body.plain.to_series().count():
        return body
    first = body.cells.to_series()
    rows = _positions(first.str.contains(SUBTOTAL))
    rows = rows[first.gather(rows).is_unique().to_numpy()]
    if not len(rows) or 2 * len(rows) > len(body):
        return body
    more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return body.without(rows).noting(f"A total was skipped in row {body.row_numbers[rows[0]]}{more}.")


def _without_footer(body: Grid, pattern: Pattern) -> Grid:
    tail = sample_rows(body[-min(_sample_size(body), 40) :])
    end = len(tail)
    while end > 1 and pattern.values and _is_footer(tail[:end], pattern):
        end -= 1
    if end == len(tail):
        return body
    first = tail[end]
    note = f"The footer from row {first.number} ({quote(next(filter(None, first.cells)))}) was skipped."
    return body[: len(body) - len(tail) + end].noting(note)


def _is_footer(rows: list[Row], pattern: Pattern) -> bool:
    *above, row = rows
    index, label = next((index, cell) for index, cell in enumerate(row.cells) if cell)
    # A label that appears earlier is a class, even if it is "mean" or its values are missing.
    if index not in pattern.values and any(other.cells[index] == label for other in above):
        return False
    beside_summary = any(_SUMMARY.fullmatch(other.cells[index]) for other in above[-5:])
    if _SUMMARY.fullmatch(label) or (beside_summary and _STATISTIC.fullmatch(label)):
        return True
    if not pattern.is_prose(row):
        return False
    last_data = next((other for other in reversed(above) if not pattern.is_prose(other)), above[0])
    after_gap = row.number - last_data.number > len(above) - above.index(last_data)
    # A word or two right under the data is more likely a slip, or a label whose values are missing.
    return after_gap or ":" in label or label[0] == "(" or len(label.split()) > 2
