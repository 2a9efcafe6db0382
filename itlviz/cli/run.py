"""`itlviz run`: an experiment without a browser."""

import argparse
import json
import math
from typing import Any

from itlviz.limits import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("run", help="run an experiment to its end and print its scores")
    chosen = parser.add_mutually_exclusive_group(required=True)
    chosen.add_argument("name", nargs="?", metavar="NAME")
    chosen.add_argument("--list", action="store_true", help="name the experiments")
    parser.add_argument("--seed", metavar="N", help="default: the page's")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting, as in the page's address"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from itlviz.experiments import all_experiments, find_experiment
    from itlviz.experiments.shared.run import Run

    if options.list:
        titles = {name: experiment.title for name, experiment in all_experiments().items()}
        print(json.dumps(titles, indent=2) if options.json else _listed(titles))
        return
    if not all("=" in setting for setting in options.set):
        raise InputError("Write each setting as --set NAME=VALUE, such as --set sigma=0.2.")
    settings = dict(setting.split("=", 1) for setting in options.set)
    if options.seed is not None:
        settings["seed"] = options.seed
    experiment = find_experiment(options.name)
    whole = Run(experiment, settings)
    end = whole.to_end()
    scores = {name: float(value) for name, value in experiment.results(end.state, end.settings).items()}
    if options.json:
        result = {
            "experiment": experiment.name,
            "settings": vars(end.settings),
            "steps": end.step,
            "halt": whole.halt(end),
            "scores": {name: value if math.isfinite(value) else None for name, value in scores.items()},
        }
        print(json.dumps(result, indent=2))
    else:
        print(f"{experiment.title}, after {end.step:,} steps. {whole.halt(end)}\n")
        print(_listed({name: f"{value:.5g}" for name, value in scores.items()}))


def _listed(lines: dict[str, str]) -> str:
    width = max(map(len, lines), default=0)
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines.items())
