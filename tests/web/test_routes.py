import json
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz import renyi_entropy
from itlviz.data.presets import preset_points
from itlviz.experiments.separation.lab import SeparationLab
from itlviz.experiments.shared.picture import Axis, Drawing, Lines, Picture
from itlviz.limits import MAX_REQUEST_BYTES, MAX_TABLE_BYTES
from itlviz.web.pace import Pace
from itlviz.web.wire import pack, picture_content
from tests.api import Api, marks, positions, unpack


def table_settings(api, content, **more):
    return {"data": "table", "table": api.upload(content), **more}


def test_a_frame_carries_the_points_and_the_library_s_entropy(api):
    reply = api.reply(settings={"n": 50, "seed": 2, "sigma": 0.4})
    points = preset_points("clusters", 50, 2)
    assert positions(marks(reply["frames"][0], "Points")[0]) == pytest.approx(points, abs=3e-4)
    assert reply["curves"]["H₂ (nats)"] == pytest.approx([renyi_entropy(points, 0.4).value])


def test_a_chunk_continues_the_curves_from_what_the_player_knows(api):
    reply = api.reply(step=10, count=3, known=8)
    steps = [frame["step"] for frame in reply["frames"]]
    assert steps == [10, 11, 12][: len(steps)]
    assert len(reply["curves"]["H₂ (nats)"]) == steps[-1] + 1 - 8


def test_nobody_waits_on_compilation_without_being_told():
    api = Api()
    api.backend.ready.clear()
    assert "Compiling" in unpack(api.ask().data)["waiting"]
    assert api.server.test_client().get("/healthz").json == {"status": "ok", "kernels": "compiling"}


def test_faithful_opens_on_its_two_measurements_in_their_own_units(api, public_data):
    path = public_data / "tables/faithful.csv"
    frame = api.frame(settings=table_settings(api, path.read_bytes(), sigma="silverman"))
    x, y = (frame["panels"]["stage"][axis] for axis in "xy")
    assert (x["label"], y["label"]) == ("eruptions", "waiting")
    values = np.loadtxt(path, delimiter=",", skiprows=1)[:, 1:]
    shown = positions(marks(frame, "Points")[0]) * (x["scale"], y["scale"]) + (x["offset"], y["offset"])
    assert shown == pytest.approx(values, abs=0.01)
    assert frame["formulas"][-1]["numbers"] == f"{renyi_entropy(values).value:.4g} nats"


def test_dropped_rows_are_counted_and_one_column_is_one_dimension(api):
    frame = api.frame(settings=table_settings(api, b"a,b\n1.5,x\nNA,y\n2.5,x\n9,y\n"))
    assert frame["panels"]["stage"]["one_dimensional"]
    assert "1 of 4 rows left out for missing values." in frame["notes"]


def test_two_tables_with_the_same_columns_share_a_scale(api):
    target = {
        "mode": "two-sample",
        "target": "table",
        "target_table": api.upload(b"a,b\n10,10\n12,11.5\n11,14\n"),
    }
    frame = api.frame("information", settings=table_settings(api, b"a,b\n0,0\n2,1.5\n1,4\n", **target))
    clouds = {mark["layer"]: positions(mark) for mark in marks(frame, "Points")}
    assert clouds[0].max() < 0 < clouds[1].min()


@pytest.mark.parametrize(
    ("content", "more", "setting", "message"),
    [
        (b"a,b\n1.5,2\n2,7\n4,1\n", {"y": "c"}, "y", "no column"),
        (b"a,b\n1.5,5\n2,5\n4,5\n", {"y": "b"}, "y", "constant"),
        (b"a,b\nx,y\nz,w\n", {}, "x", "No column holds numbers that vary"),
    ],
)
def test_a_bad_column_is_refused_beside_its_control(api, content, more, setting, message):
    response = api.ask(settings=table_settings(api, content, **more))
    assert (response.status_code, response.json["setting"]) == (400, setting)
    assert message in response.json["message"]


def test_a_forgotten_table_asks_for_the_file(api):
    response = api.ask(settings={"data": "table", "table": "0" * 64})
    assert (response.status_code, response.json["setting"]) == (410, "table")


def test_slow_windows_have_their_own_limit(api):
    assert api.ask(settings={"n": 10_001, "window": "cauchy"}).json["setting"] == "window"


@pytest.mark.parametrize(
    ("path", "limit"), [("/api/tables", MAX_TABLE_BYTES), ("/api/frames", MAX_REQUEST_BYTES)]
)
def test_one_byte_over_the_limit_is_refused_unread(api, path, limit):
    response = api.post(path, data=b"x", environ_overrides={"CONTENT_LENGTH": str(limit + 1)})
    assert response.status_code == 413
    assert f"{limit // 10**6} MB" in response.json["message"]
    assert api.upload(b"a\n1\n5\n")


anything = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(-2, 40), st.floats(), st.text(max_size=5)),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["n", "sigma", "x", "kind", "step", "zoom", "centre", "selected"]), inner
        )
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(
    st.dictionaries(st.sampled_from(["experiment", "settings", "edits", "step", "shown", "view"]), anything)
)
def test_any_request_gets_frames_or_a_reason(api, fields):
    response = api.ask(**fields)
    assert unpack(response.data) if response.status_code == 200 else response.json["message"]
    assert response.status_code in (200, 400)


@pytest.mark.parametrize("page", ["particles", "networks"])
@pytest.mark.parametrize("exponent", [b"e-200", b"e200"])
def test_values_whose_squares_are_no_floats_are_refused(api, page, exponent):
    rows = b"".join(b"%d%s,%d\n" % (row * row % 7 + 1, exponent, row % 2) for row in range(12))
    assert "Rescale" in api.ask(page, settings=table_settings(api, b"a,b\n" + rows)).json["message"]


def test_a_constant_column_is_named_and_the_others_work(api):
    frame = api.frame(settings=table_settings(api, b"k,a\n0.3,1.5\n0.3,7\n0.3,4\n"))
    assert (frame["chosen"]["x"], frame["notes"][0]) == ("a", "Constant, so left out: k.")


@pytest.fixture(scope="module")
def crowded():
    api = Api(frames_per_second=1)
    api.backend.pace.played(10**30)
    return api


def test_the_stride_follows_the_audience():
    pace, strides = Pace(frames_per_second=100), []
    for steps in (150, 150, 300, 10**6):
        pace.played(steps)
        strides.append(pace.stride(requests_waiting=0))
    assert strides == [1, 2, 4, 8]
    assert Pace(frames_per_second=100).stride(requests_waiting=5) == 16


@pytest.mark.parametrize(
    ("playing", "count", "steps"), [("ahead", 12, [8, 16]), ("now", 3, [3, 9]), (None, 3, [3, 4, 5])]
)
def test_a_crowded_server_draws_fewer_steps_of_playback(crowded, monkeypatch, playing, count, steps):
    monkeypatch.setattr("itlviz.web.frames.CHUNK_SECONDS", 1e9)
    reply = crowded.reply(step=3, count=count, playing=playing)
    assert [frame["step"] for frame in reply["frames"]] == steps


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.lists(st.integers(0, 30), max_size=3))
def test_undrawn_steps_change_neither_the_run_nor_where_it_halts(api, crowded, seed, edited):
    edits = [
        {"kind": "change", "step": step, "values": {"sigma": 0.9 + step / 99}} for step in sorted(edited)
    ]
    asked = {"settings": {"n": 8, "seed": seed, "sigma": 1, "goal": "min"}, "edits": edits, "count": 64}

    def play(server, **playing):
        reply = server.reply(**asked)
        while not (last := reply["frames"][-1])["halt"]:
            reply = server.reply(**asked, step=last["step"] + 1, **playing)
        return last["step"], last["formulas"], reply["curves"]["H₂ (nats)"].tolist()

    assert play(crowded, playing="ahead") == play(api)


@pytest.mark.parametrize("far", [1.0, 500.0])
def test_a_long_path_keeps_its_gaps_and_its_course_beyond_the_view(far):
    xy = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    xy[7], xy[9] = np.nan, far
    drawing = Drawing(Axis("x", -1, 1), Axis("y", -2, 2), [Lines(xy)])
    frame = unpack(pack(picture_content(Picture(panels={"stage": drawing}, layout=["stage"]))))
    np.testing.assert_allclose(positions(marks(frame, "Lines")[0]), xy, atol=1e-4)


def test_a_file_whose_job_is_long_is_asked_for_again_and_holds_no_thread(api, monkeypatch):
    finish = threading.Event()

    def slow(self, name, settings, resources):
        return resources.job("slow", lambda progress: finish.wait() and b"sound")

    monkeypatch.setattr(SeparationLab, "file", slow)
    monkeypatch.setattr("itlviz.web.routes.FILE_WAIT_SECONDS", 0.01)
    client, query = api.server.test_client(), {"run": json.dumps({"experiment": "separation"})}
    first = client.get("/api/files/slow.wav", query_string=query)
    finish.set()
    assert first.status_code == 307
    assert client.get(f"/api/files/slow.wav{first.location}", follow_redirects=True).data == b"sound"
