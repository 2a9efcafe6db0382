"""What moves the particles on the information page."""

from dataclasses import dataclass

import numpy as np

from itlviz.criteria import DistanceEstimate, Estimate, divergence, kl_divergence, quadratic_mi
from itlviz.experiments.information.settings import InformationSettings
from itlviz.experiments.shared.cloud import Cloud
from itlviz.kernels import FloatArray
from itlviz.limits import InputError

# The hold's weight, and its kernel as a share of σ. Maximising gains from gathering each marginal into
# spikes, so its hold is firmer and sees finer detail.
HOLD = {"min": (1.0, 1.0), "max": (10.0, 0.45)}


@dataclass(frozen=True, eq=False)
class Objective(Estimate):
    """The `measure` that the page is about, plus the cost of changing the marginals."""

    measure: Estimate


def measure(points: FloatArray, cloud: Cloud, settings: InformationSettings, sigma: FloatArray) -> Estimate:
    if settings.two_clouds and not len(cloud.target):
        raise InputError("Choose Paint: Target, and add some points for the particles to flow to.")
    kind = settings.measure
    if kind == "kl":
        # Left out of its own density, a particle would gain without bound by fleeing the others.
        return kl_divergence(points, cloud.target, sigma, leave_one_out=False)
    if settings.two_clouds:
        return divergence(points, cloud.target, sigma, kind)
    return quadratic_mi(points, sigma, kind)


def objective(
    points: FloatArray, cloud: Cloud, settings: InformationSettings, sigma: FloatArray
) -> Objective:
    """QMI can change through the marginals alone, by squeezing a coordinate or spreading it.

    Each marginal's Cauchy-Schwarz divergence from where it started takes that way out away. It
    hardly feels a few strays, so a spring also returns those that leave the starting range.
    """
    estimate = measure(points, cloud, settings, sigma)
    if settings.two_clouds or not settings.hold_marginals:
        return Objective(estimate.value, estimate.gradient, sigma, estimate)
    firmness, fineness = HOLD[settings.goal]
    weight = firmness * cloud.size * (1 if settings.goal == "min" else -1)
    value, gradient = estimate.value, estimate.gradient.copy()
    for axis, (now, placed) in enumerate(zip(points.T, cloud.placed.T, strict=True)):
        drift = divergence(now, placed, fineness * sigma[axis])
        stray = (now - now.clip(placed.min(), placed.max())) / sigma[axis]
        value += weight * (drift.value + np.square(stray).mean() / 2)
        gradient[:, axis] += weight * (drift.gradient + stray / (len(now) * sigma[axis]))
    return Objective(value, gradient, sigma, estimate)


def quadratic_terms(cloud: Cloud, settings: InformationSettings) -> DistanceEstimate:
    """The three integrals. Kullback-Leibler does not compute them, but the page still shows them."""
    assert cloud.reading is not None
    estimate = cloud.reading.estimate.measure
    if isinstance(estimate, DistanceEstimate):
        return estimate
    return divergence(cloud.points, cloud.target, cloud.sigma_now(settings))


@dataclass(frozen=True)
class Forces:
    """The measure's force on each particle, and its joint, marginal and cross parts where it has them."""

    whole: FloatArray
    parts: dict[str, FloatArray]

    @classmethod
    def on(cls, cloud: Cloud, settings: InformationSettings, rows: np.ndarray | slice) -> "Forces":
        assert cloud.reading is not None
        estimate, sign = cloud.reading.estimate.measure, 1 if settings.goal == "max" else -1
        parts = estimate.parts._asdict() if isinstance(estimate, DistanceEstimate) else {}
        if settings.two_clouds and parts:
            parts = {"own": parts["joint"], "cross": parts["cross"]}
        return cls(sign * estimate.gradient[rows], {name: sign * part[rows] for name, part in parts.items()})
