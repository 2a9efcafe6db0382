"""Rows on the stage's scale, with their units, whether from a preset or a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from itlviz.data.datasets import Dataset, delay_line
from itlviz.data.units import Units
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import centre_and_spread
from itlviz.limits import MAX_NETWORK_INPUTS, InputError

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


def scaled(data: Dataset, target: str, indicators: int = 0) -> Source:
    """The last inputs may be `indicators` of classes, whose 0 and 1 become -1 and 1."""

    def units(values: FloatArray, names: tuple[str, ...]) -> Units:
        if not data.names:
            return Units(names, np.zeros(len(names)), np.ones(len(names)))
        centre, spread = centre_and_spread(values)
        # The median sits inside one of two clusters, and then understates how far the data reaches.
        reach = np.quantile(np.abs(values - centre), 0.75, axis=0) / 1.5
        return Units(names, centre, np.where(np.isfinite(spread), np.maximum(spread, reach), 1.0))

    count, columns = data.inputs.shape
    across = units(data.inputs, data.names or numbered("x", columns))
    across.centre[columns - indicators :] = across.scale[columns - indicators :] = 0.5
    up, desired = None, np.zeros((count, 1))
    if data.desired is not None:
        up = units(data.desired[:, None], (target,))
        desired = up.to_stage(data.desired[:, None])
    labels = np.zeros(count, np.intp) if data.labels is None else data.labels
    unknown, held = np.full((count, 1), np.nan), np.zeros(count, bool)
    rows = Rows(across.to_stage(data.inputs), labels, desired, unknown, held, np.arange(1, count + 1))
    lettered = () if data.labels is None else tuple(f"class {'ABCD'[k % 4]}" for k in range(labels.max() + 1))
    return Source(rows, across, up, data.class_names or lettered)


def delayed(source: Source, settings: NetworkSettings) -> Source:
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
    lagged = Units(names, units.centre.repeat(taps), units.scale.repeat(taps))
    return replace(source, rows=replace(rows, inputs=inputs), units=lagged, series=True)
