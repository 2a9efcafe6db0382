"""What a step does to the live page: its set-up, its action, and how to tell that the action was done."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field

from itlviz.experiments.shared.edits import Add, Change, Drag, Edit, Step, Strict
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Settings, Value
from itlviz.lessons.claims import Claim
from itlviz.lessons.numbers import Numbers


class Position(Strict):
    """Where a player stands: its run, its step and what it shows."""

    settings: dict[str, Value]
    edits: list[Edit] = Field(default_factory=list)
    step: Step = 0
    shown: dict[str, Value] = Field(default_factory=dict)
    view: View = View()


OpenRun = Callable[[Position], Run]


class Target(NamedTuple):
    """The values of a setting that count as done. They are all the same unless it is a range of numbers."""

    low: Value
    middle: Value
    high: Value

    def admits(self, value: Any) -> bool:
        if self.low == self.high or isinstance(value, str):
            return value == self.low
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Plan:
    """The action is to reach the `targets`, make the `edits` and then perhaps `play` to the end.

    With `until`, any way of making those claims true will do, and the targets and edits are one such way.
    """

    experiment: Experiment[Any, Any]
    settings: Settings
    points: tuple[Add, ...]
    start: int
    controls: tuple[str, ...]
    show: tuple[str, ...]
    reveal: tuple[str, ...]
    targets: Mapping[str, Target]
    edits: tuple[Add | Drag, ...]
    play: bool
    until: tuple[Claim, ...]
    claims: tuple[Claim, ...]

    @property
    def has_action(self) -> bool:
        return bool(self.targets or self.edits or self.play)

    def set_up(self) -> Position:
        settings = vars(self.settings)
        shown = self._with_effect("view", settings)
        return Position(settings=settings, edits=[*self.points], step=self.start, shown=shown)

    def acted(self, end: str = "middle") -> Position:
        """After the action, but before any playing. `end` picks one of each target's values."""
        values = {name: getattr(target, end) for name, target in self.targets.items()}
        first, controls = self.set_up(), self.settings.controls()
        restart, live = self._with_effect("restart", values), self._with_effect("live", values)
        reset = {name for changed in restart for name in controls[changed].resets}
        kept = {name: value for name, value in first.settings.items() if name not in reset}
        points = [] if any(controls[name].replaces == 0 for name in restart) else first.edits
        step = 0 if restart else first.step
        edits = [Change(step=step, values=live)] if live else []
        return Position(
            settings=vars(self.settings.parse(kept | restart)),
            edits=[*points, *edits, *(edit.model_copy(update={"step": step}) for edit in self.edits)],
            step=step,
            shown=first.shown | self._with_effect("view", values),
        )

    def is_done(self, position: Position, open_run: OpenRun) -> bool:
        run = open_run(position)
        moment = run.at(position.step)
        if self.play and not (position.step and run.halt(moment)):
            return False
        if self.until:
            before, after = self.numbers(self.set_up(), open_run), self.numbers(position, open_run)
            return not any(claim.fault(before, after) for claim in self.until)
        settings = moment.settings.changed(position.shown, "view")
        needed = _handiwork([*self.points, *self.edits]) if self.edits else (0, 0)
        return all(target.admits(getattr(settings, name)) for name, target in self.targets.items()) and all(
            made >= least for made, least in zip(_handiwork(position.edits), needed, strict=True)
        )

    def numbers(self, position: Position, open_run: OpenRun) -> Numbers:
        moment = open_run(position).at(position.step)
        return Numbers(self.experiment, moment, moment.settings.changed(position.shown, "view"))

    def _with_effect(self, effect: str, values: Mapping[str, Value]) -> dict[str, Value]:
        controls = self.settings.controls()
        return {name: value for name, value in values.items() if controls[name].effect == effect}


def _handiwork(edits: list[Edit]) -> tuple[int, int]:
    """How many points were added, and how many dragged."""
    added = sum(len(edit.points) for edit in edits if isinstance(edit, Add))
    return added, len({edit.index for edit in edits if isinstance(edit, Drag)})
