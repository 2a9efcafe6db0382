"""Suggest: what each column is. A variable, a row number, an identifier, a constant, labels or dates."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import SETTING
from itlviz.data.tables.cells import (
    DATE,
    MISSING_LABELS,
    listed,
    marks_of,
    quote,
    tidy,
    tidy_all,
    write_numbers,
)
from itlviz.data.tables.codes import codes_for, without_codes
from itlviz.data.tables.findings import Findings, and_more
from itlviz.data.tables.numbers import Cells
from itlviz.limits import InputError, is_constant

Values = NDArray[np.float64] | pl.Series

_ROW_NAMES = re.compile(r"(?i)row[ _.]?names?|unnamed: 0[.0-9]*")
# These could also name a measurement, such as a pixel's row or nitric oxide.
_COUNTER = re.compile(r"(?i)(sample|packet|frame|row)?[ _.]?(id|index|idx|n[or]\.?|number|counter|#)|row")
_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|(sample[ _.]?)?(index|idx)|(zip|post|postal)[ _.]?code|zip"
    r"|(tele)?phone([ _.]?number)?|(subject|participant|patient|respondent|speaker|record|user)"
    r"[ _.]?(id|n[or]\.?|number)?)|.*[a-z]I[dD]"
)
_SAMPLE_LABELS, _MOST_SLIPS, _SHORTEST_WRAP = 200, 4, 128


@dataclass(frozen=True)
class Column:
    """`problem` says why it cannot be used as numbers, although it looks like them."""

    name: str
    kind: str
    missing: int
    problem: str | None = None
    position: int = field(default=0, compare=False)
    """Its place among the cells of a row in the file."""


def describe_columns(
    columns: dict[str, Cells], rows: NDArray[np.int32], found: Findings
) -> list[tuple[Column, Values]]:
    """Each column with its floats or, for labels, dates and columns with a problem, its cells."""
    scopes = (entry.rpartition("=")[0].strip() for entry in (*found.given.missing, *found.given.real))
    for name in {*found.given.kinds, *filter(None, scopes)} - columns.keys():
        raise InputError(f"An option names {quote(name)}, but the columns are {listed(columns)}.", SETTING)
    columns = {name: _as_decided(name, each, found) for name, each in columns.items()}
    numbers = without_codes(
        {name: each.numbers for name, each in columns.items() if each.numbers is not None}, found
    )
    described: list[tuple[Column, Values]] = []
    for name, cells in columns.items():
        if name not in numbers:
            described.append(_describe_text(name, cells, found))
            continue
        values, chosen = numbers[name], found.given.kinds.get(name)
        column = Column(name, "number", int(np.count_nonzero(np.isnan(values))))
        if cells.texts is not None and (faulty := _with_problem(column, cells, cells.texts, rows, found)):
            described.append((faulty, cells.texts))
            continue
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if np.isinf([low, high]).any():
            problem = f"Row {rows[np.isinf(values).argmax()]}, column {quote(name)}, is infinite."
            column = replace(column, problem=f"{problem} Replace it with a number or leave it empty.")
        elif column.missing == len(values):
            column = replace(column, kind="empty")
        elif column.missing < len(values) - 1 and is_constant(float(low), float(high)):
            column = replace(column, kind="constant")
        else:
            column = replace(column, kind=chosen or _role(name, values, len(numbers) - 1))
        found.notes += cells.notes
        described.append((column, values))
    return described


def _as_decided(name: str, cells: Cells, found: Findings) -> Cells:
    """Without the texts that the user calls missing, and without numbers if the column is one of text."""
    chosen, texts, stray = found.given.kinds.get(name), cells.texts, cells.stray
    if texts is not None and (codes := set(codes_for(name, found.given.missing))):
        is_code = tidy_all(texts).is_in(list(codes - set(codes_for(name, found.given.real))))
        texts, stray = texts.set(is_code, None), None if stray is None else stray & ~is_code.to_numpy()
    if chosen in ("label", "date") or cells.numbers is None:
        return Cells(write_numbers(pl.Series(cells.numbers, nan_to_null=True)) if texts is None else texts)
    if stray is None or texts is None or not stray.any():
        return replace(cells, texts=texts, stray=None)
    if chosen == "number":
        example = quote(tidy(texts[int(stray.argmax())]))
        note = f"In {quote(name)}, {example}{and_more(int(stray.sum()))} counted as missing."
        return replace(cells, stray=None, notes=[*cells.notes, note])
    numbers, others = cells.numbers[~np.isnan(cells.numbers)], texts.filter(stray)
    is_text = len(others) > len(numbers) and others.n_unique() >= len(np.unique(numbers))
    has_other_mark = marks_of(tidy(others[0])) and cells.mark not in marks_of(tidy(others[0]))
    is_text = (is_text and not has_other_mark) or chosen == "identifier" or bool(_ROW_NAMES.fullmatch(name))
    return Cells(texts) if is_text else replace(cells, texts=texts, stray=stray)


def _with_problem(
    column: Column, cells: Cells, texts: pl.Series, rows: NDArray[np.int32], found: Findings
) -> Column | None:
    """Asks about stray text, or about a comma or point that could mean two things."""
    name, is_open = column.name, column.name not in found.given.kinds
    marks: dict[str, dict[str, Any]] = {f"Decimal {mark}": {"decimal": mark} for mark in ("point", "comma")}
    as_labels: dict[str, dict[str, Any]] = {"They are labels": {"kinds": {name: "label"}}}
    if cells.stray is not None:
        count, position = int(cells.stray.sum()), int(cells.stray.argmax())
        column, text = replace(column, missing=column.missing - count), tidy(texts[position])
        reason = "is written unlike the column's other numbers" if marks_of(text) else "is not a number"
        reason = f"which {reason}" + f", and so do {count - 1:,} more cells" * (count > 1)
        answers = {"Count such cells as missing": {"kinds": {name: "number"}}} | as_labels
        if marks_of(text) and cells.mark not in marks_of(text):
            reason = f"but the decimal mark is a {cells.mark}"
            answers |= {label: each for label, each in marks.items() if each["decimal"] != cells.mark}
        elif count > max(_MOST_SLIPS, (len(rows) - column.missing - count) / 4):
            column = replace(column, kind="mixed")
    elif (text := cells.doubt) and len(marks_of(text)) == 2:
        reason, answers = (
            f"where the {'comma' if ',' in text else 'point'} could mark decimals or thousands",
            marks,
        )
    elif text and is_open:
        reason, answers = (
            "which could be a number or a list",
            as_labels | {"They are numbers": {"kinds": {name: "number"}}},
        )
    else:
        return None
    position = (tidy_all(texts) == text).arg_max() or 0
    problem = f"Row {rows[position]}, column {quote(name)}, holds {quote(text)}, {reason}."
    found.ask(problem, answers, [name])
    return replace(column, problem=problem)


@np.errstate(all="ignore")  # The steps between huge values overflow.
def _role(name: str, values: NDArray[np.float64], others: int) -> str:
    """Doses can run from 0 to 10 too, so a count under another name stays if it is one of a pair."""
    is_named = bool(_COUNTER.fullmatch(name) or _ROW_NAMES.fullmatch(name))
    may_count = is_named or others > 1 or re.fullmatch("column [0-9]+", name)
    if (
        others
        and may_count
        and len(values) > 2
        and _counts(values[:100], is_named)
        and _counts(values, is_named)
    ):
        return "row number"
    is_identifier = _IDENTIFIER.fullmatch(name) and not ((values < 0) | (values % 1 > 0)).any()
    return "identifier" if others and (is_identifier or _ROW_NAMES.fullmatch(name)) else "number"


def _counts(values: NDArray[np.float64], is_named: bool) -> bool:
    """Whether whole numbers count from 0 or 1, wrap as a binary counter, or rise under such a name."""
    steps, period = np.diff(values), values.max() + 1
    if is_named and ((steps > 0) & (values[1:] % 1 == 0)).all():
        return True
    wraps = period >= _SHORTEST_WRAP and np.log2(period) % 1 == 0 and (steps % period == 1).all()
    return bool(wraps or (values[0] in (0, 1) and (steps == 1).all()))


def _describe_text(name: str, cells: Cells, found: Findings) -> tuple[Column, Values]:
    texts = pl.Series(cells.texts)
    absent = [label for label in MISSING_LABELS if label not in codes_for(name, found.given.real)]
    sample = texts[np.arange(0, len(texts), 1 + len(texts) // 1000)].unique()
    # Among names or dates, which seldom repeat, only a short cell can spell a missing label.
    short = (texts if len(sample) < _SAMPLE_LABELS else texts.filter(texts.str.len_bytes() <= 6)).unique()
    if len(spellings := short.filter(tidy_all(short).is_in(absent))):
        texts = texts.set(texts.is_in(spellings.implode()), None)
    sample = tidy_all(pl.concat([sample, short]).drop_nulls()).unique()
    sample = sample.filter(~sample.is_in(absent)).bottom_k(_SAMPLE_LABELS).sort()
    kind = "date" if 2 * sample.str.contains(DATE).sum() > len(sample) else "label"
    # Labels are never merged, as "i" and "I" can be two vowels, but a likely slip is pointed out.
    seen: dict[str, str] = {}
    for label in map(tidy, sample):
        if (
            other := seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        ) != label:
            found.notes.append(
                f"In {quote(name)}, {quote(other)} and {quote(label)} count as different labels."
            )
            break
    chosen = found.given.kinds.get(name)
    kind = "empty" if not texts.count() else chosen if chosen not in (None, "number") else kind
    return Column(name, kind, texts.null_count()), texts
