"""The experiments. Each module here or in `gallery` that defines `EXPERIMENT` is one.

`shared` holds what they build on.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from itlviz.experiments import gallery
from itlviz.experiments.shared.catalogue import ON_OTHER_PAGES, Entry
from itlviz.experiments.shared.exhibit import Exhibit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.limits import InputError


@cache
def _modules() -> dict[str, str]:
    """Each module, by the name that its experiment usually has."""
    packages = ((__path__, __name__), (gallery.__path__, gallery.__name__))
    return {
        module.name.replace("_", "-"): f"{package}.{module.name}"
        for path, package in packages
        for module in pkgutil.iter_modules(path)
        if module.name not in ("gallery", "shared")
    }


@cache
def all_experiments() -> dict[str, Experiment[Any, Any]]:
    found = [
        module.EXPERIMENT
        for module in map(import_module, _modules().values())
        if hasattr(module, "EXPERIMENT")
    ]
    return {experiment.name: experiment for experiment in sorted(found, key=lambda each: each.order)}


def find_experiment(name: str) -> Experiment[Any, Any]:
    # Importing them all would double the time of a short command.
    found = getattr(import_module(_modules()[name]), "EXPERIMENT", None) if name in _modules() else None
    if found and found.name == name:
        return found
    if name not in all_experiments():
        raise InputError(f"There is no experiment {name[:40]!r}. Choose from {', '.join(all_experiments())}.")
    return all_experiments()[name]


def gallery_entries() -> list[Entry]:
    exhibits = (each for each in all_experiments().values() if isinstance(each, Exhibit))
    return [*(Entry(each.name, each.title, each.path, each.place) for each in exhibits), *ON_OTHER_PAGES]
