"""What measurements take, what leaves them unchanged, and what they refuse."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import itlviz
from itlviz import mutual_information
from itlviz.kernels.neighbours import BEYOND, Neighbours

X, NOISE = np.random.default_rng(0).normal(size=(2, 300))
Y = X + NOISE
SIDES = np.where(Y > 0, "right", "left")


@settings(max_examples=40)
@given(st.integers(1, 200), st.integers(1, 8), st.sampled_from([0, 2, 30]), st.integers(0, 1000))
def test_neighbours_match_dense_distances(count, dimensions, classes, seed):
    generator = np.random.default_rng(seed)
    points = generator.normal(size=(dimensions, count)).astype(np.float32).astype(float)
    strata = generator.integers(classes, size=count) if classes else None
    dense = ((points[:, :, None] - points[:, None]) ** 2).sum(axis=0)
    if classes:
        dense[strata[:, None] != strata] = BEYOND
    tree, radii = (
        Neighbours(points, strata),
        np.sort(generator.uniform(0, 2 * dimensions, (3, count)), axis=0),
    )
    ordered = np.sort(np.pad(dense, [(0, 9), (0, 0)], constant_values=BEYOND), axis=0)
    np.testing.assert_allclose(tree.squared_distances((1, 4, 8)), ordered[[1, 4, 8]], rtol=1e-5)
    np.testing.assert_array_equal(tree.count_within(radii), (dense <= radii[..., None]).sum(axis=2))


def column(generator, kind, signal):
    noisy = signal + generator.normal(size=len(signal))
    return {
        "number": noisy,
        "rounded": noisy.round(1),
        "rating": noisy.round(),
        "label": noisy.round().astype(str),
    }[kind]


KINDS = st.sampled_from(["number", "rounded", "rating", "label"])


@settings(max_examples=60)
@given(st.integers(1, 150), KINDS, KINDS, st.lists(KINDS, max_size=2), st.integers(0, 1000))
def test_any_columns_give_a_sound_symmetric_result_that_the_survey_shares(count, first, second, fixed, seed):
    generator = np.random.default_rng(seed)
    signal = generator.normal(size=count)
    x, y, *others = (column(generator, kind, signal) for kind in (first, second, *fixed))
    held = {f"z{index}": values for index, values in enumerate(others)}
    condition = pl.DataFrame(held) if held else None
    found = mutual_information(x, y, condition)
    assert 0 <= found.interval[0] <= found.value <= found.interval[1]
    assert found.value < np.inf
    assert mutual_information(y, x, condition) == found
    (pair,) = itlviz.survey({"x": x, "y": y, **held}, given=list(held))
    assert pair.information == found
    assert 0 <= pair.p_value <= 1


def test_units_and_increasing_maps_change_nothing():
    assert mutual_information(np.exp(X), 1e9 + Y) == mutual_information(X, Y)
    assert itlviz.shannon_entropy(1e-40 * X).value == pytest.approx(
        itlviz.shannon_entropy(X).value + np.log(1e-40)
    )


def test_labels_come_in_any_form():
    forms = (
        SIDES.tolist(),
        SIDES.astype(object),
        pl.Series(SIDES, dtype=pl.Categorical),
        SIDES[:, None],
        Y > 0,
    )
    for labels in forms:
        assert mutual_information(X, labels).value == pytest.approx(mutual_information(X, SIDES).value)


def test_rows_can_mix_numbers_and_labels():
    rows = list(zip(NOISE.tolist(), SIDES.tolist(), strict=True))
    assert mutual_information(X, rows) == mutual_information(X, pl.DataFrame({"a": NOISE, "b": SIDES}))


def test_constants_and_copies_of_a_column_add_nothing():
    assert (
        mutual_information(np.column_stack([X, np.ones(300), 2 * X]), Y).value
        == mutual_information(X, Y).value
    )
    assert mutual_information(np.ones(300), Y).interval == (0, 0)


def test_a_measurement_has_no_gradient():
    found = itlviz.shannon_entropy(X)
    assert not hasattr(found, "gradient")
    with pytest.raises(itlviz.InputError, match="Pass sigma"):
        _ = found.gradient


def test_with_a_rule_the_formula_is_continuous_in_the_samples():
    values = [itlviz.shannon_entropy(np.append(X, far), "silverman").value for far in np.linspace(4, 10, 300)]
    assert np.abs(np.diff(values, 2)).max() < 1e-4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: itlviz.shannon_mi([X, Y]), r"shannon_mi\(np.column_stack\(\[x, y\]\)\)"),
        (lambda: itlviz.shannon_mi(X, Y), r"mutual_information\(x, y\)"),
        (lambda: itlviz.shannon_mi(np.c_[X, Y], np.c_[Y, X]), r"mutual_information\(x, y\)"),
        (lambda: itlviz.quadratic_mi(X, Y), r"quadratic_mi\(np.column_stack"),
        (lambda: itlviz.independence_test(X, Y), r"independence_test\(np.column_stack"),
        (lambda: mutual_information(X, Y[1:]), "300 rows but y has 299"),
        (lambda: mutual_information(X, Y, given=np.append(X[1:], np.nan)), r"given\[299, 0\] is missing"),
        (lambda: mutual_information(["a", None, "b"], [1, 2, 3]), r"x\[1, 0\] is missing"),
        (lambda: mutual_information(np.ma.masked_greater(X, 1), Y), "is missing"),
        (lambda: mutual_information([], []), "no samples"),
        (lambda: mutual_information(np.zeros((2, 2, 2)), [1, 2]), "shape"),
        (lambda: mutual_information([[1, 2], [3]], [1, 2]), "equal length"),
        (lambda: itlviz.shannon_entropy(np.ones(20)), "constant"),
        (lambda: itlviz.shannon_entropy(np.c_[X, Y, X + Y]), "linearly dependent"),
        (lambda: itlviz.shannon_entropy(X, window="laplace"), "Pass sigma"),
        (lambda: itlviz.survey({"a": X, "b": Y[1:]}), "same length"),
        (lambda: itlviz.survey({"a": X, "b": Y}, target="c"), "no column"),
    ],
)
def test_a_wrong_call_shows_the_right_one(call, message):
    with pytest.raises(itlviz.InputError, match=message):
        call()
