"""Simulated pages. They make the requests of `session.js` and `readouts.js`, and draw nothing."""

import asyncio
import gzip
import itertools
import json
import math
import random
import ssl
import struct
import time
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from itlviz.experiments import find_experiment

STEPS_PER_SECOND, LOOKAHEAD_SECONDS, MOVING_SECONDS, CHUNK = 40, 0.6, 0.1, 12
REPORT_EVERY_SECONDS, CROWDED_REPORT_EVERY_SECONDS, REPORT_QUIET_SECONDS = 2.0, 6.0, 0.25
# A student drags σ through this many values in half a second, and then watches for a while.
DRAG_CHANGES, DRAG_SECONDS, WATCH_SECONDS = 10, 0.5, (3, 7)
SEEDS = itertools.count(1)


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    slider_seconds: list[float] = field(default_factory=list)
    statuses: Counter = field(default_factory=Counter)
    bytes_down: int = 0
    bytes_up: int = 0
    steps_due: float = 0.0
    steps_played: float = 0.0
    longest_stall: float = 0.0


class Connection:
    """HTTP/1.1 by hand: a client library would take a large share of the cores being measured."""

    def __init__(self, address, certificate=None):
        self.url, self.streams = urlsplit(address), None
        self.context = certificate and ssl.create_default_context(cafile=certificate)

    async def post(self, path, body, tally):
        """Like the page, it tries again while the server is busy."""
        body = (
            body if isinstance(body, bytes | bytearray) else json.dumps(body, separators=(",", ":")).encode()
        )
        head = (
            f"POST {self.url.path}{path} HTTP/1.1\r\nHost: {self.url.netloc}\r\nAccept-Encoding: gzip\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        ).encode()
        while True:
            self.streams = self.streams or await asyncio.open_connection(
                self.url.hostname, self.url.port, ssl=self.context, limit=2**20
            )
            (reader, writer), started = self.streams, time.perf_counter()
            for part in _parts(head, body):
                writer.write(part)
                await writer.drain()
            top = await reader.readuntil(b"\r\n\r\n")
            first, *lines = top.decode().lower().strip().split("\r\n")
            status, headers = int(first.split()[1]), dict(line.split(": ", 1) for line in lines)
            content = await reader.readexactly(int(headers.get("content-length", 0)))
            tally.seconds.append(time.perf_counter() - started)
            tally.statuses[status] += 1
            tally.bytes_down += len(top) + len(content)
            tally.bytes_up += len(head) + len(body)
            if headers.get("connection") == "close":
                self.close()
            if status != 503:
                return status, gzip.decompress(content) if "content-encoding" in headers else content
            await asyncio.sleep(float(headers["retry-after"]) * (0.5 + random.random()))

    def close(self):
        if self.streams:
            self.streams[1].transport.abort()
        self.streams = None


def _parts(head, body, size=2**18):
    yield head + body[:size]
    yield from (memoryview(body)[at : at + size] for at in range(size, len(body), size))


def _header(packet, start=0):
    (length,) = struct.unpack_from("<I", packet, start)
    return json.loads(packet[start + 4 : start + 4 + length]), start + 4 + length


class Page:
    def __init__(self, address, certificate=None, experiment="particles", **settings):
        self.connections = [Connection(address, certificate) for _ in range(2)]
        self.experiment, self.tally = experiment, Tally()
        self.restart(**settings)

    def restart(self, **given):
        kind = find_experiment(self.experiment).settings_type
        self.given, self.settings = given, dict(kind.parse(given))
        self.shown = {
            name: self.settings[name] for name, it in kind.controls().items() if it.effect == "view"
        }
        self.edits, self.known, self.reached, self.halted = [], 0, -1, False
        self.drawn, self.crowded = [], False

    def run(self, step):
        return {"experiment": self.experiment, "settings": self.settings, "edits": self.edits, "step": step}

    def frames_request(self, step, count=1, **playing):
        view = {"centre": [0, 0], "zoom": 1, "selected": None}
        return {
            **self.run(step),
            "count": count,
            **playing,
            "shown": self.shown,
            "view": view,
            "known": self.known,
        }

    def report_request(self, step):
        return {
            "output": "report.children",
            "outputs": {"id": "report", "property": "children"},
            "inputs": [{"id": "snapshot", "property": "data", "value": json.dumps(self.run(step))}],
            "changedPropIds": ["snapshot.data"],
        }

    async def post(self, path, body, connection=0):
        status, content = await self.connections[connection].post(path, body, self.tally)
        if status >= 400:
            raise RuntimeError(f"{path} answered {status}: {content[:200]}")
        return content

    async def frames(self, step, count=1, **playing):
        reply = {"waiting": ""}
        while "waiting" in reply:
            packet = await self.post("/api/frames", self.frames_request(step, count, **playing))
            reply, arrays = _header(packet)
        frames = [_header(packet, arrays + frame["offset"])[0] for frame in reply["frames"]]
        self.drawn = [at for at in self.drawn if at < step] + [frame["step"] for frame in frames]
        self.reached, self.halted = self.drawn[-1], bool(frames[-1]["halt"])
        self.crowded = len(frames) <= self.reached - step
        self.known = max(self.known, self.reached + 1)

    async def report(self, step):
        await self.post("/_dash-update-component", self.report_request(step), connection=1)

    async def upload(self, content, route="tables"):
        return json.loads(await self.post(f"/api/{route}", content))["id"]

    def close(self):
        for connection in self.connections:
            connection.close()


class Student(Page):
    """Plays without a break and drags σ now and then. Once a run settles, starts a new one."""

    def __init__(self, address, certificate=None, n=1000):
        super().__init__(address, certificate, n=n, seed=next(SEEDS))
        self.random = random.Random(self.given["seed"])
        self.position, self.stalled, self.acted_at, self.ticked_at = 0.0, 0.0, -math.inf, time.monotonic()

    async def attend(self):
        await asyncio.sleep(self.random.random())
        await asyncio.gather(self._play(), self._ask_for_reports())

    async def _play(self):
        changes = self._changes()
        due, sigma = next(changes)
        while True:
            if self.reached < 0:
                await self.frames(0, 3, playing="now")
                self.position, self.ticked_at = 0.0, time.monotonic()
            now, step = self._tick(), int(self.position)
            still = now - self.acted_at
            moving = self.crowded and still < MOVING_SECONDS
            seconds = 0.02 if moving else min(LOOKAHEAD_SECONDS, MOVING_SECONDS + still)
            spare = self.reached - (step + math.ceil(STEPS_PER_SECOND * seconds))
            if now >= due and moving:
                await asyncio.sleep(MOVING_SECONDS - still)
            elif now >= due:
                while now >= due:  # Changes that waited for a reply share a request.
                    latest, (due, sigma) = sigma, next(changes)
                await self._move_slider(step, latest)
            elif self.halted and step >= self.reached:
                self.restart(**{**self.given, "seed": next(SEEDS)})
            elif step > self.reached:
                await self._fetch(step, 3, playing="now")
            elif not self.halted and spare <= 0:
                await self._fetch(
                    self.reached + 1, min(CHUNK, 2 * (self.reached + 1 - step) + 1), playing="ahead"
                )
            else:
                # The page looks at every screen refresh; these are the refreshes at which it could act.
                steps = self.reached - step if self.halted else spare if seconds == LOOKAHEAD_SECONDS else 0
                await asyncio.sleep(min(max(steps / STEPS_PER_SECOND, 1 / 60), due - now))

    async def _move_slider(self, step, sigma):
        earlier = [edit for edit in self.edits if edit["step"] < step]
        self.edits = [*earlier, {"kind": "change", "values": {"sigma": sigma}, "step": step}]
        self.acted_at, self.known = time.monotonic(), min(self.known, step)
        # The page goes on to the next frame of the old course while it waits.
        self.reached, self.halted = next((at for at in self.drawn if at > step), step), False
        await self._fetch(step, 3, playing="now")
        self.tally.slider_seconds.append(time.monotonic() - self.acted_at)

    async def _fetch(self, step, count, playing):
        in_hand = self.reached
        await self.frames(step, count, playing=playing)
        self._tick(in_hand)

    def _tick(self, limit=None):
        """Moves the playhead on as far as the frames in hand allowed, and notes how long it stood still."""
        now = time.monotonic()
        due = STEPS_PER_SECOND * (now - self.ticked_at)
        played = max(0, min(due, (self.reached if limit is None else limit) - self.position))
        if self.halted and limit is None:
            due = played
        self.position, self.ticked_at = self.position + played, now
        self.stalled = (0 if played else self.stalled) + (due - played) / STEPS_PER_SECOND
        self.tally.longest_stall = max(self.tally.longest_stall, self.stalled)
        self.tally.steps_due += due
        self.tally.steps_played += played
        return now

    def _changes(self):
        at, sigma = time.monotonic() + self.random.uniform(0, WATCH_SECONDS[0] + 2), self.settings["sigma"]
        while True:
            start, end = sigma, self.random.uniform(0.2, 0.6)
            for change in range(1, DRAG_CHANGES + 1):
                at, sigma = at + DRAG_SECONDS / DRAG_CHANGES, start * (end / start) ** (change / DRAG_CHANGES)
                yield at, round(sigma, 3)
            at += self.random.uniform(*WATCH_SECONDS)

    async def _ask_for_reports(self):
        await asyncio.sleep(self.random.uniform(0, REPORT_EVERY_SECONDS))
        while True:
            while time.monotonic() - self.acted_at < REPORT_QUIET_SECONDS or self.reached < 0:
                await asyncio.sleep(0.05)
            every = CROWDED_REPORT_EVERY_SECONDS if self.crowded else REPORT_EVERY_SECONDS
            await asyncio.gather(self.report(int(self.position)), asyncio.sleep(every))
