"""The quick way through a long text: a sample of its lines decides everything, and polars parses the rest.

It gives up at the first row that polars refuses or that is not like the sample's. The text is then read
cell by cell.
"""

import re
from contextlib import suppress
from typing import Any

import polars as pl

from itlviz.data.tables.cells import DecimalMark, shape_of, tidy
from itlviz.data.tables.columns import (
    Contents,
    describe_numbers,
    describe_text,
    guess_notes,
    reading_notes,
    unique_names,
)
from itlviz.data.tables.delimited import NO_SEPARATOR, quotes_are_regular, read_csv, split_cells
from itlviz.data.tables.grid import Grid, check_size
from itlviz.data.tables.layout import SUBTOTAL, find_table
from itlviz.data.tables.numbers import choose_mark, weigh
from itlviz.data.tables.separators import PHRASES, WHOLE_LINE, WORDS, choose_separator
from itlviz.data.tables.summaries import summary_rows
from itlviz.data.tables.table import Table
from itlviz.data.tables.text import (
    BOM,
    count_lines,
    first_lines,
    has_lone_returns,
    is_other_format,
    single_spaced,
)
from itlviz.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS, InputError

_HEAD_LINES, _SPREAD_LINES, _TAIL_LINES = 40, 24, 6
# A text shorter than this many heads is read as quickly cell by cell.
_LEAST_HEADS = 20


class _Irregular(Exception):
    pass


def read_regular(text: bytes, decimal: DecimalMark) -> Table | None:
    # A refusal is left to the other reader too, which knows the row at fault.
    with suppress(_Irregular, InputError, pl.exceptions.PolarsError):
        head = first_lines(text, _HEAD_LINES)
        _require(len(text) > _LEAST_HEADS * len(head))
        _require(not is_other_format(text) and not has_lone_returns(text))
        separator = choose_separator(text, decimal)
        header, body = _sample(text, head, separator)
        evidence = [weigh(*column, body.origin) for column in zip(body.cells, body.plain, strict=True)]
        marks = {choose_mark(found, evidence, decimal) for found in evidence if found.has_numbers}
        _require(len(marks) == 1 and None not in marks)
        mark = marks.pop() or "point"
        frame = _read_body(text, separator, body, [found.has_numbers for found in evidence], mark == "comma")
        first, alone = int(body.row_numbers[0]), frame.dtypes.count(pl.Float64()) == 1
        contents, notes = [], list(body.notes)
        for name, values, found in zip(unique_names(header), frame, evidence, strict=True):
            if found.has_numbers:
                contents.append(describe_numbers(name, values, range(first, first + len(values)), alone))
                notes += reading_notes(name, mark, found)
            else:
                contents.append(describe_text(name, values))
        _require(evidence[0].has_numbers or not _has_remarks(contents[0], text, above=first - 1))
        _require(not summary_rows(each.values for each in contents))
        return Table(contents, [*dict.fromkeys(notes), *guess_notes(evidence, body.origin, decimal)])
    return None


def _require(condition: object) -> None:
    if not condition:
        raise _Irregular


def _sample(text: bytes, head: bytes, separator: str) -> tuple[list[str], Grid]:
    """The header and data in the first lines, the last, and some between, if every one below it is whole."""
    _require(separator != PHRASES)
    starts = range(len(head), len(text) - len(head), len(text) // _SPREAD_LINES)
    pieces = (text[start : start + len(head) // 4] for start in starts)
    between = [line for piece in pieces for line in piece.split(b"\n", 2)[1:-1]]
    tail = text[-len(head) :].rstrip(b"\r\n").split(b"\n")[1:][-_TAIL_LINES:]
    sample = head.removeprefix(BOM) + b"\n".join(between + tail)
    grid = split_cells(sample, separator)
    header, body = find_table(grid)
    start, width = int(body.row_numbers[0]) - 1, grid.cells.width
    _require(start < _HEAD_LINES // 2 and start + len(body) == len(grid) and len(header) == width)
    _require(set(grid.lengths[start:]) <= {width} and quotes_are_regular(sample, _delimiter(separator)))
    return header, body


def _delimiter(separator: str) -> str:
    return {WORDS: " ", WHOLE_LINE: NO_SEPARATOR}.get(separator, separator)


def _read_body(text: bytes, separator: str, sample: Grid, numeric: list[bool], comma: bool) -> pl.DataFrame:
    above, quoted = int(sample.row_numbers[0]) - 1, b'"' in text
    # With `decimal_comma`, polars still takes a point as the decimal mark.
    _require(not comma or text.find(b".", len(first_lines(text, above))) < 0)
    frame = read_csv(
        single_spaced(text) if separator == WORDS else text,
        separator=_delimiter(separator),
        quote_char='"' if quoted else None,
        skip_lines=above,
        decimal_comma=comma,
        n_rows=min(MAX_TABLE_ROWS, MAX_TABLE_CELLS // len(numeric)) + 1,
        **_column_options(sample, numeric),
    ).cast({pl.Int64: pl.Float64})
    check_size(above + frame.height, frame.width)
    # A stray quote can join lines.
    _require(not quoted or above + frame.height == count_lines(text))
    ending = text[-1000:]
    frame = frame[: frame.height - max(ending.count(b"\n", len(ending.rstrip(b"\r\n"))) - 1, 0)]
    # What is left to rule out: empty rows and, in padded text, short rows.
    if all(values.has_nulls() for values in frame if values.dtype == pl.Float64):
        _require(not frame.select(pl.all_horizontal(pl.col(pl.Float64).is_null()).any()).item())
    _require(separator != WORDS or not frame[:, -1].has_nulls())
    return frame


def _has_remarks(first: Contents, text: bytes, above: int) -> bool:
    """Whether the first column's text could mark a comment or a subtotal below the first `above` lines."""
    start = len(first_lines(text, above))

    def holds(either: bytes) -> bool:
        return any(text.find(code, start) >= 0 for code in either)

    # Looking for one byte takes a thirtieth of the time of a search through the cells.
    if first.classes is None and not (holds(b"#") or all(map(holds, (b"lL", b"oO", b"aA", b"tT")))):
        return False
    cells = (first.values if first.classes is None else first.classes).to_frame().lazy()
    found = (pl.first().str.starts_with("#") | pl.first().str.contains(SUBTOTAL)).any()
    return bool(cells.select(found).collect(engine="streaming").item())


def _column_options(sample: Grid, numeric: list[bool]) -> dict[str, Any]:
    """Each column's type, and how it spells a missing number."""
    schema, spellings = {}, {}
    for cells, plain, is_numeric in zip(sample.cells, sample.plain, numeric, strict=True):
        # Whole numbers are parsed faster as such.
        is_whole = all(re.fullmatch("-?[0-9]{0,9}", cell or "") for cell in cells.to_list())
        schema[cells.name] = pl.String if not is_numeric else pl.Int64 if is_whole else pl.Float64
        others = set(cells.filter(plain.is_null()).drop_nulls()) if plain.has_nulls() else set()
        shapes = {cell: shape_of(tidy(cell)) for cell in others}
        if not is_numeric:
            # A column with nothing in the sample could hold anything.
            _require({"text", "date"} & set(shapes.values()))
        elif missing := [cell for cell, shape in shapes.items() if shape == "missing"]:
            spellings[cells.name] = min(missing)
    return {"schema": schema, "null_values": spellings or None}
