import csv
import io
import json
from unittest.mock import Mock

import numpy as np
import pytest

from itlviz import mutual_information
from itlviz.cli import main
from itlviz.data.example_table import example_table
from itlviz.experiments import all_experiments
from itlviz.experiments.shared.settings import Reading
from itlviz.limits import MAX_NETWORK_INPUTS
from itlviz.web.jobs import Pending
from itlviz.web.pages.table.study import Choices
from tests.api import components, text_of
from tests.inputs.test_requests import callback

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, 200).round(4)
SQUARE, NOISE = (X**2 + RNG.normal(0, 0.05, 200)).round(4), RNG.normal(size=200).round(4)
SIDE = np.where(X + RNG.normal(0, 0.3, 200) > 0, "<i>right", "$left$")


def as_file(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


TABLE = as_file({"=noise": NOISE, "<b>x</b>": X, "square": SQUARE, "side": SIDE})
CODED = as_file({"t": np.where(np.arange(200) % 9, X, -200), "square": SQUARE})


def ranked(api, content, **choices):
    """The choices and the server's last word on them, after waiting as the page does."""
    asked = {"table": api.upload(content), **choices}
    while (response := api.post("/api/table/ranking", json=asked)).status_code == 202:
        assert response.json["waiting"]
    return Choices(**asked), response


def downloaded(api, content, **choices):
    asked, response = ranked(api, content, **choices)
    assert response.status_code == 200, response.text
    sheet = api.post("/api/table/ranking.csv", json=asked.model_dump())
    return list(csv.DictReader(io.StringIO(sheet.data.decode("utf-8-sig"))))


def marked(tree, name):
    return [node for node in components(tree) if hasattr(node, f"data-{name}")]


def figure_in(tree):
    (figure,) = (node.figure for node in components(tree) if hasattr(node, "figure"))
    return figure


def edited(api, reading, option, value, **about):
    edit = {"reading": reading, "option": option, "value": value, **about}
    return api.post("/api/table/reading", json=edit).json


def test_the_page_is_in_the_top_bar(api):
    page, links = api.callbacks.open_page("/table", "")
    assert page.id == "table-page"
    assert [link.children for link in links if link.className == "here"] == ["Table"]


def test_the_example_shows_how_it_was_made(api):
    pairs = {(row["column"], row["other column"]): row for row in downloaded(api, example_table())}
    strongest = next(iter(pairs))
    assert strongest == ("temperature (°C)", "electricity (MWh)")
    assert pairs[strongest]["missed by correlation"] == "True"
    assert pairs["temperature (°C)", "ice creams"]["missed by correlation"] == "False"
    related = {pair for pair, row in pairs.items() if float(row["corrected p-value"]) <= 0.05}
    assert {("day", "bus trips"), ("ice creams", "swimmers")} <= related
    assert not any("wind (km/h)" in pair for pair in related)
    held = downloaded(api, example_table(), target="swimmers", given=["temperature (°C)"])
    assert len(held) == 6
    assert all(float(row["corrected p-value"]) > 0.05 for row in held)


def test_the_download_has_the_librarys_numbers_and_no_formula(api):
    rows = downloaded(api, TABLE)
    columns = {"'=noise": NOISE, "<b>x</b>": X, "square": SQUARE, "side": SIDE}
    assert len(rows) == 6
    for row in rows:
        first, second = columns[row["column"]], columns[row["other column"]]
        expected = mutual_information(first, second)
        found = [
            float(row[name]) for name in ("mutual information (nats)", "95% interval from", "95% interval to")
        ]
        assert found == pytest.approx([expected.value, *expected.interval])
        if second is not SIDE:
            assert float(row["Pearson's r"]) == pytest.approx(np.corrcoef(first, second)[0, 1])


@pytest.mark.parametrize("roles", [{}, {"target": "square", "given": ["side"]}])
def test_the_ranking_is_the_commands(api, tmp_path, capsys, roles):
    (path := tmp_path / "table.csv").write_bytes(TABLE + b"0.5,,0.1,$left$\n")
    flags = ["--target=square", "--given=side"] * bool(roles)
    assert main(["measure", str(path), "--json", *flags]) == 0
    printed = [
        (pair["mutual_information"], pair["p_value"]) for pair in json.loads(capsys.readouterr().out)["pairs"]
    ]
    rows = downloaded(api, path.read_bytes(), **roles)
    assert [
        (float(row["mutual information (nats)"]), float(row["corrected p-value"])) for row in rows
    ] == printed


def test_the_bars_and_the_matrix_show_the_ranking(api):
    view = api.callbacks.table.show_ranking(ranked(api, TABLE)[0])
    rows, bars, cells = downloaded(api, TABLE), marked(view, "pair"), figure_in(view)["data"][0]
    values = [float(row["mutual information (nats)"]) for row in rows]
    assert values == sorted(values, reverse=True)
    for bar, value in zip(bars, values, strict=True):
        assert f"{value:.2f}" in text_of(bar)
        column, row = (cells["meta"].index(name) for name in json.loads(getattr(bar, "data-pair")))
        assert cells["z"][row][column] == pytest.approx(value, abs=1e-3)
    assert [bar.className == "missed" for bar in bars] == [True] + [False] * 5
    assert "<b>" not in json.dumps([cells["text"], figure_in(view)["layout"]])


def test_the_scatter_plot_has_the_chosen_pairs_rows_and_plain_labels(api):
    figure = figure_in(api.callbacks.table.show_pair(ranked(api, TABLE, pair=["side", "<b>x</b>"])[0]))
    (points,) = figure["data"]
    assert points["y"] == pytest.approx(X)
    assert np.array_equal(np.round(points["x"]), SIDE == "<i>right")
    assert abs(np.corrcoef(points["x"] - np.round(points["x"]), X)[0, 1]) < 0.25
    assert points["customdata"] == list(range(2, 202))
    assert figure["layout"]["xaxis"]["ticktext"] == ["&#36;left&#36;", "&lt;i&gt;right"]
    assert figure["layout"]["yaxis"]["title"]["text"] == "&lt;b&gt;x&lt;/b&gt;"


@pytest.mark.parametrize(("up", "pages"), [("square", ["information", "networks"]), ("side", ["networks"])])
def test_the_buttons_open_runs_on_the_table_as_it_is_read(api, up, pages):
    choices, _ = ranked(api, TABLE, pair=["<b>x</b>", up], reading='{"skip":"2-11"}')
    scenes = [
        json.loads(getattr(node, "data-scene"))
        for node in marked(api.callbacks.table.show_pair(choices), "scene")
    ]
    assert [scene["experiment"] for scene in scenes] == pages
    for scene in scenes:
        frame = api.frame(scene["experiment"], settings=scene["settings"])
        assert frame["settings"]["reading"] == choices.reading
        assert up in (frame["chosen"].get("y"), frame["chosen"].get("target"))


def test_networks_gets_the_strongest_of_too_many_columns_labels_included(api):
    noise = {f"n{k}": RNG.normal(size=200).round(3) for k in range(MAX_NETWORK_INPUTS + 5)}
    choices, _ = ranked(api, as_file({**noise, "x": X, "square": SQUARE, "side": SIDE}), target="x")
    scene = json.loads(getattr(marked(api.callbacks.table.show_pair(choices), "scene")[-1], "data-scene"))
    assert api.frame("networks", settings=scene["settings"])["chosen"]["inputs"].startswith("square\nside\n")


def test_the_sheet_shows_both_ends_with_skipped_rows_marked(api):
    view = api.callbacks.table.show_sheet(
        Choices(table=api.upload(b"My title\n" + TABLE), reading='{"skip":"4"}')
    )
    rows = [node for node in components(view) if type(node).__name__ == "Tr"][1:]
    assert [row.className.split()[0] for row in rows[:5]] == ["skipped", "header", "data", "skipped", "data"]
    assert text_of(rows[-1]).split() == ["202", *map(str, (NOISE[-1], X[-1], SQUARE[-1], SIDE[-1]))]
    assert "199 rows of 4 columns" in text_of(view)


def test_a_file_that_cannot_be_read_so_still_shows_its_rows_and_options(api):
    choices, response = ranked(api, TABLE, reading='{"header":5000}')
    assert (response.status_code, response.json["setting"]) == (400, "reading")
    view = api.callbacks.table.show_sheet(choices)
    assert "square" in text_of(view)
    assert [node.value for node in components(view) if getattr(node, "name", "") == "header"] == ["5000"]


def test_a_question_comes_before_any_number_and_its_answer_settles_it(api):
    _, response = ranked(api, CODED)
    assert response.status_code == 400
    assert "-200" in response.json["message"].replace("−", "-")
    rows = [downloaded(api, CODED, reading=answer["value"])[0]["rows"] for answer in response.json["answers"]]
    assert sorted(rows) == ["177", "200"]


def test_edits_of_the_options_add_up_and_can_be_taken_back(api):
    reading = ""
    for option, value in [("skip row", "7"), ("missing", "-9; t=0"), ("quotes", "no"), ("header", "2")]:
        reading = edited(api, reading, option, value)["reading"]
    reading = edited(api, reading, "kinds", "label", about="t")["reading"]
    expected = {"skip": "7", "missing": ["-9", "t=0"], "quotes": False, "header": 2}
    assert json.loads(reading) == {**expected, "kinds": {"t": "label"}}
    assert json.loads(edited(api, reading, "kinds", "", about="t")["reading"]) == expected
    assert "number of a row" in edited(api, reading, "header", "top")["message"]


def test_a_column_that_the_options_took_away_is_no_longer_the_target(api):
    rows = downloaded(
        api, TABLE, target="square", given=["gone"], reading='{"kinds":{"square":"identifier"}}'
    )
    assert [len(rows), "other column" in rows[0]] == [3, True]


def test_a_server_without_the_ranking_tells_the_page_to_ask_again(api, monkeypatch):
    choices, _ = ranked(api, TABLE, turn=7)
    monkeypatch.setattr(api.backend, "job", Mock(side_effect=Pending))
    assert '"data-lost":"7"' in callback(api, "table-ranking.children", choices.model_dump()).text


def test_one_column_and_a_lost_table_get_messages(api):
    assert "two columns" in ranked(api, as_file({"x": X}))[1].json["message"]
    assert api.post("/api/table/ranking", json={"table": "lost"}).status_code == 410


@pytest.mark.parametrize(
    ("experiment", "setting"),
    [
        (experiment, name)
        for experiment in all_experiments().values()
        for name, control in experiment.settings_type.controls().items()
        if isinstance(control, Reading)
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_every_page_asks_the_question_beside_the_table_that_it_is_about(api, experiment, setting):
    controls = experiment.settings_type.controls()
    shown = {name: next(iter(values)) for name, values in controls[setting].when.items()}
    settings = {**shown, controls[setting].table: api.upload(CODED)}
    while (response := api.ask(experiment.name, settings=settings)).status_code == 202:
        pass
    assert (response.status_code, response.json["setting"]) == (400, setting)
    assert len(response.json["answers"]) == 2
