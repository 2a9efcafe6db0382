"""How well a detector's output tells what is present from what is absent."""

import numpy as np

from itlviz.kernels import FloatArray


def roc_curve(present: FloatArray, absent: FloatArray) -> FloatArray:
    """The shares of false alarms and of hits, as the threshold falls past each output."""
    thresholds = np.append(np.unique(np.concatenate([absent, present])), np.inf)[::-1]
    above = (len(each) - np.searchsorted(np.sort(each), thresholds) for each in (absent, present))
    return np.column_stack(list(above)) / (len(absent), len(present))


def area_under(curve: FloatArray) -> float:
    """How often an output for something present beats one for something absent, with ties as half."""
    return float(np.trapezoid(curve[:, 1], curve[:, 0]))
