from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from itlviz.experiments import all_experiments
from itlviz.experiments.particles.settings import ParticleSettings
from itlviz.limits import InputError

MODELS = [experiment.settings_type for experiment in all_experiments().values()]


def test_a_link_is_readable():
    settings, problems = ParticleSettings.from_query("?n=20000&sigma=0.2&seed=1&box=false&utm_source=mail")
    assert (settings.n, settings.sigma, settings.box, problems) == (20_000, 0.2, False, {})


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [("n", "20,000", 20_000), ("n", " 20 000 ", 20_000), ("n", "2e3", 2000), ("sigma", "0,25", 0.25)],
)
def test_numbers_as_people_type_them(name, typed, value):
    assert getattr(ParticleSettings.parse({name: typed}), name) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("n", "2.5"),
        ("n", 10**9),
        ("sigma", 0),
        ("sigma", "nan"),
        ("seed", -1),
        ("goal", "up"),
        ("box", "maybe"),
    ],
)
def test_a_bad_value_names_its_control(name, typed):
    with pytest.raises(InputError, match="must be") as refusal:
        ParticleSettings.parse({name: typed})
    assert refusal.value.setting == name


def test_a_link_cannot_name_an_upload():
    assert ParticleSettings.from_query("table=abc")[0].table == ""


@pytest.mark.parametrize("model", MODELS)
def test_defaults_are_valid_and_survive_a_link(model):
    assert model.from_query(urlencode(vars(model()))) == (model(), {})


@given(st.sampled_from(MODELS), st.data())
def test_any_link_gives_valid_settings(model, data):
    values = st.one_of(st.text(max_size=8), st.floats(), st.integers(-3, 3000))
    asked = data.draw(st.dictionaries(st.sampled_from(list(model.controls())), values, max_size=4))
    settings, problems = model.from_query(urlencode(asked))
    assert model.parse(vars(settings)) == settings
    assert set(problems) <= set(asked)


def test_the_address_holds_nothing_of_an_upload():
    settings = ParticleSettings.parse({"data": "table", "table": "an id", "x": "salary", "sigma": 0.5})
    assert settings.linked() == {"data": "table", "sigma": 0.5}
