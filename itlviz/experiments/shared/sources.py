"""Starting points from a preset or from chosen columns of a table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from itlviz.data.units import Units
from itlviz.experiments.shared.resources import Resources
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_PARTICLES, MAX_SURVEY_COLUMNS, InputError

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
    notes, unnamed = list(table.notes), sum(not asked for asked in wanted.values())
    others = [name for name in table.variables if name not in wanted.values()]
    if unnamed < len(wanted):  # Someone who turns away from a faulty column must not be handed it again.
        faulty = {column.name for column in table.columns if column.problem}
        others.sort(key=faulty.__contains__)
    if unnamed:
        measured, reasons = table.measurements(others[:MAX_SURVEY_COLUMNS], unnamed)
        notes += table.left_out_notes + reasons * (measured[:unnamed] != others[:unnamed])
        others = measured
    spare = iter(others)
    columns = {setting: name for setting, asked in wanted.items() if (name := asked or next(spare, ""))}
    if not columns:
        problem = next((column.problem for column in table.columns if column.problem), "")
        raise InputError(f"The table has no column of varying numbers. {problem}", next(iter(wanted)))
    for setting, name in columns.items():
        with blaming(setting):
            table.select([name])
    with blaming(next(iter(columns))):
        selection = table.select(list(columns.values()))
    values, rows = selection.values, selection.rows + 1
    notes += selection.notes
    if len(values) > MAX_PARTICLES:
        notes.append(f"Showing {MAX_PARTICLES:,} rows drawn at random from {len(values):,}.")
        values, rows = at_most(values, MAX_PARTICLES), at_most(rows, MAX_PARTICLES)
    units = Units.fitted(values, tuple(columns.values()))
    return Source(units.to_stage(values), units, columns, tuple(notes), rows)
