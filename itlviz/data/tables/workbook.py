"""An XLSX workbook into a grid of cells."""

from dataclasses import replace
from functools import partial

import fastexcel
import polars as pl

from itlviz.data.tables.cells import quote, write_numbers
from itlviz.data.tables.expansion import check_expansion
from itlviz.data.tables.grid import Grid
from itlviz.limits import MAX_WORKBOOK_SHEETS, InputError


def read_workbook(data: bytes) -> Grid:
    """The first visible sheet with a column of numbers, or failing that the one with most cells."""
    try:
        check_expansion(data)
        book = fastexcel.read_excel(data)
        sheets: dict[str, Grid] = {}
        for name in book.sheet_names[:MAX_WORKBOOK_SHEETS]:
            if (grid := _read_sheet(book, name)) is not None:
                sheets[name] = grid
                if _most_numbers(grid) >= 3:
                    break
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # Damage surfaces as errors of many types, and a Rust panic is not even an `Exception`.
    except BaseException as error:
        raise InputError("The workbook is damaged or protected. Save it again as XLSX or CSV.") from error
    if not sheets:
        raise InputError("The workbook is empty.")
    name = max(sheets, key=lambda name: (_most_numbers(sheets[name]), len(sheets[name])))
    if len(book.sheet_names) == 1:
        return sheets[name]
    return replace(sheets[name], notes=(f"Of {len(book.sheet_names)} sheets, {quote(name)} was read.",))


def _most_numbers(grid: Grid) -> int:
    return max(grid.cells.select(pl.all().str.contains("^[-+]?[0-9][-+0-9.,e]*$").sum()).row(0))


def _read_sheet(book: fastexcel.ExcelReader, name: str) -> Grid | None:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    sheet = load(dtypes="string")
    if sheet.visible != "visible" or not sheet.width:
        return None
    # fastexcel rounds the numbers that it writes as text, so they are loaded again as floats. Text such as
    # 1.234 has a float too, which may be wrong, but it has no truth value.
    floats, truths = (load(dtypes=kind).to_polars() for kind in ("float", "boolean"))
    cells, plain = [], []
    for text, number, truth in zip(sheet.to_polars(), floats, truths, strict=True):
        is_number = truth.is_not_null() & text.cast(pl.Float64, strict=False).is_not_null()
        cells.append(write_numbers(number).zip_with(is_number, text))
        plain.append(number.set(~is_number, None))
    return replace(Grid.of(pl.DataFrame(cells), "workbook"), plain=pl.DataFrame(plain))
