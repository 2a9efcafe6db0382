"""Whatever a client sends to a route or a callback, the answer is a result or a reason."""

import json
from urllib.parse import quote, urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz.experiments import all_experiments
from tests.audio.files import chirps, wav
from tests.tables.files import npy, sheet, xlsx

EXPERIMENTS = all_experiments()
NUMBERS = np.random.default_rng(0).laplace(size=(40, 2)).round(2)
CSV = "\n".join(["x,y,g", *(f"{x},{y},{'ab'[x > 0]}" for x, y in NUMBERS.tolist())]).encode()
GOOD_FILES = [CSV, npy(NUMBERS), xlsx(sheet(NUMBERS.tolist())), wav(chirps(count=500))]
WORDS = [
    "",
    "x",
    "g",
    "table",
    "auto",
    "comma",
    "curves",
    "../../x",
    "<img src=x>",
    "$",
    "\n",
    "\0",
    "\ud800",
]

words = st.sampled_from(WORDS) | st.text(max_size=4)
anything = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def files(draw):
    """A good file, with some bytes changed and its end cut off."""
    data = bytearray(draw(st.sampled_from(GOOD_FILES)))
    for place, value in draw(st.lists(st.tuples(st.integers(0, 199), st.integers(0, 255)), max_size=3)):
        data[place] = value
    return bytes(data[: draw(st.none() | st.integers(0, 300))])


@st.composite
def spoilt(draw, fields):
    """A good request, with at most one field replaced by anything."""
    return {**fields, **draw(st.dictionaries(st.sampled_from(list(fields)), anything, max_size=1))}


def assert_answered(response):
    assert response.status_code in (200, 202, 400, 410), response.text
    if response.status_code >= 400:
        assert response.json["message"]


def call_for(spec, value, *states):
    """What the browser would send to a callback, on a page with no controls."""

    def given_as(dependency, value):
        return [] if dependency["id"].startswith("{") else {**dependency, "value": value}

    outputs = [
        [] if part.startswith("{") else dict(zip(("id", "property"), part.split("."), strict=True))
        for part in spec["output"].strip(".").split("...")
    ]
    return {
        "output": spec["output"],
        "outputs": outputs if spec["output"].startswith("..") else outputs[0],
        "inputs": [given_as(each, value) for each in spec["inputs"]],
        "state": [given_as(*each) for each in zip(spec["state"], states, strict=True)],
        "changedPropIds": [],
    }


def callbacks(api):
    specs = api.server.test_client().get("/_dash-dependencies").json
    return [spec for spec in specs if not spec["clientside_function"]]


def callback(api, output, *values):
    (spec,) = (each for each in callbacks(api) if output in each["output"].strip(".").split("..."))
    return api.post("/_dash-update-component", json=call_for(spec, *values))


@settings(max_examples=50)
@given(files() | st.binary(max_size=40))
def test_any_table_is_kept_and_drawn_or_refused(api, content):
    assert_answered(response := api.post("/api/tables", data=content))
    if response.status_code == 200:
        assert_answered(api.ask(settings={"data": "table", "table": response.json["id"]}))


@settings(max_examples=40)
@given(
    files(),
    words,
    st.sampled_from(
        [
            ("separation", "recording", "recording"),
            ("deconvolution", "own", "signal"),
            ("alignment", "own", "fixed"),
        ]
    ),
)
def test_any_file_under_any_name_is_used_or_refused(api, content, name, use):
    page, source, setting = use
    assert_answered(
        response := api.post(f"/api/files?name={quote(name, errors='surrogatepass')}", data=content)
    )
    if response.status_code == 200:
        while (
            reply := api.ask(page, settings={"data": source, setting: response.json["id"]})
        ).status_code == 202:
            pass
        assert_answered(reply)


@settings(max_examples=40)
@given(
    st.sampled_from(["sources.csv", "source-1.wav"]) | words.filter(str.isprintable).filter(str.isalnum),
    st.data(),
)
def test_any_request_for_a_file_is_answered(api, name, data):
    upload = api.post("/api/files", data=CSV).json["id"]
    chosen = data.draw(spoilt({"data": "recording", "recording": upload, "columns": ""}))
    run = data.draw(spoilt({"experiment": "separation", "settings": chosen, "edits": [], "step": 0}))
    assert_answered(
        api.server.test_client().get(f"/api/files/{quote(name)}?{urlencode({'run': json.dumps(run)})}")
    )


@settings(max_examples=60)
@given(
    st.sampled_from([name for name, each in EXPERIMENTS.items() if "table" in each.settings_type.controls()]),
    st.data(),
)
def test_any_request_for_a_sheet_is_answered(api, name, data):
    chosen = data.draw(spoilt({"data": "table", "table": api.upload(CSV), "reading": ""}))
    wanted = data.draw(st.sampled_from(EXPERIMENTS[name].downloads))
    request = data.draw(
        spoilt({"experiment": name, "settings": chosen, "edits": [], "step": 1, "sheet": wanted})
    )
    assert_answered(api.post("/api/sheets", json=request))


@settings(max_examples=60)
@given(st.sampled_from(list(EXPERIMENTS.values())), st.data())
def test_any_address_opens_a_page(api, experiment, data):
    names = st.sampled_from(list(experiment.settings_type.controls())) | words
    query = "?" + "&".join(
        f"{name}={value}" for name, value in data.draw(st.dictionaries(names, anything)).items()
    )
    address = data.draw(spoilt({"path": experiment.path, "query": query}))
    assert callback(api, "page.children", *address.values()).status_code in (200, 204)


@settings(max_examples=250)
@given(st.data())
def test_any_call_to_any_callback_is_answered(api, data):
    spec = data.draw(st.sampled_from(callbacks(api)))
    call = call_for(spec, *(data.draw(anything) for _ in range(1 + len(spec["state"]))))
    other = data.draw(st.sampled_from(callbacks(api)))
    mixed = {**call, "outputs": call_for(other, 0, *other["state"])["outputs"]}
    body = data.draw(spoilt(call) | st.just(mixed) | anything.filter(bool))
    assert api.post("/_dash-update-component", json=body).status_code in (200, 204, 400)


@settings(max_examples=30)
@given(
    spoilt({"experiment": "particles", "settings": {"n": 9}, "edits": [], "step": 1}).map(json.dumps)
    | anything
)
def test_any_snapshot_is_reported_or_ignored(api, snapshot):
    assert callback(api, "description.children", snapshot).status_code in (200, 204)
    assert callback(api, "report.children", snapshot).status_code in (200, 204)


@settings(max_examples=50)
@given(st.sampled_from(["information", "networks", "separation", "novelty"]), files(), st.data())
def test_any_tables_columns_are_offered_or_ignored(api, name, content, data):
    upload = api.post("/api/files", data=content or CSV).json["id"]
    fields = {"experiment": name, "ids": {"table": upload}, "readings": {"table": data.draw(words)}}
    options = '{"part":"column","setting":["ALL"]}.options'
    assert callback(api, options, data.draw(spoilt(fields)), None).status_code in (200, 204)


@pytest.mark.parametrize(
    ("output", "values", "expected"),
    [
        ("page.children", ["/gallery", ""], "Novelty filter"),
        ("formula.children", [["H_2"]], "$H_2$"),
        ("report.children", ['{"experiment": "particles", "settings": {"n": 9}}'], "at step 0"),
    ],
)
def test_the_callbacks_are_reached(api, output, values, expected):
    assert expected in callback(api, output, *values).text
