import tracemalloc

import numpy as np
import pytest
from scipy.stats import iqr

import itlviz
from tests.kernels.support import dense_shannon, normal


def test_silverman_follows_its_formula():
    y = np.column_stack([normal(200, 1) ** 3, np.linspace(0, 1, 200)])
    spread = np.minimum(y.std(axis=0, ddof=1), iqr(y, axis=0) / 1.34)
    np.testing.assert_allclose(itlviz.choose_sigma(y), spread * 200 ** (-1 / 6))


def test_numbers_pass_through():
    assert itlviz.choose_sigma(normal(5), 0.5).tolist() == [0.5, 0.5]
    assert itlviz.renyi_entropy(normal(5), [1, 2]).sigma.tolist() == [1, 2]


@pytest.mark.parametrize(
    "y",
    [
        normal(300, 1),
        normal(300) * [1e-3, 1e4],
        normal(200, 5),
        normal(300) ** 3,
        normal(300) + 1e7 * (np.arange(300) % 2)[:, None],
        np.vstack([normal(300), [[1e15, 0]]]),
        np.array([[0.0], [1.0]]),
    ],
    ids=["line", "scales", "five columns", "heavy tails", "far clusters", "outlier", "two samples"],
)
def test_ml_is_a_maximum_of_the_likelihood(y):
    sigma = itlviz.choose_sigma(y, "ml")
    best = dense_shannon(y, sigma)[0]
    for nudge in 0.02 * np.vstack([np.eye(len(sigma)), -np.eye(len(sigma))]):
        assert dense_shannon(y, sigma * np.exp(nudge))[0] > best


def tied_columns():
    cloud, jitter = normal(600, 2).T
    yield "rounded", (13 * cloud).round()
    yield "binary", (cloud > 0) * 1.0
    yield "mostly zero", np.where(cloud > 0.9, jitter, 0)
    yield "mostly zero, with noise", np.where(cloud > 0.9, jitter, 1e-17 * jitter)
    yield "few values, with noise", 0.3 * (1 + (cloud > 0.9)) + 1e-16 * jitter
    yield "every row twice", np.repeat(cloud, 2)


@pytest.mark.parametrize("rule", ["silverman", "ml"])
@pytest.mark.parametrize("name", dict(tied_columns()))
def test_ties_leave_sigma_in_proportion(name, rule):
    y = dict(tied_columns())[name]
    assert 0.02 < itlviz.choose_sigma(y, rule)[0] / y.std() < 1


def test_an_outlier_does_not_widen_the_rule_of_thumb():
    y = np.append(np.linspace(0, 1, 6000), 1e15)
    assert itlviz.choose_sigma(y) == pytest.approx(0.5 / 1.34 * (4 / 3 / 6001) ** 0.2, rel=1e-3)


@pytest.mark.parametrize("rule", ["silverman", "ml"])
def test_rules_follow_shifts_and_units(rule):
    y = normal(500)
    np.testing.assert_allclose(
        itlviz.choose_sigma(5 * y + 1e9, rule), 5 * itlviz.choose_sigma(y, rule), rtol=1e-3
    )


@pytest.mark.parametrize("constant", [[0, 0, 0], [0.1 + 0.2, 0.3, 0.3]])
def test_a_constant_column_is_named_unless_it_is_unused(constant):
    y = np.column_stack([[1, 2, 4], constant, [3, 1, 2]])
    with pytest.raises(itlviz.InputError, match="Column 1 is constant"):
        itlviz.choose_sigma(y)
    assert itlviz.quadratic_mi(y, groups=[[0], [2]]).value == itlviz.quadratic_mi(y[:, ::2]).value


def test_ml_needs_linear_memory():
    itlviz.choose_sigma(normal(9), "ml")  # Its imports are not part of the measure.
    y = normal(100_000)
    tracemalloc.start()
    sigma = itlviz.choose_sigma(y, "ml")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(y)
    np.testing.assert_allclose(sigma, itlviz.choose_sigma(y), rtol=0.5)
