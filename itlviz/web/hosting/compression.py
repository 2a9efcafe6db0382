"""Gzip, the one encoding that browsers accept over plain HTTP too."""

import gzip
import threading

from cachetools import LRUCache, cached
from flask import Flask, Response, g, request

SMALLEST_BYTES, LARGEST_BYTES = 1_000, 8_000_000
TEXT = {"application/json", "application/javascript", "image/svg+xml"}
STATIC = ("/_dash-component-suites/", "/assets/")


def compress_replies(server: Flask) -> None:
    """Text is compressed, and so is the reply of a route that sets `g.compress`."""

    @server.after_request
    def compress(response: Response) -> Response:
        kind = response.mimetype or ""
        suits = g.get("compress") or kind.startswith("text/") or kind in TEXT
        if not suits or response.status_code != 200 or response.content_encoding:
            return response
        response.vary.add("Accept-Encoding")
        if (
            request.accept_encodings["gzip"]
            and SMALLEST_BYTES < (response.content_length or 0) < LARGEST_BYTES
        ):
            response.direct_passthrough = False
            content = response.get_data()
            response.set_data(
                _static(content) if request.path.startswith(STATIC) else gzip.compress(content, 1)
            )
            response.content_encoding = "gzip"
        return response


@cached(LRUCache(256), key=hash, condition=threading.Condition())
def _static(content: bytes) -> bytes:
    """Once for a whole class."""
    return gzip.compress(content, 6)
