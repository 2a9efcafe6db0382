"""Quadratic and Shannon mutual information."""

import math

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.distance import DistanceEstimate, Kind, Term, check_kind, combine
from itlviz.criteria.entropy import shannon_entropy
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import Groups, Sigma, as_classes, as_groups, as_samples, take_columns
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import Method, Plan
from itlviz.kernels.checks import check_method
from itlviz.kernels.sums import class_sums
from itlviz.kernels.types import IntArray


class Variables:
    """Checked samples, split into the variables whose dependence is measured."""

    def __init__(
        self, y: ArrayLike, sigma: Sigma, groups: Groups | None, labels: ArrayLike | None, method: Method
    ) -> None:
        self.samples, self.shape = as_samples(y)
        count, dimensions = self.samples.shape
        self.classes: IntArray | None = None if labels is None else as_classes(labels, count)
        if labels is not None and groups is None:
            groups = [range(dimensions)]
        self.groups = as_groups(groups, dimensions, at_least=2 if labels is None else 1)
        self.used = sorted(column for group in self.groups for column in group)
        check_method(method, len(self.used))
        self.method = method
        self.sigma = resolve_sigma(self.samples, sigma, self.used)
        self.width = math.sqrt(2) * self.sigma

    def plan(self, columns: list[int]) -> Plan:
        return Plan(take_columns(self.samples, columns), self.width[columns], method=self.method)


def quadratic_mi(
    y: ArrayLike,
    sigma: Sigma = "silverman",
    kind: Kind = "cs",
    groups: Groups | None = None,
    labels: ArrayLike | None = None,
    *,
    method: Method = "auto",
) -> DistanceEstimate:
    """The distance from the joint density to the product of the marginals.

    I_CS = log(V_J V_M / V_C²) and I_ED = V_J + V_M - 2 V_C (Principe, Xu and Fisher, "Information-
    Theoretic Learning", eq. 25). Each column is a variable, unless `groups` lists the columns of each.
    `labels` are one more variable, and `y` is then a single one unless `groups` splits it.

    >>> round(quadratic_mi([[0.0, 0.0], [1.0, 1.0]], 0.5).value, 4)
    0.1936
    """
    check_kind(kind)
    variables = Variables(y, sigma, groups, labels, method)
    terms = (_joint_term(variables), *_marginal_and_cross_terms(variables))
    return combine(kind, terms, variables.width[variables.used], variables.sigma, variables.shape)


def _joint_term(variables: Variables) -> Term:
    samples, used = variables.samples, variables.used
    if variables.classes is None:
        values, direction = variables.plan(used).sum()
    else:
        points = take_columns(samples, used)
        values, direction = class_sums(points, variables.width[used], variables.classes, variables.method)
    if len(used) < samples.shape[1]:
        direction, partial = np.zeros_like(samples), direction
        direction[:, used] = partial
    total = float(values.sum())
    return Term(math.log(total / len(samples) ** 2), direction, 2 / total)


def _marginal_and_cross_terms(variables: Variables) -> tuple[Term, Term]:
    count = len(variables.samples)
    plans = [variables.plan(group) for group in variables.groups]
    sums = [plan.sum() for plan in plans]
    potentials = [each.values for each in sums]
    if variables.classes is not None:
        potentials.append(np.bincount(variables.classes).astype(np.float64)[variables.classes])
    totals = [float(values.sum()) for values in potentials]
    log_marginal = sum(math.log(total / count**2) for total in totals)
    if len(potentials) == 2:
        others, log_scale = potentials[::-1], 0.0
    else:  # A product of many potentials can overflow, so it is taken relative to its largest.
        log_products = sum(np.log(values) for values in potentials)
        log_scale = float(np.max(log_products))
        products = np.exp(log_products - log_scale)
        others = [products / values for values in potentials]
    cross_total = float(np.einsum("i,i", potentials[0], others[0]))
    log_cross = math.log(cross_total) + log_scale - (len(potentials) + 1) * math.log(count)

    marginal, cross = np.zeros_like(variables.samples), np.zeros_like(variables.samples)
    for index, (group, plan) in enumerate(zip(variables.groups, plans, strict=True)):
        # Each pair is weighted by B_i + B_j, where B is the product of the other variables' potentials.
        own, weighted = sums[index].gradients, plan.sum(others[index]).gradients
        for place, column in enumerate(group):
            marginal[:, column] = own[:, place] * (2 / totals[index])
            cross[:, column] = own[:, place] * others[index] + weighted[:, place]
    return Term(log_marginal, marginal), Term(log_cross, cross, 1 / cross_total)


def shannon_mi(
    y: ArrayLike, sigma: Sigma = "silverman", groups: Groups | None = None, *, method: Method = "auto"
) -> Estimate:
    """The sum of the variables' leave-one-out entropies less their joint entropy, in nats.

    This is eq. I.4 of Schraudolph's chapter. The estimate can come out slightly negative.

    >>> round(shannon_mi([[0.0, 0.0], [0.1, 0.1], [3.0, 3.0], [3.1, 3.1]], 0.5).value, 4)
    1.0986
    """
    variables = Variables(y, sigma, groups, None, method)
    value, gradient = 0.0, np.zeros_like(variables.samples)
    for sign, columns in [(-1, variables.used), *((1, group) for group in variables.groups)]:
        samples = take_columns(variables.samples, columns)
        entropy = shannon_entropy(samples, variables.sigma[columns], method=method)
        value += sign * entropy.value
        for place, column in enumerate(columns):
            gradient[:, column] += sign * entropy.gradient[:, place]
    return Estimate(value, gradient, variables.sigma)
