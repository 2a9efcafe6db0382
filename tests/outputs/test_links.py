import base64
import json
import re
import zlib
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from itlviz.experiments import all_experiments, find_experiment
from itlviz.experiments.networks.tasks import TASKS
from itlviz.limits import MAX_LINK_CHARACTERS, InputError
from itlviz.scenes import link as scene_link
from itlviz.scenes.file import read_scene, write_scene
from itlviz.scenes.link import pack_link, unpack_link
from itlviz.scenes.scene import Scene
from tests.outputs.support import BASE, COLUMNS, PAINTED, follow, refusal, share, shown, with_table


def unpacked(link):
    packed = base64.urlsafe_b64decode(link.partition("#v1.")[2] + "==")
    return zlib.decompressobj(zdict=scene_link._WORDS).decompress(packed).decode()


def test_a_link_gives_the_same_picture_and_reads_well(api):
    link = share(api, PAINTED)["link"]
    assert link.startswith(f"{BASE}?n=30&seed=7&sigma=0.45&trails=true#v1.")
    assert shown(api, follow(api, link)) == shown(api, PAINTED)
    assert follow(api, link + ").") == follow(api, link)


@pytest.mark.parametrize("name", all_experiments())
def test_every_page_has_a_short_link_to_itself(api, name):
    forms = share(api, {"experiment": name, "settings": {"seed": 3}, "step": 2})
    opened, experiment = follow(api, forms["link"]), find_experiment(name)
    assert urlsplit(forms["link"]).path == f"/course/itl{experiment.path}"
    assert opened["settings"] == vars(experiment.settings_type.parse({"seed": 3}))
    assert forms["qr"]


COORDINATES = st.floats(-1000, 1000) | st.integers(-(10**7), 10**7).map(lambda cell: cell / 10**4)
FILES = st.tuples(st.text(max_size=20), st.binary(max_size=200))


@given(st.lists(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=1, max_size=8), max_size=4), FILES)
def test_links_and_files_lose_nothing(strokes, file):
    edits = [{"kind": "add", "step": step, "points": points} for step, points in enumerate(strokes)]
    fields = {"experiment": "particles", "settings": {"data": "table"}, "files": {"table": [file]}}
    scene = Scene.checked({**fields, "edits": edits})
    assert unpack_link(pack_link(scene)) == (scene, False)
    assert read_scene(write_scene(scene)) == scene


def test_a_link_cut_or_changed_anywhere_is_refused_or_unharmed(api):
    fragment = share(api, PAINTED)["link"].partition("#")[2]
    whole = unpack_link(fragment)
    for length in range(len(fragment)):
        with pytest.raises(InputError, match="cut short or damaged"):
            unpack_link(fragment[:length])
    refused = 0
    for at in range(3, len(fragment)):
        try:
            assert unpack_link(fragment[:at] + "AB"[fragment[at] == "A"] + fragment[at + 1 :]) == whole
        except InputError:
            refused += 1
    assert refused > len(fragment) - 10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edits": 5}, "damaged"),
        ({"edits": [{"moves": [10**30, 1]}]}, "damaged"),
        ({"files": {"table": [["a", "☃"]]}}, "damaged"),
        ({"settings": {"x": "\ud800"}}, "damaged"),
        ({"experiment": "nope"}, "no experiment"),
        ({"settings": {"n": 10**9}}, "whole number"),
        ({"settings": {"table": "abc"}}, "uploaded data"),
        ({"edits": [{"kind": "change", "step": 0, "values": {"table": "abc"}}]}, "not a live setting"),
        ({"step": 10**6}, "step"),
    ],
)
def test_a_forged_link_is_refused(api, changes, message):
    fields = json.loads(unpacked(share(api, PAINTED)["link"])) | changes
    fragment = b"v1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(fields).encode())).rstrip(b"=")
    assert message in refusal(api, "/api/links/open", data=fragment)


def test_a_newer_link_says_so(api):
    assert "newer itlviz" in refusal(api, "/api/links/open", data="v2.anything at all")
    assert "newer itlviz" in refusal(api, "/api/links/open", data="s2.abc")


def test_uploads_stay_out_unless_asked_for(api):
    scene = with_table(api)
    forms = share(api, scene)
    assert forms["hasData"]
    told = json.dumps(forms) + unpacked(forms["link"])
    for secret in (scene["settings"]["table"], "secret", "he <b>", "my class", "drag", "erase"):
        assert secret not in told
    opened = follow(api, forms["link"])
    assert "not in this link" in opened["message"]
    assert (opened["settings"]["data"], opened["settings"]["sigma"]) == ("clusters", 0.5)
    assert opened["edits"] == PAINTED["edits"][:2]
    assert "not in this link" in follow(api, share(api, scene, stored=True)["link"])["message"]

    link, sent = share(api, scene, with_data=True)["link"], shown(api, scene)
    api.backend.shelves.uploads.delete(scene["settings"]["table"])
    assert scene["settings"]["table"] not in link + unpacked(link)
    opened = follow(api, link)
    assert (opened["settings"]["x"], opened["message"]) == (COLUMNS[0], "")
    senders, everyones = scene["settings"]["table"], opened["settings"]["table"]
    assert senders != everyones == follow(api, link)["settings"]["table"]
    assert shown(api, opened) == sent.replace(senders, everyones)


def test_a_table_no_longer_in_use_is_never_sent(api):
    scene = with_table(api)
    scene["settings"]["data"] = "ring"
    forms = share(api, scene, with_data=True)
    assert not forms["hasData"]
    assert "secret" not in forms["link"] + unpacked(forms["link"])


def uses_of_uploads():
    for name in all_experiments():
        for setting, control in Scene(experiment=name).uploads.items():
            values = {other: next(iter(allowed)) for other, allowed in control.when.items()}
            values |= {control.source: getattr(control, "chooses", "table")} if control.source else {}
            yield name, {**values, setting: "private-id"}
    yield from (("networks", {"task": task, "data": "table", "table": "private-id"}) for task in TASKS)


@pytest.mark.parametrize(("name", "settings"), list(uses_of_uploads()))
def test_without_its_data_every_link_falls_back_on_built_in_data(api, name, settings):
    controls = find_experiment(name).settings_type.controls()
    columns = {
        other: '{"sheet": "private"}' if other.endswith("reading") else "private"
        for other, control in controls.items()
        if hasattr(control, "table")
    }
    link = share(api, {"experiment": name, "settings": settings | columns})["link"]
    assert "private" not in link + unpacked(link)
    opened = follow(api, link)
    assert opened["message"]
    assert api.ask(name, settings=opened["settings"]).status_code in (200, 202)


def test_presenting_and_theme_carry_over(api):
    plain = share(api, PAINTED)
    assert "present" not in plain["link"]
    assert "&present=#" in plain["presenting"]
    forms = share(api, PAINTED, present='sigma,"><b>', theme="dark")
    query = dict(parse_qsl(urlsplit(forms["link"]).query))
    assert (query["present"], query["theme"]) == ('sigma,"><b>', "dark")
    source = re.fullmatch(r'<iframe src="([^"<>]*)"[^<>]*></iframe>', forms["embed"])[1]
    assert source.replace("&amp;", "&") == forms["presenting"] == forms["link"]


@pytest.mark.parametrize(("count", "fits"), [(40, {"link", "qr"}), (1000, {"link"}), (2000, set())])
def test_what_outgrows_a_code_or_a_link_goes_to_the_store_on_request(api, count, fits):
    points = np.random.default_rng(0).uniform(-3, 3, (count, 2)).round(4).tolist()
    scene = {"experiment": "particles", "edits": [{"kind": "add", "step": 0, "points": points}]}
    forms = share(api, scene)
    assert {name for name in ("link", "qr") if forms.get(name)} == fits
    assert len(forms.get("link", "")) <= MAX_LINK_CHARACTERS
    stored = share(api, scene, stored=True)
    assert stored["qr"]
    assert follow(api, stored["link"])["edits"][0]["points"] == points
