"""Text into a grid of cells."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.grid import SAMPLE_ROWS, Grid, check_gaps, check_size
from itlviz.data.tables.separators import SEPARATORS, WHOLE_LINE
from itlviz.data.tables.text import (
    BLOCK_BYTES,
    BOM,
    NEWLINE,
    QUOTE,
    RETURN,
    codes_of,
    count,
    count_lines,
    first_lines,
)
from itlviz.limits import MAX_TABLE_COLUMNS

# With a separator that never occurs, each line is one cell.
NO_SEPARATOR = "\x1f"


def split_cells(text: bytes, separator: str) -> Grid:
    text, lines = text.removeprefix(BOM), count_lines(text)
    check_size(lines, 1)
    return _split_at(separator, text, lines) if separator in SEPARATORS else _split_padded(separator, text)


def read_csv(text: bytes, **options: Any) -> pl.DataFrame:
    # polars would take these first bytes for a zlib stream.
    if text.startswith((b"x\x01", b"x^", b"x\xda")):
        text = BOM + text
    return pl.read_csv(text, has_header=False, missing_columns="insert", raise_if_empty=False, **options)


def _split_at(separator: str, text: bytes, lines: int) -> Grid:
    if b'"' in text and not quotes_are_regular(text, separator):
        check_size(lines, -(-count(text, ord(separator)) // lines))
        text = _repair_quotes(text, separator)
    lengths = _row_lengths(first_lines(text, SAMPLE_ROWS).removesuffix(b"\n"), separator)
    try:
        cells = _read_cells(text, separator, lines, int(lengths.max()))
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        # A later row is longer than the first ones.
        cells = _read_cells(text, separator, lines, int(_row_lengths(text, separator).max()))
    return Grid.of(cells, "commas" if separator == "," else "separators", lengths.tolist())


def _read_cells(text: bytes, separator: str, rows: int, width: int, quote: str | None = '"') -> pl.DataFrame:
    check_size(rows, width)
    check_gaps(rows * width, len(text))
    schema = {str(index): pl.String for index in range(width)}
    return read_csv(text, separator=separator, quote_char=quote, schema=schema)


def _row_lengths(text: bytes, separator: str) -> NDArray[np.intp]:
    codes = codes_of(text)
    unquoted = ~np.logical_xor.accumulate(codes == QUOTE)
    breaks = codes[unquoted & ((codes == NEWLINE) | (codes == ord(separator)))]
    return np.diff(np.flatnonzero(breaks == NEWLINE), prepend=-1, append=len(breaks))


def quotes_are_regular(text: bytes, separator: str) -> bool:
    """Whether quotes only enclose whole cells. On others, such as 5" for inches, polars joins rows."""
    codes, seen = codes_of(text), 0
    at_edge = np.isin(np.arange(256), [NEWLINE, RETURN, QUOTE, ord(separator)])
    for start in range(0, len(codes), BLOCK_BYTES):
        quotes = start + np.flatnonzero(codes[start : start + BLOCK_BYTES] == QUOTE)
        outside = np.concatenate([quotes[seen % 2 :: 2] - 1, quotes[1 - seen % 2 :: 2] + 1])
        if not at_edge[codes.take(outside, mode="clip")].all():
            return False
        seen += len(quotes)
    return seen % 2 == 0


def _repair_quotes(text: bytes, separator: str) -> bytes:
    """Drop the spaces around quoted cells, and make every other quote part of its cell's text."""
    edge = re.escape(separator).encode() + rb"\r\n"
    cell = rb'(?<![^%b])(?: *+("(?:[^"]++|"")*+") *+(?![^%b])|[^"%b]*+"[^%b]*+)' % ((edge,) * 4)
    return re.sub(cell, lambda found: found[1] or b'"%b"' % found[0].replace(b'"', b'""'), text)


def _split_padded(pattern: str, text: bytes) -> Grid:
    lines = _read_cells(text.replace(NO_SEPARATOR.encode(), b" "), NO_SEPARATOR, 1, 1, quote=None).to_series()
    if pattern == WHOLE_LINE:
        return Grid.of(_unquoted(lines.str.strip_chars().to_frame()), "separators")
    counts = lines.str.count_matches(pattern).fill_null(0).to_numpy()
    width = min(int(counts.max(initial=1)), MAX_TABLE_COLUMNS + 1)
    check_size(len(lines), width)
    check_gaps(len(lines) * width, len(text))
    words = lines.str.extract_all(pattern).to_frame("words")
    cells = words.select(
        pl.col("words").list.get(index, null_on_oob=True).alias(str(index)) for index in range(width)
    )
    return Grid.of(_unquoted(cells) if b'"' in text else cells, "padding", counts[:SAMPLE_ROWS].tolist())


def _unquoted(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.select(pl.all().str.replace('^"(.*)"$', "$1"))
