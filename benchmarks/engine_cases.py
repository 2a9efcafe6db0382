"""The samples and calls that the engine's benchmark times."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import itlviz
from itlviz.kernels import FloatArray, grid_sum

Case = tuple[str, FloatArray, float]  # A name, samples and a sigma.

SIGMA = 0.1


def normal(count: int, dimensions: int = 2, seed: int = 0) -> FloatArray:
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def awkward_samples(count: int, dimensions: int) -> Iterator[Case]:
    generator, cloud = np.random.default_rng(1), normal(count, dimensions)
    ties = generator.integers(0, 3, cloud.shape).astype(np.float64)
    yield "normal", cloud, SIGMA
    yield "Cauchy", generator.standard_cauchy(cloud.shape), SIGMA
    yield "outlier at 1e15", np.vstack([cloud[1:], np.full(dimensions, 1e15)]), SIGMA
    yield "clusters 1e9 apart", cloud + 1e9 * ties[:, :1], SIGMA
    yield "ties", ties, SIGMA
    yield "ties within 1e-6", ties + 1e-6 * cloud, SIGMA
    yield "sigma 1e-4", cloud, 1e-4
    yield "sigma 1e4", cloud, 1e4


def wide_samples(count: int) -> Iterator[Case]:
    """In 4 to 10 dimensions, from a kernel matrix of full rank to one of almost none."""
    generator = np.random.default_rng(11)
    for dimensions, sigmas in ((4, (0.03, 1.2, 3, 50)), (7, (4,)), (10, (7, 40))):
        cloud = normal(count, dimensions, seed=11)
        if dimensions != 7:
            yield "normal, Silverman's sigma", cloud, float(itlviz.choose_sigma(cloud).mean())
        yield from (("normal", cloud, sigma) for sigma in sigmas)
    yield "Student's t, 4 degrees", generator.standard_t(4, (count, 5)), 6
    yield "a curved sheet", np.cos(normal(count, seed=12) @ generator.normal(size=(2, 8)) / 2), 0.5
    yield "ties", generator.integers(0, 4, (count, 4)).astype(np.float64), 0.6


def criterion_calls(count: int) -> dict[str, Callable[[], object]]:
    y, other = normal(count), normal(count, seed=1)
    axes = [np.linspace(-4, 4, 160), np.linspace(-3, 3, 120)]
    return {
        "Information potential": partial(itlviz.information_potential, y, SIGMA),
        "Renyi entropy, order 3": partial(itlviz.renyi_entropy, y, SIGMA, 3),
        "Shannon entropy": partial(itlviz.shannon_entropy, y, SIGMA),
        "Quadratic MI": partial(itlviz.quadratic_mi, y, SIGMA),
        "Quadratic MI, classes of 20": partial(itlviz.quadratic_mi, y, SIGMA, labels=np.arange(count) // 20),
        "Shannon MI": partial(itlviz.shannon_mi, y, SIGMA),
        "CS divergence": partial(itlviz.divergence, y, other + 0.5, SIGMA),
        "KL divergence": partial(itlviz.kl_divergence, y, other + 0.5, SIGMA),
        "KL divergence, sets far apart": partial(itlviz.kl_divergence, y, other + 6, SIGMA),
        "Distance to uniform": partial(itlviz.uniform_distance, y, SIGMA),
        "Log-variance": partial(itlviz.log_variance, y),
        "Silverman's sigma": partial(itlviz.choose_sigma, y),
        "Maximum-likelihood sigma": partial(itlviz.choose_sigma, y, "ml"),
        "Field on a 160 by 120 grid": partial(grid_sum, y, SIGMA, axes),
    }
