"""What must hold for every criterion: gradients, invariances, and agreement between the paths."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import itlviz
from tests.kernels.support import AWKWARD, awkward, normal, relative_error

REFERENCE = json.loads(Path(__file__).with_name("reference_values.json").read_text())
TARGET = normal(11, 3, seed=9) + 0.5
LABELS = np.array(list("abcab") * 3)


def against_target(function, **options):
    return lambda y, sigma, shift=0, **more: function(y, TARGET + shift, sigma, **options, **more)


CRITERIA = {
    "potential": itlviz.information_potential,
    **{f"order {alpha}": partial(itlviz.renyi_entropy, alpha=alpha) for alpha in (0.1, 1, 2, 3, 200)},
    "shannon": itlviz.shannon_entropy,
    "cs qmi": itlviz.quadratic_mi,
    "ed qmi": partial(itlviz.quadratic_mi, kind="ed"),
    "grouped qmi": partial(itlviz.quadratic_mi, groups=[[2, 0], [1]]),
    "qmi of two columns": partial(itlviz.quadratic_mi, groups=[[2], [0]], kind="ed"),
    "labelled qmi": partial(itlviz.quadratic_mi, labels=LABELS),
    "labelled, grouped qmi": partial(itlviz.quadratic_mi, labels=LABELS, groups=[[0], [1, 2]], kind="ed"),
    "shannon mi": partial(itlviz.shannon_mi, groups=[[0, 2], [1]]),
    "cs divergence": against_target(itlviz.divergence),
    "ed divergence": against_target(itlviz.divergence, kind="ed"),
    "kl divergence": against_target(itlviz.kl_divergence),
    "renyi divergence": against_target(itlviz.renyi_divergence, alpha=0.5),
    "stochastic": partial(itlviz.stochastic_entropy, sample_size=5, random_state=1),
    "log-variance": itlviz.log_variance,
    "uniform": itlviz.uniform_distance,
}
WINDOWED = {
    f"{name}, {window}": partial(CRITERIA[name], window=window)
    for name in ("potential", "order 3", "shannon")
    for window in ("laplace", "cauchy")
}
EVERY = CRITERIA | WINDOWED
SIGMA = np.array([0.5, 0.8, 0.6])


def finite_differences(value, y, step=1e-5):
    nudges = step * np.eye(y.size).reshape(-1, *y.shape)
    return np.reshape([value(y + nudge) - value(y - nudge) for nudge in nudges], y.shape) / (2 * step)


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: f"{case['function']}{case['options']}")
@pytest.mark.parametrize(("method", "tolerances"), [("exact", (1e-12, 1e-12)), ("fast", (1e-6, 1e-4))])
def test_reference_values(case, method, tolerances):
    samples = [np.array(REFERENCE["samples"])[:, : case["first_columns"]]]
    if case["function"] == "divergence":
        samples.append(REFERENCE["divergence_target"])
    estimate = getattr(itlviz, case["function"])(*samples, **case["options"], method=method)
    assert relative_error(estimate.value, case["value"]) < tolerances[0]
    assert relative_error(estimate.gradient, np.array(case["gradient"])) < tolerances[1]


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("isolation", [0, 40, 700])
def test_gradients_match_finite_differences(name, isolation):
    y = normal(15, 3)
    y[4] += isolation
    numeric = finite_differences(lambda moved: EVERY[name](moved, SIGMA).value, y)
    assert relative_error(EVERY[name](y, SIGMA).gradient, numeric) < 1e-6


@pytest.mark.parametrize("name", CRITERIA)
def test_the_fast_path_agrees(name):
    fast, exact = (CRITERIA[name](normal(15, 3), SIGMA, method=method) for method in ("fast", "exact"))
    assert fast.value == pytest.approx(exact.value, rel=1e-6)
    assert relative_error(fast.gradient, exact.gradient) < 1e-4


@pytest.mark.parametrize("name", [name for name in EVERY if name != "uniform"])
def test_a_large_shift_changes_nothing(name):
    y = (normal(15, 3) + 1e9) - 1e9
    options = {"shift": 1e9} if "divergence" in name else {}
    moved, still = EVERY[name](y + 1e9, SIGMA, **options), EVERY[name](y, SIGMA)
    tolerance = 1e-5 if options else 1e-10  # The target is rounded by its shift; the samples are not.
    assert moved.value == pytest.approx(still.value, rel=tolerance)
    assert relative_error(moved.gradient, still.gradient) < tolerance


@pytest.mark.parametrize("name", [name for name in EVERY if name != "stochastic"])
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(order=st.permutations(range(15)), seed=st.integers(0, 1000))
def test_the_order_of_rows_does_not_matter(name, order, seed):
    y, options = normal(15, 3, seed), {"labels": LABELS[order]} if "labelled" in name else {}
    shuffled, plain = EVERY[name](y[order], "silverman", **options), EVERY[name](y, "silverman")
    assert shuffled.value == pytest.approx(plain.value, rel=1e-11)
    assert relative_error(shuffled.gradient, plain.gradient[order]) < 1e-10


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize(
    ("bad", "message"), [(np.nan, r"y\[3, 1\] is NaN"), (-np.inf, "infinite"), (1e200, "Rescale")]
)
def test_a_bad_cell_is_named(name, bad, message):
    y = normal(15, 3)
    y[3, 1] = bad
    with pytest.raises(itlviz.InputError, match=message):
        EVERY[name](y, SIGMA)


@pytest.mark.parametrize("name", EVERY)
def test_the_samples_are_left_alone(name):
    y = normal(15, 3)
    EVERY[name](y, "ml")
    np.testing.assert_array_equal(y, normal(15, 3))


def entropies_and_divergences(y, sigma):
    yield partial(itlviz.renyi_entropy, y, sigma, 0.2)
    yield partial(itlviz.renyi_entropy, y, sigma, 50)
    yield partial(itlviz.shannon_entropy, y, sigma)
    yield partial(itlviz.quadratic_mi, y, sigma, labels=y[:, 0] > np.median(y[:, 0]))
    for shift in (1, 5):
        yield partial(itlviz.divergence, y, y[::2] + shift * sigma, sigma)
        yield partial(itlviz.kl_divergence, y, y[::2] + shift * sigma, sigma)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("name", AWKWARD)
def test_the_fast_path_holds_on_awkward_data(name, dimensions):
    for criterion in entropies_and_divergences(*awkward(name, 2200, dimensions)):
        fast, exact = criterion(method="fast"), criterion(method="exact")
        assert fast.value == pytest.approx(exact.value, rel=1e-6, abs=1e-8), criterion.func
        # When the parts of a gradient cancel to rounding, neither path has digits left to compare.
        rounding = 1e-12 * np.linalg.norm(exact.parts.joint) if hasattr(exact, "parts") else 0
        if np.linalg.norm(fast.gradient - exact.gradient) > rounding or not rounding:
            assert relative_error(fast.gradient, exact.gradient) < 1e-4, criterion.func


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: itlviz.renyi_entropy([]), "no samples"),
        (lambda: itlviz.renyi_entropy(3.0), "shape"),
        (lambda: itlviz.renyi_entropy(np.zeros((2, 2, 2))), "shape"),
        (lambda: itlviz.renyi_entropy([[1, 2], [3]]), "equal length"),
        (lambda: itlviz.renyi_entropy(["a", "b"]), "real numbers"),
        (lambda: itlviz.renyi_entropy([1j, 2]), "real numbers"),
        (lambda: itlviz.renyi_entropy(np.ma.masked_equal([1, 2, 3], 2)), "NaN"),
        (lambda: itlviz.renyi_entropy([1.0]), "Give sigma as a number"),
        (lambda: itlviz.shannon_entropy([1.0], 1), "at least 2 samples"),
        (lambda: itlviz.renyi_entropy([1, 2], 0), "positive"),
        (lambda: itlviz.renyi_entropy([1, 2], np.nan), "positive"),
        (lambda: itlviz.renyi_entropy([1, 2], 1e-200), "must be from"),
        (lambda: itlviz.renyi_entropy([1, 2], "scott"), "silverman"),
        (lambda: itlviz.renyi_entropy([1, 2], 1, alpha=0), "alpha"),
        (lambda: itlviz.renyi_entropy([1, 2], 1, method="quick"), "method must be"),
        (lambda: itlviz.information_potential(normal(9, 400), 0.01), "too large for a float"),
        (lambda: itlviz.quadratic_mi([1, 2, 3]), "two variables"),
        (lambda: itlviz.quadratic_mi(normal(9), kind="kl"), "kind must be"),
        (lambda: itlviz.quadratic_mi(normal(9), groups=[[0], [0]]), "groups"),
        (lambda: itlviz.quadratic_mi(normal(9), groups=[[0], [2]]), "groups"),
        (lambda: itlviz.quadratic_mi(normal(9), groups=[0, 1]), "groups"),
        (lambda: itlviz.quadratic_mi(normal(3), labels=[0, 1]), "one per sample"),
        (lambda: itlviz.quadratic_mi(normal(3), labels=[0, 1, np.nan]), "NaN"),
        (lambda: itlviz.quadratic_mi(normal(3), labels=["a", None, "b"]), "none missing"),
        (lambda: itlviz.divergence(normal(3), normal(3, 3)), "2 columns"),
        (lambda: itlviz.stochastic_entropy(normal(9), sample_size=0), "sample_size"),
        (lambda: itlviz.stochastic_entropy(normal(9), random_state=-1), "random_state"),
        (lambda: itlviz.independence_test(normal(9), permutations=0), "permutations"),
        (lambda: itlviz.log_variance(normal(9)[:, [0, 0]]), "linearly dependent"),
        (lambda: itlviz.log_variance([2, 2, 2]), "constant"),
        (lambda: itlviz.pair_terms([1, 2], itlviz.renyi_entropy([1, 2]), 2), "index"),
        (lambda: itlviz.pair_terms([1, 2, 3], itlviz.renyi_entropy([1, 2]), 0), "same samples"),
    ],
)
def test_bad_input_says_what_to_change(call, message):
    with pytest.raises(itlviz.InputError, match=message):
        call()
