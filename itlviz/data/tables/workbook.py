"""An XLSX workbook into a grid of cells."""

from dataclasses import replace
from functools import partial

import fastexcel
import polars as pl

from itlviz.data.tables.cells import quote, write_numbers
from itlviz.data.tables.expansion import check_expansion
from itlviz.data.tables.grid import Grid
from itlviz.data.tables.merged import holding_rows, merged_spans
from itlviz.limits import MAX_WORKBOOK_SHEETS, InputError

_EMPTY = "The workbook is empty."


def read_workbook(data: bytes) -> Grid:
    try:
        check_expansion(data)
        book = fastexcel.read_excel(data)
        name = _choose_sheet(book)
        grid = _read_sheet(book, name, merged_spans(data, name))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # Damage surfaces as errors of many types, and a Rust panic is not even an `Exception`.
    except BaseException as error:
        raise InputError("The workbook is damaged or protected. Save it again as XLSX or CSV.") from error
    if len(book.sheet_names) == 1:
        return grid
    return grid.noting(
        f"Of {len(book.sheet_names)} sheets, {quote(name)} was read. To use another, save it as CSV."
    )


def _choose_sheet(book: fastexcel.ExcelReader) -> str:
    """The first visible sheet that is not dwarfed by another, as a codebook or a summary is by the data."""
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    counts = {}
    for name in book.sheet_names[:MAX_WORKBOOK_SHEETS]:
        sheet = book.load_sheet(name, header_row=None, dtypes="string")
        if sheet.visible == "visible" and sheet.width:
            numbers = sheet.to_polars().select(pl.all().str.contains("^[-+]?[0-9][-+0-9.,e]*$").sum())
            counts[name] = sum(numbers.row(0))
    if not counts:
        raise InputError(_EMPTY)
    return next(name for name, count in counts.items() if 5 * count >= max(counts.values()))


def _read_sheet(book: fastexcel.ExcelReader, name: str, merged: dict[int, list[tuple[int, int]]]) -> Grid:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    sheet = load(dtypes="string")
    if not sheet.width:
        raise InputError(_EMPTY)
    # fastexcel rounds the numbers that it writes as text, so they are loaded again as floats. Text such as
    # 1.234 has a float too, which may be wrong, but it has no truth value.
    floats, truths = (load(dtypes=kind).to_polars() for kind in ("float", "boolean"))
    cells, plain = [], []
    for place, text, number, truth in zip(
        sheet.selected_columns, sheet.to_polars(), floats, truths, strict=True
    ):
        is_number = truth.is_not_null() & text.cast(pl.Float64, strict=False).is_not_null()
        rows = holding_rows(spans, len(text)) if (spans := merged.get(place.absolute_index)) else slice(None)
        cells.append(write_numbers(number).zip_with(is_number, text)[rows])
        plain.append(number.set(~is_number, None)[rows])
    return replace(Grid.of(pl.DataFrame(cells), "workbook"), plain=pl.DataFrame(plain))
