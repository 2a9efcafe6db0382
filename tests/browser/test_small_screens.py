from playwright.sync_api import expect

# Records each text that the stage draws across the edge of its canvas.
WATCH_TEXT = """
    window.texts = { drawn: 0, cut: [] };
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room = Infinity) {
        const width = Math.min(this.measureText(text).width, room);
        const left = x - width * { left: 0, center: 0.5, right: 1 }[this.textAlign];
        const { a: scale, b: turned } = this.getTransform();
        texts.drawn++;
        if (!turned && (left < -1 || (left + width) * scale > this.canvas.width + 1)) texts.cut.push(text);
        fillText.call(this, ...arguments);
    };
"""


def middle(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"] / 2


def test_a_phone_cuts_no_label_and_has_the_score_before_the_controls(new_lab):
    lab = new_lab(viewport={"width": 320, "height": 700}, has_touch=True)
    lab.page.add_init_script(WATCH_TEXT)
    lab.open("/gallery/novelty")
    reset, compare = (lab.page.get_by_role("button", name=name) for name in ("Reset", "Compare"))
    assert abs(middle(reset) - middle(compare)) < 2
    texts = lab.page.evaluate("texts")
    assert texts["drawn"] >= 3
    assert texts["cut"] == []
    expect(lab.page.locator("#score")).to_be_visible()
    stage, score, settings = (middle(lab.page.locator(part)) for part in ("#stage", "#score", ".settings"))
    assert stage < score < settings


def test_a_small_frame_with_controls_and_charts_leaves_room_for_the_stage(new_lab):
    lab = new_lab(viewport={"width": 800, "height": 520}).open("/information?present=sigma,readouts")
    assert lab.page.locator("#stage").bounding_box()["width"] > 400
    reset, compare = (lab.page.get_by_role("button", name=name) for name in ("Reset", "Compare"))
    assert abs(middle(reset) - middle(compare)) < 2
    # The stage is scaled down, and still takes a click where it falls.
    assert lab.read("stage.panels.get('main').magnified") < 1
    x, y = lab.click(0.5, -0.5).points()[-1]
    assert abs(x - 0.5) + abs(y + 0.5) < 0.1
