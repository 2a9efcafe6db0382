"""Cells as a file holds them, before anything is known about their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.data.table_options import Options
from itlviz.data.tables.cells import write_numbers
from itlviz.limits import MAX_ABSENT_CELLS, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS, MAX_TABLE_ROWS, InputError

# How many rows at the top of a file suggest its separator and header.
SAMPLE_ROWS = 400


@dataclass(frozen=True)
class Grid:
    """Every cell as text and, in `plain`, as a float if it is written like 12.5 or stored as a number.

    row_numbers: where each row is in the file, counted from 1 as a spreadsheet would show it.
    options: those that it was read with.
    lengths: how many cells the file's first rows have, in formats where rows can differ.
    abridged: the columns of a long file whose text is kept only near its ends and its odd cells.
    """

    cells: pl.DataFrame
    plain: pl.DataFrame
    row_numbers: NDArray[np.int32]
    options: Options
    lengths: Sequence[int] = ()
    has_joined_lines: bool = False
    has_comments: bool = True
    abridged: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

    def texts(self, index: int) -> pl.Series:
        """A whole column as text."""
        cells, plain = self.cells[:, index], self.plain[:, index]
        if cells.name not in self.abridged:
            return cells
        written = write_numbers(plain)
        return (
            written.str.replace(".", ",", literal=True) if self.options.decimal == "comma" else written
        ).fill_null(cells)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Self:
        cells, plain, numbers = self.cells[rows], self.plain[rows], self.row_numbers[rows]
        return replace(self, cells=cells, plain=plain, row_numbers=numbers)

    def where(self, wanted: NDArray[np.bool_]) -> Self:
        """Rows that lie together are not copied."""
        first, count = int(wanted.argmax()) if len(self) else 0, np.count_nonzero(wanted)
        if wanted[first : first + count].all():
            return self[first : first + count]
        cells, plain = self.cells.filter(wanted), self.plain.filter(wanted)
        return replace(self, cells=cells, plain=plain, row_numbers=self.row_numbers[wanted])


def positions(mask: pl.Series) -> NDArray[np.intp]:
    return mask.arg_true().to_numpy().astype(np.intp)


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits, before its cells take any memory."""
    for count, limit, unit in (
        (rows, MAX_TABLE_ROWS, "rows"),
        (columns, MAX_TABLE_COLUMNS, "columns"),
        (rows * columns, MAX_TABLE_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {unit}.")


def check_gaps(spanned: int, held: int) -> None:
    """Refuse a small file whose few cells lie far apart."""
    if spanned - held > MAX_ABSENT_CELLS:
        raise InputError(
            f"The table spans more than the limit of {MAX_ABSENT_CELLS:,} empty cells. "
            "Delete what lies far below or beside the data."
        )
