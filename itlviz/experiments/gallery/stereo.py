"""Anti-Hebbian nodes find depth in random-dot stereograms, with no teacher."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from itlviz.experiments.shared.exhibit import ExhibitSettings, Score, TrainedExhibit, Trial, preset_choice
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    SIGNED_SHADES,
    Axis,
    Drawing,
    Formula,
    Images,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    number,
    rgb,
    shaded,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Number, Value
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.competition import UnitNodes, quietest_energy
from itlviz.learning.linear import pca
from itlviz.learning.optimisers import Descent
from itlviz.learning.training import Progress, Training

DOTS = 7  # that a node sees with each eye
REACH = 2
DISPARITIES = np.arange(-REACH, REACH + 1)
COLOURS = [CLASS_COLOURS[index] for index in (7, 0, 4, 1, 3)]
WIDTH, HEIGHT = 80, 60
PRESETS: dict[str, dict[str, Value]] = {"weak": {"tolerance": 0.7, "rate": 1.0}, "noisy": {"noise": 0.06}}


class StereoSettings(ExhibitSettings):
    preset: Annotated[
        str,
        preset_choice(
            {"sharp": "Sharp contest", "noisy": "Noisy eyes", "weak": "Fails: weak contest"},
            ("noise", "nodes", "tolerance", "rate"),
        ),
    ] = "sharp"
    noise: Annotated[
        float, Number("Noise", "Added to each eye's dots, whose contrast is 1.", 0.0, 0.5, effect="restart")
    ] = 0.0
    nodes: Annotated[
        int,
        Number("Nodes", "Five disparities need at least five.", 1, 8, effect="restart", section="Learning"),
    ] = 5
    tolerance: Annotated[
        float,
        Number(
            "Tolerance τ",
            "Small: only the quietest node learns from a patch. Large: all do.",
            0.01,
            2.0,
            "log",
            section="Learning",
        ),
    ] = 0.04
    rate: Annotated[
        float, Number("Step size η", "How far each batch moves a node.", 0.1, 10.0, "log", section="Learning")
    ] = 3.0

    presets = PRESETS


class Patches(NamedTuple):
    """A row for each patch, the left eye's dots first, and the index of its disparity."""

    dots: FloatArray
    depths: IntArray


class Reader(NamedTuple):
    """What a set of nodes makes of the data. `tuning[k, d]` is the share of disparity d that node k wins."""

    tuning: FloatArray
    preferred: IntArray
    right: float


@dataclass(frozen=True)
class Stereogram:
    """The nodes learn from `taught`. `labelled` only names each node, and `held_out` scores them."""

    taught: FloatArray
    labelled: Patches
    held_out: Patches
    eyes: FloatArray
    depths: IntArray
    minor_axes: FloatArray

    def read_by(self, nodes: FloatArray) -> Reader:
        wins = np.zeros((len(nodes), len(DISPARITIES)))
        np.add.at(wins, (quietest(self.labelled.dots, nodes), self.labelled.depths), 1)
        preferred = wins.argmax(axis=1)
        right = np.mean(preferred[quietest(self.held_out.dots, nodes)] == self.held_out.depths)
        return Reader(wins / wins.sum(axis=0), preferred, float(right))

    def seen_by(self, nodes: FloatArray) -> IntArray:
        patches = np.concatenate(sliding_window_view(self.eyes, DOTS, axis=2), axis=-1)
        return self.read_by(nodes).preferred[quietest(patches, nodes)]


def quietest(dots: FloatArray, nodes: FloatArray) -> IntArray:
    return np.abs(dots @ nodes.T).argmin(axis=-1)


def two_eyes(depths: IntArray, noise: float, rng: Generator) -> FloatArray:
    """Random dots for the left eye, and the same for the right, each shifted by its disparity."""
    rows, columns = depths.shape
    scene = rng.normal(size=(rows, columns + 2 * REACH))
    right = np.take_along_axis(scene, REACH + np.arange(columns) - DISPARITIES[depths], axis=1)
    return np.stack([scene[:, REACH:-REACH], right]) + noise * rng.normal(size=(2, rows, columns))


def random_patches(count: int, noise: float, rng: Generator) -> Patches:
    depths = np.arange(count) % len(DISPARITIES)
    return Patches(np.concatenate(two_eyes(np.tile(depths[:, None], DOTS), noise, rng), axis=1), depths)


def terraces() -> IntArray:
    """A stepped pyramid, wide enough for a whole patch around every pixel shown."""
    up, across = np.meshgrid(np.linspace(-1, 1, HEIGHT), np.linspace(-1, 1, WIDTH + DOTS - 1), indexing="ij")
    return np.clip(4.9 - 4.4 * np.maximum(np.abs(up), np.abs(across)), 0, 2 * REACH).astype(np.int64)


def image_panel(pixels: FloatArray, title: str, photographic: bool = False) -> Drawing:
    image = Images(
        pixels.swapaxes(0, 1)[None], np.array([[0.0, 0, WIDTH, HEIGHT]]), photographic=photographic
    )
    return Drawing(Axis("", 0, WIDTH), Axis("", 0, HEIGHT), [image], title=title, axes=False)


def tuning_curves(reader: Reader) -> Drawing:
    marks: list[Mark] = []
    for shares, depth in zip(reader.tuning, reader.preferred, strict=True):
        curve = np.column_stack([DISPARITIES, shares])
        marks += [
            Lines(curve, 2.2, colour=COLOURS[depth], glides=True),
            Points(curve[[depth]], 5, colour=COLOURS[depth]),
        ]
    across = Axis("disparity, in dots", -REACH - 0.2, REACH + 0.2, ticks=DISPARITIES.tolist())
    up = Axis("patches won", -0.04, 1.08)
    return Drawing(across, up, marks, title="Each node's tuning curve", equal_scales=False)


def weight_strips(nodes: FloatArray, reader: Reader) -> Drawing:
    levels = (0.5 + nodes / 1.2).reshape(-1, 2, DOTS)[:, ::-1].swapaxes(1, 2)
    pixels = shaded(levels, SIGNED_SHADES).repeat(8, axis=1).repeat(8, axis=2)
    boxes = np.array([[1.6, -row - 0.9, 1.6 + DOTS, -row - 0.1] for row in range(len(nodes))])
    names = [
        Text(1.2, -row - 0.5, number(DISPARITIES[depth]), "right", colour=COLOURS[depth])
        for row, depth in enumerate(reader.preferred)
    ]
    marks = [Images(pixels, boxes, framed=True, colour=GUIDE), *names]
    across, up = Axis("", 0, DOTS + 2), Axis("", -len(nodes), 0)
    return Drawing(across, up, marks, title="Weights: left eye over right", axes=False, equal_scales=False)


class Stereo(TrainedExhibit[StereoSettings, Stereogram]):
    name = "stereo"
    title = "Depth from random dots"
    place = "parametric"
    invitation = "Two pictures of pure noise hide a pyramid. Press Play, and the nodes learn to see it."
    story = (
        "The right eye sees the left eye's dots, shifted by up to two places. "
        "Each node lowers its own output's variance, and so its entropy, on the patches where it is already "
        "the quietest. Watch the weights of one eye become a shifted negative of the other's, until each "
        "node falls silent at one disparity. PCA's quietest directions must serve all disparities at once, "
        "and so do these nodes when τ is large."
    )
    settings_type = StereoSettings
    steps = 320
    stride = 3

    def set_up(self, settings: StereoSettings, resources: Resources) -> Stereogram:
        rng, depths = np.random.default_rng(settings.seed), terraces()
        taught, labelled, held_out = (random_patches(n, settings.noise, rng) for n in (5000, 1000, 1000))
        minor_axes = pca(taught.dots, 2 * DOTS).matrix.T[-settings.nodes :]
        eyes = two_eyes(depths, settings.noise, rng)
        return Stereogram(taught.dots, labelled, held_out, eyes, depths, minor_axes)

    def training(self, problem: Stereogram, settings: StereoSettings) -> Training:
        return Training(
            mapper=UnitNodes(2 * DOTS, settings.nodes),
            inputs=problem.taught,
            objective=quietest_energy,
            maximise=False,
            sigma=settings.tolerance,
            optimiser=Descent,
            rate=settings.rate,
            batch=100,
            seed=settings.seed,
        )

    def first_weights(self, problem: Stereogram, settings: StereoSettings) -> FloatArray:
        return UnitNodes(2 * DOTS, settings.nodes).initial(np.random.default_rng((settings.seed, 0, 1)))

    def compare(self, trial: Trial[Stereogram, Progress], settings: StereoSettings) -> list[Score]:
        methods = {"Nodes": trial.learnt.weights.reshape(settings.nodes, -1), "PCA": trial.problem.minor_axes}
        readers = {method: trial.problem.read_by(nodes) for method, nodes in methods.items()}
        # A disparity is found when one node wins most of its patches.
        found = {method: float(np.sum(each.tuning.max(axis=0) > 0.7)) for method, each in readers.items()}
        return [
            Score("Held-out accuracy", {method: each.right for method, each in readers.items()}, ".0%"),
            Score("Disparities found", found, ".0f"),
        ]

    def picture(self, trial: Trial[Stereogram, Progress], settings: StereoSettings, view: View) -> Picture:
        problem, nodes = trial.problem, trial.learnt.weights.reshape(settings.nodes, -1)
        reader, palette, shown = problem.read_by(nodes), rgb(COLOURS), slice(DOTS // 2, DOTS // 2 + WIDTH)
        left, right = (128 + 70 * problem.eyes[:, :, shown, None]).repeat(3, axis=-1)
        seen = problem.seen_by(nodes).repeat(2, axis=0).repeat(2, axis=1)
        return Picture(
            {
                "depth": image_panel(palette[seen], "Depth, by the quietest node"),
                "left": image_panel(left, "Left eye", photographic=True),
                "right": image_panel(right, "Right eye", photographic=True),
                "truth": image_panel(palette[problem.depths[:, shown]], "True depth"),
                "pca": image_panel(palette[problem.seen_by(problem.minor_axes)], "Depth by PCA"),
                "tuning": tuning_curves(reader),
                "weights": weight_strips(nodes, reader),
            },
            ["left depth depth truth", "right depth depth pca", *["tuning tuning weights weights"] * 2],
            [
                Formula(r"p_k\propto e^{-y_k^2/2\tau^2}", f"τ = {number(settings.tolerance)}"),
                Formula(r"\Delta w_k=-\eta\,\langle p_ky_kx\rangle", f"η = {number(settings.rate)}"),
                Formula(
                    r"E=-\tau^2\Big\langle\log\tfrac1K\sum_ke^{-y_k^2/2\tau^2}\Big\rangle",
                    f"= {number(self.criterion(trial.learnt), 3)}",
                ),
            ],
            narrow_layout=[
                *["depth depth"] * 7,
                *["left right"] * 4,
                *["truth pca"] * 4,
                *["tuning weights"] * 5,
            ],
        )


EXPERIMENT = Stereo()
