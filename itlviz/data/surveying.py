"""The dependences among a table's selected columns, for `itlviz measure` and the Table page alike."""

from collections.abc import Sequence

import numpy as np

from itlviz.data.tables import Selection
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_SURVEY_COLUMNS
from itlviz.measuring import Dependence, Labels, survey
from itlviz.progress import Tick, ignore


def columns_of(selection: Selection) -> dict[str, FloatArray | Labels]:
    """From a selection that kept its gaps."""
    return {
        name: Labels(np.nan_to_num(values, nan=-1).astype(np.int64)) if name in selection.classes else values
        for name, values in zip(selection.names, np.ascontiguousarray(selection.values.T), strict=True)
    }


def survey_selection(
    selection: Selection, target: str | None = None, given: Sequence[str] = (), tick: Tick = ignore
) -> tuple[list[Dependence], list[str]]:
    """The pairs, strongest first, and notes on them."""
    columns, notes = columns_of(selection), []
    free = [name for name in columns if name not in given]
    if target is None and len(free) > MAX_SURVEY_COLUMNS:
        columns = {name: columns[name] for name in (*free[:MAX_SURVEY_COLUMNS], *given)}
        notes.append(f"Pairs are among the first {MAX_SURVEY_COLUMNS} columns. With a target, all are used.")
    return survey(columns, target=target, given=given, tick=tick), notes
