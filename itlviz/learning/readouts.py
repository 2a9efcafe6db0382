"""From outputs to answers. An information criterion fixes neither a bias, a scale nor a class's place."""

from functools import lru_cache

import numpy as np

from itlviz.criteria import information_potential
from itlviz.criteria.mutual_information import balancing_weights
from itlviz.kernels import FloatArray, Plan
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import centre_and_spread, tamed
from itlviz.learning.starts import trimmed_fits

_PAIRS = 20_000
_MOST_RISE = (
    1.4  # Between a level count, which the longest tails give, and the doubled one of an even spread.
)


def error_spread(errors: FloatArray, desired: FloatArray | None = None) -> float:
    """The lower quartile of the distances between errors, scaled to be a Gaussian's deviation.

    This is Rousseeuw and Croux's Qn (1993) on a sample of the pairs. Like entropy it ignores a shift,
    and it follows the width of the modes rather than the gap between them. Pairs with the same `desired`
    value are left out: a constant fits them exactly, so they say nothing about the noise.
    """
    pairs = _some_pairs(errors.size)
    if desired is not None and (differ := np.not_equal(*desired.take(pairs))).any():
        pairs = pairs[:, differ]
    first, second = errors.take(pairs)
    distances = np.abs(first - second)
    return 2.219 * float(np.partition(distances, len(distances) // 4)[len(distances) // 4])


@lru_cache(maxsize=8)
def _some_pairs(count: int) -> IntArray:
    """Two rows of places, which differ if they can."""
    first, gap = (
        np.random.default_rng(0).integers((count, max(count - 1, 1)), size=(min(_PAIRS, count**2), 2)).T
    )
    return np.array([first, (first + gap + 1) % count])


def error_centre(errors: FloatArray) -> float:
    """The mean of the errors in and between their main modes.

    Outliers on one side would drag a plain mean, and a median would pick one of two equal modes.
    """
    flat, spread = errors.ravel(), error_spread(errors)
    if spread <= 1e-12 * np.median(np.abs(flat)) + 1e-60:
        return float(np.median(flat))
    return float(flat[_in_main_modes(flat, spread)].mean())


def _in_main_modes(errors: FloatArray, spread: float) -> np.ndarray:
    """Whether each error lies in or between the modes that are at least half as dense as the densest."""
    potentials = information_potential(errors, spread).potentials
    core = errors[potentials >= potentials.max() / 2]
    return (errors >= core.min() - spread) & (errors <= core.max() + spread)


def inliers(errors: FloatArray, outputs: FloatArray, spread: float) -> np.ndarray:
    """Whether each error belongs to the main modes or to their tails, however long those are.

    The modes first take in all that lies within three of their deviations, as those grow. From there the
    reach doubles until the count of errors in each doubling runs out or is to rise again. A tail only
    thins out, while outliers lie beyond a gap or spread evenly.
    """
    kept = _in_main_modes(errors, spread)
    while True:
        distances, reach = np.abs(errors - errors[kept].mean()), 3 * max(errors[kept].std(), spread)
        distances /= _relative_noise(distances, outputs, kept)
        if kept[distances <= reach].all():
            break
        kept |= distances <= reach
    # The first count is of the doubling that ends at the reach, and the last is empty.
    doublings = np.ceil(np.log2(np.maximum(distances / reach, 0.5))).astype(np.intp)
    counts = np.append(np.bincount(doublings[doublings >= 0], minlength=1), 0)
    ends = (counts == 0) | (np.maximum.accumulate(counts[::-1])[::-1] > _MOST_RISE * counts)
    return kept | (doublings < max(ends.argmax(), 1))


def _relative_noise(distances: FloatArray, outputs: FloatArray, kept: np.ndarray) -> FloatArray:
    """How many times the usual error to expect at each output, if it grows with them, as in sums of money."""
    offsets, usual = outputs - outputs[kept].mean(), distances[kept].mean()
    slope = np.linalg.lstsq(offsets[kept, None], distances[kept] - usual)[0]
    return np.maximum(1 + slope * offsets / max(usual, 1e-60), 1)


def line_through(outputs: FloatArray, desired: FloatArray) -> tuple[float, float]:
    """The gain and bias that take one output to the desired response, in spite of outliers."""
    (centre,), (spread,) = centre_and_spread(outputs)
    scaled = tamed((outputs - centre) / spread)
    trimmed = trimmed_fits(scaled, desired[:, 0], 0, np.random.default_rng(0))[0, 0]
    plain = np.linalg.lstsq(scaled - scaled.mean(), desired)[0].item()
    gain = min(plain, trimmed, key=lambda slope: error_spread(desired - slope * scaled)) / spread
    return gain, error_centre(desired - gain * outputs)


def kernel_means(known: FloatArray, values: FloatArray, asked: FloatArray | None = None) -> FloatArray:
    """Nadaraya and Watson's estimate of `values` at the outputs `asked`, from those at the outputs `known`.

    With none asked, each known output is estimated from the others. The window follows the outputs'
    spread, so that different projections are read alike.
    """
    count, dimensions = known.shape
    width = np.maximum(known.std(axis=0), 1e-9) * 0.45 * count ** (-1 / (dimensions + 4))
    targets = None if asked is None else np.ascontiguousarray(asked)
    plan = Plan(np.ascontiguousarray(known), width, targets=targets, values_only=True)

    def total(weights: FloatArray | None) -> FloatArray:
        return plan.sum(weights, leave_one_out=asked is None).values

    # Far from every known output the sums are noise, and the estimate falls back on the mean.
    prior = 1e-6 * count if plan.is_fast else 1e-100
    sums = [total(np.ascontiguousarray(column)) + prior * column.mean() for column in values.T]
    return np.column_stack(sums) / (np.maximum(total(None), 0) + prior)[:, None]


def with_every_class(drawn: IntArray, classes: IntArray, least: int) -> IntArray:
    """The rows `drawn`, and after them more of each class that has fewer than `least` there."""
    sizes = np.bincount(classes[drawn], minlength=classes.max() + 1)
    spares = (
        np.setdiff1d(np.flatnonzero(classes == label), drawn)[: least - sizes[label]]
        for label in np.flatnonzero(sizes < least)
    )
    return np.concatenate([drawn, *spares])


def class_shares(
    known: FloatArray, classes: IntArray, count: int, asked: FloatArray | None = None
) -> FloatArray:
    """The Parzen classifier: the probability of each of `count` classes."""
    return kernel_means(known, np.eye(count)[classes], asked)


def centre_shares(
    known: FloatArray, classes: IntArray, count: int, asked: FloatArray | None = None
) -> FloatArray:
    """Like `class_shares`, but from one round Gaussian for each class: the nearest centre wins.

    A class of very few rows has a smaller prior, or a stray label would claim half of a real class.
    """
    sizes = np.bincount(classes, minlength=count)
    centres = np.eye(count)[classes].T @ known / np.maximum(sizes, 1)[:, None]
    variance = max(np.mean((known - centres[classes]) ** 2), 0.1 * known.var(axis=0).mean(), 1e-30)
    logs = ((known if asked is None else asked) @ centres.T - (centres**2).sum(axis=1) / 2) / variance
    with np.errstate(divide="ignore"):
        logs += np.log(np.bincount(classes, balancing_weights(classes), minlength=count))
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
