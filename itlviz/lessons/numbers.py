"""The numbers that a claim can name: those on the page, and a few that describe what its stage shows."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from itlviz.experiments.shared.cloud import Cloud
from itlviz.experiments.shared.picture import Points
from itlviz.experiments.shared.run import Run
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.particles import lengths
from itlviz.lessons.claims import NUMBER
from itlviz.limits import InputError
from itlviz.scenes.scene import Scene

Named = Iterator[tuple[str, float]]

MOST_NUMBERED = 12
# A bump below this share of the highest is not seen as a peak.
FAINTEST_PEAK = 0.05
GRID_NODES = {1: 2001, 2: 201}


class Numbers:
    """Looks numbers up by name, ignoring case and punctuation. It computes no further than it must."""

    def __init__(self, scene: Scene, run: Run) -> None:
        self._unread = _all_numbers(scene, run)
        self._read: dict[str, tuple[str, float]] = {}

    def __call__(self, name: str) -> float:
        while _key(name) not in self._read:
            if (found := next(self._unread, None)) is None:
                names = "; ".join(known for known, _ in self._read.values())
                raise InputError(f"This page has no number “{name[:80]}”. It has: {names}.")
            self._read.setdefault(_key(found[0]), found)
        return float(self._read[_key(name)][1])


def _key(name: str) -> str:
    return re.sub(r"[\W_]|nats", "", unicodedata.normalize("NFKC", name).casefold()).replace("σ", "sigma")


def _all_numbers(scene: Scene, run: Run) -> Named:
    experiment, moment = run.experiment, run.at(scene.step)
    state, settings = moment.state, moment.settings
    yield from experiment.scores(state, settings).items()
    yield from experiment.results(state, settings).items()
    picture = experiment.draw(state, scene.settings_at(scene.step), scene.view)
    for formula in picture.formulas:
        name = re.sub(r"\\[a-z]+|[{}_^]", "", formula.tex.split("=")[0]).strip()
        yield from _equations([f"{name} {formula.numbers}"], name * formula.numbers.startswith("="))
    for drawing in picture.panels.values():
        for mark in drawing.marks:
            if isinstance(mark, Points) and mark.label:
                yield f"{mark.label} dots", len(mark.xy)
    if isinstance(state, Cloud):
        yield from _cloud_numbers(state, state.sigma_now(settings))  # type: ignore[arg-type]
    yield from _equations(chart.caption for chart in experiment.report(state, settings).values())


def _equations(texts: Iterable[str], subject: str = "") -> Named:
    """The first value in a text is the `subject`'s, if there is one. Others go by the letter before them."""
    for text in texts:
        plain = re.sub(r"(?<=\d),(?=\d)", "", text.replace("−", "-"))
        for letter, listed in re.findall(rf"([^\W\d]?) = \(?({NUMBER}(?:, {NUMBER})*)", plain):
            name, subject, values = subject or letter, "", listed.split(", ")
            for place, value in enumerate(values, 1):
                yield f"{name} {place}" if values[1:] else name, float(value)


def _cloud_numbers(cloud: Cloud, sigma: FloatArray) -> Named:
    points = cloud.points
    yield "particles", len(points)
    if cloud.reading is None:
        return
    yield "spread", math.sqrt(points.var(axis=0).sum())
    forces = lengths(cloud.reading.forces)
    potentials = getattr(cloud.reading.estimate, "potentials", ())
    if len(points) <= MOST_NUMBERED:
        yield from ((f"force on {index}", force) for index, force in enumerate(forces, 1))
        yield from ((f"potential of {index}", value) for index, value in enumerate(potentials, 1))
    grids = [
        np.linspace(column.min() - width, column.max() + width, GRID_NODES[len(sigma)])
        for column, width in zip(points.T, sigma, strict=True)
    ]
    density = grid_sum(points, sigma, grids) / len(points)
    yield "peaks", _peaks(density)
    yield "highest density", density.max()
    yield "central density", density[tuple(len(grid) // 2 for grid in grids)]


def _peaks(density: FloatArray) -> int:
    from scipy import ndimage  # Slow to import, and few claims count peaks.

    # The margin makes one peak of a flat top, whatever its rounding errors.
    tops = density >= ndimage.maximum_filter(density, 5) - 1e-6 * density.max()
    return ndimage.label(tops & (density > FAINTEST_PEAK * density.max()), np.ones([3] * density.ndim))[1]
