"""Rows of sums, means and other statistics below a spreadsheet's data, whatever they are called."""

import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_MOST_ROWS = 5
_MOST_CHANCE = 1e-4
_Values = NDArray[np.float64]
_STATISTICS: tuple[Callable[[_Values], Any], ...] = (
    *(np.sum, np.mean, np.median, np.min, np.max, len, np.std),
    lambda data: np.std(data, ddof=1),
    lambda data: np.var(data, ddof=1),
    lambda data: np.std(data, ddof=1) / math.sqrt(len(data)),
)
# For each column that a row fills, the data above and the row's number.
_Cells = list[tuple[_Values, float]]


@np.errstate(all="ignore")  # Huge values overflow.
def summary_rows(columns: Iterable[pl.Series]) -> int:
    """How many of the last rows are statistics of the others. A sum or a mean has to be among them."""
    numbers = [values for values in columns if values.dtype == pl.Float64]
    for count in range(_most_possible(numbers), 0, -1):
        parts = [(values[:-count].drop_nulls().to_numpy(), values[-count:]) for values in numbers]
        rows = [
            [(data, tail[row]) for data, tail in parts if len(data) > 1 and tail[row] is not None]
            for row in range(count)
        ]
        if any(_is_sum(row) or _is_mean(row) for row in rows) and all(map(_is_statistic, rows)):
            return count
    return 0


def _most_possible(numbers: list[pl.Series]) -> int:
    """A bound from one pass over one column, which spares nearly every long table the rest."""
    most = min(_MOST_ROWS, len(numbers[0]) - 2) if numbers else 0
    values = next((values for values in numbers if not values.tail(most).has_nulls()), None)
    if most < 1 or values is None:
        return most
    total, filled, tail = values[:-most].sum(), values[:-most].count(), values[-most:].to_list()
    for count in range(most, 0, -1):
        if any(_rounds_to(total, cell) or _rounds_to(total / max(filled, 1), cell) for cell in tail[-count:]):
            return count
        total, filled = total + tail[-count], filled + 1
    return 0


def _last_digit(cell: float) -> float:
    exponent = Decimal(f"{cell:.10g}").as_tuple().exponent
    return 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 0.0


def _rounds_to(value: Any, cell: float) -> bool:
    """The data may have been rounded too, after the statistic was taken."""
    return math.isclose(value, cell, rel_tol=1e-4, abs_tol=_last_digit(cell))


def _is_statistic(row: _Cells) -> bool:
    return any(all(_rounds_to(each(data), cell) for data, cell in row) for each in _STATISTICS)


def _is_sum(row: _Cells) -> bool:
    if not all(math.isclose(cell, data.sum(), rel_tol=1e-4, abs_tol=1e-9) for data, cell in row):
        return False
    # A series that doubles, or a few small counts, can also end in the sum of the rest.
    return any(abs(cell) > 4 * np.abs(data).max() > 0 for data, cell in row)


def _is_mean(row: _Cells) -> bool:
    """Whether the row is nearer the means than a sample comes by chance."""
    if not all(_rounds_to(data.mean(), cell) for data, cell in row):
        return False
    # At the means too are a design's centre, in whole numbers, and a period's end, which repeats its start.
    if all(cell % 1 == 0 for _, cell in row) or all(math.isclose(data[0], cell) for data, cell in row):
        return False
    return math.prod(_chance(data, cell) for data, cell in row) < _MOST_CHANCE


def _chance(data: _Values, cell: float) -> float:
    """How likely a sample is to come as near the mean as the cell does."""
    deviations = np.abs(data - data.mean())
    near = max(abs(cell - float(data.mean())), _last_digit(cell) / 2)
    return max(float(np.mean(deviations <= near)), near / max(near, 2 * float(np.median(deviations))))
