"""One visitor cannot list, guess or replace another's upload, and uploads expire."""

import time

import pytest

from itlviz.web.application import create_app
from itlviz.web.backend import UploadGone
from itlviz.web.config import Config

SECRET = b"salary,age\n51000.5,30\n62000.5,41\n48000.5,28\n"


def test_no_route_lists_or_returns_uploads(api):
    upload = api.upload(SECRET)
    visitor = api.server.test_client()
    plain = [rule.rule for rule in api.server.url_map.iter_rules() if not rule.arguments]
    for path in [*plain, "/api/files/", f"/api/files/{upload}", f"/api/tables/{upload}"]:
        response = visitor.get(path)
        assert response.status_code < 500
        assert not any(part in response.data for part in (b"salary", b"51000", upload[8:].encode()))


def test_only_the_whole_id_opens_an_upload(api):
    upload = api.upload(SECRET)
    assert api.ask(settings={"data": "table", "table": upload}).status_code == 200
    for guess in (
        upload[:-1],
        upload[:8] + "*",
        upload + "/auto",
        f"../{upload}",
        f"{int(upload, 16) + 1:064x}",
    ):
        assert api.ask(settings={"data": "table", "table": guess}).status_code == 410


@pytest.mark.parametrize("route", ["/api/tables", "/api/files"])
def test_the_same_file_has_another_id_in_another_tab(api, route):
    mine, again, theirs = (
        api.post(route, data=SECRET, headers={"Itlviz-Tab": secret}).json["id"] for secret in "aab"
    )
    assert mine == again != theirs


def test_nothing_that_another_visitor_sends_replaces_an_upload(api):
    def send(content, name="notes.csv", path="/api/files"):
        return api.post(path, query_string={"name": name}, data=content).json.get("id")

    mine, unreadable = send(SECRET), send(b"\1\2\3\4", "")
    others = {send(SECRET.replace(b"62000", b"62001")), send(SECRET, mine), send(b"x", "../" + mine)}
    assert send(b"\1\2\3\4", path="/api/tables") is None
    assert len({mine, *others}) == 4
    assert api.backend.file(mine) == ("notes.csv", SECRET)
    assert api.backend.file(unreadable).content == b"\1\2\3\4"


def test_an_upload_expires_and_can_be_sent_again():
    server = create_app(Config(cache_hours=1 / 3600)).server
    backend, _ = server.extensions["itlviz"]
    upload = server.test_client().post("/api/tables", data=SECRET).json["id"]

    def use_for_a_minute():
        for _ in range(600):
            backend.table(upload, "")
            time.sleep(0.1)

    with pytest.raises(UploadGone):
        use_for_a_minute()
    assert server.test_client().post("/api/tables", data=SECRET).json["id"] == upload
