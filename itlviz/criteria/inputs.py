"""Checks that the criteria share."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_floats, as_points
from itlviz.kernels.types import IntArray
from itlviz.limits import InputError

Sigma = ArrayLike | Literal["silverman", "auto", "ml"]
Groups = Sequence[Sequence[int]]
RandomState = int | np.random.Generator | None

_FEW_ROWS = 10


def as_samples(y: ArrayLike, at_least: int = 1) -> tuple[FloatArray, tuple[int, ...]]:
    """The samples as (N, M), and the shape that they came in."""
    array = as_floats(y, "y")
    samples = as_points(array)
    if len(samples) < at_least:
        raise InputError(f"This criterion needs at least {at_least} samples, not {len(samples)}.", "y")
    return samples, array.shape


def check_one_table(y: Any, sigma: Any, function: str) -> None:
    """Catches two variables passed as two rows, or as the first two arguments, and shows the right call."""
    try:
        (rows, *columns), second = np.shape(y), np.shape(sigma)
    except ValueError:
        return  # The usual checks name the fault.
    width = math.prod(columns)
    if second and second[0] == rows and math.prod(second) not in (1, width):
        fault = f"The second argument of {function} is sigma, not a second variable"
    elif isinstance(sigma, str | None) and rows < _FEW_ROWS and width > 2 * rows:
        fault = f"y has {rows} samples of {width:,} variables, as each row is a sample"
    else:
        return
    other = ", or call mutual_information(x, y)" if function == "shannon_mi" else ""
    raise InputError(f"{fault}. Write {function}(np.column_stack([x, y])){other}.", "y")


def refuse_formula_options(window: str = "gaussian", leave_one_out: bool = True) -> None:
    if window != "gaussian" or not leave_one_out:
        raise InputError(
            'window and leave_one_out belong to the formula. Pass sigma too, such as sigma="silverman".',
            "sigma",
        )


def as_order(alpha: float) -> float:
    if not (isinstance(alpha, Real) and 0 < alpha < math.inf):
        raise InputError(f"alpha must be a positive, finite number, not {alpha!r}.", "alpha")
    return float(alpha)


def as_count(count: int, name: str, most: float = math.inf) -> int:
    if not (isinstance(count, Integral) and 1 <= count <= most):
        limit = "of at least 1" if most == math.inf else f"from 1 to {most:,}"
        raise InputError(f"{name} must be a whole number {limit}, not {count!r}.", name)
    return int(count)


def as_generator(random_state: RandomState) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            "random_state must be a non-negative whole number, a NumPy Generator or None.", "random_state"
        ) from None


def as_groups(groups: Any, columns: int, has_labels: bool = False) -> list[list[int]]:
    """The columns of each variable. By default each column is one or, beside labels, all together are."""
    if has_labels and groups is None:
        groups = [range(columns)]
    try:
        variables = [[k] for k in range(columns)] if groups is None else [list(group) for group in groups]
        used = [column for group in variables for column in group]
        valid = all(variables) and all(isinstance(k, Integral) and 0 <= int(k) < columns for k in used)
    except TypeError:
        valid = False
    if not valid or len(set(used)) < len(used):
        raise InputError(
            f"groups must be lists of column numbers from 0 to {columns - 1}, with none used twice, "
            "such as [[0, 2], [1]].",
            "groups",
        )
    if len(variables) + has_labels < 2:
        raise InputError("Mutual information needs at least two variables: columns or groups.", "groups")
    return [[int(column) for column in group] for group in variables]


def as_classes(labels: ArrayLike, count: int) -> IntArray:
    """Labels of any one kind, numbered from 0."""
    try:
        array = np.asarray(labels)
        if array.dtype.kind in "biu" and array.ndim == 1 and 0 <= array.min() <= array.max() < count:
            present = np.bincount(array := array.astype(np.int64, copy=False)) > 0  # Quicker than sorting.
            classes, codes = np.flatnonzero(present), (np.cumsum(present) - 1).take(array)
        else:
            classes, codes = np.unique(array, return_inverse=True)
    except (TypeError, ValueError):
        raise InputError("labels must be all numbers or all text, with none missing.", "labels") from None
    if array.shape != (count,):
        raise InputError(f"labels must have shape ({count},), one per sample, not {array.shape}.", "labels")
    if (classes != classes).any():
        raise InputError("labels contain NaN. Drop the samples that have no label.", "labels")
    return codes
