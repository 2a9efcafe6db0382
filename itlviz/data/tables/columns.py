"""What each column is: a variable, a row number, an identifier, a constant, labels or dates."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import (
    DATE,
    MISSING_LABELS,
    DecimalMark,
    Mark,
    marks_of,
    parse_numbers,
    quote,
    tidy,
    tidy_all,
)
from itlviz.data.tables.grid import Grid, Origin, spread
from itlviz.data.tables.numbers import Evidence, choose_mark, to_numbers, weigh
from itlviz.data.tables.roles import is_identifier, is_row_number, without_codes
from itlviz.limits import is_constant

Kind = Literal["number", "row number", "identifier", "mixed", "constant", "label", "date", "empty"]

_BLANKS = re.compile(r"[\s\0-\x1f\x7f-\x9f]+")  # with the control codes, which a terminal would obey
_LONGEST_NAME = 200
_SAMPLE_LABELS = 200
_FEW_CLASSES, _MOST_CLASSES = 4, 50
_MOST_SLIPS = 4
_LONGEST_MISSING = 6  # bytes, with a little padding


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    problem: str | None = None
    """Why the column cannot be used as numbers, although it looks like them."""
    setting: str | None = None
    """The setting that would solve the problem, if one would."""


@dataclass(frozen=True)
class Contents:
    column: Column
    values: pl.Series
    """Floats, or the cells as written for labels, dates and columns with a problem."""
    notes: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    """The values that look like a code for a missing one."""
    classes: pl.Series | None = None
    """Each different cell, in a column of a few labels."""


def unique_names(header: Iterable[str]) -> list[str]:
    texts = (_BLANKS.sub(" ", name[:_LONGEST_NAME]).strip() for name in header)
    names = [text or f"column {n}" for n, text in enumerate(texts, 1)]
    taken, copies = set(names), dict.fromkeys(names, 0)
    for index, name in enumerate(list(names)):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            names[index] = f"{name} ({copies[name]})"
    return names


def _never_varies(numbers: pl.Series) -> bool:
    # A spread in the first values settles it without a pass over the rest.
    parts = (part.drop_nulls().to_numpy() for part in (numbers.head(100), numbers))
    return numbers.count() > 1 and all(
        is_constant(float(part.min()), float(part.max())) for part in parts if len(part)
    )


def describe_numbers(
    name: str, numbers: pl.Series, row_numbers: NDArray[np.int32] | range, alone: bool
) -> Contents:
    problem = None
    # One quick pass shows whether there is any NaN or infinity to look for.
    if not math.isfinite(numbers.sum()):
        numbers = numbers.fill_nan(None)
        if len(infinite := numbers.is_infinite().arg_true()):
            problem = (
                f"Row {row_numbers[infinite[0]]}, column {quote(name)}, is infinite. "
                "Replace it with a number or leave it empty."
            )
    numbers, codes = without_codes(numbers)
    kind: Kind = "number"
    if not numbers.count():
        kind = "empty"
    elif not problem and _never_varies(numbers):
        kind = "constant"
    elif not problem and not alone and is_row_number(name, numbers):
        kind = "row number"
    elif not problem and not alone and is_identifier(name, numbers):
        kind = "identifier"
    return Contents(Column(name, kind, numbers.null_count(), problem), numbers, codes=codes)


def describe_text(name: str, cells: pl.Series) -> Contents:
    distinct = _distinct(cells)
    texts = tidy_all(distinct)
    absent = texts.is_in(MISSING_LABELS)
    missing = cells.null_count()
    if absent.any():
        missing += int(cells.is_in(distinct.filter(absent).implode()).sum())
    if missing == len(cells):
        return Contents(Column(name, "empty", missing), cells)
    sample = texts.filter(~absent).bottom_k(_SAMPLE_LABELS).sort()
    if 2 * sample.str.contains(DATE).sum() > len(sample):
        return Contents(Column(name, "date", missing), cells)
    notes = _lookalike_notes(name, map(tidy, sample))
    classes = distinct if len(distinct) <= _MOST_CLASSES else None
    return Contents(Column(name, "label", missing), cells, notes, classes=classes)


def _distinct(cells: pl.Series) -> pl.Series:
    """Each different cell. Of names or dates, which seldom repeat, a sample and all that could be missing."""
    common = spread(cells).unique().drop_nulls()
    if len(common) > _MOST_CLASSES:
        cells = cells.filter(cells.str.len_bytes() <= _LONGEST_MISSING)
    elif 0 < len(common) <= _FEW_CLASSES:  # Comparing with each is quicker than hashing.
        cells = cells.filter(reduce(and_, (cells != label for label in common)))
    return pl.concat([common, cells]).unique().drop_nulls()


def _lookalike_notes(name: str, labels: Iterable[str]) -> tuple[str, ...]:
    """Labels are never merged, as "i" and "I" can be two vowels, but a likely slip is pointed out."""
    seen: dict[str, str] = {}
    for label in labels:
        other = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if other != label:
            return (f"In {quote(name)}, {quote(other)} and {quote(label)} count as different labels.",)
    return ()


def understand_columns(
    header: list[str], body: Grid, decimal: DecimalMark
) -> tuple[list[Contents], list[str]]:
    names = unique_names(header)
    evidence = [weigh(cells, plain, body.origin) for cells, plain in zip(body.cells, body.plain, strict=True)]
    alone = sum(column.has_numbers for column in evidence) == 1
    contents, notes = [], list(body.notes)
    for index, (name, found) in enumerate(zip(names, evidence, strict=True)):
        if not found.has_numbers:
            contents.append(describe_text(name, body.cells[:, index]))
            continue
        mark = choose_mark(found, evidence, decimal)
        contents.append(_understand(name, body, index, mark, found, alone))
        if mark and contents[-1].values.dtype == pl.Float64:
            notes += reading_notes(name, mark, found)
    return contents, [*dict.fromkeys(notes), *guess_notes(evidence, body.origin, decimal)]


def guess_notes(evidence: list[Evidence], origin: Origin, decimal: DecimalMark) -> Iterator[str]:
    """Where nothing in the file shows that 35.220 is not a German thirty-five thousand."""
    if origin == "separators" and decimal == "auto" and not any(found.mark for found in evidence):
        for cell in [found.examples[0] for found in evidence if found.examples and not found.doubtful][:1]:
            value = parse_numbers(pl.Series([cell]), "point")[0]
            yield f"{quote(cell)} was read as {value:.15g}. For thousands, set the decimal mark to comma."


def reading_notes(name: str, mark: Mark, found: Evidence) -> Iterator[str]:
    if mark == "comma" and (found.mark or found.examples):
        yield "The decimal mark is a comma."
    grouping = "." if mark == "comma" else ","
    if example := next((cell for cell in found.examples if grouping in cell), None):
        value = parse_numbers(pl.Series([example]), mark)[0]
        yield f"In {quote(name)}, {quote(example)} was read as {value:.15g}."


def _understand(
    name: str, body: Grid, index: int, mark: Mark | None, found: Evidence, alone: bool
) -> Contents:
    cells = body.cells[:, index]
    numbers, stray = to_numbers(cells, body.plain[:, index], mark or "point", body.origin)
    described = describe_numbers(name, numbers, body.row_numbers, alone)
    if mark and not len(stray):
        return described
    column = replace(described.column, kind="number", missing=described.column.missing - len(stray))
    position = stray[0] if len(stray) else (tidy_all(cells) == found.doubtful).arg_max() or 0
    text = tidy(cells[position])
    place = f"Row {body.row_numbers[position]}, column {quote(name)}, holds {quote(text)}"
    if not len(stray):
        problem = (
            f"{place}, where the {'comma' if ',' in text else 'point'} could mark decimals or thousands. "
            "Set the decimal mark to point or comma."
        )
        return Contents(replace(column, problem=problem, setting="decimal"), cells)
    if marks_of(text) and mark not in marks_of(text):
        problem = (
            f"{place}, but the decimal mark is a {mark or 'point'}. Correct it, or set the decimal mark."
        )
        return Contents(replace(column, problem=problem, setting="decimal"), cells)
    if len(stray) > numbers.count() and cells.gather(stray).n_unique() >= numbers.drop_nulls().n_unique():
        return describe_text(name, cells)
    if len(stray) > max(_MOST_SLIPS, numbers.count() / 4):
        column = replace(column, kind="mixed")
    reason = "is written unlike the column's other numbers" if marks_of(text) else "is not a number"
    others = f" and {len(stray) - 1:,} more like it" if len(stray) > 1 else ""
    problem = f"{place}, which {reason}. Correct or empty that cell{others}."
    return Contents(replace(column, problem=problem), cells)
