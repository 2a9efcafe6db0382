"""Mutual information as that of a Gaussian, plus a remainder from counts of neighbours.

Each row's nearest neighbours define an ellipsoid in the whitened joint space. Its shadow on each variable's
space is a ball in that variable's own whitened coordinates. The share of the rows in the ellipsoid, over the
product of their shares in the shadows, is the density ratio whose mean logarithm is the information, up to
a factor. That factor is the Gaussian information and a constant, which the counts on shuffled rows supply.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, zeta

from itlviz.kernels import FloatArray
from itlviz.kernels.neighbours import NEAREST, Neighbours
from itlviz.kernels.types import IntArray
from itlviz.measuring.blocks import Block, floored_covariance, join, rows_to_count, scored, some_rows, whiten
from itlviz.measuring.columns import normal_scores
from itlviz.measuring.intervals import Counted, with_interval
from itlviz.measuring.measurement import CANNOT_TELL, Information, beyond_noise

RANKS = (2, 4, 8)  # The middle one gives the estimate, and the outer two its trend.
FEWEST_ROWS = 10
_THIN = -1.0  # A log volume above which the steps between ranks are too small to matter.
_NEGENTROPY_VALUES = 25_000
_SHUFFLED_ROWS, _MOST_SHUFFLES = 10_000, 12
_SHUFFLED_PAIR_ROWS, _MOST_PAIR_SHUFFLES = 100_000, 50  # These are kept, so there can be more.


class Space(NamedTuple):
    """A whitened space, and the sign of its entropy in the information."""

    sign: int
    numbers: FloatArray
    strata: IntArray | None
    log_volume: float
    scores: FloatArray
    """The numbers before they were whitened."""

    @property
    def stratum_sizes(self) -> IntArray | int:
        return self.numbers.shape[1] if self.strata is None else np.bincount(self.strata)[self.strata]

    @property
    def lone_share(self) -> float:
        """The share of rows that are alone in their stratum: Good and Turing's share of unseen strata."""
        return float(np.mean(self.stratum_sizes == 1))


class Shuffled(NamedTuple):
    means: FloatArray
    variance: float
    lone_share: float
    shuffles: float


def count_information(x: Block, y: Block, given: Block | None = None) -> Information:
    """Each row of the blocks' numbers must be normal scores."""
    if x.count < FEWEST_ROWS + sum(len(each.numbers) for each in (x, y, given) if each):
        return CANNOT_TELL
    estimate = _estimate(x, y, given, jointly=True)
    # If both variables lie near curves, as a column and its square do, the Gaussian part counts what they
    # share more than once. The excess is at most the lesser negentropy, and whitening apart avoids it.
    if min(len(x.numbers), len(y.numbers)) < 2 or not (excess := _negentropy(x.numbers)):
        return estimate
    if not (excess := min(excess, _negentropy(y.numbers))):
        return estimate
    value, low, high, unseen, blurred = estimate
    lowered = Information(value - excess, low - excess, high - excess, unseen, blurred + excess)
    return max(lowered, _estimate(x, y, given, jointly=False), key=lambda each: each.value)


def _negentropy(numbers: FloatArray) -> float:
    """How far the entropy falls short of a Gaussian's with the same covariance, if clearly at all."""
    dimensions, count = numbers.shape
    if (rows := some_rows(count, max(_NEGENTROPY_VALUES // dimensions, 2 * dimensions))) is not None:
        numbers, count = numbers[:, rows], len(rows)
    gaussian = scored(np.random.default_rng(0).random(numbers.shape))
    ours, theirs = (
        dimensions / 2 * np.log(Neighbours(whiten(each)[0]).squared_distances(RANKS[1:2]) + 1e-30)
        for each in (numbers, gaussian)
    )
    return max(beyond_noise(float(theirs.mean() - ours.mean()), 2 * float(theirs.var()) / count), 0.0)


def _estimate(x: Block, y: Block, given: Block | None, jointly: bool) -> Information:
    count, dimensions = x.count, sum(len(each.numbers) for each in (x, y, given) if each)
    spaces = _spaces(x, y, given, jointly)
    gaussian, gaussian_variance, pointwise = _gaussian_part(spaces) if jointly else (0.0, 0.0, np.zeros(1))
    if (rows := rows_to_count(count, dimensions)) is not None:
        x, y, given = x.take(rows), y.take(rows), given and given.take(rows)
        spaces, pointwise = _spaces(x, y, given, jointly), pointwise[rows] if jointly else pointwise
    terms, withheld = _log_ratios(spaces)
    shuffled, lone_share = _shuffled(x, y, given, jointly), spaces[0].lone_share
    # Without numbers, all bias comes from sparse cells, which dependence makes rarer than shuffling does.
    sparse = lone_share / shuffled.lone_share if shuffled.lone_share and not dimensions else 1.0
    fine, remainder, coarse = terms.mean(axis=1) - min(sparse, 1.0) * shuffled.means
    # The trend is about twice as noisy as the middle rank, and holds none of the signal's own variance.
    trend_noise = float((terms[0] - terms[2]).var()) / x.count
    noise = max(trend_noise / 2, shuffled.variance / x.count) if dimensions else _variance_of_a_table(spaces)
    # Neighbours' terms are correlated. That doubles the noise of counts, and adds less to that of distances.
    doubling = 0.4 if given is None and dimensions == 2 and spaces[0].strata is None else 1.0
    extra = noise * (doubling + 1 / shuffled.shuffles)
    spread = max(float(terms[1].var()) / x.count, float(pointwise.var()) / count)
    return with_interval(
        Counted(
            gaussian=gaussian,
            remainder=remainder,
            trend=fine - coarse,
            variance=spread + gaussian_variance + extra,
            remainder_noise=noise + extra,
            trend_noise=trend_noise * (1 + doubling),
            dimensions=dimensions,
            neighbour_share=RANKS[1] / x.count if dimensions else 0.0,
            lone_share=lone_share,
            withheld=withheld,
            is_conditional=given is not None and len(given.numbers) > 0,
        )
    )


def _spaces(x: Block, y: Block, given: Block | None, jointly: bool) -> list[Space]:
    """The joint space comes first. Each is whitened as a whole, or else variable by variable."""

    def space(sign: int, *blocks: Block) -> Space:
        if not jointly:
            blocks = tuple(Block(whiten(block.numbers)[0], block.strata) for block in blocks)
        joined = join(*blocks)
        numbers, log_volume = whiten(joined.numbers) if jointly else (joined.numbers, 0.0)
        return Space(sign, numbers, joined.strata, log_volume, joined.numbers)

    if given is None:
        return [space(-1, x, y), space(1, x), space(1, y)]
    return [space(-1, x, y, given), space(1, x, given), space(1, y, given), space(-1, given)]


def _gaussian_part(spaces: list[Space]) -> tuple[float, float, FloatArray]:
    """The unbiased information of a Gaussian, its variance under independence, and each row's part in it."""
    count = spaces[0].numbers.shape[1]
    value, variance, pointwise = 0.0, 0.0, np.zeros(count)
    for space in spaces:
        bias, scatter = _log_volume_error(len(space.numbers), count)
        value += space.sign * (space.log_volume - bias)
        variance -= space.sign * scatter
        pointwise += space.sign / 2 * np.einsum("ij,ij->j", space.numbers, space.numbers)
    return value, variance, pointwise


@lru_cache(maxsize=1024)
def _log_volume_error(dimensions: int, count: int) -> tuple[float, float]:
    """The bias and the variance of half the log-determinant of a Gaussian sample's covariance."""
    halves = (count - 1 - np.arange(dimensions)) / 2
    return float((digamma(halves) - math.log(count / 2)).sum()) / 2, float(zeta(2, halves).sum()) / 4


def _variance_of_a_table(spaces: list[Space]) -> float:
    """That of a contingency table's information under independence, from its degrees of freedom."""
    count = spaces[0].numbers.shape[1]
    cells = [float(np.sum(np.ones(count) / space.stratum_sizes)) for space in spaces]
    strata = cells[3] if len(cells) > 3 else 1.0
    freedom = (cells[1] - strata) * (cells[2] - strata) / strata
    return min(freedom, count) / (2 * count**2)


def _log_ratios(spaces: list[Space]) -> tuple[FloatArray, float]:
    """Each row's log ratio of counts, for each of RANKS. Digammas are the unbiased logs of counts.

    With them comes how much of their mean was withheld, as finer than the steps between ranks.
    """
    joint, *others = spaces
    count, sizes = joint.numbers.shape[1], joint.stratum_sizes

    def log_share(rows: IntArray | int) -> FloatArray:
        digammas = _digammas(count.bit_length())
        return digammas[rows] - digammas[count]

    if not len(joint.numbers):
        terms = sum((-space.sign * log_share(space.stratum_sizes) for space in spaces), np.zeros(count))
        return np.tile(terms, (len(RANKS), 1)), 0.0
    tree, ranks = Neighbours(joint.numbers, joint.strata), np.array(RANKS)[:, None]
    if np.min(sizes) > RANKS[-1]:
        radii = tree.squared_distances(RANKS)
    else:
        ranks = np.clip(sizes - 1, 1, ranks) + np.zeros(count, np.int64)
        radii = np.take_along_axis(tree.squared_distances(range(NEAREST)), ranks, axis=0)
    withheld = 0.0
    if joint.log_volume < _THIN:
        widening = np.maximum(_rank_steps(joint) / 3 / np.sqrt(radii + 1e-30), 1)
        radii, withheld = radii * widening, float(np.log(widening[1]).mean())
    terms, lines = np.zeros(radii.shape) + log_share(ranks), 0
    for space in others:
        sign, numbers, strata = space[:3]
        if not len(numbers):
            terms -= sign * log_share(space.stratum_sizes)
        elif len(numbers) == 1 and joint.strata is None:  # The density of normal scores is known.
            terms += sign / 2 * numbers[0] ** 2
            lines += sign
        else:
            within = Neighbours(numbers, strata).count_within(radii).astype(np.int64) - 1
            terms -= sign * log_share(np.maximum(within, 1))
    if lines:
        terms -= lines / 2 * np.log(radii + 1e-30)
    return terms if np.min(sizes) > 1 else terms * (sizes > 1), withheld


def _rank_steps(space: Space) -> FloatArray:
    """How far one step of rank moves each row, once whitened.

    In a thin cloud many rows have just the same rank in two columns. That shows no more than this thinness.
    """
    count = space.scores.shape[1]
    stretches = np.sqrt(np.linalg.inv(floored_covariance(space.scores)).diagonal())
    return (stretches[:, None] * np.exp(space.scores**2 / 2)).max(axis=0) * math.sqrt(2 * math.pi) / count


@lru_cache(maxsize=4)
def _digammas(bits: int) -> FloatArray:
    return digamma(np.arange(2**bits))


def _shuffled(x: Block, y: Block, given: Block | None, jointly: bool) -> Shuffled:
    """What the log ratios come to when there is no information."""
    if given is None:
        shapes = sorted((len(each.numbers), each.strata is not None) for each in (x, y))
        if shapes == [(1, False), (1, False)]:
            return _shuffled_pair(round(x.count, min(2 - len(str(x.count)), 0)))
        if shapes[0] == (0, True) and not shapes[1][1]:  # Against labels alone, they are exactly unbiased.
            return Shuffled(np.zeros(len(RANKS)), 0.0, 0.0, math.inf)
    return _shuffle(x, y, given, jointly, min(1 + _SHUFFLED_ROWS // x.count, _MOST_SHUFFLES))


@lru_cache(maxsize=512)
def _shuffled_pair(count: int) -> Shuffled:
    """Any two columns of scores shuffle alike, and the result changes only slowly with their length."""
    scores = Block(normal_scores(count)[None])
    return _shuffle(scores, scores, None, True, min(-(-_SHUFFLED_PAIR_ROWS // count), _MOST_PAIR_SHUFFLES))


def _shuffle(x: Block, y: Block, given: Block | None, jointly: bool, shuffles: int) -> Shuffled:
    generator = np.random.default_rng(0)
    means, variance, lone_share = np.zeros(len(RANKS)), 0.0, 0.0
    for _ in range(shuffles):
        rows = generator.permutation(x.count)
        if given and given.strata is not None:  # Rows swap only within their strata.
            rows[np.argsort(given.strata, kind="stable")] = rows[
                np.argsort(given.strata[rows], kind="stable")
            ]
        spaces = _spaces(x, y.take(rows), given, jointly)
        terms, _ = _log_ratios(spaces)
        means += terms.mean(axis=1)
        variance += float(terms[1].var())
        lone_share += spaces[0].lone_share
    return Shuffled(means / shuffles, variance / shuffles, lone_share / shuffles, shuffles)
