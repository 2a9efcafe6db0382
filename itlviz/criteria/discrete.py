"""Measures of discrete distributions, in nats. Probabilities are positive and run along the last axis.

Each returns its value and its gradient in `p`, taking the probabilities as free of one another.
"""

import numpy as np

from itlviz.kernels import FloatArray

Measured = tuple[FloatArray, FloatArray]
# Closer to order 1 than this, Renyi's formula loses more to rounding than it differs from Shannon's.
_NEARLY_SHANNON = 1e-7


def alpha_norm(p: FloatArray, alpha: float) -> Measured:
    norm = (p**alpha).sum(axis=-1) ** (1 / alpha)
    return norm, (p / norm[..., None]) ** (alpha - 1)


def shannon(p: FloatArray) -> Measured:
    return -(p * np.log(p)).sum(axis=-1), -np.log(p) - 1


def renyi(p: FloatArray, alpha: float) -> Measured:
    if abs(alpha - 1) < _NEARLY_SHANNON:
        return shannon(p)
    total = (p**alpha).sum(axis=-1)
    return np.log(total) / (1 - alpha), alpha / (1 - alpha) * p ** (alpha - 1) / total[..., None]


def kullback_leibler(p: FloatArray, q: FloatArray) -> Measured:
    logs = np.log(p / q)
    return (p * logs).sum(axis=-1), logs + 1


def cauchy_schwarz(p: FloatArray, q: FloatArray) -> Measured:
    own, cross = (p * p).sum(axis=-1), p @ q
    return np.log(own * (q @ q) / cross**2), 2 * (p / own[..., None] - q / cross[..., None])


def euclidean(p: FloatArray, q: FloatArray) -> Measured:
    return ((p - q) ** 2).sum(axis=-1), 2 * (p - q)


def gibbs(energies: FloatArray, temperature: float | FloatArray) -> FloatArray:
    """The softmax of -energies / temperature (eq. I.12 of Schraudolph, 1995)."""
    odds = np.exp((energies.min(axis=-1, keepdims=True) - energies) / temperature)
    return odds / odds.sum(axis=-1, keepdims=True)
