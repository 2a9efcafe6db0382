"""Beside a class, a large table is read in another process."""

import pytest

from itlviz.data.tables import Options, read_table
from itlviz.limits import InputError
from itlviz.web import apart, backend
from tests.api import Api

TABLE = "Title\n\nT in °C;kind;x\n1,5;früh;2\n2,5;spät;NA\n4;früh;7\n".encode("cp1252")


def test_the_table_is_the_same_as_one_read_here(monkeypatch):
    api, here = Api(), read_table(TABLE)
    monkeypatch.setattr(backend, "LARGE_BYTES", 10)
    monkeypatch.setattr(backend, "read_table", None)
    api.backend.pace.played(10**30)
    there = api.backend.table(api.upload(TABLE), "")
    assert (there.columns, there.notes, there.preview(3)) == (here.columns, here.notes, here.preview(3))


def test_a_refusal_keeps_its_message_and_its_setting():
    with pytest.raises(InputError, match="could be one number or several") as refusal:
        apart.read_apart(b"12,5\n13,5\n", Options())
    assert refusal.value.setting == "reading"


def test_a_process_that_dies_gives_a_message(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "no number")
    with pytest.raises(InputError, match="could not finish"):
        apart.read_apart(TABLE * 10**4, Options())
