"""The server's cache: keyed by content, bounded in bytes, and computing simultaneous misses once."""

import dataclasses
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import TTLCache
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.base import BaseCache

from itlviz.limits import CACHE_BYTES, CACHE_HOURS

T = TypeVar("T")
ENTRY_OVERHEAD = 2048


def size_in_bytes(value: Any, seen: set[int] | None = None) -> int:
    """The arrays and bytes that `value` keeps alive. What entries share is counted in each."""
    if seen is None:
        return ENTRY_OVERHEAD + size_in_bytes(value, set())
    if isinstance(value, int | float | str) or id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return size_in_bytes(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, bytes):
        return len(value)
    if dataclasses.is_dataclass(value):
        value = vars(value)
    parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple | list) else ()
    return sum(size_in_bytes(part, seen) for part in parts)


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

    def __init__(self, server: Flask, sizes: Mapping[str, int] = CACHE_BYTES) -> None:
        def shelf(name: str) -> Any:
            config = {
                "CACHE_TYPE": f"{__name__}.BoundedMemory",
                "CACHE_BYTES": sizes.get(name, 0),
                "CACHE_DEFAULT_TIMEOUT": CACHE_HOURS * 3600,
            }
            cache = Cache(server, with_jinja2_ext=False, config=config)
            return server.extensions["cache"][cache]

        self.recent, self.checkpoints, self.uploads, self.results = map(shelf, CACHE_BYTES)
        self._computing: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: str) -> Any:
        value = self.recent.get(key)
        return self.checkpoints.get(key) if value is None else value

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T:
        shelf = self.checkpoints if checkpoint else self.recent
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        with turn:
            value = shelf.get(key)
            if value is None:
                value = compute()
                shelf.set(key, value)
            return value
