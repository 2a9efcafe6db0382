import numpy as np
from playwright.sync_api import expect

PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""
MIXED = np.random.default_rng(0).laplace(size=(200, 2)) @ [[1, 0.5], [0.3, 1]]
CELLS = "Größe\tµV\r\n" + "".join(f"{a:.4f}\t{b:.4f}\r\n".replace(".", ",") for a, b in MIXED) + "NA\t1,5\r\n"


def go_to(lab, page):
    lab.page.get_by_role("link", name=page).click()
    return lab.wait(f"itlviz.spec.experiment === '{page.lower()}'")


def test_pasted_cells_are_a_table_on_every_page(lab):
    lab.open().page.evaluate(PASTE, CELLS)
    assert len(lab.expect("data", "table").points()) == 200
    go_to(lab, "Information").choose("data", "Your table")
    assert lab.expect("data", "table").read("frame.chosen.x") == "Größe"
    go_to(lab, "Separation").choose("data", "Your recording")
    assert lab.expect("data", "recording").read("frame.chosen.columns") == "Größe\nµV"


def test_a_table_given_to_the_separation_page_is_remembered_too(lab):
    lab.open("/separation").upload(CELLS.encode("cp1252"), "leads.txt", "recording")
    go_to(lab.expect("data", "recording"), "Particles").choose("data", "Your table")
    assert len(lab.expect("data", "table").points()) == 200


def test_a_tab_keeps_the_id_of_its_table_through_a_reload_and_no_other_tab_has_it(new_lab):
    def id_in(lab):
        with lab.page.expect_response("**/api/tables") as reply:
            lab.page.evaluate(PASTE, CELLS)
        lab.expect("data", "table")
        return reply.value.json()["id"]

    mine = new_lab().open()
    assert id_in(mine) == id_in(mine.reload()) != id_in(new_lab().open())


def test_an_axis_in_the_thousands_reads_plainly(lab):
    lab.open().upload(("a,b\n" + "".join(f"{200 * row},{row % 7}\n" for row in range(51))).encode())
    expect(lab.expect("data", "table").page.locator("#stage .xtick").get_by_text("10k")).to_be_visible()
