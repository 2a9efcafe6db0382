"""The two quadratic distances between densities f and g, from ∫f², ∫g² and ∫fg."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

from itlviz.criteria.estimate import Estimate
from itlviz.kernels import FloatArray, GaussSum, Method, Plan
from itlviz.kernels.checks import check_choice
from itlviz.kernels.rows import Piece, assemble, sum_of_squares
from itlviz.kernels.windows import log_peak, peak
from itlviz.limits import MAX_FAST_DIMENSIONS

Kind = Literal["cs", "ed"]

_CLOSE = 0.1  # Below this Cauchy-Schwarz distance, cancellation magnifies the terms' errors.
_FAINT = 0.03  # And so it does below this share of the gradient that a term typically has.


class Term(NamedTuple):
    """One of the three integrals, for a kernel of peak 1: its log, and that log's gradient in pieces.

    Most callers want only the whole gradient, so a term's own is not assembled until it is asked for.
    """

    log: float
    pieces: list[Piece]

    def times(self, slope: float) -> list[Piece]:
        return [Piece(columns, block, factor * slope, rows) for columns, block, factor, rows in self.pieces]


Terms = tuple[Term, Term, Term]
Planner = Callable[..., Plan]


def mean_kernel(sums: GaussSum, columns: Sequence[int]) -> Term:
    """The term for the mean kernel over all pairs of one set, from its sum at each member."""
    total = float(sums.values.sum())
    return Term(math.log(total / len(sums.values) ** 2), [Piece(columns, sums.gradients, 2 / total)])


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
        return _gradient(self.gradient.shape, term.times(slope))


def check_kind(kind: Kind) -> None:
    check_choice(kind, ("cs", "ed"), "kind")


def distance(kind: Kind, joint: float, marginal: float, cross: float, log_scale: float) -> float:
    """The distance from the logs of its terms. Only rounding could take it below zero."""
    if kind == "cs":
        return max(joint + marginal - 2 * cross, 0.0)
    largest = max(joint, marginal)
    relative = math.exp(joint - largest) + math.exp(marginal - largest) - 2 * math.exp(cross - largest)
    return relative * _exp(largest + log_scale) if relative > 0 else 0.0


def estimate_distance(
    compute: Callable[[Planner], Terms],
    kind: Kind,
    width: FloatArray,
    sigma: FloatArray,
    shape: tuple[int, ...],
    method: Method,
    partly_exact: bool = False,
) -> DistanceEstimate:
    """The estimate from the terms that `compute` makes with plans from the planner it is given.

    Terms that nearly cancel stay accurate because the mesh errs alike in each. That fails if only some
    sums were on the mesh, or any was of low rank, so then cancellation calls for precise plans.
    `partly_exact` says that `compute` also makes exact sums without a plan.
    """
    plans: list[Plan] = []

    def planner(points: FloatArray, widths: FloatArray, **options: Any) -> Plan:
        plans.append(Plan(points, widths, method=method, rough=len(widths) > MAX_FAST_DIMENSIONS, **options))
        return plans[-1]

    estimate = _combine(kind, compute(planner), width, sigma, shape)
    on_mesh = [plan.is_fast and not plan.precise for plan in plans]
    if any(plan.is_low_rank for plan in plans) or (any(on_mesh) and (partly_exact or not all(on_mesh))):
        close = estimate.cs < _CLOSE and any(plan.precise or plan.is_low_rank for plan in plans)
        typical = max(estimate._slopes) / (math.sqrt(shape[0]) * min(width.tolist()))
        if close or (typical > 0 and sum_of_squares(estimate.gradient / typical) < _FAINT**2):
            return _combine(kind, compute(partial(planner, precise=True)), width, sigma, shape)
    return estimate


def _combine(
    kind: Kind, terms: Terms, width: FloatArray, sigma: FloatArray, shape: tuple[int, ...]
) -> DistanceEstimate:
    """The estimate from its joint, marginal and cross terms, whose kernel has this `width`."""
    joint, marginal, cross = (term.log for term in terms)
    slopes = (1.0, 1.0, -2.0)  # Of the distance, in the log of each term.
    if kind == "ed":
        scale = peak(width)
        slopes = (scale * math.exp(joint), scale * math.exp(marginal), -2 * scale * math.exp(cross))
    pieces = [piece for term, slope in zip(terms, slopes, strict=True) for piece in term.times(slope)]
    log_scale = log_peak(width)
    cs, ed = (distance(each, joint, marginal, cross, log_scale) for each in ("cs", "ed"))
    value = cs if kind == "cs" else ed
    return DistanceEstimate(value, _gradient(shape, pieces), sigma, cs, ed, kind, terms, slopes, log_scale)


def _gradient(shape: tuple[int, ...], pieces: list[Piece]) -> FloatArray:
    return assemble((shape[0], math.prod(shape[1:])), pieces).reshape(shape)


def _exp(logarithm: float) -> float:
    return math.exp(logarithm) if logarithm < 709 else math.inf
