"""The dependence of every pair of a table's columns, or of each column with a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.threads import map_shares
from itlviz.limits import InputError
from itlviz.measuring.columns import RankedColumn, copies_remark, records_to_keep
from itlviz.measuring.information import information
from itlviz.measuring.inputs import Labels, as_values, is_present, rank, split_columns
from itlviz.measuring.measurement import CANNOT_TELL, Measurement, as_measurement
from itlviz.measuring.significance import (
    SIGNIFICANCE_LEVEL,
    Matched,
    Waves,
    conditional_p_value,
    corrected,
    p_value,
    persistence,
)
from itlviz.progress import Tick, chunks, ignore

_ROWS_BETWEEN_TICKS = 1_000_000


@dataclass(frozen=True)
class Dependence:
    columns: tuple[str, str]
    rows: int
    """How many rows have both values, and all that are given."""
    information: Measurement
    p_value: float
    """Corrected for the number of pairs in the survey."""
    uncorrected_p_value: float
    pearson: float | None
    is_serial: bool
    """Whether both columns follow the order of the rows. If that is time, the p-values are too small."""
    missed_by_correlation: bool = False
    """Whether the dependence is real, and clearly over twice what a Gaussian with this correlation has."""


class _Column:
    """A column's rows that have a value, with what its pairs can share."""

    def __init__(
        self, values: FloatArray | Labels, present: np.ndarray, ranked: RankedColumn | None = None
    ) -> None:
        self.values, self.present, self.count = values, present, int(np.count_nonzero(present))
        if ranked is None and self.count:
            ranked = rank(Labels(values.codes[present]) if isinstance(values, Labels) else values[present])
        self.ranked: Any = ranked

    def on(self, rows: np.ndarray) -> "_Column":
        if np.count_nonzero(rows) == self.count:
            return self
        return _Column(self.values, rows, self.ranked.take(rows[self.present]))

    @cached_property
    def waves(self) -> Waves:
        return Waves(self.ranked)

    @cached_property
    def persistence(self) -> float:
        return persistence(self.ranked)

    @cached_property
    def unit_vector(self) -> FloatArray | None:
        if isinstance(self.values, Labels) or self.ranked.levels < 2:
            return None
        centred = self.values[self.present] - self.values[self.present].mean()
        centred = centred / np.abs(centred).max()
        return centred / math.sqrt(centred @ centred)


def survey(
    columns: Mapping[str, Any], *, target: str | None = None, given: Sequence[str] = (), tick: Tick = ignore
) -> list[Dependence]:
    """Every pair of `columns`, or each with the `target`, strongest first.

    Each pair has the `mutual_information` of its own complete rows, with the columns `given` held fixed.
    """
    for name in (*given, *([] if target is None else [target])):
        if name not in columns:
            raise InputError(f"There is no column {name!r} among those surveyed.")
    if target in given:
        raise InputError(f"{target!r} is the target, so it cannot also be held fixed.")
    values = {name: as_values(column, name) for name, column in columns.items()}
    if len({len(is_present(each)) for each in values.values()}) > 1:
        raise InputError("The columns must all have the same length.")
    complete = np.logical_and.reduce([is_present(values[name]) for name in given])
    prepared = {}
    for name, each in values.items():
        tick(0.0)
        prepared[name] = _Column(each, is_present(each) & complete)
    free = [name for name in columns if name not in given and name != target]
    pairs = list(combinations(free, 2)) if target is None else [(name, target) for name in free]
    measure = partial(_measure_pair, prepared, [prepared[name] for name in given], {})
    rows = max((column.count for column in prepared.values()), default=0) + 1000
    found: list[Dependence] = []
    for batch in chunks(len(pairs), tick, max(_ROWS_BETWEEN_TICKS // rows // (1 + 9 * len(given)), 2)):
        some = pairs[batch]
        for share in map_shares(partial(_measure_share, measure, some), len(some), 100 * rows * len(some)):
            found += share
    chances = corrected(np.array([each.uncorrected_p_value for each in found]))
    found = [_judged(each, float(chance), bool(given)) for each, chance in zip(found, chances, strict=True)]
    return sorted(found, key=lambda each: (-each.information.value, each.uncorrected_p_value))


def _measure_share(measure: Any, pairs: list[tuple[str, str]], share: slice) -> list[Dependence]:
    return [measure(pair) for pair in pairs[share]]


def _measure_pair(
    prepared: dict[str, _Column], given: list[_Column], contrasts: dict[Any, Any], names: tuple[str, str]
) -> Dependence:
    present = prepared[names[0]].present & prepared[names[1]].present
    if not (count := int(np.count_nonzero(present))):
        return Dependence(names, 0, as_measurement(CANNOT_TELL, 2), 1.0, 1.0, None, False)
    used = [column.on(present) for column in (prepared[names[0]], prepared[names[1]], *given)]
    vectors = [column.unit_vector for column in used[:2]]
    pearson = (
        None if vectors[0] is None or vectors[1] is None else float(np.clip(vectors[0] @ vectors[1], -1, 1))
    )
    remark = ""
    if (kept := records_to_keep([column.ranked for column in used])) is not None:
        remark, distinct = copies_remark(count - len(kept)), np.zeros_like(present)
        distinct[np.flatnonzero(present)[kept]] = True
        used = [column.on(distinct) for column in used]
    first, second, *fixed = used
    estimate = information([first.ranked], [second.ranked], [column.ranked for column in fixed])
    if not fixed:
        chance = p_value(first.waves, second.waves, estimate)
    else:
        # Pairs that use every row share their groups, and each column's contrasts.
        shared = contrasts if fixed[0] is given[0] else {}
        if None not in shared:
            shared[None] = Matched([column.ranked for column in fixed])
        for name, column in zip(names, used, strict=False):
            if name not in shared:
                shared[name] = shared[None].contrasts(column.ranked)
        chance = conditional_p_value(shared[names[0]], shared[names[1]], estimate)
    measurement = as_measurement(estimate, sum(column.ranked.levels > 1 for column in used), remark)
    is_serial = bool(first.persistence and second.persistence)
    return Dependence(names, count, measurement, chance, chance, pearson, is_serial)


def _judged(pair: Dependence, chance: float, is_conditional: bool) -> Dependence:
    missed = False
    if (
        pair.pearson is not None
        and chance <= SIGNIFICANCE_LEVEL
        and not is_conditional
        and abs(pair.pearson) < 0.5
    ):
        missed = pair.information.interval[0] > -math.log1p(-(pair.pearson**2))
    return replace(pair, p_value=chance, missed_by_correlation=missed)


def mutual_information_scores(X: Any, y: Any) -> tuple[FloatArray, FloatArray]:
    """For scikit-learn's `SelectKBest`: each column's information about `y`, and its p-value.

    `y` can hold classes or numbers. The p-values are left for `SelectFwe` or `SelectFdr` to correct.

    >>> X = np.random.default_rng(0).normal(size=(500, 3))
    >>> int(mutual_information_scores(X, X[:, 1] ** 2)[0].argmax())
    1
    """
    if y is None or len(targets := split_columns(y, "y")) != 1:
        raise InputError("y must be one column: the target that the features should predict.", "y")
    features = split_columns(X, "X")
    columns = {str(index): column for index, column in enumerate(features)}
    found = {each.columns[0]: each for each in survey({**columns, "y": targets[0]}, target="y")}
    pairs = [found[name] for name in columns]
    return np.array([each.information.value for each in pairs]), np.array(
        [each.uncorrected_p_value for each in pairs]
    )
