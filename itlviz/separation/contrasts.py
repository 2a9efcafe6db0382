"""What an instant unmixer minimises, as a value and a gradient in the outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria import Kind, quadratic_mi, renyi_entropy
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_points, as_width, check_choice
from itlviz.learning.linear import rotation
from itlviz.separation.excerpts import thin

DEFAULT_SIGMA = 0.25

# From outputs in rows, and one sigma for each, to the value and its gradient in the outputs.
Measure = Callable[[FloatArray, FloatArray], tuple[float, FloatArray]]


@dataclass(frozen=True)
class Contrast:
    label: str
    measure: Measure
    pairwise: bool = False
    """A sum over pairs of outputs, not over single ones."""

    def turned(self, pair: FloatArray, angles: FloatArray, sigma: float) -> FloatArray:
        """Its value for `rotation(angle) @ pair` at each angle."""
        return np.array([self.measure(rotation(angle) @ pair, np.full(2, sigma))[0] for angle in angles])


def _entropies(alpha: float, outputs: FloatArray, sigmas: FloatArray) -> tuple[float, FloatArray]:
    terms = [renyi_entropy(output, sigma, alpha) for output, sigma in zip(outputs, sigmas, strict=True)]
    return sum(term.value for term in terms), np.stack([term.gradient for term in terms])


def _pairwise_qmi(kind: Kind, outputs: FloatArray, sigmas: FloatArray) -> tuple[float, FloatArray]:
    value, gradient = 0.0, np.zeros_like(outputs)
    for pair in map(list, combinations(range(len(outputs)), 2)):
        term = quadratic_mi(outputs[pair].T, sigmas[pair], kind)
        value += term.value
        gradient[pair] += term.gradient.T
    return value, gradient


def _infomax(outputs: FloatArray, _: FloatArray) -> tuple[float, FloatArray]:
    """-Σ_i mean log g'(y_i) for the logistic g. With -log|det W| it is minus the entropy of g(y)."""
    count, slopes = outputs.shape[1], np.tanh(outputs / 2)
    total = np.abs(outputs).sum() - 2 * np.log(0.5 + 0.5 * np.abs(slopes)).sum()
    return float(total) / count, slopes / count


CONTRASTS = {
    "cs-qmi": Contrast("CS-QMI", partial(_pairwise_qmi, "cs"), pairwise=True),
    "ed-qmi": Contrast("ED-QMI", partial(_pairwise_qmi, "ed"), pairwise=True),
    "shannon": Contrast("Shannon marginal entropies", partial(_entropies, 1)),
    "renyi": Contrast("Renyi marginal entropies", partial(_entropies, 2)),
    "infomax": Contrast("Infomax (Bell and Sejnowski)", _infomax),
}


def rotation_curve(
    whitened: ArrayLike, angles: ArrayLike, method: str = "cs-qmi", sigma: float | None = None
) -> FloatArray:
    """A criterion of `rotation(angle) @ z` at each angle, for two white columns. It repeats every 90°.

    At most 3,000 of the rows are used, so that the curve can follow a slider.
    """
    check_choice(method, tuple(CONTRASTS), "method")
    pair = thin(as_points(whitened, "whitened", 2).T, 3000)
    width = as_width(DEFAULT_SIGMA if sigma is None else sigma, 1)[0]
    return CONTRASTS[method].turned(pair, as_points(angles, "angles", 1)[:, 0], width)
