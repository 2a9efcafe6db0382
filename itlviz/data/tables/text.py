"""A text file's bytes as UTF-8, and quick looks at them."""

import math
import re
from collections.abc import Iterator
from typing import Any

import charset_normalizer
import numpy as np
from numpy.typing import NDArray

from itlviz.limits import InputError

NEWLINE, RETURN, QUOTE, SPACE = b'\n\r" '
BOM = "\ufeff".encode()
# Blocks that fit the processor's cache make NumPy faster than the methods of `bytes`.
BLOCK_BYTES = 1 << 18
# The first that fits is taken. Judging by more than one character mistakes units such as °C for garbage.
_DECODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252", "latin_1"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}
# Text may be padded with NULs, but has few other control codes, and no NUL at every other place.
_BINARY = re.compile(rb"(?s)(\0[^\0]){3}|^([^\1-\10\16-\31]*+.){3}")
_DOCUMENT = re.compile(
    rb'(?i)\s*(%PDF|\{\\rtf|(%.*+\s++)*+@relation\s|<(\?xml|!doctype|html)|(array\(|\[\s*)\[|(\[\s*)?\{\s*")'
)


def as_text(data: bytes) -> bytes:
    """UTF-8 whose lines end in LF or CRLF, the only text that polars takes."""
    match = charset_normalizer.from_bytes(data, **_DECODING)[0]  # Latin-1 fits any bytes.
    data = data if match.encoding == "utf_8" else str(match).encode()
    if is_other_format(data):
        raise InputError("This is not a table that can be read. Save it as CSV in UTF-8, as XLSX or as NPY.")
    if has_lone_returns(data):
        return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def is_other_format(text: bytes) -> bool:
    return bool(_BINARY.search(text[:1000]) or _DOCUMENT.match(text[:1000]))


def has_lone_returns(text: bytes) -> bool:
    return b"\r" in text and count(text, RETURN, unless_before=NEWLINE) > 0


def _whole_lines(text: bytes) -> Iterator[slice]:
    """Blocks that cover the text, and each end with a line."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
        yield slice(start, end)
        start = end


def codes_of(text: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(text, np.uint8)


def count(text: bytes, code: int, unless_before: int | None = None) -> int:
    codes, total = codes_of(text), 0
    for start in range(0, len(codes), BLOCK_BYTES):
        found = codes[start : start + BLOCK_BYTES] == code
        if unless_before is not None:
            following = codes[start + 1 : start + BLOCK_BYTES + 1]
            found[: len(following)] &= following != unless_before
        total += int(np.count_nonzero(found))
    return total


def count_lines(text: bytes) -> int:
    return count(text, NEWLINE) + (not text.endswith(b"\n"))


def first_lines(text: bytes, most: int) -> bytes:
    end = 0
    for _ in range(most):
        end = text.find(b"\n", end) + 1 or len(text)
    return text[:end]


def single_spaced(text: bytes) -> bytes:
    """One space between the words of a line, and none around them."""
    codes, blocks = codes_of(text), []
    for lines in _whole_lines(text):
        block = codes[lines]
        block = block[(block != SPACE) | np.append(block[1:] > SPACE, False)]
        blocks.append(block[(block != SPACE) | np.append(False, block[:-1] != NEWLINE)].tobytes())
    return b"".join(blocks)
