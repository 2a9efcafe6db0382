"""A Celery worker. It opens the run of a replica's request, and so comes to the same job code."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from typing import TypeVar

import redis
from celery.signals import worker_shutting_down
from flask import Flask

from itlviz.kernels import warm_up
from itlviz.limits import InputError
from itlviz.progress import Progress
from itlviz.web.backend import Backend, RunRequest, UploadGone, parse_request
from itlviz.web.cluster import queue
from itlviz.web.cluster.store import SharedStore
from itlviz.web.config import Config
from itlviz.web.jobs import progress_text

T = TypeVar("T")
logger = logging.getLogger("itlviz")
FAILURE_SECONDS = 30


class Done(Exception):
    """The job's result is stored, and the rest of the run is the replica's business."""


class Worker(Backend):
    def __init__(self, config: Config) -> None:
        server = Flask(__name__)
        # A worker holds nothing between jobs.
        super().__init__(server, config.model_copy(update={"upload_megabytes": 0, "result_megabytes": 0}))
        self._store = SharedStore(server, config)
        # The progress of each job that is running here and still wanted.
        self._progress: dict[str, str] = {}
        self._stopping = False

    def serve(self) -> None:
        """Until SIGTERM or Ctrl+C. Jobs that are then under way go to another worker."""
        warm_up()
        app = queue.celery_app(self.config, self._store)

        @app.task(name=queue.TASK, shared=False)
        def job(key: str, origin: str) -> None:
            self.take(key, origin)

        worker_shutting_down.connect(self._stop)
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        logger.info("The worker is ready, for %d jobs at a time.", self.config.job_workers)
        app.Worker(
            pool="threads",
            concurrency=self.config.job_workers,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def take(self, key: str, origin: str) -> None:
        flags = queue.Flags.of(self._store, key)
        if not self._store.attempt(partial(self._claim, key, flags)):
            return
        self._progress[key] = progress_text(0, "Starting")
        logger.info("A job started.")
        started = time.monotonic()
        ending = self._run(key, origin)
        logger.info("A job %s after %.1f s.", ending, time.monotonic() - started)
        self._progress.pop(key, None)
        self._store.attempt(lambda client: client.delete(flags.running))

    def job(self, key: str, work: Callable[[Progress], T], origin: str = "") -> T:
        def report(fraction: float, text: str) -> None:
            if self._stopping or key not in self._progress:
                raise CancelledError
            self._progress[key] = progress_text(fraction, text)

        result = work(report)
        if self._store.set(key, result, self.config.cache_seconds) and self._store.has(key):
            raise Done
        return result

    def _claim(self, key: str, flags: queue.Flags, client: redis.Redis) -> bool:
        needed = client.exists(flags.wanted) and not self._store.has(key) and not self._stopping
        claimed = needed and client.set(flags.running, "Starting", nx=True, ex=queue.LEASE_SECONDS)
        client.delete(flags.queued)
        return bool(claimed)

    def _run(self, key: str, origin: str) -> str:
        """Returns how it ended."""
        failure: object = queue.LEFT_TO_REPLICA
        try:
            self.open_run(parse_request(RunRequest, origin)).at(0)
        except Done:
            return "finished"
        except CancelledError:
            return "was cancelled"
        except UploadGone:
            pass  # The replica may still have the file.
        except InputError as error:
            failure = error
        except Exception:
            logger.exception("A job failed.")
        self._store.set(queue.failure_key(key), failure, FAILURE_SECONDS)
        return "was refused" if isinstance(failure, InputError) else f"was {failure}"

    def _beat(self) -> None:
        while not self._stopping:
            self._store.attempt(self._renew)
            time.sleep(queue.HEARTBEAT_SECONDS)

    def _renew(self, client: redis.Redis) -> None:
        for key, status in self._progress.copy().items():
            flags = queue.Flags.of(self._store, key)
            if client.exists(flags.wanted):
                client.set(flags.running, status, xx=True, ex=queue.LEASE_SECONDS)
            else:
                self._progress.pop(key, None)
        client.set(self._store.name(queue.WORKER_ALIVE), 1, ex=queue.LEASE_SECONDS)

    def _stop(self, **_: object) -> None:
        self._stopping = True
