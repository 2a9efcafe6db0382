"""Gauss sums within classes, at a cost that does not grow with the number of classes."""

from collections.abc import Callable

import numpy as np

from itlviz.kernels.exact import exact_sums
from itlviz.kernels.pairs import as_gauss_sum
from itlviz.kernels.rows import invert, take_rows
from itlviz.kernels.sums import Plan
from itlviz.kernels.types import FloatArray, GaussSum, IntArray

LARGE_CLASS = 600  # From this size a class repays a plan of its own.


def class_sums(
    sources: FloatArray, width: FloatArray, classes: IntArray, planner: Callable[..., Plan]
) -> GaussSum:
    """`planner(sources, width).sum()` within each class. Small classes share one pass of the exact kernel."""
    sizes = np.bincount(classes)
    large = sizes >= LARGE_CLASS
    # Small classes first. NumPy sorts 16-bit keys by radix.
    ranks = np.argsort(np.argsort(large, kind="stable")).astype(
        np.uint16 if len(sizes) <= 2**16 else np.int64
    )
    order = np.argsort(ranks[classes], kind="stable")
    ordered, small = take_rows(sources, order), sizes[~large]
    start, places = int(small.sum()), invert(order)
    results = []
    if start:
        raw = exact_sums(ordered[:start], None, None, width, "gaussian", np.repeat(np.cumsum(small), small))
        raw[-1] += 1
        if start == len(sources):
            return as_gauss_sum(raw, places, width)
        results.append(as_gauss_sum(raw, start, width))
    for size in sizes[large]:
        results.append(planner(ordered[start : start + size], width).sum())
        start += size
    return GaussSum(*(take_rows(np.concatenate(arrays), places) for arrays in zip(*results, strict=True)))
