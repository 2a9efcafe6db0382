"""Work that outlives a reload, a change of page, a server that is away, and the tab."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_uploads import SEALED, TABLE, lose_upload

EVERYTHING_STORED = """async () => {
    const vault = await caches.open("itlviz/uploads");
    const read = async (key) => key.url + await (await vault.match(key)).text();
    const files = await Promise.all((await vault.keys()).map(read));
    return [files.length, JSON.stringify([files, localStorage, sessionStorage])];
}"""


def test_what_a_busy_server_has_not_answered_survives_a_reload_and_a_change_of_page(lab):
    def paint_while_busy(*places):
        busy = {"status": 503, "headers": {"Retry-After": "0.1"}, "json": {"message": "Busy."}}
        pixels = [lab.pixel(*place) for place in places]
        lab.page.route("**/api/frames", lambda route: route.fulfill(**busy))
        for pixel in pixels:
            lab.page.mouse.click(*pixel)
        expect(lab.page.locator("#status")).to_contain_text("Your work is safe")

    lab.open("/?data=empty").click(0, 0)
    paint_while_busy((1, 1), (2, 2), (-1, 2))
    lab.page.reload()
    expect(lab.page.locator("#status")).to_contain_text("Your work is safe")
    lab.page.unroute("**/api/frames")
    assert len(lab.reload().points()) == 4
    paint_while_busy((-2, -2), (2, -2))
    lab.page.get_by_role("link", name="Gallery").click()
    expect(lab.page.locator("main.gallery")).to_be_visible()
    lab.page.unroute("**/api/frames")
    lab.page.get_by_role("link", name="Particles", exact=True).first.click()
    assert len(lab.wait().points()) == 6
    assert [len(lab.press("Undo").points()) for _ in range(3)] == [5, 4, 3]
    lab.forgive("503")


def test_clear_can_be_undone_after_a_reload_and_a_drag_is_let_go(lab):
    lab.open("/?data=empty").click(1, 1).click(-1, 0).press("Clear").reload()
    assert len(lab.press("Undo").reload().points()) == 2
    assert lab.press("Redo").points() == []
    lab.press("Undo").stroke((1, 1), (2, 2), release=False).reload()
    assert lab.points()[0] == pytest.approx((2, 2), abs=0.02)
    assert lab.read("log.run.edits.at(-1).held") is False


def test_a_new_tab_is_offered_the_last_run_until_it_answers(lab):
    painted = lab.open("/?data=empty").click(1, 1).click(-1, 0).press("Clear").click(2, 2).points()
    lab.new_tab().open()
    assert lab.serious_faults() == []
    assert lab.click(3.5, 2.5).reload().press("Open it").points() == painted
    assert len(lab.press("Undo").press("Undo").points()) == 2
    expect(lab.reload().page.locator("#offer")).to_have_count(0)
    lab.new_tab().open().press("Forget it")
    offer = lab.new_tab().open().page.locator("#offer")
    expect(offer).to_have_count(0)


def test_an_upload_survives_a_reload_but_the_next_person_finds_nothing_of_it(lab):
    lab.open().upload(TABLE, "patients.csv")
    lab.expect("data", "table").choose("y", "secret")
    table = lab.expect("y", "secret").click(3.5, 0.2).wait(SEALED).read("frame.settings.table")
    sent = lose_upload(lab, "**/api/frames", "table")
    assert (len(lab.reload().points()), len(sent)) == (5, 1)
    lab.forgive("410")

    lab.new_tab().open()
    expect(lab.page.locator("#offer")).to_contain_text("Uploaded files were not kept")
    assert len(lab.press("Open it").expect("data", "clusters").points()) == 301
    files, stored = lab.page.evaluate(EVERYTHING_STORED)
    assert files == 1
    assert [word for word in (table, "patients", '\\"secret', "secret,other") if word in stored] == []
    lab.choose("data", "Your table")
    expect(lab.message("table")).to_contain_text("Upload a table")
    lab.forgive("400")
