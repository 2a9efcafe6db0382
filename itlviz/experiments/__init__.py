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
def all_experiments() -> dict[str, Experiment[Any, Any]]:
    places = [
        *pkgutil.iter_modules(__path__, f"{__name__}."),
        *pkgutil.iter_modules(gallery.__path__, f"{gallery.__name__}."),
    ]
    modules = [import_module(place.name) for place in places]
    found = [module.EXPERIMENT for module in modules if hasattr(module, "EXPERIMENT")]
    return {experiment.name: experiment for experiment in sorted(found, key=lambda each: each.order)}


def find_experiment(name: str) -> Experiment[Any, Any]:
    if name not in all_experiments():
        raise InputError(f"There is no experiment {name[:40]!r}. Choose from {', '.join(all_experiments())}.")
    return all_experiments()[name]


def gallery_entries() -> list[Entry]:
    exhibits = (each for each in all_experiments().values() if isinstance(each, Exhibit))
    return [*(Entry(each.name, each.title, each.path, each.place) for each in exhibits), *ON_OTHER_PAGES]
