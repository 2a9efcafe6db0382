import io

import numpy as np
from playwright.sync_api import expect

from benchmarks import separation_cases as cases
from itlviz.data.audio import encode_wav
from tests.separation.mixtures import room


def test_two_phones_are_lined_up_and_the_page_says_how(lab):
    left, right = room().recording.samples.T
    files = {"near.wav": left, "far.wav": cases.by_clock(right[20_000:], 120)}
    with lab.open("/separation").page.expect_file_chooser() as chooser:
        lab.control("recording").locator("button.upload").click()
    chooser.value.set_files(
        [
            {"name": name, "mimeType": "audio/wav", "buffer": encode_wav(signal, 16_000)}
            for name, signal in files.items()
        ]
    )
    lab.expect("data", "recording")
    expect(lab.page.locator("#notes")).to_contain_text("far.wav started 1.250 s after near.wav")
    expect(lab.page.locator("#score")).to_contain_text("Separated")


def test_a_table_of_many_channels_is_separated(lab):
    file = io.BytesIO()
    np.savetxt(file, cases.law_mixture(40 * "b", 2400, np.random.default_rng(0))[0], "%.5f", ",")
    lab.open("/separation").upload(file.getvalue(), "leads.csv", "recording")
    lab.expect("data", "recording")
    expect(lab.page.locator("#score")).to_contain_text("Separated into 40 sources")
