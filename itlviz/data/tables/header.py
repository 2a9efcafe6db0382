"""Which of the rows above the data names the columns."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from statistics import multimode

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import quote, tidy_all
from itlviz.data.tables.grid import Grid
from itlviz.data.tables.roles import ROW_NAMES
from itlviz.data.tables.rows import Row
from itlviz.limits import InputError

_MOST_HEADER_ROWS = 3
_LEAST_ROWS = 5
_KEY_NAME = re.compile(r"(?i)(.*[ _])?(id|name)|index|subject|sample|gene|year|day|date|time|step")
_UNIT = re.compile(
    r"[(\[{].*[)\]}]|[-–%°1]|°.|(?i:units?|a\.?u\.?|deg ?\w*|counts?|min|sec|[hy]r|days?|years?|text|n/?a)"
    r"|([kMGcdmµμunp]?(m|g|s|l|L|V|A|W|J|N|K|Pa|Hz|mol|bar|Ω|dB)|h|in|ft|lbs?|ppm|rad|rpm|USD|EUR)"
    r"(\^?-?[23²³])?(/.+)?"
)


def is_numbered_header(rows: list[Row], columns: list[int]) -> bool:
    """Whether the first row names the columns by position, as pandas does, by wavelength, dose or year."""
    if len(rows) < 2 or not columns:
        return False
    # pandas leaves the cell above its row numbers empty.
    unnamed_index = columns[0] == 0 and not rows[0].cells[0]
    first, *below = ([row.cells[index] for index in columns[unnamed_index:]] for row in rows)
    fractions = _are_fractions(below)
    if len(columns) == 1:
        # pandas calls a lone column 0, and would write that value as 0.0.
        alone = first == ["0"] and rows[0].filled == 1 and len(below) >= _LEAST_ROWS
        return alone and fractions and bool(_stands_apart(_as_numbers([first, *below])).all())
    if first == [str(index) for index in range(len(first))]:
        counts_on = below[0][0] == str(len(first))
        return fractions or unnamed_index or (len(first) > 3 and not counts_on)
    if _is_axis(first, below):
        return True
    if fractions and len(first) > 2 and all(re.fullmatch("[1-9][0-9]{2,3}", cell) for cell in first):
        steps = {int(right) - int(left) for left, right in pairwise(first)}
        return len(steps) == 1 and 0 not in steps
    years = [str(year) for year in range(1900, 2101)]
    return (
        first[0] in years
        and first == years[years.index(first[0]) :][: len(first)]
        and not any(cell in years for cell in below[0])
    )


def _is_axis(first: list[str], below: list[list[str]]) -> bool:
    """Whether numbers run in order, as wavelengths and doses do, and are unlike those below them."""
    axis, *rest = numbers = _as_numbers([first, *below])
    in_order = sorted(set(axis)) in (list(axis), list(axis[::-1]))
    if not in_order or len(axis) < 3 or len(rest) < _LEAST_ROWS:
        return False
    close = len(axis) > 3 and all(math.isclose(*pair, rel_tol=0.05) for pair in pairwise(axis))
    if close and (abs(numbers[1:]) < axis / 10).all():
        return True
    is_round = all(float(f"{value:.2g}") == value for value in axis)
    return is_round and _are_fractions(below) and 2 * _stands_apart(numbers).sum() > len(axis)


def _as_numbers(rows: list[list[str]]) -> NDArray[np.float64]:
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    return cells.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy().reshape(len(rows), -1)


@np.errstate(all="ignore")  # The gaps between huge values overflow.
def _stands_apart(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """In each column, whether the first number lies further from the others than they span."""
    low, high = np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
    return np.maximum(low - numbers[0], numbers[0] - high) > high - low


def is_numbered_level(header: Row, rows: list[Row]) -> bool:
    """Whether whole numbers above fractions tell apart the columns that share a name."""
    shared = [index for index, name in enumerate(header.cells) if name and header.cells.count(name) > 1]
    first, *below = ([row.cells[index] for index in shared] for row in rows)
    pairs = {(header.cells[index], cell) for index, cell in zip(shared, first, strict=True) if cell.isdigit()}
    return bool(shared and below) and len(pairs) == len(shared) and _are_fractions(below)


def _are_fractions(rows: list[list[str]]) -> bool:
    return all(re.search("[.,]", cell) for row in rows for cell in row if cell)


def choose_header(above: list[Row], filled: int) -> tuple[Row | None, list[str]]:
    """The last wide row above the data, unless it holds units, with the names of any groups above it."""
    wide = [row for row in above if row.filled > 1 or filled == 1]
    if not wide and above and filled == 2 and not above[-1].cells[0]:
        # A lone name is a header only beside unnamed row names, as pandas and R write them.
        wide = above[-1:]
    used = wide[-1:]
    notes: list[str] = []
    while len(wide) > 1 and len(used) < _MOST_HEADER_ROWS:
        *_, upper, lower = wide
        if joined := _with_groups(lower, upper):
            used, wide = [*used, upper], [joined]
        elif _holds_units(lower, upper, filled, between=bool(notes)):
            used, wide = [*used, upper], wide[:-1]
            notes.insert(0, f"Row {lower.number} was taken as units and skipped.")
        else:
            break
    header = wide[-1] if wide else None
    if not header:
        notes.append("There is no header, so the columns are numbered.")
    elif "number" in header.shapes:
        notes.append(f"Row {header.number} was taken as the header, although it holds numbers.")
    if skipped := [row for row in above if row not in used]:
        first = skipped[0]
        more = f" and {len(skipped) - 1} more above the data were" if skipped[1:] else " was"
        notes.append(f"Row {first.number} ({quote(next(filter(None, first.cells)))}){more} skipped.")
    return header, notes


def _with_groups(row: Row, above: Row) -> Row | None:
    """Names that repeat, told apart by the groups above them, as in "left x" and "right x"."""
    groups = pl.Series(above.cells).replace("", None).forward_fill().to_list()
    pairs = [dict.fromkeys(filter(None, pair)) for pair in zip(groups, row.cells, strict=True)]
    names = [
        " ".join(pair) if cell else own for pair, cell, own in zip(pairs, row.cells, above.cells, strict=True)
    ]
    adjacent = row.number == above.number + 1
    needed = all(
        _repeats([group for group, cell in zip(cells, row.cells, strict=True) if cell])
        for cells in (groups, row.cells)
    )
    return replace(row, cells=names) if adjacent and needed and not _repeats(names) else None


def _repeats(cells: list[str]) -> bool:
    names = list(filter(None, cells))
    return len(set(names)) < len(names)


def _holds_units(row: Row, above: Row, filled: int, between: bool) -> bool:
    """Names are all there and all different; units leave gaps, repeat or are well known.

    Less will do for a row `between` a possible header and a row of units.
    """
    cells = [cell for cell in row.cells if cell]
    names = len(set(above.cells) - {""})
    if row.number > above.number + 1 or names < len(set(cells)):
        return False
    known = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return len(set(cells)) < min(names, filled) or 2 * known > len(cells) - between


def header_names(header: Row | None, body: Grid) -> tuple[list[str], Grid]:
    """A name for each column in use, having checked that the rows line up with them."""
    names = list(header.cells) if header else [""] * body.cells.width
    names[0] = re.sub(r"^# *(?!of )(?=\w)", "", names[0])
    if lengths := _known_lengths(body):
        width = max(multimode(lengths.values()))
        if header and (named := body.lengths[header.number - 1]) != width:
            if named == width - 1 and _holds_row_names(body, width, names[0]):
                names = ["", *names[:-1]]
                body = body.noting(
                    "The header is one name short, so the first column was taken as row names."
                )
            elif body.origin == "padding":
                names = [""] * len(names)
                body = body.noting(
                    f"Row {header.number} does not have one name per column, so it was skipped."
                )
            else:
                width = named
        _check_lengths(body, width)
        if short := [row for row, length in lengths.items() if length < width]:
            body = body.noting(f"Where a row ends early, as row {short[0]} does, its last cells are missing.")
    used = [
        index for index, name in enumerate(names) if name or _first_filled(body.cells[:, index]) is not None
    ]
    body = replace(body, cells=body.cells[:, used], plain=body.plain[:, used])
    names = [names[index] for index in used]
    # pandas and R leave the cell above their row names empty.
    return [ROW_NAMES, *names[1:]] if names[1:] and not names[0] and all(names[1:]) else names, body


def _known_lengths(body: Grid) -> dict[int, int]:
    rows = body.row_numbers[: len(body.lengths)].tolist()
    return {row: body.lengths[row - 1] for row in rows if row <= len(body.lengths)}


def _first_filled(cells: pl.Series) -> int | None:
    if (tidy_all(cells.head(1)) != "").any():
        return 0
    filled = (tidy_all(cells) != "").arg_true()
    return filled[0] if len(filled) else None


def _holds_row_names(body: Grid, width: int, first_name: str) -> bool:
    """R leaves the header one cell short when it writes row names first."""
    cells, numbers = body.cells.to_series(), body.plain.to_series()
    if body.origin != "padding" and _first_filled(body.cells[:, width - 1]) is None:
        return False
    if _KEY_NAME.fullmatch(first_name):
        return False  # It suits the first column, so the missing name may be the last.
    if body.origin == "commas":
        # The extra cell could as well come from a decimal comma.
        return numbers[0] in (0, 1) and not numbers.has_nulls() and bool((numbers.diff() == 1).all())
    return cells.n_unique() == len(cells) and (numbers == numbers.floor()).all()


def _check_lengths(body: Grid, width: int) -> None:
    """A row with a cell too many or, in padded text, too few, would put values in the wrong columns."""
    for cells in body.cells.get_columns()[width:]:
        if (index := _first_filled(cells)) is not None:
            raise InputError(
                f"Row {body.row_numbers[index]} has more cells than the table's {width}: "
                f"{quote(cells[index])} is left over. Name every column, and put quotes around cells "
                "that hold the separator."
            )
    if body.origin == "padding" and len(short := body.cells[:, width - 1].is_null().arg_true()):
        raise InputError(
            f"Row {body.row_numbers[short[0]]} has fewer cells than the table's {width}, and spaces do not "
            "show which is missing. Write NA in its place."
        )
