"""The networks page's settings. The switch leads the task, the task the data, and the data the rest."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from itlviz.experiments.networks.criteria import CRITERIA
from itlviz.experiments.networks.suggestions import suggestions
from itlviz.experiments.networks.tasks import PRESETS, TASKS, Task
from itlviz.experiments.shared.common_settings import SEED, UPLOADED, TableReading, TableUpload, layer
from itlviz.experiments.shared.settings import Choice, Column, Columns, Layers, Number, Settings, Value
from itlviz.limits import MAX_NETWORK_INPUTS, MAX_STEPS, MAX_TRAINING_ROWS

SERIES_TASKS = ("identification", "prediction")


def _labels(entries: Mapping[str, Any]) -> dict[str, str]:
    return {name: entry.label for name, entry in entries.items()}


def _tasks(*targets: str) -> list[str]:
    return [name for name, task in TASKS.items() if task.target in targets]


_SWITCH = {1: "Outputs", 2: "+ Inputs", 3: "+ Desired"}
_SOURCES = {**_labels(PRESETS), "table": "Your table"}
_MAPPERS = {"mlp": "MLP", "linear": "Linear", "projection": "Projection"}
_OPTIMISERS = {"descent": "Descent", "momentum": "Momentum", "adam": "Adam"}
_NOISES = {
    "one-sided": "20% outliers above",
    "outliers": "15% outliers",
    "bimodal": "Bimodal",
    "cauchy": "Cauchy",
    "gaussian": "Gaussian",
    "none": "None",
}

_GENERATED = {"data": [name for name in PRESETS if name not in ("paint", "vowels")]}
_NOISY = {
    "data": [name for name, preset in PRESETS.items() if preset.taps or name in ("wave", "line", "mild")]
}
_DELAYED = {"task": [*SERIES_TASKS, "layerwise"], "data": [name for name in _SOURCES if name != "xor"]}
_HAS_INPUTS = {**UPLOADED, "task": [name for name in TASKS if name != "prediction"]}
_HAS_TARGET = {**UPLOADED, "task": _tasks("colours", "labels", "desired", "either")}
_HAS_OUTPUTS = {"task": _tasks("none", "colours", "labels")}
_DECAYED = {
    "task": ["classify", *_tasks("desired")],
    "mapper": ["mlp"],
    "criterion": ["mee", "mee-shannon", "qmi-cs"],
}

_TRAINING = ("sigma", "anneal", "rate", "steps", "starts", "decay", "restraint")
_BY_DATA = ("criterion", "mapper", "layers", "outputs", "noise", "taps", "n", "held_out", *_TRAINING)
_BY_TASK = ("data", *_BY_DATA)

_choice = partial(Choice, effect="restart")
_lead = partial(_choice, section="Switch", replaces=0)
_tuning = partial(Number, slider="log", section="More")
_setup = partial(Number, section="More", effect="restart")


class NetworkSettings(Settings):
    sections: ClassVar[tuple[str, ...]] = ("Switch", "Data", "Network", "Criterion")

    switch: Annotated[
        int,
        _lead(
            "The criterion sees",
            "The outputs alone, or with the inputs, or with a desired response.",
            _SWITCH,
            buttons=True,
            resets=("task", *_BY_TASK),
        ),
    ] = 3
    task: Annotated[str, _lead("Task", "What the mapper learns.", _labels(TASKS), resets=_BY_TASK)] = (
        "classify"
    )
    data: Annotated[
        str,
        _choice(
            "Samples",
            "The data to learn from. A preset brings settings that suit it.",
            _SOURCES,
            replaces=0,
            resets=_BY_DATA,
        ),
    ] = "pinwheel"
    table: TableUpload = ""
    target: Annotated[
        str,
        Column(
            "Target",
            "The labels, or the desired response.",
            "table",
            effect="restart",
            when=_HAS_TARGET,
        ),
    ] = ""
    inputs: Annotated[
        str,
        Columns("Inputs", "The columns that the mapper sees.", "table", effect="restart", when=_HAS_INPUTS),
    ] = ""
    noise: Annotated[
        str,
        _choice(
            "Noise", "The noise added to the desired response.", _NOISES, resets=("anneal",), when=_NOISY
        ),
    ] = "one-sided"
    mapper: Annotated[
        str,
        _choice(
            "Mapper",
            "What turns inputs into outputs. A projection can only turn them.",
            _MAPPERS,
            section="Network",
        ),
    ] = "mlp"
    layers: Annotated[
        str,
        Layers(
            "Hidden layers",
            "Each hidden layer's number of units and activation.",
            section="Network",
            effect="restart",
            when={"mapper": ["mlp"]},
        ),
    ] = "7tanh-5tanh"
    criterion: Annotated[
        str,
        _choice(
            "Measure",
            "The criterion whose forces train the mapper.",
            _labels(CRITERIA),
            section="Criterion",
            resets=("sigma", "starts"),
        ),
    ] = "qmi-cs"
    sigma: Annotated[
        float,
        _tuning(
            "Kernel size σ", "How far the force between two outputs reaches.", 0.01, 3.0, section="Criterion"
        ),
    ] = 0.4
    optimiser: Annotated[
        str,
        _choice(
            "Optimiser",
            "How the pull on the weights becomes a step.",
            _OPTIMISERS,
            buttons=True,
            section="More",
            resets=("rate",),
        ),
    ] = "adam"
    rate: Annotated[
        float, _tuning("Learning rate", "How far the weights move in one step.", 0.0001, 100.0)
    ] = 0.02
    batch: Annotated[
        int | str,
        _tuning("Batch", "How many rows each step learns from.", 4, 4096, automatic={"full": "All rows"}),
    ] = "full"
    steps: Annotated[
        int, _tuning("Steps", "How many steps to train, counted again after each change.", 10, MAX_STEPS)
    ] = 300
    anneal: Annotated[
        float,
        _tuning("Anneal σ from ×", "σ starts this much wider, and shrinks over half the steps.", 1.0, 20.0),
    ] = 1.0
    decay: Annotated[
        float,
        Number(
            "Weight decay",
            "How hard MEE and CS-QMI classification draw the weights to zero, against fitting noise.",
            0.0,
            5.0,
            section="More",
            when=_DECAYED,
        ),
    ] = 0.0
    restraint: Annotated[
        float,
        Number(
            "Output restraint",
            "How hard the outputs are kept out of tanh's flat ends, where merged classes can no longer part.",
            0.0,
            1.0,
            section="More",
            when={"task": ["classify"], "criterion": ["qmi-cs"]},
        ),
    ] = 0.0
    outputs: Annotated[
        int,
        _choice(
            "Outputs",
            "How many outputs the mapper has.",
            {1: "1", 2: "2", 3: "3"},
            buttons=True,
            section="More",
            when=_HAS_OUTPUTS,
        ),
    ] = 2
    taps: Annotated[
        int,
        _setup(
            "Delay taps",
            "How many recent values of the series the mapper sees.",
            1,
            MAX_NETWORK_INPUTS,
            when=_DELAYED,
        ),
    ] = 5
    starts: Annotated[
        int, _setup("Starts", "How many starts to try briefly. A good one is played.", 1, 16)
    ] = 1
    n: Annotated[
        int,
        _setup(
            "Samples N",
            "How many rows to generate.",
            20,
            MAX_TRAINING_ROWS,
            "log",
            refills=True,
            when=_GENERATED,
        ),
    ] = 400
    held_out: Annotated[
        float, _setup("Held-out share", "The share of rows that are scored but never learnt from.", 0.0, 0.9)
    ] = 0.25
    seed: Annotated[int, replace(SEED, help="Sets the data, split and weights.", section="More")] = 1
    reading: TableReading = ""
    arrows: Annotated[bool, layer("Forces", "An arrow for the force on each output.", "More")] = True
    show_held: Annotated[bool, layer("Held-out rows", "Draw the held-out rows as rings.", "More")] = True

    @property
    def job(self) -> Task:
        return TASKS[self.task]

    @classmethod
    def suggested(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        values = suggestions(given)
        if given.keys() >= cls.controls().keys() - {"table", "reading", "decay", "restraint"}:
            # Scenes hold every setting, so one that lacks the restraint was run without it.
            values["restraint"] = 0.0
        return values

    def offered(self) -> dict[str, Collection[Value]]:
        return {
            "task": [name for name, task in TASKS.items() if task.switch == self.switch],
            "data": [*self.job.presets, "table"],
            "criterion": self.job.criteria,
            "mapper": self.job.mappers,
        }
