import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from itlviz.experiments.networks.tasks import TASKS

SWITCH = {1: "Outputs", 2: "+ Inputs", 3: "+ Desired"}


def panel(lab, name):
    return lab.page.evaluate("name => [...itlviz.stage.panels.keys()].indexOf(name)", name)


def held_out(lab, row=1):
    return float(lab.page.locator("#score tr").nth(row).locator("td").last.inner_text())


def test_the_first_example_learns_fits_the_screen_and_replays(lab):
    lab.open("/networks")
    for part in ("html", ".settings", ".readouts"):
        assert lab.page.locator(part).evaluate("part => part.scrollHeight <= part.clientHeight")
    first = lab.read("frame.score")
    lab.play_to_end()
    expect(lab.page.locator("#status")).to_have_text("Finished.")
    assert held_out(lab) > 95 > held_out(lab, 3)
    expect(lab.page.locator("#score tr").nth(4)).to_contain_text("Cross-entropy")
    assert held_out(lab, 4) > 95
    lab.page.wait_for_function("() => document.querySelector('#curves-2').data?.[1]?.y.length === 301")
    lab.page.locator("#curves-2").hover()
    expect(lab.page.locator("#curves-2 .hoverlayer")).to_contain_text("held out")
    assert lab.scrub(0).read("frame.score") == first


def test_the_switch_leads_to_every_task_with_its_own_settings(lab):
    lab.open("/networks")
    for name, task in TASKS.items():
        if lab.read("frame.settings.switch") != task.switch:
            lab.choose("switch", SWITCH[task.switch])
            lab.expect("switch", task.switch)
        lab.choose("task", task.label)
        lab.expect("task", name).expect("data", task.presets[0]).expect("criterion", task.criteria[0])
        assert lab.press("Step").wait("itlviz.frame.step === 1").read("frame.score")
        (formula,) = lab.read("frame.formulas")
        typeset = lab.page.locator("#formula mjx-container")
        expect(typeset.locator('[data-c="1D449"]')).to_have_count(formula["tex"].count("V"))
    expect(lab.page).to_have_url(f"{lab.address}/networks?task=layerwise")
    expect(lab.page.get_by_role("button", name="Brush")).to_be_hidden()
    lab.choose("data", "XOR")
    lab.expect("steps", 200).press("Undo").expect("steps", 300)
    expect(lab.control("data")).to_contain_text("Frequency doubler")


def test_layers_are_edited_and_units_and_weights_answer_the_pointer(lab):
    lab.open("/networks").press("More units in layer 1").press("Add a layer").press("Remove layer 2")
    lab.page.get_by_label("Activation of layer 2").select_option("relu")
    expect(lab.page).to_have_url(f"{lab.address}/networks?layers=8tanh-5relu")
    lab.reload().expect("layers", "8tanh-5relu")
    tiles = "frame.panels.network.marks.find(mark => mark.type === 'Images').boxes"
    boxes = np.reshape(lab.page.evaluate(f"Array.from(itlviz.{tiles})"), (-1, 2, 2))
    lab.page.mouse.move(*lab.pixel(*boxes[10].mean(axis=0), panel(lab, "network")))
    expect(lab.page.locator("#current .hint")).to_contain_text("layer 2, unit 1: relu")
    ends = np.reshape(lab.page.evaluate("Array.from(itlviz.frame.panels.network.marks[0].xy)"), (-1, 2, 2))
    lab.page.mouse.move(*lab.pixel(*ends[-1].mean(axis=0), panel(lab, "network")))
    expect(lab.page.locator("#current .hint")).to_contain_text("weight")


def test_painted_classes_are_learnt(lab):
    lab.open("/networks?data=paint")
    expect(lab.page.locator("#status")).to_contain_text("add points")
    lab.press("Brush").stroke((-2, 1), (2, 1)).press("Paint class C").stroke((-2, -1), (2, -1))
    expect(lab.page.locator("#legend")).to_contain_text("class Aclass C")
    assert held_out(lab.play_to_end()) == 100
    lab.press("Erase").stroke((-3, -1), (3, -1)).press("Clear")
    expect(lab.page.locator("#score")).to_be_hidden()


def test_a_table_with_chosen_columns_trains_and_downloads(lab):
    a, b = np.random.default_rng(0).normal(size=(2, 120))
    rows = (
        f"{x:.4f},{y:.4f},{'up' if y > 0 else 'down'},{40 * x + 500:.4f}" for x, y in zip(a, b, strict=True)
    )
    lab.open("/networks").upload("\n".join(["=1+1,b,side,height", *rows, "NA,1,up,3"]).encode())
    lab.expect("data", "table")
    expect(lab.page.locator("#notes")).to_contain_text("1 of 121 rows left out")
    expect(lab.control("target")).to_contain_text("side")
    lab.choose("task", "Regression")
    lab.expect("task", "regression").expect("data", "table")
    expect(lab.control("target")).to_contain_text("height")
    lab.choose("inputs", "b")
    lab.page.keyboard.press("Escape")
    lab.expect("inputs", "=1+1").play_to_end()
    with lab.page.expect_download() as download:
        lab.press("Export").press("Outputs")
    assert download.value.suggested_filename == "networks-outputs-step-300.csv"
    with open(download.value.path(), encoding="utf-8-sig") as file:
        outputs = list(csv.DictReader(file))
    assert list(outputs[0]) == ["row", "part", "'=1+1", "height", "y (MEE)", "y (MSE)", "side"]
    assert float(outputs[0]["y (MEE)"]) == pytest.approx(float(outputs[0]["height"]), abs=2)


def test_a_text_input_and_the_target_stay_chosen_through_other_tasks(lab):
    noise, site = np.random.default_rng(0).normal(size=(2, 90)), np.arange(90) % 3
    rows = (f"{a:.3f},{9 * k + b / 9:.3f},{'xyz'[k]},{b:.3f}" for a, b, k in zip(*noise, site, strict=True))
    lab.open("/networks?task=regression").upload("\n".join(["a,crop,site,b", *rows]).encode())
    lab.expect("data", "table").choose("target", "crop")
    lab.expect("target", "crop").choose("inputs", "site")
    lab.page.keyboard.press("Escape")
    lab.expect("inputs", "a\nb\nsite")
    for label, task in (("Feature extraction", "features"), ("Regression", "regression")):
        lab.choose("task", label)
        lab.expect("task", task).expect("inputs", "a\nb\nsite").expect("target", "crop")
    assert held_out(lab.play_to_end()) < 1


def test_a_diverging_run_says_why(lab):
    lab.open("/networks?data=line&optimiser=descent&rate=50").play_to_end()
    expect(lab.page.locator("#status")).to_contain_text("Paused at the last finite step")
