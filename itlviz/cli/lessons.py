"""`itlviz lessons`: checks that lessons can be read and that their claims come true."""

import argparse
from pathlib import Path
from typing import Any

from itlviz.limits import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("lessons", help="do every step of some lessons and check its claims")
    parser.add_argument(
        "place", nargs="?", type=Path, metavar="FOLDER_OR_FILE", help="default: the built-in lessons"
    )
    parser.set_defaults(command=check)


def check(options: argparse.Namespace) -> None:
    from itlviz.lessons import BUILT_IN, check_lesson, read_lessons

    shelf = read_lessons(options.place or BUILT_IN)
    problems = list(shelf.problems)
    for name, lesson in shelf.lessons.items():
        faults = check_lesson(lesson, shelf.files[name])
        claims = sum(len(step.plan.claims) + len(step.plan.until) for step in lesson.steps)
        counts = f"steps: {len(lesson.steps)}, claims: {claims}"
        print(f"{'FAILED' if faults else 'ok':6} {lesson.title} ({counts})", flush=True)
        problems += faults
    if problems or not shelf.lessons:
        raise InputError("\n".join(problems) or "There are no lessons there. Their names end in .md.")
