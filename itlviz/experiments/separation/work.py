"""The long work behind the page: get a recording, separate it, and score the result."""

from dataclasses import dataclass
from functools import partial

from itlviz.data.audio import (
    Mixture,
    Recording,
    Room,
    demo_sound,
    from_table,
    join,
    mix_instant,
    mix_nonlinear,
    mix_room,
    read_audio,
    read_audio_or_table,
)
from itlviz.data.tables import Table
from itlviz.experiments.separation.settings import SeparationSettings
from itlviz.experiments.shared.resources import NeedsMore, Resources, UploadedFile
from itlviz.experiments.shared.sources import blaming
from itlviz.limits import InputError
from itlviz.separation import Dependence, Progress, Scores, Separation, separate
from itlviz.separation.nonlinear import NonlinearSeparation, separate_nonlinear
from itlviz.separation.recording import Samples

MIXTURE, RESULT = "Mixture", "Result"


@dataclass(frozen=True)
class Signals:
    samples: Samples
    dependence: Dependence
    scores: Scores | None


@dataclass(frozen=True)
class Outcome:
    """`signals` holds the mixture, the result and any rival, by name."""

    recording: Recording
    separation: Separation
    network: NonlinearSeparation | None
    signals: dict[str, Signals]
    names: tuple[str, ...]


def outcome(settings: SeparationSettings, resources: Resources) -> Outcome:
    setting = "recording" if settings.data == "recording" else "own"

    def work(progress: Progress) -> Outcome:
        with blaming(setting):
            files = [resources.file(upload) for upload in getattr(settings, setting).split()]
        if settings.data == "recording":
            with blaming(setting):
                recording = _recording(files, settings, progress)
                return _separated(recording, None, [file.name for file in files], settings, progress)
        with blaming(setting):
            mixture = _mixture(files[: settings.count], settings, progress)
        with blaming("data"):
            return _separated(mixture.recording, mixture, [file.name for file in files], settings, progress)

    return resources.job(f"separation/{settings.model_dump_json()}", work)


def _recording(files: list[UploadedFile], settings: SeparationSettings, progress: Progress) -> Recording:
    def read(file: UploadedFile) -> Recording:
        content = read_audio_or_table(file.content, file.name, decimal=settings.decimal, progress=progress)
        if not isinstance(content, Table):
            return content
        if len(files) > 1:
            raise InputError(f"{file.name} is not audio. A table is separated alone, column by column.")
        return from_table(content, settings.columns.split("\n") if settings.columns else None)

    if not files:
        raise InputError("Upload a recording, or drop one on the page.")
    recording = join(map(read, files), progress)
    if recording.channels < 2:
        raise NeedsMore(
            f"{files[0].name} has one channel, and two different recordings of the same sounds are needed. "
            "Add the file from another microphone: the next upload joins this one."
        )
    return recording


def _mixture(files: list[UploadedFile], settings: SeparationSettings, progress: Progress) -> Mixture:
    sounds = [read_audio(file.content, file.name, progress) for file in files]
    sounds += map(demo_sound, settings.sounds[len(sounds) :])
    progress(0, "Mixing")
    if settings.data == "room":
        return mix_room(sounds, Room(settings.reverberation), settings.angles, settings.noise, settings.seed)
    if settings.data == "nonlinear":
        return mix_nonlinear(sounds, settings.matrix, settings.drive)
    return mix_instant(sounds, settings.matrix, settings.noise, settings.seed)


def _separated(
    recording: Recording,
    truth: Mixture | None,
    names: list[str],
    settings: SeparationSettings,
    progress: Progress,
) -> Outcome:
    network = None
    if settings.data == "nonlinear":
        network = separate_nonlinear(recording, seed=settings.seed, progress=progress)
        separation = network.linear
        found = {RESULT: (network.sources, network.after), "Linear": (separation.sources, separation.after)}
    else:
        run = partial(separate, recording, seed=settings.seed)
        separation = run(
            mixing=settings.mixing, method=settings.method, sigma=settings.window, progress=progress
        )
        found = {RESULT: (separation.sources, separation.after)}
        if settings.fastica:
            rival = run(
                mixing="instant", method="fastica", progress=lambda share, _: progress(share, "FastICA")
            )
            found["FastICA"] = rival.sources, rival.after
    signals = {}
    for name, (samples, dependence) in {MIXTURE: (recording.samples, separation.before), **found}.items():
        progress(1, "Scoring")
        signals[name] = Signals(samples, dependence, truth.score(samples) if truth else None)
    return Outcome(recording, separation, network, signals, tuple(names))
