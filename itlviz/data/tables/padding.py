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
    text = text.replace(b"\t", b"  ") if b"\t" in text else text
    text = text.replace(b"  ", b"\t\t") if in_phrases else text
    kept = np.empty(len(text), np.uint8)
    return kept[: _squeeze(np.frombuffer(text, np.uint8), kept)].tobytes()


@kernel
def _squeeze(codes: NDArray[np.uint8], kept: NDArray[np.uint8]) -> int:
    """Keeps only the blanks that follow a word, without a branch for the processor to mispredict."""
    count = after_word = np.uint64(0)
    for code in codes:
        kept[count] = code
        count += np.uint64((code != _SPACE) & (code != _TAB)) | after_word
        after_word = np.uint64(code > _SPACE)
    return int(count)
