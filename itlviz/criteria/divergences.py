"""Divergences from the samples' density f to a target's density g.

Both use one sigma. A rule chooses it from the two sets pooled, so that swapping them changes nothing.
Equation numbers are those of Principe, Xu and Fisher, "Information-Theoretic Learning".
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.distance import DistanceEstimate, Kind, Term, check_kind, combine
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import Sigma, as_order, as_samples
from itlviz.criteria.means import log_power_mean
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import FloatArray, LogSum, Method, Plan
from itlviz.kernels.checks import as_points, check_method
from itlviz.kernels.log_sums import scale_rows

_SAFE_OVERLAP = 1e-3  # A mean cross kernel this far below the sets' own is too small for the mesh.


def divergence(
    y: ArrayLike, target: ArrayLike, sigma: Sigma = "silverman", kind: Kind = "cs", *, method: Method = "auto"
) -> DistanceEstimate:
    """Cauchy-Schwarz, log(∫f² ∫g² / (∫fg)²) (eq. 19), or Euclidean, ∫(f - g)² (eq. 20).

    >>> round(divergence([0.0], [1.0], 0.5).value, 4)
    2.0
    """
    check_kind(kind)
    samples, shape = as_samples(y)
    goal, sigmas = _target_and_sigma(samples, target, sigma, method)
    width = math.sqrt(2) * sigmas
    values, direction = Plan(samples, width, method=method).sum()
    total = float(values.sum())
    own = Term(math.log(total / len(samples) ** 2), direction, 2 / total)
    goal_total = float(Plan(goal, width, method=method).sum().values.sum())
    theirs = Term(math.log(goal_total / len(goal) ** 2), np.zeros_like(samples))

    values, direction = Plan(goal, width, targets=samples, method=method).sum()
    overlap = float(values.sum())
    if overlap > _SAFE_OVERLAP * math.sqrt(total * goal_total):
        cross = Term(math.log(overlap / (len(samples) * len(goal))), direction, 1 / overlap)
    else:
        sums = LogSum(goal, width, targets=samples, method=method)
        log_mean, shares = log_power_mean(sums.logs, 1)
        cross = Term(log_mean - math.log(len(goal)), scale_rows(sums.slopes, shares))
    return combine(kind, (own, theirs, cross), width, sigmas, shape)


def renyi_divergence(
    y: ArrayLike, target: ArrayLike, sigma: Sigma = "silverman", alpha: float = 2, *, method: Method = "auto"
) -> Estimate:
    """log(mean_i r_i^(α-1)) / (α - 1) for r_i = f(y_i) / g(y_i), with f leaving i out (eq. 15).

    The estimate can come out negative.

    >>> round(renyi_divergence([0.0, 0.5], [2.0], 1.0).value, 4)
    1.5303
    """
    samples, shape = as_samples(y, at_least=2)
    alpha = as_order(alpha)
    goal, sigmas = _target_and_sigma(samples, target, sigma, method)
    own = LogSum(samples, sigmas, leave_one_out=True, method=method)
    theirs = LogSum(goal, sigmas, targets=samples, method=method)
    log_mean, shares = log_power_mean(own.logs - theirs.logs, alpha - 1)
    gradient = own.gradient(shares) - scale_rows(theirs.slopes, shares)
    return Estimate(log_mean + math.log(len(goal) / (len(samples) - 1)), gradient.reshape(shape), sigmas)


def kl_divergence(
    y: ArrayLike, target: ArrayLike, sigma: Sigma = "silverman", *, method: Method = "auto"
) -> Estimate:
    """Kullback-Leibler, mean_i log(f(y_i) / g(y_i)) (eq. 14): Renyi's divergence at α = 1.

    >>> round(kl_divergence([0.0, 0.5], [2.0], 1.0).value, 4)
    1.4375
    """
    return renyi_divergence(y, target, sigma, 1, method=method)


def _target_and_sigma(
    samples: FloatArray, target: ArrayLike, sigma: Sigma, method: Method
) -> tuple[FloatArray, FloatArray]:
    goal = as_points(target, "target", samples.shape[1])
    check_method(method, samples.shape[1])
    return goal, resolve_sigma(np.vstack([samples, goal]) if isinstance(sigma, str) else samples, sigma)
