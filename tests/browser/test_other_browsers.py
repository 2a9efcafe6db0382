"""What Safari lacks or does differently, as far as Chromium can stand in for it."""

import pytest
from playwright.sync_api import expect

from tests.browser.dialogs import button, downloaded

LIKE_SAFARI_16 = """
    delete Map.groupBy;
    delete Object.groupBy;
    delete AbortSignal.any;
    delete Promise.withResolvers;
    delete URLSearchParams.prototype.size;
    HTMLMediaElement.prototype.play = () => Promise.reject(new DOMException("", "NotAllowedError"));
"""


def test_a_page_works_without_the_newest_functions_and_asks_for_a_press_to_sound(lab):
    lab.page.add_init_script(LIKE_SAFARI_16)
    lab.open("/separation").choose("signals", "Spectra")
    expect(lab.page).to_have_url(f"{lab.address}/separation?signals=spectra")
    lab.wait().press("Export")
    assert downloaded(lab, "SVG").suggested_filename.endswith(".svg")
    lab.press("Close")
    # The notice is brief, and a slow machine could miss it.
    lab.page.evaluate("() => { itlviz.readouts.flash = (text) => (window.flashed = text); }")
    lab.press("♪ Listen").wait("window.flashed?.startsWith('Press Listen')")
    expect(button(lab, "♪ Listen")).to_be_visible()


def test_enlarged_lists_and_sliders_measure_the_screen_without_zoom(new_lab):
    lab = new_lab(viewport={"width": 1920, "height": 1080}).open("/?data=empty&present=data,sigma")
    slider = lab.control("sigma").locator(".dash-slider-root")
    assert slider.evaluate("element => element.currentCSSZoom") == pytest.approx(1)
    assert slider.get_by_role("slider").bounding_box()["width"] > 24

    closed = lab.control("data").locator("button.dash-dropdown")
    closed.click()
    lab.page.locator(".dash-dropdown-content").get_by_text("Gaussian", exact=True).hover()
    above, below = closed.bounding_box(), lab.page.locator(".dash-dropdown-content").bounding_box()
    assert (below["x"], below["y"]) == pytest.approx((above["x"], above["y"] + above["height"]), abs=8)
