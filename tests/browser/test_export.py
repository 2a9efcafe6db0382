import io
import runpy
import shutil
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from tests.browser.dialogs import button, downloaded
from tests.outputs.support import COLUMNS, rows_of, table

SVG = "{http://www.w3.org/2000/svg}"
MARGIN = 8
# Of 255. Panels lie between whole pixels on the screen, which alone gives up to 25.
ALIKE = 35


def difference(picture, screen):
    """The most that an export's stage differs from the screen's anywhere, once both are a little blurred."""
    scale = picture.width / (screen.width + 2 * MARGIN)
    box = scale * (MARGIN + np.array([0, 0, *screen.size]))
    pair = picture.convert("RGB").resize(screen.size, box=tuple(box)), screen.convert("RGB")
    first, second = (np.asarray(each.filter(ImageFilter.GaussianBlur(5)), float) for each in pair)
    return np.abs(first - second).max()


def stage_on_screen(lab):
    lab.page.wait_for_function("() => document.querySelector('#stage .ticks')")
    return Image.open(io.BytesIO(lab.page.locator("#stage").screenshot()))


@pytest.mark.parametrize("path", ["/information?theme=dark", "/networks"])
def test_pictures_look_like_the_stage(lab, path):
    screen = stage_on_screen(lab.open(path).scrub(3))
    legend = lab.page.locator("#legend span").all_text_contents()
    png = Image.open(downloaded(lab.press("Export"), "PNG").path())
    assert max(png.size) >= 2400
    assert difference(png, screen) < ALIKE
    svg = downloaded(lab, "SVG").path().read_text(encoding="utf-8")
    assert legend
    assert {text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")} >= {*legend, "y₁"}

    viewer = lab.page.context.new_page()
    viewer.set_content(svg)
    assert difference(Image.open(io.BytesIO(viewer.locator("svg").screenshot())), screen) < ALIKE


def test_a_large_table_leaves_as_vectors_numbers_and_a_script(lab, tmp_path):
    lab.open().upload(table(3000)[0], "class.csv")
    lab.expect("data", "table").scrub(2).press("Export")
    assert Axe().run(lab.page, "#export-dialog").violations_count == 0
    svg = ElementTree.parse(downloaded(lab, "SVG").path())
    assert len(list(svg.iter(f"{SVG}circle"))) >= 3000
    assert {text.text for text in svg.iter(f"{SVG}text")} >= {*COLUMNS, "potential"}
    assert len(rows_of(downloaded(lab, "Particles").path().read_bytes())) == 3000
    assert len(rows_of(downloaded(lab, "Stage").path().read_bytes())) > 3000

    shutil.unpack_archive(downloaded(lab, "Python script").path(), tmp_path, "zip")
    assert (tmp_path / "data" / "class.csv").exists()
    (entropy,) = runpy.run_path(tmp_path / "itlviz-particles.py")["result"].scores.values()
    expect(lab.page.locator("#formula")).to_contain_text(f"{entropy:.4g} nats")


def test_a_film_has_every_step_and_can_be_cancelled(lab):
    first = stage_on_screen(lab.open("/?n=40&rate=4"))
    last = stage_on_screen(lab.scrub(14))
    with av.open(downloaded(lab.press("Export"), "Video").path()) as video:
        frames = [frame.to_image() for frame in video.decode(video=0)]
    assert len(frames) == 15 + 30
    assert difference(frames[0], first) < ALIKE < difference(frames[0], last)
    assert difference(frames[14], last) < ALIKE
    gif = Image.open(downloaded(lab, "GIF").path())
    gif.seek(14)
    assert difference(gif, last) < ALIKE

    lab.page.get_by_label("What to film").select_option("The whole run")
    lab.page.on("download", lambda _: lab.errors.append("A cancelled film was saved."))
    button(lab, "Video").click()
    expect(lab.page.locator("#export-status")).to_have_text("Filming…")
    lab.page.locator("#export-cancel").click()
    expect(lab.page.locator("#export-status")).to_have_text("Cancelled.")
    assert difference(frames[0], stage_on_screen(lab.press("Close").scrub(0))) < ALIKE
