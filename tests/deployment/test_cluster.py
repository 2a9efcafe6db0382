"""nginx, two replicas, a worker and Redis, and what happens as each of them fails."""

import itertools
import json
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from flask import Flask

from itlviz.data.audio import encode_wav
from itlviz.web.backend import RunRequest
from itlviz.web.config import Config
from tests.api import Api, unpack, with_frames
from tests.deployment.services import client, eventually

SEEDS = itertools.count(1)
EDITS = [{"kind": "change", "step": 7, "values": {"sigma": 0.4}}]


class Visitor:
    """A page, which comes through nginx unless it is given a replica's address."""

    def __init__(self, cluster, replica=None):
        self.address = (cluster if replica is None else cluster.replicas[replica]).address
        self.session = client()
        self.session.verify = str(cluster.nginx.certificate)

    def post(self, path="frames", **arguments):
        return self.session.post(f"{self.address}/api/{path}", **arguments)

    def upload(self, content, route="tables"):
        return self.post(route, data=content).json()["id"]

    def reply(self, experiment="particles", **request):
        def answer():
            response = self.post(json={"experiment": experiment, **request})
            assert response.status_code in (200, 202), response.text
            return "waiting" not in (reply := unpack(response.content)) and reply

        return with_frames(eventually(answer))

    def source(self, settings):
        self.reply("separation", settings=settings)
        run = json.dumps({"experiment": "separation", "settings": settings})
        return self.session.get(f"{self.address}/api/files/source-1.wav", params={"run": run}).content


def source_alone(api, settings):
    api.reply("separation", settings=settings)
    run = json.dumps({"experiment": "separation", "settings": settings})
    return api.server.test_client().get("/api/files/source-1.wav", query_string={"run": run}).data


def numbers(reply):
    first = reply["frames"][0]
    return first["formulas"], [curve[: first["step"] + 1].tolist() for curve in reply["curves"].values()]


def new_table():
    rows = np.random.default_rng(next(SEEDS)).normal(size=(400, 2))
    return "".join(f"{x:.4f},{y:.4f}\n" for x, y in rows).encode()


def new_recording(seconds):
    sources = np.random.default_rng(next(SEEDS)).laplace(size=(16_000 * seconds, 2))
    return encode_wav((sources @ [[1, 0.6], [0.4, 1]]).astype(np.float32), 16_000)


def recorded(visitor, api, seconds=2, **more):
    sound = new_recording(seconds)
    api.post("/api/files", data=sound)
    return {"data": "recording", "recording": visitor.upload(sound, "files"), **more}


def assert_the_worker_works(cluster, api):
    visitor, finished = Visitor(cluster.ready()), cluster.worker.log.count("A job finished")
    settings = recorded(visitor, api)
    assert visitor.source(settings) == source_alone(api, settings)
    eventually(lambda: cluster.worker.log.count("A job finished") > finished)


@pytest.fixture
def redis(cluster):
    import redis

    cluster.ready()
    with redis.Redis.from_url(cluster.redis.url) as connection:
        yield connection


@pytest.fixture
def store(cluster):
    from itlviz.web.cluster.store import SharedStore

    return SharedStore(Flask(__name__), Config(**cluster.settings))


@contextmanager
def configured(redis, name, value):
    before = redis.config_get(name)[name]
    redis.config_set(name, value)
    try:
        yield
    finally:
        redis.config_set(name, before)


def test_a_replica_continues_another_s_run_from_its_upload_and_its_last_step(cluster, api):
    table = new_table()
    asked = {"settings": {"data": "table", "table": Visitor(cluster, 0).upload(table)}, "edits": EDITS}
    api.upload(table)
    Visitor(cluster, 0).reply(**asked, step=100)
    third = Api(**cluster.settings)
    run = third.backend.open_run(RunRequest(experiment="particles", **asked))
    assert run.at(100).step == 100
    assert run.seconds_computing == 0
    for step in (101, 3):
        assert numbers(Visitor(cluster, 1).reply(**asked, step=step)) == numbers(
            api.reply(**asked, step=step)
        )


def test_the_worker_separates_once_for_both_replicas(cluster, api):
    settings, finished = recorded(Visitor(cluster), api), cluster.worker.log.count("A job finished")
    with ThreadPoolExecutor() as pool:
        sources = [*pool.map(lambda replica: Visitor(cluster, replica).source(settings), (0, 1))]
    assert sources == [source_alone(api, settings)] * 2
    assert sources[0].startswith(b"RIFF")
    assert eventually(lambda: cluster.worker.log.count("A job finished") - finished) == 1


def test_the_worker_s_refusal_reaches_the_page(cluster):
    visitor = Visitor(cluster)
    mono = encode_wav(np.random.default_rng(0).laplace(size=8000).astype(np.float32), 8000)
    asked = {
        "experiment": "separation",
        "settings": {"data": "recording", "recording": visitor.upload(mono, "files")},
    }
    refusal = eventually(lambda: (it := visitor.post(json=asked)).status_code == 400 and it.json())
    assert (refusal["setting"], refusal["more"]) == ("recording", True)
    eventually(lambda: "A job was refused" in cluster.worker.log)


def test_a_replica_killed_mid_run_loses_nothing(cluster, api):
    visitor, table = Visitor(cluster), new_table()
    asked = {"settings": {"data": "table", "table": Visitor(cluster, 0).upload(table)}, "edits": EDITS}
    api.upload(table)
    try:
        for step in range(0, 100, 10):
            if step == 40:
                cluster.replicas[0].kill()
            assert numbers(visitor.reply(**asked, step=step, count=10)) == numbers(
                api.reply(**asked, step=step)
            )
    finally:
        cluster.replicas[0].start().ready()


def test_a_worker_killed_mid_job_loses_nothing(cluster, api):
    visitor = Visitor(cluster.ready(), 0)
    settings, started = recorded(visitor, api, 30, mixing="room"), cluster.worker.log.count("A job started")
    finished = cluster.worker.log.count("A job finished")
    with ThreadPoolExecutor() as pool:
        source = pool.submit(visitor.source, settings)
        eventually(lambda: cluster.worker.log.count("A job started") > started)
        cluster.worker.kill()
        try:
            assert cluster.worker.log.count("A job finished") == finished
            assert source.result() == source_alone(api, settings)
        finally:
            cluster.worker.start()


def test_a_job_that_no_page_asks_about_leaves_the_worker(cluster, store):
    from itlviz.web.cluster.worker import Worker

    worker, reports = Worker(Config(**cluster.settings)), []

    def endless(progress):
        while True:
            reports.append(progress(0.5, "Working"))
            worker._store.attempt(worker._renew)
            time.sleep(0.05)

    worker.open_run = lambda request: worker.job("endless", endless)
    store.attempt(lambda redis: redis.set(store.name("wanted/endless"), 1, ex=2))
    worker.take("endless", '{"experiment": "separation"}')
    assert reports
    assert not store.has("running/endless")
    assert not store.has("failure/endless")


def test_redis_restarted_loses_nothing(cluster, api):
    visitor, table = Visitor(cluster.ready()), new_table()
    asked = {"settings": {"data": "table", "table": Visitor(cluster, 0).upload(table)}, "edits": EDITS}
    api.upload(table)
    cluster.redis.kill()
    try:
        assert cluster.replicas[0].health() == {
            "status": "ok",
            "kernels": "ready",
            "redis": "away",
            "workers": "none",
        }
        assert numbers(Visitor(cluster, 0).reply(**asked, step=30)) == numbers(api.reply(**asked, step=30))
        lost = Visitor(cluster, 1).post(json={"experiment": "particles", **asked})
        assert (lost.status_code, lost.json()["setting"]) == (410, "table")
    finally:
        cluster.redis.start().ready()
    cluster.ready()
    visitor.upload(table)  # As the page does on a 410.
    assert numbers(Visitor(cluster, 1).reply(**asked, step=40)) == numbers(api.reply(**asked, step=40))
    assert_the_worker_works(cluster, api)


@pytest.mark.parametrize(
    ("name", "value"), [("maxmemory", "1"), ("min-replicas-to-write", "1")], ids=["full", "unwritable"]
)
def test_a_redis_that_takes_nothing_gives_the_same_results(cluster, redis, api, name, value):
    visitor = Visitor(cluster, 0)
    with configured(redis, name, value):
        settings = recorded(visitor, api)
        assert visitor.source(settings) == source_alone(api, settings)
        asked = {"settings": {"seed": next(SEEDS)}, "edits": EDITS, "step": 30}
        assert numbers(Visitor(cluster).reply(**asked)) == numbers(api.reply(**asked))
        separation = {"experiment": "separation", "settings": settings}
        lost = eventually(
            lambda: (it := Visitor(cluster, 1).post(json=separation)).status_code != 202 and [it]
        )[0]
        assert lost.status_code == 410
        assert "Upload it again" in lost.json()["message"]
    assert_the_worker_works(cluster, api)


def test_corrupt_entries_are_misses(cluster, redis, api):
    asked = {"settings": {"seed": next(SEEDS)}, "edits": EDITS, "step": 100}
    settings = recorded(Visitor(cluster, 0), api)
    source = Visitor(cluster, 0).source(settings)
    Visitor(cluster, 0).reply(**asked)
    entries = [key for key in redis.scan_iter("itlviz-*:*") if redis.strlen(key) > 1000]
    for key in entries:
        redis.setrange(key, 900, b"garbled")
    assert len(entries) >= 3
    assert numbers(Visitor(cluster, 1).reply(**asked)) == numbers(api.reply(**asked))
    Visitor(cluster, 1).upload(api.backend.file(settings["recording"]).content, "files")
    assert Visitor(cluster, 1).source(settings) == source


class Trap:
    def __reduce__(self):
        return pytest.fail, ("An unsigned entry was unpickled.",)


def test_only_what_was_signed_for_that_key_is_unpickled(store, redis):
    assert store.set("one", [1], 60)
    signed = redis.get(store.name("one"))
    for entry in (b"!" + pickle.dumps(Trap()), signed[:34] + pickle.dumps(Trap()), signed, b"7"):
        redis.set(store.name("two"), entry, ex=60)
        assert store.get("two") is None
    assert store.get("one") == [1]


def test_other_code_has_other_keys(cluster, store, monkeypatch):
    monkeypatch.setattr("itlviz.web.cluster.store.code_version", lambda: "the next release")
    assert type(store)(Flask(__name__), Config(**cluster.settings)).name("key") != store.name("key")


def test_a_large_value_goes_in_pieces_and_says_when_they_do_not_all_fit(store, redis):
    value = np.random.default_rng(0).bytes(40 * 10**6)
    assert store.set("large", value, 60)
    assert store.get("large") == value
    with configured(redis, "maxmemory", "30mb"):
        assert not store.set("larger", value, 60)
        assert store.get("larger") is None


def test_no_log_holds_an_id_or_a_traceback_of_ours(cluster):
    visitor = Visitor(cluster)
    upload = visitor.upload(new_table())
    run = json.dumps({"experiment": "particles", "settings": {"table": upload}})
    assert visitor.session.get(f"{visitor.address}/api/files/none", params={"run": run}).status_code == 400
    eventually(lambda: " GET 400 " in cluster.nginx.log)
    for service in cluster.services:
        assert upload not in service.log
        assert "Fault" not in service.log


def test_the_worker_stops_cleanly(cluster):
    try:
        assert cluster.ready().worker.stop() == 0
    finally:
        cluster.worker.start()
