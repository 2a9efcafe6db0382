"""Dense formulas to check the engine against, and samples meant to trip it."""

import numpy as np
from scipy.special import softmax


def differences(targets, sources, width):
    return (targets[:, None] - sources[None]) / width


def dense_sum(sources, width, weights=None, targets=None):
    scaled = differences(sources if targets is None else targets, sources, width)
    terms = np.exp(-(scaled**2).sum(axis=2) / 2) / np.prod(np.sqrt(2 * np.pi) * width)
    terms = terms if weights is None else terms * weights
    return terms.sum(axis=1), -np.einsum("ij,ijk->ik", terms, scaled) / width


def dense_shannon(y, sigma):
    scaled = differences(y, y, sigma)
    logs = -(scaled**2).sum(axis=2) / 2
    np.fill_diagonal(logs, -np.inf)
    shares = softmax(logs, axis=1)
    log_sums = logs.max(axis=1) - np.log(shares.max(axis=1))
    value = (
        np.log(len(y) - 1) + np.log(np.sqrt(2 * np.pi) * sigma * np.ones(y.shape[1])).sum() - log_sums.mean()
    )
    return value, np.einsum("ij,ijk->ik", shares + shares.T, scaled) / sigma / len(y)


def relative_error(found, true):
    """In the 2-norm, even where squares would underflow. Against zero it is the absolute error."""
    size = np.abs(true).max() or 1.0
    return np.linalg.norm((found - true) / size) / (np.linalg.norm(true / size) or 1.0)


def normal(count, dimensions=2, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def _lattice(cloud):
    count, dimensions = cloud.shape
    ticks = np.arange(round(count ** (1 / dimensions)), dtype=float)
    return np.stack(np.meshgrid(*[ticks] * dimensions), axis=-1).reshape(-1, dimensions)


def _ties(cloud):
    return np.clip(np.round(cloud), -1, 1)


def _spike(cloud):
    return np.vstack([4 * cloud[:15], 1e-9 * cloud[15:]])


_SCALES = np.array([1e-6, 1e6, 1.0])

# Each turns a normal cloud into samples and a width.
AWKWARD = {
    "normal": lambda cloud: (cloud, 0.25),
    "heavy tails": lambda cloud: (cloud / cloud[::-1] ** 2, 0.25),
    "outlier": lambda cloud: (np.vstack([cloud, np.full(cloud.shape[1], 1e15)]), 0.5),
    "far clusters": lambda cloud: (cloud + 1e9 * _ties(cloud[::-1, :1]), 0.8),
    "clusters at the limit of precision": lambda cloud: (cloud + 1e15 * _ties(cloud[::-1, :1]), 0.6),
    "beyond integer cells": lambda cloud: (1e30 * _ties(cloud) + cloud, 0.5),
    "offset": lambda cloud: (cloud + 1e9, 0.25),
    "close ties": lambda cloud: (_ties(cloud), 0.3),
    "distant ties": lambda cloud: (_ties(cloud), 0.06),
    "ties with noise": lambda cloud: (5 * _ties(cloud) + 1e-11 * cloud[::-1], 0.25),
    "collapsing": lambda cloud: (5 * _ties(cloud) + 1e-3 * cloud[::-1], 0.25),
    "spike": lambda cloud: (_spike(cloud), 0.5),
    "smooth lattice": lambda cloud: (_lattice(cloud), 1.5),
    "sparse lattice": lambda cloud: (_lattice(cloud), 0.15),
    "tiny width": lambda cloud: (cloud, 1e-3),
    "huge width": lambda cloud: (cloud, 1e5),
    "column scales": lambda cloud: (cloud * _SCALES[: cloud.shape[1]], 0.3 * _SCALES[: cloud.shape[1]]),
}


def awkward(name, count, dimensions):
    y, width = AWKWARD[name](normal(count, dimensions, seed=dimensions))
    return y, np.full(dimensions, width)
