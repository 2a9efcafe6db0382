from functools import partial

import numpy as np
import pytest
from scipy.stats import norm

import itlviz
from tests.kernels.support import AWKWARD, awkward, dense_shannon, dense_sum, normal, relative_error

LINE = np.linspace(-12, 12, 48_001)


def parzen(y, sigma):
    return norm.pdf(LINE[:, None], y, sigma).mean(axis=1)


def test_the_potential_is_the_integral_of_the_squared_density():
    y = normal(20, 1)[:, 0]
    estimate = itlviz.information_potential(y, 0.4)
    assert estimate.value == pytest.approx(np.trapezoid(parzen(y, 0.4) ** 2, LINE), rel=1e-12)
    assert estimate.gradient.shape == y.shape
    assert itlviz.renyi_entropy(y, 0.4).value == pytest.approx(-np.log(estimate.value), rel=1e-13)


def test_uniform_distance_is_the_integrated_squared_error():
    y = normal(20, 1)[:, 0]
    density, inside = parzen(y, 0.4), np.abs(LINE) < 1 + 1e-9
    true = np.trapezoid(density**2, LINE) - np.trapezoid(density[inside], LINE[inside]) + 0.5
    assert itlviz.uniform_distance(y, 0.4).value == pytest.approx(true, rel=1e-6)


@pytest.mark.parametrize("dimensions", [1, 2, 5])
@pytest.mark.parametrize("name", [name for name in AWKWARD if name not in ("column scales", "outlier")])
def test_shannon_entropy_matches_log_sum_exp(name, dimensions):
    y, sigma = awkward(name, 300, dimensions)
    estimate, (value, gradient) = itlviz.shannon_entropy(y, sigma, method="exact"), dense_shannon(y, sigma)
    assert estimate.value == pytest.approx(value, rel=1e-12)
    assert relative_error(estimate.gradient, gradient) < 1e-12


@pytest.mark.parametrize("method", ["exact", "fast"])
def test_an_outlier_is_pulled_back_with_an_equal_reaction(method):
    # From 1e15 away, rounding decides which sample is nearest, so only the total reaction is defined.
    y, sigma = awkward("outlier", 300, 2)
    estimate, (value, gradient) = itlviz.shannon_entropy(y, sigma, method=method), dense_shannon(y, sigma)
    assert estimate.value == pytest.approx(value, rel=1e-12)
    assert relative_error(estimate.gradient[-1], gradient[-1]) < 1e-12
    assert relative_error(estimate.gradient[:-1].sum(axis=0), -gradient[-1]) < 1e-12


def test_orders_run_from_the_rarest_sample_to_the_commonest():
    y = normal(60)
    logs = np.log(dense_sum(y, np.full(2, 0.3 * np.sqrt(2)))[0] / len(y))
    orders = [1e-300, 0.5, 1 - 1e-13, 1, 1 + 1e-13, 2 - 1e-13, 2, 1e3, 1e300]
    entropies = [itlviz.renyi_entropy(y, 0.3, alpha).value for alpha in orders]
    assert np.diff(entropies).max() < 1e-12
    assert entropies[0] == pytest.approx(np.log(np.exp(-logs).mean()), rel=1e-12)
    assert entropies[2:5] == pytest.approx([-logs.mean()] * 3, rel=1e-12)
    assert entropies[5] == pytest.approx(entropies[6], rel=1e-12)
    assert entropies[-1] == pytest.approx(-logs.max(), rel=1e-12)


def test_a_high_order_that_singles_out_a_collapsed_cluster():
    y = np.vstack([1e-7 * normal(600) + 20, normal(400)])
    fast, exact = (itlviz.renyi_entropy(y, 0.3, 100, method=method) for method in ("fast", "exact"))
    assert relative_error(fast.gradient, exact.gradient) < 1e-4


def test_large_samples_approach_the_gaussian_entropy():
    y = normal(100_000)
    assert itlviz.shannon_entropy(y).value == pytest.approx(np.log(2 * np.pi * np.e), abs=0.01)
    assert itlviz.renyi_entropy(y, 0.1).value == pytest.approx(np.log(4 * np.pi * 1.01), abs=0.01)


@pytest.mark.parametrize("sigma", [1e-3, 1e3])
def test_entropy_scales_in_high_dimension_without_overflow(sigma):
    y = normal(30, 800) / 20
    for entropy in (itlviz.renyi_entropy, itlviz.shannon_entropy, partial(itlviz.renyi_entropy, alpha=3)):
        assert entropy(y * sigma, sigma).value == pytest.approx(entropy(y, 1).value + 800 * np.log(sigma))


def test_one_sample_has_the_entropy_of_its_window():
    estimate = itlviz.renyi_entropy([3.0], 0.5)
    assert estimate.value == pytest.approx(np.log(np.sqrt(np.pi)))
    assert estimate.gradient.tolist() == [0]


@pytest.mark.parametrize("window", ["gaussian", "laplace", "cauchy"])
def test_tied_samples_exert_no_force(window):
    assert not itlviz.shannon_entropy(np.ones((5, 2)), 1, window=window).gradient.any()


@pytest.mark.parametrize("window", ["gaussian", "laplace", "cauchy"])
@pytest.mark.parametrize("index", [0, 7, 30])
@pytest.mark.parametrize(
    "criterion",
    [
        itlviz.information_potential,
        itlviz.shannon_entropy,
        *(partial(itlviz.renyi_entropy, alpha=alpha) for alpha in (0.5, 1, 2, 7)),
    ],
)
def test_pair_terms_add_up(criterion, index, window):
    y = np.vstack([normal(29), normal(1), [[60, 0]]])
    estimate = criterion(y, [0.3, 0.5], window=window)
    kernel, gradient = itlviz.pair_terms(y, estimate, index)
    np.testing.assert_allclose(gradient.sum(axis=0), estimate.gradient[index], rtol=1e-9)
    assert kernel.sum() / (len(y) - estimate.leave_one_out) == pytest.approx(estimate.potentials[index])


def test_stochastic_entropy_averages_near_the_entropy_and_follows_its_seed():
    y = normal(2000, 1)
    draws = [itlviz.stochastic_entropy(y, 0.3, 200, seed) for seed in range(60)]
    assert np.mean([draw.value for draw in draws]) == pytest.approx(
        itlviz.shannon_entropy(y, 0.3).value, abs=0.03
    )
    assert np.count_nonzero(draws[0].gradient) == 400
    assert draws[0].value == itlviz.stochastic_entropy(y, 0.3, 200, 0).value != draws[1].value


def test_log_variance_is_half_the_log_determinant():
    y = normal(50, 3) @ normal(3, 3, seed=1) * [1e-8, 1, 1e8]
    assert itlviz.log_variance(y).value == pytest.approx(np.linalg.slogdet(np.cov(y.T))[1] / 2)


@pytest.mark.parametrize("thickness", [1, 0.05, 1e-7])
def test_log_variance_of_many_rows_keeps_its_digits_on_a_thin_cloud(thickness):
    centred = normal(40_000) - normal(40_000).mean(axis=0)
    basis, shape = np.linalg.qr(centred)[0], np.array([[1, 1], [0, thickness]])
    found = itlviz.log_variance(basis @ shape)
    assert found.value == pytest.approx(np.log(thickness / 39_999), rel=1e-10)
    np.testing.assert_allclose(found.gradient, basis @ np.linalg.inv(shape).T, atol=1e-9 / thickness)
