import numpy as np
import pytest
from scipy.spatial.distance import cosine, sqeuclidean
from scipy.special import softmax
from scipy.stats import entropy

from itlviz.criteria.discrete import gibbs
from itlviz.experiments.gallery.simplex import CORNERS, EXPERIMENT, MEASURES, measured, nearest_distribution
from itlviz.experiments.shared.edits import Change, Drag
from itlviz.experiments.shared.run import Run
from tests.criteria.test_every_criterion import finite_differences

P, Q = np.array([0.6, 0.3, 0.1]), np.array([0.2, 0.1, 0.7])


def last_p(edits=(), **settings):
    return Run(EXPERIMENT, settings, edits).to_end().state.learnt.path[-1]


def drag(odds, step=0, **more):
    return Drag(step=step, index=0, position=tuple(odds @ CORNERS), **more)


def test_p_climbs_to_even_odds():
    assert sum(np.abs(last_p(seed=seed) - 1 / 3).max() < 0.01 for seed in range(100, 110)) >= 9


def test_p_falls_to_its_likeliest_outcome():
    assert last_p(preset="certain") == pytest.approx([1, 0, 0], abs=1e-3)


@pytest.mark.parametrize("measure", ["cs", "ed", "kl"])
def test_each_divergence_leads_p_to_a_dragged_q(measure):
    assert last_p([drag(Q, layer=1)], measure=measure, goal="min") == pytest.approx(Q, abs=0.07)


def test_an_order_near_zero_loses_to_least_squares():
    curves = Run(EXPERIMENT, {"preset": "flat"}).to_end().curves
    assert curves["Distance to even odds: p"][-1] > 0.3
    assert curves["Distance to even odds: Least squares"][-1] < 0.01


def test_a_held_point_stays_and_other_edits_leave_the_walk_alone():
    assert last_p([drag(P, 20, held=True)]) == pytest.approx(P)
    edited = Run(EXPERIMENT, {}, [drag(Q, 20, layer=1), Change(step=20, values={"alpha": 3})]).at(20)
    assert edited.state.learnt.path == pytest.approx(Run(EXPERIMENT, {}).at(20).state.learnt.path)


def test_a_point_outside_goes_to_the_nearest_edge_or_corner():
    outside = np.array([[0.7, 0.5, -0.2], [1e30, 0, -1e30]])
    assert nearest_distribution(outside) == pytest.approx(np.array([[0.6, 0.4, 0], [1, 0, 0]]), abs=3e-4)


def test_the_values_are_scipy_s():
    expected = {
        "renyi": -np.log(np.linalg.norm(P, 3) ** 1.5),
        "shannon": entropy(P),
        "norm": np.linalg.norm(P, 3),
        "cs": -2 * np.log(1 - cosine(P, Q)),
        "ed": sqeuclidean(P, Q),
        "kl": entropy(P, Q),
    }
    assert {measure: measured(measure, P, Q, 3)[0] for measure in MEASURES} == pytest.approx(expected)
    assert measured("renyi", P, Q, 1 + 1e-6)[0] == pytest.approx(entropy(P), abs=1e-5)
    assert gibbs(P, 0.3) == pytest.approx(softmax(-P / 0.3))


@pytest.mark.parametrize("alpha", [0.3, 2, 20])
@pytest.mark.parametrize("measure", MEASURES)
def test_gradients_match_finite_differences(measure, alpha):
    numeric = finite_differences(lambda p: measured(measure, p, Q, alpha)[0], P)
    assert measured(measure, P, Q, alpha)[1] == pytest.approx(numeric, abs=1e-6)
