"""A short visit in real Firefox and WebKit: paint, play, reload, undo, upload and change page."""

import pytest

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Add
from itlviz.experiments.shared.run import Run
from tests.browser.driver import ANSWERED, PATIENCE_MS
from tests.browser.test_uploads import SEALED
from tests.browser.webdrivers import firefox, webkit
from tests.deployment.services import eventually

ENGINES = {firefox: ["firefox-esr"], webkit: ["WebKitWebDriver", "xvfb-run", "xauth"]}
WATCH_ERRORS = """
    window.errors = [];
    addEventListener("error", ({message}) => errors.push(message));
    addEventListener("unhandledrejection", ({reason}) => errors.push(String(reason)));
    console.error = (...parts) => errors.push(parts.join(" "));
"""
DROP_TABLE = """
    const drop = new Event("drop", {bubbles: true, cancelable: true});
    drop.dataTransfer = {files: [new File(["a,b\\n1.5,2\\n2,7\\n4,1\\n"], "three.csv")]};
    document.body.dispatchEvent(drop);
"""
POINTS = "Array.from(itlviz.frame.panels.stage.marks.find(mark => mark.layer === 0).xy)"
CANVAS = "document.querySelector('#stage canvas').getContext('2d')"
COLOURS = f"new Set(new Uint32Array({CANVAS}.getImageData(0, 0, 1000, 700).data.buffer)).size"


class Visitor:
    def __init__(self, send):
        self.send = send

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[])

    def read(self, expression):
        return self.run(f"return {expression}")

    def wait(self, condition="true"):
        eventually(lambda: self.read(f"Boolean(({ANSWERED})() && ({condition}))"), PATIENCE_MS / 1000)
        return self

    def click_at(self, pixel):
        x, y = map(round, self.read(pixel))
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": x, "y": y, "duration": 0}, *presses]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])
        return self

    def click(self, selector):
        box = f"document.querySelector('{selector}').getBoundingClientRect()"
        return self.click_at(f"[{box}.x + {box}.width / 2, {box}.y + {box}.height / 2]")


@pytest.mark.parametrize("engine", ENGINES, ids=lambda engine: engine.__name__)
def test_a_short_visit(engine, address, tmp_path, require_programs):
    require_programs(*ENGINES[engine])
    with engine(tmp_path) as send:
        visitor = Visitor(send)
        send("SetWindowRect", width=1366, height=850)
        send("Navigate", url=f"{address}/?data=empty")
        visitor.run(WATCH_ERRORS)
        for count, place in enumerate(([-0.3, 0], [0.3, 0.2]), 1):
            visitor.wait().click_at(f"itlviz.stage.panels.get('stage').onScreen({place})")
            visitor.wait(f"{POINTS}.length === {2 * count}")
        painted = [Add(**edit) for edit in visitor.read("itlviz.log.run.edits")]
        assert painted[0].points[1] == pytest.approx((0.3, 0.2), abs=0.03)
        visitor.click("[data-action=play]").wait("itlviz.clock.step > 0 && !itlviz.clock.playing")
        end = Run(find_experiment("particles"), {"data": "empty"}, painted).to_end()
        assert visitor.read(POINTS) == pytest.approx(end.state.points.ravel(), abs=0.01)
        assert visitor.read(COLOURS) > 20
        visitor.wait(
            "document.querySelector('#formula mjx-container') && document.querySelector('#curves .lines')"
        )
        assert visitor.read("errors") == []

        send("Refresh")
        visitor.run(WATCH_ERRORS)
        visitor.wait("!document.querySelector('[data-action=undo]').disabled").click("[data-action=undo]")
        visitor.wait(f"{POINTS}.length === 2").run(DROP_TABLE)
        visitor.wait(f"{POINTS}.length === 6 && {SEALED}").click('nav a[href$="networks"]')
        visitor.wait("itlviz.spec.experiment === 'networks'").click("[data-action=play]")
        assert visitor.wait("itlviz.frame.step > 5").read("errors") == []
