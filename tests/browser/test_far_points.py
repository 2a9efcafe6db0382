import numpy as np
import pytest
from playwright.sync_api import expect

PIN = """name => {
    const panel = itlviz.stage.panels.get(name);
    const places = panel.marks.filter(mark => mark.type === "Points" && mark.beyond === "counted")
        .flatMap(({ xy }) => Array.from({ length: xy.length / 2 }, (_, i) => [xy[2 * i], xy[2 * i + 1]]));
    const place = panel.pinned(places.find(each => !panel.contains(each)));
    const [x, y] = [panel.px(place[0]), panel.py(place[1])].map(length => length * panel.density);
    return { onScreen: panel.onScreen(place), colour: [...panel.context.getImageData(x, y, 1, 1).data] };
}"""


@pytest.mark.parametrize(
    ("path", "panel", "count", "naming"),
    [("/gallery/novelty", "filter", 80, ".hint:visible"), ("/", "stage", 3000, "#details")],
)
def test_a_far_row_is_pinned_counted_named_and_exported(lab, path, panel, count, naming):
    values = np.random.default_rng(0).uniform(10, 11, (count, 2))
    values[30, 1] *= 10
    lab.open(path).upload("\n".join(["a,b", *(f"{a:.4f},{b:.4f}" for a, b in values)]).encode())
    lab.expect("data", "table")
    if path == "/":
        lab.press("Select")
    pin = lab.page.evaluate(PIN, panel)
    assert pin["colour"][0] < 60
    assert pin["colour"][3] == 255
    lab.page.mouse.click(*pin["onScreen"])
    expect(lab.page.locator(naming)).to_contain_text("row 32", ignore_case=True)
    lab.press("Export")
    with lab.page.expect_download() as download:
        lab.press("SVG")
    assert "1 beyond the axes" in download.value.path().read_text(encoding="utf-8")


def test_the_aligned_picture_downloads(lab):
    lab.open("/gallery/alignment").press("Export")
    with lab.page.expect_download() as download:
        lab.press("Aligned picture")
    assert download.value.suggested_filename == "alignment-aligned-step-0.png"
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
