"""Questions that quadratic mutual information answers: could this be chance, and which pairs depend?"""

import contextlib
import math
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.distance import Kind, check_kind, distance
from itlviz.criteria.inputs import Groups, RandomState, Sigma, as_count, as_generator
from itlviz.criteria.mutual_information import Variables, quadratic_mi
from itlviz.criteria.sigma import check_sigma
from itlviz.kernels import FloatArray, Method, Plan
from itlviz.kernels.checks import as_table, check_method
from itlviz.kernels.rows import take_columns
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import IntArray
from itlviz.kernels.windows import log_peak
from itlviz.limits import MAX_PERMUTATIONS, InputError

_TIE = 1e-6  # Shuffles this close to the statistic, relatively, equal it within its accuracy.


@dataclass(frozen=True, eq=False)
class IndependenceTest:
    """The QMI of the samples, its `null` values after shuffling, and the chance of one so large."""

    statistic: float
    null: FloatArray
    p_value: float
    sigma: FloatArray


def independence_test(
    y: ArrayLike,
    sigma: Sigma = "silverman",
    kind: Kind = "cs",
    permutations: int = 199,
    random_state: RandomState = 0,
    *,
    groups: Groups | None = None,
    method: Method = "auto",
) -> IndependenceTest:
    """Compare the QMI with its values when the variables are shuffled against each other.

    p = (1 + shuffles that reach the statistic) / (1 + permutations), so independent variables give
    p ≤ a at most a share a of the time.

    >>> x = np.linspace(-1, 1, 50)
    >>> independence_test(np.column_stack([x, x**2])).p_value
    0.005
    """
    check_kind(kind)
    permutations = as_count(permutations, "permutations", MAX_PERMUTATIONS)
    seeds = as_generator(random_state).integers(2**63, size=permutations)
    variables = Variables(y, sigma, groups, None, method)
    count = len(variables.samples)
    plans = [Plan(*variables.take(group), method=method, values_only=True) for group in variables.groups]
    width = np.concatenate([plan.width for plan in plans])
    # Shuffling only reorders each variable's potentials, so the joint term alone needs a new sum.
    potentials = [plan.sum().values / count for plan in plans]
    marginal = sum(math.log(values.mean()) for values in potentials)
    relative = [values / values.mean() for values in potentials]

    def statistic(orders: list[IntArray]) -> float:
        blocks, products = [plans[0].sources], relative[0]
        for plan, values, order in zip(plans[1:], relative[1:], orders, strict=True):
            blocks.append(plan.sources.take(order, axis=0))
            products = products * values.take(order)
        joint = Plan(np.hstack(blocks), width, method=method, values_only=True).sum().values.sum() / count**2
        return distance(
            kind, math.log(joint), marginal, marginal + math.log(products.mean()), log_peak(width)
        )

    null = np.empty(permutations)

    def shuffle(rounds: slice) -> None:
        for index in range(rounds.start, rounds.stop):
            generator = np.random.default_rng(seeds[index])
            null[index] = statistic([generator.permutation(count) for _ in plans[1:]])

    map_shares(shuffle, permutations, 0 if count < 2000 else math.inf)  # Small rounds only fight for the GIL.
    observed = statistic([np.arange(count) for _ in plans[1:]])
    rounding = 1e-13 * (1.0 if kind == "cs" else math.exp(min(marginal + log_peak(width), 700)))
    reached = int(np.count_nonzero(null >= observed * (1 - _TIE) - rounding))
    return IndependenceTest(observed, null, (1 + reached) / (1 + permutations), variables.sigma)


def pairwise_qmi(
    y: ArrayLike, sigma: Sigma = "auto", kind: Kind = "cs", *, method: Method = "auto"
) -> FloatArray:
    """The symmetric (M, M) matrix of `quadratic_mi` for each pair of columns, itself included.

    A cell that is not finite drops its row only from the pairs that use it. A pair is NaN if it has
    fewer than two rows left, or if no sigma can be chosen because a column is constant.

    >>> pairwise_qmi([[0.0, 0.0], [1.0, 1.0], [2.0, np.nan]], 0.5).round(4)[0, 1].item()
    0.1936
    """
    check_kind(kind)
    check_method(method)
    table = as_table(y, "y")
    columns = table.shape[1]
    sigmas = check_sigma(sigma, columns)
    present = np.isfinite(table)
    matrix = np.full((columns, columns), np.nan)
    for first, second in combinations_with_replacement(range(columns), 2):
        rows = take_columns(table, [first, second]).compress(present[:, first] & present[:, second], axis=0)
        if len(rows) >= 2:
            with contextlib.suppress(InputError):
                pair_sigma = sigmas if isinstance(sigmas, str) else sigmas[[first, second]]
                value = quadratic_mi(rows, pair_sigma, kind, method=method).value
                matrix[first, second] = matrix[second, first] = value
    return matrix
