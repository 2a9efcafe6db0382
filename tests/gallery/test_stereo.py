import numpy as np
import pytest
from scipy.special import logsumexp

from itlviz.experiments.gallery.stereo import DISPARITIES, DOTS, EXPERIMENT, WIDTH, random_patches
from itlviz.experiments.shared.run import Run
from itlviz.learning.competition import UnitNodes, quietest_energy
from tests.criteria.test_every_criterion import finite_differences


def accuracies(**settings):
    curves = Run(EXPERIMENT, settings).to_end().curves
    return curves["Held-out accuracy, %: Nodes"], curves["Held-out accuracy, %: PCA"]


def test_the_nodes_gradually_find_every_disparity_and_pca_does_not():
    runs = [accuracies(seed=seed) for seed in range(100, 110)]
    assert sum(nodes[-1] > 90 for nodes, _ in runs) >= 9
    assert all(nodes[5] < 60 and pca[-1] < 45 for nodes, pca in runs)


def test_a_weak_contest_fails():
    assert accuracies(preset="weak")[0][-1] < 50


def test_the_depth_map_shows_the_pyramid():
    end = Run(EXPERIMENT, {}).to_end().state
    seen = end.problem.seen_by(end.learnt.weights.reshape(5, -1))
    assert np.mean(seen == end.problem.depths[:, DOTS // 2 :][:, :WIDTH]) > 0.8


def test_the_right_eye_is_the_left_shifted_by_the_disparity():
    for dots, depth in zip(*random_patches(10, 0.0, np.random.default_rng(0)), strict=True):
        assert dots[DOTS:][2:-2] == pytest.approx(np.roll(dots[:DOTS], DISPARITIES[depth])[2:-2])


@pytest.mark.parametrize("tolerance", [0.01, 0.3, 2.0])
def test_the_pull_is_the_gradient_of_a_mixture_s_negative_log_likelihood(tolerance):
    rng, mapper = np.random.default_rng(0), UnitNodes(4, 3)
    inputs, weights = rng.normal(size=(20, 4)), mapper.initial(rng)

    def energy(flat):
        squares = (inputs @ flat.reshape(3, 4).T) ** 2
        return -(tolerance**2) * logsumexp(-squares / (2 * tolerance**2), axis=1, b=1 / 3).mean()

    outputs, backward = mapper.forward(weights, inputs)
    estimate = quietest_energy(outputs, None, tolerance)
    assert np.linalg.norm(weights.reshape(3, 4), axis=1) == pytest.approx(1)
    assert estimate.value == pytest.approx(energy(weights))
    assert backward(estimate.gradient) == pytest.approx(finite_differences(energy, weights), abs=1e-6)
