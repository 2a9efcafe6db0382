"""An uploaded table as inputs and a target."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from itlviz.data.datasets import Dataset
from itlviz.data.tables import Column, Selection, Table
from itlviz.experiments.networks.rows import LEAST_ROWS, Source, delayed, scaled
from itlviz.experiments.networks.settings import SERIES_TASKS, NetworkSettings
from itlviz.experiments.shared.columns import first_classes
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sources import blaming, open_table
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS, MAX_TRAINING_ROWS, InputError


def uploaded(settings: NetworkSettings, resources: Resources, rng: np.random.Generator) -> Source:
    table = open_table(resources, "table", settings.table, settings.reading)
    series = settings.task in SERIES_TASKS or (settings.task == "layerwise" and settings.taps > 1)
    with blaming("target"):
        target, notes = _target(table, settings)
        labels, class_names, remark = _classes(table, target, settings)
        numeric = [target] if target and labels is None else []
        if numeric:
            table.select(numeric)
    with blaming("inputs"):
        selection = _select(table, target, bool(numeric), settings)
        names = selection.names[: -1 if target else None]
    count, values, kept = len(selection.rows), selection.values, np.arange(len(selection.rows))
    if count < LEAST_ROWS:
        raise InputError(f"Only {count} rows have all these columns; {LEAST_ROWS} are needed.", "inputs")
    notes += [
        remark,
        *selection.notes,
        "The series was closed up over them." * bool(series and selection.dropped),
    ]
    if count > MAX_TRAINING_ROWS:
        notes.append(
            f"Using {'the first' if series else 'a random'} {MAX_TRAINING_ROWS:,} of {count:,} rows."
        )
        kept = np.sort((kept if series else rng.permutation(kept))[:MAX_TRAINING_ROWS])
    inputs = {name: values[kept, index] for index, name in enumerate(names) if name not in selection.classes}
    with blaming("inputs"):
        indicators = _indicators(selection, names, kept, room=MAX_NETWORK_INPUTS - len(inputs))
    data = Dataset(
        np.column_stack([*inputs.values(), *indicators.values()]),
        None if labels is None else labels[selection.rows[kept]],
        values[kept, -1] if numeric else None,
        (*inputs, *indicators),
        class_names,
    )
    source = scaled(data, target, indicators=len(indicators))
    rows = replace(source.rows, numbers=selection.row_numbers[kept])
    source = replace(
        source, rows=rows, notes=tuple(notes), columns={"inputs": "\n".join(names), "target": target}
    )
    return delayed(source, settings) if series else source


def _select(table: Table, target: str, is_numeric: bool, settings: NetworkSettings) -> Selection:
    """The inputs, then the target."""
    also, as_series = [target] * bool(target), settings.task in SERIES_TASKS
    chosen = [name for name in settings.inputs.split("\n") if name and name != target]
    selection = table.select(
        also if settings.task == "prediction" else chosen or None,
        also=also,
        labels=bool(chosen) or not set(table.variables) - {target},
        classes=() if is_numeric else also,
        prefer="signals" if as_series else "measurements" if settings.task == "pursuit" else "variables",
        least=2 if settings.task == "pursuit" else 1,
        most=MAX_NETWORK_INPUTS // (settings.taps if as_series else 1),
    )
    if len(selection.names) == len(also):
        raise InputError("No other column holds numbers. For a single series, choose Series prediction.")
    if target in settings.inputs.split("\n") and target and settings.task != "prediction":
        selection.notes.append(f"{target} is the target, so it is no input.")
    return selection


def _indicators(
    selection: Selection, names: Sequence[str], kept: IntArray, room: int
) -> dict[str, FloatArray]:
    """An input of 0 or 1 for each class of a column of text. Of two classes, one says it all."""
    indicators: dict[str, FloatArray] = {}
    for name in filter(selection.classes.__contains__, names):
        codes, classes = selection.values[kept, names.index(name)], selection.classes[name]
        present = np.unique(codes).astype(int)
        if len(present) == 1:
            raise InputError(f"Column {name!r} has only one class in the rows in use. Leave it out.")
        present = present[len(present) == 2 :]
        if len(indicators) + len(present) > room:
            raise InputError(
                f"Column {name!r} has {len(classes):,} classes. With an input for each, they pass the limit "
                f"of {MAX_NETWORK_INPUTS} inputs."
            )
        indicators |= {f"{name} = {classes[code]}": (codes == code).astype(float) for code in present}
    return indicators


def _target(table: Table, settings: NetworkSettings) -> tuple[str, list[str]]:
    """The target, with a note if the one that was chosen for another task does not suit this one."""
    if settings.job.target == "none":
        return "", []
    is_text = any(each.name == settings.target and each.kind == "label" for each in table.columns)
    if settings.target and not (is_text and settings.job.target == "desired"):
        return settings.target, []
    target = _default_target(table, settings)
    return target, [f"This task needs numbers, so the target is {target}, not {settings.target}."] * is_text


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
        table.select()  # Raises, with the reason.
    if settings.job.target == "colours":
        return ""
    # A column that was chosen as an input stays one.
    numbers.sort(key=lambda name: name not in settings.inputs.split("\n"))
    measured = (name for name in reversed(numbers) if len(table.labels(name)[1]) > MAX_CLASSES)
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
