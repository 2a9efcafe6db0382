"""Gauss sums in Numba: exact, fast, and the choice between them.

`sums.Plan` makes that choice, among `exact`, the `mesh`, `proxies` and `low_rank`. `log_sums` adds the
`tree` for sums too small for those. All are written in the vectors of `simd` and `memory`.
"""

from itlviz.kernels.grid import grid_sum
from itlviz.kernels.log_sums import LogSum
from itlviz.kernels.sums import Plan, gauss_sum
from itlviz.kernels.types import FloatArray, GaussSum, Method, Window
from itlviz.kernels.warm import warm_up

__all__ = ["FloatArray", "GaussSum", "LogSum", "Method", "Plan", "Window", "gauss_sum", "grid_sum", "warm_up"]
