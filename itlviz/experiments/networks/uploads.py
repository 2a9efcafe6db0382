"""An uploaded table as inputs and a target."""

from dataclasses import replace

import numpy as np

from itlviz.data.datasets import Dataset
from itlviz.data.tables import Column, Table
from itlviz.experiments.networks.rows import LEAST_ROWS, Source, delayed, scaled
from itlviz.experiments.networks.settings import SERIES_TASKS, NetworkSettings
from itlviz.experiments.shared.columns import first_classes
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sources import blaming, open_table
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS, MAX_TRAINING_ROWS, InputError


def uploaded(settings: NetworkSettings, resources: Resources, rng: np.random.Generator) -> Source:
    table = open_table(resources, "table", settings.table, settings.decimal)
    series = settings.task in SERIES_TASKS or (settings.task == "layerwise" and settings.taps > 1)
    with blaming("target"):
        target = (
            (settings.target or _default_target(table, settings)) if settings.job.target != "none" else ""
        )
        labels, class_names, remark = _classes(table, target, settings)
        numeric = [target] if target and labels is None else []
        if numeric:
            table.select(numeric)
    with blaming("inputs"):
        names, left_out = _input_names(table, target, settings)
        selection = table.select([*names, *numeric])
    usable = np.arange(len(selection.rows)) if labels is None else np.flatnonzero(labels[selection.rows] >= 0)
    count, dropped = len(usable), table.rows - len(usable)
    if count < LEAST_ROWS:
        raise InputError(f"Only {count} rows have all these columns; {LEAST_ROWS} are needed.", "inputs")
    gaps = ", and the series closed up" if series else ""
    notes = [f"{dropped:,} of {table.rows:,} rows left out for missing values{gaps}." * bool(dropped)]
    notes += [remark, *table.notes, *left_out]
    if count > MAX_TRAINING_ROWS:
        notes.append(
            f"Using {'the first' if series else 'a random'} {MAX_TRAINING_ROWS:,} of {count:,} rows."
        )
        usable = np.sort((usable if series else rng.permutation(usable))[:MAX_TRAINING_ROWS])
    values, kept = selection.values[usable], selection.rows[usable]
    data = Dataset(
        values[:, : len(names)],
        None if labels is None else labels[kept],
        values[:, -1] if numeric else None,
        tuple(names),
        class_names,
    )
    source = scaled(data, target)
    columns = {"inputs": "\n".join(names), "target": target}
    source = replace(source, rows=replace(source.rows, numbers=kept + 1), notes=tuple(notes), columns=columns)
    return delayed(source, settings) if series else source


def _variables(table: Table, settings: NetworkSettings) -> list[Column]:
    names = set(table.signals if settings.task in SERIES_TASKS else table.variables)
    return [column for column in table.columns if column.name in names]


def _default_target(table: Table, settings: NetworkSettings) -> str:
    """The first column of labels or a last one of few distinct numbers, or else the last of many."""
    numbers = [column.name for column in _variables(table, settings) if not column.problem]
    # Colours are optional, so they give way to a column that was chosen as an input.
    taken = settings.inputs.split("\n") if settings.job.target == "colours" else []
    last = [name for name in numbers[:-3:-1] if name not in taken]
    if settings.job.target != "desired" and (classes := first_classes(table, last)):
        return classes
    if not numbers:
        table.select(table.variables)  # Raises, with the reason.
    if settings.job.target == "colours":
        return ""
    measured = (
        name for name in reversed(numbers) if len(np.unique(table.numbers(name)[:1000])) > MAX_CLASSES
    )
    return next(measured, numbers[-1])


def _classes(
    table: Table, target: str, settings: NetworkSettings
) -> tuple[IntArray | None, tuple[str, ...], str]:
    """Each row's class or -1, the classes' names, and a note. No classes if the target stays a number."""
    if not target or settings.job.target == "desired":
        return None, (), ""
    labels, names = table.labels(target)
    if len(names) < 2:
        raise InputError(f"Column {target!r} has only one class. Choose another.")
    if len(names) <= MAX_CLASSES:
        return labels, names, ""
    if any(column.name == target and column.kind != "number" for column in table.columns):
        raise InputError(f"Column {target!r} has {len(names):,} classes; the limit is {MAX_CLASSES}.")
    if settings.job.target == "either":
        return None, (), ""
    values = table.numbers(target)
    thirds = np.searchsorted(np.nanquantile(values, [1 / 3, 2 / 3]), values)
    thirds[values == np.nanmax(values)] = 2  # A ceiling that most rows reach would leave one class.
    note = (
        f"{target} has {len(names):,} values, so its thirds are the classes. Regression would fit it whole."
    )
    return np.where(labels < 0, -1, thirds), ("low", "middle", "high"), note


def _input_names(table: Table, target: str, settings: NetworkSettings) -> tuple[list[str], list[str]]:
    """The inputs, and notes on the columns that were left out for the user."""
    if settings.task == "prediction":
        return [target], table.left_out_notes
    if settings.inputs:
        if target in (chosen := settings.inputs.split("\n")):
            raise InputError(f"Column {target!r} is the target, so it cannot be an input too.")
        return chosen, []
    names = [column.name for column in _variables(table, settings) if column.name != target]
    if not names:
        raise InputError("No other column holds numbers. For a single series, choose Series prediction.")
    names, coded = table.measurements(names, 2) if settings.task == "pursuit" else (names, [])
    room = MAX_NETWORK_INPUTS // (settings.taps if settings.task in SERIES_TASKS else 1)
    crowded = f"The first {room} columns of numbers are the inputs; no more fit." * (len(names) > room)
    return names[:room], [*table.left_out_notes, *coded, crowded]
