"""Suggest: which of a grid's rows and columns are the table."""

import re
from dataclasses import replace
from statistics import multimode

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import SETTING
from itlviz.data.tables.cells import quote, tidy_all
from itlviz.data.tables.findings import Findings, among, and_more
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid, positions
from itlviz.data.tables.header import Pattern, Row, find_header, sample_rows
from itlviz.data.tables.separators import SEPARATORS
from itlviz.limits import InputError

ROW_NAMES = "row name"
# Code fences and ruled lines come with tables copied from documents.
_FILLER = r"^(|```.*|\"?sep=.?|:?[-=_+]{3,}[-=_+ :]*)$"
_COMMENT = r"^#(\s+[^0-9\s]|\s.*\s|$)"  # A label like "# 5" or "#ff0000" is data.
_KEY_NAME = re.compile(r"(?i)(.*[ _])?(id|name)|index|subject|sample|gene|year|day|date|time|step")
_SAMPLE_CELLS, _FOOTER_ROWS = 40_000, 60


def find_table(grid: Grid, found: Findings) -> tuple[list[str], Grid]:
    """The header's cells, empty where there is none, and the rows of data."""
    _ask_about_quotes(grid, found)
    chosen = found.given.header
    is_filler = _rows_like(grid, [_FILLER] * grid.cells.width)
    grid = grid.where(~is_filler & ~among(grid.row_numbers, found.given.skip))
    if not len(grid):
        raise InputError("The file is empty.", SETTING if found.given.decided else None)
    if chosen and chosen not in grid.row_numbers:
        raise InputError(f"Row {chosen} is empty, skipped or past the end, so it is no header.", SETTING)
    size = min(SAMPLE_ROWS, max(_SAMPLE_CELLS // grid.cells.width, 20))
    top = max(int(np.searchsorted(grid.row_numbers, np.int32(chosen or 0))) - 2, 0)
    head = sample_rows(grid[top : top + size])
    pattern = Pattern(head)
    header, start = find_header(head, pattern, found)
    found.used = replace(found.used, header=header.number if header else 0)
    is_data = np.ones(len(grid), bool)
    is_data[: top + start] = False
    tail = sample_rows(grid[max(top + start, len(grid) - min(size, _FOOTER_ROWS)) :])
    is_data[len(grid) - _footer_length(tail, header, pattern, found) :] = False
    remarks = np.zeros(len(grid), bool)
    if grid.has_comments:
        remarks |= grid.cells.to_series().str.contains(_COMMENT).fill_null(False).to_numpy()
    if header and pattern.texts(header):  # Joined files repeat it.
        remarks |= _rows_like(grid, [f"^{pl.escape_regex(name)}$" for name in header.cells])
    kept = among(grid.row_numbers, found.given.keep) & (grid.row_numbers != found.used.header)
    if len(rows := grid.row_numbers[remarks & is_data & ~kept]):
        found.notes.append(f"A comment or repeated header was skipped in row {rows[0]}{and_more(len(rows))}.")
    if not len(body := grid.where((is_data & ~remarks) | kept)):
        raise InputError("The table has no rows of data.", SETTING)
    return _line_up(header, body, found)


def _rows_like(grid: Grid, patterns: list[str]) -> NDArray[np.bool_]:
    """The rows whose first cells match. Only those lacking a number in the most numeric column can."""
    found, numbers = np.zeros(len(grid), bool), min(grid.plain, key=pl.Series.null_count)
    rows = positions(numbers.is_null())
    for cells, pattern in zip(grid.cells, patterns, strict=False):
        if len(rows):
            rows = rows[tidy_all(cells.gather(rows)).str.contains(pattern).to_numpy()]
    found[rows] = True
    return found


def _ask_about_quotes(grid: Grid, found: Findings) -> None:
    """A cell may hold several lines, but hardly ever lines with the cells and numbers of a row."""
    mark = pl.escape_regex(SEPARATORS.get(str(grid.options.separator), " "))
    width = max(multimode(grid.lengths or [1]))
    for cells in grid.cells if grid.has_joined_lines and not found.given.quotes else ():
        lines, number = cells.str.count_matches("\n"), rf"(?Rm)(^|{mark}) *-?[0-9][0-9.,]* *($|{mark})"
        per_line = cells.str.count_matches(mark) / lines
        if len(rows := positions(per_line.is_between(0.8 * (width - 1), width) & cells.str.contains(number))):
            cause = f"A quote in row {grid.row_numbers[rows[0]]} makes one cell of lines that look like rows."
            found.ask(cause, {"They are rows": {"quotes": False}, "It is one cell": {"quotes": True}})


def _footer_length(tail: list[Row], header: Row | None, pattern: Pattern, found: Findings) -> int:
    """Remarks under the last row of data, and all below a remark that is set apart, as in a legend."""
    end = len(tail)
    for index in reversed(range(1, len(tail) if pattern.values else 0)):
        row, below = tail[index], tail[index:end]
        if not pattern.is_prose(row) or (header and row.cells == header.cells):
            continue
        column, label = next(pair for pair in enumerate(row.cells) if pair[1])
        if column not in pattern.values and any(each.cells[column] == label for each in tail[:index]):
            continue  # A label that appears earlier is a class, even if its values are missing.
        is_apart = row.number > tail[index - 1].number + 1
        # A word or two right under the data is more likely a slip, or a label whose values are missing.
        is_remark = ":" in label or label[0] in "(*" or len(label.split()) > 2
        if (is_apart and not any(map(pattern.is_data, below))) or (
            is_remark and all(map(pattern.is_prose, below))
        ):
            end = index
        elif is_apart and not label.startswith("#") and not found.is_kept(row.number):
            answers = {"Skip all from there": f"{row.number}-{tail[-1].number}", "Skip that row": row.number}
            cause = f"After an empty row, row {row.number} ({row.label}) could begin a second table."
            found.ask(cause, {label: {"skip": rows} for label, rows in answers.items()})
    if end < len(tail) and not found.is_kept(tail[end].number):
        found.notes.append(f"The footer from row {tail[end].number} ({tail[end].label}) was skipped.")
    return len(tail) - end


def _line_up(header: Row | None, body: Grid, found: Findings) -> tuple[list[str], Grid]:
    """A name for each column in use, having checked that the rows line up with them."""
    names = list(header.cells) if header else [""] * body.cells.width
    names[0] = re.sub(r"^#\s*(?!of )(?=\w)", "", names[0])
    firsts = [_first_filled(cells) for cells in body.cells]
    is_padded = body.options.separator in ("spaces", "gaps")
    rows = [row for row in body.row_numbers[:SAMPLE_ROWS].tolist() if row <= len(body.lengths)]
    lengths = {row: body.lengths[row - 1] for row in rows}
    if is_padded:  # Spaces at the end of a line are no cell.
        lengths = {row.number: row.filled for row in sample_rows(body[:20])}
    width = max(multimode(lengths.values()), default=len(names))
    if lengths and header and header.number <= len(body.lengths):
        named = header.filled if is_padded else body.lengths[header.number - 1]
        if named == width - 1 and firsts[named] is not None:
            names = ["", *names[:-1]] if _has_row_names(body, names[0], header.number, found) else names
        elif is_padded and named != width and found.given.header is None:
            names = [""] * len(names)
            found.notes.append(f"Row {header.number} does not have one name per column, so it was skipped.")
        elif not is_padded:
            width = named
    for cells, first in zip(body.cells.get_columns()[width:], firsts[width:], strict=True):
        if first is not None:
            raise InputError(
                f"Row {body.row_numbers[first]} has more cells than the table's {width}: "
                f"{quote(cells[first])} is left over. Name every column, and put quotes around cells that "
                "hold the separator.",
                SETTING,
            )
    if is_padded and len(short := positions(body.cells[:, width - 1].is_null())):
        raise InputError(
            f"Row {body.row_numbers[short[0]]} has fewer cells than the table's {width}, and spaces do not "
            "show which is missing. Write NA in its place.",
            SETTING,
        )
    if early := next((row for row, length in lengths.items() if length < width), None):
        found.notes.append(f"Where a row ends early, as row {early} does, its last cells are missing.")
    used = [index for index, name in enumerate(names) if name or firsts[index] is not None]
    names = [names[index] for index in used]
    if names[1:] and not names[0] and all(names[1:]):  # as pandas and R write them
        names[0] = ROW_NAMES
    return names, replace(body, cells=body.cells[:, used], plain=body.plain[:, used])


def _first_filled(cells: pl.Series) -> int | None:
    if cells.null_count() == len(cells):
        return None
    return 0 if (cells[0] or "").strip() else next(iter((tidy_all(cells) != "").arg_true()), None)


def _has_row_names(body: Grid, first_name: str, row: int, found: Findings) -> bool:
    """Whether a header that is one name short lacks the first, as from R's write.table, or the last."""
    cells, numbers = body.texts(0), body.plain.to_series()
    could_be = cells.n_unique() == len(cells) and (numbers == numbers.floor()).all()
    is_certain = could_be and body.options.separator != "comma" and not _KEY_NAME.fullmatch(first_name)
    if found.given.row_names is None and not is_certain:
        cause = f"The header in row {row} is one name short: the rows have more cells."
        if body.options.separator == "comma":
            cause += " If a comma in them marks decimals, save the file with semicolons."
        answers = {"The last column has no name": False, "The first column holds row names": True}
        found.ask(cause, {label: {"row_names": value} for label, value in answers.items()})
    elif found.given.row_names is None:
        found.notes.append("The header is one name short, so the first column was taken as row names.")
    found.used = replace(
        found.used, row_names=bool(is_certain) if found.given.row_names is None else found.given.row_names
    )
    return bool(found.used.row_names)
