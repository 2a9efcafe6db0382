import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from itlviz.criteria import choose_sigma, shannon_entropy
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run
from tests.gallery.tables import finished, last_sheet, uploaded

LIKELIHOOD, RULE = "Held-out surprise: likelihood", "Held-out surprise: rule"


def test_likelihood_resolves_stripes_that_the_rule_smears():
    runs = [finished("kernel-size", seed=seed)[1] for seed in range(500, 510)]
    assert sum(run[LIKELIHOOD] < run[RULE] - 0.5 for run in runs) >= 9


def test_the_run_descends_to_the_most_likely_widths():
    end = Run(find_experiment("kernel-size"), {}).to_end()
    known, widths = end.state.problem.known, end.state.learnt
    assert (np.diff(end.curves["criterion"]) < 1e-9).all()
    assert widths.sigma == pytest.approx(choose_sigma(known, "ml"), rel=0.1)
    assert widths.entropy == pytest.approx(shannon_entropy(known, widths.sigma).value)


def test_a_full_step_and_its_score_match_the_formulas():
    moment = Run(find_experiment("kernel-size"), {"pace": 1, "first": 0.5}).at(1)
    problem, sigma = moment.state.problem, moment.state.learnt.sigma
    gaps = problem.known[:, None] - problem.known
    logs = norm.logpdf(gaps, scale=0.5).sum(axis=2)
    np.fill_diagonal(logs, -np.inf)
    assert sigma**2 == pytest.approx(np.einsum("ij,ijk->k", softmax(logs, axis=1), gaps**2) / len(gaps), 1e-3)
    held = logsumexp(norm.logpdf(problem.held[:, None] - problem.known, scale=sigma).sum(axis=2), axis=1)
    assert moment.curves[LIKELIHOOD][-1] == pytest.approx(np.log(len(gaps)) - held.mean(), 1e-4)


def test_one_wild_row_makes_it_lose():
    scores = finished("kernel-size", data="wild")[1]
    assert scores[LIKELIHOOD] > scores[RULE] + 0.3


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"data": "rounded"}, "values repeat"),
        ({"leave_one_out": False}, "explains itself"),
        ({"data": "rounded", "floor": True}, "Finished"),
    ],
)
def test_a_collapse_pauses_with_its_cause_and_the_floor_prevents_it(settings, why):
    run = Run(find_experiment("kernel-size"), settings)
    assert why in run.halt(run.to_end())


@pytest.mark.parametrize("scales", [[1e-6], [1, 1e4], [1, 10, 100]])
def test_widths_come_back_in_the_columns_own_units(api, scales):
    values = np.random.default_rng(0).normal(5, scales, (300, len(scales)))
    settings = uploaded(api, **dict(zip("abc", values.T, strict=False)))
    assert api.frame("kernel-size", settings=settings)["panels"]["density"]["x"]["label"] == "a"
    widths = [float(row["sigma by likelihood"]) for row in last_sheet(api, "kernel-size", "widths", settings)]
    assert all(0.15 < width / scale < 0.8 for width, scale in zip(widths, scales, strict=True))
