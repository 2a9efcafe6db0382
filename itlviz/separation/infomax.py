"""Bell and Sejnowski's infomax, by Newton steps on the entropy of logistic outputs."""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.linear import unit_rows
from itlviz.progress import Tick, cached_chunks
from itlviz.separation.contrasts import CONTRASTS
from itlviz.separation.newton import newton_step

GAIN = 2.0  # About the standard deviation at which a logistic's output is most nearly uniform.

_MOST_STEPS, _MOST_RETREATS = 100, 8
_FLATTEST, _LARGEST_STEP = 0.01, 0.5
_ENOUGH = 1e-4  # Nats over all the samples.


def read(unmixing: FloatArray, signals: FloatArray) -> tuple[float, FloatArray, FloatArray]:
    """Minus that entropy, and the gradient and curvatures for `newton_step`."""
    channels, count = signals.shape
    total, (moments, bends) = 0.0, np.zeros((2, channels, channels))
    for rows in cached_chunks(count, channels):
        outputs = unmixing @ signals[:, rows]
        value, slopes = CONTRASTS["infomax"].measure(outputs, np.ones(channels))
        total += value * outputs.shape[1]
        slopes *= outputs.shape[1]
        moments += slopes @ outputs.T
        bends += (1 - slopes * slopes) @ np.square(outputs).T / 2
    return total / count - np.linalg.slogdet(unmixing)[1], moments / count - np.eye(channels), bends / count


def descend_infomax(signals: FloatArray, tick: Tick) -> list[FloatArray]:
    """The unmixing matrices from the identity to the minimum, with unit rows."""
    path = [GAIN * np.eye(len(signals))]
    value, gradient, curvature = read(path[0], signals)
    for index in range(_MOST_STEPS):
        tick(index / _MOST_STEPS)
        step = newton_step(gradient, curvature, _FLATTEST)[0]
        np.fill_diagonal(step, gradient.diagonal() / (1 + curvature.diagonal()))
        if np.vdot(step, gradient) * signals.shape[1] < 2 * _ENOUGH:
            break
        step /= max(1.0, np.abs(step).max() / _LARGEST_STEP)
        for retreat in range(_MOST_RETREATS):
            trial = path[-1] - step / 2**retreat @ path[-1]
            if (reading := read(trial, signals))[0] < value:
                break
        else:
            break
        path.append(trial)
        value, gradient, curvature = reading
    return [unit_rows(each) for each in path]
