"""What a user waits for first: imports, commands, the server, and each page's first picture."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from unittest import mock

from dash import dcc

from benchmarks.plain_dash import plain_dash
from benchmarks.timing import best_time, milliseconds, print_table
from itlviz.experiments import all_experiments
from tests.browser.driver import ITLVIZ, Lab, chromium, running_server

PYTHON = [sys.executable, "-c"]
ENTROPY = "import itlviz; itlviz.renyi_entropy([0, 1, 3])"
# Each with the least that Python needs for such a job.
COMMANDS = {
    "`import itlviz`": ([*PYTHON, "import itlviz"], "pass"),
    "`itlviz --help`": ([*ITLVIZ, "--help"], "import argparse"),
    "The first entropy in a script": ([*PYTHON, ENTROPY], "import numba"),
    "`itlviz run particles`": ([*ITLVIZ, "run", "particles"], "import numba, pydantic"),
    "`itlviz run networks`": ([*ITLVIZ, "run", "networks"], "import numba, pydantic"),
    "`itlviz run separation`": ([*ITLVIZ, "run", "separation"], "import numba, pydantic, av"),
}
WATCH = """(function watch() {
    if (%s) window.pictured = performance.now();
    else requestAnimationFrame(watch);
})()"""
GRAPH = 'document.querySelector(".main-svg")'
PICTURE = """window.itlviz?.frame && window.Plotly && [...itlviz.stage.panels.values()]
    .every(({drawing, axes}) => !drawing.axes || axes.querySelector(".main-svg"))"""


def command_rows():
    def seconds(command):
        return best_time(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))

    for name, (command, floor) in COMMANDS.items():
        yield name, milliseconds(seconds(command)), f"`{floor}`", milliseconds(seconds([*PYTHON, floor]))


def server_rows():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        for name in ("First start, which compiles", "Later starts"):
            start = time.perf_counter()
            with running_server():
                yield name, f"{time.perf_counter() - start:.1f}"


def first_picture(browser, address, path, condition):
    """In a browser with an empty cache. Each visit has its own seed, so that the server computes afresh."""
    lab = Lab(browser, address)
    lab.page.add_init_script(WATCH % condition)
    lab.page.goto(address + path)
    waited = lab.page.wait_for_function("() => window.pictured").json_value()
    lab.page.context.close()
    return waited


def picture_rows(browser, address, plain_address):
    for experiment in all_experiments().values():
        pairs = [
            (
                first_picture(browser, address, f"{experiment.path}?seed={seed}", PICTURE),
                first_picture(browser, plain_address, "/", GRAPH),
            )
            for seed in range(10, 14)
        ]
        ours, plain = (statistics.median(times) for times in zip(*pairs[1:], strict=True))
        yield f"`{experiment.path}`", f"{ours:,.0f}", f"{plain:,.0f}", f"{ours / plain:.2f}"


def main():
    print_table("Commands", ["Command", "ms", "Beside", "ms"], command_rows())
    print_table("The server, until its kernels are ready", ["Start", "Seconds"], server_rows())
    _, plain_address = plain_dash(dcc.Graph())
    with running_server() as address, chromium() as browser:
        print_table(
            "A page's first picture, with its axes",
            ["Page", "ms", "Dash with one empty graph, ms", "Ratio"],
            picture_rows(browser, address, plain_address),
        )
