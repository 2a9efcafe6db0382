"""The page through its routes and callbacks."""

import csv
import io
import tracemalloc
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.networks.tasks import TASKS
from itlviz.learning.mappers import ACTIVATIONS
from itlviz.web.pages.callbacks import TablesRequest
from tests.api import components, marks
from tests.gallery.tables import uploaded as with_columns
from tests.tables.files import npy

PRESETS = [(task, data) for task in TASKS for data in TASKS[task].presets]


def table(rows=90):
    rng = np.random.default_rng(0)
    kind = np.arange(rows) % 3
    size, mass = rng.normal(5e6 + 1e5 * kind, 1e4), rng.normal(0, 1e-3, rows)
    columns = (
        size,
        np.where(np.arange(rows) == 7, np.nan, mass),
        np.array(["@a", "b", "-c"])[kind],
        size / 1e3 + 9e3 * mass,
    )
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join(["=1+1,mass,kind,price", *lines]).encode()


@pytest.fixture(scope="module")
def uploaded(api):
    return {"data": "table", "table": api.upload(table())}


def sheet(api, name, **request):
    while (
        response := api.post("/api/sheets", json={"experiment": "networks", "sheet": name, **request})
    ).status_code == 202:
        pass
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))


@pytest.mark.parametrize(("task", "data"), PRESETS)
def test_every_preset_draws_and_its_link_brings_it_back(api, task, data):
    frame = api.frame("networks", settings={"task": task, "data": data, "starts": 1}, step=2)
    assert {name for row in frame["layout"] for name in row.split()} == set(frame["panels"])
    assert marks(frame, "Links", "network")
    assert bool(marks(frame, "Arrows", "outputs")) == bool(frame["score"]) == (data != "paint")
    assert vars(NetworkSettings.from_query(urlencode(frame["linked"]))[0]) == frame["settings"]
    assert set(frame["linked"]) <= {"switch", "task", "data", "starts"}


@pytest.mark.parametrize(
    ("task", "mapper", "criterion"),
    [
        (name, mapper, criterion)
        for name, task in TASKS.items()
        for mapper in task.mappers
        for criterion in task.criteria
    ],
)
def test_every_criterion_improves_through_every_mapper(api, task, mapper, criterion):
    chosen = {
        "task": task,
        "mapper": mapper,
        "criterion": criterion,
        "n": 80,
        "starts": 1,
        "anneal": 1,
        "rate": 0.003,
    }
    reply = api.reply("networks", settings=chosen, step=5)
    (frame,) = reply["frames"]
    values = reply["curves"][frame["charts"][1]["curves"][0]["key"]]
    if (task, mapper, criterion[:3]) == ("regression", "linear", "qmi"):
        # A line in one input has only a scale and a shift to learn, and QMI is blind to both.
        assert values[-1] == pytest.approx(values[0])
    else:
        assert (values[-1] > values[0]) == ("maximised" in frame["formulas"][0]["numbers"])


def test_the_page_offers_only_what_suits_the_task(api):
    page, _ = api.callbacks.open_page("/networks", "?data=vowels&criterion=mee&layers=99")
    widgets = {
        node.id["setting"]: node for node in components(page) if isinstance(getattr(node, "id", 0), dict)
    }
    assert [option["value"] for option in widgets["criterion"].options] == ["least-shannon", "friedman-tukey"]
    spec = next(node.data for node in components(page) if getattr(node, "id", "") == "spec")
    assert (spec["settings"]["switch"], set(spec["problems"])) == (1, {"criterion", "layers"})
    assert api.ask("networks", settings={"task": "pursuit", "data": "wave"}).json["setting"] == "data"


def test_the_callback_lists_a_tables_columns_for_inputs_and_target(api, uploaded):
    asked = TablesRequest(experiment="networks", ids={"table": uploaded["table"]})
    (options,) = api.callbacks.offer_columns(asked, [{"setting": name} for name in ("inputs", "target")])
    assert options == [["=1+1", "mass", "kind", "price"]] * 2


@pytest.mark.parametrize("task", TASKS)
def test_a_table_works_in_every_task(api, uploaded, task):
    frame = api.frame("networks", settings={**uploaded, "task": task, "starts": 2}, step=3)
    assert frame["score"]
    assert not frame["tools"]
    assert any("1 of 90 rows left out" in note for note in frame["notes"]) == (task != "prediction")


def test_a_table_is_learnt_in_its_own_units(api, uploaded):
    frame = api.frame("networks", settings=uploaded, step=300)
    assert frame["chosen"] == {"inputs": "=1+1\nmass\nprice", "target": "kind"}
    assert float(frame["score"]["rows"][1][2]) > 95
    assert 5e6 < frame["panels"]["inputs"]["x"]["offset"] < 5.2e6


@pytest.mark.parametrize(
    ("chosen", "setting", "message"),
    [
        ({"target": "colour"}, "target", "no column"),
        ({"task": "identification", "inputs": "mass\n=1+1", "taps": 40}, "inputs", "limit of 64"),
    ],
)
def test_a_bad_choice_of_columns_is_refused_beside_its_control(api, uploaded, chosen, setting, message):
    refusal = api.ask("networks", settings={**uploaded, **chosen}).json
    assert refusal["setting"] == setting
    assert message in refusal["message"]


def test_subsampling_and_imposed_batches_are_announced(api):
    rows = np.random.default_rng(0).normal(size=(100_500, 3)).round(3)
    buffer = io.BytesIO()
    np.save(buffer, rows)
    chosen = {
        "task": "infomax",
        "criterion": "qmi-ed",
        "data": "table",
        "table": api.upload(buffer.getvalue()),
    }
    notes = " ".join(api.frame("networks", settings=chosen, step=1)["notes"])
    for fact in ("100,000 of 100,500 rows", "800 of 75,000 training rows", "takes 512 rows"):
        assert fact in notes


@pytest.mark.parametrize(
    "chosen",
    [
        {"task": "regression"},
        {"task": "regression", "criterion": "qmi-cs"},
        {"task": "features"},
        {"task": "pursuit", "mapper": "mlp"},
    ],
)
def test_the_downloaded_weights_give_the_downloaded_outputs(api, uploaded, chosen):
    request = {"settings": {**uploaded, **chosen, "starts": 1}, "step": 5}
    weights, outputs = sheet(api, "weights", **request), sheet(api, "outputs", **request)
    for method in {row["trained by"] for row in weights}:
        own = [row for row in weights if row["trained by"] == method]
        signals = {
            row["from"]: np.array([float(each[row["from"]]) for each in outputs])
            for row in own
            if row["from"] in outputs[0]
        }
        for layer in dict.fromkeys(row["layer"] for row in own):
            nets = {}
            for row in (row for row in own if row["layer"] == layer):
                unit, apply = f"unit {row['unit']}", ACTIVATIONS[row["activation"]].apply
                nets[unit] = nets.get(unit, 0) + float(row["weight"]) * {**signals, "bias": 1}[row["from"]]
            signals = {unit: apply(net) for unit, net in nets.items()}
        expected = [
            [float(row[name]) for row in outputs] for name in outputs[0] if name.endswith(f"({method})")
        ]
        np.testing.assert_allclose(list(signals.values()), expected, rtol=1e-6, atol=1e-6)


def test_a_users_text_stays_text_in_a_sheet(api, uploaded):
    outputs = sheet(api, "outputs", settings=uploaded)
    assert float(outputs[0]["'=1+1"]) > 4e6
    assert {row["kind"] for row in outputs} == {"'@a", "b", "'-c"}
    assert [row["row"] for row in outputs[6:8]] == ["8", "10"]
    assert sheet(api, "weights", settings=uploaded)[0]["from"] == "'=1+1"


def test_a_signed_class_stays_a_number_in_a_sheet(api):
    rows = sheet(api, "outputs", settings=with_columns(api, **{"-1+1": np.sin(range(60))}, kind=[-1, 1] * 30))
    assert {row["kind"] for row in rows} == {"-1", "1"}
    assert "'-1+1" in rows[0]


def test_pursuit_gives_up_its_colours_for_a_chosen_input(api):
    chosen = {
        **with_columns(api, x=np.sin(range(60)), y=np.cos(range(60)), grade=[1, 2, 3] * 20),
        "starts": 1,
    }
    chosen["task"] = "pursuit"
    assert api.frame("networks", settings=chosen)["chosen"]["target"] == "grade"
    every = {"inputs": "x\ny\ngrade"}
    assert api.frame("networks", settings=chosen | every)["chosen"] == {**every, "target": ""}


def test_pursuit_is_not_drawn_to_a_column_of_years(api):
    columns = {"year": [2007, 2008, 2009] * 20, "x": np.sin(range(60)), "y": np.cos(range(60))}
    frame = api.frame("networks", settings={**with_columns(api, **columns), "task": "pursuit", "starts": 1})
    assert frame["chosen"]["inputs"] == "x\ny"
    assert "Left out for having few distinct values: year." in frame["notes"]


def test_a_target_with_a_ceiling_still_has_classes(api):
    x = np.sin(range(200))
    rows = sheet(api, "outputs", settings=with_columns(api, x=x, score=x.clip(max=-0.8)))
    assert [row["score"] for row in rows] == np.where(x < -0.8, "low", "high").tolist()


@pytest.mark.parametrize(("task", "inputs"), [("identification", "u"), ("prediction", "y")])
def test_a_series_time_is_neither_input_nor_target(api, task, inputs):
    time = np.arange(60) / 10
    chosen = with_columns(api, u=np.sin(7 * time), y=np.cos(5 * time), time=time)
    assert api.frame("networks", settings={**chosen, "task": task})["chosen"] == {
        "inputs": inputs,
        "target": "y",
    }


def test_a_long_series_is_cut_before_its_delay_line(api):
    long = {"data": "table", "table": api.upload(npy(np.sin(np.arange(1_000_000.0))))}
    tracemalloc.start()
    frame = api.frame("networks", settings={**long, "task": "prediction", "taps": 32, "batch": 100})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "Using the first 100,000 of 1,000,000 rows." in frame["notes"]
    assert peak < 1_000_000 * 32 * 8


def test_the_curves_sheet_has_what_the_charts_show(api):
    rows, curves = sheet(api, "curves", step=4), api.reply("networks", step=4)["curves"]
    assert {name: [float(row[name]) for row in rows] for name in curves} == {
        name: list(values) for name, values in curves.items()
    }
    assert api.post("/api/sheets", json={"experiment": "particles", "sheet": "weights"}).status_code == 400


def test_painting_adds_classes_and_erasing_removes_them(api):
    def stroke(ink, x):
        return {"kind": "add", "step": 0, "ink": ink, "points": [[x + k / 50, k / 20] for k in range(12)]}

    def frame(*edits, step=0):
        return api.frame("networks", settings={"data": "paint"}, edits=list(edits), step=step)

    assert "add points" in frame()["halt"]
    assert "only one class" in frame(stroke(2, -1))["halt"]
    assert frame(stroke(2, -1), stroke(0, 1), step=60)["score"]["rows"][1][1:] == ["100.0", "100.0"]
    erase = {"kind": "erase", "step": 0, "points": [[1, 0]], "radius": 1}
    assert "only one class" in frame(stroke(2, -1), stroke(0, 1), erase)["halt"]


def test_a_diverging_run_pauses_at_its_last_finite_step(api):
    reply = api.reply("networks", settings={"data": "line", "optimiser": "descent", "rate": 50}, step=40)
    assert "MSE network, a weight grew" in reply["frames"][0]["halt"]
    assert all(np.isfinite(values).all() for values in reply["curves"].values())


def test_a_change_lets_a_finished_run_go_on(api):
    change = {"kind": "change", "step": 10, "values": {"sigma": 0.2}}
    halts = [
        api.frame("networks", settings={"steps": 10}, edits=edits, step=step)["halt"]
        for edits, step in (([], 10), ([change], 10), ([change], 20))
    ]
    assert halts == ["Finished.", "", "Finished."]


@settings(max_examples=80)
@given(st.sampled_from(PRESETS), st.data())
def test_any_settings_give_a_frame_or_a_refusal(api, preset, data):
    task = TASKS[preset[0]]
    options = {
        "mapper": task.mappers,
        "criterion": task.criteria,
        "optimiser": ["descent", "momentum", "adam"],
        "layers": ["1relu", "1relu-1relu-1relu", "3linear", "32sigmoid-2"],
        "rate": [1e-4, 1, 100],
        "sigma": [0.01, 3],
        "batch": [4, "full"],
        "held_out": [0, 0.5, 0.9],
        "outputs": [1, 2, 3],
        "taps": [1, 64],
        "n": [20, 60],
        "starts": [1, 2],
    }
    chosen = {name: data.draw(st.sampled_from(values), label=name) for name, values in options.items()}
    points = st.lists(st.tuples(*[st.sampled_from([-1000, 0, 1])] * 2), min_size=1, max_size=8)
    edits = [{"kind": "add", "step": step, "ink": step, "points": data.draw(points)} for step in (0, 1)]
    request = {
        "settings": {"task": preset[0], "data": preset[1], "steps": 10, **chosen},
        "edits": edits,
        "step": 7,
    }
    frame = api.frame("networks", **request)
    assert frame["score"] or frame["halt"]


def scores_shown(frame):
    return {name: values for name, *values in frame["score"]["rows"]}


def test_a_rare_class_is_trained_on_scored_and_set_against_guessing(api):
    rare = np.arange(8000) % 2000 == 3
    a, b = np.random.default_rng(0).normal(size=(2, 8000))
    settings = with_columns(api, a=a + 20 * rare, b=b, kind=np.where(rare, "fraud", "ok"))
    settings |= {"criterion": "qmi-ed", "mapper": "linear"}
    frauds = [row for row in sheet(api, "outputs", settings=settings, step=30) if row["kind"] == "fraud"]
    assert sorted(row["part"] for row in frauds) == ["held out", *["training"] * 3]
    assert {row["predicted class"] for row in frauds} == {"fraud"}
    frame = api.frame("networks", settings=settings, step=30)
    across, scores = frame["panels"]["inputs"]["x"], scores_shown(frame)
    assert across["high"] > 10
    assert scores["QMI, on “fraud” alone"] == ["100.0", "100.0"]
    assert float(scores["Always “ok”"][1]) > 99


def test_a_table_s_regression_is_set_against_least_squares(api):
    x, y, noise = np.random.default_rng(0).normal(size=(3, 80))
    price = 500 + 30 * x - 20 * y + 5 * noise
    settings = with_columns(api, x=x, y=y, price=price) | {"task": "regression", "held_out": 0}
    misses = LinearRegression().fit(np.c_[x, y], price).predict(np.c_[x, y]) - price
    shown = scores_shown(api.frame("networks", settings=settings))["Linear fit"][0]
    assert float(shown) == pytest.approx(misses.std(), rel=0.005)
