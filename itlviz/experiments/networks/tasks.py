"""The page's tasks, each with its criteria, its presets and the settings that suit them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from itlviz.data import datasets
from itlviz.data.datasets import Maker
from itlviz.experiments.shared.settings import Value


@dataclass(frozen=True)
class Preset:
    """`taps` says that the rows are in time order and reach the mapper through a delay line."""

    label: str
    make: Maker
    suggests: Mapping[str, Value] = field(default_factory=dict)
    taps: bool = False


@dataclass(frozen=True)
class Task:
    """The first criterion, mapper and preset are the defaults.

    target: what the task needs beside its inputs. "colours" are labels that only the picture uses.
    """

    label: str
    switch: int
    target: Literal["none", "colours", "labels", "desired", "either"]
    criteria: tuple[str, ...]
    mappers: tuple[str, ...]
    presets: tuple[str, ...]
    suggests: Mapping[str, Value]
    story: str


PRESETS = {
    "pinwheel": Preset("Pinwheel", datasets.spirals(3, 2.1)),
    "rings": Preset("Two rings", datasets.rings),
    "moons": Preset("Two moons", datasets.cloud("moons", 2)),
    "spirals": Preset(
        "Two spirals",
        datasets.spirals(2, 3.0),
        {"layers": "12tanh-8tanh", "n": 500, "steps": 400},
    ),
    "overlap": Preset(
        "Overlap (LDA wins)",
        datasets.gaussians(2),
        {
            "n": 300,
            "held_out": 0.85,
            "sigma": 0.15,
            "layers": "10tanh-10tanh",
            "anneal": 1.0,
            "restraint": 0.0,
        },
    ),
    "hidden-rings": Preset("Hidden rings", datasets.hidden(datasets.rings, 6)),
    "hidden-xor": Preset("Hidden XOR", datasets.hidden(datasets.xor, 6)),
    "few-rows": Preset(
        "Sparse (LDA wins)", datasets.gaussians(12), {"n": 300, "held_out": 0.75, "sigma": 0.2}
    ),
    "vowels": Preset("Spoken vowels", datasets.vowels),
    "hidden-clusters": Preset("Hidden clusters", datasets.hidden(datasets.cloud("clusters", 3), 3)),
    "decoy": Preset("Decoy (PCA wins)", datasets.decoy),
    "clusters": Preset("Three clusters", datasets.cloud("clusters", 3), {"criterion": "uniform"}),
    "heavy-tails": Preset("Heavy tails", datasets.cloud("heavy-tails")),
    "gaussian": Preset("Gaussian", datasets.cloud("gaussian")),
    "arc": Preset("Arc", datasets.arc(250)),
    "parabola": Preset("Parabola", datasets.cloud("parabola")),
    "band": Preset(
        "Band (PCA wins)", datasets.cloud("line"), {"sigma": 0.04, "anneal": 1.0, "n": 160, "held_out": 0.6}
    ),
    "ellipse": Preset(
        "Ellipse",
        datasets.ellipse,
        {"mapper": "projection", "outputs": 1, "rate": 0.01, "sigma": 0.4, "steps": 200},
    ),
    "wave": Preset("Wave", datasets.curve(lambda x: np.sin(2 * x) - 0.6)),
    "line": Preset("Line", datasets.curve(lambda x: 0.6 * x - 0.5), {"mapper": "linear", "steps": 200}),
    "mild": Preset(
        "Mild (MSE wins)",
        datasets.curve(lambda x: np.sin(2 * x)),
        {"noise": "gaussian", "sigma": 0.1, "n": 160},
    ),
    "channel": Preset(
        "Linear channel", datasets.channel(lambda y: y), {"mapper": "linear", "steps": 200}, True
    ),
    "amplifier": Preset(
        "Amplifier", datasets.channel(lambda y: 1.3 * np.tanh(1.5 * y)), {"layers": "3tanh"}, True
    ),
    "mackey-glass": Preset("Mackey-Glass", datasets.mackey_glass, {}, True),
    "tones": Preset("Two tones", datasets.two_tones, {"mapper": "linear", "taps": 8}, True),
    "doubler": Preset(
        "Frequency doubler",
        datasets.doubler,
        {"layers": "2tanh", "sigma": 0.15, "noise": "none", "rate": 0.04, "n": 250, "starts": 12},
        True,
    ),
    "xor": Preset(
        "XOR", datasets.xor, {"layers": "2tanh", "rate": 0.05, "steps": 200, "n": 200, "starts": 12}
    ),
    "paint": Preset("Empty: paint your own", datasets.cloud("empty")),
}

_FILTERING = ("mee", "mee-shannon", "qmi-ed", "qmi-cs")
_FILTER: dict[str, Value] = {"layers": "8tanh", "sigma": 0.3, "rate": 0.03, "outputs": 1}
_BY_MSE = "The same network learns by mean squared error from the same weights."

TASKS = {
    "entropy": Task(
        "Maximum entropy",
        1,
        "none",
        ("renyi", "shannon", "uniform"),
        ("mlp", "linear"),
        ("heavy-tails", "gaussian", "parabola", "clusters", "paint"),
        {"layers": "8tanh", "sigma": 0.08, "rate": 0.02, "n": 600, "starts": 4},
        "The outputs repel each other inside tanh's box, so the network learns to spread them evenly.",
    ),
    "nonlinear-pca": Task(
        "Nonlinear PCA",
        1,
        "none",
        ("renyi", "shannon", "uniform"),
        ("mlp", "linear"),
        ("arc", "band", "paint"),
        {"layers": "8tanh", "sigma": 0.1, "anneal": 5.0, "rate": 0.025, "outputs": 1},
        "One output with the most entropy follows the data round its bends. It starts as the first principal "
        "component, since from random weights it folds. A shrinking σ blurs less, so entropy falls.",
    ),
    "pursuit": Task(
        "Projection pursuit",
        1,
        "colours",
        ("least-shannon", "friedman-tukey"),
        ("projection", "linear", "mlp"),
        ("hidden-clusters", "vowels", "decoy"),
        {"layers": "6tanh", "sigma": 0.35, "rate": 0.012, "starts": 8, "steps": 200},
        "At a fixed variance the Gaussian has the most entropy, so the view with the least shows structure. "
        "The labels only colour and score the points.",
    ),
    "infomax": Task(
        "Infomax",
        2,
        "none",
        ("noisy-channel", "qmi-ed", "qmi-cs"),
        ("mlp", "linear", "projection"),
        ("ellipse", "heavy-tails", "paint"),
        {"layers": "8tanh", "sigma": 0.1, "rate": 0.02},
        "The outputs keep as much as they can of the inputs. With unit-length weights and Gaussian "
        "data, that is PCA's direction.",
    ),
    "classify": Task(
        "Classification",
        3,
        "labels",
        ("qmi-cs", "qmi-ed"),
        ("mlp", "linear"),
        ("pinwheel", "rings", "moons", "spirals", "overlap", "paint"),
        # A wide kernel gathers each class, however it is scattered, and a narrow one then parts the classes.
        {"layers": "7tanh-5tanh", "sigma": 0.4, "anneal": 3.0, "restraint": 0.1, "rate": 0.02},
        "Outputs of one class attract and the others repel. The nearest class centre is the answer.",
    ),
    "features": Task(
        "Feature extraction",
        3,
        "labels",
        ("qmi-ed", "qmi-cs"),
        ("projection", "linear", "mlp"),
        ("hidden-rings", "hidden-xor", "vowels", "few-rows"),
        {"layers": "6tanh", "sigma": 0.45, "rate": 0.015, "starts": 6, "steps": 200},
        "The projection turns until its outputs say the most about the labels. PCA sees only variance, "
        "and LDA only the classes' means.",
    ),
    "regression": Task(
        "Regression",
        3,
        "desired",
        _FILTERING,
        ("mlp", "linear"),
        ("wave", "line", "mild", "paint"),
        _FILTER,
        f"Samples act only on their neighbours, so an outlier is too far away to pull. {_BY_MSE}",
    ),
    "identification": Task(
        "System identification",
        3,
        "desired",
        _FILTERING,
        ("mlp", "linear"),
        ("channel", "amplifier"),
        _FILTER,
        f"From an unknown system's last few inputs, the mapper imitates its noisy output. {_BY_MSE}",
    ),
    "prediction": Task(
        "Series prediction",
        3,
        "desired",
        _FILTERING,
        ("mlp", "linear"),
        ("mackey-glass", "tones"),
        {**_FILTER, "layers": "6tanh", "n": 600},
        f"The mapper predicts a series' next value from the last few. {_BY_MSE}",
    ),
    "layerwise": Task(
        "Layer by layer",
        3,
        "either",
        ("qmi-ed", "qmi-cs"),
        ("mlp", "linear"),
        ("doubler", "xor"),
        {"layers": "4tanh", "sigma": 0.4, "rate": 0.04, "starts": 4, "outputs": 1},
        "Each layer in turn raises the information between its own outputs and the target. No gradient "
        "passes from one layer to another.",
    ),
}
