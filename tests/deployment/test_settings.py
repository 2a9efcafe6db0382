import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from itlviz.cli import main
from itlviz.limits import MAX_AUDIO_BYTES
from itlviz.web.config import Config, load_config, variable
from itlviz.web.hosting import listener

ROOT = Path(__file__).parents[2]


def test_the_manual_lists_every_variable_with_its_default():
    rows = dict(
        re.findall(r"^\| `(ITLVIZ_\w+)` \| *(.*?) *\|", (ROOT / "docs/deployment.md").read_text(), re.M)
    )
    assert [*rows] == [*map(variable, Config.model_fields)]
    for field, about in Config.model_fields.items():
        if about.default and isinstance(about.default, int | float | str):
            assert rows[variable(field)] == f"`{about.default}`"


@pytest.mark.parametrize("file", ["compose.yaml", "Dockerfile", "docs/deployment.md"])
def test_no_file_names_a_variable_that_does_not_exist(file):
    named = set(re.findall(r"ITLVIZ_(?!TEST_)\w+", (ROOT / file).read_text()))
    assert named
    assert named <= set(map(variable, Config.model_fields))


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("ITLVIZ_JOB_WORKERS", "many", "valid integer"),
        ("ITLVIZ_RECENT_MEGABYTES", "-5", "greater than or equal to 1"),
        ("ITLVIZ_LOG_LEVEL", "loud", "'debug', 'info'"),
        ("ITLVIZ_PUBLIC_URL", "/itl/", "valid URL"),
        ("ITLVIZ_FRAME_ANCESTORS", "x; script-src *", "addresses with spaces"),
        ("ITLVIZ_REDIS_URL", "me:hunter2@127.0.0.1", "begin with redis://"),
        ("ITLVIZ_REDIS_URL", "redis://me:hunter2@127.0.0.1", "set ITLVIZ_SECRET"),
    ],
)
def test_a_bad_value_is_named_and_not_repeated(monkeypatch, capsys, name, value, remedy):
    monkeypatch.setenv(name, value)
    assert main(["serve", "--no-browser", "--port", "0"]) == 1
    message = capsys.readouterr().err
    assert name in message
    assert remedy in message
    assert value not in message


def test_a_worker_needs_a_redis(capsys):
    assert main(["worker"]) == 1
    assert "ITLVIZ_REDIS_URL" in capsys.readouterr().err


def test_an_option_overrides_its_variable(monkeypatch):
    monkeypatch.setenv("ITLVIZ_PORT", "9000")
    assert (load_config().port, load_config(port=0).port) == (9000, 0)


def test_the_largest_upload_fits_by_default():
    assert Config().upload_megabytes * 10**6 > MAX_AUDIO_BYTES


def test_the_class_is_given_the_addresses_that_it_can_reach(monkeypatch):
    cards = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "unplugged": "192.0.2.8"}
    addresses = {name: [SimpleNamespace(family=2, address=address)] for name, address in cards.items()}
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in cards}
    monkeypatch.setattr(listener.psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(listener.psutil, "net_if_stats", lambda: states)
    assert listener.class_addresses(Config(host="0.0.0.0"), 8050) == ["http://192.0.2.7:8050/"]
    assert listener.class_addresses(Config(), 8050) == []
    public = "https://example.org/itl/"
    assert listener.class_addresses(Config(host="0.0.0.0", public_url=public), 8050) == [public]
