"""The presenting mode, embedding, and the themes."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dialogs import link_on_show


def shown_controls(page):
    return page.locator("[data-control]:visible").evaluate_all("all => all.map(each => each.dataset.control)")


def test_presenting_shows_the_stage_and_the_chosen_controls(lab):
    lab.open("/?data=empty").page.keyboard.press("p")
    expect(lab.page.get_by_role("navigation")).to_be_hidden()
    assert shown_controls(lab.page) == ["data", "goal", "sigma"]
    lab.press("Show…").press("Samples").press("Step size").press("Close")
    lab.choose("goal", "Minimise")
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&goal=min&present=goal,sigma,rate")
    assert shown_controls(lab.reload().page) == ["goal", "sigma", "rate"]

    # The magnified stage still takes a click where it falls.
    assert lab.read("stage.panels.get('stage').magnified") > 1.2
    box = lab.page.locator("#stage").bounding_box()
    x, y = lab.pixel(2, -1)
    assert box["x"] + box["width"] / 2 < x < box["x"] + box["width"]
    lab.page.mouse.click(x, y)
    assert lab.wait("itlviz.log.run.edits.at(-1).kind === 'add'").points() == [
        pytest.approx((2, -1), abs=0.02)
    ]
    pixels = np.array(Image.open(io.BytesIO(lab.page.screenshot())).convert("L"))
    assert pixels[round(y), round(x)] < 60

    lab.press("Exit")
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&goal=min")


def test_a_presenting_link_has_the_controls_that_p_gives(lab):
    link_on_show(lab.open("/?data=empty").press("Share"))
    lab.page.goto(lab.page.locator("#share-presenting").get_attribute("href"))
    assert shown_controls(lab.wait().page) == ["data", "goal", "sigma"]


def test_frames_of_a_course_page_keep_their_own_runs_and_leave_its_history_alone(lab):
    frames = "".join(
        f'<iframe src="{lab.address}/?{query}" width="800" height="520"></iframe>'
        for query in ("n=12&present=sigma", "present=")
    )
    lab.page.goto(f"{lab.address}/healthz")
    lab.page.set_content(frames)
    first, second = lab.page.frames[1:]
    first.wait_for_function("() => window.itlviz?.frame?.settings.n === 12")
    entries = lab.page.evaluate("history.length")
    first.locator("input[type=text]:visible").fill("0.8")
    lab.page.keyboard.press("Enter")
    first.wait_for_url("**/?n=12&sigma=0.8&present=sigma")
    assert lab.page.evaluate("history.length") == entries
    with second.expect_navigation():
        second.evaluate("location.reload()")
    second.wait_for_function("() => window.itlviz?.frame?.settings.n === 300")
    assert second.evaluate("document.documentElement.scrollHeight <= innerHeight")


def stage_lightness(lab):
    return np.array(Image.open(io.BytesIO(lab.page.locator("#stage").screenshot())).convert("L"))


def test_the_theme_follows_the_system_then_the_visitor_then_the_link(new_lab):
    lab = new_lab(color_scheme="dark").open("/?n=50")
    dark = stage_lightness(lab)
    assert np.median(dark) < 50 < 200 < dark.max()
    lab.press("Theme").reload()
    light = stage_lightness(lab)
    assert light.min() < 50 < 200 < np.median(light)
    assert np.median(stage_lightness(lab.open("/?n=50&theme=dark"))) < 50
    lab.page.keyboard.press("t")
    expect(lab.page).to_have_url(f"{lab.address}/?n=50&theme=light")


def overlap(first, second):
    return all(
        first[start] < second[start] + second[size] and second[start] < first[start] + first[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_with_charts_the_transport_keeps_every_button_in_one_row_and_nothing_is_covered(lab):
    page = lab.open("/information?n=20&present=sigma,readouts").page
    before = page.locator("#stage").bounding_box()
    lab.play_to_end()
    expect(page.locator("#status")).to_be_visible()
    assert page.locator("#stage").bounding_box() == before
    assert before["width"] > 900
    parts = [part.bounding_box() for part in page.locator(".transport :is(button, select, span)").all()]
    assert None not in parts
    assert np.ptp([box["y"] + box["height"] / 2 for box in parts]) < 2
    notice = page.locator("#notice").bounding_box()
    assert not any(overlap(notice, box) for box in [*parts, page.locator("#legend").bounding_box()])

    # The charts are magnified too, and fit their cards again afterwards.
    fills = """() => {
        const { width } = curves.querySelector("svg").getBoundingClientRect();
        return Math.abs(width + 24 - curves.parentNode.clientWidth) < 2;
    }"""
    page.wait_for_function(fills)
    lab.press("Exit").page.wait_for_function(fills)


def test_help_and_show_offer_only_what_applies(lab):
    sheet = lab.open("/networks?task=classify").press("Help").page.get_by_role("dialog", name="Help")
    expect(sheet).to_contain_text("Brush: hold")
    expect(sheet).to_contain_text("Hidden layers")
    expect(sheet).not_to_contain_text("Select: click")
    expect(sheet).not_to_contain_text("Decimal mark")
    choices = lab.press("Close").press("Present").press("Show…").page.locator("#presentable")
    expect(choices.get_by_role("button", pressed=True)).to_have_text(["Task", "Samples", "Kernel size σ"])
    expect(choices).not_to_contain_text("Decimal mark")
