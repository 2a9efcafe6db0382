"""The experiments. Each module here that defines `EXPERIMENT` is one; `shared` holds what they build on."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from itlviz.experiments.shared.experiment import Experiment
from itlviz.limits import InputError


@cache
def all_experiments() -> dict[str, Experiment[Any, Any]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = [module.EXPERIMENT for module in modules if hasattr(module, "EXPERIMENT")]
    return {experiment.name: experiment for experiment in sorted(found, key=lambda each: each.order)}


def find_experiment(name: str) -> Experiment[Any, Any]:
    if name not in all_experiments():
        raise InputError(f"There is no experiment {name[:40]!r}. Choose from {', '.join(all_experiments())}.")
    return all_experiments()[name]
