"""Pose estimation: two features of an image that say the most about the angle of the object in it."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from numpy.random import Generator

from itlviz.data.pictures import pixel_centres
from itlviz.experiments.shared.exhibit import ExhibitSettings, Score, TrainedExhibit, Trial
from itlviz.experiments.shared.picture import (
    SIGNED_SHADES,
    Axis,
    Drawing,
    Formula,
    Images,
    Lines,
    Mark,
    Picture,
    View,
    broken_path,
    number,
    shaded,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Number
from itlviz.kernels import FloatArray
from itlviz.learning.linear import pca
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import qmi_with_signal
from itlviz.learning.readouts import kernel_means
from itlviz.learning.training import Progress, Training

SIDE, COMPONENTS, HELD_OUT, ON_MAP, IN_ROW = 16, 10, 200, 70, 8
OURS = "QMI"
# Once round these for half a turn, after which a rectangle looks the same again.
ANGLE_SHADES = ("#4cc3ff", "#3fe0a0", "#ffe14d", "#ff8a4d", "#f078e0", "#4cc3ff")
LIGHTING = {"uneven": "Uneven", "even": "Even (PCA wins)"}
_data = partial(Number, effect="restart")


class PoseSettings(ExhibitSettings):
    lighting: Annotated[
        str, Choice("Lighting", "Uneven light adds a random ramp to each image.", LIGHTING, effect="restart")
    ] = "uneven"
    speckle: Annotated[
        float, _data("Speckle", "Grain that multiplies each pixel, as in radar.", 0.0, 2.0)
    ] = 0.3
    n: Annotated[int, _data("Training images", "Each comes with its angle.", 20, 600, "log")] = 300
    sigma: Annotated[
        float,
        Number(
            "Kernel size σ", "For the features and the angle alike.", 0.05, 2.0, "log", section="Learning"
        ),
    ] = 0.3


@dataclass(frozen=True)
class Views:
    """Images as white principal components. The `tested` ones are never trained on."""

    known: FloatArray
    targets: FloatArray
    tested: FloatArray
    angles: FloatArray
    images: FloatArray
    tinted: FloatArray
    basis: FloatArray
    rivals: dict[str, FloatArray]

    def guesses(self, rows: FloatArray) -> FloatArray:
        """Each tested image's angle, read from the training images whose features are near its own."""
        cosine, sine = kernel_means(self.known @ rows.T, self.targets, self.tested @ rows.T).T
        return np.arctan2(sine, cosine) / 2


def rectangles(angles: FloatArray, ramp: float, speckle: float, rng: Generator) -> FloatArray:
    """A row of pixels for each angle."""
    places, (cosine, sine) = pixel_centres((SIDE, SIDE)).T, (np.cos(angles), np.sin(angles))
    along, across = np.column_stack([cosine, sine]) @ places, np.column_stack([-sine, cosine]) @ places
    body = (6.5 - np.abs(along)).clip(0, 1) * (2.7 - np.abs(across)).clip(0, 1)
    light = rng.normal(0, ramp, (len(angles), 2)) @ places / (SIDE / 2)
    return (0.15 + body) * rng.normal(1, speckle, body.shape) + light


def angle_error(guesses: FloatArray, angles: FloatArray) -> float:
    """The mean in degrees, where half a turn is no error. Guessing gives 45."""
    return float(np.abs((np.degrees(guesses - angles) + 90) % 180 - 90).mean())


def _boxes(centres: np.ndarray, half: float) -> FloatArray:
    return np.hstack([centres - half, centres + half])


def _map(views: Views, rows: FloatArray, title: str, reach: float) -> Drawing:
    hints = [f"{angle:.0f}°" for angle in np.degrees(views.angles[:ON_MAP])]
    images = Images(
        views.tinted, _boxes(views.tested[:ON_MAP] @ rows.T, 0.19), hints=hints, photographic=True
    )
    axis = Axis("", -reach, reach)
    return Drawing(axis, axis, [images], title=title, axes=False)


def _strip(images: FloatArray, title: str, *over: Mark, photographic: bool = False) -> Drawing:
    centres = np.outer(np.arange(len(images)), [1.0, 0.0])
    marks = [Images(images, _boxes(centres, 0.46), framed=True, photographic=photographic), *over]
    return Drawing(Axis("", -0.5, len(images) - 0.5), Axis("", -0.5, 0.5), marks, title=title, axes=False)


def _needles(angles: FloatArray, colour: str, width: float) -> Lines:
    tips = 0.42 * np.column_stack([np.cos(angles), np.sin(angles)])
    return Lines(
        broken_path([np.array([-tip, tip]) + np.array([k, 0]) for k, tip in enumerate(tips)]),
        width,
        colour=colour,
    )


class Pose(TrainedExhibit[PoseSettings, Views]):
    name = "pose"
    title = "Pose estimation"
    place = "max-information-3"
    invitation = "Press Play, and watch grainy images sort themselves into a ring by their angle."
    story = (
        "Each image of a turned block is boiled down to two numbers, which place it on the map; its tint "
        "shows the true angle. Raising the quadratic mutual information (QMI) between those numbers and the "
        "angle pulls the images into a ring, from which the angle of a new one can be read. PCA keeps "
        "whatever varies most, and in uneven light that is the lighting. Least squares, which also learns "
        "from the angles, does a little better on so clean a problem."
    )
    steps = 280
    settings_type = PoseSettings

    def set_up(self, settings: PoseSettings, resources: Resources) -> Views:
        rng = np.random.default_rng(settings.seed)
        angles = rng.uniform(0, np.pi, HELD_OUT + settings.n)
        pixels = rectangles(angles, 0.5 * (settings.lighting == "uneven"), settings.speckle, rng)
        leading = pca(pixels[HELD_OUT:], COMPONENTS)
        components = leading(pixels)
        spread = components[HELD_OUT:].std(axis=0)
        tested, known = np.split(components / spread, [HELD_OUT])
        targets = np.column_stack([np.cos(2 * angles), np.sin(2 * angles)])[HELD_OUT:]
        rivals = {"PCA": np.eye(2, COMPONENTS), "Least squares": np.linalg.lstsq(known, targets)[0].T}
        images = ((pixels[:ON_MAP].reshape(-1, SIDE, SIDE, 1) + 0.35) / 1.5).clip(0, 1)
        tinted = images * shaded(angles[:ON_MAP] / np.pi, ANGLE_SHADES)[:, None, None]
        grey = np.repeat(255 * images[:IN_ROW], 3, axis=-1)
        return Views(known, targets, tested, angles[:HELD_OUT], grey, tinted, leading.matrix / spread, rivals)

    def training(self, problem: Views, settings: PoseSettings) -> Training:
        return Training(
            mapper=Projection(COMPONENTS, 2),
            inputs=problem.known,
            signal=problem.targets,
            objective=qmi_with_signal("ed"),
            maximise=True,
            sigma=settings.sigma,
            rate=0.006,
        )

    def first_weights(self, problem: Views, settings: PoseSettings) -> FloatArray:
        return Projection(COMPONENTS, 2).initial(np.random.default_rng((settings.seed, 1)))

    def compare(self, trial: Trial[Views, Progress], settings: PoseSettings) -> list[Score]:
        views = trial.problem
        features = {OURS: trial.learnt.weights.reshape(2, -1), **views.rivals}
        errors = {method: angle_error(views.guesses(rows), views.angles) for method, rows in features.items()}
        return [Score("Test error (°)", errors, ".1f")]

    def picture(self, trial: Trial[Views, Progress], settings: PoseSettings, view: View) -> Picture:
        views, rows = trial.problem, trial.learnt.weights.reshape(2, -1)
        needles = [
            _needles(views.guesses(features)[:IN_ROW], colour, width)
            for features, colour, width in ((views.rivals["PCA"], "#ffb02e", 2.5), (rows, "#1e90ff", 4))
        ]

        def filters(features: FloatArray, title: str) -> Drawing:
            masks = (features @ views.basis.T).reshape(2, SIDE, SIDE)
            return _strip(shaded(0.5 + 0.5 * masks / np.abs(masks).max(), SIGNED_SHADES), title)

        panels = {
            "map": _map(views, rows, "New images, placed by the QMI features", 2.15),
            "pca": _map(views, views.rivals["PCA"], "Placed by PCA", 2.8),
            "ours": filters(rows, "QMI's filters"),
            "theirs": filters(views.rivals["PCA"], "PCA's filters"),
            "row": _strip(
                views.images,
                "The angle as read by QMI (blue) and by PCA (orange)",
                *needles,
                photographic=True,
            ),
        }
        return Picture(
            panels,
            ["map map map map pca pca"] * 3 + ["map map map map ours theirs", "row row row row row row"],
            [
                Formula(r"y = Wx, \quad d = (\cos 2a, \sin 2a)", f"from {COMPONENTS} principal components"),
                Formula(r"I_{ED}(y, d) = V_J + V_M - 2V_C", f"= {number(self.criterion(trial.learnt))}"),
            ],
            narrow_layout=["map map"] * 9 + ["pca ours"] * 3 + ["pca theirs"] * 3 + ["row row"] * 2,
        )


EXPERIMENT = Pose()
