import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from flask import Flask

from itlviz.data.tables import read_table
from itlviz.experiments.particles.lab import ParticleLab
from itlviz.experiments.separation import work
from itlviz.web.cache import Shelves, size_in_bytes
from itlviz.web.config import Config
from itlviz.web.turns import Turns
from tests.api import Api


@pytest.fixture
def shelves():
    return Shelves(Flask(__name__), Config(recent_megabytes=1, checkpoint_megabytes=1), Turns(1))


@pytest.fixture
def calls(monkeypatch):
    """Counts the lab's steps and drawings."""
    calls = []
    for name in ("step", "draw"):

        def counted(*arguments, name=name, original=getattr(ParticleLab, name)):  # noqa: B008
            calls.append(name)
            return original(*arguments)

        monkeypatch.setattr(ParticleLab, name, counted)
    return calls


def test_a_table_counts_for_its_numbers_and_its_text():
    table = read_table("x,label\n" + "".join(f"{row}.5,{'word' * 8}\n" for row in range(10_000)))
    assert size_in_bytes(table) == pytest.approx(10_000 * (4 + 8 + 16 + 32), rel=0.05)


def test_it_is_bounded_in_bytes_and_keeps_what_was_used_last(shelves):
    shelves.remember("checkpoint", lambda: b"kept", checkpoint=True)
    for index in range(50):
        shelves.remember(str(index), lambda: np.zeros(20_000))
        shelves.get("0")
        assert shelves.recent.bytes_used <= 10**6
    assert [shelves.get(key) is None for key in ("0", "1", "49", "checkpoint")] == [False, True, False, False]


def test_a_value_larger_than_the_cache_is_returned_and_not_kept(shelves):
    assert len(shelves.remember("huge", lambda: bytes(10**6))) == 10**6
    assert shelves.get("huge") is None


def test_a_view_counts_as_the_array_that_it_keeps_alive():
    array = np.zeros(100_000)
    assert array.nbytes < size_in_bytes({"a": array[:1], "b": (array,)}) < 1.1 * array.nbytes


def test_a_failure_is_not_remembered(shelves):
    with pytest.raises(ZeroDivisionError):
        shelves.remember("key", lambda: 1 / 0)
    assert shelves.remember("key", lambda: 1) == 1


def test_simultaneous_and_repeated_requests_compute_once(api, calls):
    together = threading.Barrier(8)

    def ask(_):
        together.wait()
        return api.frame(settings={"seed": 9001, "n": 2000}, step=6)["formulas"]

    with ThreadPoolExecutor(8) as pool:
        replies = [*pool.map(ask, range(16))]
    assert all(reply == replies[0] for reply in replies)
    assert (calls.count("step"), calls.count("draw")) == (6, 1)


def test_points_that_differ_in_the_middle_are_two_entries(api):
    points = np.random.default_rng(0).normal(size=(501, 2)).tolist()
    other = [*points[:250], [2.9, 2.9], *points[251:]]
    first, second = (
        api.frame(settings={"data": "empty"}, edits=[{"kind": "add", "step": 0, "points": each}])["formulas"]
        for each in (points, other)
    )
    assert first != second


def test_a_class_that_plays_one_link_shares_its_steps_and_frames(calls, monkeypatch):
    for limit in ("CHUNK_SECONDS", "REPLAY_SECONDS"):
        monkeypatch.setattr(f"itlviz.web.frames.{limit}", 1e9)
    api = Api(frames_per_second=1)
    api.backend.pace.played(10**9)

    def play(_):
        step = 0
        while step < 40:
            step = api.reply(settings={"n": 200}, step=step + 1, count=8, playing="ahead")["frames"][-1][
                "step"
            ]

    with ThreadPoolExecutor(10) as pool:
        [*pool.map(play, range(100))]
    # Every 8th step is drawn, or every 16th while requests queue, so some steps are taken twice.
    assert 40 <= calls.count("step") < 100
    assert 3 <= calls.count("draw") <= 6


def test_a_class_that_opens_one_separation_waits_for_one_job(api, monkeypatch):
    runs, separated = [], work._separated
    monkeypatch.setattr(work, "_separated", lambda *given: runs.append(1) or separated(*given))
    with ThreadPoolExecutor(20) as pool:
        scores = [*pool.map(lambda _: api.frame("separation", settings={"seed": 9002})["score"], range(20))]
    assert len(runs) == 1
    assert scores == scores[:1] * 20


def test_a_full_cache_gives_the_same_run(api):
    small = Api(recent_megabytes=1, checkpoint_megabytes=1)
    for step in (60, 10, 45):
        asked = {"settings": {"n": 2000}, "step": step}
        assert small.frame(**asked)["formulas"] == api.frame(**asked)["formulas"]
        assert small.backend.shelves.bytes_used <= 2 * 10**6


def test_a_cache_too_small_for_one_step_says_so_instead_of_replaying_for_ever(monkeypatch):
    monkeypatch.setattr("itlviz.web.frames.REPLAY_SECONDS", 0)
    response = Api(recent_megabytes=1).ask(settings={"n": 20_000}, step=5)
    assert "too small" in response.json["message"]


def test_an_upload_with_no_room_is_refused():
    response = Api(upload_megabytes=1).post("/api/files", data=bytes(10**6))
    assert (response.status_code, response.json["message"]) == (
        400,
        "This server has room for 1 MB of uploads.",
    )
