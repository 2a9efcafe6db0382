"""No text is cut off or overprinted, at any width, with long names and large values."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from itlviz.experiments import all_experiments
from tests.browser.test_table_page import drawn

SIZES = [(1280, 720), (390, 844), (1920, 1080)]
LONG = "temperature_of_the_cooling_water_at_the_"
CLASSES = [f"Pygoscelis_adeliae_of_the_Palmer_archipelago_{end}" for end in ("north", "south", "west")]
TABLE_PAGES = [
    "/",
    "/information",
    "/networks?task=classify",
    *(f"/gallery/{name}" for name in ("novelty", "clustering", "bingo", "kernel-size")),
    "/networks?task=regression",
]
OTHER_PAGES = [
    each.path
    for each in all_experiments().values()
    if not any(each.path == page.split("?")[0] for page in TABLE_PAGES)
]


def awkward_table():
    rng = np.random.default_rng(0)
    kinds = np.arange(90) % 3
    times, masses = 1.7e9 + 400 * (kinds + rng.random(90)), -4.2e4 + 900 * (kinds + rng.normal(size=90))
    masses[7] *= 10
    rows = (
        f"{time:.1f},{mass:.2f},{CLASSES[kind]}"
        for time, mass, kind in zip(times, masses, kinds, strict=True)
    )
    return "\n".join([f"{LONG}inlet_in_millikelvin,{LONG}outlet_in_millikelvin,species", *rows]).encode()


@pytest.fixture
def watched(lab):
    lab.page.add_init_script(path=Path(__file__).with_name("overflow.js"))
    return lab


def faults_at_every_width(lab, path):
    faults = {}
    for width, height in SIZES:
        lab.page.set_viewport_size({"width": width, "height": height})
        # Plotly follows a resize after a delay of its own.
        lab.page.wait_for_function(
            """() => [...document.querySelectorAll(".js-plotly-plot")].every(
                (plot) => !plot.offsetWidth || Math.abs(plot._fullLayout.width - plot.offsetWidth) < 2)"""
        )
        faults[path, width] = lab.page.evaluate("overflowFaults()")
    return {place: found for place, found in faults.items() if found}


def visit(lab, path):
    """As a link does it, which spares loading Plotly again."""
    lab.page.evaluate(
        """path => {
            window.left = itlviz;
            history.pushState(null, "", path);
            dispatchEvent(new PopStateEvent("popstate"));
        }""",
        path,
    )
    lab.wait("itlviz !== left")
    expect(lab.page.locator("#formula mjx-container").first).to_be_attached()


def test_long_names_and_large_values_fit(watched):
    faults = {}
    watched.open(OTHER_PAGES[-1])
    for path in TABLE_PAGES:
        visit(watched, path)
        watched.upload(awkward_table())
        watched.expect("data", "table")
        if path in ("/", "/information"):
            watched.page.evaluate("itlviz.look(() => ({ selected: 3 }))")
            expect(watched.page.locator("#details")).to_contain_text("row 5")
        if "classify" in path or "bingo" in path:
            expect(watched.page.locator("#legend span", has_text="Pygoscelis")).to_have_count(3)
        faults |= faults_at_every_width(watched, path)
    watched.page.get_by_role("link", name="Table", exact=True).click()
    expect(drawn(watched).locator("#table-name")).to_have_text("table.csv")
    faults |= faults_at_every_width(watched, "/table")
    assert faults == {}


def test_every_other_page_fits(watched):
    faults = {}
    watched.open()
    for path in [*OTHER_PAGES, "/lessons/virtual-particles/5"]:
        visit(watched, path)
        faults |= faults_at_every_width(watched, path)
    for path in ("/gallery", "/lessons"):
        watched.page.get_by_role("link", name=path[1:].title(), exact=True).click()
        watched.page.locator("main img").first.wait_for(state="attached")
        faults |= faults_at_every_width(watched, path)
    assert faults == {}


def test_the_check_sees_a_cut_number_and_an_overprinted_tick(watched):
    expect(watched.open().page.locator("#formula [data-numbers]").first).to_contain_text("σ")
    watched.page.locator("#stage .ytick text").first.wait_for()
    watched.page.add_style_tag(
        content="[data-numbers] { translate: 30px } #stage .ytick text { font-size: 99px !important }"
    )
    kinds = {fault.split(":")[0] for fault in watched.page.evaluate("overflowFaults()")}
    assert kinds >= {"cut", "overprinted"}
