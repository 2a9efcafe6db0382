"""Suggest: the rows that hold sums, means and other statistics of the data."""

import re
from decimal import Decimal
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.tables.cells import quote, shape_of, tidy, tidy_all
from itlviz.data.tables.findings import Findings, among, and_more
from itlviz.data.tables.grid import Grid, positions
from itlviz.data.tables.numbers import Cells

_SUM = r"(?i)(^|[ _-])(sub-?)?totals?\W*$|^(sub-?)?total |^(sum|\w*summe|gesamt\w*)\W*$"
_MEAN = r"(?i)^(mean|average|avg|median|mittelwert)\W*$"
_SPREAD = r"(?i)^(n|count|cv|sd|sem?|std|st\.? ?dev|var|variance|min|max|minimum|maximum|range)\W*$"
_WORDS = ["total", "sum", "gesamt", "mean", "average", "median", "sd", "std"]  # a quick first search
_MOST_ROWS, _MOST_SUBTOTALS, _LONG_TABLE, _MOST_CHANCE = 8, 2_000, 100_000, 1e-4
_Values = NDArray[np.float64]
# For each column that a row fills, the data and the row's number.
_Row = list[tuple[_Values, float]]


@np.errstate(all="ignore")  # Huge values overflow.
def find_data_rows(body: Grid, columns: list[Cells], found: Findings) -> NDArray[np.bool_]:
    """What arithmetic proves is skipped. A row that only has a total's name and size is asked about."""
    numbers = [each.numbers for each in columns if each.numbers is not None]
    is_data, kept = np.ones(len(body), bool), among(body.row_numbers, found.given.keep)
    if not numbers:
        return is_data
    doubtful = _skip_totals(body, columns, is_data, kept, found)
    last = np.flatnonzero(is_data[-_MOST_ROWS:]) + max(len(body) - _MOST_ROWS, 0)
    numbers = numbers if is_data.all() else [each[is_data] for each in numbers]
    labels = _labels(body[last]).to_list()
    totals = np.flatnonzero(~is_data[-_MOST_ROWS:])
    below_total = int(is_data[-_MOST_ROWS:][totals[-1] :].sum()) if len(totals) else 0
    count, is_certain = _footer(numbers, labels, below_total)
    if len(rows := last[len(last) - count :][~kept[last[len(last) - count :]]]) and is_certain:
        is_data[rows] = False
        found.notes.append(
            f"The columns' sums or other statistics were skipped from row {body.row_numbers[rows[0]]}."
        )
    elif len(rows):
        doubtful = np.union1d(doubtful, rows)
    if len(doubtful := doubtful[is_data[doubtful]]):
        listed = ",".join(map(str, body.row_numbers[doubtful]))
        place = f"Row {body.row_numbers[doubtful[0]]} ({quote(_labels(body[doubtful[:1]])[0])})"
        cause = f"{place}{and_more(len(doubtful))} could be a summary of other rows, or data."
        found.ask(cause, {"It is a summary": {"skip": listed}, "It is data": {"keep": listed}})
    return is_data


def _labels(body: Grid) -> pl.Series:
    return tidy_all(body.cells.select(pl.coalesce(body.cells.columns[:3])).to_series())


def _named_rows(body: Grid, columns: list[Cells]) -> dict[int, str]:
    """The rows named as totals and, where their name repeats as under each group, as other statistics."""
    found: dict[int, str] = {}
    for index in range(min(len(columns), 3 if len(body) < _LONG_TABLE else 1)):
        texts, plain = body.cells[:, index], body.plain[:, index]
        # Times of one length, which are slow to search, leave no room for a word.
        is_time = shape_of(tidy(texts[0])) == "date" and texts.str.len_bytes().std() == 0
        if plain.has_nulls() and not (is_time and str(texts.max())[0].isdigit()):
            rows = positions(plain.is_null()) if plain.count() else None
            some = texts if rows is None else texts.gather(rows)
            hits = positions(some.str.contains_any(_WORDS, ascii_case_insensitive=True))
            hits = hits if rows is None else rows[hits]
            names = tidy_all(texts.gather(hits))
            is_named = names.str.contains(_SUM) | (
                names.str.contains(f"{_MEAN}|{_SPREAD}") & names.is_duplicated()
            )
            if is_named.sum() <= min(len(body) / 2, _MOST_SUBTOTALS):
                found |= zip(hits[is_named.to_numpy()].tolist(), names.filter(is_named), strict=True)
    return dict(sorted(found.items()))


def _skip_totals(
    body: Grid, columns: list[Cells], is_data: NDArray[np.bool_], kept: NDArray[np.bool_], found: Findings
) -> NDArray[np.intp]:
    """Clears `is_data` for the named rows that sum up their neighbours, and returns the doubtful ones."""
    names = {row: name for row, name in _named_rows(body, columns).items() if not kept[row]}
    if not len(named := np.array(list(names), np.intp)):
        return named
    others = np.delete(np.arange(len(body)), named)
    numbers = [(each.numbers, each.numbers[others]) for each in columns if each.numbers is not None]
    edges = np.unique([0, *np.searchsorted(others, named), len(others)])
    # Text where the data has numbers is no datum, whatever the arithmetic.
    stray = columns[0].stray
    proven = stray[named] if stray is not None and stray.mean() < 1 / 2 else np.zeros(len(named), bool)
    large = proven.copy()
    for index, (row, name) in enumerate(names.items()):
        here = np.searchsorted(edges, row - index)
        runs = [slice(*pair) for pair in pairwise(edges[max(here - 1, 0) : here + 2])]
        for run in runs + [slice(None)] * (index in (0, len(named) - 1)):
            cells = _cells([(rest[run], values[row]) for values, rest in numbers])
            if not re.search(_SUM, name):
                proven[index] |= _is_exact_statistic(cells)
                continue
            sums = [
                _rounds_to(data.sum(), cell, len(data) ** 0.5) and cell > data.max() for data, cell in cells
            ]
            proven[index] |= any(sums) and 2 * sum(sums) >= len(cells) - 1
            large[index] |= 2 * sum(abs(cell) > 1.5 * abs(data).max() for data, cell in cells) > len(cells)
    # Rows that share a name share their fate, as they may be a class.
    labels = np.unique(list(names.values()), return_inverse=True)[1]
    proven, large = (np.bincount(labels, each) / np.bincount(labels) for each in (proven, proven | large))
    if len(rows := named[proven[labels] == 1]):
        is_data[rows] = False
        kind = "total" if re.search(_SUM, names[int(rows[0])]) else "statistic"
        found.notes.append(f"A {kind} was skipped in row {body.row_numbers[rows[0]]}{and_more(len(rows))}.")
    return named[(proven[labels] < 1) & (large[labels] > 1 / 2)]


def _footer(numbers: list[_Values], labels: list[str], below_total: int) -> tuple[int, bool]:
    """How many of the last rows are statistics of those above, and whether that is certain."""
    most = min(len(labels), len(numbers[0]) - 2)
    named = [bool(re.search(_MEAN, label)) and labels.count(label) == 1 for label in reversed(labels)]
    spread = [bool(re.search(_SPREAD, label)) for label in reversed(labels)]

    def row(back: int, count: int) -> _Row:
        return _cells([(values[:-count], values[-back]) for values in numbers])

    def is_known(back: int, count: int) -> bool:
        return named[back - 1] or spread[back - 1] or _is_statistic(row(back, count))

    proofs = (
        count
        for count, back in _candidates(numbers, most, named)
        if _is_proof(row(back, count), named[back - 1])
    )
    count = next(proofs, 0)
    if not count and most > 0 and spread[0] and len(row(1, 1)) > 1 and _is_exact_statistic(row(1, 1)):
        count = 1
    if count < below_total <= most and all(is_known(back + 1, below_total) for back in range(below_total)):
        count = below_total
    if not count:
        count = max((back for back in range(1, most + 1) if named[back - 1]), default=0)
        is_near = count and all(
            abs(cell - data.mean()) <= data.std() / 10 for data, cell in row(count, count)
        )
        return count * bool(is_near or (count > 1 and any(spread[:count]))), False
    while count < most and is_known(count + 1, count + 1):
        count += 1
    return count, 2 * sum(is_known(back, count) for back in range(1, count + 1)) > count


def _candidates(numbers: list[_Values], most: int, named: list[bool]) -> list[tuple[int, int]]:
    """Each length of footer, with the rows that could prove it. One pass spares long tables the rest."""
    if most < 1:
        return []
    values = min(reversed(numbers), key=lambda values: np.isnan(values[-most:]).sum())
    data = _without_nan(values[:-most])
    total, filled, tail, found = data.sum(), len(data), values[-most:], []
    for count in range(most, 0, -1):
        for back in range(count, 0, -1):
            matches = (_rounds_to(each, tail[-back]) for each in (total, total / max(filled, 1)))
            found += [(count, back)] * bool(named[back - 1] or np.isnan(tail[-back]) or any(matches))
        total, filled = total + np.nan_to_num(tail[-count]), filled + (not np.isnan(tail[-count]))
    return found[::-1]


def _without_nan(values: _Values) -> _Values:
    return values[~np.isnan(values)] if np.isnan(values.sum()) else values


def _cells(pairs: _Row) -> _Row:
    return [(data, cell) for values, cell in pairs if cell == cell and len(data := _without_nan(values)) > 1]


def _last_digit(cell: float) -> float:
    exponent = Decimal(f"{cell:.10g}").as_tuple().exponent
    return 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 0.0


def _rounds_to(value: float, cell: float, digits: float = 1) -> bool:
    """The data may have been rounded too, after the statistic was taken."""
    return bool(abs(value - cell) <= max(1e-4 * abs(cell), 0.6 * digits * _last_digit(cell)))


def _is_statistic(row: _Row) -> bool:
    def statistics(data: _Values) -> list[float]:
        mean, sd, count = data.mean(), data.std(ddof=1), len(data)
        ends = [data.min(), data.max(), float(np.median(data))]
        return [data.sum(), mean, *ends, count, data.std(), sd, sd**2, sd / count**0.5, 100 * sd / mean]

    matches = [[_rounds_to(each, cell) for each in statistics(data)] for data, cell in row]
    return bool(row) and bool(np.all(matches, axis=0).any())


def _is_exact_statistic(row: _Row) -> bool:
    """Whole numbers match one statistic or another too easily."""
    return any(cell % 1 for _, cell in row) and _is_statistic(row)


def _is_proof(row: _Row, is_named: bool) -> bool:
    """Whether a row is nearer the sums or the means than a sample comes by chance."""
    if all(np.isclose(cell, data.sum(), rtol=1e-4, atol=1e-9) for data, cell in row):
        # A series that doubles, or a few small counts, can also end in the sum of the rest.
        return any(abs(cell) > 4 * abs(data).max() > 0 for data, cell in row)
    centres = (np.mean, np.median) if is_named else (np.mean,)
    if not any(all(_rounds_to(float(centre(data)), cell) for data, cell in row) for centre in centres):
        return False
    # At the means too are a design's centre, in whole numbers, and a period's end, which repeats its start.
    if (
        is_named
        or all(cell % 1 == 0 for _, cell in row)
        or all(np.isclose(data[0], cell) for data, cell in row)
    ):
        return is_named
    chance = 1.0
    for data, cell in row:
        deviations, near = abs(data - data.mean()), max(abs(cell - data.mean()), _last_digit(cell) / 2)
        chance *= max(np.mean(deviations <= near), near / max(near, 2 * np.median(deviations)))
    return bool(chance < _MOST_CHANCE)
