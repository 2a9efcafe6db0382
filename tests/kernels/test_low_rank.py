"""The fast path above three dimensions."""

import numpy as np
import pytest

import itlviz
from itlviz.kernels import Plan, gauss_sum
from itlviz.kernels.low_rank import LowRank
from itlviz.kernels.pairs import as_gauss_sum
from tests.kernels.support import AWKWARD, awkward, dense_sum, normal, relative_error

COUNT = 12_000
ROWS = slice(3, None, 97)


def smooth_samples():
    generator, cloud = np.random.default_rng(4), normal(COUNT, 4)
    yield "normal", (cloud, 6.0)
    yield "ten columns", (normal(COUNT, 10) * np.logspace(-3, 3, 10), 60 * np.logspace(-3, 3, 10))
    yield "twenty columns", (normal(COUNT, 20), 1e4)
    yield "heavy tails", (generator.standard_t(3, cloud.shape), 20.0)
    yield "curve", (np.sin(cloud[:, :1] * np.arange(1, 8) / 4), 0.8)
    yield "ties", (np.clip(cloud.round(), -1, 1), 0.7)
    yield "offset", (cloud + 1e9, 8.0)
    yield "stray cluster", (np.vstack([cloud[:-9], cloud[-9:] + 50]), 8.0)
    yield "outlier", (np.vstack([cloud[:-1], [[1e15, 0, 0, 0]]]), 8.0)


SMOOTH = dict(smooth_samples())


@pytest.mark.parametrize("name", SMOOTH)
def test_wide_kernels_are_summed_at_low_rank(name):
    y, width = SMOOTH[name]
    width, weights = np.full(y.shape[1], width), np.linspace(0.5, 2, COUNT)
    plan = Plan(y, width, rough=True)
    found, true = plan.sum(weights), Plan(y, width, method="exact").sum(weights)
    assert plan.is_low_rank
    assert relative_error(found.values, true.values) < 1e-6
    assert relative_error(found.gradients, true.gradients) < 1e-4
    np.testing.assert_allclose(found.values, true.values, rtol=1e-4)


@pytest.mark.parametrize("name", AWKWARD)
def test_low_rank_is_right_or_declines(name):
    y, width = awkward(name, 1300, 3)
    weights = np.random.default_rng(0).uniform(-0.3, 1, len(y))
    for wider, targets in [(1, None), (8, None), (8, y[::3] + 20 * width)]:
        raw = LowRank(y, weights, targets, wider * width).sums(3e7)
        if raw is not None:
            true = Plan(y, wider * width, targets=targets, method="exact").sum(weights)
            found = as_gauss_sum(raw, len(true.values), wider * width)
            assert relative_error(found.values, true.values) < 1e-6
            assert relative_error(found.gradients, true.gradients) < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_rare_clusters_that_no_pivot_comes_from_are_caught(seed):
    generator = np.random.default_rng(seed)
    centres = 4 * normal(5, 9, seed)[generator.choice(5, COUNT, p=[0.9, 0.08, 0.017, 0.002, 0.001])]
    y, width = centres + 0.05 * normal(COUNT, 9, seed), np.full(9, 250.0)
    targets = 1.5 * y + 100
    found = Plan(y, width, targets=targets, rough=True).sum().values
    rare = np.argsort(np.linalg.norm(y - y.mean(axis=0), axis=1))[-200:]
    true = Plan(y, width, targets=targets[rare], method="exact").sum().values
    assert np.linalg.norm(found[rare] - true) < 1e-6 * np.linalg.norm(found)


def test_a_narrow_kernel_falls_back_on_the_exact_path():
    y = normal(5000, 6)
    fast, exact = (itlviz.information_potential(y, method=method) for method in ("fast", "exact"))
    np.testing.assert_array_equal(fast.gradient, exact.gradient)


def test_separate_targets_match_the_dense_sum():
    y, targets = normal(COUNT, 5), normal(COUNT, 5, seed=1) + 1
    values, gradients = gauss_sum(y, 12, targets=targets)
    true = dense_sum(y, np.full(5, 12), targets=targets[ROWS])
    assert relative_error(values[ROWS], true[0]) < 1e-6
    assert relative_error(gradients[ROWS], true[1]) < 1e-4


@pytest.mark.parametrize(
    "criterion",
    [
        lambda y, **options: itlviz.renyi_entropy(y, 6, 0.5, **options),
        lambda y, **options: itlviz.shannon_entropy(y, 8, **options),
        lambda y, **options: itlviz.quadratic_mi(y, 6, groups=[[0, 1], [2, 3]], **options),
        lambda y, **options: itlviz.divergence(y, y[::-1] + 5, 6, **options),
        lambda y, **options: itlviz.divergence(y, y[::-1] + 0.01, 6, **options),
    ],
    ids=["renyi", "shannon", "qmi", "divergence", "close divergence"],
)
def test_criteria_keep_their_accuracy(criterion):
    y = SMOOTH["stray cluster"][0]
    fast, exact = criterion(y), criterion(y, method="exact")
    assert fast.value == pytest.approx(exact.value, rel=1e-6, abs=1e-10)
    assert relative_error(fast.gradient, exact.gradient) < 1e-4
