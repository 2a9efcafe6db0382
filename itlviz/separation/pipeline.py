"""From a recording to its separate sources: the one entry point of the page and the command line."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.limits import MAX_CHANNELS, MIN_ROOM_SAMPLES, MIN_SEPARATION_SAMPLES, InputError
from itlviz.separation.detection import ROOM_THRESHOLD, phase_share
from itlviz.separation.instant import EXCERPT_BLOCK, EXCERPT_ROWS, arrangement, check_settings, unmix
from itlviz.separation.progress import Progress, Tick, chunks, part, stage
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.room import FRAME_SECONDS, learn_filters
from itlviz.separation.spectra import filter_frames, frame_length
from itlviz.separation.verdict import Dependence, Verdict, judge, measure_dependence, standardise
from itlviz.separation.whitening import Whitening, centred, excerpt, find_silences, thin, whiten, without

Mixing = Literal["auto", "instant", "room"]

PEAK = 0.9
_PARTICLES = 3000
_MOST_STEPS_SHOWN = 60
_JUDGED_ROWS = 2**19


@dataclass(frozen=True, eq=False)
class Learning:
    """How the unmixer got there. A room has a matrix for each frequency, so it has no single path."""

    criterion: str
    curve: FloatArray
    path: FloatArray | None = None
    """(steps, sources, sources): matrices for the whitened channels, starting at the identity."""
    unmixing: FloatArray | None = None
    """(sources, channels): applied to a centred row it gives the sources, in order, at unit variance."""


@dataclass(frozen=True, eq=False)
class Separation:
    sources: Samples
    """One column per source, loudest first. Sounds peak at `PEAK`; a table's have unit variance."""
    rate: float
    mixing: Literal["instant", "room"]
    detected: Literal["instant", "room"]
    phase_share: float
    """The evidence for `detected`: above `ROOM_THRESHOLD` means a room."""
    notes: tuple[str, ...]
    verdict: Verdict
    before: Dependence
    after: Dependence
    mean: FloatArray
    whitening: FloatArray
    """(sources, channels), for centred rows."""
    learning: Learning
    particles: FloatArray
    """A few thousand centred rows of the recording, to draw."""

    @property
    def evidence(self) -> str:
        kind = "a room recording" if self.detected == "room" else "an instant mixture"
        return (
            f"This looks like {kind}: {self.phase_share:.0%} of the channels' coherence is out of phase, "
            f"and above {ROOM_THRESHOLD:.0%} means delays or echoes."
        )


def separate(
    recording: Recording,
    *,
    mixing: Mixing = "auto",
    method: str = "auto",
    sigma: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Separation:
    """Separate a recording into as many sources as it has different channels.

    `method` is one of `METHODS` and, like `sigma`, applies to instant mixtures. `progress(fraction, text)`
    is called several times a second, and cancels the work by raising.
    """
    samples = _checked(recording, mixing, seed)
    check_settings(method, sigma)
    tick = stage(progress, "Whitening", 0, 0.15)
    silences = find_silences(samples, part(tick, 0, 0.2))
    active = without(samples, silences)
    whitening = whiten(active, recording.resolution, part(tick, 0.2, 0.6))
    notes = [*recording.notes, *_rank_notes(recording, whitening)]
    studied = excerpt(active, whitening, EXCERPT_ROWS, EXCERPT_BLOCK, part(tick, 0.6, 0.9))
    white = whitening.apply(studied)
    can_be_room = len(active) >= MIN_ROOM_SAMPLES
    if mixing == "room" and not can_be_room:
        raise InputError(f"Unmixing a room takes at least {MIN_ROOM_SAMPLES:,} samples of sound.", "mixing")
    tick(0.9)
    share = phase_share(white, recording.rate) if can_be_room and recording.is_sound else 0.0
    detected: Literal["instant", "room"] = "room" if share > ROOM_THRESHOLD else "instant"
    kind = detected if mixing == "auto" else mixing

    sources = np.empty((whitening.rank, len(samples)), np.float32 if recording.is_sound else np.float64)
    tick = stage(progress, "Unmixing", 0.15, 0.85)
    if kind == "room":
        if method != "auto" or sigma is not None:
            notes.append("The method and sigma apply to instant mixtures, so they were not used.")
        learning = _unmix_room(samples, active, whitening, recording.rate, seed, sources, tick)
    else:
        learning = _unmix_instant(samples, white, whitening, method, sigma, seed, sources, tick)

    tick = stage(progress, "Checking the result", 0.85, 1)
    outputs = standardise(_spread(without(sources.T, silences)))
    before = measure_dependence(standardise(_spread(active)), part(tick, 0, 0.3))
    after = measure_dependence(outputs, part(tick, 0.3, 0.6))
    verdict = judge(outputs, after, kind, part(tick, 0.6, 0.9))
    if recording.is_sound:
        _set_level(sources, silences, part(tick, 0.9, 1))
    particles = thin(centred(studied, whitening.mean), _PARTICLES).T
    tick(1)
    return Separation(
        sources.T, recording.rate, kind, detected, share, tuple(notes), verdict, before, after,
        whitening.mean, whitening.matrix, learning, particles,
    )  # fmt: skip


def _checked(recording: Recording, mixing: str, seed: int) -> Samples:
    check_choice(mixing, get_args(Mixing), "mixing")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.", "seed")
    samples = np.asarray(recording.samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu" or not 0 < recording.rate < np.inf:
        raise InputError("A recording needs real samples, one column per channel, and a positive rate.")
    if samples.ndim == 1 or samples.shape[1] < 2:
        raise InputError(
            "There is only one channel. Two different recordings of the same sounds are needed: "
            "a stereo file, or one file from each microphone."
        )
    if samples.shape[1] > MAX_CHANNELS:
        raise InputError(f"There are {samples.shape[1]} channels, and the limit is {MAX_CHANNELS}.")
    if len(samples) < MIN_SEPARATION_SAMPLES:
        raise InputError(f"Separation takes at least {MIN_SEPARATION_SAMPLES} samples, not {len(samples)}.")
    return samples if samples.dtype in (np.float32, np.float64) else samples.astype(np.float64)


def _rank_notes(recording: Recording, whitening: Whitening) -> list[str]:
    channels = len(whitening.mean)
    names = recording.names or tuple(f"Channel {number}" for number in range(1, channels + 1))
    notes = [f"{names[index]} is silent, so it was left out." for index in whitening.silent]
    live = channels - len(whitening.silent)
    if whitening.rank < 2:
        cause = "The channels are copies of one signal" if live > 1 else "Only one channel is not silent"
        raise InputError(f"{cause}. Two different recordings of the same sounds are needed.")
    if whitening.rank < live:
        notes.append(
            f"The {live} channels hold only {whitening.rank} different signals, as some are copies or blends "
            f"of others, so there are {whitening.rank} sources."
        )
    return notes


def _unmix_instant(
    samples: Samples, white: FloatArray, whitening: Whitening, method: str, sigma: float | None, seed: int,
    sources: Samples, tick: Tick,
) -> Learning:  # fmt: skip
    descent = unmix(white, method, sigma, seed, part(tick, 0, 0.7))
    shown = np.linspace(0, len(descent.path) - 1, min(len(descent.path), _MOST_STEPS_SHOWN)).round()
    path = np.array(descent.path)[shown.astype(np.intp)]
    curve = np.empty(len(path))
    for index, matrix in enumerate(path):
        tick(0.7 + 0.1 * index / len(path))
        curve[index] = descent.cost(matrix)
    unmixing = arrangement(path[-1], whitening) @ path[-1] @ whitening.matrix
    for rows in chunks(len(samples), part(tick, 0.8, 1)):
        sources[:, rows] = unmixing @ centred(samples[rows], whitening.mean)
    return Learning(descent.criterion, curve, path, unmixing)


def _unmix_room(
    samples: Samples,
    active: Samples,
    whitening: Whitening,
    rate: float,
    seed: int,
    sources: Samples,
    tick: Tick,
) -> Learning:
    frame = frame_length(FRAME_SECONDS, rate, 2**15)
    most = min(120 * frame, 2**24 // whitening.rank**2)
    studied = whitening.apply(excerpt(active, whitening, most, most // 8, part(tick, 0, 0.05)))
    filters = learn_filters(studied, whitening.inverse, rate, seed, part(tick, 0.05, 0.8))
    filter_frames(
        lambda rows: whitening.apply(samples[rows]),
        filters.apply,
        filters.length,
        sources,
        part(tick, 0.8, 1),
    )
    return Learning("Mutual information across frequencies", filters.costs)


def _spread(samples: Samples) -> FloatArray:
    """Evenly spread blocks, at the same instants before and after unmixing, with a row per channel."""
    if len(samples) > _JUDGED_ROWS:
        starts = np.linspace(0, len(samples) - EXCERPT_BLOCK, _JUDGED_ROWS // EXCERPT_BLOCK).astype(np.intp)
        samples = np.concatenate([samples[start : start + EXCERPT_BLOCK] for start in starts])
    return np.array(samples.T, dtype=np.float64, order="C")


def _set_level(sources: Samples, silences: list[slice], tick: Tick) -> None:
    for silence in silences:
        sources[:, silence] = 0
    for index, source in enumerate(sources):
        tick(index / len(sources))
        source /= max(source.max(), -source.min(), np.finfo(np.float32).tiny) / PEAK
