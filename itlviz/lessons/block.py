"""Reads a step's block of TOML into its plan."""

import math
import tomllib
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import BeforeValidator, Field, ValidationError

from itlviz.experiments import all_experiments
from itlviz.experiments.shared.edits import Add, Drag, Position, Step, Strict
from itlviz.experiments.shared.settings import Control, Number, Settings, Upload, Value
from itlviz.lessons.claims import read_claim
from itlviz.lessons.plan import Plan, Target
from itlviz.limits import MAX_NAME_LENGTH, MAX_PAINTED_POINTS, InputError
from itlviz.scenes.link import unpack_link
from itlviz.scenes.scene import Scene

# These say how a page looks, and are no settings.
DISPLAY = ("present", "theme")
# What word processors and web pages put in the place of the characters that TOML needs.
_PLAIN = str.maketrans("“”„‘’−–\u00a0\u202f", '"""\'\'--  ')


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _planar(value: Any) -> Any:
    return [value, 0] if isinstance(value, int | float) else value


Point = Annotated[Position, BeforeValidator(_planar)]
Points = Annotated[tuple[Point, ...], Field(max_length=MAX_PAINTED_POINTS)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Readouts = Annotated[tuple[Literal["score", "formula", "curves", "charts"], ...], BeforeValidator(_listed)]
Tools = Annotated[tuple[Literal["add", "move", "brush", "erase"], ...], BeforeValidator(_listed)]


class Block(Strict):
    page: str
    points: Points = ()
    start: Step | None = None
    controls: Names = ()
    show: Readouts = ("formula",)
    reveal: Readouts = ()
    panel: Name = ""
    tools: Tools | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    add: Points = ()
    drag: dict[Annotated[int, Field(ge=1)], Point] = Field(default_factory=dict)
    play: bool = False
    until: Names = ()
    claims: Names = ()

    @property
    def needed_tools(self) -> tuple[str, ...]:
        """With `until`, a point that was added in the wrong place must be movable."""
        needs = {"add": self.add, "move": self.drag or (self.add and self.until)}
        return tuple(tool for tool, needed in needs.items() if needed)


def read_plan(toml: str) -> Plan:
    block = _block(toml)
    set_up = _set_up(block)
    controls = tuple(dict.fromkeys((*block.set, *block.controls)))
    named = {name: _control(set_up.settings_type, name) for name in controls}
    added = [Add(step=0, points=list(block.add))] if block.add else []
    dragged = [Drag(step=0, index=number - 1, position=place) for number, place in block.drag.items()]
    plan = Plan(
        page=block.page.strip(),
        set_up=set_up,
        controls=controls,
        show=block.show,
        reveal=block.reveal,
        panel=block.panel,
        tools=block.needed_tools if block.tools is None else block.tools,
        targets={name: _target(named[name], wanted) for name, wanted in block.set.items()},
        edits=(*added, *dragged),
        play=block.play,
        until=tuple(map(read_claim, block.until)),
        claims=tuple(map(read_claim, block.claims)),
    )
    if plan.until and not plan.has_action:
        raise InputError("“until” needs one way to get there: give set, add, drag or play too.")
    plan.acted()  # Refuses targets that the page's other settings rule out.
    return plan


def _block(toml: str) -> Block:
    try:
        return Block.model_validate(tomllib.loads(toml.translate(_PLAIN)))
    except ValidationError as error:
        first = error.errors()[-1]
        key = str(first["loc"][0])[:40]
        if first["type"] == "extra_forbidden":
            raise InputError(f"There is no key “{key}”. Use {', '.join(Block.model_fields)}.") from None
        raise InputError(f"“{key}”: {first['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"Its block is not valid TOML: {str(error)[:200]}.") from None


def _set_up(block: Block) -> Scene:
    scene = _page(block.page)
    step = scene.step if block.start is None else block.start
    points = [Add(step=0, points=list(block.points))] if block.points else []
    edits = sorted(
        (edit for edit in [*scene.edits, *points] if edit.step <= step), key=lambda edit: edit.step
    )
    return Scene.checked({**vars(scene), "edits": edits, "step": step})


def _page(address: str) -> Scene:
    """An address or a shared link, from this server or another, under any path prefix."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        raise InputError("“page” is not an address.") from None
    if parts.fragment:
        if not parts.fragment.startswith("v") or (scene := unpack_link(parts.fragment)[0]).files:
            raise InputError("“page” must be a link that needs no uploaded data and no stored scene.")
        return scene
    path = "/" + parts.path.strip("/")
    experiments = sorted(all_experiments().values(), key=lambda each: -len(each.path))
    for experiment in experiments:
        if path.endswith(experiment.path) or (experiment.path == "/" and parts.path.endswith("/")):
            values = {name: text for name, text in parse_qsl(parts.query) if name not in DISPLAY}
            for name in values:
                _control(experiment.settings_type, name)
            return Scene.checked({"experiment": experiment.name, "settings": values})
    raise InputError(f"There is no page at “{path[:80]}”. Copy the address from the browser.")


def _control(settings: type[Settings], name: str) -> Control:
    usable = {key: each for key, each in settings.controls().items() if not isinstance(each, Upload)}
    if name not in usable:
        raise InputError(f"This page has no setting “{name[:40]}”. It has {', '.join(usable)}.")
    return usable[name]


def _target(control: Control, wanted: Any) -> Target:
    try:
        values = [control.parse(each) for each in (wanted if isinstance(wanted, list) else [wanted])]
    except ValueError as error:
        raise InputError(str(error)) from None
    if len(values) == 1:
        return Target(*values * 3)
    numbers = sorted(value for value in values if not isinstance(value, str))
    if not isinstance(control, Number) or not len(numbers) == len(values) == 2:
        raise InputError(f"{control.label} takes one value or, if it is a number, a range such as [1, 3].")
    low, high = numbers
    halfway = math.sqrt(low * high) if control.slider == "log" else (low + high) / 2
    middle: Value = round(float(f"{halfway:.2g}")) if control.whole else float(f"{halfway:.2g}")
    return Target(low, middle if low <= float(middle) <= high else low, high)
