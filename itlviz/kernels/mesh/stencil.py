"""The mesh's constants: how a point is shared among eight nodes, and the blur between nodes.

They are designed together so that spreading, blurring and gathering make a Gaussian to within about
3e-8 of its peak, wherever two points sit in their cells.
"""

import numpy as np
from numpy.polynomial import hermite, polynomial

from itlviz.kernels.simd import NARROW
from itlviz.kernels.types import FloatArray

SPACING = 0.4  # Between nodes, in kernel widths.
RADIUS = 14  # Of the blur, in nodes.
DEGREE = 6


def _spline() -> FloatArray:
    """Each node's share as a polynomial in the position within a cell, from -1/2 to 1/2.

    This is an exponential B-spline. The ordinary one reproduces polynomials; this reproduces eight
    waves spread over the Gaussian's spectrum, which makes it ten times as accurate here.
    """
    waves = hermite.hermgauss(NARROW)[0] * 1.1 * SPACING
    gains = np.sinc((waves[:, None] - waves) / (2 * np.pi)).prod(axis=1)
    positions = np.cos(np.pi * np.arange(DEGREE + 1) / DEGREE) / 2
    at_nodes = np.exp(1j * np.outer(waves, np.arange(NARROW) - (NARROW - 1) / 2))
    shares = np.linalg.solve(at_nodes, gains[:, None] * np.exp(1j * np.outer(waves, positions))).real
    return np.ascontiguousarray(polynomial.polyfit(positions, shares.T, DEGREE))


def _blur(spline: FloatArray) -> FloatArray:
    """The taps at 0 to RADIUS nodes, by least squares. Errors in the kernel's tail count for more."""
    positions = (np.arange(8) + 0.5) / 8 - 0.5
    shares = polynomial.polyval(positions, spline)
    cells, nodes = np.arange(RADIUS + NARROW + 1), np.arange(NARROW)
    lags = np.abs(cells[:, None, None] + nodes[:, None] - nodes)
    uses_tap = (lags[..., None] == np.arange(RADIUS + 1)).astype(np.float64)
    design = np.einsum("ai,cajt->cijt", shares, np.einsum("bj,cabt->cajt", shares, uses_tap))
    distances = SPACING * (cells[:, None, None] + positions[:, None] - positions).ravel()
    emphasis = 1 / (np.exp(-(distances**2) / 4) + 1e-3)
    design = design.reshape(len(distances), -1) * emphasis[:, None]
    return np.linalg.lstsq(design, np.exp(-(distances**2) / 2) * emphasis)[0]


SHARES = _spline()
SHARE_SLOPES: FloatArray = np.ascontiguousarray(polynomial.polyder(SHARES), dtype=np.float64)
TAPS = _blur(SHARES)
