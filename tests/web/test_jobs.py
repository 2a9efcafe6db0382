import threading
from concurrent.futures import CancelledError

import pytest

from itlviz.limits import InputError
from itlviz.web import jobs
from itlviz.web.jobs import Jobs, Pending
from itlviz.web.pace import Pace
from itlviz.web.turns import Busy


def result(pool, key, work):
    while True:
        try:
            return pool.result(key, work)
        except Pending:
            continue


def test_a_job_reports_progress_and_runs_once_for_all_who_ask():
    pool, started, finish, runs = Jobs(2), threading.Event(), threading.Event(), []

    def work(progress):
        runs.append(1)
        progress(0.4, "Unmixing")
        started.set()
        finish.wait()
        return "done"

    with pytest.raises(Pending):
        pool.result("key", work)
    started.wait()
    with pytest.raises(Pending, match="Unmixing: 40%"):
        pool.result("key", work)
    finish.set()
    assert (result(pool, "key", work), runs) == ("done", [1])


def test_a_job_that_nobody_asks_about_stops_and_can_start_again(monkeypatch):
    pool, started, cancelled = Jobs(2), threading.Event(), threading.Event()

    def endless(progress):
        started.set()
        try:
            while not cancelled.wait(0.01):
                progress(0, "Working")
        except CancelledError:
            cancelled.set()
            raise

    with pytest.raises(Pending):
        pool.result("key", endless)
    started.wait()
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "PATIENCE_SECONDS", 0)
        assert cancelled.wait(30)
    assert result(pool, "key", lambda progress: "again") == "again"


def test_a_job_s_refusal_reaches_the_one_who_asked():
    def refuse(progress):
        raise InputError("Too quiet.")

    with pytest.raises(InputError, match="Too quiet"):
        result(Jobs(2), "key", refuse)


def test_the_queue_of_jobs_is_bounded(monkeypatch):
    monkeypatch.setattr(jobs, "MOST_JOBS", 1)
    pool, finish = Jobs(1), threading.Event()
    with pytest.raises(Pending):
        pool.result("first", lambda progress: finish.wait())
    with pytest.raises(Busy):
        pool.result("second", lambda progress: "later")
    finish.set()
    assert result(pool, "first", lambda progress: True)
    assert result(pool, "second", lambda progress: "later") == "later"


def test_heavy_work_rests_only_beside_a_class(monkeypatch):
    rests, pace = [], Pace(frames_per_second=100)
    monkeypatch.setattr("itlviz.web.pace.time.sleep", rests.append)
    pace.rest_after(0.5)
    pace.played(10**6)
    pace.rest_after(0.5)
    pace.rest_after(60)
    assert rests == [2, 5]

    worked = []
    result(Jobs(1, worked.append), "key", lambda report: report(0.5, "Half") or "done")
    assert len(worked) == 2
