"""Does each step as a student would, and checks that what it claims happens."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from cachetools import LRUCache

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run
from itlviz.lessons.lesson import Lesson, Step
from itlviz.lessons.numbers import Numbers
from itlviz.lessons.plan import OpenRun, Plan
from itlviz.lessons.reader import step_place
from itlviz.lessons.references import missing_pictures, missing_references
from itlviz.limits import InputError
from itlviz.scenes.scene import Scene

T = TypeVar("T")


class _Recent(LRUCache[str, Any]):
    """Spares a run from being computed again for each question about it."""

    def first(self, keys: Iterable[str]) -> Any:
        return next((self[key] for key in keys if key in self), None)

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T:
        if key not in self:
            self[key] = compute()
        return self[key]


def check_lesson(lesson: Lesson, file_name: str) -> list[str]:
    """A message for each thing that does not happen as the lesson says."""
    return [f"{file_name}: {fault}" for fault in missing_pictures(lesson.aim)] + [
        f"{step_place(file_name, number, step.title)}: {fault}"
        for number, step in enumerate(lesson.steps, 1)
        for fault in check_step(step)
    ]


def check_step(step: Step) -> list[str]:
    store = _Recent(maxsize=8)

    def open_run(scene: Scene) -> Run:
        return Run(find_experiment(scene.experiment), scene.settings, scene.edits, store=store)

    try:
        return list(missing_references(step, open_run)) or list(_faults(step.plan, open_run))
    except InputError as error:
        return [str(error)]


def _faults(plan: Plan, open_run: OpenRun) -> Iterator[str]:
    """A student may stop anywhere in a range, so the claims must hold at both its ends and its middle."""
    before = Numbers(plan.set_up, open_run(plan.set_up))
    if plan.has_action and plan.is_done(plan.set_up, open_run):
        yield "The set-up has already done the action."
    ranges = {name: target for name, target in plan.targets.items() if target.low != target.high}
    for end in ("low", "middle", "high") if ranges else ("middle",):
        scene = plan.acted(end)
        if plan.play:
            scene = scene.model_copy(update={"step": open_run(scene).to_end().step})
        after = Numbers(scene, open_run(scene))
        faults = [fault for claim in (*plan.until, *plan.claims) if (fault := claim.fault(before, after))]
        if not faults and not plan.is_done(scene, open_run):
            faults = ["The action would not be noticed as done."]
        where = "".join(f"With {name} at {getattr(target, end)}: " for name, target in ranges.items())
        yield from (where + fault for fault in faults)
