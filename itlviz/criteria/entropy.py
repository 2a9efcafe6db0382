"""The information potential and the entropies that are means over the samples.

Equation numbers are those of Principe's tutorial, "Information-Theoretic Learning"; I.n are
those of Schraudolph, "Optimization of Entropy with Neural Networks" (1995), chapter I.
"""

import math
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from itlviz import measuring
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import Sigma, as_order, as_samples, refuse_formula_options
from itlviz.criteria.means import log_power_mean
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import FloatArray, LogSum, Method, Plan, Window
from itlviz.kernels.checks import check_method
from itlviz.kernels.rows import sum_of
from itlviz.kernels.windows import log_peak, log_profile, log_slope, peak
from itlviz.limits import InputError
from itlviz.measuring import Measurement


@dataclass(frozen=True, eq=False)
class EntropyEstimate(Estimate):
    """An estimate built from a kernel mean at each sample, `potentials`.

    The kernel of a pair has the shape `window` and the per-column `width`. `alpha` is the entropy's
    order, or None for the information potential itself.
    """

    width: FloatArray
    window: Window
    alpha: float | None
    leave_one_out: bool
    _potentials: FloatArray | None = field(repr=False)
    _log_potentials: FloatArray | None = field(repr=False)

    @property
    def potentials(self) -> FloatArray:
        """V_i, or for Shannon's entropy the leave-one-out density at each sample."""
        if self._potentials is not None:
            return self._potentials
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(self.log_potentials)

    @property
    def log_potentials(self) -> FloatArray:
        """Their logarithms, which an entropy keeps finite where the potentials leave a float's range."""
        if self._log_potentials is not None:
            return self._log_potentials
        with np.errstate(divide="ignore"):
            return np.log(self.potentials)


class PairTerms(NamedTuple):
    """For one sample: the kernel of its pair with each j, and each j's share of its gradient."""

    kernel: FloatArray
    gradient: FloatArray


def information_potential(
    y: ArrayLike, sigma: Sigma = "silverman", *, window: Window = "gaussian", method: Method = "auto"
) -> EntropyEstimate:
    """V = mean_ij G(y_i - y_j, 2σ²), the integral of the squared Parzen density (eqs. 10 and 12).

    >>> round(information_potential([0.0, 1.0], 0.5).value, 4)
    0.3859
    """
    samples, shape = as_samples(y)
    check_method(method, window)
    sigmas = resolve_sigma(samples, sigma)
    width, count = math.sqrt(2) * sigmas, len(samples)
    scale = peak(width, window) / count
    plan = Plan(samples, width, method=method, window=window, rough=True)
    potentials, gradient = plan.sum(scale=scale, gradient_scale=2 * scale / count)
    value = sum_of(potentials) / count
    return EntropyEstimate(
        value, gradient.reshape(shape), sigmas, width, window, None, False, potentials, None
    )


def renyi_entropy(
    y: ArrayLike,
    sigma: Sigma = "silverman",
    alpha: float = 2,
    *,
    window: Window = "gaussian",
    method: Method = "auto",
) -> EntropyEstimate:
    """H_α = log(mean_i V_i^(α-1)) / (1 - α) in nats: -log V at α = 2 (eq. 10), -mean log V_i at 1.

    >>> round(renyi_entropy([0.0, 1.0], 0.5).value, 4)
    0.9523
    """
    samples, shape = as_samples(y)
    alpha = as_order(alpha)
    check_method(method, window)
    sigmas = resolve_sigma(samples, sigma)
    width, count = math.sqrt(2) * sigmas, len(samples)
    if alpha == 2:  # Every sample has the same weight in V, so one sum gives the whole gradient.
        logs, gradient = Plan(samples, width, method=method, window=window, rough=True).sum()
        total = float(logs.sum())
        gradient *= -2 / total
        log_mean = math.log(total / count)
        np.log(logs, out=logs)
    else:
        sums = LogSum(samples, width, method=method, window=window, rough=True)
        log_mean, shares = log_power_mean(sums.logs, alpha - 1)
        logs, gradient = sums.logs, sums.gradient(-shares)
    offset = log_peak(width, window) - math.log(count)
    logs += offset
    value = -log_mean - offset
    return EntropyEstimate(value, gradient.reshape(shape), sigmas, width, window, alpha, False, None, logs)


@overload
def shannon_entropy(
    y: ArrayLike,
    sigma: Sigma,
    *,
    window: Window = "gaussian",
    leave_one_out: bool = True,
    method: Method = "auto",
) -> EntropyEstimate: ...
@overload
def shannon_entropy(
    y: ArrayLike,
    sigma: None = None,
    *,
    window: Window = "gaussian",
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement: ...
def shannon_entropy(
    y: ArrayLike,
    sigma: Sigma | None = None,
    *,
    window: Window = "gaussian",
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Measurement | EntropyEstimate:
    """Shannon's differential entropy in nats.

    Without `sigma` this is a `Measurement` of the true entropy. With it, it is Parzen's formula and its
    gradient, H = -mean_i log[Σ_{j≠i} G(y_i - y_j, σ²) / (N - 1)] (I.14). One sample r widths from all others
    adds r²/2N to that. `leave_one_out=False` counts each sample's own window, which bounds its term.

    >>> round(shannon_entropy([0.0, 1.0], 0.5).value, 4)
    2.2258
    """
    samples, shape = as_samples(y, at_least=1 + leave_one_out)
    check_method(method, window)
    if sigma is None:
        refuse_formula_options(window, leave_one_out)
        return measuring.measure_entropy(samples)
    sigmas = resolve_sigma(samples, sigma)
    count = len(samples)
    sums = LogSum(samples, sigmas, leave_one_out=leave_one_out, method=method, window=window, rough=True)
    logs = sums.logs + (log_peak(sigmas, window) - math.log(count - leave_one_out))
    gradient = sums.gradient(np.full(count, -1 / count)).reshape(shape)
    return EntropyEstimate(
        -float(logs.mean()), gradient, sigmas, sigmas, window, 1.0, leave_one_out, None, logs
    )


def pair_terms(y: ArrayLike, estimate: EntropyEstimate, index: int) -> PairTerms:
    """Take apart one sample's potential and gradient in an `estimate` of the same samples.

    `gradient` sums over j to `estimate.gradient[index]`. `kernel` sums to N times the potential; when
    one is left out, the sample's own entry is zero and the sum is N - 1 times the potential.

    >>> pair_terms([0.0, 1.0], information_potential([0.0, 1.0], 0.5), 0).kernel.round(4)
    array([0.5642, 0.2076])
    """
    samples, _ = as_samples(y)
    count, dimensions = samples.shape
    if not isinstance(estimate, EntropyEstimate) or estimate.gradient.size != samples.size:
        raise InputError(
            "estimate must be a potential or an entropy of these same samples, with sigma.", "estimate"
        )
    if not (isinstance(index, Integral) and 0 <= index < count):
        raise InputError(f"index must be a row number from 0 to {count - 1}, not {index!r}.", "index")
    scaled = (samples - samples[index]) / estimate.width
    squared = np.einsum("ij,ij->i", scaled, scaled)
    log_kernel = log_profile(estimate.window, squared, dimensions) + log_peak(estimate.width, estimate.window)
    if estimate.leave_one_out:
        log_kernel[index] = -np.inf
    with np.errstate(over="ignore", under="ignore"):
        kernel = np.exp(log_kernel)
    if estimate.alpha is None:
        strength = 2 * kernel / count**2
    else:
        logs = estimate.log_potentials
        shares = log_power_mean(logs, estimate.alpha - 1)[1]
        terms = count - estimate.leave_one_out

        def part_of(log_potential: FloatArray) -> FloatArray:
            """Each pair's part of a potential, which rounding must not take above the whole."""
            return np.exp(np.minimum(log_kernel - log_potential - math.log(terms), 0))

        own = part_of(logs[index])
        strength = -shares[index] * own / own.sum() - shares * part_of(logs)
    strength *= log_slope(estimate.window, squared, dimensions)
    return PairTerms(kernel, strength[:, None] * scaled / estimate.width)
