"""What a step does to the live page: its set-up, its action, and how to tell that the action was done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from itlviz.experiments.shared.edits import Add, Change, Drag, Edit
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Value
from itlviz.lessons.claims import Claim
from itlviz.lessons.numbers import Numbers
from itlviz.scenes.scene import Scene

OpenRun = Callable[[Scene], Run]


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

    set_up: Scene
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

    def acted(self, end: str = "middle") -> Scene:
        """After the action, but before any playing. `end` picks one of each target's values."""
        controls = self.set_up.settings_type.controls()
        values = {name: getattr(target, end) for name, target in self.targets.items()}
        live = {name: values.pop(name) for name in self.targets if controls[name].effect == "live"}
        scene = self.set_up.changed(values)
        step, edits = scene.step, scene.edits
        if any(controls[name].effect == "restart" for name in values):
            replaced = {controls[name].replaces for name in values}
            kept = [edit for edit in edits if isinstance(edit, Change) or edit.layer not in replaced]
            step, edits = 0, _at(0, kept)
        made = _at(step, [Change(step=0, values=live), *self.edits] if live else self.edits)
        return Scene.checked({**vars(scene), "edits": edits + made, "step": step})

    def is_done(self, scene: Scene, open_run: OpenRun) -> bool:
        run = open_run(scene)
        if self.play and not (scene.step and run.halt(run.at(scene.step))):
            return False
        if self.until:
            before, after = Numbers(self.set_up, open_run(self.set_up)), Numbers(scene, run)
            return not any(claim.fault(before, after) for claim in self.until)
        settings = scene.settings_at(scene.step)
        if not all(target.admits(getattr(settings, name)) for name, target in self.targets.items()):
            return False
        pairs = zip(_handiwork(scene.edits), _handiwork(self.acted().edits), strict=True)
        return not self.edits or all(made >= needed for made, needed in pairs)


def _at(step: int, edits: Sequence[Edit]) -> list[Edit]:
    return [edit.model_copy(update={"step": step}) for edit in edits]


def _handiwork(edits: list[Edit]) -> tuple[int, int]:
    """How many points were added, and how many drags made."""
    added = sum(len(edit.points) for edit in edits if isinstance(edit, Add))
    return added, sum(isinstance(edit, Drag) for edit in edits)
