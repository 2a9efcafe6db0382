"""Clustering on the learning loop: soft memberships, their divergence, and two classical partitions."""

import numpy as np
from numpy.random import Generator

from itlviz.criteria import Estimate
from itlviz.kernels import FloatArray, Plan
from itlviz.kernels.types import IntArray
from itlviz.learning.loop import Backward

# Beyond this a membership is certain, and within it no cluster's potential can underflow.
_LARGEST_LOGIT = 12.0


class Memberships:
    """The mapper whose weights are each row's logits, and whose outputs are their softmax."""

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        odds = np.exp(weights.reshape(len(inputs), -1))
        shares = odds / odds.sum(axis=1, keepdims=True)
        return shares, lambda forces: (shares * (forces - (shares * forces).sum(axis=1)[:, None])).ravel()

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)


def cluster_divergence(memberships: FloatArray, points: FloatArray, sigma: float) -> Estimate:
    """-2 log of the mean cosine between two clusters' Parzen densities, and its gradient in the memberships.

    For two clusters this is their Cauchy-Schwarz divergence (eq. 19).
    """
    count = memberships.shape[1]
    # Distant clusters overlap by less than the mesh's error.
    plan = Plan(points, np.full(points.shape[1], 2**0.5 * sigma), method="exact")
    fields = np.column_stack([plan.sum(np.ascontiguousarray(each)).values for each in memberships.T])
    potentials = memberships.T @ fields
    own = np.diag(potentials)
    scales = (1 - np.eye(count)) / np.sqrt(np.outer(own, own))
    cosines = potentials * scales
    gradient = -4 * fields @ (scales - np.diag(cosines.sum(axis=1) / own)) / cosines.sum()
    return Estimate(float(-2 * np.log(cosines.sum() / (count * (count - 1)))), gradient, np.array([sigma]))


def k_means(points: FloatArray, count: int, rng: Generator) -> IntArray:
    """The best of twenty starts. Fewer clusters come back if there are too few distinct points."""
    from scipy.cluster.vq import kmeans, vq  # Slow to import.

    return vq(points, kmeans(points, count, iter=20, rng=rng)[0])[0].astype(np.intp)


def spectral_clusters(neighbours: IntArray, distances: FloatArray, count: int, rng: Generator) -> IntArray:
    """K-means on the slowest modes of the graph that links each row to its `neighbours`.

    After Ng, Jordan and Weiss (2001), with Zelnik-Manor and Perona's local scales (2004).
    The graph is dense, so this is for some hundreds of rows.
    """
    from scipy.linalg import eigh

    rows = len(neighbours)
    links = np.zeros((rows, rows))
    # A link that is long for both its ends, such as a stray row's across a gap, counts for little.
    reach = distances[:, distances.shape[1] // 2] + 1e-9
    strengths = np.exp(-(distances**2) / (reach[:, None] * reach[neighbours]))
    np.put_along_axis(links, neighbours, strengths, axis=1)
    # A faint link between all rows keeps a small island from claiming a cluster.
    links = links + links.T + 0.01 / rows
    roots = np.sqrt(links.sum(axis=1))
    modes = eigh(links / np.outer(roots, roots), subset_by_index=(rows - count, rows - 1))[1]
    return k_means(modes / np.maximum(np.linalg.norm(modes, axis=1, keepdims=True), 1e-12), count, rng)
