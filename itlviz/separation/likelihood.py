"""The most likely rotation if every source has a density exp(-y²/2 ± log cosh y), as in extended infomax.

Mixtures of many sources are all but Gaussian. Histograms of them show mostly chance, on which a descent
gets stuck, so they start from this fit.
"""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.progress import Tick

_MOST_STEPS = 500
_DAMPING = 0.1  # Without it, outputs that are nearly Gaussian swing to and fro.
_SETTLED = 2e-4  # One less the cosine of the largest turn.


def fit_rotation(signals: FloatArray, tick: Tick) -> list[FloatArray]:
    """The iterates for white signals, by Hyvärinen's fixed-point rule (1999)."""
    (channels, count), single = signals.shape, signals.astype(np.float32)
    path = [np.eye(channels)]
    for index in range(_MOST_STEPS):
        tick(index / _MOST_STEPS)
        outputs = path[-1].astype(np.float32) @ single
        slopes = np.tanh(outputs)
        bends = 1 - np.einsum("ij,ij->i", slopes, slopes) / count
        update = (slopes @ outputs.T).astype(np.float64) / count - np.diag(bends)
        update *= np.where(update.diagonal() < 0, -1, 1)[:, None]
        left, _, right = np.linalg.svd(update + _DAMPING * np.diag(update.diagonal()))
        turn = left @ right
        path.append(turn @ path[-1])
        if 1 - turn.diagonal().min() < _SETTLED:
            break
    return path[1:]
