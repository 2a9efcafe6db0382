import numpy as np
import pytest

from itlviz.experiments.gallery.pose import EXPERIMENT, SIDE, angle_error, rectangles
from itlviz.experiments.shared.run import Run


def errors(**settings):
    end = Run(EXPERIMENT, settings).to_end()
    return EXPERIMENT.compare(end.state, end.settings)[0].by_method


@pytest.mark.parametrize("seed", range(10))
def test_qmi_finds_the_angle_where_pca_finds_the_lighting(seed):
    found = errors(seed=seed)
    assert found["QMI"] < 4
    assert found["PCA"] > 30
    assert found["Least squares"] < 4


def test_pca_wins_in_even_light():
    found = errors(lighting="even")
    assert found["PCA"] < found["QMI"] < 4


@pytest.mark.parametrize("degrees", [0, 30, 100, 165])
def test_a_rectangles_long_axis_lies_at_its_angle(degrees):
    pixels = rectangles(np.radians([degrees]), 0, 0, np.random.default_rng(0))[0]
    inertia = np.cov(np.indices((SIDE, SIDE)).reshape(2, -1), aweights=pixels - pixels.min())
    x, y = np.linalg.eigh(inertia)[1][:, -1]
    assert angle_error(np.arctan2([y], [x]), np.radians([degrees])) < 1


def test_half_a_turn_is_no_error():
    assert angle_error(np.radians([-89, 180, 40]), np.radians([89, 0, 50])) == pytest.approx(4)
