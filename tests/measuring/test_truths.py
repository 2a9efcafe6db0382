"""Measurements with no options, against known truths."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer

import itlviz
from benchmarks.laws import beyond_normal, everyday, paired

LAWS = everyday() | {
    name: law
    for name, law in beyond_normal().items()
    if name in ("Swiss roll", "uniform noise 0.1", "dense 25", "sparse 5", "Student 3, 2 degrees")
}


@pytest.fixture
def generator():
    return np.random.default_rng(7)


@pytest.mark.parametrize("name", LAWS)
def test_mutual_information_is_near_the_truth(name, generator):
    found = itlviz.mutual_information(*LAWS[name].draw(generator, 3000))
    assert found.value == pytest.approx(LAWS[name].truth, abs=0.08)
    assert found.interval[0] <= found.value <= found.interval[1]


@pytest.mark.parametrize("name", ["independent", "tight line", "ring", "three classes", "five-point ratings"])
def test_intervals_cover_the_truth_and_are_not_idle(name, generator):
    law = LAWS[name]
    low, high = np.transpose(
        [itlviz.mutual_information(*law.draw(generator, 400)).interval for _ in range(100)]
    )
    assert np.mean((low <= law.truth) & (law.truth <= high)) >= 0.9
    assert np.median(high - low) < 0.1 + 0.25 * law.truth


def test_what_the_rows_cannot_show_is_called_a_lower_bound(generator):
    x = generator.normal(size=500)
    hidden = beyond_normal()["spiral 5"].draw(generator, 500)
    names = np.arange(500).astype(str)
    for arguments in (
        (x, x),
        (x, x**2),
        hidden,
        (x[:5], x[5:10]),
        (names, x),
        (x[:400].reshape(20, 20), x[:20]),
    ):
        found = itlviz.mutual_information(*arguments)
        assert found.lower_bound
        assert np.isfinite(found.value)
        assert "lower bound" in repr(found)
    assert not itlviz.mutual_information(*paired(0.7).draw(generator, 500)).lower_bound


@pytest.mark.parametrize("noise", [1e-2, 1e-3, 1e-4])
def test_a_line_thinner_than_the_ranks_is_not_overstated(noise, generator):
    x, error = generator.normal(size=(2, 2000))
    found = itlviz.mutual_information(x, x + noise * error)
    assert found.interval[0] < -np.log(noise) < found.interval[1]
    assert 4 < found.value < 0.4 - np.log(noise)


def test_labels_hold_no_more_than_the_log_of_their_number():
    features, labels = load_breast_cancer(return_X_y=True)
    found = itlviz.mutual_information(features, labels)
    assert 0.5 < found.value < found.interval[1] <= np.log(2)


def test_columns_derived_from_the_given_one_share_nothing(generator):
    z = generator.normal(size=1000)
    (pair,) = itlviz.survey({"square": z**2, "wave": np.sin(3 * z), "z": z}, given=["z"])
    assert (pair.information.value, pair.p_value) == (0, 1)


def test_shannon_mi_is_the_same_measurement(generator):
    x, y = paired(0.8, 2).draw(generator, 300)
    assert itlviz.shannon_mi(np.hstack([x, y]), groups=[[0, 1], [2, 3]]) == itlviz.mutual_information(x, y)


def test_many_variables_give_their_total_correlation(generator):
    covariance = (np.eye(5) + 1) / 2
    found = itlviz.shannon_mi(np.exp(generator.multivariate_normal(np.zeros(5), covariance, 2000)))
    assert found.value == pytest.approx(-np.linalg.slogdet(covariance)[1] / 2, abs=0.08)


@pytest.mark.parametrize(
    "law",
    [
        stats.norm(1e9, 3),
        stats.uniform(0, 1e-30),
        stats.cauchy(),
        stats.lognorm(2),
        stats.t(2),
        stats.pareto(1.5),
        stats.multivariate_normal(np.zeros(5), 0.001 * np.eye(5) + 0.999),
        stats.multivariate_t(np.zeros(3), (np.eye(3) + 1) / 2, 3),
    ],
)
def test_entropy_is_near_the_truth(law):
    y = law.rvs(5000, random_state=11)
    found = itlviz.shannon_entropy(y)
    assert found.value == pytest.approx(law.entropy(), abs=0.08)
    assert found.interval[0] < law.entropy() < found.interval[1]


def test_its_own_sigma_gives_the_same_result():
    y = stats.t(2).rvs(500, random_state=0)
    for sigma in (None, "silverman"):
        first = itlviz.shannon_entropy(y, sigma)
        assert itlviz.shannon_entropy(y, first.sigma).value == first.value


@pytest.mark.parametrize("outlier", [1e2, 1e15])
def test_rounding_or_one_outlier_changes_an_entropy_little(outlier, generator):
    y = 3 * generator.normal(size=2000)
    for spoilt in (np.append(y, outlier), np.append(y.round(), outlier)):
        assert itlviz.shannon_entropy(spoilt).value == pytest.approx(stats.norm(0, 3).entropy(), abs=0.1)


def test_the_crabs_have_no_more_entropy_than_a_gaussian(public_data):
    sizes = np.loadtxt(public_data / "tables/crabs.csv", delimiter=",", skiprows=1, usecols=range(-5, 0))
    assert 6 < itlviz.shannon_entropy(sizes).value < stats.multivariate_normal(cov=np.cov(sizes.T)).entropy()


def test_repeated_records_are_not_dependence(generator):
    y = generator.normal(size=(1000, 2))[generator.integers(1000, size=1000)]
    found = itlviz.shannon_mi(y)
    assert found.value < 0.03
    assert "exact copies" in found.note
    assert itlviz.shannon_entropy(y).value == pytest.approx(2 * stats.norm.entropy(), abs=0.15)
    assert itlviz.kl_divergence(y, generator.normal(size=(1000, 2))).value < 0.03


@pytest.mark.parametrize("alpha", [0.5, 1, 2])
@pytest.mark.parametrize("shape", ["normal", "lognormal", "nested uniform", "10 columns"])
def test_divergences_are_near_the_truth(shape, alpha, generator):
    columns = 10 if shape == "10 columns" else 1
    y, target = generator.normal(size=(2, 5000, columns))
    target, truth = target + columns**-0.5, alpha / 2
    if shape == "lognormal":
        y, target = np.exp(y), np.exp(target)
    if shape == "nested uniform":
        y, target, truth = generator.random(5000), 3 * generator.random(4000), np.log(3)
    assert itlviz.renyi_divergence(y, target, alpha=alpha).value == pytest.approx(truth, rel=0.12)


def test_a_divergence_that_the_rows_cannot_bound_says_so(generator):
    y, target = generator.normal(size=(2, 1000))
    assert itlviz.renyi_divergence(2 * y, target).interval[1] == np.inf
    assert itlviz.kl_divergence(generator.random(500), 2 + generator.random(500)).lower_bound
    assert itlviz.renyi_divergence(np.exp(y), np.exp(target + 1), alpha=9).lower_bound


@pytest.mark.parametrize("columns", [1, 3, 10, 30])
@pytest.mark.parametrize("noise", ["normal", "standard_cauchy"])
def test_real_features_outrank_noise_in_quadratic_mi(columns, noise, generator):
    features, labels = load_breast_cancer(return_X_y=True)
    real = itlviz.quadratic_mi(features[:, :columns], labels=labels).value
    assert (
        real
        > 5 * itlviz.quadratic_mi(getattr(generator, noise)(size=(len(labels), columns)), labels=labels).value
    )
