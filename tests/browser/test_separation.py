import numpy as np
import pytest
from playwright.sync_api import expect

from itlviz.data.audio import demo_sound, encode_wav
from itlviz.web.wire import pack

SOURCES = np.hstack([demo_sound(name).samples for name in ("cori", "guitar")])
HEARD = "itlviz.listening.sound"
# At full speed, a sound could loop back to its start before a slow test had read its position.
PLAY_SLOWLY = """
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () { this.playbackRate = 0.1; return play.call(this); };
"""


def panel(lab, name):
    return lab.page.evaluate("name => [...itlviz.stage.panels.keys()].indexOf(name)", name)


def test_one_click_plays_and_tracks_switch_at_the_same_position(lab):
    lab.page.add_init_script(PLAY_SLOWLY)
    lab.open("/separation").press("♪ Listen").wait(f"{HEARD}.audio.currentTime > 0")
    assert lab.page.evaluate("document.documentElement.scrollHeight") == 768
    lab.click(3, -1, panel(lab, "result")).press("Result 2")
    assert "source-2.wav" in lab.page.evaluate(f"{HEARD}.audio.src")
    first_heard = lab.page.wait_for_function(
        f"() => {HEARD}.audio.readyState > 1 && [{HEARD}.audio.currentTime]"
    )
    assert first_heard.json_value()[0] > 2.9

    knob = lab.read("frame.panels.angle.marks.at(-1).y")
    lab.click(120, knob, panel(lab, "angle")).wait("Math.abs(itlviz.frame.settings.turn - 120) < 2")
    lab.wait(f"{HEARD}.gains?.[0].gain.value < -0.45 && !{HEARD}.audio.paused")
    assert lab.page.evaluate(f"{HEARD}.gains[1].gain.value") == pytest.approx(0.85, abs=0.1)
    lab.choose("turn", "As learned")
    lab.expect("turn", "learned").press("■ Stop").play_to_end()
    expect(lab.page.locator("#report")).to_contain_text("Learning curve")


def test_leaving_the_page_stops_the_sound(lab):
    lab.open("/separation").press("♪ Listen").wait(f"{HEARD}.audio.currentTime > 0")
    audio = lab.page.evaluate_handle(f"{HEARD}.audio")
    lab.page.get_by_role("link", name="Gallery").click()
    lab.page.wait_for_function("audio => audio.paused", arg=audio)
    expect(lab.page.get_by_role("button", name="Share")).to_be_hidden()


def test_dragging_the_matrix_remixes(lab):
    mixer = panel(lab.open("/separation"), "mixer")
    lab.page.mouse.move(*lab.pixel(1.8, -0.6, mixer))
    lab.page.mouse.down()
    lab.page.mouse.move(*lab.pixel(1.31, -0.6, mixer), steps=5)
    lab.page.mouse.up()
    lab.wait("Math.abs(itlviz.frame.settings.a12 + 0.5) < 0.05")
    expect(lab.page.locator("#score")).to_contain_text("Separated")


def test_panning_moves_a_peak_and_the_count_can_be_overridden(lab):
    lab.open("/separation").choose("data", "Panned in stereo")
    lab.wait("itlviz.frame.panels.directions?.title === 'Directions: 3 peaks'")
    lab.click(32, -2.6, panel(lab, "mixer")).wait("Math.abs(itlviz.frame.settings.pan3 - 32) < 2")
    score = lab.page.locator("#score")
    expect(score.get_by_text("The directions of sounds")).to_be_hidden()
    score.get_by_text("Details").click()
    expect(score.get_by_text(f"15°, {lab.read('frame.settings.pan3'):.0f}°, 75°")).to_be_visible()
    lab.press("♪ Listen").press("Result 3").wait(f"{HEARD}.audio.src.includes('source-3.wav')")
    lab.type("sources", "2")
    expect(score).to_contain_text("there seem to be 3 sounds")


def test_files_from_two_microphones_are_added_one_by_one_and_downloaded(lab):
    lab.open("/separation").upload(encode_wav(SOURCES @ [0.5, 0.4], 16_000), "left.wav", "recording")
    expect(lab.message("recording")).to_contain_text("Add the file from another microphone")
    lab.upload(encode_wav(SOURCES @ [0.2, 0.6], 16_000), "right.wav", "recording")
    lab.expect("data", "recording").reload()
    lab.forgive("400")  # Each file is first tried alone.
    expect(lab.page.locator("#notes")).to_contain_text("From left.wav, right.wav.")
    with lab.page.expect_download() as download:
        lab.page.get_by_title("Download source-1.wav").click()
    samples = np.frombuffer(download.value.path().read_bytes()[44:], np.int16)
    assert np.abs(np.corrcoef(samples, SOURCES.T)[0, 1:]).max() > 0.999


def test_a_microphone_clip_is_mixed_in(lab):
    lab.open("/separation").press("Record")
    expect(lab.page.get_by_role("button", name="● Stop")).to_be_visible()
    lab.page.wait_for_timeout(1500)
    lab.press("● Stop")
    expect(lab.page.locator("#notes")).to_contain_text("From Microphone clip.")
    expect(lab.control("sound1")).to_be_hidden()
    lab.page.evaluate("delete Navigator.prototype.mediaDevices")
    lab.press("Record")
    expect(lab.message("own")).to_contain_text("localhost and HTTPS")


def test_long_work_shows_progress_and_can_be_cancelled_or_overtaken(lab):
    def rooms_never_finish(route):
        if route.request.post_data_json["settings"]["data"] != "room":
            return route.fallback()
        return route.fulfill(status=202, body=pack({"waiting": "Unmixing: 40%", "cancellable": True}))

    lab.open("/separation").page.route("**/api/frames", rooms_never_finish)
    lab.choose("data", "In a simulated room")
    expect(lab.page.locator("#status")).to_have_text("Unmixing: 40%")
    assert lab.press("Cancel").read("frame.settings.data") == "matrix"
    expect(lab.control("data")).to_contain_text("By a matrix")
    lab.choose("data", "In a simulated room")
    expect(lab.page.locator("#status")).to_have_text("Unmixing: 40%")
    lab.choose("data", "Overdriven (nonlinear)")
    lab.expect("data", "nonlinear")
