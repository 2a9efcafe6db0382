"""Long work, done beside the requests. A job lives only while some page keeps asking for it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from itlviz.limits import JOB_WORKERS
from itlviz.separation.progress import Progress

T = TypeVar("T")
WAIT_SECONDS = 0.25
PATIENCE_SECONDS = 2.0


class Pending(Exception):
    """The job is not done. The message says how far it is."""


@dataclass
class Job:
    future: Future[Any] = field(init=False)
    asked_at: float = field(default_factory=time.monotonic)
    status: str = "Waiting for other work to finish…"

    @property
    def abandoned(self) -> bool:
        return time.monotonic() - self.asked_at > PATIENCE_SECONDS

    def report(self, fraction: float, text: str) -> None:
        if self.abandoned:
            raise CancelledError
        self.status = f"{text}: {fraction:.0%}"

    def run(self, work: Callable[[Progress], T]) -> T:
        self.report(0, "Starting")
        return work(self.report)


class Jobs:
    """Cancelling is ceasing to ask. So a closed tab costs nothing, and nobody cancels another's job."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(JOB_WORKERS, "job", initializer=_give_way)
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def result(self, key: str, work: Callable[[Progress], T]) -> T:
        with self._lock:
            self._jobs = {
                name: job for name, job in self._jobs.items() if not (job.abandoned and job.future.done())
            }
            if (job := self._jobs.get(key)) is None:
                job = self._jobs[key] = Job()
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


def _give_way() -> None:
    """Frames come first. Only Linux gives each thread its own priority."""
    if sys.platform == "linux":
        os.nice(10)
