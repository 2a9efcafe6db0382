"""Read: text into a grid of cells."""

import codecs
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import SETTING, Options
from itlviz.data.tables.cells import plain_numbers
from itlviz.data.tables.grid import SAMPLE_ROWS, Grid, check_gaps, check_size
from itlviz.data.tables.separators import SEPARATORS, suggest_separator
from itlviz.data.tables.text import NEWLINE, QUOTE, RETURN, count, text_blocks
from itlviz.limits import InputError

# Padding is first reduced to one character. With a separator that never occurs, each line is one cell.
_CHARACTERS = {**SEPARATORS, "spaces": " ", "gaps": "\t", "none": "\x1f"}
_SAMPLE_BYTES = 200_000


class _Form(NamedTuple):
    """`types` has the columns in which the file's first block shows only plain numbers, or none."""

    name: str
    quotes: bool
    mark: str
    width: int = 0
    types: Mapping[str, pl.DataType] = {}


class _Block(NamedTuple):
    cells: pl.DataFrame
    plain: pl.DataFrame
    lengths: Sequence[int] = ()


def read_text(data: bytes, given: Options) -> Grid:
    """Each block is parsed while the next is decoded."""
    blocks = text_blocks(data)
    first = next(blocks, b"")
    head = first[:_SAMPLE_BYTES].decode(errors="ignore")
    name = given.separator or suggest_separator(head, len(first) > _SAMPLE_BYTES, given)
    # Either mark gives the same table, but the right one gives it sooner.
    end = head[-5000:] if name != "comma" else ""
    mark = given.decimal or ("comma" if end.count(",") > end.count(".") else "point")
    form, lines = _Form(name, given.quotes is not False, mark), _lines(first)
    top = _read_block(first, lines, form)
    typed = form._replace(width=top.cells.width)
    with ThreadPoolExecutor(2) as parsers:
        parts: list[Future[_Block]] = []
        for index, (block, following) in enumerate(pairwise(chain(blocks, [b""]))):
            if not index and not given.kinds and not given.missing:
                typed = typed._replace(types=_types(top))
            check_size(lines := lines + (more := _lines(block)), typed.width)
            check_gaps(lines * typed.width, len(data))
            wait(parts[:-1])  # Blocks that queued would each take fresh memory.
            parts.append(parsers.submit(_read_block, block, more, typed if following else form))
    cells, plain, _ = zip(top, *(part.result() for part in parts), strict=True)
    height, width = sum(map(len, cells)), max(each.width for each in cells)
    check_size(height, width)
    check_gaps(height * width, len(data))
    return Grid(
        pl.concat(cells, how="diagonal"),
        pl.concat(plain, how="diagonal"),
        np.arange(1, height + 1, dtype=np.int32),
        replace(given, separator=name, decimal=mark, quotes=form.quotes),
        top.lengths,
        has_joined_lines=lines > height,
        has_comments=b"#" in data,
        abridged=tuple(name for name, kind in typed.types.items() if kind.is_numeric()),
    )


def _lines(block: bytes) -> int:
    return count(block, NEWLINE) + (not block.endswith(b"\n"))


def _types(top: _Block) -> dict[str, pl.DataType]:
    """Whole numbers are parsed faster as such. A leading zero, as in a postcode, is worth its text."""
    types: dict[str, pl.DataType] = {}
    for cells, plain in zip(top.cells[-SAMPLE_ROWS // 2 :], top.plain[-SAMPLE_ROWS // 2 :], strict=True):
        if not plain.count():
            types[cells.name] = pl.String()
        elif not plain.has_nulls() and not cells.str.contains("^0[0-9]").any():
            types[cells.name] = pl.Float64() if cells.str.contains("[^-0-9]").any() else pl.Int64()
    return types if len(top.cells) >= SAMPLE_ROWS else {}


def _read_block(block: bytes, lines: int, form: _Form) -> _Block:
    check_size(lines, 1)
    separator, has_quotes = _CHARACTERS[form.name], form.quotes and b'"' in block
    if form.name in ("spaces", "gaps"):
        from itlviz.data.tables.padding import without_padding  # Numba is slow to import.

        block = without_padding(block, in_phrases=form.name == "gaps")

    def parse(width: int, types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        check_size(lines, width)
        check_gaps(lines * width, len(block))
        return pl.read_csv(
            codecs.BOM_UTF8 + block if block.startswith(b"x") else block,  # polars takes "x^" for zlib.
            has_header=False,
            separator=separator,
            quote_char='"' if has_quotes else None,
            decimal_comma=bool(types) and form.mark == "comma",
            schema={str(index): types.get(str(index), pl.String) for index in range(width)},
            missing_columns="insert",
            raise_if_empty=False,
        )

    # Nearly every block of a long file is like the first, and is spared making text of its numbers.
    if form.types and (form.mark == "point" or (b"." not in block and separator != ",")):
        with suppress(pl.exceptions.PolarsError):
            frame = parse(form.width, form.types)
            if len(frame) == lines and not any(each.has_nulls() for each in frame if each.dtype.is_numeric()):
                return _abridged(frame, form)
    if has_quotes and not _quotes_enclose_cells(block, separator):
        check_size(lines, count(block, ord(separator)) // lines)
        block = _with_other_quotes_as_text(block, separator)
    lengths = _row_lengths(block, separator, has_quotes)[:lines]
    try:
        cells = parse(int(lengths.max()), {})
    except pl.exceptions.ComputeError as error:
        raise InputError("The file mixes encodings. Save it again as CSV in UTF-8.", SETTING) from error
    plain = cells.select(plain_numbers(pl.all(), form.mark, has_points=b"." in block))
    return _Block(cells, plain, lengths[: min(SAMPLE_ROWS, cells.height)].tolist())


def _abridged(frame: pl.DataFrame, form: _Form) -> _Block:
    """Each column that was parsed as numbers shares one text, which shows only that its cells are filled."""
    zeros, cells, plain = pl.repeat("0", len(frame), eager=True), [], []
    for each in frame:
        cells.append(zeros.alias(each.name) if each.dtype.is_numeric() else each)
        if each.name not in form.types:
            plain.append(pl.select(plain_numbers(pl.lit(each), form.mark).alias(each.name)).to_series())
        else:
            plain.append(
                each.cast(pl.Float64) if each.dtype.is_numeric() else each[:0].cast(float).clear(len(each))
            )
    return _Block(pl.DataFrame(cells), pl.DataFrame(plain))


def _row_lengths(text: bytes, separator: str, quotes: bool) -> NDArray[np.intp]:
    codes = np.frombuffer(text, np.uint8)
    is_break = (codes == NEWLINE) | (codes == ord(separator))
    breaks = codes.compress(is_break & ~np.logical_xor.accumulate(codes == QUOTE) if quotes else is_break)
    return np.diff(np.flatnonzero(breaks == NEWLINE), prepend=-1, append=len(breaks))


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
