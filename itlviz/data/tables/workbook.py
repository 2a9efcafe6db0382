"""An XLSX workbook into a grid of cells."""

import io
import re
import zipfile
from dataclasses import replace

import fastexcel
import polars as pl

from itlviz.data.tables.cells import quote, write_numbers
from itlviz.data.tables.grid import Grid, check_size
from itlviz.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_SHEETS, InputError

_TAG = rb"<(?:\w++:)?+"
_CELL = re.compile(_TAG + rb"c(?=[\s/>])([^<>]*+)>")
_PLACE = re.compile(rb"""\sr\s*+=\s*+["']([A-Za-z]*+)([0-9]++)""")
_ROW = re.compile(_TAG + rb"row\b([^<>]*+)>")
_SHARED_TEXT = re.compile(_TAG + rb"si\b")
_SHARED_USE = re.compile(rb"""t\s*+=\s*+["']s["'][^<>]*+>\s*+""" + _TAG + rb"v>([0-9]{1,9})<")


def read_workbook(data: bytes) -> Grid:
    """The first visible sheet with a column of numbers, or failing that the one with most cells."""
    try:
        _check_expansion(data)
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
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if sheet.visible != "visible" or not sheet.width:
        return None
    # fastexcel rounds the numbers that it writes as text, so they are loaded again as floats.
    texts = sheet.to_polars()
    floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    exact = [
        write_numbers(number).zip_with(text.cast(pl.Float64, strict=False).is_not_null(), text)
        for text, number in zip(texts, floats, strict=True)
    ]
    return Grid.of(pl.DataFrame(exact), "workbook")


def _check_expansion(data: bytes) -> None:
    """Refuse what would swell in memory: packed text, far-apart cells, or one long text used many times."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This archive is not an XLSX workbook. Unpack it, or save it as XLSX or CSV.")
        _check_bytes(sum(member.file_size for member in archive.infolist()))
        unpacked, text_lengths, text_uses = 0, [0], []
        for member in archive.infolist():
            # The stated size may be false, and zipfile would stop there.
            member.file_size = MAX_WORKBOOK_BYTES + 1
            with archive.open(member) as file:
                xml = file.read(MAX_WORKBOOK_BYTES + 1 - unpacked)
            _check_bytes(unpacked := unpacked + len(xml))
            if b"sheetData" in xml:
                check_size(*_extent(xml))
                text_uses += [int(use[1]) for use in _SHARED_USE.finditer(xml)]
            if member.filename.lower().endswith("sharedstrings.xml"):
                text_lengths = [len(text) for text in _SHARED_TEXT.split(xml)[1:]]
        _check_bytes(sum(text_lengths[use] for use in text_uses if use < len(text_lengths)))


def _check_bytes(size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(f"The workbook unpacks to more than the limit of {MAX_WORKBOOK_BYTES / 1e6:g} MB.")


def _extent(xml: bytes) -> tuple[int, int]:
    """The rows and columns that a sheet's cells span, whatever size the sheet claims."""
    height = width = row = 0
    rows = _ROW.split(xml)
    for attributes, cells in zip(rows[1::2], rows[2::2], strict=True):
        # A row or cell that gives no place follows the one before it.
        row = int(place[2]) if (place := _PLACE.search(attributes)) else row + 1
        column = 0
        for cell in _CELL.findall(cells):
            place = _PLACE.search(cell)
            column = _column_number(place[1]) if place else column + 1
            # A cell that closes itself is only formatting, and takes no room.
            if not cell.endswith(b"/"):
                height, width = max(height, int(place[2]) if place else row), max(width, column)
    return height, width


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:4].upper():
        number = 26 * number + letter - ord("A") + 1
    return number
