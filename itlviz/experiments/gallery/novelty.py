"""A novelty filter: the direction of least entropy is a rule that the usual rows obey."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from itlviz.criteria import renyi_entropy
from itlviz.data.datasets import Dataset
from itlviz.experiments.shared.exhibit import Score, TrainedExhibit, Trial
from itlviz.experiments.shared.exhibit_marks import hill
from itlviz.experiments.shared.exhibit_tables import (
    USE_LABELS,
    LabelledTableSettings,
    Sample,
    data_choice,
    preset_sample,
    table_sample,
)
from itlviz.experiments.shared.marks import dots, rectangle
from itlviz.experiments.shared.picture import (
    CROSS,
    FORCE,
    REAL,
    VIRTUAL,
    Axis,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    View,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.roc import area_under, roc_curve
from itlviz.experiments.shared.settings import Number
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.linear import Affine, centre_and_spread, covariance_of, inverse_root, pca
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import of_outputs
from itlviz.learning.restarts import furthest_good_start
from itlviz.learning.training import Progress, Training

ROWS = 400
STARTS = 8
# In robust deviations of the output.
ALARM = 3.0
REACH = 4.5
PRESETS = {
    "plane": "A plane in 5-D",
    "line": "A line in 2-D",
    "within": "Fails: novelties within the plane",
}
_GENERATED = {"data": list(PRESETS)}


class NoveltySettings(LabelledTableSettings):
    data: Annotated[str, data_choice("The usual rows obey one linear rule.", PRESETS)] = "plane"
    labelled: Annotated[bool, USE_LABELS] = False
    share: Annotated[
        float,
        Number("Share of novelties", "PCA copes with a few.", 0.01, 0.45, effect="restart", when=_GENERATED),
    ] = 0.1
    sigma: Annotated[
        float,
        Number("Kernel size σ", "A wide kernel acts like PCA.", 0.03, 10.0, "log", section="Learning"),
    ] = 0.3
    rate: Annotated[
        float, Number("Step size", "How fast the filter turns.", 0.001, 0.3, "log", section="Learning")
    ] = 0.007


@dataclass(frozen=True)
class Problem:
    """`axes` are the principal ones as rows, widest first. `rule` is the true normal, where it is known."""

    sample: Sample
    axes: FloatArray
    white: Affine
    rule: FloatArray | None

    @property
    def novel(self) -> np.ndarray:
        """The rows of the rarest class, if there are labels."""
        labels = self.sample.labels
        classes, sizes = np.unique(labels[labels >= 0], return_counts=True)
        return labels == classes[sizes.argmin()] if len(classes) else np.zeros(len(labels), bool)

    def novelty(self, direction: FloatArray, points: FloatArray) -> FloatArray:
        centre, spread = usual_output(self.sample.points @ direction)
        return np.abs(points @ direction - centre) / spread


def usual_output(outputs: FloatArray) -> tuple[float, float]:
    """The median and a robust deviation. Where the rule holds exactly, rounding noise is not news."""
    (centre,), (spread,) = centre_and_spread(outputs[:, None])
    return float(centre), max(float(spread), 1e-6) if np.isfinite(spread) else 1e-6


def generated(settings: NoveltySettings) -> tuple[Sample, FloatArray]:
    rng, columns = np.random.default_rng((settings.seed, 0)), 2 if settings.data == "line" else 5
    novel = np.arange(ROWS) < round(settings.share * ROWS)
    spreads = [*np.linspace(1.3, 0.75, columns)[1:], 0.07]
    points = rng.normal(0, spreads, (ROWS, columns))
    away = rng.choice([-1, 1], novel.sum()) * rng.uniform(1, 4.3, novel.sum())
    if settings.data == "within":
        points[novel, 0] = away + 2 * np.sign(away)
    else:
        points[novel, -1] = away
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    data = Dataset(points @ turn, novel.astype(np.intp), class_names=("usual", "novel"))
    return preset_sample(data), turn[-1]


def edge_on(problem: Problem, direction: FloatArray, title: str, main: bool) -> Drawing:
    """The rows with the filter's output upwards, so that the rule it has found lies level."""
    points, novel = problem.sample.points, problem.novel
    # Reflecting the narrowest axis onto the filter carries the widest to a right angle with it, smoothly.
    mirror = direction + problem.axes[-1]
    across = problem.axes[0] - 2 * mirror * (mirror @ problem.axes[0]) / max(mirror @ mirror, 1e-12)
    centre, spread = usual_output(points @ direction)
    xy = np.column_stack([(points - problem.white.centre) @ across, points @ direction - centre])
    band = rectangle(-2 * REACH, -ALARM * spread, 2 * REACH, ALARM * spread)
    flagged = xy[problem.novelty(direction, points) > ALARM]
    plain = dots(xy, colour=REAL, layer=None)
    plain = replace(plain, radius=plain.radius * (1 if main else 0.65))
    marks: list[Mark] = [
        Lines(band, 1, fill=0.12, colour=CROSS, label=f"usual, within {ALARM:g} deviations" * main),
        replace(plain, xy=xy[~novel]),
        replace(plain, xy=xy[novel], colour=FORCE, label="truly novel" * bool(main and novel.any())),
        Points(flagged, 2 * plain.radius, hollow=True, label="flagged" * main),
    ]
    x, y = Axis("a direction across the filter" * main, -5.5, 5.5), Axis("output y − median", -REACH, REACH)
    return Drawing(x, y, marks, title=title, equal_scales=False)


def densities(problem: Problem, weights: FloatArray) -> Drawing:
    ticks, marks = np.linspace(-3, 3, 241), []
    for direction, colour, label in ((problem.axes[-1], VIRTUAL, "PCA"), (weights, REAL, "entropy")):
        outputs = problem.sample.points @ direction
        density = grid_sum(outputs - np.median(outputs), 0.1, [ticks]) / len(outputs)
        marks.append(hill(ticks, density, colour, label))
    x, y = Axis("output y − median", -3, 3), Axis("density", 0, 4)
    return Drawing(x, y, marks, title="Low entropy is a sharp peak", equal_scales=False)


class Novelty(TrainedExhibit[NoveltySettings, Problem]):
    name = "novelty"
    title = "Novelty filter"
    place = "min-entropy-2"
    invitation = "Press Play to find the rule that most rows obey, and the rule-breakers stand out."
    story = (
        "The filter turns until its output has the least entropy, from a random direction that passed a "
        "quick trial. Watch the cloud flatten into a line: that is a rule which the usual rows obey, and a "
        "row's novelty is its distance from it. PCA seeks the least variance instead, so the novelties "
        "themselves push it off the rule. A novelty that obeys the rule is invisible to either filter, and "
        "there the Mahalanobis distance (Mahal.) wins."
    )
    steps = 320
    downloads = ("rows", "curves")
    settings_type = NoveltySettings

    def set_up(self, settings: NoveltySettings, resources: Resources) -> Problem:
        if settings.data == "table":
            sample, rule = table_sample(settings, resources), None
        else:
            sample, rule = generated(settings)
        principal = pca(sample.tame, sample.points.shape[1])
        white = Affine(principal.centre, inverse_root(covariance_of(sample.tame)))
        return Problem(sample, principal.matrix.T, white, rule)

    def training(self, problem: Problem, settings: NoveltySettings) -> Training:
        return Training(
            mapper=Projection(len(problem.axes), 1),
            inputs=problem.sample.points,
            objective=of_outputs(renyi_entropy),
            maximise=False,
            sigma=settings.sigma,
            rate=settings.rate,
        )

    def first_weights(self, problem: Problem, settings: NoveltySettings) -> FloatArray:
        rng, mapper = np.random.default_rng((settings.seed, 1)), Projection(len(problem.axes), 1)
        starts = [mapper.initial(rng) for _ in range(STARTS)]
        return furthest_good_start(self.training(problem, settings), starts, 200, 0.05)

    def compare(self, trial: Trial[Problem, Progress], settings: NoveltySettings) -> list[Score]:
        problem, points, scores = trial.problem, trial.problem.sample.points, []
        filters = {"entropy": trial.learnt.weights, "PCA": problem.axes[-1]}
        if (novel := problem.novel).any():
            novelties = {method: problem.novelty(w, points) for method, w in filters.items()}
            novelties["Mahal."] = np.linalg.norm(problem.white(points), axis=1)
            usual = ~novel & (problem.sample.labels >= 0)
            areas = {
                method: area_under(roc_curve(each[novel], each[usual])) for method, each in novelties.items()
            }
            scores.append(Score("Area under ROC", areas, ".3f"))
        if problem.rule is not None:
            cosines = {method: min(abs(w @ problem.rule), 1) for method, w in filters.items()}
            angles = {method: float(np.degrees(np.arccos(cosine))) for method, cosine in cosines.items()}
            scores.append(Score("Degrees off the rule", angles, ".1f"))
        spreads = {method: usual_output(points @ w)[1] for method, w in filters.items()}
        return [*scores, Score("Usual spread", spreads, ".3f")]

    def picture(self, trial: Trial[Problem, Progress], settings: NoveltySettings, view: View) -> Picture:
        problem, sample, weights = trial.problem, trial.problem.sample, trial.learnt.weights
        entropy, (centre, spread) = trial.learnt.reading.estimate.value, usual_output(sample.points @ weights)
        notes = sample.notes
        if settings.data == "table" and problem.novel.any():
            rarest = sample.class_names[sample.labels[problem.novel][0]]
            notes += (f"The rarest class, {rarest[:40]}, counts as novel.",)
        return Picture(
            {
                "filter": edge_on(problem, weights, "Least entropy", main=True),
                "pca": edge_on(problem, problem.axes[-1], "Least variance (PCA)", main=False),
                "density": densities(problem, weights),
            },
            ["filter filter filter pca pca", "filter filter filter density density"],
            [
                Formula(
                    r"\min_{\|w\|=1} H_2(y) = -\log V(y), \quad y = w^\top x",
                    f"H₂ = −log {number(np.exp(-entropy))} = {number(entropy)}",
                ),
                Formula(
                    r"\text{novelty} = |y - \text{median}| \,/\, \text{deviation}",
                    f"median {number(centre, 3)}, deviation {number(spread, 3)}",
                ),
            ],
            notes=notes,
            chosen=sample.chosen,
            narrow_layout=["filter filter"] * 7 + ["pca density"] * 5,
        )

    def sheet(self, name: str, state: Trial[Problem, Progress], settings: NoveltySettings) -> Sheet:
        numbers, points = state.problem.sample.every_row()
        novelty = state.problem.novelty(state.learnt.weights, points)
        return [("row", numbers), ("novelty", novelty), ("flagged", (novelty > ALARM).astype(int))]


EXPERIMENT = Novelty()
