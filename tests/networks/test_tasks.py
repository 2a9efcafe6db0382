"""What each preset ends on, over several seeds."""

from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

from itlviz.experiments.networks import EXPERIMENT
from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.tasks import TASKS
from itlviz.experiments.shared.run import Run

SEEDS = (21, 22, 23)
# Ten seconds of playback.
MOST_STEPS = 400


def ends(query, seeds=SEEDS):
    for seed in seeds:
        moment = Run(EXPERIMENT, {**dict(parse_qsl(query)), "seed": seed}).to_end()
        assert moment.step <= MOST_STEPS
        assert not moment.state.trouble
        yield moment.state


def held_out(query, seeds=SEEDS):
    """The network's held-out score for each seed, and each rival's."""
    states = list(ends(query, seeds))
    ours = np.array([state.assessment.result.score.held_out for state in states])
    return ours, {
        name: np.array([state.rivals[name].score.held_out for state in states]) for name in states[0].rivals
    }


@pytest.mark.parametrize(
    "query", ["data=heavy-tails", "data=gaussian&criterion=shannon", "data=parabola", "data=clusters"]
)
def test_maximum_entropy_spreads_the_outputs(query):
    assert max(state.assessment.result.score.training for state in ends(f"task=entropy&{query}")) < 0.15


def test_nonlinear_pca_follows_the_arc():
    for state in ends("task=nonlinear-pca"):
        angle = np.arctan2(*state.problem.held.inputs.T)
        assert abs(spearmanr(angle, state.assessment.result.held[:, 0]).statistic) > 0.99
        assert state.assessment.result.score.held_out < state.rivals["PCA"].score.held_out / 2


@pytest.mark.parametrize("criterion", TASKS["infomax"].criteria)
def test_infomax_finds_the_principal_direction_of_a_gaussian(criterion):
    for state in ends(f"task=infomax&criterion={criterion}"):
        assert abs(state.weights @ state.rivals["PCA"].readout.matrix[:, 0]) > 0.99


def test_infomax_gets_more_through_the_noise_than_pca():
    ours, rivals = held_out("task=infomax&data=heavy-tails")
    assert (2 * ours < rivals["PCA"]).all()


@pytest.mark.parametrize(
    "query",
    [
        *(f"task=classify&data={name}" for name in ("pinwheel", "rings", "moons", "spirals")),
        "data=rings&criterion=qmi-ed&batch=64&layers=8relu-4sigmoid",
        "data=hidden-rings",
        "data=hidden-xor",
        "data=hidden-clusters",
        "data=hidden-clusters&criterion=friedman-tukey",
        "data=xor",
    ],
)
def test_classes_are_found_where_the_baselines_fail(query):
    ours, rivals = held_out(query)
    assert min(ours.min(), rivals.pop("Cross-entropy", ours).min()) >= 94
    assert all((ours > scores).all() for scores in rivals.values())


@pytest.mark.parametrize(
    ("query", "factor"),
    [
        *((f"data={name}", 5) for name in ("wave", "line", "channel", "amplifier", "mackey-glass", "tones")),
        ("data=line&noise=outliers&criterion=mee-shannon", 5),
        ("data=wave&noise=cauchy", 2),
        ("data=wave&optimiser=momentum", 3),
        ("data=channel&noise=bimodal", 1.5),
        ("data=channel&criterion=qmi-ed", 3),
    ],
)
def test_information_filtering_beats_mse(query, factor):
    ours, rivals = held_out(query)
    assert (ours < rivals["MSE"]).all()
    assert factor * np.median(ours) < np.median(rivals["MSE"])


def test_pursuit_starts_from_a_view_that_mixes_the_clusters():
    curves = [
        Run(EXPERIMENT, {"task": "pursuit", "seed": seed}).to_end().curves["Accuracy, % (network), held out"]
        for seed in (1, *SEEDS)
    ]
    assert max(curve[0] for curve in curves) < 85
    assert min(curve[-1] for curve in curves) > 95


def test_the_twin_starts_from_the_same_weights():
    state = Run(EXPERIMENT, {"task": "regression"}).at(0).state
    np.testing.assert_array_equal(state.twin.weights, state.progress.weights)


def test_a_linear_mapper_s_twin_is_logistic_regression():
    (state,) = ends("data=overlap&mapper=linear&held_out=0.2&rate=0.1", seeds=[1])
    rows, twin = state.problem.training, state.rivals["Cross-entropy"]
    peer = LogisticRegression(C=np.inf).fit(rows.inputs, rows.labels)
    np.testing.assert_allclose(
        twin.shown[:, 1] - twin.shown[:, 0], peer.decision_function(rows.inputs), atol=0.05
    )
    assert twin.score.training == pytest.approx(100 * peer.score(rows.inputs, rows.labels), abs=0.5)


def test_the_cross_entropy_twin_starts_from_the_same_hidden_layers():
    moment = Run(EXPERIMENT, {}).at(0)
    model, state = Model(moment.state.problem, moment.settings), moment.state
    ours, theirs = model.network.blocks(state.weights), model.twin_network.blocks(state.twin_weights)
    assert [np.array_equal(*pair) for pair in zip(ours, theirs, strict=True)] == [True, True, False]


def test_annealing_lowers_the_entropy_while_the_curve_at_the_final_sigma_rises():
    curves = Run(EXPERIMENT, {"task": "nonlinear-pca"}).to_end().curves
    annealed, final = curves["H₂, training"], curves["H₂, at the final σ"]
    assert annealed[-1] < max(annealed) - 0.1
    assert annealed[-1] == final[-1] > max(final) - 0.01 > final[0] + 0.3


def test_the_doubler_doubles():
    for state in ends("data=doubler"):
        assert np.corrcoef(state.assessment.result.held[:, 0], state.problem.held.desired[:, 0])[0, 1] > 0.98


def test_each_layer_learns_only_in_its_turn():
    run = Run(EXPERIMENT, {"data": "xor", "steps": 20})
    moments = [run.at(step) for step in (0, 9, 10, 20)]
    network = Model(moments[0].state.problem, moments[0].settings).network
    hidden, output = zip(*(network.blocks(moment.state.weights) for moment in moments), strict=True)
    assert [np.array_equal(hidden[k], hidden[k + 1]) for k in (0, 2)] == [False, True]
    assert [np.array_equal(output[k], output[k + 1]) for k in (0, 2)] == [True, False]


@pytest.mark.parametrize(
    ("data", "winner", "sign"),
    [
        ("overlap", "LDA", 1),
        ("few-rows", "LDA", 1),
        ("decoy", "PCA", 1),
        ("band", "PCA", -1),
        ("mild", "MSE", -1),
    ],
)
def test_the_presets_that_lose_do_lose(data, winner, sign):
    ours, rivals = held_out(f"data={data}", seeds=(1, 21, 22, 23, 24))
    margins = sign * (rivals[winner] - ours)
    assert margins[0] > 0
    assert np.median(margins) > 0


def test_the_vowels_are_whole_and_labels_help():
    (state,) = ends("task=features&data=vowels", seeds=[1])
    source = state.problem.source
    assert np.bincount(source.rows.labels).tolist() == [152] * 10
    assert "Peterson and Barney" in source.notes[0]
    assert state.assessment.result.score.held_out > state.rivals["PCA"].score.held_out + 15
