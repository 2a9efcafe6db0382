"""The Table page in Chromium, from choosing a file to the drawn ranking."""

import io
import time

import numpy as np

from benchmarks.timing import print_table
from tests.browser.driver import Lab, chromium, running_server
from tests.browser.test_table_page import DRAWN

SHAPES = ((1_000, 10), (10_000, 100), (1_000_000, 5))


def table(rows: int, columns: int) -> bytes:
    """Gaussian noise to four decimals, with one curved pair."""
    values = np.random.default_rng(0).normal(size=(rows, columns))
    values[:, 1] += values[:, 0] ** 2
    header = ",".join(f"c{k}" for k in range(columns))
    np.savetxt(file := io.BytesIO(), values, "%.4f", ",", header=header, comments="")
    return file.getvalue()


def seconds_to_rank(page, name: str, content: bytes) -> float:
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open your table").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})
    started = time.perf_counter()
    page.get_by_role("heading", name=name).wait_for()
    page.wait_for_function(DRAWN)
    return time.perf_counter() - started


def main() -> None:
    with running_server() as address, chromium() as browser:
        page = Lab(browser, address).page
        page.set_default_timeout(300_000)
        page.goto(f"{address}/table")
        page.wait_for_function(DRAWN)
        lines = [
            [f"{rows:,}", str(columns), f"{seconds_to_rank(page, f'{rows}.csv', table(rows, columns)):.1f}"]
            for rows, columns in SHAPES
        ]
    print_table("From choosing a file to its ranking", ["rows", "columns", "seconds"], lines)
