"""What a step does to the live page: its set-up, its action, and how to tell that the action was done."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from itlviz.experiments.shared.edits import Add, Change, Clear, Drag, Edit, Erase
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

    page: str = field(compare=False)
    set_up: Scene
    controls: tuple[str, ...]
    show: tuple[str, ...]
    reveal: tuple[str, ...]
    panel: str
    tools: tuple[str, ...]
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

    def strayed_settings(self, scene: Scene) -> list[str]:
        """The labels of the settings that were changed though the step does not offer them."""
        controls = self.set_up.settings_type.controls()
        free = {*self.controls, *(other for name in self.controls for other in controls[name].resets)}
        now, first = scene.settings_at(scene.step), self.set_up.settings_at(self.set_up.step)
        return [
            control.label
            for name, control in controls.items()
            if name not in free and control.effect != "view" and getattr(now, name) != getattr(first, name)
        ]

    def departure(self, scene: Scene) -> str:
        """How the student has left the set-up, other than by its action, or nothing."""
        changes = [f"{label} is different" for label in self.strayed_settings(scene)]
        made, needed = _handiwork(scene.edits), _handiwork(self.acted().edits)
        for tool, deed in (("brush", "added"), ("move", "moved"), ("erase", "erased")):
            if made[deed] > needed[deed] and tool not in self.tools:
                changes.append(f"{'extra ' * (deed == 'added')}points were {deed}")
        return f"The set-up has changed ({'; '.join(changes)}), so the text may not hold." if changes else ""

    def is_done(self, scene: Scene, open_run: OpenRun) -> bool:
        run = open_run(scene)
        if self.play and not (scene.step and run.halt(run.at(scene.step))):
            return False
        if self.until:
            before, after = Numbers(self.set_up, open_run(self.set_up)), Numbers(scene, run)
            return not any(claim.fault(before, after) for claim in self.until)
        if self.strayed_settings(scene):
            return False
        settings = scene.settings_at(scene.step)
        if not all(target.admits(getattr(settings, name)) for name, target in self.targets.items()):
            return False
        return not self.edits or _handiwork(scene.edits) >= _handiwork(self.acted().edits)


def _at(step: int, edits: Sequence[Edit]) -> list[Edit]:
    return [edit.model_copy(update={"step": step}) for edit in edits]


def _handiwork(edits: list[Edit]) -> Counter[str]:
    """How many points were added, and how many drags and erasures made."""
    return Counter(
        added=sum(len(edit.points) for edit in edits if isinstance(edit, Add)),
        moved=sum(isinstance(edit, Drag) for edit in edits),
        erased=sum(isinstance(edit, Erase | Clear) for edit in edits),
    )
