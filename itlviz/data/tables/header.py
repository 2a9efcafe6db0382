"""Which of the rows above the data names the columns."""

import re
from dataclasses import replace

import polars as pl

from itlviz.data.tables.cells import quote, tidy_all
from itlviz.data.tables.grid import Grid
from itlviz.data.tables.rows import Row
from itlviz.limits import InputError

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%°1]|°.|(?i:units?|a\.?u\.?|deg\w*|counts?|min|sec|days?|years?|text|n/?a)"
    r"|([kMGcdmµμunp]?(m|g|s|l|L|V|A|W|J|N|K|Pa|Hz|mol|bar|Ω|dB)|h|in|ft|lbs?|ppm|rad|rpm|USD|EUR)"
    r"(\^?-?[23²³])?(/.+)?"
)


def is_numbered_header(rows: list[Row], columns: list[int]) -> bool:
    """Whether the first row counts the columns, as pandas does for an array, or names them by year."""
    if len(rows) < 2 or len(columns) < 2:
        return False
    first, *below = ([row.cells[index] for index in columns] for row in rows)
    if first == [str(index) for index in range(len(first))]:
        return all(re.search("[.,]", cell) for row in below for cell in row if cell)
    years = [str(year) for year in range(1900, 2101)]
    return (
        first[0] in years
        and first == years[years.index(first[0]) :][: len(first)]
        and not any(cell in years for cell in below[0])
    )


def choose_header(above: list[Row], filled: int) -> tuple[Row | None, list[str]]:
    """The last wide row above the data, or the one before it if that holds units or fills its gaps."""
    wide = [row for row in above if row.filled > 1 or filled == 1] or [
        # A lone name is a header only over row names, as pandas and R write them.
        row
        for row in above[-1:]
        if filled == 2 and not row.cells[0]
    ]
    header = wide[-1] if wide else None
    notes = [] if header else ["There is no header, so the columns are numbered."]
    units = None
    if header and len(wide) > 1 and wide[-2].filled >= header.filled:
        cells = [cell for cell in header.cells if cell]
        if wide[-2].filled > len(cells) or 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(
            cells
        ):
            header, units = wide[-2], header
            notes.append(f"Row {units.number} was taken as units and skipped.")
    if skipped := [row for row in above if row is not header and row is not units]:
        first = skipped[0]
        more = f" and {len(skipped) - 1} more above the data were" if skipped[1:] else " was"
        notes.append(f"Row {first.number} ({quote(next(filter(None, first.cells)))}){more} skipped.")
    return header, notes


def header_names(header: Row | None, body: Grid, first: Row) -> tuple[list[str], Grid]:
    """A name for each column in use, having checked that the rows line up with them."""
    names = list(header.cells) if header else [""] * body.cells.width
    names[0] = re.sub("^# +(?!of )", "", names[0])
    if body.lengths and first.number <= len(body.lengths):
        width = _usual_length(body)
        if header and (named := body.lengths[header.number - 1]) != width:
            if named == width - 1 and _holds_row_names(body):
                names = ["", *names[:-1]]
            elif body.origin == "padding":
                names = [""] * len(names)
                body = body.noting(
                    f"Row {header.number} does not have one name per column, so it was skipped."
                )
            else:
                width = named
        _check_lengths(body, width)
    used = [
        index for index, name in enumerate(names) if name or _first_filled(body.cells[:, index]) is not None
    ]
    return [names[index] for index in used], replace(
        body, cells=body.cells[:, used], plain=body.plain[:, used]
    )


def _usual_length(body: Grid) -> int:
    lengths = [
        body.lengths[row - 1] for row in body.row_numbers[: len(body.lengths)] if row <= len(body.lengths)
    ]
    return max(set(lengths), key=lambda length: (lengths.count(length), length))


def _first_filled(cells: pl.Series) -> int | None:
    if (tidy_all(cells.head(1)) != "").any():
        return 0
    filled = (tidy_all(cells) != "").arg_true()
    return filled[0] if len(filled) else None


def _holds_row_names(body: Grid) -> bool:
    """R leaves the header one cell short when it writes row names first."""
    cells, numbers = body.cells.to_series(), body.plain.to_series()
    if body.origin != "padding" and _first_filled(body.cells[:, _usual_length(body) - 1]) is None:
        return False
    if numbers.null_count() == len(numbers):
        return body.origin == "padding" and cells.n_unique() == len(cells)
    return numbers[0] in (0, 1) and bool((numbers.diff() == 1).all())


def _check_lengths(body: Grid, width: int) -> None:
    """A row with a cell too many or, in padded text, too few, would put values in the wrong columns."""
    for cells in body.cells.get_columns()[width:]:
        if (index := _first_filled(cells)) is not None:
            raise InputError(
                f"Row {body.row_numbers[index]} has more cells than the table's {width}: {quote(cells[index])} "
                "is left over. Name every column, and put quotes around cells that hold the separator."
            )
    if body.origin == "padding" and len(short := body.cells[:, width - 1].is_null().arg_true()):
        raise InputError(
            f"Row {body.row_numbers[short[0]]} has fewer cells than the table's {width}, and spaces do not "
            "show which is missing. Write NA in its place."
        )
