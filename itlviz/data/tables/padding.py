"""Read: padded text as text with one separator, which is all that polars takes."""

import re

import numpy as np
from numpy.typing import NDArray

from itlviz.kernels.compiler import kernel

_SPACE, _TAB = b" \t"


def without_padding(text: bytes, in_phrases: bool) -> bytes:
    """One space after each word or, `in_phrases`, one tab after each run of words with single spaces."""
    # The mark of a comment, or of a header as NumPy writes it, is no cell of its own.
    text = re.sub(rb"(?m)^# +", "#\xa0".encode(), text) if b"#" in text else text
    kept = np.empty(len(text), np.uint8)
    return kept[: _squeeze(np.frombuffer(text, np.uint8), in_phrases, kept)].tobytes()


@kernel
def _squeeze(codes: NDArray[np.uint8], in_phrases: bool, kept: NDArray[np.uint8]) -> int:
    count, after_word = np.uint64(0), False
    for index in range(len(codes)):
        code = codes[index]
        is_blank = (code == _SPACE) | (code == _TAB)
        kept[count] = _SPACE if is_blank else code
        if in_phrases and is_blank and (code == _TAB or codes[min(index + 1, len(codes) - 1)] <= _SPACE):
            kept[count] = _TAB
        count += np.uint64(after_word | (not is_blank))
        after_word = code > _SPACE
    return int(count)
