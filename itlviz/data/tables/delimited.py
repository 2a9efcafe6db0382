"""Text into a grid of cells."""

import re

import charset_normalizer
import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import DecimalMark
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid, check_size
from itlviz.data.tables.separators import SEPARATORS, WHOLE_LINE, choose_separator
from itlviz.limits import MAX_TABLE_COLUMNS, InputError

_NEWLINE, _RETURN, _QUOTE = b'\n\r"'
_SAMPLE_BYTES = 200_000
_BLOCK_BYTES = 1 << 18
_BOM = "\ufeff".encode()
# Text may be padded with NULs, but has no other control codes close together, nor a NUL at every other place.
_BINARY = re.compile(rb"([\0-\x08].{0,3}){2}[\x01-\x08]|(\0[^\0]){3}")
_NOT_TEXT = "This is not a table that can be read. Save it as CSV in UTF-8, as XLSX or as NPY."


def read_delimited(data: bytes, decimal: DecimalMark) -> Grid:
    data = _with_newlines(_as_utf8(data))
    if _BINARY.search(data[:1000]):
        raise InputError(_NOT_TEXT)
    lines = _count(data, _NEWLINE) + (not data.endswith(b"\n"))
    check_size(lines, 1)
    separator = choose_separator(_sample_lines(data), decimal)
    if separator in SEPARATORS:
        return _split_at(separator, data, lines)
    return _split_padded(separator, data)


def _as_utf8(data: bytes) -> bytes:
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    return data.removeprefix(_BOM) if match.encoding == "utf_8" else str(match).encode()


def _codes(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)


def _count(data: bytes, code: int, then: int | None = None) -> int:
    """Count a byte, or a pair of bytes. Blocks that fit the cache make this faster than `bytes.count`."""
    codes, total = _codes(data), 0
    for start in range(0, len(codes), _BLOCK_BYTES):
        found = codes[start : start + _BLOCK_BYTES] == code
        if then is not None:
            following = codes[start + 1 : start + _BLOCK_BYTES + 1]
            found = found[: len(following)] & (following == then)
        total += int(np.count_nonzero(found))
    return total


def _with_newlines(data: bytes) -> bytes:
    """polars takes LF and CRLF, but no other line end."""
    if b"\r" not in data or _count(data, _RETURN) == _count(data, _RETURN, then=_NEWLINE):
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _head(data: bytes) -> bytes:
    lines = re.match(rb"(?:[^\n]*+\n?){0,%d}" % SAMPLE_ROWS, data)
    return lines[0] if lines else data


def _sample_lines(data: bytes) -> list[str]:
    head = _head(data)[:_SAMPLE_BYTES]
    lines = head.decode(errors="ignore").replace("\r", "").split("\n")
    return lines[:-1] if len(head) == _SAMPLE_BYTES and len(lines) > 2 else lines


def _split_at(separator: str, data: bytes, lines: int) -> Grid:
    if b'"' in data and not _quotes_are_regular(data, separator):
        check_size(lines, -(-_count(data, ord(separator)) // lines))
        data = _repair_quotes(data, separator)
    lengths = _row_lengths(_head(data), separator)
    try:
        cells = _read_cells(data, separator, lines, int(lengths.max()))
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        # A later row is longer than the first ones.
        cells = _read_cells(data, separator, lines, int(_row_lengths(data, separator).max()))
    return Grid.of(cells, "commas" if separator == "," else "separators", lengths.tolist())


def _read_cells(data: bytes, separator: str, rows: int, width: int, quote: str | None = '"') -> pl.DataFrame:
    check_size(rows, width)
    # polars would take these first bytes for a zlib stream.
    if data.startswith((b"x\x01", b"x^", b"x\xda")):
        data = _BOM + data
    return pl.read_csv(
        data,
        has_header=False,
        separator=separator,
        quote_char=quote,
        schema={str(index): pl.String for index in range(width)},
        missing_columns="insert",
    )


def _row_lengths(data: bytes, separator: str) -> NDArray[np.intp]:
    codes = _codes(data)
    unquoted = ~np.logical_xor.accumulate(codes == _QUOTE)
    breaks = codes[unquoted & ((codes == _NEWLINE) | (codes == ord(separator)))]
    return np.diff(np.flatnonzero(breaks == _NEWLINE), prepend=-1, append=len(breaks))


def _quotes_are_regular(data: bytes, separator: str) -> bool:
    """Whether quotes only enclose whole cells. On others, such as 5" for inches, polars joins rows."""
    codes, seen = _codes(data), 0
    at_edge = np.isin(np.arange(256), [_NEWLINE, _RETURN, _QUOTE, ord(separator)])
    for start in range(0, len(codes), _BLOCK_BYTES):
        quotes = start + np.flatnonzero(codes[start : start + _BLOCK_BYTES] == _QUOTE)
        outside = np.concatenate([quotes[seen % 2 :: 2] - 1, quotes[1 - seen % 2 :: 2] + 1])
        if not at_edge[codes.take(outside, mode="clip")].all():
            return False
        seen += len(quotes)
    return seen % 2 == 0


def _repair_quotes(data: bytes, separator: str) -> bytes:
    """Drop the spaces around quoted cells, and make every other quote part of its cell's text."""
    edge = re.escape(separator).encode() + rb"\r\n"
    cell = rb'(?<![^%b])(?: *+("(?:[^"]++|"")*+") *+(?![^%b])|[^"%b]*+"[^%b]*+)' % ((edge,) * 4)
    return re.sub(cell, lambda found: found[1] or b'"%b"' % found[0].replace(b'"', b'""'), data)


def _split_padded(pattern: str, data: bytes) -> Grid:
    # With a separator that never occurs, each line is one cell.
    lines = _read_cells(data.replace(b"\x1f", b" "), "\x1f", 1, 1, quote=None).to_series()
    if pattern == WHOLE_LINE:
        return Grid.of(_unquoted(lines.str.strip_chars().to_frame()), "separators")
    counts = lines.str.count_matches(pattern).fill_null(0).to_numpy()
    width = min(int(counts.max(initial=1)), MAX_TABLE_COLUMNS + 1)
    check_size(len(lines), width)
    words = lines.str.extract_all(pattern).to_frame("words")
    cells = words.select(
        pl.col("words").list.get(index, null_on_oob=True).alias(str(index)) for index in range(width)
    )
    return Grid.of(_unquoted(cells) if b'"' in data else cells, "padding", counts[:SAMPLE_ROWS].tolist())


def _unquoted(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.select(pl.all().str.replace('^"(.*)"$', "$1"))
