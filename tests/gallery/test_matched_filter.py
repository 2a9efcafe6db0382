import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from itlviz.experiments.gallery.matched_filter import EXPERIMENT, LAST, LENGTH, TEMPLATE, detect, paired
from itlviz.experiments.shared.run import Run


def finish(**settings):
    end = Run(EXPERIMENT, settings).to_end()
    return end.state, EXPERIMENT.compare(end.state, end.settings)[0].by_method


@pytest.mark.parametrize("seed", range(10))
def test_only_qmi_detects_through_a_squaring_channel(seed):
    trial, areas = finish(seed=seed)
    assert areas["QMI"] > 0.98
    assert max(areas["Linear"], areas["Clipped"]) < 0.7
    assert np.abs(trial.problem.arrivals - trial.learnt.sweep[:, 0].argmax()).min() == 0


def test_impulses_defeat_the_linear_filter_unless_it_clips():
    _, areas = finish(channel="impulsive")
    assert areas["Linear"] < 0.8
    assert min(areas["QMI"], areas["Clipped"]) > 0.95


def test_the_linear_filter_wins_in_gaussian_noise():
    _, areas = finish(channel="gaussian")
    assert areas["Linear"] > areas["QMI"] + 0.02


def test_the_areas_and_the_linear_sweep_agree_with_independent_ones():
    trial, areas = finish(channel="gaussian", noise=6.0)
    outputs = np.vstack([trial.learnt.absent, trial.learnt.present])
    truth = np.arange(len(outputs)) >= len(trial.learnt.absent)
    assert list(areas.values()) == pytest.approx([roc_auc_score(truth, column) for column in outputs.T])
    np.testing.assert_allclose(
        trial.learnt.sweep[:, 1], np.correlate(trial.problem.received, TEMPLATE) / LENGTH
    )


def test_the_detector_is_the_cauchy_schwarz_information_at_any_level():
    window = np.random.default_rng(0).normal(TEMPLATE**2)
    first, second = (
        np.exp(-(np.subtract.outer(each, each) ** 2) / (4 * 0.4**2)) for each in paired(window).T
    )
    cross = np.mean(first.mean(axis=0) * second.mean(axis=0))
    expected = np.log(np.mean(first * second) * first.mean() * second.mean() / cross**2)
    assert detect(7 - 30 * window, 0.4)[0] == pytest.approx(expected)


def test_past_the_end_the_template_rests_and_the_tests_go_on():
    evidence = Run(EXPERIMENT, {}).at(EXPERIMENT.steps + 3).state.learnt
    assert len(evidence.sweep) == LAST + 1
    assert len(np.unique(evidence.present[:, 0])) == len(evidence.present) > EXPERIMENT.steps + 3
