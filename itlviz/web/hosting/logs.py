"""The log, and what a user sees of a fault. A request is logged by its route, never its address or body."""

import logging
import os
import re
import secrets
import threading
import time
from collections import Counter

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException

from itlviz.web.cache import Shelves
from itlviz.web.config import PREFIX, Config, variable

logger = logging.getLogger("itlviz")
SUMMARY_SECONDS = 60
SLOW_SECONDS = 5.0


class _WithoutIds(logging.Formatter):
    """An id opens its upload or scene to whoever reads it, and an exception's text may hold one."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"\b[0-9a-f]{20,}\b", "<id>", super().format(record))


def start_log(config: Config) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutIds("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logger.setLevel(config.log_level.upper())
    # Every page load queues a few requests; that is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    known = {variable(field) for field in Config.model_fields}
    for name in os.environ:
        if name.startswith(PREFIX) and name not in known and not name.startswith(f"{PREFIX}TEST_"):
            logger.warning("%s is not a setting, and is ignored. docs/deployment.md lists them.", name)


def log_requests(server: Flask, shelves: Shelves) -> None:
    summary = _Summary(shelves)

    @server.before_request
    def start() -> None:
        g.started = time.monotonic()

    @server.after_request
    def finish(response: Response) -> Response:
        seconds = time.monotonic() - g.started
        level = logging.INFO if seconds > SLOW_SECONDS else logging.DEBUG
        logger.log(level, "%s %d in %.0f ms", _route(), response.status_code, 1000 * seconds)
        if request.path != "/healthz":
            summary.add(response, seconds)
        return response

    @server.errorhandler(Exception)
    def fault(error: Exception) -> tuple[Response, int] | HTTPException:
        if isinstance(error, HTTPException):
            return error
        reference = secrets.token_hex(3)
        logger.error("Fault %s in %s", reference, _route(), exc_info=error)
        message = f"The server could not do that (fault {reference}). Your work is safe: try Undo or Reset."
        return jsonify(message=message, setting=None), 500


def _route() -> str:
    return f"{request.method} {request.url_rule or 'an unknown route'}"


class _Summary:
    """A playing class makes hundreds of requests a second, so they get one line a minute."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._lock = threading.Lock()
        self._restart()

    def add(self, response: Response, seconds: float) -> None:
        with self._lock:
            self._statuses[response.status_code] += 1
            self._times.append(seconds)
            self._bytes += response.content_length or 0
            if (elapsed := time.monotonic() - self._since) < SUMMARY_SECONDS:
                return
            logger.info(
                "%d requests in %.0f s (%s); 95%% within %.0f ms; %.1f MB sent; %.0f MB cached",
                len(self._times),
                elapsed,
                ", ".join(f"{status}: {count}" for status, count in sorted(self._statuses.items())),
                1000 * sorted(self._times)[int(0.95 * len(self._times))],
                self._bytes / 1e6,
                self._shelves.bytes_used / 1e6,
            )
            self._restart()

    def _restart(self) -> None:
        self._since, self._bytes = time.monotonic(), 0
        self._statuses: Counter[int] = Counter()
        self._times: list[float] = []
