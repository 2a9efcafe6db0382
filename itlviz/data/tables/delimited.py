"""Read: text into a grid of cells."""

import codecs
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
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
    """`types` are those of the columns that the file's first block shows to be plain numbers throughout."""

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
        parts = []
        for index, (block, following) in enumerate(pairwise(chain(blocks, [b""]))):
            if not index and not given.kinds and not given.missing:
                typed = typed._replace(types=_types(top))
            check_size(lines := lines + (more := _lines(block)), typed.width)
            check_gaps(lines * typed.width, len(data))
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
        abridged=tuple(typed.types),
    )


def _lines(block: bytes) -> int:
    return count(block, NEWLINE) + (not block.endswith(b"\n"))


def _types(top: _Block) -> dict[str, pl.DataType]:
    """Whole numbers are parsed faster as such. A leading zero, as in a postcode, is worth its text."""
    rows = slice(len(top.cells) // 2, len(top.cells) // 2 + SAMPLE_ROWS)
    fractions, padded = (
        top.cells[rows].select(pl.all().str.contains(each).max()).row(0) for each in ("[^-0-9]", "^0[0-9]")
    )
    return {
        numbers.name: pl.Float64() if has_fraction else pl.Int64()
        for numbers, has_fraction, has_zeros in zip(top.plain[rows.start :], fractions, padded, strict=True)
        if not numbers.has_nulls() and not has_zeros
    }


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
            if frame.height == lines and not any(frame[name].has_nulls() for name in form.types):
                zeros, marks = pl.repeat("0", lines, eager=True), (form.mark, False)
                cells = pl.DataFrame(
                    [zeros.alias(each.name) if each.name in form.types else each for each in frame]
                )
                plain = frame.with_columns(
                    plain_numbers(pl.col(pl.String), *marks), pl.col(pl.Int64).cast(float)
                )
                return _Block(cells, plain)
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
