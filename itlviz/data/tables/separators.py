"""Suggest: which separator a text uses."""

import re
from statistics import multimode

from itlviz.data.table_options import Options, Question
from itlviz.data.tables.cells import marks_of, quote, shape_of, tidy
from itlviz.data.tables.grid import SAMPLE_ROWS

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
_PADDED = {"spaces": r"^# +[^ \t]+|[^ \t]+", "gaps": r"[^ \t]+(?: [^ \t]+)*"}
_SAMPLE_CHARACTERS = 2_500


def suggest_separator(head: str, is_cut: bool, given: Options) -> str:
    if declared := re.match(r'(?i)"?sep=([\t;|,])', head):
        return next(name for name, mark in SEPARATORS.items() if mark == declared[1])
    lines = head.replace("\r", "").split("\n", SAMPLE_ROWS)
    lines = lines[: -1 if is_cut and len(lines) > 2 else None][:SAMPLE_ROWS]
    # Quoted text says nothing about the separator, but a quoted number is still a value.
    lines = [re.sub('"[^"]*"', "a", re.sub(r'"[-+]?[0-9][0-9.,eE+-]*"', "0.0", line)) for line in lines]
    filled = [line for line in lines if _is_filled(line)] or lines
    data = [line for line in filled if re.search("[0-9]", line)] or filled
    data = data[len(data) // 3 :]  # The last lines are the furthest from titles and export details.
    data = data[:: 1 + sum(map(len, data)) // _SAMPLE_CHARACTERS]
    usual = [name for name, mark in SEPARATORS.items() if 2 * sum(mark in line for line in data) >= len(data)]
    # Tabs only align where rows have the same number of cells, but not of tabs between them.
    if (
        len({len(re.findall("[^\t]+", line)) for line in data})
        == 1
        < len({line.count("\t") for line in data})
    ):
        usual = [name for name in usual if name != "tab"]
    if usual[1:]:
        return max(usual, key=lambda name: _digits_in_values([line.split(SEPARATORS[name]) for line in data]))
    if usual and (usual != ["comma"] or _commas_separate(lines, data, given)):
        return usual[0]
    if max(multimode(len(re.findall(_PADDED["spaces"], line)) for line in data)) <= 1:
        return "none"

    def merit(name: str) -> tuple[int, int]:
        rows = [re.findall(_PADDED[name], line) for line in data]
        width = max(multimode(map(len, rows)))
        regular = sum(len(re.findall(_PADDED[name], line)) == width for line in filled)
        return _digits_in_values([row for row in rows if len(row) == width]), regular

    return max(_PADDED, key=merit)


def _is_filled(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("# ")


def _digits_in_values(rows: list[list[str]]) -> int:
    """How much of the sample a way of splitting explains; a wrong one leaves cells like "5;2"."""
    cells = (tidy(cell) for row in rows for cell in row[:500])
    return sum(sum(map(str.isdigit, cell)) for cell in cells if shape_of(cell) in ("number", "date"))


def _commas_separate(lines: list[str], data: list[str], given: Options) -> bool:
    """Whether commas stand between cells, rather than inside numbers such as 12,5."""
    commas = max(multimode(line.count(",") for line in data if "," in line))
    typical = [line for line in lines if line.count(",") == commas]
    lists = [any("," in word and not marks_of(word) for word in line.split()) for line in typical[:50]]
    first = lines.index(typical[0])
    # A header without commas, or a whole number, shows that there is one column. A title set apart does not.
    regular = all(line.count(",") == commas for line in lines[max(first - 1, 0) :] if _is_filled(line))
    # One mistyped number among lines like 12,5 does not make a second column, but a header does.
    if lists[0] or 2 * sum(lists) > len(lists) or (regular and any(lists)):
        return True
    if not regular or len(typical[0].split()) > 1:
        return False
    if given.decimal:
        return given.decimal == "point"
    cause = f"Line {first + 1} holds {quote(typical[0].strip())}, which could be one number or several."
    answers = {"One, with a decimal comma": {"decimal": "comma"}, "Split at the commas": {"decimal": "point"}}
    raise Question.of(cause, given, answers)
