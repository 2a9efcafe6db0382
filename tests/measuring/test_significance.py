"""P-values keep their size, and find what correlation misses."""

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.feature_selection import SelectKBest

import itlviz
from itlviz.measuring.columns import rank_labels, rank_numbers
from itlviz.measuring.significance import Waves, corrected, null_moments


@pytest.fixture
def generator():
    return np.random.default_rng(3)


def assert_size(p_values, level=0.05):
    assert np.mean(np.array(p_values) <= level) <= level + 3 * np.sqrt(level / len(p_values))


def test_the_null_moments_are_those_of_shuffling(generator):
    first, second = (
        Waves(rank_numbers(generator.poisson(2, 20) * 1.0)),
        Waves(rank_labels(np.arange(20) // 9)),
    )
    shuffled = [
        ((first.basis @ generator.permutation(second.basis, axis=1).T) ** 2).sum() for _ in range(20_000)
    ]
    mean, variance = null_moments(first, second)
    assert (mean[-1], variance[-1]) == pytest.approx((np.mean(shuffled), np.var(shuffled)), rel=0.04)


def test_holm_s_correction():
    assert corrected(np.array([0.04, 0.01, 0.5, 0.011])) == pytest.approx([0.08, 0.04, 0.5, 0.04])


def test_a_survey_of_noise_finds_nothing(generator):
    draws = (
        generator.standard_cauchy,
        lambda rows: generator.integers(4, size=rows),
        lambda rows: (generator.random(rows) < 0.03).astype(str),
    )
    pairs = itlviz.survey({f"{index}": draws[index % 3](200) for index in range(36)})
    assert_size([pair.uncorrected_p_value for pair in pairs])
    assert min(pair.p_value for pair in pairs) > 0.01


def test_a_common_cause_is_held_fixed(generator):
    cause = generator.normal(size=400)
    columns = {f"{index}": cause ** (1 + index % 2) + generator.normal(size=400) for index in range(12)}
    columns["linked"] = columns["0"] + 2 * generator.normal(size=400)
    pairs = itlviz.survey({**columns, "cause": cause}, given=["cause"])
    first, *rest = sorted(pairs, key=lambda pair: pair.p_value)
    assert (first.columns, first.p_value < 0.01) == (("0", "linked"), True)
    assert_size([pair.uncorrected_p_value for pair in rest])


def test_a_survey_ranks_pairs_on_their_own_rows(generator):
    x, noise, idle = generator.normal(size=(3, 600))
    curve = np.where(np.arange(600) < 100, np.nan, x**2 + 0.3 * noise)
    pairs = itlviz.survey({"x": x, "idle": idle, "curve": curve, "line": x + generator.normal(size=600)})
    assert [(pair.columns, pair.rows, pair.missed_by_correlation) for pair in pairs[:2]] == [
        (("x", "curve"), 500, True),
        (("x", "line"), 600, False),
    ]
    assert pairs[0].information == itlviz.mutual_information(x[100:], curve[100:])
    assert pairs[0].pearson == pytest.approx(np.corrcoef(x[100:], curve[100:])[0, 1])
    assert [pair.p_value > 0.05 for pair in pairs] == [False] * 3 + [True] * 3


@pytest.mark.parametrize("as_classes", [False, True])
def test_select_k_best_keeps_the_telling_features(as_classes, generator):
    features = generator.normal(size=(500, 12))
    target = np.abs(features[:, 2]) + 0.6 * features[:, 7] + 0.2 * generator.normal(size=500)
    selector = SelectKBest(itlviz.mutual_information_scores, k=2)
    selector.fit(features, np.where(target > 0.8, "high", "low") if as_classes else target)
    assert selector.get_support(indices=True).tolist() == [2, 7]
    assert selector.pvalues_[[2, 7]].max() < 1e-6


@pytest.mark.parametrize("groups", [None, [range(8), range(8, 16)]])
def test_columns_depend_on_their_own_copy(groups, generator):
    x = generator.normal(size=(100, 8))
    assert itlviz.independence_test(np.hstack([x, x]), groups=groups).p_value == 1 / 200


def test_three_variables_can_depend_only_jointly(generator):
    a, b = generator.integers(2, size=(2, 100))
    assert itlviz.independence_test(np.column_stack([a, b, a ^ b])).p_value == 1 / 200


@pytest.mark.parametrize("sigma", [None, 0.5])
def test_the_test_takes_labels(sigma, generator):
    y = generator.normal(size=(150, 2))
    inside = np.where(np.hypot(*y.T) < 1, "in", "out")
    test = itlviz.independence_test(y, sigma, "ed", labels=inside)
    assert test.p_value == 1 / 200
    if sigma:
        assert test.statistic == pytest.approx(itlviz.quadratic_mi(y, sigma, "ed", labels=inside).value)


def test_the_test_keeps_its_size(generator):
    tests = (
        itlviz.independence_test(generator.standard_cauchy((30, 3)), None, "cs", 19, generator, series=False)
        for _ in range(200)
    )
    assert_size([test.p_value for test in tests])


def test_series_keep_the_size_and_the_power(generator):
    def walks():
        return lfilter([1], [1, -0.98], generator.normal(size=(150, 2)), axis=0)

    def p_value(y):
        return itlviz.independence_test(y, permutations=19, random_state=generator, series=True).p_value

    assert_size([p_value(walks()) for _ in range(150)])
    assert np.mean([p_value(walks() @ [[1, 1], [0, 1]]) <= 0.05 for _ in range(20)]) > 0.7
    with pytest.warns(UserWarning, match="series=True"):
        assert "series=True" in itlviz.independence_test(walks()).note
    assert itlviz.survey(dict(zip("ab", walks().T, strict=True)))[0].is_serial
    assert itlviz.independence_test(generator.normal(size=(150, 2))).note == ""
