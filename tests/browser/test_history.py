"""The address, and Back and Forward."""

from playwright.sync_api import expect


def test_back_and_forward_step_through_changes_and_keep_painted_points(lab):
    lab.open("/?data=empty").click(1, 1).click(-1, 0)
    lab.type("sigma", "0.7")
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&sigma=0.7")
    lab.choose("goal", "Minimise")
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&goal=min&sigma=0.7")
    lab.page.go_back()
    lab.expect("goal", "max").expect("sigma", 0.7)
    lab.page.go_back()
    lab.expect("sigma", 0.3)
    expect(lab.control("sigma").locator("input[type=text]")).to_have_value("0.3")
    lab.page.go_forward()
    lab.page.go_forward()
    assert len(lab.expect("goal", "min").points()) == 2


def test_back_returns_from_another_page_and_survives_a_reload(lab):
    lab.open("/?n=40")
    lab.type("seed", "5")
    expect(lab.page).to_have_url(f"{lab.address}/?n=40&seed=5")
    lab.page.get_by_role("link", name="Information").click()
    lab.wait("itlviz.spec.experiment === 'information'")
    assert (lab.page.url, lab.page.title()) == (f"{lab.address}/information", "Information · itlviz")
    lab.reload().page.go_back()
    lab.wait("itlviz.spec.experiment === 'particles'").expect("seed", 5)
    lab.page.go_back()
    lab.expect("seed", 1).expect("n", 40)


def test_a_reload_that_overtakes_the_address_keeps_the_run_but_a_link_replaces_it(lab):
    lab.open("/?data=empty").click(1, 1).type("sigma", "0.7")
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&sigma=0.7")
    lab.page.evaluate("itlviz.stop(), history.replaceState(null, '', '?data=empty')")
    assert (len(lab.reload().points()), lab.read("frame.settings.sigma")) == (1, 0.7)
    expect(lab.page).to_have_url(f"{lab.address}/?data=empty&sigma=0.7")
    assert lab.open("/?data=empty").read("frame.settings.sigma") == 0.3


def test_one_drag_of_a_slider_is_one_entry_and_each_typed_number_is_one_step_of_undo(lab):
    before = lab.open("/?n=40").page.evaluate("history.length")
    lab.page.evaluate("""() => { for (const sigma of [0.4, 0.5, 0.6]) itlviz.controls.change({sigma}) }""")
    expect(lab.page).to_have_url(f"{lab.address}/?n=40&sigma=0.6")
    assert lab.page.evaluate("history.length") == before + 1
    typing = "text => itlviz.controls.moved({setting: 'sigma', part: 'text'}, text)"
    lab.page.evaluate(f"() => ['0.7', '0.8'].forEach({typing})")
    assert lab.expect("sigma", 0.8).press("Undo").read("frame.settings.sigma") == 0.7
