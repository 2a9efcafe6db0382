"""Divergences from the samples' density f to a target's density g.

The formulas use one sigma for both. A rule chooses it from the two sets pooled.
Equation numbers are those of Principe's tutorial, "Information-Theoretic Learning".
"""

import math
from functools import partial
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
from itlviz.criteria.inputs import Sigma, as_order, as_samples, refuse_formula_options
from itlviz.criteria.means import log_power_mean
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import FloatArray, LogSum, Method
from itlviz.kernels.checks import as_points, check_method
from itlviz.kernels.rows import Piece, scale_rows
from itlviz.measuring import Measurement

_SAFE_OVERLAP = 1e-2  # A mean cross kernel this far below the sets' own is too small for the mesh.
_HIGH_ORDER = 10  # Above this one sample can decide the mean, so the mesh's errors do not average out.


def divergence(
    y: ArrayLike, target: ArrayLike, sigma: Sigma = "auto", kind: Kind = "cs", *, method: Method = "auto"
) -> DistanceEstimate:
    """Cauchy-Schwarz, log(∫f² ∫g² / (∫fg)²) (eq. 19), or Euclidean, ∫(f - g)² (eq. 20).

    >>> round(divergence([0.0], [1.0], 0.5).value, 4)
    2.0
    """
    check_kind(kind)
    samples, shape = as_samples(y)
    goal, sigmas = _target_and_sigma(samples, target, sigma, method)
    width = math.sqrt(2) * sigmas
    return estimate_distance(
        partial(_integrals, samples, goal, width, method), kind, width, sigmas, shape, method
    )


def _integrals(
    samples: FloatArray, goal: FloatArray, width: FloatArray, method: Method, planner: Planner
) -> Terms:
    columns, pairs = range(len(width)), len(samples) * len(goal)
    own = mean_kernel(planner(samples, width).sum(), columns)
    theirs = Term(mean_kernel(planner(goal, width).sum(), columns).log, [])
    values, gradients = planner(goal, width, targets=samples).sum()
    overlap = float(values.sum())
    if overlap / pairs > _SAFE_OVERLAP * math.exp((own.log + theirs.log) / 2):
        return own, theirs, Term(math.log(overlap / pairs), [Piece(columns, gradients, 1 / overlap)])
    sums = LogSum(goal, width, targets=samples, method=method, cutoff=_SAFE_OVERLAP)
    log_mean, shares = log_power_mean(sums.logs, 1)
    return own, theirs, Term(log_mean - math.log(len(goal)), [Piece(columns, sums.slopes, 1.0, shares)])


@overload
def renyi_divergence(
    y: ArrayLike,
    target: ArrayLike,
    sigma: Sigma,
    alpha: float = 2,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Estimate: ...
@overload
def renyi_divergence(
    y: ArrayLike,
    target: ArrayLike,
    sigma: None = None,
    alpha: float = 2,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement: ...
def renyi_divergence(
    y: ArrayLike,
    target: ArrayLike,
    sigma: Sigma | None = None,
    alpha: float = 2,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement | Estimate:
    """Renyi's divergence of order `alpha` in nats.

    Without `sigma` this is a `Measurement` of the true divergence. With it, it is Parzen's formula and its
    gradient, log(mean_i r_i^(α-1)) / (α - 1) for r_i = f(y_i) / g(y_i) (eq. 15), which can come out negative.
    f leaves sample i out, unless `leave_one_out` is false.

    >>> round(renyi_divergence([0.0, 0.5], [2.0], 1.0).value, 4)
    1.5303
    """
    return _divergence_of_order(alpha, y, target, sigma, leave_one_out, method)


@overload
def kl_divergence(
    y: ArrayLike, target: ArrayLike, sigma: Sigma, *, leave_one_out: bool = True, method: Method = "auto"
) -> Estimate: ...
@overload
def kl_divergence(
    y: ArrayLike,
    target: ArrayLike,
    sigma: None = None,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement: ...
def kl_divergence(
    y: ArrayLike,
    target: ArrayLike,
    sigma: Sigma | None = None,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement | Estimate:
    """Kullback-Leibler, mean_i log(f(y_i) / g(y_i)) (eq. 14): Renyi's divergence at α = 1.

    >>> round(kl_divergence([0.0, 0.5], [2.0], 1.0).value, 4)
    1.4375
    """
    return _divergence_of_order(1, y, target, sigma, leave_one_out, method)


def _divergence_of_order(
    alpha: float, y: ArrayLike, target: ArrayLike, sigma: Sigma | None, leave_one_out: bool, method: Method
) -> Measurement | Estimate:
    samples, shape = as_samples(y, at_least=1 + leave_one_out)
    alpha = as_order(alpha)
    if sigma is None:
        check_method(method)
        refuse_formula_options(leave_one_out=leave_one_out)
        return measuring.measure_divergence(samples, as_points(target, "target", samples.shape[1]), alpha)
    goal, sigmas = _target_and_sigma(samples, target, sigma, method)
    precise = alpha > _HIGH_ORDER
    own = LogSum(samples, sigmas, leave_one_out=leave_one_out, method=method, precise=precise)
    theirs = LogSum(goal, sigmas, targets=samples, method=method, precise=precise)
    log_mean, shares = log_power_mean(own.logs - theirs.logs, alpha - 1)
    gradient = own.gradient(shares) - scale_rows(theirs.slopes, shares)
    value = log_mean + math.log(len(goal) / (len(samples) - leave_one_out))
    return Estimate(value, gradient.reshape(shape), sigmas)


def _target_and_sigma(
    samples: FloatArray, target: ArrayLike, sigma: Sigma, method: Method
) -> tuple[FloatArray, FloatArray]:
    goal = as_points(target, "target", samples.shape[1])
    check_method(method)
    return goal, resolve_sigma(np.vstack([samples, goal]) if isinstance(sigma, str) else samples, sigma)
