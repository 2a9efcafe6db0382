"""A real server and Chromium, for the browser tests and the page benchmark."""

import json
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

ITLVIZ = [sys.executable, "-c", "import itlviz.cli; itlviz.cli.main()"]
# A wait ends as soon as its condition holds, so this costs only a test that fails.
PATIENCE_MS = 90_000
ANSWERED = """() => {
    const player = window.itlviz;
    return player?.frame && !player.stopped && player.session.settled
        && (player.clock.playing || player.frame === player.session.feed.fresh(player.clock.step));
}"""

# What a script logs when a reload cuts off its request.
CUT_OFF = re.compile("the server did not respond|Failed to fetch|Loading chunk")


@contextmanager
def running_server(port=0):
    command = [*ITLVIZ, "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+(?=/ )", process.stdout.readline())[0]
            while json.load(urllib.request.urlopen(f"{address}/healthz"))["kernels"] != "ready":
                time.sleep(0.1)
            yield address
        finally:
            process.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
        )


class Lab:
    """An experiment's page, used as a person would use it."""

    def __init__(self, browser, address, **context):
        self.address = address
        self.errors = []
        self._open_tab(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **context}))

    def _open_tab(self, context):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self._leaving = False
        self.page.on("console", lambda message: message.type == "error" and self._note(message.text))
        self.page.on("pageerror", lambda error: self._note(error.stack or error.message))
        self.page.on("request", self._requested)
        self.page.on("domcontentloaded", lambda _: setattr(self, "_leaving", False))

    def _note(self, error):
        """A cut-off request is forgiven only from when a test leaves a document until the next has loaded."""
        if not (self._leaving and CUT_OFF.search(error)):
            self.errors.append(error)

    def _requested(self, request):
        self._leaving |= request.is_navigation_request()
        if not request.url.startswith((self.address, "blob:", "data:")):
            self.errors.append(f"The page asked for {request.url}")

    def forgive(self, fragment):
        """Chromium logs each refused request as an error; a test that causes one says so."""
        assert any(fragment in error for error in self.errors)
        self.errors[:] = [error for error in self.errors if fragment not in error]

    def serious_faults(self):
        """What axe finds serious or critical on the page as it is now."""
        faults = Axe().run(self.page).response["violations"]
        return [
            (fault["id"], node["html"][:200])
            for fault in faults
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]

    def open(self, path="/"):
        self.page.goto(self.address + path)
        return self.wait()

    def new_tab(self):
        """Closes this tab, and opens another in the same browser."""
        self._leaving = True
        with self.page.expect_event("close"):
            self.page.close(run_before_unload=True)
        self._open_tab(self.page.context)
        return self

    def close(self):
        self._leaving = True
        self.page.context.close()

    def reload(self):
        self.page.reload()
        return self.wait()

    def wait(self, condition="true"):
        """Until the condition holds and the picture answers everything done so far.

        Playwright would poll a bare expression with eval, which the app forbids, so every wait is a function.
        """
        self.page.wait_for_function(f"() => ({ANSWERED})() && ({condition})")
        return self

    def read(self, expression):
        return self.page.evaluate(f"window.itlviz.{expression}")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        return self.wait()

    def control(self, name):
        return self.page.locator(f'[data-control="{name}"]')

    def message(self, name):
        return self.page.locator(f'[data-message="{name}"]')

    def type(self, name, text):
        box = self.control(name).locator("input[type=text]")
        box.fill(text)
        box.press("Enter")

    def choose(self, name, label):
        # Dash loads the dropdown's code on demand.
        self.control(name).locator(".dash-dropdown, label").first.wait_for()
        if (dropdown := self.control(name).locator(".dash-dropdown")).count():
            dropdown.click()
            self.page.locator(".dash-dropdown-content").get_by_text(label, exact=True).click()
        else:
            self.control(name).locator("label", has_text=label).click()

    def expect(self, name, value):
        return self.wait(f"itlviz.frame.settings.{name} === {json.dumps(value)}")

    def upload(self, content, name="table.csv", control="table"):
        with self.page.expect_file_chooser() as chooser:
            self.control(control).locator("button.upload").click()
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})

    def pixel(self, x, y, panel=0):
        return self.page.evaluate(
            "([x, y, index]) => [...itlviz.stage.panels.values()][index].onScreen([x, y])",
            [x, y, panel],
        )

    def click(self, x, y, panel=0):
        self.page.mouse.click(*self.pixel(x, y, panel))
        return self.wait()

    def stroke(self, start, end, release=True):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=12)
        if release:
            self.page.mouse.up()
        return self.wait()

    def points(self, layer=0):
        flat = self.page.evaluate(
            """layer => Array.from(Object.values(itlviz.frame.panels).flatMap(panel => panel.marks)
                .find(mark => mark.type === "Points" && mark.layer === layer).xy)""",
            layer,
        )
        return list(zip(flat[::2], flat[1::2], strict=True))

    def play_to_end(self):
        self.page.select_option("#speed", "4")
        self.page.get_by_role("button", name="Play", exact=True).click()
        return self.wait("!itlviz.clock.playing && itlviz.frame.halt && itlviz.clock.step > 0")

    def scrub(self, step):
        self.page.locator("#timeline input").fill(str(step))
        return self.wait(f"itlviz.frame.step === {step}")
