"""The two quadratic distances between densities f and g, from ∫f², ∫g² and ∫fg."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from itlviz.criteria.estimate import Estimate
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.kernels.windows import log_peak, peak

Kind = Literal["cs", "ed"]


class Term(NamedTuple):
    """One of the three integrals, for a kernel of peak 1: its log, and that log's gradient.

    The gradient is `factor * direction`, kept apart to save passes over a large array.
    """

    log: float
    direction: FloatArray
    factor: float = 1.0


class Parts(NamedTuple):
    """Each term's share of a gradient. The three add up to it."""

    joint: FloatArray
    marginal: FloatArray
    cross: FloatArray


@dataclass(frozen=True, eq=False)
class DistanceEstimate(Estimate):
    """A quadratic distance with its three terms, and its value in both kinds, `cs` and `ed`.

    For mutual information the terms are V_J, V_M and V_C; for a divergence, ∫f², ∫g² and ∫fg.
    """

    cs: float
    ed: float
    kind: Kind
    _terms: tuple[Term, ...] = field(repr=False)
    _slopes: tuple[float, ...] = field(repr=False)
    _log_peak: float = field(repr=False)

    @cached_property
    def joint(self) -> Estimate:
        return self._estimate(self._terms[0])

    @cached_property
    def marginal(self) -> Estimate:
        return self._estimate(self._terms[1])

    @cached_property
    def cross(self) -> Estimate:
        return self._estimate(self._terms[2])

    @cached_property
    def parts(self) -> Parts:
        return Parts(*map(self._gradient, self._terms, self._slopes))

    def _estimate(self, term: Term) -> Estimate:
        value = _exp(term.log + self._log_peak)
        return Estimate(value, self._gradient(term, value), self.sigma)

    def _gradient(self, term: Term, slope: float) -> FloatArray:
        return (term.direction * (term.factor * slope)).reshape(self.gradient.shape)


def check_kind(kind: Kind) -> None:
    check_choice(kind, ("cs", "ed"), "kind")


def distance(kind: Kind, joint: float, marginal: float, cross: float, log_scale: float) -> float:
    """The distance from the logs of its terms. Only rounding could take it below zero."""
    if kind == "cs":
        return max(joint + marginal - 2 * cross, 0.0)
    largest = max(joint, marginal)
    relative = math.exp(joint - largest) + math.exp(marginal - largest) - 2 * math.exp(cross - largest)
    return relative * _exp(largest + log_scale) if relative > 0 else 0.0


def combine(
    kind: Kind, terms: tuple[Term, Term, Term], width: FloatArray, sigma: FloatArray, shape: tuple[int, ...]
) -> DistanceEstimate:
    """The estimate from its joint, marginal and cross terms, whose kernel has this `width`."""
    joint, marginal, cross = (term.log for term in terms)
    slopes = (1.0, 1.0, -2.0)  # Of the distance, in the log of each term.
    if kind == "ed":
        scale = peak(width)
        slopes = (scale * math.exp(joint), scale * math.exp(marginal), -2 * scale * math.exp(cross))
    gradient = np.empty_like(terms[0].direction)
    factors = [term.factor * slope for term, slope in zip(terms, slopes, strict=True)]
    blend(*(term.direction for term in terms), *factors, gradient)
    log_scale = log_peak(width)
    cs, ed = (distance(each, joint, marginal, cross, log_scale) for each in ("cs", "ed"))
    value = cs if kind == "cs" else ed
    return DistanceEstimate(value, gradient.reshape(shape), sigma, cs, ed, kind, terms, slopes, log_scale)


def blend(a, b, c, x, y, z, out):
    out[:] = a * x + b * y + c * z


def _exp(logarithm: float) -> float:
    return math.exp(logarithm) if logarithm < 709 else math.inf
