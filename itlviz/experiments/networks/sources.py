"""A preset or an uploaded table as rows on the stage's scale, some of them held out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from itlviz.data.datasets import NOISES, Dataset, delay_line
from itlviz.data.tables import Table
from itlviz.data.units import Units
from itlviz.experiments.networks.settings import SERIES_TASKS, NetworkSettings
from itlviz.experiments.networks.tasks import PRESETS
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sources import blaming, open_table
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import centre_and_spread
from itlviz.limits import MAX_CLASSES, MAX_NETWORK_INPUTS, MAX_TRAINING_ROWS, InputError

LEAST_ROWS = 4
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Rows:
    """Parallel arrays. `clean` is the desired response before noise, or NaN where that is unknown."""

    inputs: FloatArray
    labels: IntArray
    desired: FloatArray
    clean: FloatArray
    held: np.ndarray
    numbers: IntArray

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(*(array[rows] for array in vars(self).values()))

    def joined(self, more: "Rows") -> "Rows":
        return Rows(*map(np.concatenate, zip(vars(self).values(), vars(more).values(), strict=True)))


@dataclass(frozen=True)
class Source:
    """`target` has the units of a desired response, if there is one. `columns` are the table's in use."""

    rows: Rows
    units: Units
    target: Units | None
    class_names: tuple[str, ...]
    series: bool = False
    paintable: bool = False
    notes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)


def numbered(letter: str, count: int) -> tuple[str, ...]:
    return (letter,) if count == 1 else tuple(f"{letter}{k + 1}".translate(_SUBSCRIPTS) for k in range(count))


def open_source(settings: NetworkSettings, resources: Resources) -> Source:
    rng = np.random.default_rng((settings.seed, 0))
    source = _uploaded(settings, resources) if settings.data == "table" else _preset(settings, rng)
    rows, notes = source.rows, source.notes
    if len(rows) > MAX_TRAINING_ROWS:
        how = "the first" if source.series else "a random"
        notes += (f"Using {how} {MAX_TRAINING_ROWS:,} of {len(rows):,} rows.",)
        chosen = np.arange(len(rows)) if source.series else rng.permutation(len(rows))
        rows = rows.take(np.sort(chosen[:MAX_TRAINING_ROWS]))
    # A series holds out its end, because neighbouring rows overlap.
    rank = np.arange(len(rows)) if source.series else rng.permutation(len(rows))
    held = rank >= max(round(len(rows) * (1 - settings.held_out)), LEAST_ROWS)
    return replace(source, rows=replace(rows, held=held), notes=notes)


def _preset(settings: NetworkSettings, rng: np.random.Generator) -> Source:
    preset = PRESETS[settings.data]
    data = preset.make(settings.n + preset.taps * settings.taps, rng)
    if settings.data == "paint" and settings.job.target == "desired":
        data = Dataset(np.empty((0, 1)), desired=np.empty(0))
    source = _scaled(data, "d" if data.desired is not None else "")
    if data.desired is not None:
        clean = source.rows.desired
        noisy = clean + NOISES[settings.noise](len(clean), rng)[:, None]
        source = replace(source, rows=replace(source.rows, desired=noisy, clean=clean))
    if preset.taps:
        return _delayed(source, settings)
    planar = data.inputs.shape[1] + (data.desired is not None) == 2
    if planar and data.desired is None and (data.labels is not None or settings.job.target == "labels"):
        source = replace(source, class_names=tuple(f"class {letter}" for letter in "ABCD"))
    return replace(source, paintable=planar, notes=(data.credit,) if data.credit else ())


def _scaled(data: Dataset, target: str) -> Source:
    def units(values: FloatArray, names: tuple[str, ...]) -> Units:
        if not data.names:
            return Units(names, np.zeros(len(names)), np.ones(len(names)))
        centre, spread = centre_and_spread(values)
        # The median sits inside one of two clusters, and then understates how far the data reaches.
        reach = np.quantile(np.abs(values - centre), 0.75, axis=0) / 1.5
        return Units(names, centre, np.where(np.isfinite(spread), np.maximum(spread, reach), 1.0))

    count, columns = data.inputs.shape
    across = units(data.inputs, data.names or numbered("x", columns))
    up, desired = None, np.zeros((count, 1))
    if data.desired is not None:
        up = units(data.desired[:, None], (target,))
        desired = up.to_stage(data.desired[:, None])
    labels = np.zeros(count, np.intp) if data.labels is None else data.labels
    unknown, held = np.full((count, 1), np.nan), np.zeros(count, bool)
    rows = Rows(across.to_stage(data.inputs), labels, desired, unknown, held, np.arange(1, count + 1))
    lettered = () if data.labels is None else tuple(f"class {'ABCD'[k % 4]}" for k in range(labels.max() + 1))
    return Source(rows, across, up, data.class_names or lettered)


def _delayed(source: Source, settings: NetworkSettings) -> Source:
    taps, units, ahead = settings.taps, source.units, int(settings.task == "prediction")
    if taps * len(units.names) > MAX_NETWORK_INPUTS:
        raise InputError(
            f"{len(units.names)} columns of {taps} taps pass the limit of {MAX_NETWORK_INPUTS} inputs. "
            "Choose fewer of either.",
            "inputs",
        )
    if len(source.rows) < taps + ahead + LEAST_ROWS:
        raise InputError(f"{len(source.rows)} rows are too few for {taps} taps.", "taps")
    rows = source.rows.take(slice(taps - 1 + ahead, None))
    inputs = np.hstack([delay_line(column, taps) for column in source.rows.inputs.T])[: len(rows)]
    lags = [f"(t−{lag})" if lag else "(t)" for lag in range(ahead, taps + ahead)]
    names = tuple(name + lag for name in units.names for lag in lags)
    delayed = Units(names, units.centre.repeat(taps), units.scale.repeat(taps))
    return replace(source, rows=replace(rows, inputs=inputs), units=delayed, series=True)


def _uploaded(settings: NetworkSettings, resources: Resources) -> Source:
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
    )
    if not settings.inputs and settings.task != "prediction" and set(table.variables) - {*names, target}:
        notes += (f"The first {len(names)} columns of numbers are the inputs; no more fit.",)
    source = _scaled(data, target)
    columns = {"inputs": "\n".join(names), "target": target}
    source = replace(source, rows=replace(source.rows, numbers=kept + 1), notes=notes, columns=columns)
    return _delayed(source, settings) if series else source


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
