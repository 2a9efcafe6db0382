"""The separation page. The work is done at the start; its steps replay how the unmixer got there."""

import math
from dataclasses import dataclass

import numpy as np

from itlviz.criteria import quadratic_mi
from itlviz.data.audio import encode_wav
from itlviz.data.audio.columns import in_table_rows
from itlviz.experiments.separation import stage
from itlviz.experiments.separation.settings import ALL_SETTINGS, SeparationSettings, sound_setting
from itlviz.experiments.separation.study import LAST_STEP, WHITENING_STEPS, Study, hand_plane, study
from itlviz.experiments.separation.work import MIXTURE, RESULT, outcome
from itlviz.experiments.shared.edits import Edit
from itlviz.experiments.shared.experiment import Experiment, Quantities
from itlviz.experiments.shared.picture import (
    GUIDE,
    GUIDE_SHADES,
    REAL,
    REAL_SHADES,
    Chart,
    Curve,
    CurveChart,
    Formula,
    Picture,
    Track,
    View,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sheets import as_csv
from itlviz.kernels import FloatArray
from itlviz.limits import InputError
from itlviz.progress import chunks
from itlviz.separation import rotation
from itlviz.separation.dependence import QMI_SIGMA
from itlviz.separation.results import PEAK

WHITE_FILE, TABLE_FILE = "whitened.wav", "sources.csv"
DEPENDENCE = "CS-QMI"
_MIXERS = {"room": stage.room, "panned": stage.panning}


@dataclass(frozen=True)
class State:
    study: Study
    step: int

    @property
    def outputs(self) -> FloatArray:
        return self.study.views[self.step] @ self.study.features


class SeparationLab(Experiment[SeparationSettings, State]):
    name = "separation"
    path = "/separation"
    title = "Separation"
    order = 3
    invitation = "With sounds, press Listen for the mixture, then a Result. Play shows how it came apart."
    settings_type = ALL_SETTINGS

    def start(self, settings: SeparationSettings, resources: Resources) -> State:
        return State(study(outcome(settings, resources), settings), 0)

    def step(self, state: State, settings: SeparationSettings) -> State:
        return State(state.study, min(state.step + 1, LAST_STEP))

    def edit(self, state: State, settings: SeparationSettings, edits: list[Edit]) -> State:
        return state

    def halt(self, state: State, settings: SeparationSettings) -> str:
        return "This is the result. Play shows the way there again." if state.step == LAST_STEP else ""

    def scores(self, state: State, settings: SeparationSettings) -> dict[str, float]:
        return {DEPENDENCE: _dependence(state.outputs)}

    def results(self, state: State, settings: SeparationSettings) -> dict[str, float]:
        return state.study.summary.results

    def quantities(self, state: State, settings: SeparationSettings) -> Quantities:
        yield "Sources", state.study.summary.groups[RESULT]
        yield "I_CS(y1, y2) on stage", _dependence(_on_stage(state, settings))

    def report(self, state: State, settings: SeparationSettings) -> dict[str, Chart]:
        return state.study.summary.charts

    def draw(self, state: State, settings: SeparationSettings, view: View) -> Picture:
        study, summary = state.study, state.study.summary
        by_hand = not isinstance(settings.turn, str)
        if isinstance(settings.turn, str):
            gains, (title, name) = study.in_plane(state.step), _phase(state)
            turned = gains is not None and state.step >= WHITENING_STEPS
            angle = (
                math.degrees(math.atan2(gains[0, 1], gains[0, 0])) % 180
                if gains is not None and turned
                else None
            )
        else:
            angle, gains = settings.turn, rotation(math.radians(settings.turn))
            title, name = f"Turned by hand to {angle:g}°", "output"
        outputs = _on_stage(state, settings)
        spectra = settings.signals == "spectra"
        panels = {
            "particles": stage.particles(outputs, title, name),
            "angle": stage.by_angle(study, angle),
            "mixture": study.traces[MIXTURE].drawing(
                MIXTURE, spectra, GUIDE, GUIDE_SHADES, summary.time_unit
            ),
            "result": study.traces[RESULT].drawing(RESULT, spectra, REAL, REAL_SHADES, summary.time_unit),
        }
        if settings.data != "recording":
            panels["mixer"] = _MIXERS.get(settings.data, stage.matrix)(settings)
        if study.directions and settings.data in ("panned", "recording"):
            panels["directions"] = stage.directions(study.directions)
            if "mixer" in panels or not summary.is_matrix:
                del panels["angle"]
        beside = [name for name in ("mixer", "directions", "angle") if name in panels]
        top = [f"particles {name}" for name in beside for _ in range(6 // len(beside))]
        signals = max(each.count for each in study.traces.values())
        # On a phone the mixer stays next to the particles that it moves.
        traces = max(2 + signals, 4)
        narrow = {
            "particles": 8,
            "mixer": 5,
            "directions": 5,
            "angle": 5,
            "mixture": traces,
            "result": traces,
        }
        return Picture(
            panels=panels,
            layout=[
                *top,
                *["mixture result"] * (3 if signals < 3 else 4 if "mixer" in panels or signals < 5 else 7),
            ],
            narrow_layout=[name for name, rows in narrow.items() if name in panels for _ in range(rows)],
            formulas=[Formula(r"I_{CS}(y_1,y_2)\text{ on stage}", f"= {number(_dependence(outputs), 3)}")],
            explanation=_explanation(study, settings),
            notes=[*summary.notes, *(["Press As learned to watch the unmixer again."] * by_hand)],
            chosen={
                "columns": "\n".join(summary.columns),
                "turn": round(angle or 0.0, 1),
                "sources": summary.groups[RESULT],
            },
            score=summary.score,
            charts=[CurveChart("Dependence against step", [Curve(DEPENDENCE, DEPENDENCE)])],
            tools=(),
            tracks=_tracks(study, gains, by_hand) if summary.is_sound else [],
            files=_files(study),
            unused=_unused(study, settings),
        )

    def file(self, name: str, settings: SeparationSettings, resources: Resources) -> bytes:
        done = outcome(settings, resources)
        recording, result = done.recording, done.signals[RESULT].samples
        if name == TABLE_FILE and not recording.is_sound:
            return as_csv(
                [(f"source {k + 1}", column) for k, column in enumerate(in_table_rows(recording, result).T)]
            )
        if name == WHITE_FILE:
            plane, white = hand_plane(done), np.empty((len(result), 2), np.float32)
            for rows in chunks(len(white)):
                white[rows] = (recording.samples[rows] - done.separation.mean) @ plane.T
            # No angle can then clip.
            white *= PEAK / np.hypot(*white.T).max()
            return encode_wav(white, recording.rate)
        for group, signals in done.signals.items():
            for k, signal in enumerate(signals.samples.T):
                if name == _file_name(group, k):
                    centred = signal - signal.mean()
                    return encode_wav(
                        signal if group != MIXTURE else centred * (PEAK / (np.abs(centred).max() or 1)),
                        recording.rate,
                    )
        raise InputError("This separation has no such file.")


def _on_stage(state: State, settings: SeparationSettings) -> FloatArray:
    if isinstance(settings.turn, str):
        return state.outputs
    return rotation(math.radians(settings.turn)) @ state.study.white


def _dependence(outputs: FloatArray) -> float:
    return quadratic_mi(outputs.T, QMI_SIGMA).value


def _file_name(group: str, index: int) -> str:
    return f"{'source' if group == RESULT else group.lower()}-{index + 1}.wav"


def _phase(state: State) -> tuple[str, str]:
    if state.step == 0:
        return "The mixture", "channel"
    if state.step <= WHITENING_STEPS:
        return "Whitening", "output"
    if state.step == LAST_STEP:
        return "The result", "output"
    return "Turning onto the axes" if state.study.turning else "Fading into the result", "output"


def _tracks(study: Study, gains: FloatArray | None, by_hand: bool) -> list[Track]:
    groups = study.summary.groups.items()
    tracks = [Track(group, str(k + 1), _file_name(group, k)) for group, count in groups for k in range(count)]
    if gains is not None:
        rows = gains / np.linalg.norm(gains, axis=1, keepdims=True)
        tracks += [
            Track("On stage", str(k + 1), WHITE_FILE, row.tolist(), by_hand) for k, row in enumerate(rows)
        ]
    return tracks


def _files(study: Study) -> dict[str, str]:
    if not study.summary.is_sound:
        return {"Save sources as CSV": TABLE_FILE}
    return {f"Save {k + 1}": _file_name(RESULT, k) for k in range(study.summary.groups[RESULT])}


def _unused(study: Study, settings: SeparationSettings) -> list[str]:
    unused = [sound_setting(k) for k in range(len(settings.own.split()))]
    unused += ["columns", "reading"] * study.summary.is_sound
    return unused + ["method", "sigma"] * (not study.summary.is_matrix)


def _explanation(study: Study, settings: SeparationSettings) -> str:
    if study.summary.is_room:
        return "A room needs a matrix for each frequency, so no single turn separates it: try one by hand."
    if not study.summary.is_matrix:
        return "Each sound is a peak among the directions. No single turn can separate more than two."
    if settings.data == "nonlinear":
        return "The network bends each channel, then unmixes linearly. A turn alone leaves the arms curved."
    if study.channels > 2:
        return "The stage follows two of the outputs. Turning by hand mixes results 1 and 2 again."
    return "Each particle is one instant. Separate sounds lie along the axes, where the virtual field is."
