"""Select: a table that has been read, and the one way to take columns and rows from it."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import Question
from itlviz.data.tables.cells import listed, quote, tidy, tidy_all, write_numbers
from itlviz.data.tables.columns import Column, Values
from itlviz.data.tables.findings import Findings
from itlviz.limits import MAX_MAGNITUDE, InputError, is_constant

_MOST_CODES, _ROWS_SEEN, _LEAST_TIMES, _MOST_COLUMNS_PER_ROW, _MOST_NAMED = 4, 2_000, 12, 20, 30
_REASONS = {
    "constant": "Constant",
    "row number": "Not measurements",
    "identifier": "Not measurements",
    "mixed": "Partly text",
    "number": "Mostly empty",
    "empty": "Empty",
    "label": "Text",
    "date": "Dates or times",
}


class RawRow(NamedTuple):
    """A row of the file. Its role is "header", "data" or "skipped"."""

    number: int
    cells: tuple[str, ...]
    role: str


@dataclass(frozen=True)
class Selection:
    """`values` has one row per sample and one column per name, all finite unless gaps were asked for.

    classes: for each column of labels, the names that its values are indices of.
    rows, row_numbers: the indices of the rows kept, and their numbers in the file.
    dropped: how many rows lack a value in one of these columns.
    notes: all that a user should be told about the file, and about the columns and rows left out.
    """

    values: NDArray[np.float64]
    names: tuple[str, ...]
    classes: dict[str, tuple[str, ...]]
    rows: NDArray[np.intp]
    row_numbers: NDArray[np.intp]
    dropped: int
    notes: list[str]


class Table:
    """Named columns of equal length, with notes on how the file was understood."""

    def __init__(
        self,
        columns: Sequence[tuple[Column, Values]],
        row_numbers: NDArray[np.int32],
        found: Findings,
        raw_rows: tuple[RawRow, ...],
        sheets: tuple[str, ...],
    ) -> None:
        self._columns, self._questions = {pair[0].name: pair for pair in columns}, found.questions
        self.columns = tuple(column for column, _ in columns)
        self.rows, self.row_numbers, self.raw_rows = len(row_numbers), row_numbers, raw_rows
        self.given, self.options, self.sheets = found.given, found.used, sheets
        self.notes = tuple(dict.fromkeys(found.notes))
        if len(columns) > _MOST_COLUMNS_PER_ROW * self.rows:
            self.notes += (
                f"Each row is a sample. If each of the {len(columns):,} columns is, transpose the table.",
            )

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns to use by default. One with a problem stays, so that the problem is reported."""
        counts = {each.name: self.rows - each.missing for each in self.columns if each.kind == "number"}
        # A column that is mostly empty would cost the others most of their rows.
        usual = min(sorted(counts.values())[-2:], default=0)
        return tuple(name for name, count in counts.items() if 2 * count >= usual)

    @property
    def signals(self) -> tuple[str, ...]:
        """The variables to use as series. One that never falls is usually the time, unless none does."""
        return tuple(name for name in self.variables if not self._never_falls(name)) or self.variables

    def questions(self, names: Collection[str] | None = None) -> list[Question]:
        """What has to be answered before these columns, or all, are used as numbers."""
        wanted = self._columns.keys() if names is None else set(names)
        # Copies, as a raised exception is changed, and a cached table is shared.
        return [copy(each) for each, about in self._questions if not about or not wanted.isdisjoint(about)]

    def select(
        self,
        names: Iterable[str] | None = None,
        *,
        also: Sequence[str] = (),
        without: Collection[str] = (),
        labels: bool = False,
        classes: Collection[str] = (),
        gaps: bool = False,
        prefer: Literal["variables", "measurements", "signals"] = "variables",
        least: int = 1,
        most: int | None = None,
    ) -> Selection:
        """The named columns, in the rows that have a value in each.

        names: by default the variables, at most `most`. An empty name takes the next of them, if any.
        also: columns to put last, such as a target.
        without: columns that have another use, and so are no default.
        labels: whether columns of text may be chosen, by name or by default.
        classes: columns to take as labels, whatever they hold.
        gaps: keep every row, with NaN where a value is missing.
        prefer: pass over codes and the time, or just the time, as long as `least` columns remain.
        """
        for question in self.questions(()):
            raise question
        asked = None if names is None else [name and self._find(name)[0].name for name in names]
        also, notes = [self._find(name)[0].name for name in also], list(self.notes)
        if asked is None or "" in asked:
            least, most = (least, most) if asked is None else (asked.count(""),) * 2
            defaults = self._defaults(
                [*(asked or ()), *also, *filter(None, without)], labels, gaps, prefer, least, most, notes
            )
            spare = iter(defaults)
            asked = defaults if asked is None else [name or next(spare, "") for name in asked]
        if not (chosen := tuple(filter(None, [*asked, *also]))):
            advice = "Choose at least one column" if self.variables else "No column holds numbers that vary"
            problem = next((each.problem for each in self.columns if each.problem), "")
            raise InputError(f"{advice}. The columns are {listed(self._columns)}. {problem}".strip())
        columns, named = [], {}
        for name in chosen:
            if name in classes or (labels and self._find(name)[0].kind in ("label", "mixed")):
                codes, named[name] = self.labels(name)
                columns.append(np.where(codes < 0, np.nan, codes))
            else:
                columns.append(self._numbers(name))
        complete = np.ones(self.rows, bool)
        for name, column in zip(chosen, columns, strict=True):
            complete &= gaps or not self._find(name)[0].missing or ~np.isnan(column)
        if not len(rows := np.flatnonzero(complete)):
            raise InputError(f"No row has a value in all of {listed(chosen)}. Choose fewer columns.")
        if dropped := self.rows - len(rows):
            columns = [column[rows] for column in columns]
            notes.append(f"{dropped:,} of {self.rows:,} rows left out for missing values.")
        for name, column in zip(chosen, columns, strict=True):
            if name not in named:
                _check_range(name, column, " in the rows that are complete" * bool(dropped))
        numbers = self.row_numbers[rows].astype(np.intp)
        return Selection(np.column_stack(columns), chosen, named, rows, numbers, dropped, notes)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column as floats, with NaN where a value is missing."""
        return self._numbers(name).copy()

    def labels(self, name: str) -> tuple[NDArray[np.intp], tuple[str, ...]]:
        """Each row's class as an index, or -1 where it is missing, and the names of the classes in order."""
        for question in self.questions(()):
            raise question
        values = pl.Series(self._find(name)[1], nan_to_null=True)
        # Only the distinct values are tidied and ranked, as there are usually few.
        distinct = classes = values.unique().drop_nulls()
        if values.dtype == pl.String:
            classes = tidy_all(distinct).str.normalize("NFC")
        codes = values.replace_strict(distinct, classes.rank("dense"), default=None, return_dtype=pl.Int64)
        return codes.fill_null(0).to_numpy().astype(np.intp) - 1, tuple(_as_text(classes.unique().sort()))

    def time_step(self, name: str) -> float | None:
        """The step of a column that never falls and, gaps and rounding apart, rises evenly."""
        values = self._find(name)[1]
        if not isinstance(values, np.ndarray) or not self._never_falls(name):
            return None
        rows = np.flatnonzero(np.isfinite(values))
        if (
            len(rows) < _LEAST_TIMES
            or (mean := float((steps := np.diff(values[rows]) / np.diff(rows)).mean())) <= 0
        ):
            return None
        typical = float(np.median(steps))
        if np.abs(values[rows] - values[rows[0]] - mean * (rows - rows[0])).max() <= 2 * max(mean, typical):
            return mean
        return typical if typical and np.mean(np.abs(steps - typical) < 0.3 * typical) > 0.9 else None

    def carried(self, row_numbers: NDArray[np.intp]) -> list[tuple[str, list[str]]]:
        """The identifiers, labels and times of these rows, by which an export can be joined to the file."""
        rows = np.searchsorted(self.row_numbers, row_numbers).clip(max=self.rows - 1)
        return [
            (name, _as_text(pl.Series(values, nan_to_null=True).gather(rows)))
            for name, (column, values) in self._columns.items()
            if column.kind not in ("number", "constant", "empty")
            or (column.kind == "number" and self._never_falls(name))
        ]

    def preview(self, rows: int = 5) -> list[list[str]]:
        """The first rows as they were understood, with "" for a missing value."""
        heads = (pl.Series(values[: max(rows, 0)], nan_to_null=True) for _, values in self._columns.values())
        return [list(row) for row in zip(*map(_as_text, heads), strict=True)]

    @property
    def nbytes(self) -> int:
        """About how much memory it takes. polars leaves out the 16 bytes that point to each text."""
        return self.row_numbers.nbytes + sum(
            values.nbytes if isinstance(values, np.ndarray) else 16 * self.rows + int(values.estimated_size())
            for _, values in self._columns.values()
        )

    def _defaults(
        self,
        taken: list[str],
        labels: bool,
        gaps: bool,
        prefer: str,
        least: int,
        most: int | None,
        notes: list[str],
    ) -> list[str]:
        """The columns to begin with. Each of the others is named in `notes`."""
        usual = {each.name for each in self.columns if each.kind == "number"} if gaps else set(self.variables)
        if labels:
            texts = (each for each in self.columns if each.kind == "label")
            usual |= {
                each.name
                for each in texts
                if 2 <= len(self.labels(each.name)[1]) <= (self.rows - each.missing) / 2
            }
        left: dict[str, list[str]] = {}
        for column in self.columns:
            if column.name not in usual and column.name not in taken:
                left.setdefault(f"{_REASONS[column.kind]}, so left out", []).append(column.name)
        names = [name for name in self._columns if name in usual and name not in taken]
        if "" in taken and any(taken):  # Someone who turns away from a faulty column is not handed it again.
            names.sort(key=lambda name: bool(self._find(name)[0].problem))
        passed = {}
        if prefer == "signals":
            rising = [name for name in names if self._never_falls(name)]
            passed["rising in even steps, as time does"] = list(filter(self.time_step, rising))
            passed["never falling, as time does"] = rising
        # A mixture of square waves has few values too, so among signals they count only against a lone one.
        if prefer == "measurements" or (prefer == "signals" and most == 1):
            # The gaps between a few codes, such as years, would outdo any structure in the measurements.
            seen = {name: self._find(name)[1][:: 1 + self.rows // _ROWS_SEEN] for name in names}
            few = [
                name for name in names if pl.Series(seen[name], nan_to_null=True).n_unique() <= _MOST_CODES
            ]
            passed["having few distinct values"] = [name for name in few if not self._find(name)[0].problem]
        if prefer == "measurements":
            passed["rising in even steps, as time does"] = list(filter(self.time_step, names[:1]))
        for reason, group in passed.items():
            if least <= len(rest := [name for name in names if name not in group]) < len(names):
                left[f"Left out for {reason}"], names = [name for name in names if name in group], rest
        names, left["Not in use"] = names[:most], names[len(names[:most]) :]
        if not gaps:
            spoilers = self._spoilers(names, [name for name in taken if name], len(names) - least)
            left["Left out for gaps, or as constant in the complete rows"] = spoilers
            names = [name for name in names if name not in spoilers]
        for reason, group in left.items():
            more = f" and {len(group) - _MOST_NAMED:,} more" * (len(group) > _MOST_NAMED)
            notes += [f"{reason}: {', '.join(name[:40] for name in group[:_MOST_NAMED])}{more}."] * bool(
                group
            )
        return names

    def _spoilers(self, names: list[str], taken: list[str], most: int) -> list[str]:
        """At most `most` columns that would leave under a quarter of the rows, or never vary in the rest."""
        columns = sorted(map(self._find, names), key=lambda pair: pair[0].missing)
        if most < 1 or not any(self._find(name)[0].missing for name in (*names, *taken)):
            return []
        complete = np.ones(self.rows, bool)
        spoilers: list[str] = []
        for column, values in [*map(self._find, taken), *columns]:
            filled = ~np.isnan(values) if isinstance(values, np.ndarray) else values.is_not_null().to_numpy()
            if column.name in names and 4 * np.count_nonzero(complete & filled) < self.rows:
                spoilers.insert(0, column.name)
            else:
                complete &= filled
        numbers = (
            (each.name, values[complete]) for each, values in columns if isinstance(values, np.ndarray)
        )
        spoilers += [
            name for name, values in numbers if len(values) > 1 and is_constant(values.min(), values.max())
        ]
        return list(dict.fromkeys(spoilers))[:most]

    def _never_falls(self, name: str) -> bool:
        values = self._find(name)[1]
        parts = (values[:100], values) if isinstance(values, np.ndarray) else ()
        return bool(parts) and not any((np.diff(part[np.isfinite(part)]) < 0).any() for part in parts)

    def _find(self, name: str) -> tuple[Column, Values]:
        if found := self._columns.get(name) or self._columns.get(tidy(name)):
            return found
        raise InputError(f"There is no column {quote(name)}. Choose from {listed(self._columns)}.")

    def _numbers(self, name: str) -> NDArray[np.float64]:
        column, values = self._find(name)
        for question in self.questions([column.name]):
            raise question
        if column.problem or column.kind == "empty":
            raise InputError(column.problem or f"Column {quote(name)} is empty. Leave it out.")
        if isinstance(values, pl.Series):
            example = quote(tidy(values.drop_nulls()[0]))
            raise InputError(f"Column {quote(name)} holds {column.kind}s such as {example}, not numbers.")
        return values


def _check_range(name: str, values: NDArray[np.float64], where: str) -> None:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if is_constant(low, high) and np.count_nonzero(~np.isnan(values)) > 1:
        raise InputError(f"Column {quote(name)} is constant ({low:.9g}){where}. Leave it out.")
    if (largest := max(abs(low), abs(high))) and not 1 / MAX_MAGNITUDE <= largest <= MAX_MAGNITUDE:
        raise InputError(
            f"The largest value in column {quote(name)} is {largest:g}. Rescale it to between "
            f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}."
        )


def _as_text(values: pl.Series) -> list[str]:
    return [tidy(cell) for cell in (values if values.dtype == pl.String else write_numbers(values)).to_list()]
