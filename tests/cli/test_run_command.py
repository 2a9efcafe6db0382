import json

import pytest

from itlviz.cli import main
from itlviz.experiments import all_experiments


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
    ],
)
def test_mistakes_are_named(capsys, arguments, message):
    assert main(["run", *arguments]) == 1
    assert message in capsys.readouterr().err
