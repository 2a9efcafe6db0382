"""The last correction of an unmixing by cells, for sensor noise and lossy compression."""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.separation.cells import ERRORS, Cells
from itlviz.separation.newton import moved

_LOUD = 1.0  # A cell's variance.
_NOISE_PASSES, _NOISE_MARGIN = 3, 20


def refine(cells: Cells, unmixing: FloatArray, skipped: np.ndarray) -> FloatArray:
    """Correct each pair not `skipped` for what spoils the quiet cells: sensor noise and lossy compression.

    Noise leaves even the right outputs correlated. Once its size is known, the weights level off well
    above it, or they would follow its chance variations. A codec's errors follow no such model, but they
    spare the loud cells, so those have the last word wherever they disagree beyond chance.
    """
    pairs, noise = np.argwhere(np.triu(~skipped, 1)), np.zeros_like(unmixing)
    for is_last in [False] * _NOISE_PASSES + [True]:
        variances, leaks = cells.variances(unmixing), np.zeros_like(unmixing)
        for i, j in pairs:
            shared = cells.covariances(unmixing[[i]], unmixing[[j]])[0]
            level = _NOISE_MARGIN * abs(noise[i, j]) + is_last * _LOUD
            fit, doubt = _fit_leaks(shared, variances[i], variances[j], level)
            leaks[i, j], leaks[j, i], noise[i, j] = fit
            if is_last:
                certain = np.linalg.norm(fit[:2] / (doubt[:2] + 1e-30)) > ERRORS
                leaks[i, j] *= certain and _may_leak(fit[0], variances[[i, j]])
                leaks[j, i] *= certain and _may_leak(fit[1], variances[[j, i]])
        unmixing = moved(unmixing, leaks)
    return unmixing


def _fit_leaks(
    shared: FloatArray, first: FloatArray, second: FloatArray, level: float
) -> tuple[FloatArray, FloatArray]:
    """e₁₂, e₂₁ and n in shared = e₁₂ v₂ + e₂₁ v₁ + n by weighted least squares, and their standard errors.

    Neighbouring cells err together, so the errors come from the spread between stretches of time.
    """
    design = np.stack([second, first, np.ones_like(shared)])
    weighted = design / ((first + level) * (second + level))
    inverse = np.linalg.inv(weighted @ design.T * (1 + 1e-9 * np.eye(3)))
    fit = inverse @ (weighted @ shared)
    weighted *= shared - fit @ design
    stretches = np.add.reduceat(weighted, np.arange(0, len(shared), len(shared) // 32), axis=1)
    return fit, np.linalg.norm(inverse @ stretches, axis=1)


def _may_leak(leak: float, variances: FloatArray) -> bool:
    """Not if the first output is often quieter than that beside the second: then the sources correlate."""
    into, out_of = variances[:, variances[1] > _LOUD]
    return bool(np.count_nonzero(into < leak**2 * out_of) <= len(into) / 10)
