"""What the default settings make of tables that are small, noisy or lopsided."""

import numpy as np
import pytest

from tests.api import marks
from tests.gallery.tables import uploaded


def held_out(api, columns, **settings):
    frame = api.frame("networks", settings=uploaded(api, **columns) | settings, step=300)
    return {name: float(held) for name, _, held in frame["score"]["rows"][1:] if held != "–"}


@pytest.mark.parametrize(("shape", "most"), [(lambda x: x, 1.15), (lambda x: np.sin(2 * x), 0.8)])
def test_a_small_noisy_table_is_not_overfitted(api, shape, most):
    *inputs, noise = np.random.default_rng(7).normal(size=(6, 400))
    columns = dict(zip("abcde", inputs, strict=True)) | {"y": shape(inputs[0]) + 0.4 * noise}
    scores = held_out(api, columns, task="regression", held_out=0.7)
    assert max(scores["MEE"], scores["MSE"]) < most * scores["Linear fit"]


def test_a_class_of_one_per_cent_is_found_with_few_false_alarms(api):
    rare, (a, b, c) = np.arange(2000) % 100 == 0, np.random.default_rng(7).normal(size=(3, 2000))
    scores = held_out(api, {"a": a + 7 * rare, "b": b, "c": c, "kind": np.where(rare, "fraud", "ok")})
    assert scores["QMI"] > 99
    assert scores["QMI, on “fraud” alone"] == 100


def test_a_mistyped_label_takes_no_rows_from_the_real_classes(api):
    side, (a, b) = np.arange(300) % 2, np.random.default_rng(7).normal(size=(2, 300))
    kinds = ["lfet", *np.where(side, "right", "left")[1:]]
    columns = {"a": np.append(0, (a + 6 * side)[1:]), "b": np.append(0, b[1:]), "kind": kinds}
    assert held_out(api, columns)["QMI"] > 95


def test_far_rows_of_a_long_table_are_drawn_but_do_not_swamp_the_error(api):
    x, noise = np.random.default_rng(7).normal(size=(2, 40_000))
    y = x + noise
    y[1_000::10_000] = 301.5, -312.2, 283.7, -294.1
    frame = api.frame("networks", settings=uploaded(api, x=x, y=y) | {"task": "regression"})
    assert sum(int((np.abs(dots["xy"]) > 5).sum()) for dots in marks(frame, "Points", "inputs")) == 4
    (line,) = (scores for name, *scores in frame["score"]["rows"] if name == "Linear fit")
    assert list(map(float, line)) == pytest.approx([1, 1], abs=0.1)
