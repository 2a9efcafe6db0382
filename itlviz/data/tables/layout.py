"""Where the table lies in a grid: titles, header, units, data and footer."""

import re

import numpy as np
import polars as pl

from itlviz.data.tables.cells import quote, tidy_all
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid
from itlviz.data.tables.header import choose_header, header_names, is_numbered_header
from itlviz.data.tables.rows import Pattern, Row, resembles_number, sample_rows
from itlviz.limits import InputError

# Code fences and ruled lines come with tables copied from documents.
_DECORATION = r"^(```.*|\"?sep=.?|:?[-=_+]{4,}[-=_+ :]*)$"
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|avg|median|sd|std|stdev|min|max)\W*"
)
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
    body = _without_footer(body, pattern)
    if not len(body):
        raise InputError("The table has no rows of data.")
    return header_names(header, body, head[start])


def _sample_size(grid: Grid) -> int:
    return min(SAMPLE_ROWS, max(_SAMPLE_CELLS // grid.cells.width, 20))


def _without_numbers(grid: Grid) -> np.ndarray:
    """The few rows that can be anything but data: those lacking a number in the most numeric column."""
    return min(grid.plain, key=pl.Series.null_count).is_null().arg_true().to_numpy().astype(np.intp)


def _without_filler(grid: Grid) -> Grid:
    rows = _without_numbers(grid)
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
    start = data[0]
    # A line or two of export details can look like data, until a header follows an empty row.
    for index in range(start + 1, data[min(2, len(data) - 1)]):
        row = head[index]
        if pattern.is_prose(row) and row.filled >= pattern.filled and row.number > head[index - 1].number + 1:
            start = next(later for later in data if later > index)
    if is_numbered_header(head[start:], list(pattern.values)) and not any(
        row.filled >= pattern.filled for row in head[max(start - 1, 0) : start]
    ):
        return start + 1
    while start and _continues_data(head, start - 1, pattern):
        start -= 1
    return start


def _continues_data(head: list[Row], index: int, pattern: Pattern) -> bool:
    """Whether a row above the first regular one is data too."""
    row = head[index]
    texts = pattern.texts(row)
    under_header = index > 0 and head[index - 1].filled >= row.filled and pattern.is_prose(head[index - 1])
    if not texts:
        return not pattern.is_prose(row) and (
            pattern.matches(row) > 0 or "text" in row.shapes or not _dashes(row)
        )
    if under_header and len(texts) == 1 and re.search("[0-9][.,]?[0-9]", texts[0]):
        return row.filled >= pattern.filled
    has_header = any(above.filled >= row.filled for above in head[:index])
    # With nothing above it, a row like "id,400,410" is the header.
    return not pattern.is_prose(row) and (has_header or all(map(resembles_number, texts)))


def _dashes(row: Row) -> bool:
    return all(set(cell) <= set("-:") for cell in row.cells)


def _without_remarks(body: Grid, header: Row | None, pattern: Pattern) -> Grid:
    """Drop comments among the data, and the header where joined files repeat it."""
    first = body.cells.to_series()
    remarks = first.str.starts_with("#").arg_true().to_numpy().astype(np.intp)
    if 0 not in pattern.values or len(remarks):
        remarks = remarks[first.gather(remarks).str.contains(r"^# +[^0-9 ]|^# .* |^#$").to_numpy()]
    if header and pattern.texts(header):
        repeats = _without_numbers(body)
        for column, name in zip(body.cells, header.cells, strict=True):
            repeats = repeats[(tidy_all(column.gather(repeats)) == name).to_numpy()]
        remarks = np.union1d(remarks, repeats)
    if not len(remarks):
        return body
    note = f"Comments or repeated headers were skipped: {len(remarks):,}, from row {body.row_numbers[remarks[0]]}."
    return body.without(remarks).noting(note)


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
    if _SUMMARY.fullmatch(label):
        # "mean" may also be a class, which then appears earlier.
        return all(other.cells[index] != label for other in above)
    if not pattern.is_prose(row):
        return False
    last_data = next((other for other in reversed(above) if not pattern.is_prose(other)), above[0])
    after_gap = row.number - last_data.number > len(above) - above.index(last_data)
    return after_gap or row.filled < pattern.filled or len(label.split()) > 2
