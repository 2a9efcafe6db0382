"""Differential entropy: each column's own from the gaps between its values, less what the columns share."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, stdtrit

from itlviz.kernels import FloatArray
from itlviz.limits import InputError, is_constant
from itlviz.measuring.blocks import whiten
from itlviz.measuring.columns import (
    RankedColumn,
    copies_remark,
    rank_numbers,
    records_to_keep,
    with_own_noise,
)
from itlviz.measuring.counting import FEWEST_ROWS
from itlviz.measuring.information import total_correlation
from itlviz.measuring.measurement import (
    MOST_COLUMNS_RESOLVED,
    Information,
    Measurement,
    add_up,
    why_unresolved,
)

_REACH = 2  # A window spans a gap and so many more on each side.


def measure_entropy(samples: FloatArray) -> Measurement:
    """Shannon's differential entropy of finite samples in rows."""
    for index, (low, high) in enumerate(zip(samples.min(axis=0), samples.max(axis=0), strict=True)):
        if is_constant(low, high):
            raise InputError(f"Column {index} is constant, so its entropy is -∞. Leave it out.", "y")
    columns, remarks = [rank_numbers(values) for values in samples.T], []
    if (rows := records_to_keep(columns)) is not None:
        remarks.append(copies_remark(len(samples) - len(rows)))
        samples, columns = samples[rows], [column.take(rows) for column in columns]
    (columns,) = with_own_noise([columns])
    if any(column.levels < len(samples) for column in columns):
        remarks.append("Tied values were taken as rounded, and spread over the step to the next value.")
    spread = np.array(
        [_spread_ties(values, column) for values, column in zip(samples.T, columns, strict=True)]
    )

    # Both estimates err high. The given axes suit skewed columns, and the principal ones a thin cloud.
    frames = [(spread, 0.0)]
    if 1 < len(spread) < len(samples) - 1:
        frames.append(_on_principal_axes(spread))
    candidates = [_marginals(*frame) for frame in frames]
    if len(spread) > MOST_COLUMNS_RESOLVED:  # Measuring both would be slow, so the Gaussian part decides.
        candidates = [max(candidates, key=lambda each: each.own.value + _gaussian_share(each.columns))]
    best = max(map(_negative_entropy, candidates), key=lambda each: each.low)
    reason = why_unresolved(best, len(spread))
    note = " ".join([f"May be an upper bound: {reason}."] * bool(reason) + remarks)
    interval = -float(best.highest), -float(min(best.low, best.value))
    return Measurement(-float(best.value), interval, upper_bound=bool(reason), note=note)


def _spread_ties(values: FloatArray, column: RankedColumn) -> FloatArray:
    """Centred values, with each run of ties spread at random over its rounding step."""
    levels = np.empty(column.levels)
    levels[column.codes] = values
    levels -= levels[column.levels // 2]
    if column.levels == len(values):
        return levels[column.codes]
    gaps = np.diff(levels)
    steps = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    steps = np.where(column.sizes > 1, steps, gaps.min())
    return levels[column.codes] + steps[column.codes] * (column.noise - 0.5)


def _on_principal_axes(columns: FloatArray) -> tuple[FloatArray, float]:
    """Uncorrelated rows, and the log of the volume that was divided out."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    scales = np.abs(centred).max(axis=1, keepdims=True)
    scales *= (centred / scales).std(axis=1, keepdims=True)
    _, spreads, turned = np.linalg.svd(centred / scales, full_matrices=False)
    if spreads[-1] <= 1e-13 * spreads[0]:
        raise InputError("The columns are linearly dependent, so their entropy is -∞. Drop a column.", "y")
    return turned, float(np.log(scales).sum() + np.log(spreads).sum())


class _Marginals(NamedTuple):
    columns: list[RankedColumn]
    own: Information
    """The negative of their entropies' sum, because that errs low as an information does."""


def _negative_entropy(marginals: _Marginals) -> Information:
    if len(marginals.columns) == 1:
        return marginals.own
    return add_up([marginals.own, total_correlation([[each] for each in marginals.columns])])


def _gaussian_share(columns: list[RankedColumn]) -> float:
    return -whiten(np.array([each.scores for each in columns]))[1]


def _marginals(columns: FloatArray, log_volume: float) -> _Marginals:
    count, ranked = columns.shape[1], [rank_numbers(values) for values in columns]
    own, per_row = log_volume, np.zeros(count)
    for values, column in zip(columns, ranked, strict=True):
        surprises = _surprises(np.sort(values))
        own += float(surprises.mean())
        per_row += surprises[column.ranks]
    # The tails beyond the extremes are unseen. They hold about one row in each column, and its surprise.
    tails = (len(columns) + float(per_row.max() - per_row.mean())) / count
    margin = stdtrit(count - 1, 0.975) * math.sqrt(per_row.var(ddof=1) / count) + tails
    margin = margin if count >= FEWEST_ROWS else math.inf
    return _Marginals(ranked, Information(-own, -own - margin, -own + margin))


def _surprises(ordered: FloatArray) -> FloatArray:
    """-log f at each value, from the width of a window of gaps. It is unbiased where f is level.

    Windows shrink towards the ends, where f falls fastest.
    """
    count = len(ordered)
    gaps = np.arange(count - 1)
    reach = np.minimum(np.minimum(gaps, gaps[::-1]), _REACH)
    widths = np.maximum(
        ordered[gaps + 1 + reach] - ordered[gaps - reach], np.finfo(float).eps * np.diff(ordered).mean()
    )
    logs = np.log(widths) - digamma(2 * np.arange(_REACH + 1) + 1)[reach] + digamma(count + 1)
    return (np.append(logs[0], logs) + np.append(logs, logs[-1])) / 2
