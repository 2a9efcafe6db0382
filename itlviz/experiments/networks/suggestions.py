"""The settings that suit those a user or a link has chosen."""

from collections.abc import Mapping
from typing import Any

from itlviz.experiments.networks.tasks import PRESETS, TASKS
from itlviz.experiments.shared.settings import Value

FIRST_TASK = {"1": "entropy", "2": "infomax", "3": "classify"}
# What a rate must be, next to Adam's, to move about as far.
RATE_FACTORS = {"momentum": 2.0, "descent": 5.0}


def suggestions(given: Mapping[str, Any]) -> dict[str, Value]:
    name, data = _task_for(given), str(given.get("data"))
    task = TASKS[name]
    data = data if data in (*task.presets, "table") else task.presets[0]
    values: dict[str, Value] = {
        **{"switch": task.switch, "task": name, "data": data},
        **{"criterion": task.criteria[0], "mapper": task.mappers[0]},
        **task.suggests,
        **(PRESETS[data].suggests if data in PRESETS else {}),
    }
    if (name, data) == ("layerwise", "table"):
        values["taps"] = 1
    if (name, data) == ("classify", "table"):
        values["decay"] = 1.0
    if task.target == "desired" and data == "table":
        # A table's noise is unknown. A narrow kernel and free weights would fit it where rows are few.
        values |= {"sigma": 0.6, "decay": 1.0}
    if task.target == "desired" and str(given.get("criterion")).startswith("qmi"):
        # A narrow kernel is content with any invertible function of the target; a wide one wants a line.
        values |= {"sigma": 0.8, "starts": 4}
    if given.get("noise") == "bimodal":
        # From the start, a narrow kernel would fit part of the curve to each mode.
        values["anneal"] = 5.0
    values["rate"] = round(float(values["rate"]) * RATE_FACTORS.get(str(given.get("optimiser")), 1), 4)
    return values


def _task_for(given: Mapping[str, Any]) -> str:
    """A link may name only its data, or only its switch position."""
    if str(given.get("task")) in TASKS:
        return str(given["task"])
    position = str(given.get("switch", ""))
    usual = FIRST_TASK.get(position, "classify")
    allowed = [name for name in (usual, *TASKS) if position in ("", str(TASKS[name].switch))]
    return next((name for name in allowed if str(given.get("data")) in TASKS[name].presets), usual)
