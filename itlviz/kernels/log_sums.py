"""The logarithm of a kernel sum, which entropies and divergences need even where the sum is tiny."""

import numpy as np

from itlviz.kernels.pairs import as_gauss_sum
from itlviz.kernels.sums import Plan
from itlviz.kernels.tree import Tree
from itlviz.kernels.types import FloatArray, Method, Window
from itlviz.kernels.windows import log_profile

# Sums smaller than these, in units of the kernel's peak, are done again directly.
_EXACT_FLOOR = 1e-100
_MESH_FLOOR = 1e-2
_MESH_FLOOR_OF_LARGEST = 1e-5


class LogSum:
    """`logs[i]` = log Σ_j k(t_i - y_j), for a kernel of peak 1, and `slopes[i]`, its gradient in t_i.

    The targets default to the sources. Arguments are trusted, as they are by `Plan`.
    """

    def __init__(
        self,
        sources: FloatArray,
        width: FloatArray,
        *,
        targets: FloatArray | None = None,
        leave_one_out: bool = False,
        method: Method = "auto",
        window: Window = "gaussian",
    ) -> None:
        self._plan = plan = Plan(sources, width, targets=targets, method=method, window=window)
        self._method = method
        values, gradients = plan.sum(leave_one_out=leave_one_out)
        floor = _EXACT_FLOOR
        if plan.is_fast:
            largest = values.max() if targets is None else len(sources)
            floor = max(_MESH_FLOOR, _MESH_FLOOR_OF_LARGEST * largest)
        self._isolated = isolated = np.flatnonzero(values < floor)
        if len(isolated):
            where = (sources if targets is None else targets)[isolated]
            skip = isolated if leave_one_out else np.full(len(isolated), -1)
            self._tree = Tree(sources, None, where, skip, width, window, shift=True)
            values[isolated], gradients[isolated] = as_gauss_sum(self._tree.sums, width)
        self._reciprocals = 1 / values
        self.slopes = scale_rows(gradients, self._reciprocals)
        self.logs = np.log(values, out=values)
        if len(isolated):
            self.logs[isolated] += log_profile(window, self._tree.nearest, len(width))

    def source_gradient(self, coefficients: FloatArray | float) -> FloatArray:
        """The gradient of Σ_i c_i logs[i] in the sources, with the targets held still."""
        plan, isolated = self._plan, self._isolated
        weights = coefficients * self._reciprocals
        isolated_weights = weights[isolated]
        weights[isolated] = 0
        if len(isolated) == len(weights):
            gradient = np.zeros_like(plan.sources)
        elif plan.targets is None:
            gradient = plan.sum(weights).gradients
        else:
            back = Plan(
                plan.targets, plan.width, targets=plan.sources, method=self._method, window=plan.window
            )
            gradient = back.sum(weights).gradients
        if len(isolated):
            gradient += as_gauss_sum(self._tree.reactions(isolated_weights), plan.width).gradients
        return gradient

    def gradient(self, coefficients: FloatArray | float) -> FloatArray:
        """The whole gradient of Σ_i c_i logs[i], when the targets are the sources."""
        gradient = self.source_gradient(coefficients)
        gradient += scale_rows(self.slopes, coefficients)
        return gradient


def scale_rows(rows: FloatArray, factors: FloatArray | float) -> FloatArray:
    """`rows * factors[:, None]`, looping the long way: NumPy is slow across two or three columns."""
    scaled = np.empty_like(rows)
    np.multiply(rows.T, factors, out=scaled.T, order="C")
    return scaled
