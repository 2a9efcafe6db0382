"""Keyboards, screen readers, reduced motion and small screens."""

import re
from itertools import cycle

import pytest
from playwright.sync_api import expect

from itlviz.experiments import all_experiments

PATHS = [experiment.path for experiment in all_experiments().values()]
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SCREENS = [{}, {"color_scheme": "dark", **PHONE}, {"color_scheme": "dark"}, PHONE]


def press(lab, *keys):
    for key in keys:
        lab.page.keyboard.press(key)
    return lab.wait()


@pytest.mark.parametrize(("path", "screen"), list(zip(PATHS, cycle(SCREENS))), ids=PATHS)
def test_every_page_fits_describes_its_stage_and_passes_axe(new_lab, path, screen):
    lab = new_lab(**screen).open(path)
    lab.page.get_by_text("More settings").evaluate("summary => summary.parentNode.open = true")
    expect(lab.page.locator("#stage")).to_have_accessible_description(re.compile(r"Step 0\. \w"))
    assert lab.serious_faults() == []
    assert lab.page.evaluate("document.documentElement.scrollWidth") == lab.page.viewport_size["width"]
    expect(lab.page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport(ratio=1)


def test_the_gallery_dialogs_and_modes_pass_axe(lab):
    lab.page.goto(f"{lab.address}/gallery")
    lab.page.wait_for_selector(".tiles img")
    assert lab.serious_faults() == []
    lab.open("/networks").press("Compare").control("task").locator(".dash-dropdown").click()
    # Dash moves the focus into the list a frame after it opens.
    expect(lab.page.get_by_role("dialog", name="Options").locator("input:checked")).to_be_focused()
    assert lab.serious_faults() == []
    press(lab, "Escape").press("Help")
    expect(lab.page.get_by_role("dialog", name="Help")).to_contain_text("Kernel size")
    assert lab.serious_faults() == []
    assert lab.press("Close").press("Present").press("Show…").serious_faults() == []


def test_particles_are_placed_moved_inspected_and_erased_by_keyboard(lab):
    lab.open("/?data=empty").page.get_by_role("button", name="Skip to the stage").focus()
    press(lab, "Enter", "Enter", *["ArrowRight"] * 6, "Enter")
    (x0, y0), (x1, y1) = lab.points()
    stride = x1 / 6
    assert (x0, y0, y1) == pytest.approx((0, 0, 0), abs=0.02)
    assert stride > 0.1

    press(lab, "n")
    expect(lab.page.locator("#cursor-status")).to_contain_text("Particle 1 of 2 at y₁")
    lab.page.keyboard.down("Shift")
    press(lab, *["ArrowUp"] * 5).page.keyboard.up("Shift")
    assert lab.wait().points()[0] == pytest.approx((0, 5 * stride), abs=0.02)
    assert not lab.read("log.run.edits.at(-1).held")

    press(lab, "Enter")
    expect(lab.page.locator("#details")).to_be_visible()
    press(lab, "Escape", "e", "Enter")
    assert lab.points() == [pytest.approx((x1, y1), abs=1e-3)]
    assert len(press(lab, "Control+z").points()) == 2
    expect(lab.page.locator("#description")).to_contain_text("2 dots (particle)")


def test_every_kind_of_control_works_by_keyboard_and_explains_itself(lab):
    lab.open("/?n=20").page.get_by_role("button", name="Samples: Three clusters").focus()
    press(lab, "Enter")
    options = lab.page.get_by_role("dialog", name="Options").locator("input[type=radio]")
    expect(options.nth(0)).to_be_focused()
    press(lab, "ArrowDown")
    expect(options.nth(1)).to_be_focused()
    press(lab, "Enter").wait("itlviz.frame.settings.data !== 'clusters'")
    lab.page.get_by_role("slider", name="Kernel size σ").focus()
    press(lab, "ArrowRight").wait("itlviz.frame.settings.sigma > 0.3")
    expect(lab.page.locator("#explainer")).to_contain_text("Parzen window")
    lab.page.get_by_role("radio", name="Minimise").focus()
    press(lab, "Space").expect("goal", "min")
    lab.page.get_by_role("checkbox", name="Trails").focus()
    press(lab, "Space").expect("trails", True)
    assert (lab.read("clock.step"), lab.read("clock.playing")) == (0, False)


def test_keys_run_the_player_but_not_while_typing(lab):
    lab.open("/?n=20")
    assert press(lab, "ArrowRight", "ArrowRight", "ArrowLeft").read("clock.step") == 1
    press(lab, "Space").wait("itlviz.clock.step > 3")
    assert press(lab, "r").read("clock.step") == 0
    lab.control("seed").locator("input").press_sequentially("pt")
    assert lab.page.evaluate("[document.documentElement.dataset.theme, location.search]") == [
        "light",
        "?n=20",
    ]


def test_reduced_motion_plays_a_run_as_stills(new_lab):
    lab = new_lab(reduced_motion="reduce").open("/?n=50")
    lab.page.select_option("#speed", "0.1")
    times = lab.press("Play").page.evaluate(
        """() => new Promise(resolve => {
            const times = [];
            itlviz.stage.show = () => times.push(itlviz.shownAt) === 3 && resolve(times.slice());
        })"""
    )
    assert min(times[1] - times[0], times[2] - times[1]) >= 500


def test_a_phone_keeps_the_stage_in_view_while_a_control_is_used(new_lab):
    lab = new_lab(**PHONE).open("/?data=empty")
    add, fit = (
        lab.page.get_by_role("button", name=name, exact=True).bounding_box() for name in ("Add", "Fit")
    )
    assert add["y"] == fit["y"]
    lab.page.touchscreen.tap(*lab.pixel(-2, 1))
    assert lab.wait("itlviz.log.run.edits.length").points() == [pytest.approx((-2, 1), abs=0.06)]
    lab.control("arrows").evaluate("control => control.scrollIntoView({block: 'center'})")
    expect(lab.page.locator("#stage")).to_be_in_viewport(ratio=0.99)
