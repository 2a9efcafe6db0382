import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz.experiments import all_experiments, gallery_entries
from itlviz.experiments.shared.catalogue import PLACES
from itlviz.experiments.shared.exhibit import Exhibit
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Choice, Number, Toggle
from itlviz.web.application import ASSETS
from itlviz.web.pages.thumbnails import THEMES, thumbnail_path
from tests.api import components
from tests.manual import python_in

EXHIBITS = {name: each for name, each in all_experiments().items() if isinstance(each, Exhibit)}


def values_of(control):
    if isinstance(control, Choice):
        return st.sampled_from(list(control.options))
    if isinstance(control, Number):
        return st.sampled_from([control.low, control.high, *control.automatic])
    return st.booleans() if isinstance(control, Toggle) else None


def test_the_map_leads_to_every_exhibit_and_each_entry_opens(api):
    page, _ = api.callbacks.open_page("/gallery", "")
    links = {node.href for node in components(page) if hasattr(node, "href")}
    assert (
        links == {entry.address for entry in gallery_entries()} >= {f"/gallery/{name}" for name in EXHIBITS}
    )
    for entry in gallery_entries():
        assert entry.place in PLACES
        assert all((ASSETS / thumbnail_path(entry.name, theme)).is_file() for theme in THEMES)
        path, _, query = entry.address.partition("?")
        opened, _ = api.callbacks.open_page(path, query)
        (spec,) = (node.data for node in components(opened) if getattr(node, "id", "") == "spec")
        assert spec["problems"] == {}


@pytest.mark.parametrize("name", EXHIBITS)
def test_an_exhibit_has_a_formula_a_story_and_a_rival(api, name):
    frame = api.frame(name, step=3)
    assert frame["formulas"]
    assert 3 <= len(re.findall(r"[.?](?: |$)", frame["explanation"])) <= 4
    assert len(frame["score"]["rows"][0]) >= 3
    assert EXHIBITS[name].steps <= 400


@pytest.mark.parametrize("name", EXHIBITS)
@settings(max_examples=10)
@given(data=st.data())
def test_extreme_settings_give_a_picture_or_a_reason(api, name, data):
    controls = EXHIBITS[name].settings_type.controls()
    choices = {
        setting: values for setting, control in controls.items() if (values := values_of(control)) is not None
    }
    chosen = data.draw(st.fixed_dictionaries({}, optional=choices))
    shown = {setting: value for setting, value in chosen.items() if controls[setting].effect == "view"}
    request = {"settings": chosen, "shown": shown, "step": 4}
    response = api.ask(name, **request)
    if response.status_code == 400:
        assert response.json["setting"] in controls
    else:
        assert api.frame(name, **request)["step"] == 4


def test_the_worked_example_learns_and_is_served(api, monkeypatch):
    example = python_in("docs/gallery.md")["EXPERIMENT"]
    end = Run(example, {}).to_end()
    assert example.results(end.state, end.settings)["Degrees off: entropy"] < 5
    monkeypatch.setitem(all_experiments(), example.name, example)
    assert api.frame(example.name, step=2)["score"]["rows"][0] == ["", "entropy", "PCA"]
    assert api.callbacks.open_page("/gallery/widest", "")[0].className == "lab"


def test_the_other_short_examples_run():
    assert python_in("docs/architecture.md")["end"].step > 30
    assert python_in("README.md")["entropy"].gradient.shape == (3, 2)
