"""Read: text into a grid of cells."""

import codecs
import re
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import SETTING, Options
from itlviz.data.tables.cells import plain_numbers
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid, check_gaps, check_size
from itlviz.data.tables.separators import SEPARATORS, suggest_separator
from itlviz.data.tables.text import NEWLINE, QUOTE, RETURN, SPACE, TAB, count, text_blocks
from itlviz.limits import InputError

# Padding is first reduced to one character. With a separator that never occurs, each line is one cell.
_CHARACTERS = {**SEPARATORS, "spaces": " ", "gaps": "\t", "none": "\x1f"}
_SAMPLE_BYTES = 200_000


def read_text(data: bytes, given: Options) -> Grid:
    """Each block is parsed while the next is decoded."""
    blocks = text_blocks(data)
    first = next(blocks, b"")
    head = first[:_SAMPLE_BYTES].decode(errors="ignore")
    name = given.separator or suggest_separator(head, len(first) > _SAMPLE_BYTES, given)
    separator, quotes = _CHARACTERS[name], given.quotes is not False
    # Either mark gives the same table, but the right one gives it sooner.
    comma = name != "comma" and len(re.findall(",[0-9]", head)) > len(re.findall(r"\.[0-9]", head))
    mark = given.decimal or ("comma" if comma else "point")
    lengths: list[int] = []
    parts: list[Future[tuple[pl.DataFrame, pl.DataFrame]]] = []
    lines = width = 0
    with ThreadPoolExecutor(2) as parsers:
        for block in chain([first], blocks):
            lines += count(block, NEWLINE) + (not block.endswith(b"\n"))
            check_size(lines, 1)
            block = _without_padding(block, name) if name in ("spaces", "gaps") else block
            if quotes and b'"' in block and not _quotes_enclose_cells(block, separator):
                check_size(lines, count(block, ord(separator)) // lines)
                block = _with_other_quotes_as_text(block, separator)
            if not parts:
                lengths = _row_lengths(block[:_SAMPLE_BYTES], separator, quotes)[:SAMPLE_ROWS].tolist()
                width = max(lengths)
                if block.endswith(b"\n") or len(block) > _SAMPLE_BYTES:
                    lengths.pop()  # It may not be a whole row.
            check_size(lines, width)
            check_gaps(lines * width, len(data))
            parts.append(parsers.submit(_read_block, block, separator, quotes, width, mark))
    cells, plain = zip(*(part.result() for part in parts), strict=True)
    height, width = sum(map(len, cells)), max(each.width for each in cells)
    check_size(height, width)
    check_gaps(height * width, len(data))
    options = replace(given, separator=name, decimal=mark, quotes=quotes)
    joined = (pl.concat(each, how="diagonal") for each in (cells, plain))
    return Grid(*joined, np.arange(1, height + 1, dtype=np.int32), options, lengths, lines > height)


def _read_block(
    block: bytes, separator: str, quotes: bool, width: int, mark: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    try:
        cells = pl.read_csv(
            codecs.BOM_UTF8 + block if block.startswith(b"x") else block,  # polars takes "x^" for zlib.
            has_header=False,
            separator=separator,
            quote_char='"' if quotes else None,
            schema={str(index): pl.String for index in range(width)},
            missing_columns="insert",
            raise_if_empty=False,
        )
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError) as error:
        lengths = _row_lengths(block, separator, quotes)
        if (longest := int(lengths.max())) <= width:
            raise InputError("The file mixes encodings. Save it again as CSV in UTF-8.", SETTING) from error
        check_size(len(lengths), longest)
        check_gaps(len(lengths) * longest, len(block))
        return _read_block(block, separator, quotes, longest, mark)
    return cells, cells.select(plain_numbers(pl.all(), mark, has_points=b"." in block))


def _row_lengths(text: bytes, separator: str, quotes: bool) -> NDArray[np.intp]:
    codes = np.frombuffer(text, np.uint8)
    unquoted = ~np.logical_xor.accumulate((codes == QUOTE) & quotes)
    breaks = codes[unquoted & ((codes == NEWLINE) | (codes == ord(separator)))]
    return np.diff(np.flatnonzero(breaks == NEWLINE), prepend=-1, append=len(breaks))


def _without_padding(text: bytes, name: str) -> bytes:
    """One space after each word or, for gaps, one tab after each phrase."""
    # The mark of a comment, or of a header as NumPy writes it, is no cell of its own.
    text = re.sub(rb"(?m)^# +", "#\xa0".encode(), text) if b"#" in text else text
    codes = np.frombuffer(text.replace(b"\t", b"  "), np.uint8)
    if name == "gaps":
        codes = np.where((codes == SPACE) & np.append(codes[1:] == SPACE, True), np.uint8(TAB), codes)
    kept = codes > SPACE
    kept[1:] |= kept[:-1]
    return codes.compress(kept | (codes == NEWLINE)).tobytes()


def _quotes_enclose_cells(text: bytes, separator: str) -> bool:
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    outside = codes.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]), mode="clip")
    edges = (outside == ord(separator)) | (outside == NEWLINE) | (outside == RETURN) | (outside == QUOTE)
    return len(quotes) % 2 == 0 and bool(edges.all())


def _with_other_quotes_as_text(text: bytes, separator: str) -> bytes:
    """Only quotes around a whole cell count. On others, such as 5" for inches, polars would join rows."""
    edge = re.escape(separator).encode() + rb"\r\n"
    padding = b"" if separator == " " else b" *+"
    cell = rb'(?<![^%b])(?:%b("(?:[^"]++|"")*+")%b(?![^%b])|[^"%b]*+"[^%b]*+)'
    pattern = cell % (edge, padding, padding, edge, edge, edge)
    return re.sub(pattern, lambda found: found[1] or b'"%b"' % found[0].replace(b'"', b'""'), text)
