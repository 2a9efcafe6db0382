import numpy as np
from playwright.sync_api import expect

from tests.browser.test_tables import PASTE, go_to
from tests.browser.test_uploads import SEALED, lose_upload
from tests.web.test_table_page import CODED, TABLE

DRAWN = """() => document.querySelector(".pair .point") && !document.querySelector("[aria-busy=true]")"""


def drawn(lab):
    lab.page.wait_for_function(DRAWN)
    return lab.page


def open_page(lab):
    lab.page.goto(lab.address + "/table")
    return drawn(lab)


def test_the_example_is_explored_by_pointer_and_keyboard(lab):
    page = open_page(lab)
    expect(page.locator(".bars button").first).to_contain_text("missed by correlation")
    assert lab.serious_faults() == []
    page.get_by_role("button", name="day and bus trips").press("Enter")
    expect(page.locator(".pair .xtick")).to_have_text(["weekday", "weekend"])
    expect(page.locator(".bars [aria-pressed=true]")).to_be_focused()

    cells = page.locator("#table-matrix .nsewdrag").bounding_box()
    page.mouse.click(cells["x"] + cells["width"] * 4.5 / 7, cells["y"] + cells["height"] * 4.5 / 7, delay=100)
    expect(page.locator(".bars [aria-pressed=true]")).to_contain_text("ice creams and swimmers")

    page.get_by_label("Target", exact=True).last.select_option("swimmers")
    expect(page.locator(".bars button").first).to_have_attribute(
        "data-pair", '["temperature (\\u00b0C)", "swimmers"]'
    )
    page.get_by_role("combobox", name="Hold fixed").select_option("temperature (°C)")
    expect(page.locator(".summary")).to_contain_text("None of 6 columns")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert len(download.value.path().read_text(encoding="utf-8-sig").splitlines()) == 7
    drawn(lab).get_by_role("button", name="Networks: predict swimmers").click()
    lab.wait("itlviz.frame.chosen.target === 'swimmers'").expect("task", "regression")


def test_options_go_with_the_table_through_a_reload_a_restart_and_to_other_pages(lab):
    page = open_page(lab)
    page.evaluate(PASTE, TABLE.decode())
    expect(page.locator("#table-name")).to_have_text("Pasted cells")
    expect(page.locator(".pair .xtitle")).to_have_text("<b>x</b>")
    page.get_by_role("button", name="Skip row 2", exact=True).click()
    expect(page.get_by_role("button", name="Keep row 2", exact=True)).to_be_focused()
    page.get_by_label("Skip rows").fill("2-11")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("190 rows")

    page.wait_for_function(f"() => {SEALED}")
    sent = lose_upload(lab, "**/api/table/ranking", None)
    page.reload()
    expect(page.locator(".verdict")).to_contain_text("190 rows")
    assert len(sent) == 1
    lab.forgive("410")

    page.get_by_role("button", name="Open in Information").click()
    assert len(lab.expect("y", "square").points()) == 190
    page.get_by_role("button", name="See how the table is read").click()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".verdict")).to_contain_text("200 rows")
    assert len(go_to(lab, "Information").expect("reading", "").points()) == 200


def test_a_question_is_asked_before_any_number_on_every_page_and_answered_once(lab):
    page = open_page(lab)
    page.evaluate(PASTE, CODED.decode())
    expect(page.locator("#table-problem")).to_contain_text("200")
    expect(page.locator(".findings")).to_be_hidden()
    go_to(lab, "Particles").choose("data", "Your table")
    expect(lab.message("reading")).to_contain_text("200")
    expect(page.locator("#formula")).to_be_hidden()
    lab.control("reading").get_by_role("button", name="missing").click()
    assert len(lab.expect("data", "table").points()) == np.count_nonzero(np.arange(200) % 9)
    expect(page.locator("#formula")).to_be_visible()
    page.get_by_role("link", name="Table").click()
    expect(page.locator(".verdict")).to_contain_text("177 rows")
    for button, rows in (("Show the example", "500 rows"), ("Back to your table", "177 rows")):
        page.get_by_role("button", name=button).click()
        expect(page.locator(".verdict")).to_contain_text(rows)
    lab.forgive("400")


def test_a_long_measurement_is_cancelled_and_started_again_on_a_phone(new_lab):
    lab = new_lab(viewport={"width": 390, "height": 844}, color_scheme="dark")
    page = lab.page
    page.route(
        "**/api/table/ranking", lambda asked: asked.fulfill(status=202, json={"waiting": "Pairs: 40%"})
    )
    lab.page.goto(lab.address + "/table")
    expect(page.locator("progress")).to_have_attribute("value", "40")
    page.get_by_role("button", name="Cancel").click()
    page.unroute_all(behavior="wait")
    expect(page.locator(".bars")).to_have_count(0)
    page.get_by_role("button", name="Try again").press("Enter")
    assert drawn(lab).evaluate("document.documentElement.scrollWidth") == 390
    assert lab.serious_faults() == []
