"""A table's question, answered on a page, and a column of text as a network's input."""

import numpy as np
from playwright.sync_api import expect


def test_networks_asks_about_a_code_and_then_takes_a_column_of_text(lab):
    rng = np.random.default_rng(0)
    masses, sites = rng.normal(20, 3, 90).round(2), rng.choice(["hill", "lake", "wood"], 90)
    lines = [
        f"{n + 1},{site},{-200 if n % 30 == 7 else mass},{mass + 9 * (site == 'lake'):.2f}"
        for n, (site, mass) in enumerate(zip(sites, masses, strict=True))
    ]
    lab.open("/networks?task=regression").upload("\n".join(["id,site,mass,wing", *lines]).encode())
    expect(lab.message("reading")).to_contain_text("-200 stands out")
    lab.forgive("400")
    lab.press("-200 means missing")
    lab.expect("reading", '{"missing":["-200"]}')
    expect(lab.page.locator("body")).to_contain_text("Text, so left out: site.")
    lab.choose("inputs", "site")
    lab.page.keyboard.press("Escape")
    expect(lab.page.locator("body")).not_to_contain_text("Text, so left out")
    assert set(lab.read("frame.chosen.inputs").split("\n")) == {"mass", "site"}
