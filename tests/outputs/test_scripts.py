import doctest
import io
import re
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import itlviz
from itlviz.experiments import all_experiments
from itlviz.scenes import replay
from itlviz.scenes.file import read_scene, zipped
from tests.audio.files import chirps, wav
from tests.outputs.support import COLUMNS, PAINTED, SAMPLES, answered, members, with_table

MANUAL = (Path(__file__).parents[2] / "docs" / "sharing.md").read_text(encoding="utf-8")


def exported(api, scene, folder):
    response = answered(api, "/api/exports/script", json=scene)
    script = folder / f"itlviz-{scene['experiment']}.py"
    if response.headers["Content-Disposition"].endswith(".zip"):
        zipfile.ZipFile(io.BytesIO(response.data)).extractall(folder)
    else:
        script.write_bytes(response.data)
    return script


def reproduced(api, scene, folder):
    """Runs the script, and checks each of its curves against the page's, to the last digit."""
    script = exported(api, scene, folder)
    result = runpy.run_path(script)["result"]
    page = api.reply(**{name: value for name, value in scene.items() if name != "names"})["curves"]
    assert page
    np.testing.assert_equal(result.curves, page)
    assert len(script.read_bytes().splitlines()) < 80
    return result


@pytest.mark.parametrize("name", all_experiments())
def test_the_script_of_every_page_gives_its_numbers(api, tmp_path, name):
    scene = {"experiment": name, "settings": {"seed": 4}, "step": 3}
    result = reproduced(api, scene, tmp_path)
    assert result.csv("stage") == answered(api, "/api/exports/stage", json=scene).data
    assert result.csv("curves") == answered(api, "/api/sheets", json={**scene, "sheet": "curves"}).data


def test_a_table_comes_with_the_script_and_its_names_stay_text(api, tmp_path):
    scene = with_table(api)
    scene["settings"]["seed"] = 9  # Its control is hidden for a table, yet it is no default.
    result = reproduced(api, scene, tmp_path)
    assert [result.settings[name] for name in ("x", "y", "seed")] == [*COLUMNS, 9]
    assert (tmp_path / "data" / "my_class.csv").exists()


def test_sounds_come_with_the_script_under_safe_names(api, tmp_path):
    mixed = chirps(count=4000) @ np.array([[0.6, 0.4], [0.3, 0.7]], np.float32)
    ids = [api.post("/api/files?name=../../numpy.py", data=wav(channel)).json["id"] for channel in mixed.T]
    settings = {"data": "recording", "recording": " ".join(ids), "mixing": "instant"}
    reproduced(api, {"experiment": "separation", "settings": settings, "step": 2}, tmp_path)
    assert {path.name for path in (tmp_path / "data").iterdir()} == {"numpy.py", "numpy-2.py"}


def test_a_long_log_goes_beside_the_script(api, tmp_path):
    edits = [{"kind": "add", "step": k // 20, "points": [[k / 50, 1.0]]} for k in range(100)]
    reproduced(api, {**PAINTED, "edits": edits}, tmp_path)
    assert (tmp_path / "edits.json").exists()


def test_a_script_runs_alone_without_the_web_app(api, tmp_path):
    script = exported(api, PAINTED, tmp_path)
    command = [sys.executable, "-X", "utf8", "-X", "importtime", script]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    ((name, curve),) = api.reply(**PAINTED)["curves"].items()
    assert done.stdout == f"{name}: {curve[-1]:.6g}\n"
    assert not re.search(r"\| +(dash|flask|plotly)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"step": -1}, "whole number"),
        ({"files": {"table": "no-such-file.csv"}}, "Cannot read"),
        ({"edits": [{"kind": "paint", "step": 0}]}, "edits.0"),
        ({"settings": {"table": "mine.csv"}}, "uploaded data"),
    ],
)
def test_replay_names_mistakes(arguments, message):
    with pytest.raises(itlviz.InputError, match=message):
        itlviz.replay("particles", **arguments)


def test_replay_takes_numpys_whole_numbers():
    assert [itlviz.replay("particles", {"n": 9}, step=step).step for step in np.arange(2)] == [0, 1]


def test_the_manual(tmp_path, monkeypatch):
    data = members((SAMPLES / "version-1.itlviz").read_bytes())["data/1"]
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_bytes(data)
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert "\nassert " in example
    exec(example, {})
    (index,) = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
    assert read_scene(zipped({"scene.json": index.encode(), "data/1": data})).files
    assert doctest.testmod(replay) == (0, 1)
