"""Two pictures brought into register by their mutual information, after Viola and Wells's EMMA."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, ClassVar

import numpy as np

from itlviz.criteria import Estimate, shannon_mi, stochastic_entropy
from itlviz.data.images import GreyCopy, enlarged, open_image, read_image, warped_png
from itlviz.data.pictures import blurred, head_slice, pixel_centres, stretched
from itlviz.experiments.shared.exhibit import Exhibit, ExhibitSettings, Score, Trial
from itlviz.experiments.shared.marks import rectangle
from itlviz.experiments.shared.picture import (
    REAL,
    REAL_SHADES,
    VIRTUAL,
    VIRTUAL_SHADES,
    Axis,
    Drawing,
    Field,
    Formula,
    Images,
    Lines,
    Picture,
    View,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Files, Number
from itlviz.experiments.shared.sheets import Sheet
from itlviz.experiments.shared.sources import blaming, some_rows
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.optimisers import Adam
from itlviz.learning.training import Progress, Schedule, Training
from itlviz.learning.warping import RigidWarp
from itlviz.limits import InputError

SIDE = 112
RADIUS = SIDE / 3
METHODS = ("Mutual information", "Correlation")
SCENES = {"scans": "Two kinds of scan", "noisy": "Noisy (MI loses)", "own": "Your pictures"}
# Each tissue's brightness in the first scan, and in a second kind that ranks the tissues differently.
FIRST_SCAN, SECOND_SCAN = np.array([[0, 1, 0.45, 0.72, 0.2], [0.3, 0, 0.7, 0.4, 1]])
# Together they make white, so that like pictures in register look grey.
ORANGE, BLUE = np.array([[255.0, 130, 0], [0, 125, 255]])
_upload = partial(Files, source="data", chooses="own", effect="restart")
_start = partial(Number, effect="restart")
_learning = partial(Number, slider="log", section="Learning")


class AlignmentSettings(ExhibitSettings):
    data: Annotated[str, Choice("Pictures", "What to align.", SCENES, effect="restart")] = "scans"
    fixed: Annotated[
        str, _upload("Upload picture 1", "It stays still. PNG, JPEG, WebP, GIF, BMP or TIFF.")
    ] = ""
    moving: Annotated[str, _upload("Upload picture 2", "It moves. Both should show the same extent.")] = ""
    turn: Annotated[float, _start("Turned by (°)", "How far picture 2 starts turned.", -90.0, 90.0)] = 14.0
    shift: Annotated[
        float,
        _start("Shifted by", f"How far picture 2 starts aside, if its longer side is {SIDE}.", 0.0, 40.0),
    ] = 8.0
    sigma: Annotated[float, _learning("Kernel size σ", "In deviations of brightness.", 0.03, 2.0)] = 0.25
    sample: Annotated[int, _learning("Pixels a sample", "Each step draws two such samples.", 5, 500)] = 200


@dataclass(frozen=True)
class Pair:
    """The fixed picture, where its pixels are, the moving one, and the pose that aligns them if known.

    `sizes` are the width and height of each picture's original, in whose pixels the results are given.
    """

    fixed: FloatArray
    places: FloatArray
    warp: RigidWarp
    truth: FloatArray | None
    notes: tuple[str, ...]
    sizes: tuple[tuple[int, int], ...]

    @property
    def copies(self) -> tuple[GreyCopy, GreyCopy]:
        return GreyCopy(self.fixed, self.sizes[0]), GreyCopy(self.warp.picture, self.sizes[1])

    def matrix(self, pose: FloatArray) -> FloatArray:
        """Takes the (column, row, 1) of a pixel of picture 2 to its place in picture 1."""
        first, second = self.copies
        return first.to_original @ self.warp.matrix(self.warp.inverse(pose)) @ second.from_original

    def movement(self, pose: FloatArray) -> dict[str, float]:
        """What brings picture 2 onto picture 1, starting with their middles together."""
        (first, second), (arc, across, up) = self.copies, self.warp.inverse(pose)
        right, down = np.array([across, up]) / first.from_original.diagonal()[:2]
        return {
            "scale": first.reduction / second.reduction,
            "turn anticlockwise (°)": float(np.degrees(arc / RADIUS)),
            "shift right (pixels)": right,
            "shift down (pixels)": down,
        }

    def brightness(self, pose: FloatArray, rows: np.ndarray | slice = slice(None)) -> FloatArray:
        """A row for each pixel: its brightness in the fixed picture and in the moved one."""
        return np.column_stack([self.fixed.ravel()[rows], self.warp.forward(pose, self.places[rows])[0]])


Race = tuple[Progress, ...]


def sampled_information(outputs: FloatArray, signal: FloatArray, sigma: float) -> Estimate:
    """The batch is already drawn at random, so one fixed split of it serves all three entropies.

    Without its own window, a rare shade with no neighbour in the other sample would outweigh all the rest.
    """
    entropy = partial(
        stochastic_entropy, sigma=sigma, sample_size=len(outputs), random_state=0, leave_one_out=False
    )
    moved, fixed, joint = entropy(outputs), entropy(signal), entropy(np.hstack([outputs, signal]))
    return Estimate(
        moved.value + fixed.value - joint.value, moved.gradient - joint.gradient[:, :1], moved.sigma
    )


def squared_correlation(outputs: FloatArray, signal: FloatArray, sigma: float) -> Estimate:
    """Squared, so that a negative is as good a match as a copy."""
    moved, fixed = outputs - outputs.mean(), signal - signal.mean()
    shared, own, other = np.vdot(moved, fixed), np.vdot(moved, moved) + 1e-9, np.vdot(fixed, fixed) + 1e-9
    gradient = 2 * shared / (own * other) * (fixed - shared / own * moved)
    return Estimate(float(shared**2 / (own * other)), gradient, np.zeros(1))


def _pictures(settings: AlignmentSettings, resources: Resources) -> tuple[list[GreyCopy], bool, list[str]]:
    """The two pictures, whether they are known to be in register, and what to tell the user."""
    if settings.data != "own":
        tissues = head_slice(SIDE, np.random.default_rng(settings.seed))
        scans = FIRST_SCAN, SECOND_SCAN if settings.data == "scans" else FIRST_SCAN
        return [GreyCopy(scan[tissues], (SIDE, SIDE)) for scan in scans], True, []
    pictures = []
    for setting in ("fixed", "moving"):
        if upload := getattr(settings, setting).strip():
            with blaming(setting):
                file = resources.file(upload)
                pictures.append(read_image(file.content, file.name, SIDE))
    if not pictures:
        raise InputError("Upload a picture, or drop one on the page.", "fixed")
    scaled = (
        f"Results are in the pixels of picture 1. They come from grey copies of {SIDE} pixels a side, one of "
        f"which spans {number(pictures[0].reduction, 3)} of those. "
        "Export has the transform and the aligned picture."
    )
    if len(pictures) == 2:
        return pictures, False, [scaled]
    copy = pictures[0]._replace(values=np.abs(pictures[0].values - np.median(pictures[0].values)))
    return [pictures[0], copy], True, [scaled, "Until you add the other picture, a solarised copy stands in."]


def _standardised(picture: FloatArray) -> FloatArray:
    # A little blur gives edges a slope to follow.
    smooth = blurred(picture, 1.0)
    return (smooth - smooth.mean()) / max(float(smooth.std()), 1e-9)


def _overlay(pair: Pair, pose: FloatArray, joint: FloatArray, title: str, colour: str) -> Drawing:
    """One picture in orange light and the other in blue, inside the moving picture's frame."""
    moving, half = pair.warp.picture, (np.array(pair.fixed.shape) - 1) / 2
    first = stretched(pair.fixed)[..., None]
    second = ((joint[:, 1] - moving.min()) / (np.ptp(moving) or 1.0)).reshape(first.shape)
    light = first * ORANGE + second * BLUE
    corners = rectangle(-1, -1, 1, 1) * (np.array(moving.shape) - 1) / 2
    frame = Lines(pair.warp.moved(pair.warp.inverse(pose), corners), 2.5, colour=colour, glides=True)
    x, y = (Axis("", -reach - 3, reach + 3) for reach in half)
    image = Images(light[None], np.array([[*-half, *half]]), photographic=True)
    return Drawing(x, y, [image, frame], title=title, axes=False)


def _joint_density(pair: Pair, joint: FloatArray, sigma: float, shades: tuple[str, ...]) -> Drawing:
    x, y = (
        Axis(f"picture {k + 1}", picture.min() - 0.5, picture.max() + 0.5)
        for k, picture in enumerate((pair.fixed, pair.warp.picture))
    )
    density = grid_sum(joint, sigma / 2, [np.linspace(axis.low, axis.high, 64) for axis in (x, y)])
    # Roots let the faint stray clusters show beside the strong ones.
    field = Field(stretched(density.clip(0) ** 0.35), 0, 0.8, shades)
    return Drawing(x, y, [field], title="Joint brightness", equal_scales=False)


def _source(picture: FloatArray, title: str, light: FloatArray) -> Drawing:
    width, height = picture.shape
    image = Images(
        stretched(picture)[None, ..., None] * light, np.array([[0.0, 0, width, height]]), photographic=True
    )
    return Drawing(Axis("", 0, width), Axis("", 0, height), [image], title=title, axes=False)


class Alignment(Exhibit[AlignmentSettings, Pair, Race]):
    name = "alignment"
    title = "Image alignment"
    place = "nonparametric"
    invitation = "Press Play, and watch two unlike pictures of one thing slide into register."
    story = (
        "Both pictures show the same thing, but what is bright in one may be dark or middling in the other. "
        "Each step looks at two small samples of pixels and moves the blue picture so that its brightness "
        "says more about the orange one's. Watch the joint density draw together into a few tight spots as "
        "the edges meet. Correlation, given the same pixels, can only reward spots that lie along a line."
    )
    steps = 320
    downloads = ("transform", "curves")
    images: ClassVar = {"aligned": "Picture 2 moved onto picture 1, at picture 1's full size"}
    settings_type = AlignmentSettings

    def set_up(self, settings: AlignmentSettings, resources: Resources) -> Pair:
        copies, in_register, notes = _pictures(settings, resources)
        (fixed, moving), sizes = zip(*copies, strict=True)
        rng, truth = np.random.default_rng((settings.seed, 1)), None
        if in_register:
            bearing = rng.uniform(0, 2 * np.pi)
            shift = settings.shift * np.array([np.cos(bearing), np.sin(bearing)])
            truth, warp = np.array([RADIUS * np.radians(settings.turn), *shift]), RigidWarp(moving, RADIUS)
            moving = warp.forward(warp.inverse(truth), pixel_centres(moving.shape))[0].reshape(moving.shape)
        noise = {"scans": 0.05, "noisy": 0.8, "own": 0.0}[settings.data]
        fixed, moving = (_standardised(rng.normal(picture, noise)) for picture in (fixed, moving))
        return Pair(fixed, pixel_centres(fixed.shape), RigidWarp(moving, RADIUS), truth, tuple(notes), sizes)

    def trainings(self, pair: Pair, settings: AlignmentSettings) -> list[Training]:
        training = Training(
            mapper=pair.warp,
            inputs=pair.places,
            signal=pair.fixed.reshape(-1, 1),
            objective=sampled_information,
            maximise=True,
            sigma=settings.sigma,
            optimiser=partial(Adam, kept=0.8),
            rate=Schedule(0.17, 0.06, self.steps),
            batch=2 * settings.sample,
            seed=settings.seed,
        )
        return [training, replace(training, objective=squared_correlation)]

    def begin(self, problem: Pair, settings: AlignmentSettings) -> Race:
        return tuple(training.read(np.zeros(3)) for training in self.trainings(problem, settings))

    def advance(self, problem: Pair, learnt: Race, settings: AlignmentSettings) -> Race:
        runners = zip(self.trainings(problem, settings), learnt, strict=True)
        return tuple(training.advance(progress) for training, progress in runners)

    def revise(self, problem: Pair, learnt: Race, settings: AlignmentSettings) -> Race:
        """The step size starts afresh, so that a stuck picture can move again."""
        runners = zip(self.trainings(problem, settings), learnt, strict=True)
        return tuple(training.read(progress.weights) for training, progress in runners)

    def criterion(self, learnt: Race) -> float:
        return learnt[0].reading.estimate.value

    def compare(self, trial: Trial[Pair, Race], settings: AlignmentSettings) -> list[Score]:
        pair = trial.problem
        poses = {method: progress.weights for method, progress in zip(METHODS, trial.learnt, strict=True)}
        if pair.truth is None:
            rows = some_rows(len(pair.places), 600)
            joints = {method: pair.brightness(pose, rows) for method, pose in poses.items()}
            information = {method: shannon_mi(joint, 0.25).value for method, joint in joints.items()}
            squared = {m: squared_correlation(j[:, 1:], j[:, :1], 0).value for m, j in joints.items()}
            return [Score("Shared (nats)", information, ".2f"), Score("Correlation²", squared, ".2f")]
        places, distances, turns = pair.places[::37], {}, {}
        for method, pose in poses.items():
            astray = pair.warp.moved(pose, places) - pair.warp.moved(pair.truth, places)
            distances[method] = float(np.hypot(*astray.T).mean()) * pair.copies[0].reduction
            turns[method] = float(np.degrees(abs(pose[0] - pair.truth[0]) / RADIUS))
        return [Score("Mean error (pixels)", distances, ".2f"), Score("Turn error (°)", turns, ".2f")]

    def picture(self, trial: Trial[Pair, Race], settings: AlignmentSettings, view: View) -> Picture:
        pair, panels = trial.problem, {}
        looks = zip("ab", METHODS, trial.learnt, (REAL, VIRTUAL), (REAL_SHADES, VIRTUAL_SHADES), strict=True)
        for key, method, progress, colour, shades in looks:
            joint = pair.brightness(progress.weights)
            panels[key] = _overlay(pair, progress.weights, joint, f"By {method.lower()}", colour)
            panels[key * 2] = _joint_density(pair, joint[::3], settings.sigma, shades)
        panels["one"] = _source(pair.fixed, "Picture 1", ORANGE)
        panels["two"] = _source(pair.warp.picture, "Picture 2", BLUE)
        scale, turn, right, down = pair.movement(trial.learnt[0].weights).values()
        pose = f"× {number(scale, 3)}, " * (scale != 1)
        pose += (
            f"{number(turn, 3)}°, {number(round(right, 1), 6)} pixels right, {number(round(down, 1), 6)} down"
        )
        return Picture(
            panels,
            ["a a a a b b b b"] * 3 + [f"aa aa aa {key} {key} bb bb bb" for key in ("one", "two")],
            [
                Formula(r"I = H(u) + H(v) - H(u, v)", f"= {number(self.criterion(trial.learnt), 3)} nats"),
                Formula(
                    r"H \approx -\langle \log \langle G(a - b, \sigma^2) \rangle_{b} \rangle_{a}",
                    f"means over two samples of {settings.sample} pixels; b includes a",
                ),
                Formula(r"v = \text{picture 2, moved by}", pose),
            ],
            notes=pair.notes,
            narrow_layout=["one two"] * 4 + ["a b"] * 5 + ["aa bb"] * 5,
            unused=("turn", "shift") if pair.truth is None else (),
        )

    def sheet(self, name: str, state: Trial[Pair, Race], settings: AlignmentSettings) -> Sheet:
        """A row for each method. Picture 2's pixel (x, y) goes to (a x + b y + c, d x + e y + f)."""
        pair, poses = state.problem, [progress.weights for progress in state.learnt]
        rows = [
            pair.movement(pose) | dict(zip("abcdef", pair.matrix(pose)[:2].ravel().tolist(), strict=True))
            for pose in poses
        ]
        return [("method", METHODS), *((heading, [row[heading] for row in rows]) for heading in rows[0])]

    def image(
        self, name: str, state: Trial[Pair, Race], settings: AlignmentSettings, resources: Resources
    ) -> bytes:
        pair = state.problem
        if pair.truth is None:
            with blaming("moving"):
                file = resources.file(settings.moving.strip())
            original = open_image(file.content, file.name)
        else:
            original = enlarged(pair.copies[1])
        return warped_png(original, pair.matrix(state.learnt[0].weights), pair.sizes[0])


EXPERIMENT = Alignment()
