import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import running_server

TABLE = b"id,<img src=x>,$w$,kind\n" + b"".join(
    b"%d,%.2f,%d,%s\n" % (row + 1, np.sin(row) + 3, 60 + row * 7 % 31, b"ab"[row % 2 :][:1])
    for row in range(40)
)


def near(points, tolerance=0.02):
    return pytest.approx(np.array(points), abs=tolerance)


def test_plays_until_settled_then_replays_the_same_run(lab):
    lab.open("/?n=60")
    expect(lab.page.locator("#formula mjx-container")).to_have_count(3)
    expect(lab.page.locator("#report")).to_contain_text("Criterion against σ")
    assert lab.page.evaluate("document.documentElement.scrollHeight") == 768
    start = np.array(lab.points())
    lab.play_to_end()
    expect(lab.page.locator("#status")).to_have_text("Settled.")
    end, last = lab.points(), lab.read("clock.step")
    assert np.std(end) > 1.3 * start.std()
    lab.page.wait_for_function(f"() => document.querySelector('#curves').data[0].y.length === {last + 1}")
    assert lab.scrub(0).points() == near(start, 0)
    assert lab.press("Step").read("frame.step") == 1
    assert lab.press("Reset").play_to_end().points() == end
    lab.page.select_option("#speed", "0.1")
    assert lab.press("Play").read("clock.step") < last


def test_add_drag_erase_undo_and_clear(lab):
    lab.open("/?data=empty").click(-1, 0).click(1, 1)
    assert lab.points() == near([(-1, 0), (1, 1)])
    assert lab.stroke((1, 1), (2, -2)).points() == near([(-1, 0), (2, -2)])
    assert lab.press("Erase").stroke((1, -2), (3, -2)).points() == near([(-1, 0)])
    assert lab.press("Undo").press("Undo").points() == near([(-1, 0), (1, 1)])
    painted = np.array(lab.press("Brush").stroke((-3, 2), (3, 2)).points()[2:])
    assert len(painted) > 10
    assert np.abs(painted[:, 1] - 2).max() < 0.4
    assert lab.press("Clear").points() == []
    assert len(lab.press("Undo").points()) == len(painted) + 2


def test_redo_brings_back_what_undo_took_until_the_next_change(lab):
    lab.open("/?data=empty").click(-1, 0).click(1, 1).press("Undo").press("Undo")
    assert lab.press("Redo").points() == near([(-1, 0)])
    lab.page.keyboard.press("Control+Shift+Z")
    assert lab.wait().points() == near([(-1, 0), (1, 1)])
    assert lab.press("Undo").click(2, 2).points() == near([(-1, 0), (2, 2)])
    expect(lab.page.get_by_role("button", name="Redo")).to_be_disabled()


def test_a_new_n_or_another_address_refills_a_cleared_stage(lab):
    lab.open("/?n=20").click(3.5, 2.5).press("Clear").click(-3.5, 2.5).type("n", "30")
    assert len(lab.expect("n", 30).points()) == 31
    assert len(lab.press("Clear").click(0, 0).open("/?n=40").points()) == 40
    assert lab.press("Undo").points() == near([(0, 0)])


def test_a_cleared_stage_names_no_preset_and_the_same_one_can_be_chosen_again(lab):
    count = lab.open("/?n=20").press("Clear").control("n").locator("input[type=text]")
    expect(count).to_have_value("")
    expect(lab.control("data")).to_contain_text("Your points")
    lab.choose("data", "Three clusters")
    expect(count).to_have_value("20")
    assert len(lab.wait().points()) == 20
    expect(lab.press("Clear").control("data")).to_contain_text("Your points")
    lab.type("n", "20")
    expect(lab.control("data")).to_contain_text("Three clusters")
    assert len(lab.wait().points()) == 20


def test_undo_and_space_are_the_runs_once_a_number_is_entered(lab):
    box = lab.open("/?n=20").control("sigma").locator("input[type=text]")
    lab.type("sigma", "0.7")
    lab.expect("sigma", 0.7).page.keyboard.press("Control+z")
    lab.expect("sigma", 0.3)
    expect(box).to_have_value("0.3")
    lab.control("n").locator("input[type=text]").fill("1")
    lab.page.keyboard.type(" 000\n")
    assert not lab.expect("n", 1000).read("clock.playing")
    lab.page.keyboard.press("Space")
    lab.wait("itlviz.clock.step > 0")


def test_forces_follow_the_hand_while_playing_and_the_drag_replays(lab):
    lab.open("/?data=empty&sigma=0.5").click(-3, 0).click(0, 0)
    lab.stroke((-3, 0), (-2.5, 0), release=False)
    lab.page.keyboard.press("Escape")
    lab.page.evaluate("itlviz.play()")
    lab.page.mouse.move(*lab.pixel(-0.3, 0), steps=20)
    lab.wait("itlviz.frame.panels.stage.marks.find(mark => mark.layer === 0).xy[2] > 0.6")
    assert lab.points()[0] == near((-0.3, 0))
    lab.page.mouse.up()
    lab.wait("!itlviz.clock.playing")
    end = lab.points()
    assert end[0][0] < -0.3
    assert lab.play_to_end().points() == end
    assert lab.reload().points() == end


def test_touch_adds_and_drags(new_lab):
    lab = new_lab(
        has_touch=True, is_mobile=True, viewport={"width": 390, "height": 800}, device_scale_factor=3
    )
    lab.open("/?data=empty").page.touchscreen.tap(*lab.pixel(1, 1))
    assert lab.wait().points() == near([(1, 1)], 0.05)
    session = lab.page.context.new_cdp_session(lab.page)
    for kind, places in [("Start", [(1, 1)]), ("Move", [(0, 0)]), ("Move", [(-2, -1)]), ("End", [])]:
        touches = [dict(zip("xy", lab.pixel(*place), strict=True)) for place in places]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    assert lab.wait("!itlviz.pointer.active").points() == near([(-2, -1)], 0.05)
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_change_mid_run_joins_the_timeline(lab):
    lab.open("/?n=30").scrub(20).type("sigma", "0,6")
    lab.expect("sigma", 0.6).choose("goal", "Minimise")
    lab.expect("goal", "min").scrub(40)
    expect(lab.page).to_have_url(f"{lab.address}/?n=30&goal=min&sigma=0.6")
    lab.scrub(10)
    expect(lab.control("sigma").locator("input[type=text]")).to_have_value("0.3")
    expect(lab.control("goal").get_by_label("Maximise")).to_be_checked()
    assert lab.read("log.run.edits.length") == 1
    assert lab.click(3, 2.5).read("log.run.edits.map(edit => edit.kind)") == ["add"]


def test_slider_and_rules_set_sigma(lab):
    lab.open().control("sigma").get_by_role("slider").press("End")
    lab.expect("sigma", 3).choose("sigma", "Rule of thumb")
    chosen = lab.expect("sigma", "silverman").read("frame.chosen.sigma")
    expect(lab.control("sigma").locator("input[type=text]")).to_have_value(str(chosen))
    assert lab.press("Step").read("frame.settings.sigma") == "silverman"


def test_a_dragged_slider_makes_one_edit_and_follows_the_timeline_without_making_more(lab):
    thumb = lab.open("/?n=20").press("Step").control("sigma").get_by_role("slider")
    start = thumb.get_attribute("aria-valuenow")
    thumb.drag_to(lab.control("sigma").locator("input[type=text]"), steps=8)
    expect(thumb).not_to_have_attribute("aria-valuenow", start)
    wanted = 10 ** float(thumb.get_attribute("aria-valuenow"))
    sigma = lab.wait(f"Math.abs(itlviz.frame.settings.sigma / {wanted} - 1) < 0.01").read("settings.sigma")
    expect(thumb).to_have_attribute("aria-valuetext", f"{sigma:g}")
    lab.scrub(0)
    expect(thumb).to_have_attribute("aria-valuenow", start)
    assert [(edit["step"], edit["values"]) for edit in lab.wait().read("log.run.edits")] == [
        (1, {"sigma": sigma})
    ]


def test_points_survive_bad_settings_bad_files_and_a_reload(lab):
    lab.open("/?data=empty").click(-1, 0).click(1, 1).type("sigma", "-2")
    expect(lab.message("sigma")).to_contain_text("from 0.01 to 3")
    lab.upload(b"", "empty.csv")
    expect(lab.message("table")).to_contain_text("empty.csv")
    lab.forgive("400")
    assert lab.click(2, 2).points() == near([(-1, 0), (1, 1), (2, 2)])
    assert lab.reload().points() == near([(-1, 0), (1, 1), (2, 2)])
    assert len(lab.open("/?sigma=nan").points()) == 3
    expect(lab.message("sigma")).to_contain_text("The link's value was not used")
    lab.type("sigma", "0.5")
    expect(lab.message("sigma")).to_be_empty()
    lab.choose("data", "Ring")
    assert len(lab.expect("data", "ring").press("Undo").points()) == 3


def test_upload_choose_columns_and_play(lab):
    lab.open().upload(TABLE)
    assert len(lab.expect("data", "table").points()) == 40
    expect(lab.page.locator("#stage .xtitle")).to_have_text("<img src=x>")
    expect(lab.page.locator("#stage .ytitle")).to_have_text("$w$")
    expect(lab.control("y")).to_contain_text("$w$")
    lab.choose("y", "kind")
    expect(lab.message("y")).to_contain_text("not numbers")
    lab.forgive("400")
    lab.choose("y", "id")
    lab.expect("y", "id")
    assert lab.page.locator("img:not(#share-code img)").count() == 0
    lab.choose("dimensions", "1-D")
    end = lab.expect("dimensions", 1).play_to_end().points()
    assert lab.reload().points() == end
    assert "table=" not in lab.page.url


def test_a_dropped_table_with_an_ambiguous_comma_asks_and_then_loads(lab):
    dropped = lab.open().page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            const text = "a\\tb\\n1,234\\t2,500\\n3,100\\t1,250\\n2,750\\t4,125\\n";
            transfer.items.add(new File([text], "table.txt"));
            return transfer;
        }"""
    )
    lab.page.dispatch_event("#stage", "drop", {"dataTransfer": dropped})
    expect(lab.message("reading")).to_contain_text("1,234")
    lab.forgive("400")
    lab.press("Decimal comma")
    assert len(lab.expect("reading", '{"decimal":"comma"}').points()) == 3
    expect(lab.control("x")).to_contain_text("a")


def test_selection_shows_the_hand_calculation(lab):
    lab.open("/?data=empty&sigma=0.5").click(0, 0).click(1, 0).click(0, 0)
    expect(lab.page.locator("#details")).to_contain_text("Particle i = 1")
    across = lab.page.locator("#details tr:last-child td:last-child").inner_text().split()[0]
    # F = K d / (N² σ² V) with K = V₀ e⁻¹ and V = V₀ (1 + e⁻¹) / 2.
    assert float(across.replace("−", "-")) == pytest.approx(-2 / (np.e + 1), abs=0.01)
    lab.press("Deselect")
    expect(lab.page.locator("#details")).to_be_hidden()


def test_canvas_stays_on_plotly_s_axes_through_zoom_and_resize(new_lab):
    lab = new_lab(device_scale_factor=2).open("/?n=3000&trails=true&force_field=true")
    lab.page.mouse.move(*lab.pixel(1, 1))
    lab.page.mouse.wheel(0, -200)
    lab.page.set_viewport_size({"width": 1690, "height": 900})
    lab.wait("itlviz.view.zoom > 1 && itlviz.stage.panels.get('stage').width > 900")
    lab.wait("document.querySelector('#stage .xtick')")
    tick = lab.page.locator("#stage .xtick text", has_text="2").last.bounding_box()
    assert tick["x"] + tick["width"] / 2 == pytest.approx(lab.pixel(2, 0)[0], abs=1.5)
    assert lab.read("stage.panels.get('stage').canvas.width") == 2 * lab.read(
        "stage.panels.get('stage').width"
    )


def test_a_run_on_a_table_outlives_the_server(new_lab):
    with running_server() as address:
        lab = new_lab(address).open()
        lab.upload(TABLE)
        lab.expect("data", "table").click(3.5, 2.8).scrub(5)
        expect(lab.page.locator("#report")).to_contain_text("at step 5")
        expect(lab.page.locator("#formula mjx-container")).to_have_count(4)
        # The last of Dash's requests, which would fail with the server.
        expect(lab.page.locator("#description")).to_contain_text("Step 5.")
        expect(lab.page.locator("#report .main-svg").first).to_be_visible()
    lab.page.get_by_role("button", name="Step", exact=True).click()
    expect(lab.page.locator("#status")).to_contain_text("not answering")
    with running_server(address.rpartition(":")[2]):
        assert len(lab.wait("itlviz.frame.step === 6").points()) == 41
        lab.forgive("410")
        lab.forgive("net::ERR_")
        lab.close()
