"""Arrays, lists, series and data frames, as columns of numbers or labels."""

from typing import Any, NamedTuple

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_floats
from itlviz.kernels.types import IntArray
from itlviz.limits import InputError
from itlviz.measuring.columns import RankedColumn, rank_labels, rank_numbers


class Labels(NamedTuple):
    """Marks whole numbers as the codes of unordered classes. A negative code is a missing label."""

    codes: IntArray


def as_columns(values: Any, name: str) -> list[RankedColumn]:
    """From an array, a list of rows, a series or a data frame. Text and categories are labels."""
    columns = [_ranked(each, name, index) for index, each in enumerate(split_columns(values, name))]
    if not columns:
        raise InputError(f"{name} has no columns.", name)
    return columns


def split_columns(values: Any, name: str) -> list[Any]:
    if isinstance(values, Labels):
        return [values]
    if hasattr(values, "iloc") and values.ndim == 2:
        return [values.iloc[:, index] for index in range(values.shape[1])]
    if hasattr(values, "toarray"):
        values = values.toarray()
    if hasattr(values, "get_columns"):
        return values.get_columns()
    array = values if hasattr(values, "dtype") else np.array(values, dtype=object)
    if len(array.shape) not in (1, 2):
        raise InputError(f"{name} must have shape (N,) or (N, M), not {tuple(array.shape)}.", name)
    return [array] if len(array.shape) == 1 else [array[:, index] for index in range(array.shape[1])]


def as_values(column: Any, name: str) -> FloatArray | Labels:
    """One column as floats with NaN for what is missing, or as `Labels`."""
    if isinstance(column, Labels):
        return Labels(np.asarray(column.codes, np.int64))
    array = np.asarray(column)
    missing = np.ma.getmaskarray(column) if np.ma.isMaskedArray(column) else np.zeros(len(array), bool)
    is_text = array.dtype.kind in "SUT" or str(getattr(column, "dtype", "")) == "category"
    if array.dtype.kind in "mM":
        missing, array = missing | np.isnat(array), array.astype(np.int64)
    elif array.dtype.kind == "O" or is_text:
        cells = array.tolist()
        # NaN and pandas' NA are the values that are not plainly equal to themselves.
        missing = missing | np.array([cell is None or str(cell == cell) != "True" for cell in cells], bool)
        array = np.where(missing, 0, array.astype(object))
        is_text = is_text or any(isinstance(cell, str | bytes) for cell in cells)
    if is_text:
        return Labels(np.where(missing, -1, np.unique(array.astype(str), return_inverse=True)[1]))
    return np.where(missing, np.nan, as_floats(array, name))


def _ranked(column: Any, name: str, index: int) -> RankedColumn:
    values = as_values(column, name)
    if not len(present := is_present(values)):
        raise InputError(f"{name} has no samples. Give at least one row and one column.", name)
    if not present.all():
        raise InputError(
            f"{name}[{present.argmin()}, {index}] is missing, NaN or infinite. Drop such rows.", name
        )
    return rank(values)


def is_present(values: FloatArray | Labels) -> np.ndarray:
    return values.codes >= 0 if isinstance(values, Labels) else np.isfinite(values)


def rank(values: FloatArray | Labels) -> RankedColumn:
    return rank_labels(values.codes) if isinstance(values, Labels) else rank_numbers(values)
