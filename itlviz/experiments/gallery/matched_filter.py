"""A matched filter that asks how much a window says about the template, not how much it resembles it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from itlviz.criteria import DistanceEstimate, quadratic_mi
from itlviz.experiments.shared.exhibit import Exhibit, ExhibitSettings, Score, Trial
from itlviz.experiments.shared.marks import rectangle
from itlviz.experiments.shared.picture import (
    CROSS,
    GUIDE,
    INK,
    REAL,
    SELECTED,
    VIRTUAL,
    Axis,
    Drawing,
    Field,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    View,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.roc import area_under, roc_curve
from itlviz.experiments.shared.settings import Choice, Number, Value
from itlviz.kernels import FloatArray, grid_sum
from itlviz.learning.linear import centre_and_spread

LENGTH, STEPS, SLIDE, FIRST_TESTS = 64, 240, 2, 10
LAST = STEPS * SLIDE
_TIME = np.arange(LENGTH) / LENGTH
# A chirp of unit power, which resembles no shifted copy of itself.
TEMPLATE = 2**0.5 * np.cos(2 * np.pi * (3 * _TIME + 5 * _TIME**2))
COLOURS = {"QMI": REAL, "Linear": VIRTUAL, "Clipped": CROSS}
CHANNELS = {
    "squaring": "Squares the signal",
    "impulsive": "Impulsive noise",
    "gaussian": "Gaussian (QMI loses)",
}
PRESETS: dict[str, dict[str, Value]] = {"impulsive": {"noise": 0.7}, "gaussian": {"noise": 2.0}}


class MatchedFilterSettings(ExhibitSettings):
    channel: Annotated[
        str,
        Choice(
            "Channel",
            "What happens on the way. No detector is told.",
            CHANNELS,
            effect="restart",
            resets=("noise",),
        ),
    ] = "squaring"
    noise: Annotated[
        float, Number("Noise", "Its scale, where the chirp's is 1.", 0.05, 10.0, "log", effect="restart")
    ] = 0.45
    sigma: Annotated[
        float,
        Number(
            "Kernel size σ",
            "In spreads of each signal.",
            0.05,
            3.0,
            "log",
            section="Learning",
            effect="restart",
        ),
    ] = 0.4

    presets, preset_by = PRESETS, "channel"


@dataclass(frozen=True)
class Record:
    received: FloatArray
    arrivals: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """A column for each detector: its output along the record, and on windows with and without a chirp."""

    sweep: FloatArray
    present: FloatArray
    absent: FloatArray


def transmit(sent: FloatArray, settings: MatchedFilterSettings, rng: Generator) -> FloatArray:
    noise = (
        rng.standard_cauchy(sent.shape) if settings.channel == "impulsive" else rng.normal(size=sent.shape)
    )
    return (sent**2 if settings.channel == "squaring" else sent) + settings.noise * noise


def paired(window: FloatArray) -> FloatArray:
    """The template beside the window, which is scaled so that neither its level nor a wild value matters."""
    centre, spread = centre_and_spread(window[:, None])
    return np.column_stack([TEMPLATE, (window - centre) / spread])


def information(pairs: FloatArray, sigma: float) -> DistanceEstimate:
    return quadratic_mi(pairs, sigma, "cs")


def detect(window: FloatArray, sigma: float) -> FloatArray:
    """QMI, the linear matched filter, and that filter behind a limiter: the usual cure for impulses."""
    pairs = paired(window)
    linear, clipped = TEMPLATE @ window / LENGTH, TEMPLATE @ pairs[:, 1].clip(-1.5, 1.5) / LENGTH
    return np.array([information(pairs, sigma).value, linear, clipped])


def _curves(evidence: Evidence) -> dict[str, FloatArray]:
    return {
        method: roc_curve(evidence.present[:, k], evidence.absent[:, k]) for k, method in enumerate(COLOURS)
    }


def _along(record: Record, title: str, low: float, high: float, *marks: Mark) -> Drawing:
    """A panel over the record's time, with a band wherever a chirp was sent."""
    pad = 0.08 * (high - low)
    y = Axis("", low - pad, high + pad)
    bands = [
        Lines(rectangle(at, y.low, at + LENGTH, y.high), 0.01, fill=0.13, colour=GUIDE)
        for at in record.arrivals
    ]
    x = Axis("", 0, len(record.received))
    return Drawing(x, y, [*bands, *marks], title=title, axes=False, equal_scales=False)


def _line(first: float, values: FloatArray, colour: str, width: float) -> Lines:
    return Lines(np.column_stack([first + np.arange(len(values)), values]), width, colour=colour)


def _joint(pairs: FloatArray, sigma: float) -> Drawing:
    x, y = Axis("template", -2, 2), Axis("received", -2.6, 2.6)
    density = grid_sum(pairs, sigma, [np.linspace(axis.low, axis.high, 48) for axis in (x, y)])
    marks = [Field(density, 0, float(density.max()) + 1e-9), Points(pairs, 2.8, colour=INK)]
    return Drawing(x, y, marks, title="The window against the template", equal_scales=False)


class MatchedFilter(Exhibit[MatchedFilterSettings, Record, Evidence]):
    name = "matched-filter"
    title = "Matched filter"
    place = "max-information-2"
    invitation = "Press Play, and watch a template find chirps that a linear filter misses."
    story = (
        "A known chirp slides along the received signal, which holds one in each grey band. Where they meet, "
        "the dots fall on a curve, and quadratic mutual information (QMI) peaks whatever its shape. The "
        "linear filter answers only to a straight line: nothing beats it in Gaussian noise, and clipping "
        "its input saves it from impulses, but not from squaring. Each step also tests fresh windows, and "
        "the best detector's curve of hits and false alarms is nearest the top left."
    )
    steps = STEPS
    settings_type = MatchedFilterSettings

    def set_up(self, settings: MatchedFilterSettings, resources: Resources) -> Record:
        rng, sent = np.random.default_rng(settings.seed), np.zeros(LAST + LENGTH)
        # The last chirp lies where the template comes to rest.
        arrivals = np.append(np.array([40, 180, 320]) + SLIDE * rng.integers(25, size=3), LAST)
        sent[arrivals[:, None] + np.arange(LENGTH)] = TEMPLATE
        return Record(transmit(sent, settings, rng), arrivals)

    def begin(self, problem: Record, settings: MatchedFilterSettings) -> Evidence:
        return self.advance(problem, Evidence(*np.empty((3, 0, len(COLOURS)))), settings)

    def advance(self, problem: Record, learnt: Evidence, settings: MatchedFilterSettings) -> Evidence:
        def extended(outputs: FloatArray, windows: Iterable[FloatArray]) -> FloatArray:
            return np.vstack([outputs, *(detect(window, settings.sigma) for window in windows)])

        rng = np.random.default_rng((settings.seed, len(learnt.present) + 1))
        slide, tests = (SLIDE, 1) if len(learnt.sweep) else (1, FIRST_TESTS)
        places = range(LAST + 1)[len(learnt.sweep) :][:slide]
        return Evidence(
            extended(learnt.sweep, [problem.received[at : at + LENGTH] for at in places]),
            extended(learnt.present, transmit(np.tile(TEMPLATE, (tests, 1)), settings, rng)),
            extended(learnt.absent, transmit(np.zeros((tests, LENGTH)), settings, rng)),
        )

    def compare(self, trial: Trial[Record, Evidence], settings: MatchedFilterSettings) -> list[Score]:
        curves = _curves(trial.learnt)
        areas = {method: area_under(xy) for method, xy in curves.items()}
        hits = {method: float(xy[xy[:, 0] <= 0.05, 1].max()) for method, xy in curves.items()}
        return [Score("Area under the curve", areas, ".3f"), Score("Hits at 5% false alarms", hits, ".0%")]

    def picture(self, trial: Trial[Record, Evidence], settings: MatchedFilterSettings, view: View) -> Picture:
        record, sweep = trial.problem, trial.learnt.sweep
        at = len(sweep) - 1
        pairs = paired(record.received[at : at + LENGTH])
        reach = max(1.3 * float(np.quantile(np.abs(record.received), 0.95)), 2.0)
        signals = _line(0, record.received, INK, 1), _line(at, TEMPLATE, SELECTED, 2)
        panels = {
            "joint": _joint(pairs, settings.sigma),
            "received": _along(record, "Received, and the sliding template", -reach, reach, *signals),
        }
        for column, method, title in ((0, "QMI", "QMI detector"), (1, "Linear", "Linear matched filter")):
            # Each output is drawn at the middle of its window, on a scale that a chirp's would fill.
            outputs, usual = sweep[:, column], float(np.median(trial.learnt.present[:, column]))
            low, high = min(outputs.min(), 0), max(outputs.max(), usual, 1e-9 if method == "QMI" else 1)
            panels[method] = _along(
                record, title, low, high, _line(LENGTH / 2, outputs, COLOURS[method], 1.8)
            )
        curves = [Lines(100 * xy, 2.5, colour=COLOURS[m], label=m) for m, xy in _curves(trial.learnt).items()]
        panels["roc"] = Drawing(
            Axis("false alarms, %", -2, 102),
            Axis("hits, %", -2, 102),
            [Lines(np.array([[0.0, 0], [100, 100]]), 1, dashed=True, colour=GUIDE), *curves[::-1]],
            title=f"At every threshold, on {2 * len(trial.learnt.present)} windows",
            equal_scales=False,
        )
        return Picture(
            panels,
            ["received received", "QMI QMI", "Linear Linear", *["joint roc"] * 3],
            [
                Formula(r"I_{CS}(s, r) = \log \frac{V_J V_M}{V_C^2}", f"= {number(sweep[-1, 0], 3)}"),
                Formula(r"\text{linear} = \tfrac1N \sum_t s_t \, r_t", f"= {number(sweep[-1, 1], 3)}"),
            ],
            narrow_layout=[key for key in ("received", "QMI", "Linear") for _ in range(2)]
            + ["joint"] * 6
            + ["roc"] * 6,
        )


EXPERIMENT = MatchedFilter()
