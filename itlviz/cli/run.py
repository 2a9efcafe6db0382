"""`itlviz run`: an experiment or a scene file without a browser."""

import argparse
import json
import math
from typing import Any

from itlviz.limits import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("run", help="run an experiment or a scene file, and print its scores")
    chosen = parser.add_mutually_exclusive_group(required=True)
    chosen.add_argument("source", nargs="?", metavar="NAME|FILE", help="an experiment, or a scene file")
    chosen.add_argument("--list", action="store_true", help="name the experiments")
    parser.add_argument("--seed", metavar="N", help="default: the page's, or the scene's")
    parser.add_argument(
        "--step", metavar="N|end", help="where to stop; default: the end, or the scene's step"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting, as in the page's address"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from itlviz.experiments import all_experiments, find_experiment
    from itlviz.scenes.replay import replay

    if options.list:
        titles = {name: experiment.title for name, experiment in all_experiments().items()}
        print(json.dumps(titles, indent=2) if options.json else _listed(titles))
        return
    if not all("=" in setting for setting in options.set):
        raise InputError("Write each setting as --set NAME=VALUE, such as --set sigma=0.2.")
    settings = dict(setting.split("=", 1) for setting in options.set)
    if options.seed is not None:
        settings["seed"] = options.seed
    step = int(options.step) if options.step and options.step.isdecimal() else options.step
    result = replay(options.source, settings, step=step)
    if options.json:
        scores = {name: value if math.isfinite(value) else None for name, value in result.scores.items()}
        about = {"experiment": result.experiment, "settings": result.settings, "steps": result.step}
        print(json.dumps({**about, "halt": result.halt, "scores": scores}, indent=2))
    else:
        title = find_experiment(result.experiment).title
        print(f"{title}, at step {result.step:,}. {result.halt or 'With --step end it runs on.'}\n")
        print(_listed({name: f"{value:.5g}" for name, value in result.scores.items()}))


def _listed(lines: dict[str, str]) -> str:
    width = max(map(len, lines), default=0)
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines.items())
