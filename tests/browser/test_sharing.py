import io
import re

import numpy as np
import zxingcpp
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dialogs import button, downloaded, link_on_show
from tests.outputs.support import COLUMNS, SAMPLES, table

DROP = """([bytes, name]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def picture(lab):
    return lab.points(), lab.read("clock.step"), lab.read("view"), lab.read("frame.settings")


def scanned(lab):
    lab.page.wait_for_function("() => document.querySelector('#share-code img').complete")
    return zxingcpp.read_barcode(Image.open(io.BytesIO(lab.page.screenshot()))).text


def test_a_link_reproduces_the_run_and_undo_brings_back_the_tabs_own(new_lab):
    sender = new_lab(permissions=["clipboard-read"]).open("/?n=20").click(3.5, 2.5).scrub(7)
    sender.click(-3.5, 2.5).scrub(12).press("Zoom in").press("Share")
    link = link_on_show(sender)
    expect(sender.page.locator("#share-local")).to_contain_text("this computer only")
    expect(sender.page.locator("#share-data")).to_be_hidden()
    sender.press("Copy")
    assert sender.page.evaluate("navigator.clipboard.readText()") == link == scanned(sender)
    assert Axe().run(sender.page, "#share-dialog").violations_count == 0
    sender.page.locator("#share-code").click()
    assert sender.page.locator("#share-code img").bounding_box()["height"] > 740
    assert scanned(sender) == link

    student = new_lab().open("/?n=5").click(3.5, -2.5).scrub(3)
    own = student.points()
    student.page.goto(link)
    assert picture(student.wait("itlviz.clock.step === 12")) == picture(sender)
    assert np.allclose(student.press("Undo").points(), own)
    assert student.read("view.zoom") == 1

    # Only the fragment changes, so the page does not load again.
    student.page.evaluate("hash => { location.hash = hash; }", link.partition("#")[2])
    assert picture(student.wait("itlviz.clock.step === 12 && !location.hash")) == picture(sender)
    assert len(student.click(-2.5, 1.9).reload().points()) == 23

    student.page.goto(link[:-5].replace("n=20", "n=9"))
    expect(student.page.locator("#announcement")).to_contain_text("cut short or damaged")
    student.expect("n", 9).forgive("400")
    assert len(student.press("Undo").points()) == 23


def test_data_is_shared_only_with_a_tick_and_a_large_link_through_the_store(new_lab):
    sender = new_lab().open("/?theme=dark")
    sender.upload(table(2000)[0])
    sender.expect("data", "table").press("Share")
    without = link_on_show(sender, "theme=dark#")
    sender.page.get_by_label("Include my uploaded data").check()
    expect(sender.page.locator("#share-status")).to_contain_text("too large for a link")
    expect(button(sender, "Copy")).to_be_disabled()
    stored = link_on_show(sender.press("Keep it on the server"), "#s1.")
    assert scanned(sender) == stored

    student = new_lab(viewport={"width": 390, "height": 800})
    student.page.goto(without)
    expect(student.page.locator("#announcement")).to_contain_text("own data is not in this link")
    assert len(student.wait().points()) == 300
    student.page.goto(stored)
    assert student.expect("data", "table").points() == sender.points()
    expect(student.control("y")).to_contain_text(COLUMNS[1])

    link_on_show(sender.press("Close").press("Share"), "#v1.")
    expect(sender.page.get_by_label("Include my uploaded data")).not_to_be_checked()


def test_a_scene_opens_on_its_own_page_from_any_other(lab):
    lab.page.goto(f"{lab.address}/gallery")
    lab.page.locator("main").wait_for()
    lab.page.evaluate(DROP, [list(b"PK, and no more"), "broken.itlviz"])
    expect(lab.page.locator("#announcement")).to_contain_text("broken.itlviz: This scene file is damaged")
    lab.forgive("400")
    lab.page.evaluate(DROP, [list((SAMPLES / "version-1.itlviz").read_bytes()), "sample.itlviz"])
    lab.expect("x", "weight").wait("itlviz.clock.step === 6")
    expect(lab.page.locator("#announcement")).to_have_count(0)

    # A server that has lost the scene's table is given the scene again.
    gone = {"message": "Gone.", "setting": "table"}
    lab.page.route("**/api/scenes", lambda route: route.fulfill(status=410, json=gone), times=1)
    before = picture(lab.scrub(9))
    with lab.page.expect_request("**/api/scenes/open"):
        saved = downloaded(lab.press("Share"), "Save scene")
    lab.forgive("410")
    assert saved.suggested_filename == "particles.itlviz"

    lab.press("Close").scrub(1).open("/gallery/log-variance").press("Share")
    with lab.page.expect_file_chooser() as chooser:
        button(lab, "Open scene").click()
    chooser.value.set_files(saved.path())
    assert picture(lab.wait("itlviz.spec.experiment === 'particles' && itlviz.clock.step === 9")) == before
    expect(lab.page).to_have_url(re.compile(r"/\?data=table"))
