"""How long the Export dialog takes, from the click to the saved file, and how large the files are."""

import time
from collections.abc import Iterator

from benchmarks.timing import print_table
from tests.browser.dialogs import downloaded
from tests.browser.driver import Lab, chromium, running_server

PAGES = ["/?n=300", "/?n=20000", "/?n=200000", "/networks"]
EXPORTS = ["PNG", "SVG", "Stage", "Video", "GIF"]
STEP = 60


def timed(lab: Lab, name: str) -> str:
    start = time.perf_counter()
    size = downloaded(lab, name).path().stat().st_size
    return f"{time.perf_counter() - start:.1f} s, {size / 1e6:.1f} MB"


def rows() -> Iterator[list[str]]:
    with running_server() as address, chromium() as browser:
        for path in PAGES:
            lab = Lab(browser, address)
            lab.page.set_default_timeout(300_000)
            lab.open(path).scrub(STEP).press("Export")
            yield [f"`{path}`", *(timed(lab, name) for name in EXPORTS)]
            lab.page.context.close()


def main() -> None:
    print_table(f"Exports at step {STEP}", ["Page", *EXPORTS], rows())
