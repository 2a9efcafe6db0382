import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from itlviz.experiments.particles.lab import ParticleLab
from itlviz.web import turns as module
from itlviz.web.turns import MOST_RUNNING, Busy, Turns
from tests.api import Api
from tests.deployment.services import eventually


@pytest.fixture
def stuck(monkeypatch):
    """A run with seed 13 stays in its first step until the test ends or sets `freed`."""
    start, freed = ParticleLab.start, threading.Event()
    freed.entered = []

    def slow(self, settings, resources):
        if settings.seed == 13:
            freed.entered.append(1)
            freed.wait()
        return start(self, settings, resources)

    monkeypatch.setattr(ParticleLab, "start", slow)
    with ThreadPoolExecutor(20) as freed.pool:
        yield freed
        freed.set()


def test_short_requests_run_one_at_a_time_in_the_order_they_came(monkeypatch):
    monkeypatch.setattr(module, "TURN_SECONDS", 1e6)
    turns, order = Turns(10), []

    def request(number):
        turns.enter(may_refuse=False)
        order.append(number)
        turns.leave()

    turns.enter(may_refuse=False)
    with ThreadPoolExecutor(5) as pool:
        for number in range(5):
            pool.submit(request, number)
            eventually(lambda number=number: turns.waiting > number)
        assert order == []
        with turns.aside():
            eventually(lambda: len(order) == 5)
    assert order == [0, 1, 2, 3, 4]


def test_a_long_request_and_all_who_wait_for_it_stall_nobody(stuck):
    api = Api()
    waiting = [stuck.pool.submit(api.frame, settings={"seed": 13}) for _ in range(2 * MOST_RUNNING)]
    eventually(lambda: len(api.backend.turns._admitted) == len(waiting))
    assert api.frame(step=3)["step"] == 3
    assert not any(each.done() for each in waiting)
    stuck.set()
    assert [each.result()["step"] for each in waiting] == [0] * len(waiting)


@pytest.mark.parametrize(("most_requests", "long_ones"), [(2, 2), (100, MOST_RUNNING)])
def test_an_overloaded_server_says_so_and_recovers(stuck, monkeypatch, most_requests, long_ones):
    api = Api(most_requests=most_requests)
    long = [stuck.pool.submit(api.frame, settings={"seed": 13, "n": 5 + n}) for n in range(long_ones)]
    eventually(lambda: len(stuck.entered) == long_ones)
    with monkeypatch.context() as patch:
        patch.setattr(module, "LONGEST_WAIT_SECONDS", 0.05)
        refusal = api.ask()
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
    assert refusal.json["message"] == str(Busy())
    assert api.server.test_client().get("/healthz").status_code == 200
    stuck.set()
    assert all(each.result() for each in long)
    assert api.ask().status_code == 200
