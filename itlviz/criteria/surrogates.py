"""Three stand-ins for entropy that learning rules climb: stochastic, Gaussian and bounded."""

import math

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria.entropy import information_potential
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import RandomState, Sigma, as_count, as_generator, as_samples
from itlviz.criteria.sigma import resolve_sigma
from itlviz.kernels import LogSum, Method
from itlviz.kernels.checks import check_method
from itlviz.kernels.rows import bounds
from itlviz.kernels.windows import log_peak
from itlviz.limits import InputError, is_constant

_PART_ROWS = 8192  # So many stay in the cache, and on one of BLAS's threads.


def stochastic_entropy(
    y: ArrayLike,
    sigma: Sigma = "silverman",
    sample_size: int = 50,
    random_state: RandomState = None,
    *,
    leave_one_out: bool = True,
    method: Method = "auto",
) -> Estimate:
    """-mean_{i∈A} log mean_{j∈B} G(y_i - y_j, σ²), for two random samples of rows with none in common.

    This is eq. I.14 of Schraudolph, 1995. A and B have `sample_size` rows each, or half of all
    if there are too few. The other rows' gradient is zero. `leave_one_out=False` counts each row of A's
    own window too, so that one with no neighbour in B does not swamp the rest.

    >>> round(stochastic_entropy([0.0, 1.0], 0.5).value, 4)
    2.2258
    """
    samples, shape = as_samples(y, at_least=2)
    check_method(method)
    size = min(as_count(sample_size, "sample_size"), len(samples) // 2)
    sigmas = resolve_sigma(samples, sigma)
    probes, centres = as_generator(random_state).choice(len(samples), (2, size), replace=False)
    sums = LogSum(samples[centres], sigmas, targets=samples[probes], method=method)
    gradient = np.zeros_like(samples)
    logs = sums.logs if leave_one_out else np.logaddexp(sums.logs, 0)
    weights = np.exp(sums.logs - logs) / -size
    gradient[probes] = sums.slopes * weights[:, None]
    gradient[centres] = sums.source_gradient(weights)
    value = math.log(size + (not leave_one_out)) - log_peak(sigmas) - float(logs.mean())
    return Estimate(value, gradient.reshape(shape), sigmas)


def log_variance(y: ArrayLike, sigma: Sigma = "silverman", *, method: Method = "auto") -> Estimate:
    """½ log det cov(y): a Gaussian's entropy less a constant (eq. I.11 of Schraudolph, 1995).

    The covariance divides by N - 1. No window is involved: `sigma` and `method` are taken only so
    that criteria can be swapped, and the result's sigma is zero.

    >>> round(log_variance([0.0, 2.0]).value, 4)
    0.3466
    """
    samples, shape = as_samples(y, at_least=2)
    count, dimensions = samples.shape
    check_method(method)
    for index, (low, high) in enumerate(bounds(samples).T):
        if is_constant(low, high):
            raise InputError(f"Column {index} is constant, so its log-variance is -∞. Leave it out.", "y")
    rows = [slice(start, start + _PART_ROWS) for start in range(0, count, _PART_ROWS)]
    typical = np.sort(samples[[0, count // 2, -1]], axis=0)[1]  # A large mean alone would leave its rounding.
    parts = [np.subtract(samples[some].T, typical[:, None], order="C") for some in rows]
    mean, products = sum(part.sum(axis=1) for part in parts) / count, np.zeros((dimensions, dimensions))
    for part in parts:
        part -= mean[:, None]
        products += part @ part.T
    norms = np.sqrt(products.diagonal())
    _, squares, right = np.linalg.svd(products / norms / norms[:, None])
    singular = np.sqrt(squares)
    if squares[-1] < 1e-3:  # The products have squared the condition number, which now costs digits.
        _, singular, right = np.linalg.svd(np.linalg.qr(np.hstack(parts).T, "r") / norms, full_matrices=False)
    if count <= dimensions or singular[-1] <= 1e-13 * singular[0]:
        raise InputError(
            "The columns are linearly dependent, so the log-variance is -∞. Drop a column or add samples.",
            "y",
        )
    value = float(np.log(singular).sum() + np.log(norms).sum()) - dimensions / 2 * math.log(count - 1)
    whitening, gradient = right / singular[:, None] / norms, np.empty_like(samples)
    for some, part in zip(rows, parts, strict=True):
        np.matmul((whitening @ part).T, whitening, out=gradient[some])
    return Estimate(value, gradient.reshape(shape), np.zeros(dimensions))


def uniform_distance(y: ArrayLike, sigma: Sigma = "silverman", *, method: Method = "auto") -> Estimate:
    """∫(f - u)², from the Parzen density f to the uniform density u on [-1, 1]^M.

    It is V - (2/2^M) mean_i Π_k [Φ((1 - y_ik)/σ) - Φ((-1 - y_ik)/σ)] + 1/2^M: the integrated
    squared error of Principe's tutorial, in closed form.

    >>> round(uniform_distance([-0.5, 0.5], 0.5).value, 4)
    0.0459
    """
    from scipy.special import ndtr  # Slow to import, and needed nowhere else.

    potential = information_potential(y, sigma, method=method)
    samples, shape = as_samples(y)
    count, dimensions = samples.shape
    columns, sigmas = np.array(samples.T, order="C"), potential.sigma[:, None]
    # By symmetry each sample can be taken as positive, which keeps both tails of Φ small.
    near, far = (1 - np.abs(columns)) / sigmas, (-1 - np.abs(columns)) / sigmas
    inside = ndtr(near) - ndtr(far)
    slopes = np.sign(columns) * (np.exp(-far * far / 2) - np.exp(-near * near / 2))
    slopes /= math.sqrt(2 * math.pi) * sigmas
    for axis in range(dimensions):
        slopes[axis] *= np.delete(inside, axis, axis=0).prod(axis=0)
    uniform = 0.5**dimensions
    value = potential.value - 2 * uniform * float(inside.prod(axis=0).mean()) + uniform
    gradient = potential.gradient - (2 * uniform / count) * slopes.T.reshape(shape)
    return Estimate(max(value, 0.0), gradient, potential.sigma)
