"""Binary information gain optimisation (Schraudolph and Sejnowski, 1993): nodes that ask good questions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.random import Generator

from itlviz.criteria import Estimate
from itlviz.data.datasets import Dataset, vowels
from itlviz.experiments.shared.exhibit import Score, TrainedExhibit, Trial
from itlviz.experiments.shared.exhibit_marks import group_dots, hill, plane_of, wash
from itlviz.experiments.shared.exhibit_tables import (
    TAME_REACH,
    LabelledTableSettings,
    Sample,
    data_choice,
    preset_sample,
    table_sample,
)
from itlviz.experiments.shared.marks import contours
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    INK,
    Axis,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    View,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Number, Value
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray, grid_sum
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import Affine, covariance_of, pca, unit_rows
from itlviz.learning.mappers import ACTIVATIONS, Network
from itlviz.learning.optimisers import Descent
from itlviz.learning.restarts import furthest_good_start
from itlviz.learning.training import Progress, Training

STARTS = 8
FRONT_VOWELS = ("heed", "hid", "head", "had")
# A row this near a border, in deviations of the node's input, is a close call.
CLOSE = 0.25
PRESETS = {"vowels": "Vowels", "blobs": "Four blobs", "pitch": "Fails: vowels with F3 and pitch"}
SUGGESTED: dict[str, dict[str, Value]] = {"blobs": {"nodes": 2}}
logistic = ACTIVATIONS["sigmoid"].apply


class BingoSettings(LabelledTableSettings):
    data: Annotated[str, data_choice("The nodes never see the colours.", PRESETS, ("nodes",))] = "vowels"
    nodes: Annotated[
        int, Number("Nodes", "Each asks one yes-or-no question.", 1, 3, effect="restart", section="Learning")
    ] = 1
    rate: Annotated[
        float, Number("Step size η", "How far the weights move.", 0.02, 20.0, "log", section="Learning")
    ] = 0.35

    presets = SUGGESTED


@dataclass(frozen=True)
class Problem:
    """`standard` takes rows to the nodes' inputs, and `principal` takes those to PCA's answers."""

    sample: Sample
    standard: Affine
    principal: Affine
    plane: Affine
    axes: list[Axis]

    @property
    def inputs(self) -> FloatArray:
        return self.standard(self.sample.tame)


def preset(name: str, rng: Generator) -> Dataset:
    if name == "blobs":
        labels, corners = np.arange(600) % 4, np.array([[-2.1, -0.5], [-0.6, 1.6], [0.6, -1.6], [2.1, 0.5]])
        return Dataset(rng.normal(corners[labels], 0.3), labels)
    data = vowels(0, rng)
    words = np.array(data.class_names)[data.labels]
    labels = np.where(words == "heard", -1, ~np.isin(words, FRONT_VOWELS))
    columns = [1, 0] if name == "vowels" else [1, 0, 2, 3]
    names, classes = tuple(data.names[k] for k in columns), ("front vowels", "back vowels")
    credit = f"{data.credit} Grey: central, unscored."
    return Dataset(data.inputs[:, columns], labels, None, names, classes, credit)


def bits(chance: FloatArray) -> FloatArray:
    """The entropy of a yes-or-no answer."""
    both = np.stack([chance, 1 - chance]).clip(1e-15)
    return -(both * np.log2(both)).sum(axis=0)


def binary_gain(nets: FloatArray, signal: None, sigma: float) -> Estimate:
    """The nodes' information gain in bits, with the rule's forces, which only approximate its gradient.

    Each node is pushed away from what its mean and the other nodes predict of it.
    """
    chances, deviations, covariance = logistic(nets), nets - nets.mean(axis=0), covariance_of(nets)
    spreads = np.sqrt(np.diag(covariance)) + 1e-30
    correlations = covariance / np.outer(spreads, spreads)
    np.fill_diagonal(correlations, 0)
    forces = chances * (1 - chances) * (deviations - deviations @ correlations) / len(nets)
    return Estimate(
        float((bits(chances.mean(axis=0)) - bits(chances).mean(axis=0)).sum()), forces, np.zeros(1)
    )


def codes(nets: FloatArray) -> IntArray:
    return (nets > 0) @ 2 ** np.arange(nets.shape[-1])


def code_bits(nets: FloatArray) -> float:
    shares = np.unique(codes(nets), return_counts=True)[1] / len(nets)
    return float(shares @ np.log2(1 / shares))


def in_deviations(nets: FloatArray) -> FloatArray:
    return nets / (nets.std(axis=0) + 1e-30)


def close_calls(nets: FloatArray) -> float:
    return float(np.mean(np.abs(in_deviations(nets)) < CLOSE))


def profile(nets: FloatArray, groups: IntArray, title: str, border: Lines) -> Drawing:
    """Each group's density along the first answer."""
    ticks, along = np.linspace(-3, 3, 121), in_deviations(nets)[:, 0]
    marks: list[Mark] = [replace(border, xy=np.array([[0, 0], [0, 1.0]]), label="")]
    for group in np.unique(groups):
        density = grid_sum(along[groups == group], 0.1, [ticks]) / len(along)
        marks.append(hill(ticks, density, CLASS_COLOURS[group] if group >= 0 else GUIDE))
    x, y = Axis("deviations from border", -3, 3), Axis("density", 0, 0.8)
    return Drawing(x, y, marks, title=title, equal_scales=False)


class Bingo(TrainedExhibit[BingoSettings, Problem]):
    name = "bingo"
    title = "Binary information gain"
    place = "probabilistic"
    invitation = "Press Play: with no labels to go by, a node seeks the best yes-or-no question to ask."
    story = (
        "Each node answers yes with probability z, and gains information when its answers are sure for each "
        "row yet evenly split overall. Watch the border swing into the gap between the clusters and the "
        "shading harden, with no labels to guide it. PCA cuts across the widest direction, gap or no gap. "
        "Any clean split will do, so the run takes a start that passed a quick trial, and given pitch as "
        "well the node sorts the speakers instead."
    )
    steps = 400
    downloads = ("rows", "curves")
    settings_type = BingoSettings

    def set_up(self, settings: BingoSettings, resources: Resources) -> Problem:
        if settings.data == "table":
            sample = table_sample(settings, resources)
        else:
            sample = preset_sample(preset(settings.data, np.random.default_rng((settings.seed, 0))))
        standard = Affine(sample.tame.mean(axis=0), np.diag(1 / sample.tame.std(axis=0)))
        return Problem(sample, standard, pca(standard(sample.tame), settings.nodes), *plane_of(sample))

    def training(self, problem: Problem, settings: BingoSettings) -> Training:
        return Training(
            mapper=Network.linear(len(problem.standard.centre), settings.nodes),
            inputs=problem.inputs,
            objective=binary_gain,
            maximise=True,
            optimiser=Descent,
            rate=settings.rate,
        )

    def first_weights(self, problem: Problem, settings: BingoSettings) -> FloatArray:
        rng, columns = np.random.default_rng((settings.seed, 1)), len(problem.standard.centre)
        # Short, and equally so: a stronger node would make a weaker one oscillate. The biases are zero.
        directions = (unit_rows(rng.normal(size=(settings.nodes, columns))) for _ in range(STARTS))
        starts = [np.pad(0.03 * each, ((0, 0), (0, 1))).ravel() for each in directions]
        return furthest_good_start(self.training(problem, settings), starts, 300, 0.02)

    def compare(self, trial: Trial[Problem, Progress], settings: BingoSettings) -> list[Score]:
        problem, sample = trial.problem, trial.problem.sample
        answers = {"BINGO": trial.learnt.reading.outputs, "PCA": problem.principal(problem.inputs)}

        def score(name: str, measure: Callable[[FloatArray], float], form: str) -> Score:
            return Score(name, {method: measure(nets) for method, nets in answers.items()}, form)

        scores = [
            score("Close calls", close_calls, ".1%"),
            score("Bits in the code", code_bits, ".2f"),
        ]
        if sample.class_names:
            scores.insert(0, score("Agree with labels", lambda nets: sample.purity(codes(nets)), ".1%"))
        return scores

    def picture(self, trial: Trial[Problem, Progress], settings: BingoSettings, view: View) -> Picture:
        problem, sample, nets = trial.problem, trial.problem.sample, trial.learnt.reading.outputs
        (x, y), plane = problem.axes, problem.plane
        ticks = [np.linspace(axis.low, axis.high, 64) for axis in (x, y)]
        places = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)
        floor = problem.standard(plane.centre + places @ plane.matrix.T)
        field = self._nets(problem, trial.learnt, settings, floor)
        sure = np.abs(2 * logistic(field) - 1).prod(axis=-1, keepdims=True)
        groups = sample.labels if sample.class_names else codes(nets)
        # Each answer's region takes the colour of the commonest group in it.
        votes = np.zeros((2**settings.nodes, len(CLASS_COLOURS)))
        np.add.at(votes, (codes(nets)[groups >= 0], groups[groups >= 0]), 1)
        tints = np.eye(len(CLASS_COLOURS))[votes.argmax(axis=1)] * (votes.sum(axis=1, keepdims=True) > 0)

        def borders(values: FloatArray) -> FloatArray:
            return np.concatenate([contours(ticks, each, np.zeros(1)) for each in np.moveaxis(values, -1, 0)])

        own = Lines(borders(field), 2.5, colour=INK, label="BINGO's border")
        rival = Lines(borders(problem.principal(floor)), 2, dashed=True, colour=GUIDE, label="PCA's border")
        dots = group_dots(plane(sample.points), sample.rows, groups, sample.class_names)
        marks = [wash(0.6 * sure * tints[codes(field)], x, y)]
        chances = logistic(nets)
        before, after = bits(chances.mean(axis=0)).sum(), bits(chances).mean(axis=0).sum()
        others = r" + (R-I)(y-\bar y)"
        cut = ("The borders are drawn where they cut this plane; rows lie off it.",) * (len(plane.centre) > 2)
        return Picture(
            {
                "plane": Drawing(
                    x,
                    y,
                    [*marks, *(replace(mark, glides=False) for mark in dots), rival, own],
                    title="Stronger shading is a surer answer",
                ),
                "node": profile(nets, groups, "Along the first node", own),
                "pca": profile(problem.principal(problem.inputs), groups, "Along PCA's first axis", rival),
            },
            ["plane plane node", "plane plane pca"],
            [
                Formula(
                    r"\text{gain} = \textstyle\sum_\text{nodes} H(\bar z) - \overline{H(z)}",
                    f"{before:.3f} − {after:.3f} = {max(before - after, 0):.3f} bits",
                ),
                Formula(r"\Delta w = \eta\, \overline{z(1-z)(y-\hat y)\,x}"),
                Formula(r"z = 1/(1+e^{-y}), \;\; \hat y = \bar y" + others * (settings.nodes > 1)),
            ],
            notes=sample.notes + cut,
            chosen=sample.chosen,
            narrow_layout=["plane plane"] * 8 + ["node pca"] * 4,
        )

    def sheet(self, name: str, state: Trial[Problem, Progress], settings: BingoSettings) -> Sheet:
        numbers, points = state.problem.sample.every_row()
        inputs = state.problem.standard(points.clip(-TAME_REACH, TAME_REACH))
        nets = self._nets(state.problem, state.learnt, settings, inputs)
        chances = ((f"z{node}", each) for node, each in enumerate(logistic(nets).T, 1))
        return [("row", numbers), ("code", codes(nets)), *chances]

    def _nets(
        self, problem: Problem, learnt: Progress, settings: BingoSettings, at: FloatArray
    ) -> FloatArray:
        network = Network.linear(len(problem.standard.centre), settings.nodes)
        return network.forward(learnt.weights, at.reshape(-1, network.inputs))[0].reshape(*at.shape[:-1], -1)


EXPERIMENT = Bingo()
