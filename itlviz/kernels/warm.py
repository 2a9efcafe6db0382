"""Compile every kernel ahead of its first use."""

import numpy as np

from itlviz.kernels.grid import grid_sum
from itlviz.kernels.log_sums import LogSum
from itlviz.kernels.neighbours import Neighbours
from itlviz.kernels.sums import Plan


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache, by running a small case of each."""
    width, cloud = np.ones(1), np.linspace(0, 1, 200)[:, None]
    grid_sum(cloud, width, [cloud[:, 0]])
    LogSum(cloud, width, method="exact")
    # An outlier calls for tiles and the tree, and a collapsed cloud for proxies.
    for scale in (1.0, 1e-9):
        LogSum(np.vstack([cloud * scale, [[1e9]]]), width, leave_one_out=True, method="fast")
    # A crowded line with one stray sample, a crowded plane, and a kernel of low rank.
    LogSum(np.vstack([np.tile(cloud, (50, 1)), [[9.0]]]), width, leave_one_out=True)
    Plan(np.tile(cloud, (200, 2)), np.ones(2), rough=True).sum()
    Plan(np.tile(cloud, (40, 4)), np.full(4, 100.0), rough=True).sum()
    for dimensions in (1, 2):
        points = Neighbours(np.tile(cloud.T, (dimensions, 1)))
        points.count_within(points.squared_distances((2, 4, 8)))
