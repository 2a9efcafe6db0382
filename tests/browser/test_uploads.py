"""The list of uploaded files, the microphone, and files that the server has lost."""

import re

import numpy as np
from playwright.sync_api import expect

from itlviz.data.audio import demo_sound, encode_wav
from tests.browser.test_sharing import DROP
from tests.outputs.support import SAMPLES

RATE = 16_000
SOURCES = np.hstack([demo_sound(name).samples for name in ("cori", "guitar")])[: 2 * RATE]
STEREO = encode_wav(SOURCES @ [[0.5, 0.2], [0.4, 0.6]], RATE)
LEFT, RIGHT = (encode_wav(SOURCES @ gains, RATE) for gains in ([0.5, 0.4], [0.2, 0.6]))
TABLE = b"secret,other\n1.5,2\n2,7\n4,1\n5,5.5\n"
SEALED = "Object.values(sessionStorage).some(note => note.includes('ticket'))"
WATCH_MICROPHONE = """
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    window.streams = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => streams[streams.push(await ask(wanted)) - 1];
"""


def listed(lab, control="recording"):
    return lab.control(control).locator(".files span")


def refuse_mono(lab):
    lab.upload(LEFT, "left.wav", "recording")
    expect(lab.message("recording")).to_contain_text("one channel")
    expect(lab.control("recording").locator("li").first).to_contain_text("left.wavnot in use")


def lose_upload(lab, route, setting):
    """Answers as a restarted server would, until the page sends a file again. Returns what it sends."""
    sent = []

    def gone(asked):
        if sent:
            return asked.fallback()
        return asked.fulfill(status=410, json={"message": "Gone.", "setting": setting})

    lab.page.route(route, gone)
    lab.page.route(re.compile(r"api/(tables|files\?)"), lambda asked: (sent.append(1), asked.fallback()))
    return sent


def test_a_refused_file_is_listed_and_spoils_nothing_that_follows(lab):
    refuse_mono(lab.open("/separation"))
    lab.choose("mixing", "Instant")
    lab.expect("mixing", "instant").expect("data", "matrix")
    expect(lab.message("recording")).to_be_empty()
    for button in ("Remove left.wav", "Dismiss the message"):
        refuse_mono(lab)
        lab.press(button)
        expect(lab.message("recording")).to_be_empty()
        expect(listed(lab)).to_have_count(0)

    refuse_mono(lab)
    lab.upload(STEREO, "both.wav", "recording")
    assert " " not in lab.expect("data", "recording").read("frame.settings.recording")
    expect(listed(lab)).to_have_text(["both.wav"])
    lab.press("Remove both.wav").expect("data", "matrix").press("Undo")
    expect(listed(lab)).to_have_text(["both.wav"])
    lab.forgive("400")


def test_the_files_of_two_microphones_are_joined_removed_and_added(lab):
    refuse_mono(lab.open("/separation"))
    lab.upload(RIGHT, "right.wav", "recording")
    lab.expect("data", "recording").press("Remove left.wav")
    expect(lab.message("recording")).to_contain_text("right.wav has one channel")
    with lab.page.expect_file_chooser() as chooser:
        lab.press("Add a file")
    chooser.value.set_files({"name": "<b>.wav", "mimeType": "audio/wav", "buffer": LEFT})
    expect(lab.page.locator("#notes")).to_contain_text("right.wav, <b>.wav")
    expect(listed(lab)).to_have_text(["right.wav", "<b>.wav"])
    assert lab.serious_faults() == []
    lab.forgive("400")


def test_save_and_listen_send_a_lost_recording_again_even_after_a_reload(lab):
    lab.open("/separation").upload(STEREO, "both.wav", "recording")
    lab.expect("data", "recording").wait(SEALED).reload()
    sent = lose_upload(lab, "**/api/files/*", "recording")
    with lab.page.expect_download() as download:
        lab.page.get_by_title("Download source-1.wav").click()
    assert (len(sent), download.value.path().read_bytes()[:4]) == (1, b"RIFF")
    sent.clear()
    lab.press("♪ Listen").wait("itlviz.listening.sound?.audio.currentTime > 0")
    assert len(sent) == 1
    lab.forgive("410")


def test_the_microphone_goes_off_after_a_double_click_and_on_leaving(lab):
    lab.page.add_init_script(WATCH_MICROPHONE)
    lab.open("/separation").page.get_by_role("button", name="Record", exact=True).dblclick()
    expect(lab.page.get_by_role("button", name="● Stop")).to_be_visible()
    assert lab.page.evaluate("streams.map(stream => stream.active)") == [True]
    lab.page.get_by_role("link", name="Gallery").click()
    lab.page.wait_for_function("() => streams.every(stream => !stream.active)")


def test_no_button_covers_the_top_line_when_a_table_is_separated(lab):
    rows = np.random.default_rng(0).laplace(size=(200, 2)) @ [[1, 0.5], [0.3, 1]]
    table = "a,b\n" + "".join(f"{a:.4f},{b:.4f}\n" for a, b in rows)
    lab.open("/separation").upload(table.encode(), "leads.csv", "recording")
    expect(lab.expect("data", "recording").page.locator("#files a").first).to_be_visible()
    line, toolbar = (lab.page.locator(part).bounding_box() for part in (".invitation", ".toolbar"))
    assert toolbar["y"] >= line["y"] + line["height"]


def test_the_same_table_again_brings_its_points_back_after_clear(lab):
    lab.open().upload(TABLE)
    assert lab.expect("data", "table").press("Clear").points() == []
    lab.upload(TABLE)
    assert len(lab.wait("!itlviz.log.run.edits.length").points()) == 4


def test_a_scenes_table_is_your_table_on_every_page_in_place_of_an_older_one(lab):
    lab.open("/information").upload(TABLE)
    lab.expect("data", "table").choose("data", "Ring")
    lab.expect("data", "ring").page.evaluate(
        DROP, [list((SAMPLES / "version-1.itlviz").read_bytes()), "a.itlviz"]
    )
    table = lab.expect("x", "weight").read("frame.settings.table")
    lab.page.get_by_role("link", name="Information").click()
    lab.wait("itlviz.spec.experiment === 'information'").choose("data", "Your table")
    assert lab.expect("data", "table").read("frame.settings.table") == table
