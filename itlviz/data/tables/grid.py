"""Cells as a file holds them, before anything is known about their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itlviz.limits import MAX_ABSENT_CELLS, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS, MAX_TABLE_ROWS, InputError

# How many rows at each end of a file decide its separator, header and footer.
SAMPLE_ROWS = 400

Origin = Literal["commas", "separators", "padding", "workbook"]
_Cells = TypeVar("_Cells", pl.DataFrame, pl.Series)


@dataclass(frozen=True)
class Grid:
    cells: pl.DataFrame
    """Every cell as text."""
    plain: pl.DataFrame
    """The same cells as floats where they are written like 12.5 or, in a workbook, stored as numbers."""
    row_numbers: NDArray[np.int32]
    """Where each row is in the file, counted from 1 as a spreadsheet would show it."""
    origin: Origin
    lengths: Sequence[int] = ()
    """How many cells the file's first rows have, in formats where rows can differ."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, cells: pl.DataFrame, origin: Origin, lengths: Sequence[int] = ()) -> Self:
        floats = pl.all().cast(pl.Float64, strict=False)
        # Here `plain` is only a shortcut, so columns that show no numbers are spared the cast.
        sample = spread(cells).select(floats)
        plain = (
            cells.lazy()
            .with_columns(
                pl.lit(None, pl.Float64).alias(column.name) for column in sample if not column.count()
            )
            .select(floats)
            .collect(engine="streaming")
        )
        return cls(cells, plain, np.arange(1, cells.height + 1, dtype=np.int32), origin, lengths)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Self:
        return replace(
            self, cells=self.cells[rows], plain=self.plain[rows], row_numbers=self.row_numbers[rows]
        )

    def without(self, rows: NDArray[np.intp]) -> Self:
        return self[np.delete(np.arange(len(self)), rows)] if len(rows) else self

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)


def spread(cells: _Cells) -> _Cells:
    """About a hundred rows, evenly spaced."""
    return cells[np.arange(0, len(cells), 1 + len(cells) // 100)]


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
