"""From a recording to its separate sources: the one entry point of the page and the command line."""

from numbers import Integral
from typing import Literal, get_args

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.limits import MIN_ROOM_SAMPLES, InputError
from itlviz.progress import Progress, Tick, chunks, part, stage
from itlviz.separation.dependence import judged, measure_dependence
from itlviz.separation.detection import Kind, detect
from itlviz.separation.excerpts import white_excerpt, without
from itlviz.separation.instant import arrangement, check_settings, unmix
from itlviz.separation.preparation import Prepared, prepare
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.results import Learning, Separation, set_level
from itlviz.separation.room import FRAME_SECONDS, learn_filters
from itlviz.separation.spectra import filter_frames
from itlviz.separation.verdict import judge

Mixing = Literal["auto", "instant", "room"]

_MOST_STEPS_SHOWN = 60
_ROOM_FRAMES = 100  # Side by side. More would add little to the filters.
_ROOM_PRODUCTS = 2**25  # Rows times channels squared, which sets the memory that a room takes.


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
    check_choice(mixing, get_args(Mixing), "mixing")
    check_settings(method, sigma)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.", "seed")
    prepared = prepare(recording, stage(progress, "Whitening", 0, 0.1))
    whitening, notes, rate = prepared.whitening, prepared.notes, recording.rate
    detection = detect(
        prepared.white, rate, recording.is_sound, stage(progress, "Looking for echoes", 0.1, 0.2)
    )
    kind = detection.kind if mixing == "auto" else mixing

    sources = np.empty(
        (whitening.rank, len(prepared.samples)), np.float32 if recording.is_sound else np.float64
    )
    tick = stage(progress, "Unmixing", 0.2, 0.85)
    if kind == "room":
        if method != "auto" or sigma is not None:
            notes += ("The method and sigma apply to instant mixtures, so they were not used.",)
        learning, powers = _unmix_room(prepared, rate, seed, sources, tick)
    else:
        learning, powers = _unmix_instant(prepared, method, sigma, seed, sources, tick)

    tick = stage(progress, "Checking the result", 0.85, 1)
    before = measure_dependence(judged(prepared.active), rate, part(tick, 0, 0.3))
    outputs = judged(without(sources.T, prepared.silences))
    after = measure_dependence(outputs, rate, part(tick, 0.3, 0.6))
    causes = _causes(kind, detection.kind, method)
    verdict = judge(
        outputs, rate, powers, after, kind if recording.is_sound else "table", causes, part(tick, 0.6, 0.9)
    )
    set_level(sources, recording.is_sound, part(tick, 0.9, 1))
    tick(1)
    return Separation(
        sources.T, rate, kind, detection.kind, detection.evidence, notes, verdict,
        before, after, whitening.mean, whitening.matrix, learning,
    )  # fmt: skip


def _unmix_instant(
    prepared: Prepared, method: str, sigma: float | None, seed: int, sources: Samples, tick: Tick
) -> tuple[Learning, FloatArray]:
    """Like the next, this fills `sources` and also returns each one's power in the recording."""
    descent = unmix(prepared.white, method, sigma, seed, part(tick, 0, 0.7))
    shown = np.linspace(0, len(descent.path) - 1, min(len(descent.path), _MOST_STEPS_SHOWN)).round()
    path = np.array(descent.path)[shown.astype(np.intp)]
    curve = np.empty(len(path))
    for index, matrix in enumerate(path):
        tick(0.7 + 0.1 * index / len(path))
        curve[index] = descent.cost(matrix)
    unmixing = arrangement(path[-1], prepared.whitening) @ path[-1]
    for rows in chunks(sources.shape[1], part(tick, 0.8, 1)):
        sources[:, rows] = unmixing @ prepared.read(rows)
    # Each channel counts alike, so that a microphone's gain does not make a source faint.
    heard = np.square(prepared.whitening.inverse @ np.linalg.pinv(unmixing))
    powers = (heard / np.maximum(heard.sum(axis=1, keepdims=True), 1e-300)).sum(axis=0)
    return Learning(descent.criterion, curve, path, unmixing @ prepared.whitening.matrix), powers


def _unmix_room(
    prepared: Prepared, rate: float, seed: int, sources: Samples, tick: Tick
) -> tuple[Learning, FloatArray]:
    if len(prepared.active) < MIN_ROOM_SAMPLES:
        raise InputError(f"Unmixing a room takes at least {MIN_ROOM_SAMPLES:,} samples of sound.", "mixing")
    whitening = prepared.whitening
    most = min(
        round(_ROOM_FRAMES * FRAME_SECONDS * max(rate, 8000)), _ROOM_PRODUCTS // max(whitening.rank, 3) ** 2
    )
    white = white_excerpt(prepared.active, whitening, part(tick, 0, 0.05), most, most // 8)
    microphones = whitening.inverse / np.abs(whitening.inverse).max()
    filters = learn_filters(white, microphones, rate, seed, part(tick, 0.05, 0.7))
    filter_frames(prepared.read, filters.apply, filters.length, sources, part(tick, 0.7, 1))
    return Learning("Mutual information across frequencies", filters.costs), filters.powers


def _causes(kind: Kind, detected: Kind, method: str) -> str:
    if kind == "instant" and detected == "room":
        return "The recording has delays or echoes, which no instant unmixing undoes. Unmix it as a room."
    if kind == "room":
        return "There may be more sounds than microphones, long echoes, or sounds that move."
    usual = "There may be more sources than channels, related sources, strong noise or heavy compression."
    return usual if method == "auto" else f"{usual} Or this method fell short: try the most accurate one."
