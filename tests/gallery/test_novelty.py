import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from itlviz.experiments import find_experiment
from tests.api import marks
from tests.gallery.tables import finished, last_sheet, uploaded


def test_the_filter_finds_the_rule_that_pca_misses():
    runs = [finished("novelty", seed=seed)[1] for seed in range(500, 510)]
    assert sum(run["Degrees off the rule: entropy"] < 2 for run in runs) >= 9
    assert sum(run["Area under ROC: entropy"] > 0.99 for run in runs) >= 9
    assert np.median([run["Area under ROC: PCA"] for run in runs]) < 0.7


def test_novelties_that_obey_the_rule_escape_it():
    state, scores = finished("novelty", data="within")
    assert scores["Area under ROC: entropy"] < 0.65 < 0.8 < scores["Area under ROC: Mahal."]
    points = state.problem.sample.points
    centred = points - points.mean(axis=0)
    distances = np.einsum("ij,jk,ik->i", centred, np.linalg.inv(np.cov(points.T)), centred)
    assert scores["Area under ROC: Mahal."] == pytest.approx(roc_auc_score(state.problem.novel, distances))


def test_every_row_of_a_long_table_is_scored_whatever_its_units(api):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 6000))
    odd = np.arange(6000) % 20 == 0
    total = np.where(np.arange(6000) == 1, np.nan, a + b + 0.03 * noise + 2 * odd)
    settings = uploaded(api, a=1e9 + a, b=1e-9 * b, total=total, kind=np.where(odd, "odd", "plain"))
    notes = " ".join(api.frame("novelty", settings={**settings, "labelled": True})["notes"])
    assert "1 of 6,000 rows left out" in notes
    assert "2,000 rows drawn at random from 5,999" in notes
    assert "rarest class, odd" in notes
    rows = last_sheet(api, "novelty", "rows", settings)
    assert len(rows) == 5999
    assert np.mean([int(row["flagged"]) == odd[int(row["row"]) - 2] for row in rows]) > 0.99


@pytest.mark.parametrize(("count", "column"), [(300, "a"), (300, "apart"), (6000, "apart")])
def test_one_wild_value_is_flagged_first_and_drawn_whichever_column_holds_it(api, count, column):
    a, b, apart, noise = np.random.default_rng(1).normal(size=(4, count))
    columns = {"a": 50 + a, "b": b, "total": a + b + 0.1 * noise, "apart": 50 + apart}
    columns[column][123] *= 10
    settings = uploaded(api, **columns)
    exported = last_sheet(api, "novelty", "rows", settings)
    wild = exported[123]["row"]
    assert [row["row"] for row in exported if row["flagged"] == "1"] == [wild]
    for step in (0, find_experiment("novelty").steps):
        frame = api.frame("novelty", settings=settings, step=step)
        assert frame["details"]["rows"][1][::2] == [wild, "far from the rest"]
        assert frame["details"]["title"].endswith(f"of {count:,} rows flagged")
        assert frame["panels"]["filter"]["beyond"] == 1
        assert (
            sum(
                int(wild) in mark["rows"]
                for mark in marks(frame, "Points", "filter")
                if mark["rows"] is not None
            )
            == 1
        )


@pytest.mark.parametrize(
    ("rows", "choice", "message"),
    [
        (5, {}, "12 are needed"),
        (40, {"columns": "a"}, "at least 2 columns"),
        (40, {"columns": "a\nz"}, "no column"),
        (40, {"labels": "c", "labelled": True}, "2 to 12 classes"),
    ],
)
def test_an_unusable_choice_is_refused_beside_its_control(api, rows, choice, message):
    a, b, c = np.random.default_rng(0).normal(size=(3, rows))
    response = api.ask("novelty", settings={**uploaded(api, a=a, b=b, c=c), **choice})
    assert response.status_code == 400
    assert message in response.text
    assert response.json["setting"] == next(iter(choice), "columns")
