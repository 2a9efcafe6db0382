import numpy as np
from playwright.sync_api import expect

LIT = "frame.panels.main.marks.find(mark => mark.label === 'its row and column').xy"


def csv(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join(
        [",".join(columns), *(",".join(f"{value:.4f}" for value in row) for row in rows)]
    ).encode()


def test_minimising_makes_a_ring_independent(lab):
    lab.open().page.get_by_role("link", name="Information").click()
    lab.wait("itlviz.spec.experiment === 'information'")
    expect(lab.page.locator("#report")).to_contain_text("Unlikely: p = 0.005")
    expect(lab.page.locator("#formula mjx-container")).to_have_count(9)
    lab.play_to_end()
    expect(lab.page.locator("#report")).to_contain_text("No verdict")
    lab.page.go_back()
    assert len(lab.wait("itlviz.spec.experiment === 'particles'").points()) == 300


def test_a_verdict_does_not_outlast_its_data(lab):
    verdict = lab.open("/information").page.locator("#report .caption").first
    expect(verdict).to_be_visible()
    held = []
    lab.page.route(
        "**/_dash-update-component",
        lambda route: held.append(route) if "snapshot" in route.request.post_data else route.continue_(),
    )
    lab.choose("data", "Uniform")
    lab.expect("data", "uniform").wait("document.querySelector('#report[data-dash-is-loading]')")
    expect(verdict).to_be_hidden()
    lab.page.unroute("**/_dash-update-component")
    expect(verdict).to_contain_text("No dependence found")
    expect(verdict).to_be_visible()


def test_selecting_lights_a_row_and_a_column_and_fields_go_side_by_side(lab):
    lab.open("/information?data=empty").click(-1, -1).click(0, 1).click(2, 0).click(0, 1)
    lit = np.reshape(lab.page.evaluate(f"Array.from(itlviz.{LIT})"), (-1, 2)).round()
    assert lit.tolist() == [[-1, 1], [0, 1], [2, 1], [0, -1], [0, 1], [0, 0]]
    expect(lab.page.locator("#details")).to_contain_text("cross part")
    lab.choose("fields", "Side by side")
    lab.expect("fields", "side-by-side")
    expect(lab.page.locator(".panel")).to_have_count(4)
    assert len(lab.click(1, -2, panel=2).points()) == 4


def test_a_cloud_flows_onto_a_drawn_target_and_an_uploaded_one(lab):
    lab.open("/information?mode=two-sample&data=gaussian&n=40&target=empty&sigma=0.6")
    expect(lab.page.locator("#status")).to_contain_text("Paint: Target")
    lab.choose("paint", "Target")
    lab.expect("paint", "target").press("Brush").stroke((-2, 1.5), (2, 1.5))
    assert abs(np.median(lab.play_to_end().points(), axis=0)[1] - 1.5) < 0.3
    lab.upload(csv(a=np.sin(np.arange(25)), b=np.cos(np.arange(25))), control="target_table")
    assert len(lab.expect("target", "table").points(layer=1)) == 25
