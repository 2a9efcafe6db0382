"""Suggest: the numbers that stand for a missing value."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from itlviz.data.tables.cells import listed
from itlviz.data.tables.findings import Findings

_NINES = re.compile(r"-?9{2,}(\.9+|\.25)?")
# An instrument's overload and its NaN, netCDF's fill value, and the largest 32-bit float.
_FILL_VALUES = (9.9e37, 9.91e37, 9.969e36, 3.403e38)
_LEAST_VALUES, _LEAST_REPEATS, _LEAST_DISTINCT, _MOST_CODES, _SAMPLE_VALUES = 5, 3, 10, 4, 5_000
_Values = NDArray[np.float64]


def codes_for(name: str, entries: Sequence[str]) -> list[str]:
    """Of entries like "-200" and "T=-200", the codes that hold in this column."""
    parts = (entry.rpartition("=") for entry in entries)
    return [code.strip() for column, _, code in parts if column.strip() in ("", name)]


def _numbers_for(name: str, entries: Sequence[str]) -> Iterator[float]:
    for code in codes_for(name, entries):
        if re.fullmatch(r"[-−+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?", code):
            yield float(code.replace(",", ".").replace("−", "-"))


def without_codes(columns: Mapping[str, _Values], found: Findings) -> dict[str, _Values]:
    """The columns with NaN for the user's codes and for those that are certain. Others are asked about."""
    emptied: dict[float, list[str]] = {}
    doubted: dict[float, list[str]] = {}
    result = {}
    for name, values in columns.items():
        real, given = (list(_numbers_for(name, each)) for each in (found.given.real, found.given.missing))
        if given := [code for code in given if code not in real]:
            values = np.where(np.isin(values, given), np.nan, values)
        for _ in range(_MOST_CODES):
            suspects = {code: certain for code, certain in _suspects(values) if code not in real}
            if not (certain := [code for code in suspects if suspects[code]]):
                for code in suspects:
                    doubted.setdefault(code, []).append(name)
                break
            values = np.where(values == certain[0], np.nan, values)
            emptied.setdefault(certain[0], []).append(name)
        result[name] = values
    for code, names in emptied.items():
        found.notes.append(
            f"In {listed(names, 4)}, {code:.15g} lies far from the other values and was taken as missing."
        )
        found.used = found.used.joined(missing=[f"{name}={code!r}".removesuffix(".0") for name in names])
    for code, names in doubted.items():
        holding = [name for name, values in result.items() if (values == code).any()]
        # A file has one code for all its columns, although it lies far out only in some.
        lone = (name for name in holding if code < 0 and ((result[name] < 0) == (result[name] == code)).all())
        names = list(
            dict.fromkeys(
                [*names, *(name for name in lone if code not in _numbers_for(name, found.given.real))]
            )
        )
        text, count = repr(code).removesuffix(".0"), sum(int((result[name] == code).sum()) for name in names)
        entries = [text] if len(names) == len(holding) else [f"{name}={text}" for name in names]
        cause = (
            f"In {listed(names, 4)}, {text} stands out from the other values, in {count:,} "
            f"{'cells' if count > 1 else 'cell'}. It could be a code for a missing value."
        )
        found.ask(
            cause,
            {f"{text} means missing": {"missing": entries}, "It is a real value": {"real": entries}},
            names,
        )
    return result


def _suspects(values: _Values) -> Iterator[tuple[float, bool]]:
    """Each value that could be a code, and whether it certainly is one."""
    ends = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    for code in (*ends, *(code for code in (-999.0, -9999.0) if ends[0] < code < ends[1])):
        is_fill = any(abs(abs(code) / fill - 1) < 1e-3 for fill in _FILL_VALUES)
        is_nines, count = bool(_NINES.fullmatch(f"{code:.15g}")), np.count_nonzero(values == code)
        is_short = float(f"{code:.6g}") == code or code % 1 == 0
        if not (is_fill or (is_nines and count) or (is_short and count >= _LEAST_REPEATS - (code < -9))):
            continue
        if np.isinf(code) or len(rest := values[np.isfinite(values) & (values != code)]) < _LEAST_VALUES:
            continue
        low, high = float(rest.min()), float(rest.max())
        gap, span = max(low - code, code - high), high - low
        is_far = gap > span or code < 0 <= low
        if is_far and (is_fill or (is_nines and code < -99)):
            yield code, True
        elif is_far and is_nines and (count > 1 or code > 100):  # A lone 99 is as likely an outlier.
            yield code, False
        elif count > 1 and (
            gap > span * (0.2 if code < 0 else 2 if code else 1) or (is_nines and code < -99)
        ):
            # Among a few levels, or values that repeat as often, one more means nothing.
            repeats = np.unique(rest[:: 1 + len(rest) // _SAMPLE_VALUES], return_counts=True)[1]
            if len(repeats) >= _LEAST_DISTINCT and (
                gap > 0 or count / len(rest) > repeats.max() / repeats.sum()
            ):
                yield code, False
