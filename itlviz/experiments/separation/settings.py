"""The separation page's settings."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import create_model

from itlviz.data.audio import SOUNDS
from itlviz.experiments.shared.common_settings import READING, SEED
from itlviz.experiments.shared.settings import Choice, Columns, Files, Number, Settings, Toggle, Value
from itlviz.kernels import FloatArray
from itlviz.limits import (
    MAX_CHANNELS,
    MAX_DRIVE,
    MAX_REVERBERATION,
    MAX_SEPARATION_SIGMA,
    MAX_TABLE_CHANNELS,
    MIN_SEPARATION_SIGMA,
)
from itlviz.separation import METHODS, Mixing

MOST_SOUNDS, MOST_PANNED = 4, 5
MIXED = {"data": ["matrix", "panned", "room", "nonlinear"]}
RECORDED = {"data": ["recording"]}
LINEAR = {"data": ["matrix", "panned", "room", "recording"]}
WITH_SIGMA = ["cs-qmi", "ed-qmi", "shannon", "renyi"]
FIRST_MATRIX = np.array(
    [[0.7, 0.8, 0.4, -0.3], [-0.26, 1, -0.5, 0.4], [0.5, -0.4, -0.9, 0.6], [-0.4, 0.5, 0.6, 1]]
)
FIRST_ANGLES = (-50.0, 40.0, -5.0, 75.0)
FIRST_SOUNDS = ("ljspeech", "john", "guitar", "cori", "drums")
FIRST_PANS = (15.0, 75.0, 45.0, 60.0, 30.0)


class SeparationSettings(Settings):
    """`ALL_SETTINGS` adds those that repeat for each sound and microphone."""

    sections = ("Data", "Unmixing", "Show")

    data: Annotated[
        str,
        Choice(
            "Mixture",
            "Mix sounds here, so that the truth is known, or bring a recording.",
            {
                "matrix": "By a matrix",
                "panned": "Panned in stereo",
                "room": "In a simulated room",
                "nonlinear": "Overdriven (nonlinear)",
                "recording": "Your recording",
            },
            effect="restart",
            resets=("count", "sources"),
            first=True,
        ),
    ] = "matrix"
    recording: Annotated[
        str,
        Files(
            "Upload a recording",
            "One file of 2 to 8 channels, a file from each microphone, or a table.",
            "data",
            chooses="recording",
            most=MAX_CHANNELS,
            effect="restart",
            resets=("count", "sources"),
            first=True,
        ),
    ] = ""
    columns: Annotated[
        str,
        Columns("Columns", "The table's columns to separate.", "recording", effect="restart", when=RECORDED),
    ] = ""
    reading: Annotated[str, replace(READING, table="recording", when=RECORDED)] = ""
    count: Annotated[
        int,
        Choice(
            "Sounds",
            "How many sounds to mix.",
            {2: "2", 3: "3", 4: "4", 5: "5"},
            effect="restart",
            first=True,
            when={"data": ["matrix", "panned", "room"]},
        ),
    ] = 2
    microphones: Annotated[
        int,
        Choice(
            "Microphones",
            "With more microphones than sounds the result is cleaner, and with fewer it is rougher.",
            {0: "One for each sound", 2: "2", 4: "4", 6: "6"},
            effect="restart",
            when={"data": ["room"]},
        ),
    ] = 0
    own: Annotated[
        str,
        Files(
            "Add your sound",
            "Your sounds take the place of the built-in ones, in order.",
            "",
            most=MOST_PANNED,
            microphone=True,
            effect="restart",
            when=MIXED,
        ),
    ] = ""
    reverberation: Annotated[
        float,
        Number(
            "Echo (s)",
            "The time for sound to fall by 60 dB.",
            0.0,
            MAX_REVERBERATION,
            effect="restart",
            when={"data": ["room"]},
        ),
    ] = 0.2
    drive: Annotated[
        float,
        Number(
            "Drive",
            "How hard each microphone's amplifier is overdriven.",
            0.2,
            float(MAX_DRIVE),
            effect="restart",
            when={"data": ["nonlinear"]},
        ),
    ] = 2.0
    sources: Annotated[
        int | str,
        Number(
            "Number of sources",
            "How many sounds or signals to separate into.",
            1,
            MAX_TABLE_CHANNELS,
            None,
            automatic={"auto": "Detected"},
            section="Unmixing",
            effect="restart",
            when=LINEAR,
        ),
    ] = "auto"
    mixing: Annotated[
        Mixing,
        Choice(
            "Treat as",
            "An instant mixture needs one matrix; a room needs one per frequency.",
            {"auto": "Detected", "instant": "Instant", "room": "Room"},
            buttons=True,
            section="Unmixing",
            effect="restart",
            when=LINEAR,
        ),
    ] = "auto"
    method: Annotated[
        str,
        Choice(
            "Method",
            "What the unmixer of an instant mixture minimises.",
            METHODS,
            section="Unmixing",
            effect="restart",
            when=LINEAR,
        ),
    ] = "auto"
    sigma: Annotated[
        float | str,
        Number(
            "Kernel size σ",
            "The Parzen window, in an output's standard deviations.",
            MIN_SEPARATION_SIGMA,
            MAX_SEPARATION_SIGMA,
            "log",
            automatic={"auto": "Automatic"},
            section="Unmixing",
            effect="restart",
            when={**LINEAR, "method": WITH_SIGMA},
        ),
    ] = "auto"
    fastica: Annotated[
        bool,
        Toggle(
            "FastICA beside it",
            "Also separate with scikit-learn's FastICA.",
            section="Unmixing",
            effect="restart",
            when=LINEAR,
        ),
    ] = False
    turn: Annotated[
        float | str,
        Number(
            "Turn by hand (°)",
            "Rotate the whitened channels yourself, and listen.",
            0.0,
            180.0,
            automatic={"learned": "As learned"},
            section="Show",
            effect="view",
        ),
    ] = "learned"
    signals: Annotated[
        str,
        Choice(
            "Signals",
            "Draw the signals as waveforms or as spectrograms.",
            {"waves": "Waves", "spectra": "Spectra"},
            buttons=True,
            section="Show",
            effect="view",
        ),
    ] = "waves"
    noise: Annotated[
        float,
        Number(
            "Sensor noise",
            "Hiss added to each microphone, as a share of its level.",
            0.0,
            0.5,
            section="More",
            effect="restart",
            when={"data": ["matrix", "panned", "room"]},
        ),
    ] = 0.0
    seed: Annotated[int, replace(SEED, help="Sets the noise and the unmixer's start.", section="More")] = 0

    @classmethod
    def suggested(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        return {"count": 3} if given.get("data") == "panned" else {}

    def offered(self) -> dict[str, Collection[Value]]:
        most = {"nonlinear": 2, "panned": MOST_PANNED}.get(self.data, MOST_SOUNDS)
        return {"count": list(range(2, most + 1))}

    @property
    def window(self) -> float | None:
        return None if isinstance(self.sigma, str) or self.method not in WITH_SIGMA else self.sigma

    @property
    def sounds(self) -> list[str]:
        return [getattr(self, sound_setting(k)) for k in range(self.count)]

    @property
    def matrix(self) -> FloatArray:
        return np.array(
            [[getattr(self, gain_setting(i, j)) for j in range(self.count)] for i in range(self.count)]
        )

    @property
    def angles(self) -> list[float]:
        return [getattr(self, angle_setting(k)) for k in range(self.count)]

    @property
    def pans(self) -> list[float]:
        return [getattr(self, pan_setting(k)) for k in range(self.count)]


def pan_setting(sound: int) -> str:
    return f"pan{sound + 1}"


def sound_setting(sound: int) -> str:
    return f"sound{sound + 1}"


def gain_setting(microphone: int, sound: int) -> str:
    return f"a{microphone + 1}{sound + 1}"


def angle_setting(sound: int) -> str:
    return f"angle{sound + 1}"


def _for_each_sound() -> dict[str, Any]:
    def while_used(index: int, *data: str) -> dict[str, list[Any]]:
        return {"data": list(data), "count": list(range(index + 1, MOST_PANNED + 1))}

    def typed(label: str, help: str, low: float, high: float, when: dict[str, list[Any]]) -> Any:
        return Annotated[
            float, Number(label, help, low, high, None, section="More", effect="restart", when=when)
        ]

    fields: dict[str, Any] = {}
    labels = {name: sound.label for name, sound in SOUNDS.items()}
    for k in range(MOST_PANNED):
        when = while_used(k, *MIXED["data"])
        sound = Choice(
            f"Sound {k + 1}", "The built-in sound to mix in.", labels, effect="restart", first=True, when=when
        )
        fields[sound_setting(k)] = Annotated[str, sound], FIRST_SOUNDS[k]
        pan = typed(
            f"Pan of sound {k + 1}",
            "In degrees: 0 is left and 90 is right.",
            0.0,
            90.0,
            while_used(k, "panned"),
        )
        fields[pan_setting(k)] = pan, FIRST_PANS[k]
    for k in range(MOST_SOUNDS):
        angle = typed(
            f"Angle of sound {k + 1}",
            "Where the sound stands, in degrees from straight ahead.",
            -90.0,
            90.0,
            while_used(k, "room"),
        )
        fields[angle_setting(k)] = angle, FIRST_ANGLES[k]
    for i, j in np.ndindex(MOST_SOUNDS, MOST_SOUNDS):
        when = while_used(max(i, j), "matrix", "nonlinear")
        gain = typed(
            f"Sound {j + 1} in mic {i + 1}", "How loud this sound is in this microphone.", -1.0, 1.0, when
        )
        fields[gain_setting(i, j)] = gain, float(FIRST_MATRIX[i, j])
    return fields


ALL_SETTINGS = create_model("ALL_SETTINGS", __base__=SeparationSettings, **_for_each_sound())
