"""A sample of rows, and what tells data from the text around it."""

import re
from collections import Counter
from dataclasses import dataclass

from itlviz.data.tables.cells import Shape, shape_of, tidy
from itlviz.data.tables.grid import Grid


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[str]
    shapes: list[Shape]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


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

    def matches(self, row: Row) -> int:
        return sum(row.shapes[index] == shape for index, shape in self.values.items())

    def is_data(self, row: Row) -> bool:
        has_values = self.matches(row) > 0 or not self.values
        return has_values and not self.texts(row) and row.filled >= self.filled

    def is_prose(self, row: Row) -> bool:
        """Whether a row is a title, a header or a remark, rather than data with gaps or a slip."""
        words = [text for text in self.texts(row) if not resembles_number(text)]
        lone_text = row.filled == 1 < self.filled and "text" in row.shapes and not self.texts(row)
        return lone_text or len(words) > self.matches(row)

    def is_header(self, row: Row) -> bool:
        return self.is_prose(row) and row.filled >= self.filled


def sample_rows(grid: Grid) -> list[Row]:
    rows = []
    for number, texts, floats in zip(grid.row_numbers, grid.cells.rows(), grid.plain.rows(), strict=True):
        cells = [tidy(text) for text in texts]
        shapes: list[Shape] = [
            "number" if value is not None and value == value else shape_of(cell)
            for cell, value in zip(cells, floats, strict=True)
        ]
        rows.append(Row(int(number), cells, shapes))
    return rows


def resembles_number(text: str) -> bool:
    """Whether text is more likely a slip, as in 17O.2 or <0.5, than a name."""
    return bool(re.fullmatch(r"[-+<>~≈]? ?[0-9.,]*[0-9](\S{1,2}[0-9][0-9.,]*|[^\w\s]*)", text[:40]))
