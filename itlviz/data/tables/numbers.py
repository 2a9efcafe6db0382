"""A column of text into numbers: the decimal mark, and the cells that resist."""

import re
from dataclasses import dataclass

import polars as pl

from itlviz.data.tables.cells import (
    MISSING,
    SYMBOL,
    DecimalMark,
    Mark,
    marks_of,
    parse_numbers,
    shape_of,
    tidy,
    tidy_all,
)
from itlviz.data.tables.grid import Origin, spread

_SAMPLE_CELLS = 100


@dataclass(frozen=True)
class Evidence:
    """What a sample of a column says about its decimal mark."""

    mark: Mark | None
    """The mark that most cells demand, as 12.5 and 1.234,5 do."""
    examples: list[str]
    """Cells, like 1,234, whose value depends on the mark."""
    doubtful: str | None
    """One of those that cannot be read without knowing the mark."""
    has_numbers: bool


def weigh(cells: pl.Series, plain: pl.Series, origin: Origin) -> Evidence:
    sample = {tidy(cell) for cell in spread(cells).to_list()}
    shapes = set() if plain.count() else set(map(shape_of, sample))
    if "number" not in shapes and shapes & {"text", "date"}:
        return Evidence(None, [], None, has_numbers=False)
    # A workbook's true numbers say nothing about those that it stores as text.
    sample = set() if origin == "workbook" else sample
    marks = {cell: marks_of(cell) for cell in [*_unusual_cells(cells, plain), *sorted(sample)]}
    demands = [found[0] for found in marks.values() if len(found) == 1]
    mark: Mark = "comma" if demands.count("comma") > demands.count("point") else "point"
    either = [cell for cell, found in marks.items() if len(found) == 2]
    examples = [cell for cell in either if re.search("[.,]", cell)]
    # 1.234 is an everyday decimal, unless whole numbers like 987 stand beside it.
    has_hundreds = origin != "commas" and any(re.fullmatch("-?[0-9]{3}", cell) for cell in either)
    doubtful = next((cell for cell in examples if "," in cell or has_hundreds), None)
    return Evidence(mark if demands else None, examples, doubtful, plain.count() > 0 or any(marks.values()))


def _unusual_cells(cells: pl.Series, plain: pl.Series) -> list[str]:
    """The first distinct cells that are not plain numbers."""
    if not plain.null_count():
        return []
    others = cells.filter(plain.is_null())
    distinct = others.head(10 * _SAMPLE_CELLS).unique(maintain_order=True)
    if len(distinct) < _SAMPLE_CELLS:
        distinct = others.unique(maintain_order=True)
    return [tidy(cell) for cell in distinct.head(_SAMPLE_CELLS).to_list()]


def choose_mark(column: Evidence, table: list[Evidence], decimal: DecimalMark) -> Mark | None:
    """The user's choice, else the column's evidence, else its neighbours'. None if that leaves doubt."""
    if decimal != "auto":
        return decimal
    neighbours = {other.mark for other in table if other.mark}
    if column.mark or len(neighbours) == 1:
        return column.mark or neighbours.pop()
    return None if column.doubtful else "point"


def to_numbers(cells: pl.Series, plain: pl.Series, mark: Mark, origin: Origin) -> tuple[pl.Series, pl.Series]:
    """The column as floats with null for the rest, and the positions of cells that are stray text."""
    numbers = plain
    if mark == "comma" and origin != "workbook":
        # Swapping the marks lets the quick cast take 12,5 and refuse 1.234.
        numbers = cells.str.replace_many([",", "."], [".", ","]).cast(pl.Float64, strict=False)
    stray = pl.Series(dtype=pl.UInt32)
    if numbers.null_count() > cells.null_count():
        unread = numbers.is_null().arg_true()
        texts = tidy_all(cells.gather(unread))
        if mark == "point":
            numbers = numbers.clone().scatter(unread, padded := texts.cast(pl.Float64, strict=False))
            unread, texts = unread.filter(padded.is_null()), texts.filter(padded.is_null())
        present = ~texts.str.contains(MISSING)
        unread, texts = unread.filter(present), texts.filter(present)
        if len(unread):
            parsed = parse_numbers(texts, mark)
            odd = _has_odd_symbol(texts, parsed, others=numbers.count())
            numbers = numbers.clone().scatter(unread.filter(~odd), parsed.filter(~odd))
            stray = unread.filter(odd | parsed.is_null())
    return numbers, stray


def _has_odd_symbol(texts: pl.Series, parsed: pl.Series, others: int) -> pl.Series:
    """12% and $12 count as 12 only where the whole column is written so; among 0.12s they would mislead."""
    symbols = texts.str.extract(SYMBOL, 0).fill_null("")
    usual = "" if others else symbols.filter(parsed.is_not_null()).mode().min()
    return symbols != (usual or "")
