"""Suggest: where the data starts, and which row above it names the columns."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from itlviz.data.tables.cells import Shape, quote, shape_of, tidy
from itlviz.data.tables.findings import Findings, and_more
from itlviz.data.tables.grid import Grid

_MOST_DETAILS, _MOST_HEADER_ROWS, _LEAST_ROWS = 30, 3, 5
_SLIP = re.compile(r"[-+<>~≈]? ?[0-9.,]*[0-9](\S{1,2}[0-9][0-9.,]*|[^\w\s]*)")  # as in 17O.2 or <0.5
_UNIT = re.compile(
    r"[(\[{].*[)\]}]|[-–%°1]|°.|(?i:units?|a\.?u\.?|deg ?\w*|counts?|min|sec|[hy]r|days?|years?|text|n/?a)"
    r"|([kMGcdmµμunp]?(m|g|s|l|L|V|A|W|J|N|K|Pa|Hz|mol|bar|Ω|dB)|h|in|ft|lbs?|ppm|rad|rpm|USD|EUR)"
    r"(\^?-?[23²³])?(/.+)?"
)


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[str]
    shapes: list[Shape]
    filled: int

    @property
    def label(self) -> str:
        return quote(next(filter(None, self.cells), ""))


def sample_rows(grid: Grid) -> list[Row]:
    rows = []
    for number, texts, floats in zip(grid.row_numbers, grid.cells.rows(), grid.plain.rows(), strict=True):
        cells = [tidy(text) for text in texts]
        shapes: list[Shape] = [
            "number" if value is not None and value == value else shape_of(cell)
            for cell, value in zip(cells, floats, strict=True)
        ]
        rows.append(Row(int(number), cells, shapes, len(cells) - cells.count("")))
    return rows


class Pattern:
    """What a typical row of data looks like, and how far a given row departs from it."""

    def __init__(self, rows: list[Row]) -> None:
        with_values = [row for row in rows if "number" in row.shapes or "date" in row.shapes] or rows
        typical = with_values[len(with_values) // 3 :]
        self.filled = sorted(row.filled for row in typical)[len(typical) // 2]
        self.values: dict[int, Shape] = {}
        for index, shapes in enumerate(zip(*(row.shapes for row in typical), strict=True)):
            tally = Counter(shapes)
            shape: Shape = "date" if tally["date"] > tally["number"] else "number"
            if tally[shape] >= max(tally["text"], len(typical) / 4):
                self.values[index] = shape

    def texts(self, row: Row) -> list[str]:
        """The text that a row has in the place of values."""
        return [row.cells[index] for index in self.values if row.shapes[index] == "text"]

    def words(self, row: Row) -> list[str]:
        return [text for text in self.texts(row) if not _SLIP.fullmatch(text[:40])]

    def matches(self, row: Row) -> int:
        return sum(row.shapes[index] == shape for index, shape in self.values.items())

    def is_data(self, row: Row) -> bool:
        return self.matches(row) > 0 and not self.texts(row) and row.filled >= self.filled

    def is_prose(self, row: Row) -> bool:
        """Whether a row is a title, a header or a remark, rather than data with gaps or a slip."""
        lone_text = row.filled == 1 < self.filled and "text" in row.shapes and not self.texts(row)
        return lone_text or len(self.words(row)) > self.matches(row)

    def is_header(self, row: Row) -> bool:
        return self.is_prose(row) and row.filled >= self.filled


def find_header(head: list[Row], pattern: Pattern, found: Findings) -> tuple[Row | None, int]:
    """The row of names, if there is one, and how many of the first rows are not data."""
    start, chosen = _first_data_row(head, pattern), found.given.header
    wide = [row for row in head[:start] if row.filled > 1 or pattern.filled == 1 or not row.cells[0]]
    # A row far shorter than the data's is the end of a preamble.
    if wide and 2 * max(index + 1 for index, cell in enumerate(wide[-1].cells) if cell) < pattern.filled:
        wide = []
    if chosen is None and _names_by_numbers(head[start:], wide[-1:], pattern, found):
        wide, start = [*wide, head[start]], start + 1
    elif chosen == 0 and wide and not pattern.is_header(wide[-1]):
        wide, start = [], start - any(row.number == wide[-1].number + 1 for row in head[start : start + 1])
    elif chosen is not None:
        wide = [row for row in head if row.number <= chosen and (row in wide or row.number == chosen)]
        start = max(start, sum(row.number <= chosen for row in head))
    used = [row.number for row in wide[-1:]]
    while len(wide) > 1 and len(used) < _MOST_HEADER_ROWS:
        *_, upper, lower = wide
        if joined := _with_groups(lower, upper):
            wide = [joined]
        elif chosen is None and _holds_units(lower, upper, pattern.filled, between=len(used) > 1):
            wide = wide[:-1]
            found.notes.append(f"Row {lower.number} was taken as units and skipped.")
        else:
            break
        used.append(upper.number)
    if not wide:
        found.notes.append("There is no header, so the columns are numbered.")
    elif "number" in wide[-1].shapes and chosen is None:
        found.notes.append(f"Row {wide[-1].number} was taken as the header, although it holds numbers.")
    others = [row for row in head[:start] if row.number not in used]
    if skipped := [row for row in others if not found.is_kept(row.number)]:
        more = f"{and_more(len(skipped))} above the data were" if skipped[1:] else " was"
        found.notes.append(f"Row {skipped[0].number} ({skipped[0].label}){more} skipped.")
    return wide[-1] if wide else None, start


def _first_data_row(head: list[Row], pattern: Pattern) -> int:
    if not pattern.values:
        return next(index for index, row in enumerate(head) if row.filled >= pattern.filled) + 1
    if not (data := [index for index, row in enumerate(head) if pattern.is_data(row)]):
        return int(pattern.is_prose(head[0]) or bool(pattern.texts(head[0])))
    start = data[0]
    # Export details like "Samples,12" can pass for data, until a header follows an empty row or a remark.
    # But rows under a header of their own are a first table.
    most = 1 if start and pattern.is_header(head[start - 1]) else _MOST_DETAILS
    for index in range(start + 1, data[min(most, len(data) - 1)]):
        row, above = head[index], head[index - 1]
        if pattern.is_header(row) and (row.number > above.number + 1 or above.filled == 1 < pattern.filled):
            start = next(later for later in data if later > index)
    while start and _continues_data(head, start - 1, pattern):
        start -= 1
    return start


def _continues_data(head: list[Row], index: int, pattern: Pattern) -> bool:
    """Whether a row above the first regular one is data too, with gaps or a slip."""
    row, texts = head[index], pattern.texts(head[index])
    has_header = any(above.filled >= max(row.filled, min(pattern.filled, 2)) for above in head[:index])
    if set(row.cells) <= {"-", ""} and index and pattern.is_header(head[index - 1]):
        return False  # the units of columns that have none
    if not pattern.is_prose(row):
        # With no header above it, a row like "id,400,410" is one.
        return not pattern.words(row) or (has_header and any(map(pattern.is_header, head[:index])))
    if not has_header or len(texts) != 1 or row.filled < pattern.filled:
        return has_header and not texts
    labels = {pair for pair in enumerate(row.cells) if pair[1] and pair[0] not in pattern.values}
    has_known_label = any(labels.intersection(enumerate(below.cells)) for below in head[index + 1 :])
    return has_known_label or bool(re.search(r"[0-9][.,][0-9]|^[0-9]{2}", texts[0]))


@np.errstate(all="ignore")  # The gaps between huge values overflow.
def _names_by_numbers(rows: list[Row], above: list[Row], pattern: Pattern, found: Findings) -> bool:
    """Whether a first row of numbers is a header. Two signs that it is unlike the others settle it."""
    columns = [index for index in pattern.values if rows and rows[0].shapes[index] == "number"]
    if len(rows) < 3 or not columns or found.is_kept(rows[0].number):
        return False
    texts = [[row.cells[index] for index in columns] for row in rows]
    whole_over_fractions = all(map(str.isdigit, texts[0])) and all(
        re.search("[.,]", cell) for row in texts[1:] for cell in row if cell
    )
    is_title = above and above[0].filled < pattern.filled and above[0].number + 1 < rows[0].number
    if above and above[0].filled > pattern.filled / 2 and not is_title:
        return whole_over_fractions and bool(_with_groups(rows[0], above[0]))
    cells = pl.Series([cell.replace(",", ".") for row in texts for cell in row])
    numbers = cells.cast(pl.Float64, strict=False).to_numpy().reshape(len(rows), -1)
    first, steps = numbers[0], np.diff(numbers)
    if len(set(first)) < len(first):
        return False
    counts = first[0] == 0 or 1900 <= first[0] <= 2100
    is_even = (steps == steps[:, :1]).all(axis=1) if len(first) > 2 else (steps == 1).all(axis=1) & counts
    is_ordered = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    even, ordered = (
        bool(each[0] and each[1:].mean() <= (0.1 if len(first) > 7 else 0.5))
        for each in np.array([is_even, is_ordered])
    )
    low, high = np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
    apart = (np.maximum(low - first, first - high) > high - low).mean() > 1 / 2
    unlike, is_long = bool(apart) or whole_over_fractions, len(rows) > _LEAST_ROWS
    width, is_axis = len(first), even or (ordered and len(first) > 2 and is_long) or texts[0] == ["0"]
    # pandas leaves the cell above its row numbers empty, and a long run is not in order by chance.
    is_sure = (even and (not rows[0].cells[0] or (counts and width > 3))) or (ordered and width > 7)
    if is_sure or (is_axis and unlike and (width > 1 or (apart and is_long))):
        return True
    if is_long and (unlike or (even and width > 2) or (ordered and width > 5)):
        cause = f"Row {rows[0].number} holds numbers unlike those below it ({quote(', '.join(texts[0]))})."
        answers = {"It names the columns": {"header": rows[0].number}, "It is data": {"header": 0}}
        found.ask(f"{cause} It could be the header.", answers)
    return False


def _with_groups(row: Row, above: Row) -> Row | None:
    """Names that repeat, told apart by the groups above them, as in "left x" and "right x"."""
    groups = pl.Series(above.cells).replace("", None).forward_fill().to_list()
    pairs = [pair for pair in zip(groups, row.cells, strict=True) if pair[1]]
    needed = all(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True))
    if row.number > above.number + 1 or not needed or len(set(pairs)) < len(pairs):
        return None
    names = [
        " ".join(dict.fromkeys(filter(None, (group, cell)))) if cell else own
        for group, cell, own in zip(groups, row.cells, above.cells, strict=True)
    ]
    return replace(row, cells=names)


def _holds_units(row: Row, above: Row, filled: int, between: bool) -> bool:
    """Names are all there and all different; units leave gaps, repeat or are well known.

    Less will do for a row `between` a possible header and a row of units.
    """
    cells, names = [cell for cell in row.cells if cell], len(set(above.cells) - {""})
    if row.number > above.number + 1 or names < len(set(cells)):
        return False
    known = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return len(set(cells)) < min(names, filled) or 2 * known > len(cells) - between
