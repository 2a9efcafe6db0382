"""Starting points from a preset or from chosen columns of a table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from itlviz.data.table_options import SETTING
from itlviz.data.units import Units
from itlviz.experiments.shared.resources import Resources
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_PARTICLES, InputError

if TYPE_CHECKING:  # polars loads only for a run that has a table.
    from itlviz.data.tables import Table


@dataclass(frozen=True)
class Source:
    """Points on the stage, with their units, the columns and rows that they came from, and notes."""

    points: FloatArray
    units: Units
    columns: Mapping[str, str]
    notes: tuple[str, ...] = ()
    rows: IntArray = field(default_factory=lambda: np.empty(0, np.intp))


@contextmanager
def blaming(setting: str) -> Iterator[None]:
    """Errors that name no control appear beside this one."""
    try:
        yield
    except InputError as error:
        error.setting = error.setting or setting
        raise


@contextmanager
def read_by(setting: str) -> Iterator[None]:
    """For a page's second table: the answers to its questions go to this setting."""
    try:
        yield
    except InputError as error:
        error.setting = setting if error.setting == SETTING else error.setting
        raise


def some_rows(count: int, most: int) -> np.ndarray:
    """The same random rows at every step."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def at_most(rows: np.ndarray, most: int) -> np.ndarray:
    """All the rows, or always the same random ones, in their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(some_rows(len(rows), most))]


def open_table(resources: Resources, setting: str, table_id: str, reading: str) -> "Table":
    with blaming(setting):
        if not table_id:
            raise InputError("Upload a table, or drop one on the page.")
        return resources.table(table_id, reading)


def table_source(table: "Table", wanted: Mapping[str, str]) -> Source:
    """The columns named in `wanted`, by setting. An empty name takes the table's next variable, if any."""
    for setting, name in wanted.items():
        with blaming(setting):
            if name:
                table.select([name])
    with blaming(next(iter(wanted))):
        selection = table.select(wanted.values(), prefer="measurements")
    spare = iter(name for name in selection.names if name not in wanted.values())
    columns = {setting: name for setting, asked in wanted.items() if (name := asked or next(spare, ""))}
    values, rows, notes = selection.values, selection.row_numbers, selection.notes
    if len(values) > MAX_PARTICLES:
        notes.append(f"Showing {MAX_PARTICLES:,} rows drawn at random from {len(values):,}.")
        values, rows = at_most(values, MAX_PARTICLES), at_most(rows, MAX_PARTICLES)
    units = Units.fitted(values, selection.names)
    return Source(units.to_stage(values), units, columns, tuple(notes), rows)
