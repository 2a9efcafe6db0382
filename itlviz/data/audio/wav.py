"""WAV, the one format that every browser and editor reads: writing it, and finding its true length."""

import io
import re
import struct
import wave
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from itlviz.progress import chunks
from itlviz.separation.recording import Samples

_LOUDEST = 32766 / 32768
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_TAGS = re.compile(rb"LIST|id3 |ID3 |cue |iXML")
_MOST_CHUNKS, _LONGEST_TAGS = 1000, 2**16


class Extent(NamedTuple):
    """Where a WAV's samples lie, in bytes."""

    start: int
    stated: int
    size: int
    samples: int
    """Over all channels. A compressed WAV holds more."""


def encode_wav(samples: Samples, rate: float) -> bytes:
    """16-bit WAV from (N,) or (N, channels) floats. What would clip is turned down as a whole."""
    peak = max(float(samples.max(initial=0)), -float(samples.min(initial=0)))
    gain = 32768 * min(1, _LOUDEST / (peak or 1))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams(
            (1 if samples.ndim == 1 else samples.shape[1], 2, max(round(rate), 1), 0, "NONE", "")
        )
        for rows in chunks(len(samples)):
            writer.writeframes(np.rint(samples[rows] * gain).astype(np.int16).tobytes())
    return file.getvalue()


def find_samples(data: bytes) -> Extent | None:
    """None unless this is a WAV. A recorder that was cut off leaves a header that understates the size."""
    if data[:4] not in (b"RIFF", b"RF64") or data[8:12] != b"WAVE":
        return None
    found = {name: (start, size) for name, start, size in islice(_chunks(data, 12), _MOST_CHUNKS)}
    if not found.keys() >= {b"fmt ", b"data"} or found[b"fmt "][0] + 14 > len(data):
        return None
    channels, block = struct.unpack_from("<2xH8xH", data, found[b"fmt "][0])
    start, stated = found[b"data"]
    stop = min(start + stated, len(data))
    if not _ends_the_sound(data, stop):
        tags = (tag.start() for tag in _TAGS.finditer(data, max(stop, len(data) - _LONGEST_TAGS)))
        stop = next((place for place in tags if _ends_the_sound(data, place)), len(data))
    return Extent(start, stated, stop - start, (stop - start) // max(block, 1) * channels)


def with_true_size(data: bytes, extent: Extent) -> bytes:
    return b"".join(
        [data[: extent.start - 4], struct.pack("<I", extent.size), memoryview(data)[extent.start :]]
    )


def _chunks(data: bytes, place: int) -> Iterator[tuple[bytes, int, int]]:
    """Each one's name, start and size, up to that of the samples."""
    name = b""
    while name != b"data" and place + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, place)
        yield name, place + 8, size
        place += 8 + size + size % 2


def _ends_the_sound(data: bytes, place: int) -> bool:
    """Whether what follows is a chunk, a tag or padding. Not every writer pads an odd size."""
    return data.count(0, place) == len(data) - place or any(
        data.startswith((b"ID3", b"TAG", b"APETAGEX"), start)
        or any(
            _CHUNK_NAME.match(name) and body + size <= len(data) + _LONGEST_TAGS
            for name, body, size in islice(_chunks(data, start), 1)
        )
        for start in (place, place + place % 2)
    )
