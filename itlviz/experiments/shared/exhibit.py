"""What the gallery's experiments share, so that each says only what is particular to it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Generic, TypeVar

from itlviz.experiments.shared.cloud_settings import CloudSettings
from itlviz.experiments.shared.edits import Change, Edit, PointEdit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Settings
from itlviz.kernels import FloatArray
from itlviz.learning.loop import Diverged
from itlviz.learning.training import Progress, Training

_SEED = replace(
    CloudSettings.controls()["seed"], help="The same seed gives the same run.", when={}, last=True
)


class ExhibitSettings(Settings):
    sections = ("Data", "Learning", "Show")

    seed: Annotated[int, _SEED] = 1


SettingsT = TypeVar("SettingsT", bound=ExhibitSettings)
ProblemT = TypeVar("ProblemT")
LearntT = TypeVar("LearntT")


@dataclass(frozen=True)
class Trial(Generic[ProblemT, LearntT]):
    """An exhibit at one step: its data, what has been learnt, and the steps since the last edit."""

    problem: ProblemT
    learnt: LearntT
    age: int = 0
    trouble: str = ""


class Exhibit(Experiment[SettingsT, Trial[ProblemT, LearntT]]):
    """An experiment that runs for `steps` after each edit.

    place: where the gallery's map shows it; a key of `shared.catalogue.PLACES`.
    story: three or four sentences on what to watch.
    tools: the pointer tools that apply.
    """

    place: ClassVar[str]
    story: ClassVar[str]
    steps: ClassVar[int]
    tools: ClassVar[Sequence[str]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls):
            cls.path = f"/gallery/{cls.name}"

    @abstractmethod
    def set_up(self, settings: SettingsT, resources: Resources) -> ProblemT:
        """The data, and all else that the run leaves alone, such as the ordinary method's answer."""

    @abstractmethod
    def begin(self, problem: ProblemT, settings: SettingsT) -> LearntT: ...

    @abstractmethod
    def advance(self, problem: ProblemT, learnt: LearntT, settings: SettingsT) -> LearntT: ...

    def revise(self, problem: ProblemT, learnt: LearntT, settings: SettingsT) -> LearntT:
        """What was learnt, brought up to date with an edit."""
        return learnt

    def paint(self, problem: ProblemT, edit: PointEdit, settings: SettingsT) -> ProblemT:
        """The data after one of the `tools` was used."""
        return problem

    @abstractmethod
    def picture(self, trial: Trial[ProblemT, LearntT], settings: SettingsT, view: View) -> Picture: ...

    def start(self, settings: SettingsT, resources: Resources) -> Trial[ProblemT, LearntT]:
        problem = self.set_up(settings, resources)
        return Trial(problem, self.begin(problem, settings))

    def step(self, state: Trial[ProblemT, LearntT], settings: SettingsT) -> Trial[ProblemT, LearntT]:
        try:
            return Trial(state.problem, self.advance(state.problem, state.learnt, settings), state.age + 1)
        except Diverged as error:
            return replace(state, trouble=error.pause)

    def edit(
        self, state: Trial[ProblemT, LearntT], settings: SettingsT, edits: list[Edit]
    ) -> Trial[ProblemT, LearntT]:
        problem = state.problem
        for edit in edits:
            problem = problem if isinstance(edit, Change) else self.paint(problem, edit, settings)
        try:
            return Trial(problem, self.revise(problem, state.learnt, settings))
        except Diverged as error:
            return replace(state, trouble=error.pause)

    def halt(self, state: Trial[ProblemT, LearntT], settings: SettingsT) -> str:
        return state.trouble or ("Finished." if state.age >= self.steps else "")

    def draw(self, state: Trial[ProblemT, LearntT], settings: SettingsT, view: View) -> Picture:
        return replace(self.picture(state, settings, view), explanation=self.story, tools=self.tools)


class TrainedExhibit(Exhibit[SettingsT, ProblemT, Progress]):
    """An exhibit on the learning loop. Each of the player's steps is `stride` of the optimiser's."""

    stride: ClassVar[int] = 1

    @abstractmethod
    def training(self, problem: ProblemT, settings: SettingsT) -> Training: ...

    @abstractmethod
    def first_weights(self, problem: ProblemT, settings: SettingsT) -> FloatArray: ...

    def begin(self, problem: ProblemT, settings: SettingsT) -> Progress:
        return self.training(problem, settings).read(self.first_weights(problem, settings))

    def advance(self, problem: ProblemT, learnt: Progress, settings: SettingsT) -> Progress:
        return self.training(problem, settings).advance(learnt, self.stride)

    def revise(self, problem: ProblemT, learnt: Progress, settings: SettingsT) -> Progress:
        return self.training(problem, settings).read(learnt.weights, learnt.step)
