import numpy as np
import pytest

from itlviz.experiments.gallery.log_variance import EXPERIMENT
from itlviz.experiments.shared.edits import Change
from itlviz.experiments.shared.run import Run


def misses(row="Degrees off, at worst", edits=(), **settings):
    curves = Run(EXPERIMENT, settings, edits).to_end().curves
    return curves[f"{row}: Log-variance"][-1], curves[f"{row}: Variance"][-1]


def test_only_the_log_variance_arrives_at_every_scale():
    ends = [misses(seed=seed) for seed in range(100, 110)]
    assert sum(logarithm < 1 and plain > 20 for logarithm, plain in ends) >= 9


def test_the_step_size_suits_plain_descent_at_unit_scale():
    assert misses("Unit inputs")[1] < 1


def test_adam_rescues_plain_descent_even_in_mid_run():
    assert max(misses(preset="adam")) < 1
    assert max(misses(edits=[Change(step=50, values={"optimiser": "adam"})])) < 1


def test_the_log_variance_loses_on_a_thin_cloud():
    curves = Run(EXPERIMENT, {"preset": "thin"}).to_end().curves
    assert curves["Unit inputs: Log-variance"][-50:].mean() > 5 > curves["Unit inputs: Variance"][-50:].max()


def test_the_scale_shifts_the_criterion_and_leaves_the_path_alone():
    runs = Run(EXPERIMENT, {"factor": 100}).at(40).state.learnt["Log-variance"]
    assert runs[0].weights == pytest.approx(runs[2].weights)
    assert np.diff([run.reading.estimate.value for run in runs]) == pytest.approx(np.log(100))


def test_both_rules_end_on_the_smallest_singular_value():
    end = Run(EXPERIMENT, {}).to_end().state
    points = end.problem.points
    least = np.linalg.svd(points, compute_uv=False)[-1] ** 2
    logarithm, plain = (runs[1].reading.estimate.value for runs in end.learnt.values())
    assert logarithm == pytest.approx(np.log(least / (len(points) - 1)) / 2)
    assert plain == pytest.approx(least / len(points), rel=0.01)
