import numpy as np
from playwright.sync_api import expect

ROWS = np.random.default_rng(0).normal(size=(60, 2)).round(3)
TABLE = "\n".join(["x,y,kind", *(f"{x},{y},{'right' if x > 0 else 'left'}" for x, y in ROWS)]).encode()


def test_labels_that_were_chosen_for_you_can_be_switched_off(lab):
    lab.open("/gallery/clustering").upload(TABLE)
    assert lab.expect("data", "table").read("frame.chosen.labels") == "kind"
    expect(lab.page.locator("#score")).to_contain_text("Agree with labels")
    lab.choose("labelled", "Use labels")
    lab.expect("labelled", False)
    expect(lab.page.locator("#score")).not_to_contain_text("Agree with labels")
    expect(lab.control("labels")).to_be_hidden()
