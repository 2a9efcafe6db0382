"""Who else is on the server in the load benchmark: the heaviest visitors, and those of the soak."""

import asyncio
import itertools
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.students import SEEDS, Page, Student, Tally
from benchmarks.timing import print_table
from itlviz.data.audio import encode_wav
from itlviz.limits import MAX_AUDIO_SAMPLES, MAX_PARTICLES, MAX_STEPS, MAX_TABLE_BYTES, MAX_TABLE_ROWS
from tests.deployment.services import Server

SOAK_BUDGETS = {"recent": 40, "checkpoint": 20, "upload": 20, "result": 40, "shared": 5}
SOAK_STUDENTS, SOAK_ROWS = 3, 10


async def send_home(tasks, pages):
    """As if every tab were closed. Returns how many had failed."""
    errors = [task.exception() for task in tasks if task.done() and task.exception()]
    for message in {repr(error) for error in errors}:
        print(message, file=sys.stderr)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for page in pages:
        page.close()
    return len(errors)


def table_of(rows, columns, seed):
    values = np.random.default_rng(seed).uniform(1, 9, (rows, columns))
    return "".join(",".join(f"{value:.3f}" for value in row) + "\n" for row in values.tolist()).encode()


def heaviest():
    columns = MAX_TABLE_BYTES // MAX_TABLE_ROWS // len("1.234,")
    table = bytearray(table_of(MAX_TABLE_ROWS // 500, columns, 0) * 499)
    sources = np.random.default_rng(0).laplace(size=(MAX_AUDIO_SAMPLES // 2 // 100, 2))
    sound = encode_wav(np.tile((sources @ [[1, 0.6], [0.4, 1]]).astype(np.float32), (100, 1)), 48_000)

    async def play(page):
        page.restart(n=MAX_PARTICLES, criterion="shannon", sigma=0.05, data="heavy-tails")
        while True:
            await page.frames(page.reached + 1, 12, playing="ahead")

    async def replay(page):
        page.experiment = "networks"
        while True:
            page.restart(seed=next(SEEDS))
            await page.frames(MAX_STEPS)

    async def upload(content, page):
        for number in itertools.count():
            # In place: a copy would hold up the students, who share this process.
            content[-4:-1] = b"%03d" % (number % 1000)
            await page.upload(content)

    async def separate(page):
        page.experiment, recording = "separation", await page.upload(sound, "files")
        while True:
            page.restart(data="recording", recording=recording, mixing="room", seed=next(SEEDS))
            await page.frames(0)

    return {
        f"Plays {MAX_PARTICLES:,} particles": play,
        f"Replays {MAX_STEPS:,} steps of a network": replay,
        f"Uploads tables of {len(table) / 1e6:.0f} MB": partial(upload, table),
        "Uploads them in Windows-1252": partial(upload, bytearray("°C\n".encode("cp1252") + table)),
        f"Separates {MAX_AUDIO_SAMPLES // 2 // 48_000 // 60} minutes of stereo": separate,
    }


async def _upload_and_share(page):
    while True:
        page.restart(data="table", table=await page.upload(table_of(20_000, 3, next(SEEDS))))
        await page.frames(0)
        link = {**page.run(0), "base": "http://127.0.0.1/", "with_data": True, "stored": True}
        # A full store refuses, as it should.
        await page.connections[0].post("/api/links", link, Tally())
        await asyncio.sleep(3)


async def _separate(page):
    while True:
        page.restart(seed=next(SEEDS))
        await page.frames(0)
        await asyncio.sleep(10)


def soak(minutes):
    """Three students, an upload and a shared scene every 3 s and a separation every 10 s, in small caches."""

    def measure(process, folder):
        disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        # A spooled request is a file without a name.
        disk += sum(each.position for each in process.open_files() if not os.path.exists(each.path))
        memory = process.memory_info().rss
        return f"{memory / 1e6:.0f} MB", f"{disk / 1e6:.1f} MB", process.num_threads(), process.num_fds()

    async def hold(server, folder):
        students = [Student(server.address) for _ in range(SOAK_STUDENTS)]
        pages = [Page(server.address), Page(server.address, experiment="separation"), *students]
        work = [_upload_and_share(pages[0]), _separate(pages[1]), *(each.attend() for each in students)]
        tasks, rows = [*map(asyncio.create_task, work)], []
        for row in range(1, SOAK_ROWS + 1):
            await asyncio.sleep(60 * minutes / SOAK_ROWS)
            statuses = sum((page.tally.statuses for page in pages), Counter())
            figures = measure(psutil.Process(server.process.pid), folder)
            rows.append([f"{minutes * row / SOAK_ROWS:g}", f"{statuses.total():,}", *figures])
        return rows, await send_home(tasks, pages)

    budgets = {f"{name}_megabytes": size for name, size in SOAK_BUDGETS.items()}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **budgets) as server:
        rows, errors = asyncio.run(hold(server.ready(), Path(folder)))
        print_table("Soak", ["Minute", "Requests", "Memory", "Disk", "Threads", "Open files"], rows)
        print(f"\n{errors} errors. The server's last summary:\n{server.log.splitlines()[-1]}")
