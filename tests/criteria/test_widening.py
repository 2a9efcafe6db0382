from functools import partial

import numpy as np
import pytest
from scipy import stats

import itlviz
from tests.kernels.support import dense_shannon, normal, relative_error

CAUCHY = np.random.default_rng(3).standard_cauchy((2000, 2))


@pytest.mark.parametrize("law", [stats.cauchy(), stats.lognorm(1.5), stats.t(2), stats.pareto(1.5)])
@pytest.mark.parametrize("window", ["gaussian", "laplace"])
def test_heavy_tails_have_about_their_true_entropy(law, window):
    y = law.rvs(5000, random_state=11)
    assert itlviz.shannon_entropy(y, window=window).value == pytest.approx(law.entropy(), abs=0.25)


@pytest.mark.parametrize("bulk", [normal(2000, 1), (3 * normal(2000, 1)).round()])
@pytest.mark.parametrize("outlier", [1e2, 1e15])
def test_one_outlier_changes_little(bulk, outlier):
    spoilt = itlviz.shannon_entropy(np.append(bulk, outlier))
    assert spoilt.value == pytest.approx(itlviz.shannon_entropy(bulk).value, abs=0.1)


def test_the_other_estimates_of_shannon_s_kind_survive_heavy_tails():
    first, second = CAUCHY.T
    assert itlviz.shannon_mi(CAUCHY).value == pytest.approx(0, abs=0.15)
    assert itlviz.shannon_mi(np.c_[first, first + second]).value == pytest.approx(np.log(2), abs=0.2)
    assert itlviz.kl_divergence(first, second + 2).value == pytest.approx(np.log(2), abs=0.15)
    drawn = itlviz.stochastic_entropy(first, sample_size=500, random_state=0)
    assert drawn.value == pytest.approx(np.log(4 * np.pi), abs=0.25)


def test_light_tails_or_a_given_sigma_keep_the_textbook_s_formula():
    light = normal(300)
    for y, sigma in ((light, "silverman"), (CAUCHY[:300], 0.4), (CAUCHY[:300], "ml")):
        estimate = itlviz.shannon_entropy(y, sigma, method="exact")
        assert estimate.value == pytest.approx(dense_shannon(y, estimate.sigma)[0], rel=1e-10)


@pytest.mark.parametrize(
    "criterion",
    [
        itlviz.shannon_entropy,
        itlviz.shannon_mi,
        partial(itlviz.stochastic_entropy, random_state=0),
        partial(itlviz.renyi_divergence, target=CAUCHY[100:150], alpha=0.5),
    ],
)
def test_a_widened_gradient_is_that_of_the_value(criterion):
    y = CAUCHY[:40]
    # Rows outside the quartiles can move without changing the rule's sigma.
    move = 1e-6 * normal(40) * (np.abs(y) > 3)
    slope = (criterion(y + move).value - criterion(y - move).value) / 2
    estimate = criterion(y)
    assert abs(estimate.value - criterion(y, sigma=estimate.sigma).value) > 0.1
    assert np.vdot(estimate.gradient, move) == pytest.approx(slope, rel=1e-5)


def test_widened_paths_and_pair_terms_agree():
    fast, exact = (itlviz.shannon_entropy(CAUCHY, method=method) for method in ("fast", "exact"))
    assert fast.value == pytest.approx(exact.value, rel=1e-6)
    assert relative_error(fast.gradient, exact.gradient) < 1e-4
    lone = int(exact.log_potentials.argmin())
    assert itlviz.pair_terms(CAUCHY, exact, lone).gradient.sum(axis=0) == pytest.approx(exact.gradient[lone])
