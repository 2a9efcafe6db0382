"""A text file's bytes as blocks of UTF-8."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

import charset_normalizer
import numpy as np

from itlviz.limits import InputError

NEWLINE, RETURN, QUOTE = b'\n\r"'
_BLOCK_BYTES, _EDGE_BYTES, _SAMPLE_BYTES = 1 << 22, 1 << 19, 1 << 15
# The first that fits is taken. Judging by more than one character mistakes units such as °C for garbage.
_ENCODINGS: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252", "latin_1"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}
_WHOLE_CHARACTERS = re.compile(rb"(?s)(..){,%d}(.[\0-\x7f]|.?\Z)|" % _SAMPLE_BYTES)
_OTHER_FORMATS = {
    "an EDF or BDF recording": rb"(0 {7}|\xffBIOSEMI)[^\n]{160}(\d\d\.\d\d\.\d\d){2}",
    "a MAT file": rb"MATLAB \d\.\d MAT",
    "a Parquet file": rb"PAR1\x15",
    "an Arrow file": rb"ARROW1\0",
    "an HDF5 or netCDF file": rb"\x89HDF|CDF[\1\2\5]",
    "an XLS or protected workbook": rb"\xd0\xcf\x11\xe0",
    "an SPSS or Stata file": rb"\$FL[23]@|<stata_dta>",
    "an ARFF file": rb"(?i)\s*(%.*+\s++)*+@relation\s",
    "a document": rb"(?i)\s*(%PDF|\{\\rtf|<(\?xml|!doctype|html))",
    "JSON or a printed array": rb'\s*((array\(|\[\s*)\[|(\[\s*)?\{\s*")',
    # Text may be padded with NULs, but has few other control codes, and no NUL at every other place.
    "binary data": rb"(?s).*?(\0[^\0]){3}|([^\1-\10\16-\31]*+.){3}",
}


def as_text(data: bytes) -> bytes:
    return b"".join(text_blocks(data))


def text_blocks(data: bytes) -> Iterator[bytes]:
    """Whole rows of UTF-8 whose lines end in LF or CRLF, the only text that polars takes."""
    encoding, head = _encoding(data), data[:1000]
    head = head.decode(encoding, "ignore").encode() if encoding == "utf_16" else head
    for name, start in _OTHER_FORMATS.items():
        if re.match(start, head.removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"This is {name}, not a table that can be read. Save it as CSV, XLSX or NPY.")
    # The first and last blocks are short, as only there is every cell kept as text.
    middle = range(_EDGE_BYTES, len(data) - _EDGE_BYTES, _BLOCK_BYTES)
    edges = [3 * data.startswith(codecs.BOM_UTF8), *middle, *[middle.stop] * bool(middle), len(data)]
    pieces: Iterable[bytes] = (data[start:end] for start, end in pairwise(edges))
    if encoding != "utf_8":
        pieces = map(str.encode, codecs.iterdecode(pieces, encoding, "backslashreplace"))
    for block in _whole_rows(pieces):
        codes = np.frombuffer(block, np.uint8)
        if b"\r" in block and (
            codes[-1] == RETURN or ((codes[:-1] == RETURN) & (codes[1:] != NEWLINE)).any()
        ):
            block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block


def _encoding(data: bytes) -> str:
    """As suggested by the first part of the file that is not ASCII."""
    if data.isascii():
        return "utf_8"
    starts = range(0, len(data), _SAMPLE_BYTES)
    start = next(start for start in starts if not data[start : start + _SAMPLE_BYTES].isascii())
    sample = next(_WHOLE_CHARACTERS.finditer(data, start))[0]
    return charset_normalizer.from_bytes(sample, **_ENCODINGS)[0].encoding  # Latin-1 fits any bytes.


def _whole_rows(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held, quotes = [b""], 0
    for piece, following in pairwise(chain(pieces, [b""])):
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -2) + 1
        quotes += count(piece, QUOTE) if b'"' in piece else 0
        if following and end and (quotes - piece.count(b'"', end)) % 2 == 0:
            yield b"".join([*held, memoryview(piece)[:end]])
            held, piece = [], piece[end:]
        held.append(piece)
    if any(held):
        yield b"".join(held)


def count(text: bytes, code: int) -> int:
    """In parts that fit the processor's cache, this is several times as fast as `bytes.count`."""
    parts = np.array_split(np.frombuffer(text, np.uint8), 1 + len(text) // _EDGE_BYTES)
    return sum(int(np.count_nonzero(part == code)) for part in parts)
