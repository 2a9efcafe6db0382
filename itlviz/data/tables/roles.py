"""Numbers that measure nothing: row numbers, identifiers, the time, and codes for a missing value."""

import math
import re

import numpy as np
import polars as pl

ROW_NAMES = "row name"
# These could also name a measurement, such as a pixel's row or nitric oxide.
_ROW_NUMBER_NAME = re.compile(r"(?i)id|index|idx|row ?_?(names?|id|number)?|n[or]\.?|#|unnamed: 0")
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|index|idx|row ?_?names?|unnamed: 0[.0-9]*|(zip|post|postal)[ _.]?code|zip"
    r"|(tele)?phone([ _.]?number)?|(subject|participant|patient|respondent|speaker|record|user)"
    r"[ _.]?(id|n[or]\.?|number)?)|.*[a-z]I[dD]"
)
_NINES = re.compile(r"-?9{2,}(\.9+|\.25)?")
# An instrument's overload and its NaN, netCDF's fill value, and the largest 32-bit float.
_FILL_VALUES = (9.9e37, 9.91e37, 9.969e36, 3.403e38)
_LEAST_VALUES, _LEAST_TIMES, _MOST_CODES = 5, 12, 4


@np.errstate(all="ignore")  # The steps between huge values overflow.
def is_row_number(name: str, numbers: pl.Series) -> bool:
    if len(numbers) < 3 or numbers.null_count() or not numbers[0].is_integer():
        return False
    for part in (numbers.head(100), numbers):
        steps = np.diff(part.to_numpy())
        counts = numbers[0] in (0, 1) and (steps == 1).all()
        if not counts and not (_ROW_NUMBER_NAME.fullmatch(name) and ((steps > 0) & (steps % 1 == 0)).all()):
            return False
    return True


def is_identifier(name: str, numbers: pl.Series) -> bool:
    return bool(_IDENTIFIER_NAME.fullmatch(name)) and ((numbers >= 0) & (numbers == numbers.floor())).all()


def time_step(values: np.ndarray) -> float | None:
    """The step of a column that never falls and, gaps and rounding apart, rises evenly."""
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) < _LEAST_TIMES:
        return None
    steps = np.diff(values[rows]) / np.diff(rows)
    mean = float(steps.mean())
    if steps.min() < 0 or mean <= 0:
        return None
    typical = float(np.median(steps))
    if np.abs(values[rows] - values[rows[0]] - mean * (rows - rows[0])).max() <= 2 * max(mean, typical):
        return mean
    return typical if typical and np.mean(np.abs(steps - typical) < 0.3 * typical) > 0.9 else None


def without_codes(numbers: pl.Series) -> tuple[pl.Series, tuple[float, ...]]:
    """The column with its codes for a missing value emptied, and each value that looks like such a code."""
    codes: list[float] = []
    while len(codes) < _MOST_CODES and (code := _far_code(numbers)) and code not in codes:
        codes.append(code)
        numbers = numbers.set(numbers == code, None) if means_missing(code) else numbers
    return numbers, tuple(codes)


def means_missing(code: float) -> bool:
    """Positive nines can also be a ceiling, as in an income of 99999 or more."""
    return code < 0 or _is_fill(code)


def _far_code(numbers: pl.Series) -> float | None:
    """A run of nines or a fill value at one end of a column, too far from its other values to be one."""
    for end in (numbers.min(), numbers.max()):
        if not isinstance(end, float) or not (_NINES.fullmatch(f"{end:.15g}") or _is_fill(end)):
            continue
        rest = numbers.filter(numbers != end).to_numpy()
        # A lone 99 or -99 is as likely to be an outlier.
        is_lone = len(rest) + 1 == numbers.count() and end >= -99 and not _is_fill(end)
        if len(rest) < _LEAST_VALUES or is_lone:
            continue
        low, high = float(rest.min()), float(rest.max())
        if end < 0 <= low or max(low - end, end - high) > high - low:
            return end
    return None


def _is_fill(value: float) -> bool:
    return any(math.isclose(abs(value), fill, rel_tol=1e-3) for fill in _FILL_VALUES)
