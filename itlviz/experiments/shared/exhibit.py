"""What the gallery's experiments share, so that each says only what is particular to it."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from itlviz.experiments.shared.common_settings import SEED
from itlviz.experiments.shared.edits import Change, Edit, PointEdit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import CROSS, REAL, VIRTUAL, Curve, CurveChart, Details, Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Settings, Value
from itlviz.kernels import FloatArray
from itlviz.learning.loop import Diverged
from itlviz.learning.training import Progress, Training


def preset_choice(options: Mapping[str, str], resets: tuple[str, ...]) -> Choice:
    return Choice(
        "Preset", "A starting point for the controls below.", options, effect="restart", resets=resets
    )


class ExhibitSettings(Settings):
    """`presets` has the settings that each value of the setting `preset_by` suggests."""

    sections = ("Data", "Learning", "Show")
    presets: ClassVar[Mapping[str, dict[str, Value]]] = {}
    preset_by: ClassVar[str] = "preset"

    seed: Annotated[int, replace(SEED, last=True)] = 1

    @classmethod
    def suggested(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        return cls.presets.get(str(given.get(cls.preset_by)), {})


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


@dataclass(frozen=True)
class Score:
    """A plain measure of success, for the exhibit's method first and then the ordinary ones."""

    name: str
    by_method: dict[str, float]
    form: str = ".3g"

    @property
    def is_share(self) -> bool:
        return self.form.endswith("%")

    @property
    def title(self) -> str:
        return f"{self.name}, %" if self.is_share else self.name

    def key(self, method: str) -> str:
        return f"{self.title}: {method}"

    def results(self) -> dict[str, float]:
        """In the units of the score card, so a share is in per cent."""
        scale = 100 if self.is_share else 1
        return {self.key(method): scale * value for method, value in self.by_method.items()}

    def text(self, method: str) -> str:
        value = self.by_method.get(method, math.nan)
        return "–" if math.isnan(value) else format(value, self.form).replace("-", "−")

    def chart(self) -> CurveChart:
        colours = zip(self.by_method, cycle((REAL, VIRTUAL, CROSS)))
        return CurveChart(self.title, [Curve(self.key(method), method, colour) for method, colour in colours])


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

    def criterion(self, learnt: LearntT) -> float | None:
        """The value to chart against the step, if there is one."""
        return None

    @abstractmethod
    def compare(self, trial: Trial[ProblemT, LearntT], settings: SettingsT) -> list[Score]:
        """The score card. Its first line is also charted, unless the picture has its own charts."""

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

    def results(self, state: Trial[ProblemT, LearntT], settings: SettingsT) -> dict[str, float]:
        scores = self.compare(state, settings)
        return {key: value for score in scores for key, value in score.results().items()}

    def scores(self, state: Trial[ProblemT, LearntT], settings: SettingsT) -> dict[str, float]:
        criterion = self.criterion(state.learnt)
        return {**self.results(state, settings), **({} if criterion is None else {"criterion": criterion})}

    def draw(self, state: Trial[ProblemT, LearntT], settings: SettingsT, view: View) -> Picture:
        picture, scores = self.picture(state, settings, view), self.compare(state, settings)
        methods = list(dict.fromkeys(method for score in scores for method in score.by_method))
        rows = [["", *methods], *([score.name, *map(score.text, methods)] for score in scores)]
        charts = [score.chart() for score in scores[:1]]
        if self.criterion(state.learnt) is not None:
            charts.append(CurveChart("Criterion against step", [Curve("criterion", "criterion")]))
        return replace(
            picture,
            explanation=self.story,
            tools=self.tools,
            score=Details("Score", [], rows) if scores else None,
            charts=picture.charts or charts,
        )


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

    def criterion(self, learnt: Progress) -> float:
        return learnt.reading.estimate.value
