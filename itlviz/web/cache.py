"""The server's cache: keyed by content, bounded in bytes, and computing simultaneous misses once."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import numpy as np
from cachetools import TTLCache
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.base import BaseCache

from itlviz.data.tables import Table
from itlviz.web.config import Config
from itlviz.web.turns import Turns

T = TypeVar("T")
ENTRY_OVERHEAD = 2048
# A ranking is tens of thousands of small objects, and no arrays.
FIELD_BYTES = 50


def size_in_bytes(value: Any) -> int:
    """The arrays, tables, bytes and text that `value` keeps alive. What entries share is counted in each."""
    size, seen, waiting = ENTRY_OVERHEAD, set(), [value]
    while waiting:
        part = waiting.pop()
        if type(part) is float or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, np.ndarray):
            if isinstance(part.base, np.ndarray):
                waiting.append(part.base)
            else:
                size += part.nbytes
        elif isinstance(part, Table):
            size += part.nbytes
        elif isinstance(part, (bytes, str)):
            size += len(part)
        elif isinstance(part, (tuple, list)):
            waiting += part
        elif hasattr(part, "__dataclass_fields__"):
            size += FIELD_BYTES * len(vars(part))
            waiting += vars(part).values()
        elif isinstance(part, dict):
            waiting += part.values()
    return size


class BoundedMemory(BaseCache):
    """A Flask-Caching backend that drops the least recently used entries past `CACHE_BYTES`.

    It keeps the objects themselves, which are immutable, so a hit copies and unpickles nothing.
    """

    def __init__(self, most_bytes: int, seconds: int) -> None:
        super().__init__(default_timeout=seconds)
        self._entries: TTLCache[str, Any] = TTLCache(most_bytes, seconds, getsizeof=size_in_bytes)
        self._lock = threading.Lock()

    @classmethod
    def factory(
        cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]
    ) -> BaseCache:
        return cls(config["CACHE_BYTES"], config["CACHE_DEFAULT_TIMEOUT"])

    @property
    def bytes_used(self) -> float:
        return self._entries.currsize

    def get(self, key: str) -> Any:
        with self._lock:
            return self._entries.get(key)

    def set(self, key: str, value: Any, timeout: Any = None) -> bool:
        with self._lock:
            try:
                self._entries[key] = value
            except ValueError:  # Larger than the whole cache.
                return False
        return True

    def delete(self, key: str) -> bool:
        with self._lock:
            return self._entries.pop(key, None) is not None


class Shelves:
    """Separate caches, so that a flood of frames evicts no checkpoint, upload or long job's result."""

    def __init__(self, server: Flask, config: Config, turns: Turns) -> None:
        def shelf(megabytes: int) -> Any:
            settings = {
                "CACHE_TYPE": f"{__name__}.BoundedMemory",
                "CACHE_BYTES": megabytes * 10**6,
                "CACHE_DEFAULT_TIMEOUT": config.cache_seconds,
            }
            cache = Cache(server, with_jinja2_ext=False, config=settings)
            return server.extensions["cache"][cache]

        self.recent = shelf(config.recent_megabytes)
        self.checkpoints = shelf(config.checkpoint_megabytes)
        self.uploads = shelf(config.upload_megabytes)
        self.results = shelf(config.result_megabytes)
        self._turns = turns
        self._computing: dict[str, Future[Any]] = {}

    @property
    def bytes_used(self) -> float:
        return sum(each.bytes_used for each in (self.recent, self.checkpoints, self.uploads, self.results))

    def get(self, key: str) -> Any:
        value = self.recent.get(key)
        return self.checkpoints.get(key) if value is None else value

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T:
        return self.once(self.checkpoints if checkpoint else self.recent, key, compute)

    def once(self, shelf: BaseCache, key: str, compute: Callable[[], T]) -> T:
        def fill() -> T:
            if (value := shelf.get(key)) is None:
                shelf.set(key, value := compute())
            return value

        self._turns.give_way()
        return self.together(key, fill)

    def together(self, key: str, compute: Callable[[], T]) -> T:
        """Those who ask at the same time share one computation, and its failure too."""
        mine: Future[T] = Future()
        if (earlier := self._computing.setdefault(key, mine)) is not mine:
            with self._turns.aside():
                return earlier.result()
        try:
            mine.set_result(value := compute())
            return value
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            del self._computing[key]
            # A failure's traceback holds this frame, and the cycle would keep its arrays alive.
            del mine, earlier
