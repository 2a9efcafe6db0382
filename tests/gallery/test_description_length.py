import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy.stats import norm

from itlviz.experiments.gallery.description_length import EXPERIMENT, PRECISION
from itlviz.experiments.shared.edits import Change
from itlviz.experiments.shared.run import Run


def last_fits(edits=(), **settings):
    return Run(EXPERIMENT, settings, edits).to_end().state.learnt


def mdl_wins(**settings):
    fits = last_fits(**settings)
    return fits.held_out_error[fits.chosen["MDL"]] < fits.held_out_error[fits.chosen["Least squares"]]


def test_the_shortest_message_predicts_better_than_the_closest_fit():
    assert sum(mdl_wins(seed=seed) for seed in range(100, 110)) >= 9


def test_it_loses_faint_detail():
    assert not any(mdl_wins(preset="faint", seed=seed) for seed in range(100, 103))


@pytest.mark.parametrize(("curve", "degree"), [("flat", 0), ("cubic", 3)])
def test_it_finds_a_polynomial_s_true_degree(curve, degree):
    chosen = last_fits(curve=curve, n=100).chosen
    assert (chosen["MDL"], chosen["Least squares"]) == (degree, 16)


def test_a_free_model_grows_at_once():
    assert last_fits([Change(step=240, values={"price": 0})]).chosen["MDL"] > last_fits().chosen["MDL"]


def test_the_numbers_are_those_of_separate_fits():
    end = Run(EXPERIMENT, {"highest": 8}).to_end().state
    fits, (x, y), (new_x, new_y) = end.learnt, end.learnt.points.T, end.problem.held_out.T
    left_out = []
    for degree in range(9):
        curve = Polynomial.fit(x, y, degree)
        deviation = np.sqrt(np.sum((y - curve(x)) ** 2) / (len(x) - degree - 1))
        gaussian_bits = len(x) * norm(scale=deviation / PRECISION).entropy() / np.log(2)
        assert fits.residual_bits[degree] == pytest.approx(gaussian_bits, rel=1e-3)
        assert fits.held_out_error[degree] ** 2 == pytest.approx(np.mean((new_y - curve(new_x)) ** 2))
        without = [Polynomial.fit(np.delete(x, i), np.delete(y, i), degree)(x[i]) for i in range(len(x))]
        left_out.append(np.sum((y - without) ** 2))
    assert fits.chosen["Leave one out"] == np.argmin(left_out)
