"""How much each direction should count. Whitening makes a direction of noise as long as the best one."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import scale

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

# A row with no neighbours is predicted by the classes' shares, which weigh as much as this part of one.
_PRIOR = 0.01
_LEAST_WEIGHT = 0.01


def helpful_ridge(samples: FloatArray, classes: IntArray, ridge: float) -> float:
    """`ridge`, if a linear prediction of each left-out row's class works, and about as well with it. Else 0.

    A ridge keeps a few rows from being told apart by chance along the narrowest directions. But real
    structure can lie there too, so it needs this evidence.
    """
    indicators = scale(classes[:, None] == np.unique(classes), with_std=False)
    free, restrained = (
        -RidgeCV([len(samples) * penalty]).fit(scale(samples), indicators).best_score_
        for penalty in (1e-6 * ridge, ridge)
    )
    return ridge if restrained < min(1.5 * free, 0.98 * np.mean(indicators**2)) else 0.0


def weighted_axes(outputs: FloatArray, classes: IntArray) -> FloatArray:
    """Orthogonal rows, longest first, that turn and shrink the outputs until neighbours share a class.

    They maximise the likelihood of each row's class under a Parzen classifier of the others, with a standard
    normal prior on the map. That is the shape of the kernel which suits these outputs best.
    """
    count, same = outputs.shape[1], classes[:, None] == classes
    shares = same.mean(axis=1)

    def cost(flat: FloatArray) -> tuple[float, FloatArray]:
        mapped = outputs @ flat.reshape(count, count)
        kernel = np.exp(-0.5 * cdist(mapped, mapped, "sqeuclidean").clip(max=100))
        np.fill_diagonal(kernel, 0)
        own, total = (kernel * same).sum(axis=1) + _PRIOR * shares, kernel.sum(axis=1) + _PRIOR
        springs = kernel * (same / own[:, None] - 1 / total[:, None])
        springs += springs.T.copy()
        gradient = outputs.T @ (springs.sum(axis=1)[:, None] * mapped - springs @ mapped)
        return flat @ flat / 2 - np.log(own / total).sum(), flat + gradient.ravel()

    if count == 1:
        return np.eye(1)
    best = minimize(cost, 1.5 * np.eye(count).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 25})
    axes, weights, _ = np.linalg.svd(best.x.reshape(count, count))
    return axes.T * np.maximum((weights + 1e-9) / (weights[0] + 1e-9), _LEAST_WEIGHT)[:, None]
