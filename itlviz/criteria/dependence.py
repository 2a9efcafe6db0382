"""Questions that quadratic mutual information answers: could this be chance, and which pairs depend?"""

import contextlib
import math
import warnings
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.distance import Kind, check_kind, distance
from itlviz.criteria.inputs import (
    Groups,
    RandomState,
    Sigma,
    as_classes,
    as_count,
    as_generator,
    as_groups,
    check_one_table,
)
from itlviz.criteria.mutual_information import Variables, quadratic_mi
from itlviz.criteria.sigma import check_sigma
from itlviz.kernels import FloatArray, Method, Plan
from itlviz.kernels.checks import as_table, check_method
from itlviz.kernels.rows import take_columns
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import IntArray
from itlviz.kernels.windows import log_peak
from itlviz.limits import MAX_PERMUTATIONS, InputError
from itlviz.measuring import as_columns, independence
from itlviz.measuring.columns import RankedColumn, rank_labels

_TIE = 1e-6  # Shuffles this close to the statistic, relatively, equal it within its accuracy.
_CLASS_GAP = 10.0  # Widths.


@dataclass(frozen=True, eq=False)
class IndependenceTest:
    """The `statistic` of the samples, its `null` values after shuffling, and the chance of one so large."""

    statistic: float
    null: FloatArray = field(repr=False)
    p_value: float
    sigma: FloatArray | None
    note: str = ""


def independence_test(
    y: Any,
    sigma: Sigma | None = None,
    kind: Kind = "cs",
    permutations: int = 199,
    random_state: RandomState = 0,
    *,
    groups: Groups | None = None,
    labels: ArrayLike | None = None,
    series: bool | None = None,
    method: Method = "auto",
) -> IndependenceTest:
    """Compare the dependence of the variables with its values when they are shuffled against each other.

    Without `sigma` the statistic is the strongest evidence at any of several scales. With it, it is
    the QMI of that `kind`. p = (1 + shuffles that reach the statistic) / (1 + permutations), so independent
    variables give p ≤ a at most a share a of the time.

    `series=True` is for rows in order of time, and shifts them instead of shuffling. Unless `series` is
    given, rows that look like a series raise a warning.

    >>> x = np.random.default_rng(0).uniform(-1, 1, 50)
    >>> independence_test(np.column_stack([x, x**2])).p_value
    0.005
    """
    check_kind(kind)
    check_method(method)
    check_one_table(y, sigma, "independence_test")
    permutations = as_count(permutations, "permutations", MAX_PERMUTATIONS)
    seeds = as_generator(random_state).integers(2**63, size=permutations)
    ranked = _ranked_variables(y, groups, labels) if sigma is None or series is None else []
    if note := independence.serial_note(ranked) if series is None else "":
        warnings.warn(note, stacklevel=2)
    if sigma is None:
        statistics, sigmas, rounding = independence.scan_scales(ranked, seeds, bool(series)), None, 1e-4
    else:
        variables = Variables(y, sigma, groups, labels, method)
        reorder = independence.shift if series else independence.shuffle
        sigmas, (statistics, rounding) = (
            variables.sigma,
            _reordered_qmi(variables, kind, seeds, reorder, method),
        )
    observed, null = float(statistics[0]), statistics[1:]
    reached = int(np.count_nonzero(null >= observed - _TIE * abs(observed) - rounding))
    return IndependenceTest(observed, null, (1 + reached) / (1 + permutations), sigmas, note)


def _ranked_variables(y: Any, groups: Groups | None, labels: ArrayLike | None) -> list[list[RankedColumn]]:
    columns = as_columns(y, "y")
    variables = [[columns[k] for k in group] for group in as_groups(groups, len(columns), labels is not None)]
    return (
        variables
        if labels is None
        else [*variables, [rank_labels(as_classes(labels, len(columns[0].codes)))]]
    )


def _reordered_qmi(
    variables: Variables, kind: Kind, seeds: IntArray, reorder: independence.Reordering, method: Method
) -> tuple[FloatArray, float]:
    """The QMI of the rows as they are and then for each seed's reordering, and its rounding error."""
    count = len(variables.samples)
    plans = [Plan(*variables.take(group), method=method, values_only=True) for group in variables.groups]
    log_scale = log_peak(np.concatenate([plan.width for plan in plans]))
    if variables.classes is not None:  # Classes far apart on an axis have a kernel of 1 or 0.
        plans.append(
            Plan(
                _CLASS_GAP * variables.classes[:, None].astype(float),
                np.ones(1),
                method=method,
                values_only=True,
            )
        )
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
        return distance(kind, math.log(joint), marginal, marginal + math.log(products.mean()), log_scale)

    def reordered(rounds: slice) -> list[float]:
        generators = map(np.random.default_rng, seeds[rounds])
        return [statistic([reorder(generator, count) for _ in plans[1:]]) for generator in generators]

    null = map_shares(
        reordered, len(seeds), 0 if count < 2000 else math.inf
    )  # Small rounds fight for the GIL.
    observed = statistic([np.arange(count) for _ in plans[1:]])
    return np.hstack([observed, *null]), 1e-13 * (
        1.0 if kind == "cs" else math.exp(min(marginal + log_scale, 700))
    )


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
