import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from flask import Flask

from itlviz.experiments.particles.lab import ParticleLab
from itlviz.web.cache import Shelves, size_in_bytes
from itlviz.web.config import Config
from itlviz.web.turns import Turns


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
