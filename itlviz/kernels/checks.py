"""Turn what a caller passed into arrays that the kernels can trust."""

import math
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from itlviz.kernels.rows import sum_of_squares
from itlviz.kernels.types import FloatArray, Method, Window
from itlviz.limits import MAX_MAGNITUDE, MIN_SIGMA, InputError

_METHODS, _WINDOWS = get_args(Method), get_args(Window)


def as_floats(values: Any, name: str) -> FloatArray:
    """A C-ordered, writable float64 array: one layout, so that each kernel compiles once."""
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.carray:
        return values
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError
        if np.ma.isMaskedArray(values):
            array = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers, in rows of equal length.", name) from None
    return array if array.flags.writeable and array.flags.aligned else array.copy()


def as_table(values: ArrayLike, name: str) -> FloatArray:
    """Samples in rows, (N, M), with at least one of each. The cells are not looked at."""
    table = as_floats(values, name)
    if table.ndim not in (1, 2):
        raise InputError(f"{name} must have shape (N,) or (N, M), not {table.shape}.", name)
    if table.size == 0:
        raise InputError(f"{name} has no samples. Give at least one row and one column.", name)
    return table.reshape(len(table), -1)


def as_points(values: ArrayLike, name: str = "y", columns: int | None = None) -> FloatArray:
    """Finite samples in rows, (N, M)."""
    points = as_table(values, name)
    if columns is not None and points.shape[1] != columns:
        raise InputError(f"{name} must have {columns} columns, not {points.shape[1]}.", name)
    if not sum_of_squares(points) <= MAX_MAGNITUDE**2:  # Any NaN, infinity or huge value spoils it.
        for row, column in np.argwhere(~(np.abs(points) <= MAX_MAGNITUDE))[:1]:
            value = points[row, column]
            where = f"{name}[{row}, {column}]"
            if math.isfinite(value):
                raise InputError(f"{where} is {value:g}. Rescale to within ±{MAX_MAGNITUDE:g}.", name)
            cause = "NaN" if math.isnan(value) else "infinite"
            raise InputError(f"{where} is {cause}. Drop or replace values that are not finite.", name)
    return points


def as_width(width: Any, columns: int, name: str = "sigma") -> FloatArray:
    """One positive width for each column."""
    if type(width) is float and MIN_SIGMA <= width <= MAX_MAGNITUDE:
        return np.array([width] * columns)
    given = as_floats(width, name)
    if given.ndim > 1 or given.size not in (1, columns):
        raise InputError(f"{name} must be one number, or one for each of the {columns} columns.", name)
    widths = np.full(columns, given)
    for value in widths.tolist():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be positive and finite, not {value:g}.", name)
        if not MIN_SIGMA <= value <= MAX_MAGNITUDE:
            raise InputError(f"{name} must be from {MIN_SIGMA:g} to {MAX_MAGNITUDE:g}, not {value:g}.", name)
    return widths


def as_weights(weights: ArrayLike | None, count: int) -> FloatArray | None:
    if weights is None:
        return None
    column = as_points(weights, "weights", 1)
    if len(column) != count:
        raise InputError(f"There are {count} sources but {len(column)} weights. Give one each.", "weights")
    return column.reshape(-1)


def check_choice(value: object, choices: tuple[str, ...], name: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.", name)


def check_method(method: Method, window: Window = "gaussian") -> None:
    check_choice(method, _METHODS, "method")
    check_choice(window, _WINDOWS, "window")
    if method == "fast" and window != "gaussian":
        raise InputError(f'The {window} window has no fast path. Use method="auto" or "exact".', "method")
