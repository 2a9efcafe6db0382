"""A replica's side of the cluster: sharing values, and asking workers for long jobs."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import redis
from flask import Flask
from kombu.exceptions import OperationalError

from itlviz.limits import InputError
from itlviz.web.cache import size_in_bytes
from itlviz.web.cluster import Cluster
from itlviz.web.cluster.queue import TASK, WORKER_ALIVE, Flags, celery_app, failure_key
from itlviz.web.cluster.store import SharedStore
from itlviz.web.config import Config
from itlviz.web.jobs import MOST_JOBS, PATIENCE_SECONDS, QUEUED, WAIT_SECONDS, Pending
from itlviz.web.turns import Busy

# Steps pour in, and would crowd uploads out of Redis if they stayed.
HAND_OVER_SECONDS, LASTING_SECONDS = 10, 300
# Roughly what sending a value costs. A step that took less to compute is not sent.
SENDING_SECONDS, SENDING_BYTES_PER_SECOND = 5e-4, 1e9
# A message that no worker has taken by then may be lost, and is sent again.
RESEND_SECONDS = 15


class RedisCluster(Cluster):
    def __init__(self, server: Flask, config: Config) -> None:
        self.store = SharedStore(server, config)
        self._celery = celery_app(config, self.store)
        self._seconds = config.cache_seconds

    def get(self, key: str) -> Any:
        return self.store.get(key)

    def first(self, keys: Sequence[str]) -> tuple[str, Any] | None:
        return self.store.first(keys)

    def keep(self, key: str, value: Any, *, replace: bool = False) -> None:
        if replace or not self.store.has(key):
            self.store.set(key, value, self._seconds)

    def hand_over(self, key: str, value: Any, seconds_computing: float, *, lasting: bool) -> None:
        if seconds_computing > SENDING_SECONDS + size_in_bytes(value) / SENDING_BYTES_PER_SECOND:
            self.store.set(key, value, LASTING_SECONDS if lasting else HAND_OVER_SECONDS)

    def job(self, key: str, origin: str) -> tuple[Any] | None:
        if (result := self.store.get(key)) is not None:
            return (result,)
        if isinstance(failure := self.store.get(failure_key(key)), InputError):
            raise failure
        if failure or not (status := self.store.attempt(partial(self._ask, key, origin))):
            return None
        time.sleep(WAIT_SECONDS)
        raise Pending(status)

    def health(self) -> dict[str, str]:
        workers = self.store.attempt(lambda client: client.exists(self.store.name(WORKER_ALIVE)))
        return {"redis": "away" if workers is None else "ok", "workers": "ok" if workers else "none"}

    def _ask(self, key: str, origin: str, client: redis.Redis) -> str | None:
        """How far the job is, or None if there is no worker to do it."""
        flags = Flags.of(self.store, key)
        client.set(flags.wanted, 1, px=round(1000 * PATIENCE_SECONDS))
        status: Any = client.get(flags.running)
        if status:
            return status.decode(errors="replace")
        if not client.exists(self.store.name(WORKER_ALIVE)):
            return None
        if client.exists(flags.queued):
            return QUEUED
        waiting: Any = client.llen(self.store.namespace)
        if waiting >= 10 * MOST_JOBS:
            raise Busy
        if client.set(flags.queued, 1, nx=True, ex=RESEND_SECONDS):
            try:
                self._celery.send_task(TASK, [key, origin], argsrepr="…")
            except OperationalError as error:
                raise redis.ConnectionError(str(error)) from error
        return QUEUED
