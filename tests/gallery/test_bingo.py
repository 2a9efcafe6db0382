import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import bernoulli

from itlviz.experiments.gallery.bingo import binary_gain
from tests.gallery.tables import finished, last_sheet, uploaded


def test_one_node_finds_front_and_back_vowels():
    runs = [finished("bingo", seed=seed)[1] for seed in range(500, 510)]
    assert sum(run["Agree with labels, %: BINGO"] > 95 for run in runs) >= 9
    assert runs[0]["Agree with labels, %: PCA"] < 85


def test_two_nodes_give_four_blobs_a_code_each():
    scores = finished("bingo", data="blobs")[1]
    assert scores["Agree with labels, %: BINGO"] > 99
    assert scores["Bits in the code: BINGO"] == pytest.approx(2, abs=0.01)


def test_given_pitch_the_node_sorts_the_speakers():
    state, scores = finished("bingo", data="pitch")
    assert scores["Agree with labels, %: BINGO"] < scores["Agree with labels, %: PCA"]
    pitch = state.problem.sample.points[:, 3]
    assert abs(np.corrcoef(pitch, state.learnt.reading.outputs[:, 0])[0, 1]) > 0.8


def test_the_rule_is_the_gradient_of_the_gain_where_the_answers_are_balanced():
    half = np.random.default_rng(0).normal(0, 2, 6)
    nets = np.r_[half, -half]

    def gain(nets):
        return bernoulli.entropy(expit(nets).mean()) - bernoulli.entropy(expit(nets)).mean()

    estimate = binary_gain(nets[:, None], None, 1.0)
    assert estimate.value == pytest.approx(gain(nets) / np.log(2))
    assert estimate.gradient[:, 0] == pytest.approx(approx_fprime(nets, gain), abs=1e-6)


def test_a_table_is_split_at_its_gap(api):
    rng, sides = np.random.default_rng(0), np.arange(300) % 2
    settings = uploaded(api, wide=rng.normal(0, 1e5, 300), split=rng.normal(sides, 0.1))
    assert api.frame("bingo", settings=settings)["score"]["rows"][1][0] == "Close calls"
    codes = [int(row["code"]) for row in last_sheet(api, "bingo", "rows", settings)]
    assert np.mean(codes == sides) in (0, 1)
