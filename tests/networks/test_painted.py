import numpy as np
import pytest

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Add
from itlviz.experiments.shared.run import Run


@pytest.mark.parametrize("seed", range(12))
def test_two_painted_strokes_are_told_apart(seed):
    rng, lab = np.random.default_rng(seed), find_experiment("networks")
    strokes = [
        Add(step=0, ink=ink, points=rng.uniform((-2.4, level - 0.4), (2.4, level + 0.4), (30, 2)).tolist())
        for ink, level in ((0, 1), (2, -1))
    ]
    end = Run(lab, {"data": "paint"}, strokes).to_end()
    assert lab.results(end.state, end.settings)["Accuracy, % (network), held out"] == 100
