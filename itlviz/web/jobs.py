"""Long work, done beside the requests. A job lives only while some page keeps asking for it."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from itlviz.progress import Progress
from itlviz.web.turns import Busy

T = TypeVar("T")
WAIT_SECONDS = 0.25
PATIENCE_SECONDS = 3.0
MOST_JOBS = 100
QUEUED = "Waiting for other work to finish…"


class Pending(Exception):
    """The job is not done. The message says how far it is."""


def progress_text(fraction: float, text: str) -> str:
    return f"{text}: {fraction:.0%}"


@dataclass
class Job:
    rest_after: Callable[[float], None]
    future: Future[Any] = field(init=False)
    asked_at: float = field(default_factory=time.monotonic)
    status: str = QUEUED
    working_since: float = math.inf

    @property
    def abandoned(self) -> bool:
        return time.monotonic() - self.asked_at > PATIENCE_SECONDS

    def report(self, fraction: float, text: str) -> None:
        self.rest_after(max(time.monotonic() - self.working_since, 0))
        self.working_since = time.monotonic()
        if self.abandoned:
            raise CancelledError
        self.status = progress_text(fraction, text)

    def run(self, work: Callable[[Progress], T]) -> T:
        self.report(0, "Starting")
        return work(self.report)


class Jobs:
    """Cancelling is ceasing to ask. So a closed tab costs nothing, and nobody cancels another's job."""

    def __init__(self, workers: int, rest_after: Callable[[float], None] = lambda _: None) -> None:
        self._rest_after = rest_after
        self._pool = ThreadPoolExecutor(workers, "job", initializer=lower_priority)
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start_aside(self, work: Callable[[], object]) -> None:
        """Work that nobody waits for. Threads that it starts inherit a job's low priority."""
        self._pool.submit(work)

    def under_way(self, key: str) -> bool:
        return (job := self._jobs.get(key)) is not None and not job.abandoned

    def stop(self) -> None:
        with self._lock:
            for job in self._jobs.values():
                job.asked_at = -math.inf

    def result(self, key: str, work: Callable[[Progress], T]) -> T:
        with self._lock:
            self._jobs = {
                name: job for name, job in self._jobs.items() if not (job.abandoned and job.future.done())
            }
            if (job := self._jobs.get(key)) is None:
                if len(self._jobs) >= MOST_JOBS:
                    raise Busy
                job = self._jobs[key] = Job(self._rest_after)
                job.future = self._pool.submit(job.run, work)
            job.asked_at = time.monotonic()
        if not wait([job.future], WAIT_SECONDS).done:
            raise Pending(job.status)
        with self._lock:
            self._jobs.pop(key, None)
        try:
            return job.future.result()
        except CancelledError:
            raise Pending("Starting again…") from None


def lower_priority() -> None:
    """Frames come first. Only Linux gives each thread its own priority."""
    if sys.platform == "linux":
        os.nice(10)
