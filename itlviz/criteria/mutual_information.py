"""Quadratic and Shannon mutual information."""

import math
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from itlviz import measuring
from itlviz.criteria.distance import (
    DistanceEstimate,
    Kind,
    Planner,
    Term,
    Terms,
    check_kind,
    estimate_distance,
    mean_kernel,
)
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import Groups, Sigma, as_classes, as_groups, as_samples, check_one_table
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import FloatArray, LogSum, Method
from itlviz.kernels.checks import check_method
from itlviz.kernels.classes import LARGE_CLASS, class_sums
from itlviz.kernels.rows import Piece, assemble, dot, take_columns
from itlviz.kernels.types import IntArray
from itlviz.limits import InputError
from itlviz.measuring import Measurement

_FULL_CLASS = 5  # Samples. A stray label must not weigh as much as a class.


class Variables:
    """Checked samples, split into the variables whose dependence is measured."""

    def __init__(
        self,
        y: ArrayLike,
        sigma: Sigma,
        groups: Groups | None,
        labels: ArrayLike | None,
        method: Method,
        at_least: int = 1,
    ) -> None:
        self.samples, self.shape = as_samples(y, at_least)
        count, dimensions = self.samples.shape
        self.classes: IntArray | None = None if labels is None else as_classes(labels, count)
        self.groups = as_groups(groups, dimensions, has_labels=labels is not None)
        self.used = sorted(column for group in self.groups for column in group)
        check_method(method)
        self.sigma = resolve_sigma(self.samples, sigma, self.used)
        self.width = math.sqrt(2) * self.sigma

    def take(self, columns: list[int]) -> tuple[FloatArray, FloatArray]:
        """These columns' samples and kernel widths."""
        return take_columns(self.samples, columns), self.width[columns]


def quadratic_mi(
    y: ArrayLike,
    sigma: Sigma = "auto",
    kind: Kind = "cs",
    groups: Groups | None = None,
    labels: ArrayLike | None = None,
    *,
    balanced: bool = False,
    method: Method = "auto",
) -> DistanceEstimate:
    """The distance from the joint density to the product of the marginals.

    I_CS = log(V_J V_M / V_C²) and I_ED = V_J + V_M - 2 V_C (eq. 25 of Principe's
    tutorial). Each column is a variable, unless `groups` lists the columns of each.
    `labels` are one more variable, and `y` is then a single one unless `groups` splits it.
    `balanced` weighs the samples so that every class of five or more counts alike.

    >>> round(quadratic_mi([[0.0, 0.0], [1.0, 1.0]], 0.5).value, 4)
    0.1936
    """
    check_kind(kind)
    check_one_table(y, sigma, "quadratic_mi")
    variables = Variables(y, sigma, groups, labels, method)
    width, classes = variables.width[variables.used], variables.classes

    if balanced and (classes is None or len(variables.groups) > 1):
        raise InputError("balanced needs labels, and y as a single variable.", "balanced")

    def terms(planner: Planner) -> Terms:
        if balanced:
            return _balanced_terms(variables, planner)
        return _joint(variables, planner), *_marginal_and_cross(variables, planner)

    partly_exact = classes is not None and bool(np.bincount(classes).min() < LARGE_CLASS)
    return estimate_distance(terms, kind, width, variables.sigma, variables.shape, method, partly_exact)


def balancing_weights(classes: IntArray) -> FloatArray:
    """Sample weights that sum to 1 and make the classes equal, but for any too small to show its shape."""
    sizes = np.bincount(classes)
    shares = np.maximum(np.minimum((sizes - 1) / (_FULL_CLASS - 1), 1), sizes / sizes.max())
    return (shares / shares.sum())[classes] / sizes[classes]


def _balanced_terms(variables: Variables, planner: Planner) -> Terms:
    classes, used = variables.classes, variables.used
    assert classes is not None
    (samples, width), weights = variables.take(used), balancing_weights(classes)
    priors, plan = np.bincount(classes, weights), planner(samples, width)
    by_prior = weights * priors[classes]
    within, overall = class_sums(samples, width, classes, planner), plan.sum(weights)
    joint, potential = dot(weights**2, within.values), dot(weights, overall.values)
    cross = dot(by_prior, overall.values)
    crossing = [(overall.gradients, by_prior), (plan.sum(by_prior).gradients, weights)]
    return (
        Term(math.log(joint), [Piece(used, within.gradients, 2 / joint, weights**2)]),
        Term(
            math.log(potential * (priors @ priors)),
            [Piece(used, overall.gradients, 2 / potential, weights)],
        ),
        Term(math.log(cross), [Piece(used, block, 1 / cross, rows) for block, rows in crossing]),
    )


def _joint(variables: Variables, planner: Planner) -> Term:
    used = variables.used
    if variables.classes is None:
        return mean_kernel(planner(*variables.take(used)).sum(), used)
    return mean_kernel(class_sums(*variables.take(used), variables.classes, planner), used)


def _marginal_and_cross(variables: Variables, planner: Planner) -> tuple[Term, Term]:
    count = len(variables.samples)
    plans = [planner(*variables.take(group)) for group in variables.groups]
    sums = [plan.sum() for plan in plans]
    potentials = [each.values for each in sums]
    marginals = list(map(mean_kernel, sums, variables.groups))
    if variables.classes is not None:
        sizes = np.bincount(variables.classes).astype(np.float64)
        potentials.append(sizes[variables.classes])
        marginals.append(Term(math.log(dot(sizes, sizes) / count**2), []))
    marginal = Term(
        sum(term.log for term in marginals), [piece for term in marginals for piece in term.pieces]
    )

    if len(potentials) == 2:
        others, log_scale = potentials[::-1], 0.0
    else:  # A product of many potentials can overflow, so it is taken relative to its largest.
        log_products = sum(np.log(values) for values in potentials)
        log_scale = float(np.max(log_products))
        products = np.exp(log_products - log_scale)
        others = [products / values for values in potentials]
    total = dot(potentials[0], others[0])
    cross = Term(math.log(total) + log_scale - (len(potentials) + 1) * math.log(count), [])
    for group, plan, own, weights in zip(variables.groups, plans, sums, others, strict=False):
        # Each pair is weighted by B_i + B_j, where B is the product of the other variables' potentials.
        cross.pieces.append(Piece(group, own.gradients, 1 / total, weights))
        cross.pieces.append(Piece(group, plan.sum(weights).gradients, 1 / total))
    return marginal, cross


@overload
def shannon_mi(
    y: ArrayLike, sigma: Sigma, groups: Groups | None = None, *, method: Method = "auto"
) -> Estimate: ...
@overload
def shannon_mi(
    y: ArrayLike, sigma: None = None, groups: Groups | None = None, *, method: Method = "auto"
) -> Measurement: ...
def shannon_mi(
    y: ArrayLike, sigma: Sigma | None = None, groups: Groups | None = None, *, method: Method = "auto"
) -> Measurement | Estimate:
    """Shannon's mutual information in nats, between the columns of `y` or the `groups` of them.

    Without `sigma` this is a `Measurement` of the true information, as from `mutual_information`. With it, it
    is Parzen's formula and its gradient: the variables' leave-one-out entropies less their joint entropy
    (eq. I.4 of Schraudolph, 1995), which can come out negative.

    >>> round(shannon_mi([[0.0, 0.0], [0.1, 0.1], [3.0, 3.0], [3.1, 3.1]], 0.5).value, 4)
    1.0986
    """
    check_one_table(y, sigma, "shannon_mi")
    if sigma is None:
        check_method(method)
        columns = measuring.as_columns(as_samples(y, at_least=2)[0], "y")
        return measuring.measure_information(
            [[columns[k] for k in group] for group in as_groups(groups, len(columns))]
        )
    variables = Variables(y, sigma, groups, None, method, at_least=2)
    groups, signs = [variables.used, *variables.groups], [-1.0, *[1.0] * len(variables.groups)]
    sums = [
        LogSum(
            take_columns(variables.samples, group), variables.sigma[group], leave_one_out=True, method=method
        )
        for group in groups
    ]
    count = len(variables.samples)
    value, pieces = sum(signs) * math.log(count - 1), []
    for sign, group, each in zip(signs, groups, sums, strict=True):
        value -= sign * float(each.logs.mean())  # The kernels' peaks cancel.
        pieces.append(Piece(group, each.gradient(np.full(count, -1 / count)), sign))
    return Estimate(value, assemble(variables.samples.shape, pieces), variables.sigma)
