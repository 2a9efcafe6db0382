"""Clustering by driving the clusters' densities apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from itlviz.data.datasets import Dataset, Maker, cloud, polar
from itlviz.experiments.shared.exhibit import Score, TrainedExhibit, Trial
from itlviz.experiments.shared.exhibit_marks import group_dots, plane_of, wash
from itlviz.experiments.shared.exhibit_tables import (
    LabelledTableSettings,
    Sample,
    data_choice,
    preset_sample,
    table_sample,
)
from itlviz.experiments.shared.marks import grid, kernel_outline
from itlviz.experiments.shared.picture import Axis, Drawing, Formula, Picture, View, number
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Number, Value
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray, grid_sum
from itlviz.kernels.types import IntArray
from itlviz.learning.memberships import Memberships, cluster_divergence, k_means, spectral_clusters
from itlviz.learning.training import Progress, Training
from itlviz.limits import MAX_CLUSTERED_ROWS

ROWS = 600
NEIGHBOURS = 10
# The spectral start's lead in the logits, for equal clusters and at most, and the noise on every start.
HINT, SURE_HINT, NOISE = 0.2, 3.0, 0.2
# A row is drawn grey until its likeliest cluster leads the next by this much.
DECIDED = 0.4


def _rings(n: int, rng: np.random.Generator) -> Dataset:
    labels, angles = np.arange(n) % 2, np.linspace(0, 2 * np.pi, n)
    return Dataset(polar(0.9 + 1.3 * labels, angles, 0.13, rng), labels)


def _island(n: int, rng: np.random.Generator) -> Dataset:
    """Two blobs that touch, and a few rows of the second that lie apart."""
    labels = np.arange(n) % 2
    points = rng.normal(np.array([[-1.1, -0.5], [0.9, -0.5]])[labels], 0.55)
    points[1:50:2] = rng.normal((2.2, 2.2), 0.12, points[1:50:2].shape)
    return Dataset(points, labels)


PRESETS: dict[str, tuple[str, Maker]] = {
    "moons": ("Two moons", cloud("moons", 2, scale=1)),
    "rings": ("Two rings", _rings),
    "blobs": ("Three blobs", cloud("clusters", 3, scale=1)),
    "island": ("Loses: blobs and an island", _island),
}
_DATA = data_choice(
    "The true classes only score the result.", {key: each[0] for key, each in PRESETS.items()}, ("clusters",)
)
_START = Choice(
    "Start",
    "The spectral start does much of the work. From a random one, patches freeze in place.",
    {"spectral": "Spectral", "random": "Random (fails)"},
    buttons=True,
    section="Learning",
    effect="restart",
)
_SIGMA = Number(
    "Kernel size σ",
    "How far a row's vote reaches. The rule takes it from the distance to the tenth neighbour.",
    0.02,
    5.0,
    "log",
    automatic={"neighbours": "From neighbours"},
    section="Learning",
)
SUGGESTED: dict[str, dict[str, Value]] = {"blobs": {"clusters": 3}}


class ClusteringSettings(LabelledTableSettings):
    data: Annotated[str, _DATA] = "moons"
    clusters: Annotated[int, Number("Clusters", "How many to look for.", 2, 6, effect="restart")] = 2
    start: Annotated[str, _START] = "spectral"
    sigma: Annotated[float | str, _SIGMA] = "neighbours"
    rate: Annotated[
        float, Number("Step size", "How fast memberships harden.", 0.002, 0.5, "log", section="Learning")
    ] = 0.005

    presets = SUGGESTED


@dataclass(frozen=True)
class Problem:
    """`xy` is where the rows are drawn, and `rivals` holds each ordinary method's clusters."""

    sample: Sample
    xy: FloatArray
    axes: list[Axis]
    neighbours: IntArray
    spacing: float
    rivals: dict[str, IntArray]

    def sigma(self, settings: ClusteringSettings) -> float:
        return self.spacing if isinstance(settings.sigma, str) else settings.sigma


def left_to_right(groups: IntArray, xy: FloatArray) -> IntArray:
    """The same clusters, numbered so that two methods which agree also agree in colour."""
    places = np.bincount(groups, xy[:, 0]) / np.maximum(np.bincount(groups), 1)
    return places.argsort().argsort()[groups]


def explained_variance(points: FloatArray, groups: IntArray) -> float:
    within = sum(points[groups == k].var(axis=0).sum() * np.mean(groups == k) for k in np.unique(groups))
    return float(1 - within / points.var(axis=0).sum())


class Clustering(TrainedExhibit[ClusteringSettings, Problem]):
    name = "clustering"
    title = "Clustering"
    place = "max-information-1"
    invitation = "Press Play to push the clusters' densities apart, whatever their shapes."
    story = (
        "Each row belongs partly to every cluster, and shifts its membership so that the clusters' densities "
        "overlap less. Watch grey rows take their neighbours' colour until the border runs through empty "
        "space, where k-means can only cut straight. The run starts from a faint, noisy copy of a spectral "
        "clustering, and that start does much of the work: choose the random one and patches freeze in "
        "place. The criterion wants a gap above all, so it will split off an island where k-means would not."
    )
    steps = 400
    downloads = ("rows", "curves")
    settings_type = ClusteringSettings

    def set_up(self, settings: ClusteringSettings, resources: Resources) -> Problem:
        from scipy.spatial import KDTree  # Slow to import.

        rng = np.random.default_rng((settings.seed, 0))
        if settings.data == "table":
            sample = table_sample(settings, resources, most_rows=MAX_CLUSTERED_ROWS)
        else:
            sample = preset_sample(PRESETS[settings.data][1](ROWS, rng))
        points, (plane, axes) = sample.tame, plane_of(sample)
        distances, neighbours = KDTree(points).query(points, range(2, NEIGHBOURS + 2))
        spacing = float(np.clip(0.7 * np.median(distances[:, -1]), _SIGMA.low, _SIGMA.high).round(3))
        rivals = {
            "k-means": k_means(points, settings.clusters, rng),
            "spectral": spectral_clusters(neighbours, distances, settings.clusters, rng),
        }
        rivals = {method: left_to_right(groups, plane(points)) for method, groups in rivals.items()}
        return Problem(sample, plane(sample.points), axes, neighbours, spacing, rivals)

    def training(self, problem: Problem, settings: ClusteringSettings) -> Training:
        points = problem.sample.tame
        return Training(
            mapper=Memberships(),
            inputs=points,
            signal=points,
            objective=cluster_divergence,
            maximise=True,
            sigma=problem.sigma(settings),
            rate=settings.rate,
        )

    def first_weights(self, problem: Problem, settings: ClusteringSettings) -> FloatArray:
        members = np.eye(settings.clusters)[problem.rivals["spectral"]]
        # Beside a small cluster a large one is hardly pushed, and the noise would break it into patches.
        imbalance = len(members) / (settings.clusters * max(members.sum(axis=0).min(), 1))
        hint = min(HINT * imbalance**1.5, SURE_HINT) * members * (settings.start == "spectral")
        return np.random.default_rng((settings.seed, 1)).normal(hint, NOISE).ravel()

    def compare(self, trial: Trial[Problem, Progress], settings: ClusteringSettings) -> list[Score]:
        problem, sample = trial.problem, trial.problem.sample
        found = {"CS": trial.learnt.reading.outputs.argmax(axis=1), **problem.rivals}
        measures: dict[str, Callable[[IntArray], float]] = {
            **({"Agree with labels": sample.purity} if sample.class_names else {}),
            "Neighbours together": lambda groups: float(np.mean(groups == groups[problem.neighbours].T)),
            "Variance explained": lambda groups: explained_variance(sample.tame, groups),
        }
        return [
            Score(name, {method: measure(groups) for method, groups in found.items()}, ".0%")
            for name, measure in measures.items()
        ]

    def picture(self, trial: Trial[Problem, Progress], settings: ClusteringSettings, view: View) -> Picture:
        problem, memberships = trial.problem, trial.learnt.reading.outputs
        xy, (x, y), sigma = problem.xy, problem.axes, problem.sigma(settings)
        ticks = [grid(axis, sigma, 96) for axis in (x, y)]
        blur = max(sigma, x.span / 96)
        fields = np.stack([grid_sum(xy, blur, ticks, weights=each) for each in memberships.T], axis=-1)
        total = fields.sum(axis=-1, keepdims=True)
        ranked = np.sort(memberships, axis=1)
        groups = np.where(ranked[:, -1] - ranked[:, -2] > DECIDED, memberships.argmax(axis=1), -1)
        marks = [
            wash(fields / (total + 0.2 * total.max() + 1e-30), x, y),
            *(replace(mark, glides=False) for mark in group_dots(xy, problem.sample.rows, groups, size=1.1)),
            *kernel_outline(np.full(2, sigma), x, y, None),
        ]
        panels = {"clusters": Drawing(x, y, marks, title="Cauchy-Schwarz (CS); grey is undecided")}
        for panel, method, title in (
            ("means", "k-means", "k-means"),
            ("start", "spectral", "Spectral alone"),
        ):
            dots = group_dots(xy, problem.sample.rows, problem.rivals[method], size=0.65)
            panels[panel] = Drawing(x, y, dots, title=title, axes=False)
        divergence = trial.learnt.reading.estimate.value
        formulas = [
            Formula(
                r"\max_m D = -2\log \operatorname{mean}_{a \ne b} c_{ab}",
                f"D = −2 log {number(np.exp(-divergence / 2))} = {number(divergence)}",
            ),
            Formula(r"c_{ab} = V_{ab} / \sqrt{V_{aa} V_{bb}}, \;\; V_{ab} = m_a^\top K m_b"),
        ]
        return Picture(
            panels,
            ["clusters clusters means", "clusters clusters start"],
            formulas,
            narrow_layout=["clusters clusters"] * 8 + ["means start"] * 4,
            notes=problem.sample.notes,
            chosen={**problem.sample.chosen, "sigma": sigma},
        )

    def sheet(self, name: str, state: Trial[Problem, Progress], settings: ClusteringSettings) -> Sheet:
        """A row that was not learnt from follows the nearest one that was."""
        from sklearn.metrics import pairwise_distances_argmin  # Slow to import.

        sample, memberships = state.problem.sample, state.learnt.reading.outputs
        numbers, points = sample.every_row()
        nearest = pairwise_distances_argmin(points, sample.points)
        return [
            ("row", numbers),
            ("cluster", memberships.argmax(axis=1)[nearest] + 1),
            ("membership", memberships.max(axis=1)[nearest]),
            ("k-means cluster", state.problem.rivals["k-means"][nearest] + 1),
        ]


EXPERIMENT = Clustering()
