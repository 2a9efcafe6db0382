"""Rows for an exhibit, from a preset or from chosen columns of a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated

import numpy as np

from itlviz.data.datasets import Dataset
from itlviz.data.tables import Selection
from itlviz.data.tables.cells import quote
from itlviz.data.units import Units
from itlviz.experiments.shared.columns import first_classes
from itlviz.experiments.shared.common_settings import UPLOADED, TableReading, TableUpload
from itlviz.experiments.shared.exhibit import ExhibitSettings
from itlviz.experiments.shared.far_rows import with_far_rows
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Column, Columns, Toggle, Value
from itlviz.experiments.shared.sources import blaming, open_table
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import tamed
from itlviz.limits import MAX_CLASSES, MAX_EXHIBIT_ROWS, MAX_NETWORK_INPUTS, InputError

LEAST_ROWS = 12
# On the stage's scale. Methods built on variances see wild values no further out than this.
TAME_REACH = 12.0
_COLUMNS = Columns(
    "Columns",
    "The columns to learn from. Each is scaled to span about ±2.5.",
    "table",
    effect="restart",
    when=UPLOADED,
)
USE_LABELS = Toggle(
    "Use labels", "They score the result and are not learnt from.", effect="restart", when=UPLOADED
)
_LABELS = Column(
    "Labels", "The column of classes.", "table", effect="restart", when={**UPLOADED, "labelled": [True]}
)


def data_choice(help: str, presets: Mapping[str, str], resets: tuple[str, ...] = ()) -> Choice:
    options = {**presets, "table": "Your table"}
    return Choice("Samples", help, options, effect="restart", first=True, resets=resets)


class TableSettings(ExhibitSettings):
    """An exhibit declares `data` again, with its own presets."""

    preset_by = "data"

    data: Annotated[str, data_choice("Where the rows come from.", {})] = "table"
    table: TableUpload = ""
    columns: Annotated[str, _COLUMNS] = ""
    reading: TableReading = ""


class LabelledTableSettings(TableSettings):
    labelled: Annotated[bool, USE_LABELS] = True
    labels: Annotated[str, _LABELS] = ""


@dataclass(frozen=True)
class Sample:
    """The rows to learn from, on the stage's scale.

    labels: each row's class, or -1 where it is unknown.
    chosen: the columns that the settings came to.
    reread: fetches all of a table's complete rows, which are too many to keep with every step.
    rows: each point's row in the file, if there is one.
    """

    points: FloatArray
    units: Units
    labels: IntArray
    class_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    chosen: dict[str, Value] = field(default_factory=dict)
    reread: Callable[[], Selection] | None = None
    rows: IntArray = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def tame(self) -> FloatArray:
        return self.points.clip(-TAME_REACH, TAME_REACH)

    def every_row(self) -> tuple[IntArray, FloatArray]:
        """The number and the point of each complete row, learnt from or not."""
        if self.reread is None:
            return np.arange(1, len(self.points) + 1), self.points
        selection = self.reread()
        return selection.row_numbers, _staged(selection.values, self.units)

    def purity(self, groups: IntArray) -> float:
        """The share of labelled rows that have their group's commonest label."""
        known = self.labels >= 0
        counts = np.zeros((groups.max() + 1, self.labels.max() + 1))
        np.add.at(counts, (groups[known], self.labels[known]), 1)
        return float(counts.max(axis=1).sum() / known.sum())


def preset_sample(data: Dataset) -> Sample:
    count, columns = data.inputs.shape
    units = Units(tuple(f"x{chr(0x2081 + k)}" for k in range(columns)), np.zeros(columns), np.ones(columns))
    units = Units.fitted(data.inputs, data.names) if data.names else units
    labels = np.full(count, -1) if data.labels is None else data.labels
    class_names = data.class_names or tuple(f"class {k + 1}" for k in range(labels.max() + 1))
    return Sample(units.to_stage(data.inputs), units, labels, class_names, (data.credit,) * bool(data.credit))


def table_sample(
    settings: TableSettings,
    resources: Resources,
    *,
    most_rows: int = MAX_EXHIBIT_ROWS,
    least_columns: int = 2,
) -> Sample:
    table = open_table(resources, "table", settings.table, settings.reading)
    labels = ""
    if isinstance(settings, LabelledTableSettings) and settings.labelled:
        labels = settings.labels or first_classes(table)
    asked = [name for name in dict.fromkeys(settings.columns.split("\n")) if name and name != labels]
    with blaming("columns"):
        selection = table.select(
            asked if settings.columns else None,
            without=[labels],
            prefer="measurements",
            least=least_columns,
            most=MAX_NETWORK_INPUTS,
        )
    names, notes = selection.names, selection.notes
    reread = partial(_select, settings, resources, names)
    count = len(selection.rows)
    if len(names) < least_columns:
        raise InputError(
            " ".join([f"This needs at least {least_columns} columns of numbers.", *notes]), "columns"
        )
    if count < LEAST_ROWS:
        raise InputError(
            f"Too few rows have all these columns ({count}); {LEAST_ROWS} are needed.", "columns"
        )
    used = np.sort(np.random.default_rng(settings.seed).choice(count, min(count, most_rows), replace=False))
    if count > most_rows:
        used = with_far_rows(used, selection.values)
        far = f", and {len(used) - most_rows} more for lying far out" * (len(used) > most_rows)
        notes.append(f"Using {most_rows:,} rows drawn at random from {count:,}{far}.")
    values = selection.values[used]
    units = Units.fitted(values, selection.names)
    points = _staged(values, units)
    for name, extent in zip(names, np.ptp(points, axis=0), strict=True):
        if extent < 1e-6:
            raise InputError(f"Column {quote(name)} is constant in the rows drawn. Leave it out.", "columns")
    chosen: dict[str, Value] = {"columns": "\n".join(names)}
    sample = Sample(
        points, units, np.full(len(used), -1), (), tuple(notes), chosen, reread, selection.row_numbers[used]
    )
    if not labels:
        return sample
    with blaming("labels"):
        classes, class_names = table.labels(labels)
        if not 2 <= len(class_names) <= MAX_CLASSES:
            raise InputError(
                f"Labels need 2 to {MAX_CLASSES} classes; {quote(labels)} has {len(class_names):,}."
            )
    classes = classes[selection.rows[used]]
    if len(np.unique(classes[classes >= 0])) < 2:
        notes.append(f"The rows in use hold fewer than two classes of {labels}, so it scores nothing.")
        return replace(sample, notes=tuple(notes))
    return replace(sample, labels=classes, class_names=class_names, chosen={**chosen, "labels": labels})


def _select(settings: TableSettings, resources: Resources, names: Sequence[str]) -> Selection:
    table = open_table(resources, "table", settings.table, settings.reading)
    with blaming("columns"):
        return table.select(names)


def _staged(values: FloatArray, units: Units) -> FloatArray:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(tamed(units.to_stage(values)))
