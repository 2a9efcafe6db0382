"""Cheap guesses at where a criterion's best optimum lies. The criterion itself then judges them."""

from itertools import combinations, islice

import numpy as np
from numpy.random import Generator

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.histograms import Histograms
from itlviz.learning.linear import covariance_of, leading_axes, unit_rows

_MOST_SUBSETS = 200


def trimmed_fits(inputs: FloatArray, desired: FloatArray, count: int, rng: Generator) -> FloatArray:
    """Lines through the bulk of robustly scaled data, as rows of weights that end with the bias.

    Each begins on central or random rows and is refitted to the rows nearest to it, as in Rousseeuw
    and Van Driessen's least trimmed squares (2006). The best come first.
    """
    rows, columns = inputs.shape
    design = np.column_stack([inputs, np.ones(rows)])
    bulk = min(rows, max(round(0.7 * rows), (rows + columns + 2) // 2))
    remoteness, extremity = np.einsum("ij,ij->i", inputs, inputs), desired**2
    central = np.array([remoteness, extremity, remoteness + columns * extremity, np.abs(inputs).max(axis=1)])
    chosen = np.vstack([_least(central, bulk), _least(rng.random((count, rows)), min(rows, columns + 2))])
    by_column = np.ascontiguousarray(design.T)
    for survivors in (len(chosen), len(chosen), 12, 12, 12, 12):
        members = chosen[:survivors, None, :].astype(np.float64) * by_column
        moments = members @ design
        ridge = 1e-10 * np.einsum("kii->ki", moments)[:, :, None] + 1e-12
        fits = np.linalg.solve(moments + ridge * np.eye(columns + 1), members @ desired[:, None])[:, :, 0]
        squares = (fits @ by_column - desired) ** 2
        chosen = _least(squares, bulk)
        order = np.argsort((chosen * squares).sum(axis=1))
        fits, chosen = fits[order], chosen[order]
    return fits


def _least(values: FloatArray, count: int) -> np.ndarray:
    return values <= np.partition(values, count - 1, axis=1)[:, count - 1 : count]


def unusual_directions(white: FloatArray, count: int, rng: Generator) -> FloatArray:
    """Unit rows along which white data is flat, skewed or peaked, from `count` random starts of each kind.

    All move at once, by fixed-point steps on a moment of the projection.
    """
    rows, columns = white.shape
    samples = white.clip(-6, 6).astype(np.float32)
    # Each is a moment's slope, and the share of a direction that it gives back on Gaussian data.
    contrasts = (
        (lambda y: np.tanh(3 * y), 0.5),
        (lambda y: np.tanh(1.5 * y), 0.66),
        (lambda y: y * (9 - y * y), 5.7),
        (lambda y: y * y, 0.0),
        (lambda y: -np.tanh(2 * y), -0.78),
    )
    found = []
    for (slope, echo), starts in zip(contrasts, (count, count, count, count, count // 8 + 1), strict=True):
        directions = rng.normal(size=(starts, columns)).astype(np.float32)
        for _ in range(30):
            directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-20
            directions = slope(directions @ samples.T) @ samples / rows - echo * directions
        found.append(directions.astype(np.float64))
    return _distinct(unit_rows(np.vstack(found)))


def structured_directions(white: FloatArray, count: int, sigma: float, rng: Generator) -> FloatArray:
    """Unit rows along which white data has little entropy at a kernel of `sigma`, from many starts.

    The moments' guesses already lie near fine structure, which a wide kernel would blur. Random ones need
    the wide kernel, and find what no moment shows.
    """
    guesses = unusual_directions(white, count, rng)
    strays = unit_rows(rng.normal(size=(2 * count, white.shape[1])))
    near = _descend_together(white, guesses, sigma * np.array([1.7, 1.2, 1]))
    return np.vstack([near, _descend_together(white, strays, sigma * np.array([3.3, 2, 1.2]))])


def _descend_together(white: FloatArray, directions: FloatArray, sigmas: FloatArray) -> FloatArray:
    """Newton steps on the entropy of each projection. Of each kernel's results, the best third go on."""
    signals, sigmas = np.ascontiguousarray(white.T), sigmas / 2**0.5  # A pair's kernel is two windows.
    histograms = Histograms(signals, sigmas.min())
    for sigma in sigmas:
        for _ in range(8):
            entropies, slopes, bends = histograms.entropies(
                directions @ signals, np.full(len(directions), sigma)
            )
            gradients = slopes @ white
            along = np.einsum("ij,ij->i", gradients, directions)[:, None]
            directions = unit_rows(
                directions - (gradients - along * directions) / np.maximum(bends[:, None] - along, 0.2)
            )
        directions = _distinct(directions[np.argsort(entropies)[: len(directions) // 3 + 4]])
    return directions


def kurtosis_directions(white: FloatArray) -> FloatArray:
    """The flattest and the most peaked directions by fourth moments (Cardoso, 1989), given many rows."""
    axes = leading_axes((white.T * np.einsum("ij,ij->i", white, white)) @ white)
    return axes[[0, -1]]


def _distinct(directions: FloatArray) -> FloatArray:
    return directions[~np.tril(np.abs(directions @ directions.T) > 0.98, -1).any(axis=1)]


def class_directions(white: FloatArray, classes: IntArray) -> list[FloatArray]:
    """Bases whose leading rows separate the classes' means, their covariances, or both.

    The last two follow Cook and Weisberg's sliced average variance estimation (1991).
    """
    columns = white.shape[1]
    means, spreads = np.zeros((2, columns, columns))
    tame = white.clip(-4, 4)
    for label in np.unique(classes):
        members = tame[classes == label]
        mean, change = members.mean(axis=0), np.eye(columns) - covariance_of(members)
        means += len(members) * np.outer(mean, mean)
        spreads += len(members) * change @ change
    return [leading_axes(matrix) for matrix in (means, spreads, spreads + 2 * means)]


def subsets(basis: FloatArray, size: int) -> list[FloatArray]:
    """Choices of `size` rows, those among the leading rows first."""
    choices = (
        [*others, last]
        for last in range(size - 1, len(basis))
        for others in combinations(range(last), size - 1)
    )
    return [basis[rows] for rows in islice(choices, _MOST_SUBSETS)]
