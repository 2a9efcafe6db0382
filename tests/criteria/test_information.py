"""Mutual information and divergences against quadrature, HSIC and known distributions."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import itlviz
from tests.kernels.support import normal, relative_error

LINE, STEP = np.linspace(-12, 12, 601, retstep=True)


def windows(column, sigma):
    return norm.pdf(LINE[:, None], column, sigma)


def gram(column, sigma):
    return norm.pdf(column[:, None], column, np.sqrt(2) * sigma)


def hsic(first, second):
    centred = first - first.mean(axis=0) - first.mean(axis=1)[:, None] + first.mean()
    return (centred * second).mean()


def dependent(count, seed=0):
    x, noise = normal(count, 2, seed).T
    return np.column_stack([x, np.abs(x) + 0.3 * noise])


def assert_distances(estimate, f, g, cell):
    ff, gg, fg = ((a * b).sum() * cell for a, b in ((f, f), (g, g), (f, g)))
    terms = [estimate.joint.value, estimate.marginal.value, estimate.cross.value]
    assert terms == pytest.approx([ff, gg, fg], rel=1e-11)
    assert estimate.cs == pytest.approx(np.log(ff * gg / fg**2), rel=1e-11)
    assert estimate.ed == pytest.approx(((f - g) ** 2).sum() * cell, rel=1e-11)


def test_qmi_matches_quadrature():
    y = dependent(25)
    first, second = windows(y[:, 0], 0.4), windows(y[:, 1], 0.6)
    joint, product = first @ second.T / len(y), np.outer(first.mean(axis=1), second.mean(axis=1))
    assert_distances(itlviz.quadratic_mi(y, [0.4, 0.6]), joint, product, STEP**2)


def test_divergence_matches_quadrature():
    y, target = normal(20, 1)[:, 0], normal(13, 1, seed=1)[:, 0] + 1
    f, g = (windows(each, 0.5).mean(axis=1) for each in (y, target))
    assert_distances(itlviz.divergence(y, target, 0.5), f, g, STEP)


@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-12), ("fast", 1e-6), ("auto", 1e-6)])
@pytest.mark.parametrize(
    "y", [dependent(900), normal(900), normal(900).round()], ids=["dependent", "not", "tied"]
)
def test_euclidean_qmi_is_hsic(y, method, tolerance):
    true = hsic(gram(y[:, 0], 0.3), gram(y[:, 1], 0.3))
    estimate = itlviz.quadratic_mi(y, 0.3, "ed", method=method)
    # Near independence the terms cancel to 1 part in 300, and their own rounding shows.
    assert estimate.value == pytest.approx(true, rel=tolerance, abs=1e-13 * estimate.joint.value)


@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-12), ("fast", 1e-6)])
@pytest.mark.parametrize("classes", [2, 9, 1000])
def test_labelled_qmi_is_hsic_with_matching_classes(classes, method, tolerance):
    x, noisy = dependent(1500).T
    labels = np.where(noisy < 0.8, classes // 2, np.arange(1500) % classes)
    true = hsic(gram(x, 0.3), labels[:, None] == labels)
    assert (
        relative_error(itlviz.quadratic_mi(x, 0.3, "ed", labels=labels, method=method).value, true)
        < tolerance
    )


@pytest.mark.parametrize("kind", ["cs", "ed"])
def test_parts_and_terms_make_up_the_gradient(kind):
    y = dependent(40)
    for estimate in (itlviz.quadratic_mi(y, 0.4, kind), itlviz.divergence(y, normal(9), 0.4, kind)):
        assert estimate.value == getattr(estimate, kind)
        assert relative_error(sum(estimate.parts), estimate.gradient) < 1e-12
        terms = (estimate.joint, estimate.marginal, estimate.cross)
        for part, term, sign in zip(estimate.parts, terms, (1, 1, -2), strict=True):
            np.testing.assert_allclose(
                part, sign * term.gradient / (term.value if kind == "cs" else 1), atol=1e-15
            )


@pytest.mark.parametrize("method", ["exact", "fast"])
@pytest.mark.parametrize("sigma", [1e-3, 0.3, 1e6])
def test_qmi_of_a_product_is_zero_and_never_negative(method, sigma):
    y = np.stack(np.meshgrid(*normal(30).T), axis=-1).reshape(-1, 2)
    estimate = itlviz.quadratic_mi(y, sigma, method=method)
    assert 0 <= estimate.cs < 1e-7
    assert 0 <= estimate.ed < 1e-7 * estimate.joint.value


def test_qmi_stays_accurate_when_only_some_terms_leave_the_mesh():
    y = np.vstack([4 * normal(20, seed=2), 1e-9 * normal(4000)])
    for sigma in np.geomspace(0.1, 3, 12):
        fast, exact = (itlviz.quadratic_mi(y, sigma, method=method) for method in ("fast", "exact"))
        assert fast.value == pytest.approx(exact.value, rel=1e-6, abs=1e-9)
        assert relative_error(fast.gradient, exact.gradient) < 1e-4


def test_one_small_class_carries_no_information_on_the_fast_path():
    estimate = itlviz.quadratic_mi(normal(300), 0.3, labels=np.zeros(300), method="fast")
    assert estimate.value < 1e-9
    assert np.linalg.norm(estimate.gradient) < 1e-7 * np.linalg.norm(estimate.parts.joint)


def test_qmi_of_hundreds_of_variables_is_finite():
    estimate = itlviz.quadratic_mi(normal(200, 300) / 100, 0.01)
    assert 0 < estimate.value < np.inf
    assert np.isfinite(estimate.gradient).all()


@pytest.mark.parametrize("kind", ["cs", "ed"])
@pytest.mark.parametrize(("sizes", "copies"), [((60, 20, 12), (1, 3, 5)), ((720, 10, 2), (1, 72, 90))])
def test_balanced_qmi_is_that_of_the_small_classes_repeated(kind, sizes, copies):
    labels = np.repeat(range(3), sizes)
    y, rows = normal(len(labels)) + labels[:, None], np.repeat(range(len(labels)), np.take(copies, labels))
    balanced = itlviz.quadratic_mi(y, 0.4, kind, labels=labels, balanced=True)
    repeated = itlviz.quadratic_mi(y[rows], 0.4, kind, labels=labels[rows], method="exact")
    gradient = np.column_stack([np.bincount(rows, column) for column in repeated.gradient.T])
    assert balanced.value == pytest.approx(repeated.value, rel=1e-5)
    assert relative_error(balanced.gradient, gradient) < 1e-4
    with pytest.raises(itlviz.InputError, match="needs labels"):
        itlviz.quadratic_mi(y, balanced=True)


def test_shannon_mi_approaches_that_of_a_gaussian():
    y = normal(50_000) @ np.linalg.cholesky([[1, 0.6], [0.6, 1]]).T
    assert itlviz.shannon_mi(y).value == pytest.approx(-np.log(1 - 0.36) / 2, abs=0.01)


@pytest.mark.parametrize("alpha", [0.5, 1, 3])
@pytest.mark.parametrize("gap", [1, 500])
def test_renyi_divergence_matches_its_formula(alpha, gap):
    y, target = normal(40, 1), normal(30, 1, seed=1) + gap
    own = norm.logpdf(y, y.T, 0.4)
    np.fill_diagonal(own, -np.inf)
    ratios = logsumexp(own, axis=1, b=1 / 39) - logsumexp(norm.logpdf(y, target.T, 0.4), axis=1, b=1 / 30)
    true = ratios.mean() if alpha == 1 else logsumexp((alpha - 1) * ratios, b=1 / 40) / (alpha - 1)
    assert itlviz.renyi_divergence(y, target, 0.4, alpha).value == pytest.approx(true, rel=1e-12)


def test_cs_divergence_is_symmetric_and_survives_a_gap():
    y, target = normal(30), normal(20, seed=1)
    assert itlviz.divergence(y, target).value == pytest.approx(itlviz.divergence(target, y).value)
    assert itlviz.divergence(y, y).value < 1e-12
    far = itlviz.divergence([0.0], [1e6], 0.5)
    assert (far.value, far.gradient[0]) == pytest.approx((2e12, -4e6))


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("gap", [4, 9, 20, 1e4])
@pytest.mark.parametrize("spread", [1e-6, 0.3])
def test_dense_sets_far_apart(spread, gap, dimensions):
    y, target = spread * normal(1500, dimensions) + gap, spread * normal(8000, dimensions, seed=1)
    for criterion in (itlviz.kl_divergence, itlviz.divergence):
        fast, exact = (criterion(y, target, 1, method=method) for method in ("fast", "exact"))
        assert fast.value == pytest.approx(exact.value, rel=1e-6)
        assert relative_error(fast.gradient, exact.gradient) < 1e-4


@pytest.mark.parametrize("kind", ["cs", "ed"])
@pytest.mark.parametrize("count", [200, 3000])
def test_the_independence_test_finds_dependence_without_correlation(kind, count):
    y = dependent(count)
    result = itlviz.independence_test(y, "auto", kind, 39)
    assert result.statistic == pytest.approx(itlviz.quadratic_mi(y, kind=kind).value, rel=1e-6)
    assert (result.p_value, result.null.shape) == (1 / 40, (39,))
    np.testing.assert_array_equal(result.null, itlviz.independence_test(y, "auto", kind, 39).null)


def test_the_false_alarm_rate_is_right():
    p = np.array([itlviz.independence_test(normal(40, 2, s), 0.4, "cs", 19, s).p_value for s in range(1000)])
    for level in (0.05, 0.2, 0.5):
        assert abs((p <= level).mean() - level) < 3 * np.sqrt(level * (1 - level) / len(p))


@pytest.mark.parametrize("method", ["exact", "fast"])
def test_shuffles_that_change_nothing_are_no_evidence(method):
    y = np.column_stack([normal(50, 1), np.ones(50)])
    assert itlviz.independence_test(y, 0.3, permutations=19, method=method).p_value == 1


def test_pairwise_qmi_drops_rows_pair_by_pair():
    table = np.column_stack([dependent(60), normal(60, 1, seed=3), np.ones(60), np.full(60, np.nan)])
    table[:10, 2] = np.nan
    matrix = itlviz.pairwise_qmi(table)
    assert matrix[0, 1] == itlviz.quadratic_mi(table[:, :2]).value
    assert matrix[1, 2] == itlviz.quadratic_mi(table[10:, 1:3]).value
    np.testing.assert_array_equal(matrix, matrix.T)
    assert np.isnan(matrix[3:]).all()
    assert np.isfinite(matrix[:3, :3]).all()
    widths = [0.1, 0.2, 0.3, 0.4, 0.5]
    true = itlviz.quadratic_mi(table[10:, [0, 2]], [0.1, 0.3], "ed").value
    assert itlviz.pairwise_qmi(table, widths, "ed")[0, 2] == true
