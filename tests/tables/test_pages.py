"""A table's answers, row numbers and identifiers on the pages, and in their scenes and exports."""

import csv
import io
import shlex

import numpy as np
import pytest

from itlviz import replay
from itlviz.cli import main
from itlviz.data.tables import Question
from itlviz.experiments.networks.tasks import TASKS
from itlviz.experiments.shared.resources import UploadedFile
from itlviz.scenes.file import write_scene
from itlviz.scenes.scene import Scene

RNG = np.random.default_rng(0)
X, GROUPS = RNG.normal(20, 3, 90).round(2), RNG.choice(["a", "b", "c"], 90)
Y = (X + 20 * (GROUPS == "b") + RNG.normal(size=90)).round(2)


@pytest.fixture
def file(tmp_path):
    """With a title, an empty row, a code, and columns named as those that exports add."""
    lines = [f"{500 + n},{GROUPS[n]},k{n % 2},{-200 if n % 30 == 7 else X[n]},{Y[n]}" for n in range(90)]
    lines.insert(40, "")
    (path := tmp_path / "lab.csv").write_text("\n".join(["Lab 3", "id,group,row,x,y", *lines]))
    return path


def sheet(page, name, file, **settings):
    result = replay(page, {"reading": '{"missing": [-200]}', **settings}, files={"table": file}, step=0)
    header, *rows = csv.reader(io.StringIO(result.csv(name).decode("utf-8-sig")))
    assert len(set(header)) == len(header)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("page", "name"),
    [("particles", "particles"), ("information", "particles"), ("networks", "outputs"), ("novelty", "rows")],
)
def test_an_export_joins_to_the_file_once_the_question_is_answered(file, page, name):
    with pytest.raises(Question, match="-200"):
        replay(page, files={"table": file}, step=0)
    rows, lines = sheet(page, name, file), file.read_text().split("\n")
    assert len(rows) == 87
    for row in rows:
        assert lines[int(row["row"]) - 1].split(",")[:3] == [row["id"], row["group"], row["row (2)"]]


def test_a_question_about_the_second_table_goes_to_its_own_setting(file):
    with pytest.raises(Question) as asked:
        replay("information", {"mode": "two-sample"}, files={"target_table": file}, step=0)
    assert asked.value.setting == "target_reading"


def test_a_scene_s_decimal_mark_becomes_an_option(tmp_path):
    (path := tmp_path / "pay.csv").write_text("x;y\n1,234;1\n2,500;5\n3,125;2\n")
    result = replay("particles", {"decimal": "comma"}, files={"table": path}, step=0)
    assert result.settings["reading"] == '{"decimal":"comma"}'
    assert b",1.234" in result.csv("particles")


def test_networks_takes_text_as_one_input_for_each_class(file):
    rows = sheet("networks", "outputs", file, task="regression", inputs="group\nx\nrow\ny", target="y")
    assert [name for name in rows[0] if " = " in name] == ["group = a", "group = b", "group = c", "row = k1"]
    assert all(float(row["group = b"]) == (row["group"] == "b") for row in rows)


def test_a_target_of_text_gives_way_in_a_task_that_needs_numbers(file):
    assert "y" in sheet("networks", "outputs", file, task="regression", inputs="x", target="group")[0]


@pytest.mark.parametrize("command", ["measure {} --columns x,y", "run {}.itlviz"])
def test_a_command_prints_the_flag_that_answers_its_question(file, command, capsys):
    files = {"table": [UploadedFile("", file.read_bytes())]}
    scene = Scene.checked({"experiment": "particles", "settings": {"data": "table"}, "files": files})
    file.with_suffix(".csv.itlviz").write_bytes(write_scene(scene))
    arguments = shlex.split(command.format(file))
    assert main(arguments) == 1
    flags = capsys.readouterr().err.split("\n")[1].partition(": add ")[2]
    assert main([*arguments, *shlex.split(flags)]) == 0


@pytest.mark.parametrize("task", TASKS)
def test_a_column_of_text_is_an_input_in_every_task(file, task):
    given = {"task": task, "inputs": "group\nx", "reading": '{"missing": [-200]}'}
    assert np.isfinite(list(replay("networks", given, files={"table": file}, step=2).scores.values())).all()
