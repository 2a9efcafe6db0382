"""Built-in data for learning: inputs with classes, with a desired response, or alone."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from itlviz.data.presets import PRESETS
from itlviz.data.tables import read_table
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

VOWELS_CREDIT = "Vowels measured by Peterson and Barney (1952), from Praat; frequencies in Hz."


@dataclass(frozen=True)
class Dataset:
    """`inputs` has a row for each sample. Generated ones are of order 1, and have no `names`."""

    inputs: FloatArray
    labels: IntArray | None = None
    desired: FloatArray | None = None
    names: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    credit: str = ""


Maker = Callable[[int, Generator], Dataset]


def delay_line(signal: FloatArray, taps: int) -> FloatArray:
    """A row for each time from `taps - 1` on: the signal then, one step before, and so on."""
    return sliding_window_view(signal, taps)[:, ::-1].copy()


def polar(radius: np.ndarray | float, angle: FloatArray, blur: float, rng: Generator) -> FloatArray:
    return rng.normal(np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), blur)


def cloud(name: str, classes: int = 0, scale: float = 0.75) -> Maker:
    """One of the particle presets, whose clusters take turns."""
    return lambda n, rng: Dataset(
        scale * PRESETS[name].draw(n, rng), np.arange(n) % classes if classes else None
    )


def rings(n: int, rng: Generator) -> Dataset:
    labels = np.arange(n) % 2
    return Dataset(polar(0.7 + labels, rng.uniform(0, 2 * np.pi, n), 0.13, rng), labels)


def xor(n: int, rng: Generator) -> Dataset:
    corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
    return Dataset(rng.normal(corners[np.arange(n) % 4], 0.25), np.arange(n) % 2)


def spirals(classes: int, twist: float) -> Maker:
    def make(n: int, rng: Generator) -> Dataset:
        labels, radius = np.arange(n) % classes, 2 * np.sqrt(rng.uniform(0.03, 1, n))
        return Dataset(polar(radius, twist * radius + 2 * np.pi * labels / classes, 0.07, rng), labels)

    return make


def gaussians(columns: int) -> Maker:
    """Two classes that differ only in their means, which is the case that LDA is made for."""

    def make(n: int, rng: Generator) -> Dataset:
        labels, inputs = np.arange(n) % 2, rng.normal(0, 0.7, (n, columns))
        inputs[:, :2] += 0.5 * (2 * labels[:, None] - 1)
        return Dataset(inputs, labels)

    return make


def hidden(maker: Maker, noise_axes: int) -> Maker:
    """The same data beside Gaussian columns of greater variance."""

    def make(n: int, rng: Generator) -> Dataset:
        plain = maker(n, rng)
        return Dataset(np.hstack([plain.inputs, rng.normal(0, 1.8, (n, noise_axes))]), plain.labels)

    return make


def decoy(n: int, rng: Generator) -> Dataset:
    """The classes lie along the widest axis, and two narrow axes have sharper clusters that mean nothing."""
    labels = np.arange(n) % 2
    clumps = rng.normal(rng.choice([-0.4, 0.4], (n, 2)), 0.08)
    return Dataset(np.column_stack([rng.normal(2 * labels - 1, 0.55), rng.normal(0, 0.7, n), clumps]), labels)


def arc(degrees: float) -> Maker:
    def make(n: int, rng: Generator) -> Dataset:
        angle = np.radians(90 + degrees * rng.uniform(-0.5, 0.5, n))
        return Dataset(polar(1.7, angle, 0.08, rng))

    return make


def ellipse(n: int, rng: Generator) -> Dataset:
    return Dataset(rng.normal(0, (1.0, 0.35), (n, 2)) @ np.array([[0.8, -0.6], [0.6, 0.8]]))


def vowels(n: int, rng: Generator) -> Dataset:
    table = read_table(files("itlviz.data").joinpath("vowels.csv").read_bytes())
    labels, words = table.labels("vowel")
    names = ("F1", "F2", "F3", "F0")
    return Dataset(table.select(names).values, labels, None, names, words, VOWELS_CREDIT)


def curve(function: Callable[[FloatArray], FloatArray]) -> Maker:
    def make(n: int, rng: Generator) -> Dataset:
        x = rng.uniform(-2.5, 2.5, n)
        return Dataset(x[:, None], desired=function(x))

    return make


def channel(output: Callable[[FloatArray], FloatArray]) -> Maker:
    """An unknown system driven by coloured noise: five taps, and then `output`."""

    def make(n: int, rng: Generator) -> Dataset:
        drive = np.convolve(rng.normal(size=n + 5), (0.8, 0.6), "valid")
        return Dataset(
            drive[4:, None], desired=output(np.convolve(drive, (0.3, 0.6, 0.35, -0.3, -0.15), "valid"))
        )

    return make


def mackey_glass(n: int, rng: Generator) -> Dataset:
    """dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x, by unit Euler steps, sampled every sixth."""
    series = rng.uniform(0.5, 1.2, 18).tolist()
    for _ in range(300 + 6 * n):
        series.append(0.9 * series[-1] + 0.2 * series[-18] / (1 + series[-18] ** 10))
    return _series((np.array(series[-6 * n :: 6]) - 0.93) / 0.23)


def two_tones(n: int, rng: Generator) -> Dataset:
    phases = np.arange(n)[:, None] * (0.31, 0.83) + rng.uniform(0, 2 * np.pi, 2)
    return _series(np.sin(phases) @ (1.1, 0.6))


def _series(values: FloatArray) -> Dataset:
    return Dataset(values[:, None], desired=values)


def doubler(n: int, rng: Generator) -> Dataset:
    phase = 2 * np.pi * np.arange(n) / 25.3 + rng.uniform(0, 2 * np.pi)
    return Dataset(np.sin(phase)[:, None], desired=np.sin(2 * phase))


def _sometimes(share: float, wild: FloatArray, rng: Generator) -> FloatArray:
    return np.where(rng.random(len(wild)) < share, wild, rng.normal(0, 0.1, len(wild)))


NOISES: dict[str, Callable[[int, Generator], FloatArray]] = {
    "one-sided": lambda n, rng: _sometimes(0.2, rng.uniform(1.2, 3, n), rng),
    "outliers": lambda n, rng: _sometimes(0.15, rng.normal(0, 3, n), rng),
    "bimodal": lambda n, rng: rng.normal(rng.choice([-0.9, 0.9], n), 0.08),
    "cauchy": lambda n, rng: 0.1 * rng.standard_cauchy(n).clip(-1e3, 1e3),
    "gaussian": lambda n, rng: rng.normal(0, 0.4, n),
    "none": lambda n, rng: np.zeros(n),
}
