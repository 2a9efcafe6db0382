import numpy as np
import pytest

from itlviz.experiments import find_experiment
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.shared.edits import Add
from itlviz.experiments.shared.run import Run
from itlviz.scenes.scene import Scene
from tests.networks.paintings import painting


@pytest.mark.parametrize("seed", range(12))
def test_two_painted_strokes_are_told_apart(seed):
    rng, lab = np.random.default_rng(seed), find_experiment("networks")
    strokes = [
        Add(step=0, ink=ink, points=rng.uniform((-2.4, level - 0.4), (2.4, level + 0.4), (30, 2)).tolist())
        for ink, level in ((0, 1), (2, -1))
    ]
    end = Run(lab, {"data": "paint"}, strokes).to_end()
    assert lab.results(end.state, end.settings)["Accuracy, % (network), held out"] == 100


def accuracy(edits, **settings):
    """The lower of the training and held-out scores."""
    return min(Run(find_experiment("networks"), settings, edits).to_end().state.assessment.result.score)


def blob(ink, x, y, count=60, step=0):
    return Add(
        step=step, ink=ink, points=np.random.default_rng(ink).normal((x, y), 0.17, (count, 2)).tolist()
    )


@pytest.mark.parametrize("classes", [3, 4])
def test_blobs_in_a_row_do_not_merge(classes):
    row = [blob(ink, x, 0, 40 + 25 * ink) for ink, x in enumerate(np.linspace(-2, 2, classes))]
    assert accuracy(row, data="paint") == 100


@pytest.mark.parametrize("late", [False, True])
def test_random_paintings_are_learnt(late):
    assert min(accuracy(painting(seed, late), data="paint") for seed in range(3)) >= 95


def test_a_class_painted_onto_a_finished_preset_is_learnt():
    assert accuracy([blob(3, 2.5, 1.8, step=300)]) >= 97


def test_a_scene_from_before_the_output_restraint_runs_without_it():
    saved = Scene.checked({"experiment": "networks"}).settings
    assert saved.pop("restraint") > 0
    assert Scene.checked({"experiment": "networks", "settings": saved}).settings["restraint"] == 0
    tuned = NetworkSettings.parse(
        {"sigma": 1, "anneal": 2, "rate": 0.1, "steps": 50, "starts": 2, "decay": 1}
    )
    assert NetworkSettings.parse(tuned.linked()).restraint == tuned.restraint > 0
