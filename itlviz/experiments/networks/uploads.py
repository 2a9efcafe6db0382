"""An uploaded table as inputs and a target."""

from dataclasses import replace

import numpy as np

from itlviz.data.datasets import Dataset
from itlviz.data.tables import Table
from itlviz.experiments.networks.rows import LEAST_ROWS, Source, delayed, scaled
from itlviz.experiments.networks.settings import SERIES_TASKS, NetworkSettings
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sources import blaming, open_table
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS, InputError


def uploaded(settings: NetworkSettings, resources: Resources) -> Source:
    table = open_table(resources, "table", settings.table, settings.decimal)
    with blaming("target"):
        target = (
            (settings.target or _default_target(table, settings)) if settings.job.target != "none" else ""
        )
        labels, class_names, remark = _classes(table, target, settings)
        numeric = [target] if target and labels is None else []
        if numeric:
            table.select(numeric)
    with blaming("inputs"):
        names = [target] if settings.task == "prediction" else _input_names(table, target, settings)
        selection = table.select([*names, *numeric])
    known = np.ones(len(selection.rows), bool) if labels is None else labels[selection.rows] >= 0
    values, kept = selection.values[known], selection.rows[known]
    if len(kept) < LEAST_ROWS:
        raise InputError(f"Only {len(kept)} rows have all these columns; {LEAST_ROWS} are needed.", "inputs")
    data = Dataset(
        values[:, : len(names)],
        None if labels is None else labels[kept],
        values[:, -1] if numeric else None,
        tuple(names),
        class_names,
    )
    series = settings.task in SERIES_TASKS or (settings.task == "layerwise" and settings.taps > 1)
    dropped = table.rows - len(kept)
    gaps = ", and the series closed up" if series else ""
    notes: tuple[str, ...] = (
        f"{dropped:,} of {table.rows:,} rows left out for missing values{gaps}." * bool(dropped),
        remark,
        *(() if settings.inputs else table.constant_notes),
    )
    if not settings.inputs and settings.task != "prediction" and set(table.variables) - {*names, target}:
        notes += (f"The first {len(names)} columns of numbers are the inputs; no more fit.",)
    source = scaled(data, target)
    columns = {"inputs": "\n".join(names), "target": target}
    source = replace(source, rows=replace(source.rows, numbers=kept + 1), notes=notes, columns=columns)
    return delayed(source, settings) if series else source


def _usable(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind == "number" and not column.problem]


def _default_target(table: Table, settings: NetworkSettings) -> str:
    """The first column of labels or a last one of few distinct numbers, or else the last of many."""
    numbers = _usable(table)
    if settings.job.target != "desired":
        texts = [column.name for column in table.columns if column.kind == "label"]
        for name in (*texts, *numbers[:-3:-1]):
            if 2 <= len(table.labels(name)[1]) <= min(MAX_CLASSES, table.rows // 2):
                return name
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
    if target not in table.variables:
        raise InputError(f"Column {target!r} has {len(names):,} classes; the limit is {MAX_CLASSES}.")
    if settings.job.target == "either":
        return None, (), ""
    values = table.numbers(target)
    thirds = np.searchsorted(np.nanquantile(values, [1 / 3, 2 / 3]), values)
    note = (
        f"{target} has {len(names):,} values, so its thirds are the classes. Regression would fit it whole."
    )
    return np.where(labels < 0, -1, thirds), ("low", "middle", "high"), note


def _input_names(table: Table, target: str, settings: NetworkSettings) -> list[str]:
    chosen = settings.inputs.split("\n") if settings.inputs else []
    if target in chosen:
        raise InputError(f"Column {target!r} is the target, so it cannot be an input too.")
    if len(chosen) > MAX_NETWORK_INPUTS:
        raise InputError(f"A network takes at most {MAX_NETWORK_INPUTS} inputs.")
    room = MAX_NETWORK_INPUTS // (settings.taps if settings.task in SERIES_TASKS else 1)
    names = chosen or [name for name in table.variables if name != target][:room]
    if not names:
        raise InputError("No other column holds numbers. For a single series, choose Series prediction.")
    return names
