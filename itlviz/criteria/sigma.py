"""Choosing the Parzen window's width."""

import math

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.inputs import Sigma, as_samples
from itlviz.kernels import FloatArray, LogSum
from itlviz.kernels.checks import as_width
from itlviz.kernels.rows import bounds, dot, take_columns
from itlviz.kernels.windows import log_peak
from itlviz.limits import ROUNDING, InputError, is_constant

_NOISE_OF_SPREAD = 1e-11  # Differences below this share of a column's spread are noise.
_QUANTILES = 48  # So many stand in for a column.


def choose_sigma(y: ArrayLike, sigma: Sigma = "silverman") -> FloatArray:
    """One sigma for each column, from a number, a number per column, "silverman", "auto" or "ml".

    Silverman's rule is min(sd, IQR/1.34) (4 / ((M+2) N))^(1/(M+4)). "auto" is the same for one or
    two columns, and wider for more, so that the samples stay in reach of each other. "ml" maximises the
    leave-one-out likelihood (Schraudolph, 1995, chapter I), above a floor for tied data.

    >>> choose_sigma([0.0, 1.0, 2.0, 4.0]).round(3)
    array([1.048])
    """
    return resolve_sigma(as_samples(y)[0], sigma)


def check_sigma(sigma: Sigma, columns: int) -> FloatArray | str:
    """The name of a rule, or a number for each column."""
    if not isinstance(sigma, str):
        return as_width(sigma, columns)
    if sigma not in ("silverman", "auto", "ml"):
        raise InputError(f'sigma must be a number, "silverman", "auto" or "ml", not {sigma!r}.', "sigma")
    return sigma


def resolve_sigma(samples: FloatArray, sigma: Sigma, columns: list[int] | None = None) -> FloatArray:
    """`choose_sigma` for samples that are already checked.

    If a criterion uses only some `columns`, a rule sees only those, and the others' sigma is NaN.
    """
    count, dimensions = samples.shape
    rule = check_sigma(sigma, dimensions)
    if not isinstance(rule, str):
        return rule
    if count < 2:
        raise InputError("Choosing sigma needs at least 2 samples. Give sigma as a number.", "sigma")
    used = list(range(dimensions)) if columns is None else sorted(columns)
    spreads = np.array([_spread(samples[:, column].copy(), column) for column in used])
    widths = as_width(spreads * (4 / ((len(used) + 2) * count)) ** (1 / (len(used) + 4)), len(used))
    if rule == "auto" and len(used) > 2:
        widths = spreads * _factor_in_reach(take_columns(samples, used), spreads)
    if rule == "ml":
        ordered = [np.sort(samples[:, column]) for column in used]
        floors = np.array([_floor(*column) for column in zip(ordered, spreads, widths, strict=True)])
        centred = take_columns(samples, used) - [values[count // 2] for values in ordered]
        widths = _most_likely(centred, widths, floors)
    chosen = np.full(dimensions, np.nan)
    chosen[used] = widths
    return chosen


def _factor_in_reach(samples: FloatArray, spreads: FloatArray) -> float:
    """The multiple of the spreads that gives the mean kernel which Silverman's rule gives two columns.

    In many columns that rule leaves each sample alone, and a quadratic measure then counts only the
    samples' own kernels. For independent columns the mean kernel is the product of the columns' own.
    """
    count, dimensions = samples.shape
    picks = np.linspace(0, count - 1, 2 * min(count, _QUANTILES) + 1)[1::2].round().astype(int)
    quantiles = np.sort(samples, axis=0)[picks]
    squares = ((quantiles[:, None] - quantiles) / (2 * spreads)).reshape(-1, dimensions) ** 2

    def log_mean_kernel(factor: float) -> float:
        return float(np.log(np.exp(-squares / factor**2).mean(axis=0)).sum())

    low = count ** (-1 / 6)
    goal, high = log_mean_kernel(low) * 2 / dimensions, 2 * low
    while log_mean_kernel(high) < goal:
        low, high = high, 2 * high
    for _ in range(12):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if log_mean_kernel(middle) < goal else (low, middle)
    return high


def _spread(values: FloatArray, column: int) -> float:
    """The spread in Silverman's rule. It uses up `values`."""
    low, high = bounds(values[:, None]).ravel()
    if is_constant(low, high):
        raise InputError(
            f"Column {column} is constant, so no sigma can be chosen from it. "
            "Leave it out, or give sigma as a number.",
            "sigma",
        )
    lower, upper = _quantile(values, 0.25), _quantile(values, 0.75)
    if upper - lower <= _NOISE_OF_SPREAD * (high - low):
        # Noise is judged against a trimmed range, because one outlier can inflate the deviation at will.
        trim = max(len(values) // 100, 1)
        low, high = np.sort(values)[[trim, -1 - trim]]
    values -= values.mean()
    deviation = math.sqrt(dot(values, values) / (len(values) - 1))
    if is_constant(lower, upper) or upper - lower <= _NOISE_OF_SPREAD * (high - low):
        return deviation
    return min(deviation, (upper - lower) / 1.34)


def _quantile(values: FloatArray, level: float) -> float:
    """`np.quantile` in place. NumPy selects one rank several times faster than two."""
    index, fraction = divmod(level * (len(values) - 1), 1)
    values.partition(int(index))
    below, above = values[int(index)], values[int(index) + 1 :].min()
    return float(below + fraction * (above - below))


def _floor(ordered: FloatArray, spread: float, rule: float) -> float:
    """Ties make the likelihood grow without bound as sigma shrinks, so it stops here.

    The floor is the column's resolution, or a quarter of the rule of thumb times the share of values
    that repeat, and never more than the rule.
    """
    gaps = np.diff(ordered)
    real = gaps[gaps > ROUNDING * np.abs(ordered[1:]) + _NOISE_OF_SPREAD * spread / len(ordered) ** 0.5]
    if len(real) == 0:
        return rule
    repeats = 1 - len(real) / len(gaps)
    return min(rule, max(float(np.median(real)), rule * repeats / 4 if repeats > 0.05 else 0.0))


def tie_floors(samples: FloatArray) -> FloatArray:
    """The widths below which "ml" does not go."""
    columns = zip(np.sort(samples.T), resolve_sigma(samples, "silverman"), strict=True)
    return np.array(
        [_floor(values, _spread(values.copy(), k), rule) for k, (values, rule) in enumerate(columns)]
    )


def entropy_and_slope(
    centred: FloatArray, log_sigma: FloatArray, leave_one_out: bool = True
) -> tuple[float, FloatArray]:
    """The Parzen entropy less the logarithm of the number of kernels in a sum, and its slope in log sigma."""

    def entropy(log_sigma: FloatArray) -> tuple[float, LogSum]:
        sums = LogSum(centred, np.exp(log_sigma), leave_one_out=leave_one_out, rough=True)
        return -float(sums.logs.mean()) - log_peak(np.exp(log_sigma)), sums

    count, (value, sums) = len(centred), entropy(log_sigma)
    if (np.ptp(bounds(centred), axis=0) < 1e5 * np.exp(log_sigma)).all():
        # Widening the window is the same as shrinking the samples.
        return value, 1 + np.einsum("ij,ij->j", centred, sums.gradient(np.full(count, 1 / count)))
    # Over a huge range that identity would magnify the gradient's error, so take differences.
    steps = 1e-3 * np.eye(len(log_sigma))
    return value, np.array([entropy(log_sigma + s)[0] - entropy(log_sigma - s)[0] for s in steps]) / 2e-3


def fixed_point_step(slope: FloatArray) -> FloatArray:
    """The change of log sigma that makes each σ² the mean squared distance to a sample's neighbours."""
    return np.log(np.maximum(1 - slope, 1e-6)) / 2


def _most_likely(centred: FloatArray, start: FloatArray, floors: FloatArray) -> FloatArray:
    from scipy.optimize import minimize  # Slow to import, and needed nowhere else.

    count, extent = len(centred), np.ptp(bounds(centred), axis=0)
    lowest, highest = np.log(floors), np.log(np.maximum(extent, floors))
    log_sigma = np.log(start)
    # The fixed-point rule covers orders of magnitude in a step but then crawls; L-BFGS finishes.
    for _ in range(30):
        step = fixed_point_step(entropy_and_slope(centred, log_sigma)[1])
        previous, log_sigma = log_sigma, np.clip(log_sigma + step, lowest, highest)
        if np.abs(log_sigma - previous).max() < 0.2:
            break
    # The entropy flattens as N grows. This keeps its curvature near 1, as L-BFGS first assumes.
    gain = math.sqrt(count) / 4

    def objective(log_sigma: FloatArray) -> tuple[float, FloatArray]:
        value, slope = entropy_and_slope(centred, log_sigma)
        return gain * value, gain * slope

    options = {"gtol": 1e-4, "ftol": 1e-10, "maxfun": 60}
    limits = list(zip(lowest, highest, strict=True))
    return np.exp(
        minimize(objective, log_sigma, jac=True, method="L-BFGS-B", bounds=limits, options=options).x
    )
