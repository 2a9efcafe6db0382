"""A table that has been read, and the ways to take values from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import MISSING_LABELS, listed, quote, tidy, tidy_all, write_numbers
from itlviz.data.tables.columns import Contents
from itlviz.data.tables.roles import means_missing, time_step
from itlviz.limits import MAX_MAGNITUDE, InputError, is_constant

_MOST_CODES, _ROWS_SEEN = 4, 2_000
_MOST_COLUMNS_PER_ROW = 20


@dataclass(frozen=True)
class Selection:
    values: NDArray[np.float64]
    """One row per sample and one column per name, all finite."""
    names: tuple[str, ...]
    dropped: int
    """How many rows lack a value in one of these columns."""
    rows: NDArray[np.intp]
    """The indices of the rows kept."""

    @property
    def notes(self) -> list[str]:
        total = self.dropped + len(self.rows)
        return [f"{self.dropped:,} of {total:,} rows left out for missing values."] if self.dropped else []


class Table:
    """Named columns of equal length, with notes on how the file was understood."""

    def __init__(self, contents: Sequence[Contents], notes: Iterable[str]) -> None:
        self._contents = {item.column.name: item for item in contents}
        self.columns = tuple(item.column for item in contents)
        self.rows = len(contents[0].values)
        self.notes = (*notes, *(note for item in contents for note in item.notes), *_code_notes(contents))
        if len(contents) > _MOST_COLUMNS_PER_ROW * self.rows:
            self.notes += (
                f"Each row is a sample. If each of the {len(contents):,} columns is, transpose the table.",
            )

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns to use by default. One with a problem stays, so that the problem is reported."""
        counts = {each.name: self.rows - each.missing for each in self.columns if each.kind == "number"}
        # A column that is mostly empty would cost the others most of their rows.
        usual = min(sorted(counts.values())[-2:], default=0)
        return tuple(name for name, count in counts.items() if 2 * count >= usual)

    def measurements(self, names: Sequence[str], least: int) -> tuple[list[str], list[str]]:
        """These columns without codes and the time, as far as `least` remain, and notes on the others.

        The gaps between a few codes, such as years, would outdo any structure in the measurements.
        """
        usable = {name: each.values for name in names if not (each := self._find(name)).column.problem}
        step = 1 + self.rows // _ROWS_SEEN
        coded = [
            name for name, values in usable.items() if values.gather_every(step).n_unique() <= _MOST_CODES
        ]
        timed = [
            name
            for name in list(usable)[:1]
            if usable[name].drop_nulls().is_sorted() and time_step(self.numbers(name))
        ]
        kept, notes = list(names), []
        for reason, group in (
            ("having few distinct values", coded),
            ("rising in even steps, as time does", timed),
        ):
            rest = [name for name in kept if name not in group]
            if least <= len(rest) < len(kept):
                kept = rest
                notes.append(f"Left out for {reason}: {listed(group, 4)}.")
        return kept, notes

    @property
    def signals(self) -> tuple[str, ...]:
        """The variables to use as series. One that never falls is usually the time, unless none does."""
        contents = (self._contents[name] for name in self.variables)
        wavering = (
            each for each in contents if each.column.problem or not each.values.drop_nulls().is_sorted()
        )
        return tuple(each.column.name for each in wavering) or self.variables

    @property
    def left_out_notes(self) -> list[str]:
        """What to tell someone who is given the default `variables`, about the other columns of numbers."""
        reasons = {
            "constant": "Constant",
            "identifier": "Not measurements",
            "mixed": "Partly text",
            "number": "Mostly empty",
        }
        notes, variables = [], set(self.variables)
        for kind, reason in reasons.items():
            if names := [
                each.name for each in self.columns if each.kind == kind and each.name not in variables
            ]:
                shown = ", ".join(name[:40] for name in names[:5]) + " and more" * (len(names) > 5)
                notes.append(f"{reason}, so left out: {shown}.")
        return notes

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column as floats, with NaN where a value is missing."""
        return self._numeric(name).to_numpy(writable=True)

    def select(self, names: Iterable[str]) -> Selection:
        """The rows that have a value in each of the named columns."""
        names = tuple(self._find(name).column.name for name in names)
        if not names:
            advice = "Choose at least one column" if self.variables else "No column holds numbers that vary"
            raise InputError(f"{advice}. The columns are {listed(self._contents)}.")
        columns = [self._numeric(name).to_numpy() for name in names]
        rows = np.flatnonzero(~reduce(or_, map(np.isnan, columns)))
        if not len(rows):
            raise InputError(f"No row has a value in all of {listed(names)}. Choose fewer columns.")
        if len(rows) < self.rows:
            columns = [column[rows] for column in columns]
        for name, column in zip(names, columns, strict=True):
            low, high = float(column.min()), float(column.max())
            if len(rows) > 1 and is_constant(low, high):
                where = " in the rows that are complete" if len(rows) < self.rows else ""
                raise InputError(f"Column {quote(name)} is constant ({column[0]:.9g}){where}. Leave it out.")
            if (largest := max(abs(low), abs(high))) and not 1 / MAX_MAGNITUDE <= largest <= MAX_MAGNITUDE:
                raise InputError(
                    f"The largest value in column {quote(name)} is {largest:g}. Rescale it to between "
                    f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}."
                )
        return Selection(np.column_stack(columns), names, self.rows - len(rows), rows)

    def labels(self, name: str) -> tuple[NDArray[np.intp], tuple[str, ...]]:
        """Each row's class as an index, or -1 where it is missing, and the names of the classes in order."""
        values = self._find(name).values
        # Only the distinct values are tidied and ranked, as there are usually few.
        distinct = classes = values.unique().drop_nulls()
        if values.dtype == pl.String:
            classes = tidy_all(distinct).str.normalize("NFC")
            classes = classes.set(classes.is_in(MISSING_LABELS), None)
        codes = values.replace_strict(distinct, classes.rank("dense"), default=None, return_dtype=pl.Int64)
        names = _as_text(classes.drop_nulls().unique().sort())
        return codes.fill_null(0).to_numpy().astype(np.intp) - 1, tuple(names)

    def preview(self, rows: int = 5) -> list[list[str]]:
        """The first rows as they were understood, with "" for a missing number."""
        columns = [_as_text(item.values.head(max(rows, 0))) for item in self._contents.values()]
        return [list(row) for row in zip(*columns, strict=True)]

    @property
    def nbytes(self) -> int:
        """About how much memory the values take."""
        columns = [item.values for item in self._contents.values()]
        # polars leaves out the 16 bytes with which it points to each text.
        pointers = 16 * self.rows * sum(each.dtype == pl.String for each in columns)
        return pointers + sum(int(each.estimated_size()) for each in columns)

    def _find(self, name: str) -> Contents:
        if found := self._contents.get(name) or self._contents.get(tidy(name)):
            return found
        raise InputError(f"There is no column {quote(name)}. Choose from {listed(self._contents)}.")

    def _numeric(self, name: str) -> pl.Series:
        found = self._find(name)
        column = found.column
        if column.problem:
            raise InputError(column.problem, column.setting)
        if column.kind == "empty":
            raise InputError(f"Column {quote(name)} is empty. Leave it out.")
        if column.kind in ("label", "date"):
            texts = tidy_all(found.values)
            example = texts.filter(~texts.is_in(MISSING_LABELS))[0]
            raise InputError(
                f"Column {quote(name)} holds {column.kind}s such as {quote(example)}, not numbers."
            )
        return found.values


def _code_notes(contents: Sequence[Contents]) -> Iterator[str]:
    for code in dict.fromkeys(code for item in contents for code in item.codes):
        names = listed((item.column.name for item in contents if code in item.codes), 4)
        if means_missing(code):
            yield f"In {names}, {code:.15g} lies far from the other values and was taken as missing."
        else:
            yield f"In {names}, {code:.15g} counts as a number. If it means missing, empty those cells."


def _as_text(values: pl.Series) -> list[str]:
    return [tidy(cell) for cell in (values if values.dtype == pl.String else write_numbers(values)).to_list()]
