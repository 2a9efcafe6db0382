import gzip
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import load
from benchmarks.students import Page
from itlviz.experiments.particles.lab import ParticleLab
from tests.api import Api, unpack
from tests.deployment.services import Server, client, eventually


@pytest.mark.parametrize("path", ["/", "/healthz", "/assets/style.css", "/assets/nothing.js"])
def test_every_reply_has_the_security_headers(api, path):
    headers = api.server.test_client().get(path).headers
    policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
    assert "unsafe" not in policy["script-src"]
    assert "frame-ancestors" not in policy
    assert (headers["Referrer-Policy"], headers["X-Content-Type-Options"]) == ("no-referrer", "nosniff")


def test_embedding_can_be_kept_to_named_sites():
    headers = Api(frame_ancestors="https://a.example").server.test_client().get("/").headers
    assert "frame-ancestors https://a.example" in headers["Content-Security-Policy"]


def test_what_the_page_links_is_compressed_and_kept_and_the_rest_is_checked(api):
    browser = api.server.test_client()
    page = browser.get("/")
    linked = re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css)[^"]*)"', page.text)
    assert len(linked) > 5
    for address in linked:
        plain, packed = (browser.get(address, headers={"Accept-Encoding": it}) for it in ("identity", "gzip"))
        assert plain.cache_control.max_age > 10**7, address
        assert len(plain.data) <= 1000 or gzip.decompress(packed.data) == plain.data
    module = browser.get("/assets/player/player.js", headers={"Accept-Encoding": "gzip"})
    assert page.cache_control.no_cache
    assert module.cache_control.no_cache
    assert (
        browser.get(module.request.path, headers={"If-None-Match": module.headers["ETag"]}).status_code == 304
    )


@pytest.mark.parametrize("route", ["/api/frames", "/_dash-update-component"])
def test_a_fault_is_logged_and_shows_the_user_no_traceback(api, monkeypatch, caplog, route):
    monkeypatch.setattr(ParticleLab, "start", lambda *_: {}["a private detail"])
    page = Page("http://127.0.0.1", seed=9003)
    response = api.post(route, json=page.frames_request(0) if "frames" in route else page.report_request(0))
    reference = re.search(r"fault (\w+)", response.json["message"])[1]
    assert response.status_code == 500
    assert "private" not in response.text
    assert f"Fault {reference} in POST {route}" in caplog.text
    assert "KeyError" in caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_a_server_serves_a_class_logs_no_ids_and_stops_cleanly(tmp_path, monkeypatch):
    with Server(tmp_path, log_level="DEBUG", job_wrokers=1) as server:
        address = server.ready().address
        monkeypatch.setattr(load, "SETTLING_SECONDS", 1)
        # Playwright keeps an event loop running in the main thread.
        with ThreadPoolExecutor(1) as elsewhere:
            assert elsewhere.submit(load.lecture, server, 3, seconds=1).result().errors == 0

        upload = client().post(f"{address}/api/files?name=private.wav", data=b"1,2\n").json()["id"]
        run = {"experiment": "separation", "settings": {"data": "recording", "recording": upload}}
        client().get(f"{address}/api/files/source-1.wav", params={"run": json.dumps(run)})

        def replay():
            asked = {"experiment": "particles", "settings": {"n": 100_000}, "step": 5000}
            return client().post(f"{address}/api/frames", json=asked)

        with ThreadPoolExecutor() as pool:
            cpu, under_way = server.cpu_seconds, pool.submit(replay)
            eventually(lambda: server.cpu_seconds > cpu + 0.1 or under_way.done())
            assert server.stop() == 0
        assert "Replaying" in unpack(under_way.result().content)["waiting"]
        for line in (
            f"itlviz is at {address}/",
            "ITLVIZ_JOB_WROKERS is not",
            "GET /api/files/<name>",
            "has stopped",
        ):
            assert line in server.log
        assert not re.search(f"{upload}|private|Traceback", server.log)
