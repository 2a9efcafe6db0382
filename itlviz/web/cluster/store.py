"""Flask-Caching's Redis store, signed and versioned. Whatever goes wrong with it is a miss.

Values are pickles. One is unpickled only if its HMAC shows that a holder of `ITLVIZ_SECRET` wrote it, under
that very key and with this very code. No client's bytes are ever signed as a pickle.
"""

import hashlib
import hmac
import logging
import math
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import redis
from flask import Flask
from flask_caching import Cache
from redis.backoff import NoBackoff
from redis.retry import Retry

import itlviz
from itlviz.limits import InputError
from itlviz.web.config import Config

T = TypeVar("T")
logger = logging.getLogger("itlviz")

# Redis takes at most 512 MB in one value, and serves nobody else while it reads one.
PIECE_BYTES = 8 * 2**20
SIGNATURE_BYTES, COUNT_BYTES = 32, 2
TIMEOUT_SECONDS = 2.0
# After Redis fails to answer, requests do without it for this long instead of each waiting in turn.
REST_SECONDS = 3.0
COMPLAINT_SECONDS = 60
_FIRST_PRESENT = "for i, key in ipairs(KEYS) do if redis.call('EXISTS', key) == 1 then return i end end"


@cache
def code_version() -> str:
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, ("numpy", "pydantic"))]).encode())
    for source in sorted(Path(itlviz.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _Verbatim:
    """Replaces Flask-Caching's serialiser, which would unpickle whatever it found."""

    @staticmethod
    def dumps(value: T) -> T:
        return value

    loads = dumps


class SharedStore:
    def __init__(self, server: Flask, config: Config) -> None:
        try:
            self._client = redis.Redis.from_url(
                config.redis_url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            )
        except ValueError:
            raise InputError("ITLVIZ_REDIS_URL cannot be used: write it as redis://host:6379/0.") from None
        settings = {"CACHE_TYPE": "RedisCache", "CACHE_REDIS_HOST": self._client, "CACHE_KEY_PREFIX": ""}
        cache = Cache(server, with_jinja2_ext=False, config=settings)
        self._cache = server.extensions["cache"][cache]
        self._cache.serializer = _Verbatim
        self._secret = config.secret.get_secret_value().encode()
        # Servers with other code or another secret could not read these entries, so they get their own.
        self.namespace = f"itlviz-{hmac.digest(self._secret, code_version().encode(), 'sha256').hex()[:16]}"
        self._rests_until = self._complained_at = -math.inf

    def name(self, key: str) -> str:
        """A digest, because keys hold the ids of uploads."""
        return f"{self.namespace}:{hashlib.blake2b(key.encode(), digest_size=20).hexdigest()}"

    def attempt(self, commands: Callable[[redis.Redis], T]) -> T | None:
        """None if Redis is away, full or read-only."""
        if time.monotonic() < self._rests_until:
            return None
        try:
            return commands(self._client)
        except redis.RedisError as error:
            if not isinstance(error, redis.ResponseError):
                self._rests_until = time.monotonic() + REST_SECONDS
            self._complain(f"Redis failed, so this process does without it: {str(error)[-200:]}")
            return None

    def get(self, key: str) -> Any:
        name = self.name(key)
        if not (head := self.attempt(lambda _: self._cache.get(name))):
            return None
        signature, content = head[:SIGNATURE_BYTES], bytearray(head[SIGNATURE_BYTES + COUNT_BYTES :])
        for index in range(1, int.from_bytes(head[SIGNATURE_BYTES : SIGNATURE_BYTES + COUNT_BYTES])):
            if not (piece := self.attempt(lambda _: self._cache.get(f"{name}:{index}"))):  # noqa: B023
                break
            content += piece
        if hmac.compare_digest(signature, self._signature(name, content)):
            return pickle.loads(content)
        self._complain("An entry in Redis was damaged or partly evicted, and is made again.")
        self.attempt(lambda _: self._cache.delete(name))
        return None

    def first(self, keys: Sequence[str]) -> tuple[str, Any] | None:
        place: Any = self.attempt(
            lambda client: client.eval(_FIRST_PRESENT, len(keys), *map(self.name, keys))
        )
        value = self.get(keys[place - 1]) if place else None
        return None if value is None else (keys[place - 1], value)

    def set(self, key: str, value: Any, seconds: int) -> bool:
        """Whether all of it is there afterwards: a full Redis evicts one piece to take the next."""

        def write(client: redis.Redis) -> bool:
            name, content = self.name(key), memoryview(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
            first, *rest = (content[at : at + PIECE_BYTES] for at in range(0, len(content), PIECE_BYTES))
            pieces: dict[str, bytes | memoryview] = {
                f"{name}:{index}": piece for index, piece in enumerate(rest, 1)
            }
            pieces[name] = self._signature(name, content) + (1 + len(rest)).to_bytes(COUNT_BYTES) + first
            for place, piece in pieces.items():
                self._cache.set(place, piece, seconds)
            return not rest or client.exists(*pieces) == len(pieces)

        try:
            return bool(self.attempt(write))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            logger.debug("A value cannot be shared, so each replica computes it: %s", error)
            return False

    def has(self, key: str) -> bool:
        return bool(self.attempt(lambda _: self._cache.has(self.name(key))))

    def _signature(self, name: str, content: bytearray | memoryview) -> bytes:
        signer = hmac.new(self._secret, name.encode(), "sha256")
        signer.update(content)
        return signer.digest()

    def _complain(self, message: str) -> None:
        if time.monotonic() - self._complained_at > COMPLAINT_SECONDS:
            self._complained_at = time.monotonic()
            logger.warning(message)
