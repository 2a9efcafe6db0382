"""A novelty filter: the direction of least entropy is a rule that the usual rows obey."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Annotated

import numpy as np

from itlviz.criteria import renyi_entropy
from itlviz.data.datasets import Dataset
from itlviz.experiments.shared.exhibit import Score, TrainedExhibit, Trial
from itlviz.experiments.shared.exhibit_marks import hill, rows_where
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
    Details,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.roc import area_under, roc_curve
from itlviz.experiments.shared.settings import Number
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray, grid_sum
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import (
    Affine,
    centre_and_spread,
    covariance_of,
    inverse_root,
    is_usual,
    pca,
    whitening,
)
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import of_outputs
from itlviz.learning.restarts import furthest_good_start
from itlviz.learning.training import Progress, Training

ROWS = 400
STARTS = 8
# The chance that any row is flagged in a table whose usual outputs are Gaussian.
FALSE_ALARM = 0.05
MOST_LISTED = 8
MOST_RINGED = 2000
REACH = 4.5
# A row beyond the axes has its number beside its pin.
LABEL_REACH = np.array([4.9, 4.2])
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
    """`axes` are the principal ones as rows, widest first. `rule` is the true normal, where it is known.

    `robust` whitens the usual rows. `alarm` is the novelty above which a row is flagged.
    """

    sample: Sample
    axes: FloatArray
    white: Affine
    rule: FloatArray | None
    robust: Affine
    alarm: float

    @property
    def novel(self) -> np.ndarray:
        """The rows of the rarest class, if there are labels."""
        labels = self.sample.labels
        classes, sizes = np.unique(labels[labels >= 0], return_counts=True)
        return labels == classes[sizes.argmin()] if len(classes) else np.zeros(len(labels), bool)

    def novelty(self, direction: FloatArray, points: FloatArray) -> FloatArray:
        centre, spread = usual_output(self.sample.points @ direction)
        return np.abs(points @ direction - centre) / spread

    def is_far(self, points: FloatArray) -> np.ndarray:
        """The filter is blind to a wild value in a column that its rule leaves out."""
        return ~is_usual(self.robust(points))

    def flags(self, direction: FloatArray, rows: IntArray, points: FloatArray) -> "Flags":
        novelty, far = self.novelty(direction, points), self.is_far(points)
        flagged = np.flatnonzero(far | (novelty > self.alarm))
        flagged = flagged[np.lexsort((-novelty[flagged], ~far[flagged]))]
        return Flags(rows_where(rows, flagged), points[flagged], novelty[flagged], far[flagged], len(points))


@dataclass(frozen=True)
class Flags:
    """The flagged ones of `checked` rows, the most unusual first."""

    rows: IntArray | None
    points: FloatArray
    novelty: FloatArray
    far: np.ndarray
    checked: int

    def listing(self) -> Details | None:
        if self.rows is None:
            return None
        listed = zip(self.rows[:MOST_LISTED], self.novelty, self.far, strict=False)
        rows = [
            [str(row), number(novelty, 3), "far from the rest" if far else "off the rule"]
            for row, novelty, far in listed
        ]
        more = [f"The first {MOST_LISTED}. Export has them all."] * (len(self.rows) > MOST_LISTED)
        title = f"{len(self.rows):,} of {self.checked:,} rows flagged"
        return Details(title, more, [["row", "novelty", "why"], *rows] if rows else [])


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


def edge_on(problem: Problem, direction: FloatArray, flags: Flags, title: str, main: bool) -> Drawing:
    """The rows with the filter's output upwards, so that the rule it has found lies level."""
    points, novel = problem.sample.points, problem.novel
    # Reflecting the narrowest axis onto the filter carries the widest to a right angle with it, smoothly.
    mirror = direction + problem.axes[-1]
    across = problem.axes[0] - 2 * mirror * (mirror @ problem.axes[0]) / max(mirror @ mirror, 1e-12)
    centre, spread = usual_output(points @ direction)

    def placed(some: FloatArray) -> FloatArray:
        return np.column_stack([(some - problem.white.centre) @ across, some @ direction - centre])

    xy, rows, ringed = placed(points), problem.sample.rows, slice(MOST_RINGED)
    band = rectangle(-2 * REACH, -problem.alarm * spread, 2 * REACH, problem.alarm * spread)
    plain = dots(xy, colour=REAL, layer=None)
    plain = replace(plain, radius=plain.radius * (1 if main else 0.65))
    rings = Points(placed(flags.points[ringed]), 2 * plain.radius, hollow=True, colour=FORCE, beyond="pinned")
    marks: list[Mark] = [
        Lines(band, 1, fill=0.12, colour=CROSS, label=f"usual, within {problem.alarm:.1f} deviations" * main),
        replace(plain, xy=xy[~novel], rows=rows_where(rows, ~novel)),
        replace(
            plain,
            xy=xy[novel],
            rows=rows_where(rows, novel),
            colour=FORCE,
            label="truly novel" * bool(main and novel.any()),
        ),
        replace(rings, label="flagged" * main),
    ]
    if flags.rows is not None:
        unlearnt = ~np.isin(flags.rows[ringed], rows)
        marks.append(replace(plain, xy=rings.xy[unlearnt], rows=flags.rows[ringed][unlearnt], glides=False))
        places = rings.xy[: MOST_LISTED * main].clip(-LABEL_REACH, LABEL_REACH).tolist()
        marks += [
            Text(x, y - np.copysign(0.35, y), f"row {row}", colour=FORCE)
            for (x, y), row in zip(places, flags.rows, strict=False)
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
        alarm = NormalDist().inv_cdf(1 - FALSE_ALARM / 2 / len(sample.every_row()[0]))
        return Problem(sample, principal.matrix.T, white, rule, whitening(sample.points), alarm)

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
        # A long table's other rows cost too much to check at every step.
        at_rest = settings.data == "table" and trial.age in (0, self.steps)
        checked = sample.every_row() if at_rest else (sample.rows, sample.points)
        flags, pca_flags = (problem.flags(direction, *checked) for direction in (weights, problem.axes[-1]))
        return Picture(
            {
                "filter": edge_on(problem, weights, flags, "Least entropy", main=True),
                "pca": edge_on(problem, problem.axes[-1], pca_flags, "Least variance (PCA)", main=False),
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
            details=flags.listing(),
            notes=notes,
            chosen=sample.chosen,
            narrow_layout=["filter filter"] * 7 + ["pca density"] * 5,
        )

    def sheet(self, name: str, state: Trial[Problem, Progress], settings: NoveltySettings) -> Sheet:
        numbers, points = state.problem.sample.every_row()
        novelty = state.problem.novelty(state.learnt.weights, points)
        far = state.problem.is_far(points)
        flagged = far | (novelty > state.problem.alarm)
        return [
            ("row", numbers),
            ("novelty", novelty),
            ("flagged", flagged.astype(int)),
            ("far", far.astype(int)),
        ]


EXPERIMENT = Novelty()
