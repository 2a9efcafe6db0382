"""The weighted Gauss sum, and the choice between its two paths."""

import numpy as np
from numpy.typing import ArrayLike

from itlviz.kernels.checks import as_points, as_weights, as_width, check_method
from itlviz.kernels.exact import exact_sums
from itlviz.kernels.pairs import as_gauss_sum
from itlviz.kernels.types import GaussSum, Method, Window
from itlviz.kernels.windows import peak


class Plan:
    def __init__(self, sources, width, *, targets=None, method="auto", window="gaussian"):
        check_method(method, len(width), window)
        self.sources, self.width, self.targets, self.window = sources, width, targets, window
        self.is_fast = False

    def sum(self, weights=None, *, scale=1.0, gradient_scale=None, leave_one_out=False, refine=True):
        raw = exact_sums(self.sources, weights, self.targets, self.width, self.window)
        if self.targets is None and not leave_one_out:
            raw[-1] += 1.0 if weights is None else weights
        return as_gauss_sum(raw, self.width, scale, scale if gradient_scale is None else gradient_scale)


def class_sums(sources, width, classes, method):
    order = np.argsort(classes, kind="stable")
    stops = np.cumsum(np.bincount(classes))[classes[order]]
    raw = np.empty((len(width) + 1, len(sources)))
    raw[:, order] = exact_sums(sources[order], None, None, width, "gaussian", stops)
    raw[-1] += 1
    return as_gauss_sum(raw, width)


def gauss_sum(
    sources: ArrayLike,
    width: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    method: Method = "auto",
    window: Window = "gaussian",
) -> GaussSum:
    """S(t) = Σ_j w_j G(t - y_j, width²) and its gradient in t, for the normalised Gaussian G.

    The weights default to 1 and the targets to the sources.

    >>> gauss_sum([0.0, 1.0], 1.0, targets=[0.5]).values.round(4)
    array([0.7041])
    """
    points = as_points(sources, "sources")
    count, dimensions = points.shape
    widths = as_width(width, dimensions, "width")
    where = None if targets is None else as_points(targets, "targets", dimensions)
    plan = Plan(points, widths, targets=where, method=method, window=window)
    return plan.sum(as_weights(weights, count), scale=peak(widths, window))
