import json

import pytest

from itlviz.cli import main
from itlviz.experiments import all_experiments
from tests.outputs.support import with_table


def run(capsys, *arguments):
    assert main(["run", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_list_names_every_experiment(capsys):
    assert list(run(capsys, "--list")) == list(all_experiments())


@pytest.mark.parametrize("name", all_experiments())
def test_every_experiment_runs_to_its_end_and_has_scores(capsys, name):
    result = run(capsys, name, "--seed", "5")
    assert result["settings"]["seed"] == 5
    assert 0 < result["steps"] <= 600
    assert result["scores"]
    assert all(isinstance(score, float) for score in result["scores"].values())


def test_the_seed_and_settings_determine_the_scores(capsys):
    first, again, other = (run(capsys, "particles", "--set", "n=20", "--seed", seed) for seed in "112")
    assert first == again
    assert first["scores"] != other["scores"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nope"], "Choose from particles"),
        (["particles", "--seed", "-1"], "whole number"),
        (["particles", "--set", "sigma"], "NAME=VALUE"),
        (["particles", "--set", "colour=red"], "no setting"),
        (["particles", "--step", "soon"], "whole number"),
        (["missing.itlviz"], "Cannot read missing.itlviz"),
        ([__file__], "not a scene file"),
    ],
)
def test_mistakes_are_named(capsys, arguments, message):
    assert main(["run", *arguments]) == 1
    assert message in capsys.readouterr().err


@pytest.fixture
def scene_file(api, tmp_path):
    """A scene with a table, edits and a change of σ, and the curve that its page shows."""
    scene = with_table(api)
    (path := tmp_path / "my scene.itlviz").write_bytes(api.post("/api/scenes", json=scene).data)
    del scene["names"]
    return str(path), api.reply(**scene)["curves"]["H₂ (nats)"]


def test_a_scene_is_replayed_to_its_own_step_or_another(capsys, scene_file):
    path, curve = scene_file
    result = run(capsys, path)
    assert (result["steps"], result["scores"]) == (6, {"H₂ (nats)": curve[6]})
    assert run(capsys, path, "--step", "2")["scores"] == {"H₂ (nats)": curve[2]}
    assert run(capsys, path, "--step", "end")["halt"] == "Settled."


def test_a_setting_given_overrides_a_scene_and_its_later_changes(capsys, scene_file):
    path, _ = scene_file
    assert run(capsys, path)["settings"]["sigma"] == 0.45
    assert run(capsys, path, "--set", "sigma=0.2")["settings"]["sigma"] == 0.2
    first, other = (run(capsys, path, "--set", "data=ring", "--seed", seed) for seed in "12")
    assert first["scores"] != other["scores"]


def test_a_new_task_brings_its_own_settings_to_a_scene(capsys, api, tmp_path):
    (path := tmp_path / "scene").write_bytes(api.post("/api/scenes", json={"experiment": "networks"}).data)
    arguments = ("--set", "task=regression", "--step", "1")
    assert run(capsys, str(path), *arguments) == run(capsys, "networks", *arguments)
