"""Which separator a text uses, judged on a sample of its lines."""

import re
from statistics import multimode

from itlviz.data.tables.cells import DecimalMark, marks_of, quote, shape_of, tidy
from itlviz.data.tables.grid import SAMPLE_ROWS
from itlviz.data.tables.text import first_lines
from itlviz.limits import InputError

QUOTED = '"[^"]*"'
# Padded text has no separator, only a pattern that its cells follow.
WORDS = rf"{QUOTED}|^# +[^ \t]+|[^ \t]+"
PHRASES = rf"{QUOTED}|[^ \t]+(?: [^ \t]+)*"
WHOLE_LINE = r"[^ \t].*"
SEPARATORS = ("\t", ";", "|", ",")

_SAMPLE_CELLS = 2_000
_SAMPLE_BYTES = 200_000
_DECIDING_LINES = 60


def choose_separator(text: bytes, decimal: DecimalMark) -> str:
    """One of `SEPARATORS`, or for padded text the pattern of a cell."""
    lines = _sample_lines(text)
    if declared := re.match(r'"?sep=([\t;|,])', lines[0], re.IGNORECASE):
        return declared[1]
    # Quoted text says nothing about the separator, but a quoted number is still a value.
    lines = [re.sub(QUOTED, lambda cell: "0.0" if marks_of(cell[0][1:-1]) else "a", line) for line in lines]
    filled = [line for line in lines if _is_filled(line)] or lines
    data = [line for line in filled if re.search("[0-9]", line)] or filled
    # The last lines are the furthest from titles and export details.
    data = data[len(data) // 3 :]
    data = data[:: 1 + sum(map(len, data)) // (8 * _SAMPLE_CELLS)]

    usual = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in data) >= len(data)]
    if "\t" in usual and _tabs_only_align(data):
        usual.remove("\t")
    if usual == [","] and not _commas_separate(lines, data, decimal):
        usual = []
    if len(usual) == 1:
        return usual[0]
    if usual:
        some = data[:: 1 + len(data) // _DECIDING_LINES]
        return max(usual, key=lambda mark: _digits_in_values([line.split(mark) for line in some]))
    return _choose_pattern(filled, data)


def _sample_lines(text: bytes) -> list[str]:
    head = first_lines(text[:_SAMPLE_BYTES], SAMPLE_ROWS)
    lines = head.decode("utf-8-sig", errors="ignore").replace("\r", "").split("\n")
    return lines[:-1] if len(head) == _SAMPLE_BYTES and len(lines) > 2 else lines


def _is_filled(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("# ")


def _digits_in_values(rows: list[list[str]]) -> int:
    """How much of the sample a way of splitting explains; a wrong one leaves cells like "5;2"."""
    cells = (tidy(cell) for row in rows for cell in row[:_SAMPLE_CELLS])
    return sum(sum(map(str.isdigit, cell)) for cell in cells if shape_of(cell) in ("number", "date"))


def _most_common(counts: list[int]) -> int:
    return max(multimode(counts))


def _tabs_only_align(data: list[str]) -> bool:
    """Whether rows have the same number of cells, but not of tabs between them."""
    cells = {len(re.findall(r"[^\t]+", line)) for line in data}
    return len(cells) == 1 and len({line.count("\t") for line in data}) > 1


def _commas_separate(lines: list[str], data: list[str], decimal: DecimalMark) -> bool:
    """Whether commas stand between cells, rather than inside numbers such as 12,5."""
    commas = _most_common([line.count(",") for line in data if "," in line])
    typical = [line for line in lines if line.count(",") == commas]
    if _is_list(typical[0]):
        return True
    listing = list(map(_is_list, typical[:50]))
    first = lines.index(typical[0])
    # A header without commas, or a whole number, shows that there is one column. A title set apart does not.
    block = [line for line in lines[max(first - 1, 0) :] if _is_filled(line)]
    regular = all(line.count(",") == commas for line in block)
    # One mistyped number among lines like 12,5 does not make a second column, but a header does.
    if 2 * sum(listing) > len(listing) or (regular and any(listing)):
        return True
    if not regular or len(typical[0].split()) > 1:
        return False
    if decimal == "auto":
        raise InputError(
            f"Line {first + 1} holds {quote(typical[0].strip())}, which could be one "
            "number or several. Set the decimal mark to comma for one column, or to point to split "
            "at the commas.",
            setting="decimal",
        )
    return decimal == "point"


def _is_list(line: str) -> bool:
    return any("," in word and not marks_of(word) for word in line.split())


def _choose_pattern(filled: list[str], data: list[str]) -> str:
    """Split at every space, unless wider gaps show that names or labels have spaces inside."""
    if _most_common([len(re.findall(WORDS, line)) for line in data]) == 1:
        return WHOLE_LINE

    def merit(pattern: str) -> tuple[int, int]:
        rows = [re.findall(pattern, line) for line in data]
        width = _most_common([len(row) for row in rows])
        regular = sum(len(re.findall(pattern, line)) == width for line in filled)
        return _digits_in_values([row for row in rows if len(row) == width]), regular

    return max((WORDS, PHRASES), key=merit)
