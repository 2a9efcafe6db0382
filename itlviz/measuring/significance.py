"""P-values for a pair of columns that hold far into the tail, where shuffling would take too long.

Each column becomes a few orthonormal waves of its ranks, or the indicators of its classes. The statistic
is the sum of their squared correlations, with more and more waves. Its null distribution is taken as the
gamma distribution that has the exact mean and variance.
"""

from functools import cached_property

import numpy as np
from scipy.special import gammaincc, ndtr

from itlviz.kernels import FloatArray
from itlviz.limits import MAX_TESTED_ROWS
from itlviz.measuring.blocks import as_blocks, matched_groups, some_rows
from itlviz.measuring.columns import RankedColumn, rank_numbers
from itlviz.measuring.counting import FEWEST_ROWS
from itlviz.measuring.features import cosines, indicators, unexplained
from itlviz.measuring.measurement import CANNOT_TELL, Z_95, Information

SIGNIFICANCE_LEVEL = 0.05
_WAVES = (1, 2, 4, 8)
_SHARES = (0.5, 0.15, 0.125, 0.125)  # Of the level. Most dependence is monotone, so one wave gets half.
_INFORMATION_SHARE = 1 - sum(_SHARES)
_MOST_MATCHED_FEATURES = 8
_HELMERT = np.array([[1, -1, 0, 0], [1, 1, -2, 0], [1, 1, 1, -3]]) / np.sqrt([[2], [6], [12]])


class Waves:
    """One column's features, which all of its pairs share."""

    def __init__(self, column: RankedColumn) -> None:
        self._column = column

    @cached_property
    def basis(self) -> FloatArray:
        rows = some_rows(len(self._column.codes), MAX_TESTED_ROWS)
        column = self._column if rows is None else self._column.take(rows)
        if column.is_ordered:
            features = cosines(column.mid_shares, _WAVES[-1])[: column.levels - 1, column.codes]
        else:
            features = indicators(column.codes)[: column.levels - 1]
        features -= features.mean(axis=1, keepdims=True)
        gram = features @ features.T
        return np.linalg.inv(np.linalg.cholesky(gram + 1e-9 * np.eye(len(gram)))) @ features

    @cached_property
    def ranks(self) -> np.ndarray:
        """How many features each test uses. Classes have no order, so each uses all."""
        return (
            np.minimum(_WAVES, len(self.basis))
            if self._column.is_ordered
            else np.full(len(_WAVES), len(self.basis))
        )

    @cached_property
    def moments(self) -> FloatArray:
        """This column's factors in the mean and in the two terms of the variance."""
        count, ranks = self.basis.shape[1], self.ranks
        leverages = np.cumsum(self.basis**2, axis=0)[ranks - 1]
        uneven = count * (count + 1.0) * (leverages**2).sum(axis=1) - (count - 1) * ranks * (ranks + 2)
        return np.array([ranks, ranks * (count - 1 - ranks), uneven], float)


def p_value(first: Waves, second: Waves, information: Information) -> float:
    """The chance of so much dependence between independent columns."""
    count = first.basis.shape[1]
    if count < FEWEST_ROWS or not (len(first.basis) and len(second.basis)):
        return 1.0
    squares = ((first.basis @ second.basis.T) ** 2).cumsum(axis=0).cumsum(axis=1)
    return _combined(squares[first.ranks - 1, second.ranks - 1], *null_moments(first, second), information)


def null_moments(first: Waves, second: Waves) -> tuple[FloatArray, FloatArray]:
    """The mean and variance of each test's statistic over all shuffles."""
    count, (mean, even, uneven) = first.basis.shape[1], first.moments * second.moments
    variance = 2 * even / (count - 1) + uneven / (count * (count - 3))
    return mean / (count - 1), variance / ((count + 1.0) * (count - 1) * (count - 2))


class Matched:
    """Rows in groups of four that have nearly the same `given` values.

    Contrasts within a group cancel whatever effect of those values a regression left.
    """

    def __init__(self, given: list[RankedColumn]) -> None:
        (self._block,) = as_blocks([given])
        self._groups = matched_groups(self._block)
        if (kept := some_rows(len(self._groups), MAX_TESTED_ROWS // 4)) is not None:
            self._groups = self._groups[kept]

    def contrasts(self, column: RankedColumn) -> FloatArray:
        if not column.is_ordered:
            features = indicators(column.codes)[: min(column.levels - 1, _MOST_MATCHED_FEATURES)]
        else:
            if column.levels > _MOST_MATCHED_FEATURES:
                column = rank_numbers(unexplained(column.scores[None], self._block)[0])
            features = cosines(column.mid_shares, _WAVES[-2])[: column.levels - 1, column.codes]
        grouped = unexplained(features, self._block)[:, self._groups]
        contrasts = (grouped @ _HELMERT.T).reshape(len(features), 3 * len(self._groups))
        return contrasts / np.sqrt((contrasts**2).sum(axis=1, keepdims=True) + 1e-9)


def conditional_p_value(first: FloatArray, second: FloatArray, information: Information) -> float:
    """The same from two columns' `contrasts`. Their spread may vary together, so products set the null."""
    if first.shape[1] < FEWEST_ROWS or not (len(first) and len(second)) or information == CANNOT_TELL:
        return 1.0
    tests = []
    for waves in _WAVES:
        products = (first[:waves, None] * second[:waves]).reshape(-1, first.shape[1])
        covariance = products @ products.T
        # Products that are rarely far from zero can seem steadier than they are.
        covariance += np.diag(np.maximum(1 / first.shape[1] - covariance.diagonal(), 0))
        tests.append([(products.sum(axis=1) ** 2).sum(), covariance.trace(), 2 * (covariance**2).sum()])
    statistic, mean, variance = np.transpose(tests)
    return _combined(statistic, mean, variance, information)


def _combined(
    statistic: FloatArray, mean: FloatArray, variance: FloatArray, information: Information
) -> float:
    """Bonferroni's bound over the tests. The information joins them, for structure too fine for the waves."""
    with np.errstate(divide="ignore", invalid="ignore"):
        chances = np.where(
            variance > 1e-9 * mean**2, gammaincc(mean**2 / variance, statistic * mean / variance), 1
        )
    # Its noise has a longer tail than a Gaussian's, so it counts for only two thirds.
    score = Z_95 * (1 + information.low / information.margin) * 2 / 3 if information.margin else 0.0
    fine = ndtr(-score) if information.low > 0 else 1.0
    return min(float((chances / _SHARES).min()), float(fine) / _INFORMATION_SHARE, 1.0)


def corrected(p_values: FloatArray) -> FloatArray:
    """Holm's correction: the chance of any such finding among so many tests."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def persistence(column: RankedColumn) -> float:
    """How alike neighbouring rows are, from 0 to 1, or 0 if chance would explain it."""
    count = len(column.codes)
    if column.levels < 2:
        return 0.0
    if column.is_ordered:
        shares = column.mid_shares[column.codes] - 0.5
        alike = float(shares[1:] @ shares[:-1] / (shares @ shares))
    else:
        by_chance = float(((column.sizes / count) ** 2).sum())
        alike = (float(np.mean(column.codes[1:] == column.codes[:-1])) - by_chance) / (1 - by_chance)
    return alike if alike > max(3 / count**0.5, 0.1) else 0.0
