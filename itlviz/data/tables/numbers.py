"""Suggest the decimal mark, and read a column of text as numbers."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import (
    MISSING,
    SYMBOL,
    marks_of,
    parse_numbers,
    plain_numbers,
    quote,
    shape_of,
    tidy,
    tidy_all,
)
from itlviz.data.tables.findings import Findings
from itlviz.data.tables.grid import Grid, positions

_SAMPLE_CELLS = 100


@dataclass(frozen=True)
class Cells:
    """A column as written, and as floats if it holds any numbers.

    stray: the cells that are neither a number nor missing.
    doubt: a cell whose meaning nothing in the file settles.
    """

    texts: pl.Series | None
    numbers: NDArray[np.float64] | None = None
    stray: NDArray[np.bool_] | None = None
    mark: str = "point"
    doubt: str = ""
    notes: list[str] = field(default_factory=list)

    def where(self, wanted: NDArray[np.bool_]) -> "Cells":
        return replace(
            self,
            texts=None if self.texts is None else self.texts.filter(wanted),
            numbers=None if self.numbers is None else self.numbers[wanted],
            stray=None if self.stray is None else self.stray[wanted],
        )


def read_numbers(names: list[str], body: Grid, found: Findings) -> list[Cells]:
    """The mark is the user's, else what most of a column's cells demand, else what the other columns do."""
    samples = [_sample(cells, plain, body) for cells, plain in zip(body.cells, body.plain, strict=True)]
    demands = [[marks[0] for marks in sample.values() if len(marks) == 1] for sample in samples]
    own = [max(("point", "comma"), key=each.count) if each else None for each in demands]
    between_commas = body.options.separator == "comma"
    lists = [_list_among(sample) if between_commas or "point" in own else "" for sample in samples]
    shown = {mark for mark, example in zip(own, lists, strict=True) if mark and not example}
    common = found.given.decimal or (next(iter(shown)) if len(shown) == 1 else None)
    found.used = replace(found.used, decimal=common or "point")
    columns = []
    for index, (name, sample) in enumerate(zip(names, samples, strict=True)):
        texts, plain = body.cells[:, index], body.plain[:, index]
        if not plain.count() and not any(sample.values()) and found.given.kinds.get(name) != "number":
            columns.append(Cells(texts))
            continue
        mark = found.given.decimal or own[index] or common
        either = [cell for cell, marks in sample.items() if len(marks) == 2]
        examples = [cell for cell in either if re.search("[.,]", cell)]
        # 1.234 is an everyday decimal, unless whole numbers like 987 stand beside it.
        hundreds = not between_commas and any(re.fullmatch("-?[0-9]{3}", cell) for cell in either)
        doubt = "" if mark else next((cell for cell in examples if "," in cell or hundreds), "")
        notes = ["The decimal mark is a comma."] * (mark == "comma" and bool(own[index] or examples))
        for cell in [cell for cell in examples if ("." if mark == "comma" else ",") in cell][:1]:
            value = parse_numbers(pl.Series([cell]), mark or "point")[0]
            notes.append(f"In {quote(name)}, {quote(cell)} was read as {value:.15g}.")
        is_first = not any(each.notes for each in columns)
        if (
            examples
            and is_first
            and not (shown or mark)
            and body.options.separator in ("semicolon", "tab", "bar")
        ):
            value = parse_numbers(pl.Series(examples[:1]), "point")[0]
            advice = "For thousands, set the decimal mark to comma."
            notes.append(f"{quote(examples[0])} was read as {value:.15g}. {advice}")
        doubt = doubt or ("" if common == "comma" or found.given.decimal else lists[index])
        mark = mark or "point"
        if mark != body.options.decimal and not body.sheets:
            plain = pl.select(plain_numbers(pl.lit(texts := body.texts(index)), mark)).to_series()
        numbers, stray = _to_numbers(texts, plain, mark)
        texts = texts if stray is None and not doubt else body.texts(index)
        columns.append(Cells(texts, numbers, stray, mark, doubt, notes))
    return columns


def _sample(cells: pl.Series, plain: pl.Series, body: Grid) -> dict[str, list[str]]:
    """Some cells, the unusual ones first, each with the marks under which it is a number."""
    spread = cells.head(_SAMPLE_CELLS**2) if cells.name in body.abridged else cells
    sample = spread[np.arange(0, len(spread), 1 + len(spread) // _SAMPLE_CELLS)].to_list()
    shapes = set() if plain.count() else {shape_of(tidy(cell)) for cell in sample}
    is_text = "number" not in shapes and shapes & {"text", "date"}
    others = []
    if plain.null_count() > cells.null_count() and not is_text:
        unread = cells.filter(plain.is_null())
        first = unread.head(10 * _SAMPLE_CELLS)
        distinct = (first if first.n_unique() >= _SAMPLE_CELLS else unread).unique(maintain_order=True)
        others = distinct.head(_SAMPLE_CELLS).to_list()
    # A workbook's true numbers say nothing about those that it stores as text.
    return {cell: marks_of(cell) for cell in map(tidy, others + ([] if body.sheets else sample))}


def _list_among(sample: dict[str, list[str]]) -> str:
    """A cell like 2,3 among whole numbers, if every one with a comma could list choices in order."""
    pairs = [cell.split(",") for cell, marks in sample.items() if marks and "," in cell]
    rising = all(re.fullmatch("[1-9][0-9]?", each) for pair in pairs for each in pair)
    rising = rising and all(int(pair[0]) < int(pair[1]) for pair in pairs)
    return ",".join(pairs[0]) if pairs and rising and any(map(str.isdigit, sample)) else ""


def _to_numbers(
    cells: pl.Series, plain: pl.Series, mark: str
) -> tuple[NDArray[np.float64], NDArray[np.bool_] | None]:
    """The column as floats with NaN for the rest, and which cells are stray text."""
    if plain.null_count() == cells.null_count():
        return plain.to_numpy(), None
    numbers, stray = plain.to_numpy(writable=True), np.zeros(len(cells), bool)
    rows = positions(plain.is_null())
    texts = tidy_all(cells.gather(rows))
    padded = pl.select(plain_numbers(pl.lit(texts), mark)).to_series()
    numbers[rows] = padded.to_numpy()
    unread = padded.is_null() & ~texts.str.contains(MISSING) if padded.has_nulls() else padded.is_null()
    if not unread.any():
        return numbers, None
    rows, texts = rows[unread.to_numpy()], texts.filter(unread)
    parsed, has_plain = parse_numbers(texts, mark), not np.isnan(numbers).all()
    # 12% and $12 count as 12 only where the whole column is written so; among 0.12s they would mislead.
    symbols = texts.str.extract(SYMBOL, 0).fill_null("")
    odd = symbols != ("" if has_plain else symbols.filter(parsed.is_not_null()).mode().min() or "")
    # 1935- is a negative number only beside positive ones. Otherwise it opens a range.
    odd |= not has_plain and texts.filter(parsed.is_not_null()).str.ends_with("-").all()
    numbers[rows] = parsed.set(odd, None).to_numpy()
    stray[rows] = np.isnan(numbers[rows])
    return numbers, stray
