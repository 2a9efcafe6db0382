"""A pinned run beside the current one."""

import numpy as np
from playwright.sync_api import expect

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run

PINNED = "itlviz.comparison.pinned"


def test_two_runs_share_a_timeline_and_a_chart(lab):
    lab.open("/?n=30").press("Compare").type("sigma", "0.9")
    lab.expect("sigma", 0.9).play_to_end().wait(f"{PINNED}.frame.step === itlviz.frame.step")
    expect(lab.page.locator("#pinned .differences")).to_contain_text("Kernel size σ: 0.3")
    expect(lab.page.locator("#current .differences")).to_contain_text("Kernel size σ: 0.9")
    step = lab.read("clock.step")
    lab.page.wait_for_function(f"() => curves.data.filter(trace => trace.y.length > {step}).length === 2")
    for trace, sigma in zip(lab.page.evaluate("curves.data.map(trace => trace.y)"), (0.3, 0.9), strict=True):
        run = Run(find_experiment("particles"), {"n": 30, "sigma": sigma})
        assert run.to_end().step <= step
        np.testing.assert_allclose(trace[: step + 1], *run.at(step).curves.values())

    lab.scrub(7).wait(f"{PINNED}.frame.step === 7")
    lab.reload().wait(f"{PINNED}?.frame?.settings.sigma === 0.3")
    lab.press("Unpin")
    expect(lab.page.locator("#pinned")).to_be_hidden()
    lab.page.wait_for_function("() => curves.data?.length === 1")


def test_a_change_is_the_only_difference_even_after_edits_in_mid_run(lab):
    lab.open("/?n=30").press("Step").press("Step").click(3.5, 2.5)
    lab.press("Compare").choose("goal", "Minimise")
    lab.expect("goal", "min").press("Step").press("Step").wait(f"{PINNED}.frame?.step === 2")
    assert len(lab.points()) == 31
    expect(lab.page.locator("#current .differences")).to_have_text("CurrentGoal: Minimise")


def test_the_runs_differ_in_just_what_the_captions_say_after_a_change_in_mid_run(lab):
    def compared_at_step_9():
        lab.scrub(9).wait(f"{PINNED}.frame?.step === 9")
        sigmas = [lab.page.evaluate(f"{run}.frame.settings.sigma") for run in (PINNED, "itlviz")]
        return sigmas, lab.page.locator(".differences").all_text_contents()

    lab.open("/?n=30").scrub(5).type("sigma", "0.6")
    lab.expect("sigma", 0.6).press("Compare").type("sigma", "0.9")
    lab.expect("sigma", 0.9)
    captions = ["PinnedKernel size σ: 0.3, then 0.6 from step 5", "CurrentKernel size σ: 0.9"]
    assert compared_at_step_9() == ([0.6, 0.9], captions)
    lab.press("Undo").type("seed", "2")
    lab.expect("seed", 2).expect("sigma", 0.3)
    assert compared_at_step_9() == ([0.6, 0.6], ["PinnedSeed: 1", "CurrentSeed: 2"])


def test_layers_and_zoom_apply_to_both(lab):
    lab.open("/?n=30").press("Compare").choose("field", "No field")
    lab.press("Zoom in")
    lab.wait(f"{PINNED}.frame?.settings.field === 'none' && {PINNED}.frame.panels.stage.x.high < 3")
    expect(lab.page.locator("#current .differences")).to_contain_text("the same so far")


def test_both_scores_and_the_shared_charts_are_in_sight_on_a_laptop(lab):
    lab.open("/networks?task=classify").press("Compare")
    for card in ("#pinned-score", "#score", "#curves", "#curves-2"):
        expect(lab.page.locator(card)).to_be_in_viewport(ratio=0.95)
    assert lab.page.locator(".readouts").evaluate("strip => strip.scrollWidth === strip.clientWidth")
