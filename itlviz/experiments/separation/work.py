"""The long work behind the page: get a recording, separate it, and score the result."""

from dataclasses import dataclass
from functools import partial

from itlviz.data.audio import (
    Mixture,
    Recording,
    Room,
    demo_sound,
    mix_instant,
    mix_nonlinear,
    mix_panned,
    mix_room,
    read_audio,
)
from itlviz.data.audio.channels import read_channels
from itlviz.data.tables import Options
from itlviz.experiments.separation.settings import SeparationSettings
from itlviz.experiments.shared.resources import NeedsMore, Resources, UploadedFile
from itlviz.experiments.shared.sources import blaming
from itlviz.limits import InputError
from itlviz.separation import Dependence, Progress, Scores, Separation, separate
from itlviz.separation.nonlinear import NonlinearSeparation, separate_nonlinear
from itlviz.separation.preparation import MONO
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
    notes: tuple[str, ...]


def outcome(settings: SeparationSettings, resources: Resources) -> Outcome:
    setting = "recording" if settings.data == "recording" else "own"

    def work(progress: Progress) -> Outcome:
        with blaming(setting):
            files = [resources.file(upload) for upload in getattr(settings, setting).split()]
        if settings.data == "recording":
            with blaming(setting):
                recording = _recording(files, settings, progress)
                return _separated(recording, None, _about(files, len(files)), settings, progress)
        with blaming(setting):
            mixture = _mixture(files[: settings.count], settings, progress)
        with blaming("data"):
            return _separated(mixture.recording, mixture, _about(files, settings.count), settings, progress)

    return resources.job(f"separation/{settings.model_dump_json()}", work)


def _about(files: list[UploadedFile], room: int) -> list[str]:
    used, spare = (", ".join(file.name for file in some) for some in (files[:room], files[room:]))
    return [f"From {used}."] * bool(used) + [f"Left out, as {room} sounds are mixed: {spare}."] * bool(spare)


def _recording(files: list[UploadedFile], settings: SeparationSettings, progress: Progress) -> Recording:
    if not files:
        raise InputError("Upload a recording, or drop one on the page.")
    recording = read_channels(files, settings.columns.splitlines(), Options.parse(settings.reading), progress)
    if recording.channels < 2:
        raise NeedsMore(f"{files[0].name} has one channel. {MONO} Add the file from another microphone.")
    return recording


def _mixture(files: list[UploadedFile], settings: SeparationSettings, progress: Progress) -> Mixture:
    sounds = [read_audio(file.content, file.name, progress) for file in files]
    sounds += map(demo_sound, settings.sounds[len(sounds) :])
    progress(0, "Mixing")
    if settings.data == "room":
        room, microphones = Room(settings.reverberation), settings.microphones or None
        return mix_room(sounds, room, settings.angles, settings.noise, settings.seed, microphones)
    if settings.data == "panned":
        return mix_panned(sounds, settings.pans, settings.noise, settings.seed)
    if settings.data == "nonlinear":
        return mix_nonlinear(sounds, settings.matrix, settings.drive)
    return mix_instant(sounds, settings.matrix, settings.noise, settings.seed)


def _separated(
    recording: Recording,
    truth: Mixture | None,
    notes: list[str],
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
        sources = None if isinstance(settings.sources, str) else settings.sources
        separation = run(
            sources=sources,
            mixing=settings.mixing,
            method=settings.method,
            sigma=settings.window,
            progress=progress,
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
    return Outcome(recording, separation, network, signals, (*notes, *separation.notes))
