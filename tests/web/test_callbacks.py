import json
import subprocess
import sys

import pytest
from dash.exceptions import PreventUpdate

from itlviz import quadratic_mi, renyi_entropy
from itlviz.data.presets import preset_points
from itlviz.experiments import all_experiments
from itlviz.web.pages.callbacks import TablesRequest
from tests.api import components, text_of


def by_id(tree):
    return {json.dumps(node.id, sort_keys=True): node for node in components(tree) if hasattr(node, "id")}


def figures(tree):
    return [node.figure for node in components(tree) if hasattr(node, "figure")]


@pytest.mark.parametrize("experiment", all_experiments().values(), ids=all_experiments())
def test_every_experiment_has_a_page_with_all_its_controls(api, experiment):
    page, _ = api.callbacks.open_page(experiment.path, "")
    assert by_id(page)['"spec"'].data["experiment"] == experiment.name
    shown = {getattr(node, "data-control", None) for node in components(page)}
    assert shown >= set(experiment.settings_type.controls())


def test_the_link_sets_the_controls_and_its_mistakes_are_reported(api):
    page, links = api.callbacks.open_page("/", "?n=20000&sigma=-1")
    assert by_id(page)['{"part": "text", "setting": "n"}'].value == "20000"
    spec = by_id(page)['"spec"'].data
    assert (spec["settings"]["sigma"], list(spec["problems"])) == (0.3, ["sigma"])
    assert [link.href for link in links if link.className == "here"] == ["/"]


def test_an_unknown_address_says_so(api):
    assert "no page" in text_of(api.callbacks.open_page("/nowhere", "")[0])


def test_each_formula_has_a_place_for_its_numbers(api):
    lines = [formula["tex"] for formula in api.frame()["formulas"]]
    slots = [getattr(node, "data-numbers", None) for node in components(api.callbacks.show_formula(lines))]
    assert [slot for slot in slots if slot] == lines


@pytest.mark.parametrize(
    ("name", "data", "criterion"),
    [
        ("particles", "clusters", renyi_entropy),
        ("information", "ring", lambda y, s: quadratic_mi(y, s, "ed")),
    ],
)
def test_the_report_charts_the_criterion_against_sigma(api, name, data, criterion):
    report = api.callbacks.show_report(json.dumps({"experiment": name, "settings": {"n": 40}}))
    curve = figures(report)[-1]["data"][0]
    points = preset_points(data, 40, 1)
    assert curve["y"] == pytest.approx(
        [criterion(points, sigma).value for sigma in curve["x"]], rel=1e-5, abs=1e-9
    )


def test_a_report_on_a_bad_run_leaves_the_last_one(api):
    with pytest.raises(PreventUpdate):
        api.callbacks.show_report('{"experiment": "particles", "settings": {"n": -1}}')


def test_a_table_fills_the_column_choices_as_it_is_read(api):
    ids = {"table": api.upload(b"a,=1+1,<b>c</b>\n1.5,2,NA\n2,7,3\n4,1,8\n3,3,1\n"), "target_table": "gone"}
    controls = [{"setting": name} for name in ("x", "y", "target_x")]
    (options,) = api.callbacks.offer_columns(TablesRequest(experiment="information", ids=ids), controls)
    assert options == [["a", "=1+1", "<b>c</b>"], ["a", "=1+1", "<b>c</b>"], []]


def test_columns_are_offered_to_no_unknown_page(api):
    with pytest.raises(PreventUpdate):
        api.callbacks.offer_columns(TablesRequest(experiment="nope", ids={}), [])


def test_importing_the_library_does_not_load_dash():
    check = "import sys, itlviz; itlviz.renyi_entropy; sys.exit('dash' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_stage_is_described_with_the_samples_own_statistics(api):
    points = preset_points("clusters", 40, 1)
    request = {"experiment": "particles", "settings": {"n": 40}, "shown": {"field": "none"}}
    text = api.callbacks.describe_stage(json.dumps(request))
    spread = ", ".join(f"{value:.2g}" for value in points.std(axis=0))
    assert "40 dots (particle)" in text
    assert f"standard deviation {spread}" in text
    assert "field" not in text
    with pytest.raises(PreventUpdate):
        api.callbacks.describe_stage("{}")


@pytest.mark.parametrize("experiment", all_experiments().values(), ids=all_experiments())
def test_every_control_explains_itself_in_a_line(experiment):
    for name, control in experiment.settings_type.controls().items():
        assert 10 < len(control.help) < 160, name
