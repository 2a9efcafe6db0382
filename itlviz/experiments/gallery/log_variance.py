"""Descending the log-variance, a Gaussian's entropy, works alike at every scale of the input."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from itlviz.criteria import log_variance
from itlviz.experiments.shared.exhibit import Exhibit, ExhibitSettings, Score, Trial, preset_choice
from itlviz.experiments.shared.picture import (
    CROSS,
    GUIDE,
    REAL,
    VIRTUAL,
    Arrows,
    Axis,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    number,
    vector,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Number, Value
from itlviz.kernels import FloatArray
from itlviz.learning.linear import pca
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import Objective, of_outputs, squared_error
from itlviz.learning.optimisers import OPTIMISERS
from itlviz.learning.training import Progress, Training


class Rule(NamedTuple):
    objective: Objective
    colour: str


# The cloud is centred, so an output's mean square is its variance.
RULES = {"Log-variance": Rule(of_outputs(log_variance), REAL), "Variance": Rule(squared_error, VIRTUAL)}
DEGREES = np.linspace(-90, 90, 361)
PRESETS: dict[str, dict[str, Value]] = {
    "adam": {"optimiser": "adam"},
    "thin": {"factor": 1.5, "thickness": 0.01},
}
Runs = dict[str, list[Progress]]


class LogVarianceSettings(ExhibitSettings):
    preset: Annotated[
        str,
        preset_choice(
            {"scales": "Three scales", "adam": "Both with Adam", "thin": "Loses: thin cloud"},
            ("factor", "thickness", "optimiser", "rate"),
        ),
    ] = "scales"
    factor: Annotated[
        float, Number("Scale factor", "The inputs are shrunk and enlarged by this much.", 1.0, 100.0, "log")
    ] = 10.0
    thickness: Annotated[
        float, Number("Thickness", "The cloud's width over its length.", 0.005, 0.8, "log", effect="restart")
    ] = 0.25
    optimiser: Annotated[
        str,
        Choice(
            "Steps",
            "Adam divides by the gradient's size, which also cancels the scale.",
            {"descent": "Plain", "adam": "Adam"},
            buttons=True,
            section="Learning",
        ),
    ] = "descent"
    rate: Annotated[
        float, Number("Step size η", "The same for all six runs.", 0.0001, 1.0, "log", section="Learning")
    ] = 0.02

    presets = PRESETS

    @property
    def scales(self) -> dict[str, float]:
        return {"Small": 1 / self.factor, "Unit": 1.0, "Large": self.factor}


@dataclass(frozen=True)
class Ellipse:
    """A centred cloud, and PCA's longest and thinnest directions in it."""

    points: FloatArray
    long: FloatArray
    thin: FloatArray

    def directions(self, degrees: FloatArray) -> FloatArray:
        return np.outer(np.cos(np.radians(degrees)), self.thin) + np.outer(
            np.sin(np.radians(degrees)), self.long
        )

    def degrees(self, weights: FloatArray) -> float:
        """From the thinnest direction. A weight and its negative are the same answer."""
        return float(np.degrees(np.arctan2(weights @ self.long, weights @ self.thin)) + 90) % 180 - 90

    def variances(self, degrees: FloatArray) -> FloatArray:
        return (self.points @ self.directions(degrees).T).var(axis=0)


def valleys(cloud: Ellipse, runs: Runs, rule: str, scales: Mapping[str, float]) -> Drawing:
    """The criterion against the weight's angle, a lane for each scale, each stretched to fill its lane."""
    marks: list[Mark] = []
    colour = RULES[rule].colour
    variances = cloud.variances(DEGREES)
    for lane, (scale, run) in enumerate(zip(scales.values(), runs[rule], strict=True)):
        heights = scale**2 * variances if rule == "Variance" else np.log(scale**2 * variances) / 2
        depth = float(np.ptp(heights))
        ground = lane + 0.14 + 0.7 * (heights - heights.min()) / depth
        outline = np.vstack([(-90, lane), np.column_stack([DEGREES, ground]), (90, lane), (-90, lane)])
        angle = cloud.degrees(run.weights)
        marks += [
            Lines(outline, 1.5, fill=0.18, colour=colour),
            Text(0, lane + 0.88, f"×{number(scale, 2)}: {number(depth, 3)} deep", size=12),
            Points(
                np.array([[angle, np.interp(angle, DEGREES, ground)]]), 8, colour=colour, label=rule.lower()
            ),
        ]
    across = Axis("degrees off", -90, 90, ticks=[-90, -45, 0, 45, 90])
    up = Axis("", 0, len(scales), ticks=[])
    return Drawing(across, up, marks, title=f"Descending the {rule.lower()}", equal_scales=False)


def compass(cloud: Ellipse, weights: Mapping[str, FloatArray], scale: float) -> Drawing:
    marks: list[Mark] = [
        Points(cloud.points, 2, colour=GUIDE, opacity=0.55),
        Lines(np.outer([-5, 5], cloud.thin), dashed=True, colour=CROSS, label="thinnest direction"),
    ]
    for width, (rule, weight) in zip((5.0, 2.5), weights.items(), strict=True):
        both_ways = np.outer([-2.4, 2.4], weight)
        marks.append(Arrows(np.zeros((2, 2)), both_ways, width, colour=RULES[rule].colour))
    axis = Axis("", -3, 3, scale=scale)
    return Drawing(axis, axis, marks, title=f"Inputs ×{number(scale, 2)}")


class LogVariance(Exhibit[LogVarianceSettings, Ellipse, Runs]):
    name = "log-variance"
    title = "One step size for every scale"
    place = "parametric"
    invitation = "Six balls, one step size. Press Play and see which reach the bottom."
    story = (
        "Each run turns a unit weight towards the direction in which the cloud is thinnest. "
        "Scaling the inputs only adds a constant to the log-variance, so its three valleys are equally deep "
        "and the blue balls roll as one. The variance's valley deepens with the square of the scale, so one "
        "orange ball crawls and another is thrown from wall to wall. On a very thin cloud the logarithm's "
        "valley narrows to a crack, and it is the blue balls that overshoot."
    )
    settings_type = LogVarianceSettings
    steps = 220

    def set_up(self, settings: LogVarianceSettings, resources: Resources) -> Ellipse:
        rng = np.random.default_rng(settings.seed)
        turn = Projection(2, 2).initial(rng).reshape(2, 2)
        points = (rng.normal(size=(200, 2)) * (1, settings.thickness)) @ turn
        frame = pca(points, 2)
        return Ellipse(points - frame.centre, *frame.matrix.T)

    def trainings(self, cloud: Ellipse, settings: LogVarianceSettings, rule: str) -> list[Training]:
        return [
            Training(
                mapper=Projection(2, 1),
                inputs=scale * cloud.points,
                signal=np.zeros((len(cloud.points), 1)),
                objective=RULES[rule].objective,
                maximise=False,
                optimiser=OPTIMISERS[settings.optimiser],
                rate=settings.rate,
            )
            for scale in settings.scales.values()
        ]

    def begin(self, problem: Ellipse, settings: LogVarianceSettings) -> Runs:
        (high_on_the_slope,) = problem.directions(np.array([-75.0]))
        return {
            rule: [training.read(high_on_the_slope) for training in self.trainings(problem, settings, rule)]
            for rule in RULES
        }

    def advance(self, problem: Ellipse, learnt: Runs, settings: LogVarianceSettings) -> Runs:
        return {
            rule: list(map(Training.advance, self.trainings(problem, settings, rule), runs))
            for rule, runs in learnt.items()
        }

    def revise(self, problem: Ellipse, learnt: Runs, settings: LogVarianceSettings) -> Runs:
        return {
            rule: list(map(Training.read, self.trainings(problem, settings, rule), (r.weights for r in runs)))
            for rule, runs in learnt.items()
        }

    def compare(self, trial: Trial[Ellipse, Runs], settings: LogVarianceSettings) -> list[Score]:
        misses = {
            rule: [abs(trial.problem.degrees(run.weights)) for run in runs]
            for rule, runs in trial.learnt.items()
        }
        return [
            Score("Degrees off, at worst", {rule: max(misses[rule]) for rule in RULES}, ".1f"),
            *(
                Score(f"{size} inputs", {rule: misses[rule][lane] for rule in RULES}, ".1f")
                for lane, size in enumerate(settings.scales)
            ),
        ]

    def picture(self, trial: Trial[Ellipse, Runs], settings: LogVarianceSettings, view: View) -> Picture:
        cloud, runs = trial.problem, trial.learnt
        panels = {
            name: valleys(cloud, runs, rule, settings.scales)
            for name, rule in zip(("log", "plain"), RULES, strict=True)
        }
        for lane, (size, scale) in enumerate(settings.scales.items()):
            panels[size] = compass(cloud, {rule: runs[rule][lane].weights for rule in RULES}, scale)
        entropies, variances = (np.array([run.reading.estimate.value for run in runs[r]]) for r in RULES)
        return Picture(
            panels,
            [*["log log log plain plain plain"] * 3, *["Small Small Unit Unit Large Large"] * 2],
            [
                Formula(r"H=\tfrac12\log\operatorname{var}y", f"blue: {vector(entropies, 2)}"),
                Formula(r"\nabla H=\langle yx\rangle/\operatorname{var}y", f"η = {number(settings.rate)}"),
                Formula(r"\operatorname{var}y", f"orange: {vector(variances, 2)}"),
            ],
            narrow_layout=[*["log log log"] * 7, *["plain plain plain"] * 7, *["Small Unit Large"] * 4],
        )


EXPERIMENT = LogVariance()
