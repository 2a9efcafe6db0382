"""Read: an XLSX workbook into a grid of cells."""

import re
from dataclasses import replace
from functools import partial

import fastexcel
import numpy as np
import polars as pl

from itlviz.data.table_options import SETTING, Options
from itlviz.data.tables.cells import listed, quote, write_numbers
from itlviz.data.tables.expansion import check_expansion
from itlviz.data.tables.grid import Grid
from itlviz.data.tables.merged import holding_rows, merged_spans
from itlviz.limits import MAX_WORKBOOK_SHEETS, InputError


def read_workbook(data: bytes, given: Options) -> Grid:
    try:
        check_expansion(data)
        book = fastexcel.read_excel(data)
        name = given.sheet or _suggest_sheet(book)
        if name not in book.sheet_names:
            raise InputError(
                f"There is no sheet {quote(name)}. Choose from {listed(book.sheet_names)}.", SETTING
            )
        cells, plain = _read_sheet(book, name, merged_spans(data, name))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # Damage surfaces as errors of many types, and a Rust panic is not even an `Exception`.
    except BaseException as error:
        if unknown := re.search("#[A-Z_]+[!?]?", str(error)):
            message = f"A cell holds the error {unknown[0]}. Correct or empty it, or save the sheet as CSV."
            raise InputError(message) from error
        raise InputError("The workbook is damaged or protected. Save it again as XLSX or CSV.") from error
    numbers = np.arange(1, cells.height + 1, dtype=np.int32)
    return Grid(cells, plain, numbers, replace(given, sheet=name), sheets=tuple(book.sheet_names))


def _suggest_sheet(book: fastexcel.ExcelReader) -> str:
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
        raise InputError("The workbook is empty.")
    return next(name for name, count in counts.items() if 5 * count >= max(counts.values()))


def _read_sheet(
    book: fastexcel.ExcelReader, name: str, merged: dict[int, list[tuple[int, int]]]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    sheet = load(dtypes="string")
    if not sheet.width:
        raise InputError(f"Sheet {quote(name)} is empty.", SETTING if book.sheet_names[1:] else None)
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
    return pl.DataFrame(cells), pl.DataFrame(plain)
