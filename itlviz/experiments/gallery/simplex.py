"""A distribution over three outcomes is a point in a triangle, and each measure is a landscape over it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated

import numpy as np

from itlviz.criteria import discrete
from itlviz.experiments.shared.common_settings import Goal
from itlviz.experiments.shared.edits import Drag, PointEdit
from itlviz.experiments.shared.exhibit import Exhibit, ExhibitSettings, Score, Trial, preset_choice
from itlviz.experiments.shared.marks import contours, rectangle
from itlviz.experiments.shared.picture import (
    CROSS,
    GUIDE,
    INK,
    SELECTED,
    VIRTUAL,
    Axis,
    Drawing,
    Field,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    broken_path,
    number,
    vector,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Number, Value
from itlviz.kernels import FloatArray

CORNERS = np.array([[-1, 0], [1, 0], [0, 3**0.5]])
ACROSS, UP = Axis("", -1.15, 1.15), Axis("", -0.17, 1.9)
UNIFORM = np.full(3, 1 / 3)
LEAST = 1e-4  # No probability reaches 0, where logarithms and slopes are infinite.
RATE = 0.005
LONGEST_MOVE = 0.01
ORDERS = np.geomspace(0.02, 20, 60)
MEASURES = {
    "renyi": "Renyi entropy",
    "shannon": "Shannon entropy",
    "norm": "α-norm",
    "cs": "Cauchy-Schwarz divergence",
    "ed": "Euclidean divergence",
    "kl": "Kullback-Leibler divergence",
}
DIVERGENCES = {"cs": discrete.cauchy_schwarz, "ed": discrete.euclidean, "kl": discrete.kullback_leibler}
TEX = {
    "norm": r"\|p\|_\alpha=(\Sigma\,p_k^\alpha)^{1/\alpha}",
    "renyi": r"H_\alpha=\tfrac\alpha{1-\alpha}\log\|p\|_\alpha",
    "shannon": r"H=-\Sigma\,p_k\log p_k",
    "cs": r"D_{CS}=-\log\cos^2\angle(p,q)",
    "ed": r"D_{ED}=\|p-q\|^2",
    "kl": r"D_{KL}=\Sigma\,p_k\log(p_k/q_k)",
}
PRESETS: dict[str, dict[str, Value]] = {
    "certain": {"measure": "shannon", "goal": "min"},
    "match": {"measure": "cs", "goal": "min"},
    "flat": {"alpha": 0.02},
}


class SimplexSettings(ExhibitSettings):
    sections = ("Data", "Criterion", "Show")

    preset: Annotated[
        str,
        preset_choice(
            {
                "even": "Climb to even odds",
                "certain": "Fall to certainty",
                "match": "Match q",
                "flat": "Loses: α near 0",
            },
            ("measure", "goal", "alpha"),
        ),
    ] = "even"
    measure: Annotated[
        str, Choice("Landscape", "What shades the triangle and moves p.", MEASURES, section="Criterion")
    ] = "renyi"
    goal: Goal = "max"
    alpha: Annotated[
        float,
        Number("Order α", "Large orders heed the likeliest outcome.", 0.02, 20.0, "log", section="Criterion"),
    ] = 2.0
    temperature: Annotated[
        float,
        Number(
            "Softmax temperature T",
            "Cold sharpens p towards a corner; hot flattens it.",
            0.05,
            20.0,
            "log",
            section="Show",
            effect="view",
        ),
    ] = 2.0

    presets = PRESETS


@dataclass(frozen=True)
class Placed:
    """Where the user last put p and q. `drags` counts the placings of p."""

    p: FloatArray
    q: FloatArray
    held: bool = False
    drags: int = 0


@dataclass(frozen=True)
class Walk:
    """The paths of p and of least squares since p's placing number `drags`."""

    path: FloatArray
    ordinary: FloatArray
    drags: int


def measured(measure: str, p: FloatArray, q: FloatArray, alpha: float) -> discrete.Measured:
    if measure in DIVERGENCES:
        return DIVERGENCES[measure](p, q)
    if measure == "norm":
        return discrete.alpha_norm(p, alpha)
    return discrete.renyi(p, alpha if measure == "renyi" else 1)


def barycentric(xy: FloatArray) -> FloatArray:
    return UNIFORM + (xy - UNIFORM @ CORNERS) @ (CORNERS - UNIFORM @ CORNERS).T / 2


def nearest_distribution(values: FloatArray) -> FloatArray:
    """The Euclidean projection onto the triangle: lower all alike, and stop each at the least allowed."""
    values = values - values.max(axis=-1, keepdims=True)
    excess = np.cumsum(-np.sort(-values), axis=-1) - (1 - 3 * LEAST)
    return np.maximum(values - (excess / (1, 2, 3)).max(axis=-1, keepdims=True), 0) + LEAST


def extended(path: FloatArray, slope: FloatArray, uphill: bool) -> FloatArray:
    """One gradient step further, shortened where the slope is a cliff."""
    move = nearest_distribution(path[-1] + (RATE if uphill else -RATE) * slope) - path[-1]
    return np.vstack([path, path[-1] + move / max(1, float(np.linalg.norm(move)) / LONGEST_MOVE)])


@lru_cache(maxsize=8)
def landscape(measure: str, q: tuple[float, ...], alpha: float) -> list[Mark]:
    grids = [np.linspace(axis.low, axis.high, 130) for axis in (ACROSS, UP)]
    everywhere = nearest_distribution(barycentric(np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1)))
    values = measured(measure, everywhere, np.array(q), alpha)[0]
    low = round(float(values.min()), 2)
    high = max(float(values.max()), low + 0.01)  # The 1-norm is level.
    # White wedges cover the grid beyond each edge.
    beyond = [
        np.array([a, b, 9 * b - 8 * c, 9 * a - 8 * c])
        for a, b, c in CORNERS[[[0, 1, 2], [1, 2, 0], [2, 0, 1]]]
    ]
    return [
        Field(values, low, high, label=MEASURES[measure]),
        Lines(contours(grids, values, np.linspace(low, high, 12)[1:-1]), 1, colour=GUIDE, opacity=0.6),
        *(Lines(wedge, colour="#ffffff", fill=1) for wedge in beyond),
        Lines(CORNERS[[0, 1, 2, 0]]),
        *(
            Text(x, y + (0.09 if y else -0.09), f"always {name}")
            for (x, y), name in zip(CORNERS * (0.94, 1), "ABC", strict=True)
        ),
    ]


def bars(distributions: Mapping[str, FloatArray]) -> Drawing:
    """The distributions side by side for each outcome, by colour."""
    marks: list[Mark] = [Text(k + 0.5, -0.07, name) for k, name in enumerate("ABC")]
    for place, (colour, shares) in enumerate(distributions.items()):
        lefts = np.arange(3) + 0.12 + 0.27 * place
        boxes = [rectangle(left, 0, left + 0.22, share) for left, share in zip(lefts, shares, strict=True)]
        marks.append(Lines(broken_path(boxes), 1, fill=0.85, colour=colour))
    across, up = Axis("outcome", 0, 3, ticks=[]), Axis("probability", -0.14, 1.02)
    return Drawing(across, up, marks, title="The three points as odds", equal_scales=False)


def spectrum(p: FloatArray, alpha: float) -> Drawing:
    curve = np.array([(np.log10(order), discrete.renyi(p, order)[0]) for order in (*ORDERS, 1, alpha)])
    marks = [
        Lines(curve[:-2], 2, glides=True),
        Points(curve[-1:], 5, glides=True),
        Points(curve[-2:-1], 5, hollow=True, glides=True),
        Text(0, curve[-2, 1] + 0.12, "Shannon", size=11),
    ]
    across, up = Axis("log₁₀ α", -1.8, 1.4), Axis("nats", -0.05, 1.35)
    return Drawing(across, up, marks, title="Entropy of p at every order", equal_scales=False)


class Simplex(Exhibit[SimplexSettings, Placed, Walk]):
    name = "simplex"
    title = "The probability triangle"
    place = "probabilistic"
    invitation = "Drag p or q anywhere in the triangle, then press Play and let p follow the slope."
    story = (
        "Every point is a set of odds on A, B and C: certain at the corners, even in the middle. "
        "At α = 2 the contours are circles, so Renyi's entropy is a distance in disguise and p takes the "
        "same straight path as least squares. Other orders bend the contours and the path, and near α = 0 "
        "the top is so flat that p crawls. The dashed line is p's softmax at every temperature."
    )
    settings_type = SimplexSettings
    steps = 240
    tools = ("move",)

    def set_up(self, settings: SimplexSettings, resources: Resources) -> Placed:
        rng = np.random.default_rng(settings.seed)
        p, q = np.array([[0.82, 0.15, 0.03], [0.12, 0.26, 0.62]]) * rng.uniform(0.8, 1.2, (2, 3))
        return Placed(p / p.sum(), q / q.sum())

    def begin(self, problem: Placed, settings: SimplexSettings) -> Walk:
        return Walk(problem.p[None], problem.p[None], problem.drags)

    def paint(self, problem: Placed, edit: PointEdit, settings: SimplexSettings) -> Placed:
        if not isinstance(edit, Drag):
            return problem
        odds = nearest_distribution(barycentric(np.array(edit.position)))
        if edit.layer:
            return replace(problem, q=odds)
        return replace(problem, p=odds, held=edit.held, drags=problem.drags + 1)

    def revise(self, problem: Placed, learnt: Walk, settings: SimplexSettings) -> Walk:
        return learnt if learnt.drags == problem.drags else self.begin(problem, settings)

    def landmark(self, problem: Placed, settings: SimplexSettings) -> tuple[FloatArray, bool]:
        """The landscape's one peak or pit, and whether the goal leads away from it."""
        if settings.measure in DIVERGENCES:
            return problem.q, settings.goal == "max"
        is_pit = settings.measure == "norm" and settings.alpha > 1
        return UNIFORM, is_pit == (settings.goal == "max")

    def advance(self, problem: Placed, learnt: Walk, settings: SimplexSettings) -> Walk:
        if problem.held:
            return learnt
        slope = measured(settings.measure, learnt.path[-1], problem.q, settings.alpha)[1]
        landmark, away = self.landmark(problem, settings)
        # Tripled, the squared distance is as curved as the quadratic entropy's peak, so the race is fair.
        ordinary = extended(learnt.ordinary, 3 * discrete.euclidean(learnt.ordinary[-1], landmark)[1], away)
        return Walk(extended(learnt.path, slope, settings.goal == "max"), ordinary, learnt.drags)

    def compare(self, trial: Trial[Placed, Walk], settings: SimplexSettings) -> list[Score]:
        ends = {"p": trial.learnt.path[-1], "Least squares": trial.learnt.ordinary[-1]}
        landmark, away = self.landmark(trial.problem, settings)
        goals = np.eye(3) if away else landmark[None]
        name = "a corner" if away else "q" if settings.measure in DIVERGENCES else "even odds"
        left = {method: float(np.linalg.norm(goals - end, axis=1).min()) for method, end in ends.items()}
        return [Score(f"Distance to {name}", left, ".3f")]

    def picture(self, trial: Trial[Placed, Walk], settings: SimplexSettings, view: View) -> Picture:
        walk, p, q = trial.learnt, trial.learnt.path[-1], trial.problem.q
        softened = discrete.gibbs(-np.log(p), settings.temperature)
        every_temperature = discrete.gibbs(-np.log(p), np.geomspace(0.02, 100, 80)[:, None])
        marks = [
            *landscape(settings.measure, tuple(q), settings.alpha),
            Lines(every_temperature @ CORNERS, dashed=True, colour=SELECTED),
            Lines(walk.ordinary @ CORNERS, 5, colour=VIRTUAL, opacity=0.7),
            Lines(walk.path @ CORNERS, 2),
            Points(walk.ordinary[-1:] @ CORNERS, 6, colour=VIRTUAL, label="least squares", glides=True),
            Points(softened[None] @ CORNERS, 5, colour=SELECTED, label="softmax z", glides=True),
        ]
        for layer, (name, odds, colour) in enumerate((("p", p, INK), ("q", q, CROSS))):
            x, y = odds @ CORNERS
            marks += [
                Points(np.array([[x, y]]), 9, layer, colour=colour, label=name, glides=True),
                Text(x, y + 0.09, name, size=16, colour=colour),
            ]
        formulas = [
            Formula(tex, f"= {number(round(float(measured(measure, p, q, settings.alpha)[0]), 6), 3)}")
            for measure, tex in TEX.items()
            if measure != "kl" or settings.measure == "kl"
        ]
        return Picture(
            {
                "triangle": Drawing(
                    ACROSS, UP, marks, title=f"p = {vector(p, 2)}", axes=False, editable=True
                ),
                "bars": bars({INK: p, SELECTED: softened, CROSS: q}),
                "spectrum": spectrum(p, settings.alpha),
            },
            ["triangle triangle bars", "triangle triangle spectrum"],
            [*formulas, Formula(r"z_k\propto e^{(\log p_k)/T}", f"= {vector(softened.round(3), 2)}")],
            narrow_layout=[*["triangle triangle"] * 8, *["bars spectrum"] * 5],
        )


EXPERIMENT = Simplex()
