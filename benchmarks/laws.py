"""Distributions whose information is known, for the accuracy benchmark and the tests."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import integrate, special, stats


class Law(NamedTuple):
    draw: Callable[[np.random.Generator, int], tuple[Any, ...]]
    """The arguments of the measurement, for a generator and a number of rows."""
    truth: float


def mapped(law: Law, change_x: Callable, change_y: Callable | None = None) -> Law:
    """Invertible maps leave the information as it was."""

    def draw(generator, rows):
        x, y = law.draw(generator, rows)
        return change_x(x), (change_y or change_x)(y)

    return Law(draw, law.truth)


def gaussian(covariance: np.ndarray, split: int) -> Law:
    logs = [np.linalg.slogdet(each)[1] for each in (covariance[:split, :split], covariance[split:, split:])]
    root = np.linalg.cholesky(covariance)
    return Law(
        lambda generator, rows: tuple(np.hsplit(generator.normal(size=(rows, len(root))) @ root.T, [split])),
        (sum(logs) - np.linalg.slogdet(covariance)[1]) / 2,
    )


def paired(correlation: float, columns: int = 1, pairs: int | None = None) -> Law:
    """The first `pairs` columns of each side correlate with their partners, and the rest are noise."""
    covariance = np.eye(2 * columns)
    for k in range(pairs or columns):
        covariance[k, columns + k] = covariance[columns + k, k] = correlation
    return gaussian(covariance, columns)


def dense(columns: int) -> Law:
    return gaussian((np.eye(2 * columns) + 1) / 2, columns)


def student(columns: int, freedom: float, correlation: float = 0.0) -> Law:
    """A Gaussian over one shared random scale."""
    base = paired(correlation, columns)

    def draw(generator, rows):
        scale = np.sqrt(generator.chisquare(freedom, (rows, 1)) / freedom)
        return tuple(each / scale for each in base.draw(generator, rows))

    def term(count):
        half = (freedom + count) / 2
        return special.gammaln(half) - half * special.digamma(half)

    return Law(draw, base.truth + term(0) + term(2 * columns) - 2 * term(columns))


def uniform_noise(reach: float) -> Law:
    def draw(generator, rows):
        x = generator.random((rows, 1))
        return x, x + generator.uniform(-reach, reach, (rows, 1))

    return Law(draw, reach - np.log(2 * reach) if reach <= 0.5 else 1 / (4 * reach))


def _spiral(first_axis: int) -> Callable:
    def turn(x):
        angle, turned = (x**2).mean(axis=1), x.copy()
        a, b = x[:, first_axis], x[:, first_axis + 1]
        turned[:, first_axis] = a * np.cos(angle) + b * np.sin(angle)
        turned[:, first_axis + 1] = b * np.cos(angle) - a * np.sin(angle)
        return turned

    return turn


def _swiss_roll(x):
    turn = 1.5 * np.pi * (1 + 2 * special.ndtr(x))
    return np.hstack([turn * np.cos(turn), turn * np.sin(turn)]) / 21


def _two_modes(weight: float, first: float, second: float) -> Callable:
    grid = np.linspace(-12, 12, 20_001)
    shares = weight * special.ndtr(grid - first) + (1 - weight) * special.ndtr(grid - second)
    return lambda x: np.interp(special.ndtr(x), shares, grid)


def beyond_normal() -> dict[str, Law]:
    """The 40 tasks of Czyż, Grabowski, Vogt, Beerenwinkel and Marx, "Beyond Normal" (NeurIPS 2023)."""
    pair, sparse = paired(0.75), {columns: paired(0.8, columns, 2) for columns in (2, 3, 5, 25)}

    def half_cube(x):
        return x * np.sqrt(np.abs(x))

    laws = {
        "normal": pair,
        "uniform margins": mapped(pair, special.ndtr),
        "half cube": mapped(pair, half_cube),
        "bimodal": mapped(pair, _two_modes(0.3, 0, 5), _two_modes(0.5, -1, 3)),
        "wiggly": mapped(
            pair,
            lambda x: x + 0.4 * np.sin(x) + 0.2 * np.sin(1.7 * x + 1) + 0.03 * np.sin(3.3 * x - 2.5),
            lambda y: y - 0.4 * np.sin(0.4 * y) + 0.17 * np.sin(1.3 * y + 3.5) + 0.02 * np.sin(4.3 * y - 2.5),
        ),
        "Swiss roll": mapped(pair, _swiss_roll, special.ndtr),
        **{f"uniform noise {reach}": uniform_noise(reach) for reach in (0.1, 0.75)},
        **{f"dense {columns}": dense(columns) for columns in (2, 3, 5, 25, 50)},
        **{f"sparse {columns}": law for columns, law in sparse.items()},
    }
    for case in ((1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (5, 2), (5, 3)):
        laws["Student {}, {} degrees".format(*case)] = student(*case)
    for case in ((1, 1), (2, 1), (3, 2), (5, 2)):
        laws["asinh of Student {}, {} degrees".format(*case)] = mapped(student(*case), np.arcsinh)
    for columns in (3, 5, 25):
        uniform = laws[f"sparse {columns}, uniform margins"] = mapped(sparse[columns], special.ndtr)
        laws[f"sparse {columns}, half cube"] = mapped(sparse[columns], half_cube)
        laws[f"spiral {columns}"] = mapped(sparse[columns], _spiral(0), _spiral(1))
        laws[f"spiral {columns}, uniform margins"] = mapped(uniform, _spiral(0), _spiral(1))
    return laws


def _entropy_of(density: Callable, reach: float = 12.0) -> float:
    grid = np.linspace(-reach, reach, 4001)
    return float(integrate.trapezoid(special.entr(density(grid)), grid))


def noisy_function(function: Callable, noise: float, idle_columns: int = 0) -> Law:
    """y is a function of one Gaussian column, plus noise."""
    centres = function(special.ndtri((np.arange(2000) + 0.5) / 2000))

    def draw(generator, rows):
        x = generator.normal(size=(rows, 1 + idle_columns))
        return x, function(x[:, 0]) + noise * generator.normal(size=rows)

    spread = _entropy_of(lambda y: stats.norm.pdf(y[:, None], centres, noise).mean(axis=1), 16)
    return Law(draw, spread - stats.norm(scale=noise).entropy())


def ring(noise: float) -> Law:
    radii = np.linspace(0, 2, 2001)
    density = (
        np.exp(-((radii - 1) ** 2) / (2 * noise**2)) * special.i0e(radii / noise**2) / (2 * np.pi * noise**2)
    )
    joint = integrate.trapezoid(2 * np.pi * radii * special.entr(density), radii)
    centres = np.cos(np.pi * (np.arange(500) + 0.5) / 500)

    def draw(generator, rows):
        angle = generator.uniform(0, 2 * np.pi, rows)
        return tuple(wave(angle) + noise * generator.normal(size=rows) for wave in (np.cos, np.sin))

    return Law(
        draw, 2 * _entropy_of(lambda x: stats.norm.pdf(x[:, None], centres, noise).mean(axis=1), 3) - joint
    )


def classes(count: int, gap: float, columns: int = 1) -> Law:
    """Gaussian classes in a row, along the diagonal of the columns."""
    centres = gap * (np.arange(count) - (count - 1) / 2)

    def draw(generator, rows):
        labels = generator.integers(count, size=rows)
        return generator.normal(size=(rows, columns)) + centres[labels, None] / columns**0.5, labels.astype(
            str
        )

    spread = _entropy_of(lambda x: stats.norm.pdf(x[:, None], centres).mean(axis=1), 6 + centres[-1])
    return Law(draw, spread - stats.norm.entropy())


def table(shares: np.ndarray, as_text: bool = False) -> Law:
    shares = shares / shares.sum()

    def draw(generator, rows):
        cells = np.divmod(generator.choice(shares.size, rows, p=shares.ravel()), shares.shape[1])
        return tuple(each.astype(str) for each in cells) if as_text else cells

    entropies = [stats.entropy(each) for each in (shares.sum(axis=0), shares.sum(axis=1), shares.ravel())]
    return Law(draw, entropies[0] + entropies[1] - entropies[2])


def _banded(levels: int, width: float) -> np.ndarray:
    return np.exp(-((np.arange(levels)[:, None] - np.arange(levels)) ** 2) / (2 * width**2))


def _zero_inflated(generator, rows):
    present = generator.random((rows, 1)) < 0.6
    return tuple(np.exp(each) * present for each in paired(0.6).draw(generator, rows))


def confounded(effect: Callable, correlation: float, columns: int = 1) -> Law:
    """x and y both follow the given columns, and what is left of them has this correlation."""
    rest = paired(correlation)

    def draw(generator, rows):
        given = generator.normal(size=(rows, columns))
        return *(
            each + effect(given).sum(axis=1, keepdims=True) for each in rest.draw(generator, rows)
        ), given

    return Law(draw, rest.truth)


def _exclusive_or(generator, rows):
    x, given = generator.integers(2, size=(2, rows))
    return x, x ^ given, given


def _flipped_by_class(generator, rows):
    (x, y), sign = paired(0.7).draw(generator, rows), generator.choice([-1, 1], (rows, 1))
    return x + 3 * sign, sign * y, sign.astype(str)


def everyday() -> dict[str, Law]:
    """Curves, labels, ratings, ties and conditions."""
    return {
        "independent": paired(0.0),
        "weak line": paired(0.2),
        "tight line": paired(0.99),
        "parabola": noisy_function(np.square, 0.5),
        "waves": noisy_function(lambda x: np.sin(4 * x), 0.3),
        "ring": ring(0.1),
        "parabola among 3 columns": noisy_function(np.square, 0.5, 2),
        "parabola among 10 columns": noisy_function(np.square, 0.5, 9),
        "independent 2 + 2": paired(0.0, 2),
        "independent 10 + 10": paired(0.0, 10),
        "Gaussian 2 + 2": paired(0.9, 2),
        "correlated Student 2 + 2": student(2, 3, 0.6),
        "columns and their squares": mapped(paired(0.8), lambda x: np.hstack([x, x**2])),
        "three classes": classes(3, 2.0),
        "two classes in 3 columns": classes(2, 2.0, 3),
        "two classes in 20 columns": classes(2, 2.0, 20),
        "five-point ratings": table(_banded(5, 1.0)),
        "independent ratings": table(np.ones((5, 7))),
        "40 levels": table(_banded(40, 2.0)),
        "12 labels each": table(np.eye(12) + 0.05, as_text=True),
        "a copied rating": table(np.diag([1.0, 2, 3, 4])),
        "zero-inflated": Law(_zero_inflated, stats.entropy([0.4, 0.6]) + 0.6 * paired(0.6).truth),
        "common cause": confounded(lambda z: 2 * z, 0.0),
        "curved common cause": confounded(lambda z: 2 * z**2, 0.0),
        "two common causes and a link": confounded(lambda z: 2 * np.sin(2 * z), 0.6, 2),
        "five common causes": confounded(np.abs, 0.0, 5),
        "exclusive or": Law(_exclusive_or, np.log(2)),
        "slope flipped by a class": Law(_flipped_by_class, paired(0.7).truth),
    }
