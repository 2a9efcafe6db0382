"""Blind deconvolution: an equaliser undoes a channel by minimising the entropy of its own output."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from itlviz.criteria import Estimate, renyi_entropy, shannon_entropy
from itlviz.data.audio import read_audio_or_table
from itlviz.data.datasets import delay_line
from itlviz.data.signals import Signal, one_signal
from itlviz.data.tables import Options
from itlviz.experiments.shared.common_settings import READING
from itlviz.experiments.shared.exhibit import ExhibitSettings, Score, TrainedExhibit, Trial
from itlviz.experiments.shared.exhibit_marks import hill
from itlviz.experiments.shared.picture import (
    GUIDE,
    INK,
    REAL,
    VIRTUAL,
    Axis,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    broken_path,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Column, Files, Number, Value
from itlviz.experiments.shared.sources import blaming
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.linear import covariance_of, inverse_root
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import of_outputs
from itlviz.learning.training import Progress, Schedule, Training
from itlviz.limits import InputError, is_constant

SAMPLES, SHOWN = 3000, 120
OURS, RIVAL = "Minimum entropy", "Least squares"
SOURCES = {
    "sparse": "Sparse spikes",
    "binary": "Bits (Renyi fails)",
    "gaussian": "Gaussian (fails)",
    "own": "Your signal",
}
CHANNELS = {"mixed": (0.3, -0.3, 0.8, 0.5, 0.4), "echo": (1.0, 0.6, 0.3), "early": (0.3, 0.6, 1.0)}
CHANNEL_LABELS = {"mixed": "Smears both ways", "echo": "Fading echoes", "early": "Swelling echoes"}
ENTROPIES: dict[str, Callable[..., Estimate]] = {"renyi": renyi_entropy, "shannon": shannon_entropy}
FORMULAS = {
    "renyi": r"H_2 = -\log \tfrac{1}{N^2} \sum_{s,t} G(y_s - y_t, 2\sigma^2)",
    "shannon": r"H = -\tfrac1N \sum_s \log \tfrac{1}{N-1} \sum_{t \ne s} G(y_s - y_t, \sigma^2)",
}
MADE, OWN = {"data": ["sparse", "binary", "gaussian"]}, {"data": ["own"]}
# Least squares can undo this channel even where entropy has nothing to go on.
SUGGESTED: dict[str, dict[str, Value]] = {"gaussian": {"channel": "echo"}}
_choice = partial(Choice, effect="restart")
_learning = partial(Number, section="Learning")


class DeconvolutionSettings(ExhibitSettings):
    data: Annotated[
        str, _choice("Source", "What is sent. The equaliser never sees it.", SOURCES, resets=("channel",))
    ] = "sparse"
    channel: Annotated[str, _choice("Channel", "How the source is smeared.", CHANNEL_LABELS, when=MADE)] = (
        "mixed"
    )
    noise: Annotated[
        float, Number("Noise", "As a share of the received level.", 0.0, 1.0, effect="restart", when=MADE)
    ] = 0.02
    signal: Annotated[
        str,
        Files(
            "Upload a signal", "Audio or a table, taken as received.", "data", chooses="own", effect="restart"
        ),
    ] = ""
    column: Annotated[
        str, Column("Column", "The table's column to sharpen.", "signal", effect="restart", when=OWN)
    ] = ""
    reading: Annotated[str, replace(READING, table="signal", when=OWN)] = ""
    entropy: Annotated[
        str,
        Choice(
            "Entropy",
            "Renyi's seeks a peaked output. Shannon's can also find a flat one, such as bits.",
            {"renyi": "Renyi", "shannon": "Shannon"},
            buttons=True,
            section="Learning",
            effect="restart",
        ),
    ] = "renyi"
    taps: Annotated[int, _learning("Taps", "The equaliser's length.", 3, 41, effect="restart")] = 21
    sigma: Annotated[float, _learning("Kernel size σ", "In the output's deviations.", 0.03, 2.0, "log")] = 0.5

    presets, preset_by = SUGGESTED, "data"


@dataclass(frozen=True)
class Link:
    """A row of `windows` holds the latest samples, newest first. `white` is `windows @ frame`."""

    windows: FloatArray
    frame: FloatArray
    white: FloatArray
    rival: FloatArray
    channel: FloatArray | None
    source: FloatArray | None
    notes: tuple[str, ...]
    column: str

    def equalisers(self, learnt: Progress) -> dict[str, FloatArray]:
        return {OURS: self.frame @ learnt.weights, RIVAL: self.rival}

    def response(self, taps: FloatArray) -> FloatArray:
        return taps if self.channel is None else np.convolve(self.channel, taps)


def interference(response: FloatArray) -> float:
    """The power outside the strongest tap against that tap's, in dB."""
    power = np.sort(response**2)
    return float(10 * np.log10(max(power[:-1].sum() / power[-1], 1e-12)))


def prediction_error_filter(windows: FloatArray) -> FloatArray:
    """The taps that leave what least squares cannot predict of a sample from those before it."""
    taps = np.array([1, *-np.linalg.lstsq(windows[:, 1:], windows[:, 0], rcond=1e-6)[0]])
    return taps / max(float((windows @ taps).std()), 1e-9)


def _uploaded(settings: DeconvolutionSettings, resources: Resources) -> Signal:
    if not settings.signal.strip():
        raise InputError("Upload a sound or a table, or drop one on the page.")
    file = resources.file(settings.signal.strip())
    content = read_audio_or_table(file.content, file.name, options=Options.parse(settings.reading))
    signal = one_signal(content, settings.column)
    middle = signal.values[settings.taps : -settings.taps]
    if is_constant(middle.min(), middle.max()):
        raise InputError(f"{file.name} is silent or constant. Choose a signal that varies.")
    return signal


def _stems(values: FloatArray, first: float, colour: str, label: str) -> list[Mark]:
    tips = np.column_stack([first + np.arange(len(values)), values])
    stalks = broken_path([np.array([[x, 0], [x, y]]) for x, y in tips])
    return [
        Lines(stalks, 3, colour=colour, glides=True),
        Points(tips, 4.5, colour=colour, label=label, glides=True),
    ]


def _responses(link: Link, responses: dict[str, FloatArray]) -> Drawing:
    """Each is scaled to a strongest tap of 1 at delay 0, since gain, sign and delay cannot be known."""
    reach = len(link.rival) - 0.5 if link.channel is None else len(link.rival) // 2 + 2.5
    marks: list[Mark] = [Lines(np.array([[-reach, 0], [reach, 0]]), 1, colour=GUIDE)]
    for method, colour, aside in ((RIVAL, VIRTUAL, 0.16), (OURS, REAL, -0.16)):
        peak = int(np.abs(responses[method]).argmax())
        marks += _stems(responses[method] / responses[method][peak], aside - peak, colour, method.lower())
    title = "The equaliser's taps" if link.channel is None else "One spike, after channel and equaliser"
    x, y = Axis("delay (samples)", -reach, reach), Axis("response", -1.1, 1.1)
    return Drawing(x, y, marks, title=title, equal_scales=False)


def _traces(link: Link, equalisers: dict[str, FloatArray]) -> Drawing:
    """Each signal is moved back by its own delay and set upright, so that their spikes line up."""
    count, taps = link.windows.shape
    first = np.clip(np.abs(link.windows[:, 0]).argmax() - SHOWN // 2, 0, max(count - SHOWN - taps, 0))
    rows = np.arange(first, min(first + SHOWN, count - taps))
    signals = [] if link.source is None else [("sent", INK, link.source[rows + taps - 1])]
    filters = {"received": np.eye(taps)[0], **equalisers}
    for (name, weights), colour in zip(filters.items(), (GUIDE, REAL, VIRTUAL), strict=True):
        response = link.response(weights)
        peak = int(np.abs(response).argmax())
        output = link.windows.take(rows + peak, axis=0, mode="clip") @ weights
        signals.append((name.lower(), colour, output * np.sign(response[peak])))
    marks: list[Mark] = []
    for row, (name, colour, values) in enumerate(signals):
        heights = 0.55 * values / (np.abs(values).max() or 1.0) - row
        marks.append(Lines(np.column_stack([rows - first, heights]), 1.8, colour=colour, glides=True))
        marks.append(Text(0, 0.3 - row, name, "left", 12, colour=colour))
    x, y = Axis("", 0, len(rows)), Axis("", 0.4 - len(signals), 0.6)
    return Drawing(x, y, marks, axes=False, equal_scales=False)


def _densities(outputs: dict[str, FloatArray], sigma: float) -> Drawing:
    grid, marks = np.linspace(-3, 3, 121), []
    for method, colour in ((RIVAL, VIRTUAL), (OURS, REAL)):
        density = grid_sum(outputs[method][:, None], sigma, [grid]) / len(outputs[method])
        marks.append(hill(grid, density, colour))
    y = Axis("density", 0, 0.42 / sigma)
    return Drawing(Axis("output", -3, 3), y, marks, title="Narrower means less entropy", equal_scales=False)


class Deconvolution(TrainedExhibit[DeconvolutionSettings, Link]):
    name = "deconvolution"
    title = "Blind deconvolution"
    place = "min-entropy-1"
    invitation = "Press Play, and watch a smeared signal sharpen."
    story = (
        "A channel mixes each sample with its neighbours, which makes the signal more Gaussian and so raises "
        "its entropy. The equaliser knows neither source nor channel, and only lowers the entropy of its own "
        "output at a fixed variance. Watch the blue response shrink to a single spike. Least squares removes "
        "all that is predictable, which flattens the spectrum but undoes the smear only for fading echoes."
    )
    steps = 240
    settings_type = DeconvolutionSettings

    def set_up(self, settings: DeconvolutionSettings, resources: Resources) -> Link:
        channel = source = None
        if settings.data == "own":
            with blaming("signal"):
                received, notes, column = _uploaded(settings, resources)
        else:
            rng, notes, column = np.random.default_rng(settings.seed), [], ""
            channel, normal = np.array(CHANNELS[settings.channel]), rng.normal(size=SAMPLES)
            sparse = normal * (rng.random(SAMPLES) < 0.08)
            source = {"sparse": sparse, "binary": np.sign(normal), "gaussian": normal}[settings.data]
            received = np.convolve(source, channel)[:SAMPLES]
            received = rng.normal(received, settings.noise * received.std())
        windows = delay_line((received - received.mean()) / received.std(), settings.taps)
        windows = windows - windows.mean(axis=0)
        # On white inputs, weights of unit length keep the output's variance at 1.
        frame = inverse_root(covariance_of(windows))
        rival = prediction_error_filter(windows)
        return Link(windows, frame, windows @ frame, rival, channel, source, tuple(notes), column)

    def training(self, problem: Link, settings: DeconvolutionSettings) -> Training:
        return Training(
            mapper=Projection(problem.white.shape[1], 1),
            inputs=problem.white,
            objective=of_outputs(ENTROPIES[settings.entropy]),
            maximise=False,
            sigma=settings.sigma,
            rate=Schedule(0.006, 0.003, self.steps),
        )

    def first_weights(self, problem: Link, settings: DeconvolutionSettings) -> FloatArray:
        """The equaliser that passes the signal unchanged, from its middle tap."""
        weights = problem.white.T @ problem.windows[:, settings.taps // 2]
        return weights / np.linalg.norm(weights)

    def compare(self, trial: Trial[Link, Progress], settings: DeconvolutionSettings) -> list[Score]:
        link = trial.problem
        equalisers = link.equalisers(trial.learnt)
        kurtosis = {
            method: float(np.mean((link.windows @ taps) ** 4)) - 3 for method, taps in equalisers.items()
        }
        if link.channel is None:
            measure = ENTROPIES[settings.entropy]
            entropy = {
                m: measure(link.windows @ taps, settings.sigma).value for m, taps in equalisers.items()
            }
            return [Score("Entropy (nats)", entropy, ".3f"), Score("Excess kurtosis", kurtosis, ".1f")]
        smear = {method: interference(link.response(taps)) for method, taps in equalisers.items()}
        return [Score("Smear left (dB)", smear, ".1f"), Score("Excess kurtosis", kurtosis, ".1f")]

    def picture(self, trial: Trial[Link, Progress], settings: DeconvolutionSettings, view: View) -> Picture:
        link = trial.problem
        equalisers = link.equalisers(trial.learnt)
        responses = {method: link.response(taps) for method, taps in equalisers.items()}
        outputs = {method: link.windows @ taps for method, taps in equalisers.items()}
        panels = {
            "response": _responses(link, responses),
            "density": _densities(outputs, settings.sigma),
            "traces": _traces(link, equalisers),
        }
        entropy = f"= {number(self.criterion(trial.learnt))} nats"
        return Picture(
            panels,
            ["response response response density density", "traces traces traces traces traces"],
            [
                Formula(
                    r"y_t = \sum_k w_k \, x_{t-k}, \quad \operatorname{var} y = 1", f"{settings.taps} taps"
                ),
                Formula(FORMULAS[settings.entropy], entropy),
            ],
            notes=link.notes,
            narrow_layout=["response"] * 6 + ["traces"] * 7 + ["density"] * 5,
            chosen={"column": link.column},
            unused=("column", "reading") if link.channel is None and not link.column else (),
        )


EXPERIMENT = Deconvolution()
