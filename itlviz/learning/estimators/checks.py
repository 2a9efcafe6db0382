"""scikit-learn's checks of data and parameters, answering with the project's one error type."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.utils.validation import check_is_fitted, validate_data

from itlviz.criteria.inputs import as_generator
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_width
from itlviz.limits import MAX_MAGNITUDE, InputError


class InputTypeError(InputError, TypeError):
    """scikit-learn's conventions ask for a TypeError where data is of the wrong kind."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise InputTypeError(str(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None


def training_data(estimator: Any, X: Any, y: Any = "no_validation", **options: Any) -> Any:
    check_unmasked(X, "X")
    check_unmasked(y, "y")
    with as_input_errors():
        checked = validate_data(estimator, X, y, dtype=np.float64, ensure_min_samples=2, **options)
    check_magnitude(checked[0] if isinstance(checked, tuple) else checked, "X")
    return checked


def new_data(estimator: Any, X: Any) -> FloatArray:
    check_is_fitted(estimator)
    check_unmasked(X, "X")
    with as_input_errors():
        return validate_data(estimator, X, dtype=np.float64, reset=False)


def check_unmasked(values: Any, name: str) -> None:
    """A masked value is missing, like NaN. scikit-learn would drop the mask and use what lies under it."""
    if isinstance(values, np.ma.MaskedArray) and (count := np.ma.count_masked(values)):
        raise InputError(
            f"{name} has masked values ({count:,} of {values.size:,}), which are missing like NaN. "
            "Drop those rows, or fill them in.",
            name,
        )


def check_magnitude(values: FloatArray, name: str) -> None:
    if not max(values.max(), -values.min()) <= MAX_MAGNITUDE:
        raise InputError(f"{name} must be finite and within ±{MAX_MAGNITUDE:g}. Rescale it.", name)


def generator(random_state: Any) -> Generator:
    legacy = isinstance(random_state, np.random.RandomState)
    return as_generator(random_state.randint(2**31) if legacy else random_state)


def optional_sigma(sigma: Any) -> float | None:
    return None if sigma is None else float(as_width(sigma, 1)[0])


def some_of(count: int, most: int, rng: Generator) -> np.ndarray | slice:
    """Rows for the search among starts, which needs far fewer than the final fit."""
    return slice(None) if count <= most else rng.choice(count, most, replace=False)
