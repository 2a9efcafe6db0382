import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from itlviz.criteria import divergence
from itlviz.learning.memberships import Memberships, cluster_divergence
from itlviz.learning.training import Training
from tests.gallery.tables import finished, last_sheet, uploaded


def test_the_moons_are_told_apart_and_k_means_cuts_across_them():
    runs = [finished("clustering", seed=seed)[1] for seed in range(500, 510)]
    assert sum(run["Agree with labels, %: CS"] > 98 for run in runs) >= 9
    assert max(run["Agree with labels, %: k-means"] for run in runs) < 85


@pytest.mark.parametrize("settings", [{"start": "random"}, {"data": "island"}])
def test_k_means_wins_against_a_random_start_and_beside_an_island(settings):
    state, scores = finished("clustering", **settings)
    assert scores["Agree with labels, %: CS"] < scores["Agree with labels, %: k-means"] - 10
    reference = KMeans(2, n_init=10, random_state=0).fit_predict(state.problem.sample.points)
    assert adjusted_rand_score(reference, state.problem.rivals["k-means"]) > 0.9


def test_two_hard_clusters_have_the_divergence_of_two_samples():
    points, groups = np.random.default_rng(0).normal(size=(30, 2)), (np.arange(30) < 12).astype(int)
    expected = divergence(points[:12], points[12:], 0.4, "cs").value
    assert cluster_divergence(np.eye(2)[groups], points, 0.4).value == pytest.approx(expected)


@pytest.mark.parametrize("clusters", [2, 4])
def test_the_pull_is_the_gradient(clusters):
    rng = np.random.default_rng(0)
    points, logits = rng.normal(size=(9, 3)), rng.normal(size=9 * clusters)
    training = Training(
        mapper=Memberships(), inputs=points, signal=points, objective=cluster_divergence, maximise=True
    )
    slopes = approx_fprime(logits, lambda weights: training.read(weights).reading.estimate.value)
    assert training.read(logits).reading.pull == pytest.approx(slopes, abs=1e-6)


def test_rows_left_out_of_the_sample_get_a_cluster_too(api):
    kinds = np.arange(3000) % 3
    a, b, c = np.random.default_rng(0).normal(np.eye(3)[kinds], 0.1).T
    settings = {**uploaded(api, a=1e6 * a, b=b, c=c, kind=np.array(list("xyz"))[kinds]), "clusters": 3}
    frame = api.frame("clustering", settings=settings)
    assert frame["chosen"]["labels"] == "kind"
    assert "600 rows drawn at random" in frame["notes"][0]
    found = [row["cluster"] for row in last_sheet(api, "clustering", "rows", settings)]
    assert adjusted_rand_score(kinds, found) > 0.97


def test_unequal_clusters_stay_whole_and_codes_are_left_out(api):
    rng, small = np.random.default_rng(0), np.arange(400) < 40
    a, b = rng.normal(8 * small, 1, (2, 400))
    settings = uploaded(api, a=a, b=b, year=rng.choice([2007, 2008], 400), fixed=np.ones(400))
    notes = api.frame("clustering", settings=settings)["notes"]
    assert notes == ["Constant, so left out: fixed.", "Left out for having few distinct values: year."]
    found = [row["cluster"] for row in last_sheet(api, "clustering", "rows", settings)]
    assert adjusted_rand_score(small, found) > 0.95


@pytest.mark.parametrize("name", ["clustering", "bingo", "novelty"])
def test_labels_can_be_switched_on_and_off(api, name):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    settings = uploaded(api, x=x, y=y, kind=np.where(x > 0, "a", "b"))
    on, off = (api.frame(name, settings={**settings, "labelled": use}) for use in (True, False))
    assert (on["chosen"]["labels"], off["chosen"].get("labels")) == ("kind", None)
    assert len(on["score"]["rows"]) == len(off["score"]["rows"]) + 1
