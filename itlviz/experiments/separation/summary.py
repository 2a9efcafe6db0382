"""An outcome in words, scores and still charts."""

from dataclasses import dataclass

import numpy as np

from itlviz.experiments.separation.work import Outcome
from itlviz.experiments.shared.picture import REAL, VIRTUAL, Chart, Details, Series
from itlviz.separation.scores import pooled

_FORMATS = {"SIR (dB)": ".1f", "SDR (dB)": ".1f", "CS-QMI": ".3f", "Shared detail": ".0%"}


@dataclass(frozen=True)
class Summary:
    """`groups` has the number of signals in the mixture, the result and any rival."""

    score: Details
    results: dict[str, float]
    notes: tuple[str, ...]
    charts: dict[str, Chart]
    groups: dict[str, int]
    is_sound: bool
    is_room: bool
    is_matrix: bool
    time_unit: str
    columns: tuple[str, ...]


def summarise(outcome: Outcome) -> Summary:
    separation, recording = outcome.separation, outcome.recording
    return Summary(
        score=_score(outcome),
        results={
            f"{group} {name}": value
            for name, values in _measures(outcome).items()
            for group, value in zip(outcome.signals, values, strict=True)
        },
        notes=outcome.notes,
        charts=_charts(outcome),
        groups={name: signals.samples.shape[1] for name, signals in outcome.signals.items()},
        is_sound=recording.is_sound,
        is_room=separation.mixing == "room",
        is_matrix=separation.learning.path is not None,
        time_unit="seconds" if recording.is_sound else "row" if recording.rate == 1 else "time",
        columns=() if recording.is_sound else recording.names,
    )


def _measures(outcome: Outcome) -> dict[str, list[float]]:
    """Each measure of the mixture, the result and any rival. Ratios are pooled over the true sources."""
    signals = outcome.signals.values()
    measures = {
        "SIR (dB)": [pooled(each.scores.sir) for each in signals if each.scores],
        "SDR (dB)": [pooled(each.scores.sdr) for each in signals if each.scores],
        "CS-QMI": [each.dependence.qmi for each in signals],
        "Shared detail": [each.dependence.shared for each in signals],
    }
    return {name: values for name, values in measures.items() if values}


def _score(outcome: Outcome) -> Details:
    separation = outcome.separation
    rows = [["", *outcome.signals]]
    for name, values in _measures(outcome).items():
        rows.append([name, *(format(value, _FORMATS[name]).replace("-", "−") for value in values)])
    if outcome.network:
        sir, sdr = (network - linear for _, network, linear in list(_measures(outcome).values())[:2])
        verdict = f"The network has {_less(sir)} interference and {_less(sdr)} distortion than a matrix."
        if len(outcome.network.curve) == 1:
            verdict = "Training did not help these sounds, so the network stays as it started: a matrix."
        return Details("Result", [verdict], rows)
    # Without the truth the table holds only diagnostics, which fold away with the rest.
    shown = [row for row in rows if not row[0] or row[0].endswith("(dB)")]
    folded = [
        f"{name}: {', '.join(f'{group} {cell}' for group, cell in zip(outcome.signals, cells, strict=True))}."
        for name, *cells in rows[len(shown) :]
    ]
    return Details(
        "Result", [separation.verdict.text], shown * (len(shown) > 1), [*separation.details, *folded]
    )


def _charts(outcome: Outcome) -> dict[str, Chart]:
    learning, network = outcome.separation.learning, outcome.network
    name, curve = (
        ("CS-QMI of the outputs", network.curve) if network else (learning.criterion, learning.curve)
    )
    series = Series("criterion", np.arange(len(curve), dtype=float), curve)
    staged = " It jumps where the model of the sounds grows finer." * (outcome.separation.mixing == "room")
    charts = {}
    if len(curve):
        charts["Learning curve"] = Chart("progress", "criterion", [series], caption=f"{name}.{staged}")
    if network:
        bends = zip(network.bends.T, (REAL, VIRTUAL), strict=True)
        learnt = [
            Series(f"mic {k + 1}", network.levels, bend, colour) for k, (bend, colour) in enumerate(bends)
        ]
        charts["How the network bends each channel"] = Chart("in", "out", learnt)
    return charts


def _less(decibels: float) -> str:
    return f"{abs(decibels):.1f} dB {'less' if decibels > 0 else 'more'}"
