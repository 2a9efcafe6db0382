"""From a recording to its separate sources: the one entry point of the page and the command line."""

from numbers import Integral
from typing import Literal, get_args

from itlviz.kernels.checks import check_choice
from itlviz.limits import MAX_STEREO_SOUNDS, MIN_ROOM_SAMPLES, InputError
from itlviz.progress import Progress, part, stage
from itlviz.separation.dependence import judged, measure_dependence
from itlviz.separation.detection import Kind, detect
from itlviz.separation.directions import Directions, find_directions
from itlviz.separation.excerpts import without
from itlviz.separation.instant import check_settings
from itlviz.separation.preparation import Prepared, prepare
from itlviz.separation.recording import Recording
from itlviz.separation.results import Learning, Separation, set_level
from itlviz.separation.scores import amari_error
from itlviz.separation.unmixers import Unmixer
from itlviz.separation.verdict import Context, Signals, judge, judge_count

Mixing = Literal["auto", "instant", "room"]


def separate(
    recording: Recording,
    *,
    sources: int | None = None,
    mixing: Mixing = "auto",
    method: str = "auto",
    sigma: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Separation:
    """Separate a recording into `sources`: by default the sounds that it holds, or a table's rank.

    `method` is one of `METHODS` and, like `sigma`, applies to instant mixtures that a matrix can unmix.
    `progress(fraction, text)` is called several times a second, and cancels the work by raising.
    """
    check_choice(mixing, get_args(Mixing), "mixing")
    check_settings(method, sigma)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.", "seed")
    if not (sources is None or (isinstance(sources, Integral) and sources >= 1)):
        raise InputError(
            f"The number of sources must be a whole number from 1 up, not {sources!r}.", "sources"
        )
    is_sound, rate = recording.is_sound, recording.rate
    components = None if is_sound or sources is None else max(sources, 2)
    prepared = prepare(recording, stage(progress, "Whitening", 0, 0.1), components)
    whitening, notes = prepared.whitening, prepared.notes
    _check_count(sources, prepared, is_sound)
    detection = detect(prepared, rate, is_sound, stage(progress, "Looking for echoes", 0.1, 0.2))
    kind = detection.kind if mixing == "auto" else mixing

    unmixer = Unmixer(recording, prepared, sources, seed, stage(progress, "Unmixing", 0.2, 0.85))
    directions = detection.directions if kind == "instant" else None
    is_default = method == "auto" and sigma is None
    if kind == "room":
        unmixed = unmixer.in_room()
    elif (sources or (directions.count if directions and is_default else 0)) > whitening.rank:
        directions = directions or find_directions(prepared.white, whitening, rate)
        unmixed = unmixer.by_direction(directions)
    else:
        is_counted = is_sound and detection.kind == "instant" and len(prepared.active) >= MIN_ROOM_SAMPLES
        unmixed = unmixer.by_matrix(method, sigma, is_counted)
    if unmixed.learning.path is None and not is_default:
        notes += ("The method and sigma apply only where one matrix unmixes, so they were not used.",)
    found = unmixed.sources
    if sources is None and len(found) > 1 and len(found) != whitening.rank:
        rest = " The rest is noise or echo." * (len(found) < whitening.rank)
        notes += (f"Found {len(found)} sounds in {recording.channels} channels.{rest}",)

    tick = stage(progress, "Checking the result", 0.85, 1)
    channels, outputs = (
        judged(prepared.active),
        judged(without(found.T, prepared.silences), recording.channels),
    )
    before = Signals(channels, measure_dependence(channels, rate, part(tick, 0, 0.3)))
    after = Signals(outputs, measure_dependence(outputs, rate, part(tick, 0.3, 0.6)))
    located = directions.count if directions else unmixed.located
    if len(found) > whitening.rank or located > len(found) > 1:
        verdict = judge_count(len(found), located)
    else:
        advice = _advice(kind, detection.kind, is_default, is_sound, whitening.rank, len(found))
        context = Context(
            kind, advice, sources is not None, _cancels_peaks(unmixed.learning, directions, prepared)
        )
        verdict = judge(before, after, recording, context, part(tick, 0.6, 0.9))
    set_level(found, is_sound, part(tick, 0.9, 1))
    tick(1)
    return Separation(
        found.T, rate, kind, detection.kind, detection.evidence, notes, verdict, before.dependence,
        after.dependence, whitening.mean, whitening.matrix, unmixed.learning, directions,
    )  # fmt: skip


def _check_count(sources: int | None, prepared: Prepared, is_sound: bool) -> None:
    rank = prepared.whitening.rank
    is_stereo = is_sound and rank == 2 and len(prepared.active) >= MIN_ROOM_SAMPLES
    most = MAX_STEREO_SOUNDS if is_stereo else rank
    if sources and sources > most:
        why = (
            ""
            if is_stereo
            else f" Only two channels of at least {MIN_ROOM_SAMPLES:,} samples of sound give more."
        )
        raise InputError(
            f"{rank} different channels give at most {most} sources, not {sources}.{why}", "sources"
        )


def _cancels_peaks(learning: Learning, directions: Directions | None, prepared: Prepared) -> bool:
    if learning.unmixing is None or directions is None or not len(learning.unmixing) == directions.count == 2:
        return False
    return amari_error(learning.unmixing, prepared.whitening.inverse @ directions.columns[:, :2]) < 0.1


def _advice(kind: Kind, detected: Kind, is_default: bool, is_sound: bool, rank: int, count: int) -> str:
    """What to try if the outputs are still mixed."""
    if kind == "instant" and detected == "room":
        return "The recording has delays or echoes. Unmix it as a room."
    if kind == "instant" and not is_default:
        return "Try the most accurate method, as this one may have fallen short."
    if not is_sound:
        return "Try more columns or more rows. The sources may also be related, or too noisy."
    more = "set the number of sources" if rank == 2 or count < rank else "add a microphone"
    if kind == "room":
        return (
            f"If there are more sounds, {more}. Otherwise record closer to them, and keep everything still."
        )
    return f"If there are more sounds, {more}. Otherwise try a less noisy or less compressed recording."
