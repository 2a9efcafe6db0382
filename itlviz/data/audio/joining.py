"""Several files as the channels of one recording."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from itlviz.data.audio import clocks
from itlviz.data.audio.clocks import IN_STEP, Timing
from itlviz.data.audio.resampling import read_at, resample
from itlviz.limits import MAX_AUDIO_SAMPLES, MAX_CHANNELS, MAX_OFFSET_SECONDS, InputError
from itlviz.progress import Progress, Tick, part, stage
from itlviz.separation.recording import Recording

UNNAMED = "The file"


def join(recordings: Iterable[Recording], progress: Progress | None = None) -> Recording:
    """Files of one event as the channels of one recording, in step and over the time that they share.

    The devices may start up to a minute apart, and their clocks may drift. The notes say what was found.
    """
    parts = _gathered(recordings)
    if len(parts) == 1:
        return parts[0]
    labels = [_label(each, number) for number, each in enumerate(parts, 1)]
    reference, timings = _timings(parts, stage(progress, "Lining up the files"))
    notes = [
        _described(timing, labels[index], labels[reference])
        for index, timing in timings.items()
        if timing != IN_STEP
    ]
    shifts = [timings.get(index) or IN_STEP for index in range(len(parts))]
    unrelated = tuple(labels[index] for index, timing in timings.items() if timing is None)
    return replace(_stacked(parts, shifts, notes, stage(progress, "Resampling")), unrelated=unrelated)


def side_by_side(recordings: Iterable[Recording], progress: Progress | None = None) -> Recording:
    """Different sounds as channels that all start together."""
    parts = _gathered(recordings)
    return _stacked(parts, [IN_STEP] * len(parts), [], stage(progress, "Resampling"))


def _gathered(recordings: Iterable[Recording]) -> list[Recording]:
    """Limits are checked as each recording arrives, so a generator need not decode more than fits."""
    parts: list[Recording] = []
    for recording in recordings:
        parts.append(recording)
        channels = sum(each.channels for each in parts)
        if channels > MAX_CHANNELS and len(parts) > 1:
            raise InputError(f"The files have {channels} channels or more, and the limit is {MAX_CHANNELS}.")
        check_size(sum(each.samples.size for each in parts), "The set of files")
    if not parts:
        raise InputError("Give at least one recording.")
    return parts


def _timings(parts: list[Recording], tick: Tick) -> tuple[int, dict[int, Timing | None]]:
    """The first file that shares sound with another, and the others' timings against it."""
    signals = {}
    for index, each in enumerate(parts):
        if signal := _comparable(each, part(tick, index / len(parts) / 2, (index + 1) / len(parts) / 2)):
            signals[index] = signal
    order = list(signals)
    for done, reference in enumerate(order):
        timings: dict[int, Timing | None] = dict.fromkeys(order[:done])
        for place, index in enumerate(order[done + 1 :], done + 1):
            report = part(tick, 0.5 + (place - 1) / len(order) / 2, 0.5 + place / len(order) / 2)
            timings[index] = clocks.find_timing(signals[reference], signals[index], report)
        if any(timings.values()):
            return reference, timings
    return min(order, default=0), dict.fromkeys(order[1:])


def _comparable(recording: Recording, tick: Tick) -> clocks.Signal | None:
    """Its loudest channel, unless that is silent or too short or slow to show any timing."""
    if recording.rate < clocks.RATE / 2 or recording.seconds < clocks.SHORTEST_SECONDS:
        return None
    sizes = recording.samples[:: len(recording.samples) // 10**5 | 1].std(axis=0, dtype=np.float64)
    loudest = Recording(recording.samples[:, sizes.argmax(), None], recording.rate)
    if not 0 < float(loudest.samples.max()) - float(loudest.samples.min()) < np.inf:
        return None
    return clocks.Signal(resample(loudest, clocks.RATE, part(tick, 0, 0.7)).samples[:, 0], part(tick, 0.7, 1))


def _label(recording: Recording, number: int) -> str:
    name = recording.names[0].removesuffix(", channel 1") if recording.names else UNNAMED
    return f"File {number}" if name == UNNAMED else name


def _described(timing: Timing | None, label: str, reference: str) -> str:
    if timing is None:
        return (
            f"No sound in common was found between {label} and {reference}, at any offset up to "
            f"{MAX_OFFSET_SECONDS} s, so they were not lined up. Are they recordings of the same event?"
        )
    start = f"{abs(timing.lag) / (1 + timing.drift):.3f} s {'before' if timing.lag > 0 else 'after'}"
    clock = f"{abs(timing.drift) * 1e6:.1f} ppm {'fast' if timing.drift > 0 else 'slow'}"
    return (
        f"{label} started {start if timing.lag else 'with'} {reference}"
        f"{f', and its clock ran {clock}' if timing.drift else ''}, so it was brought into step."
    )


def _stacked(parts: list[Recording], timings: list[Timing], found: list[str], tick: Tick) -> Recording:
    """At the lowest rate, because a band that one channel lacks is no longer the same mixture in all."""
    rate = min(each.rate for each in parts)
    notes = [note for each in parts for note in each.notes]
    if any(each.rate != rate for each in parts):
        rates = _listed([f"{each.rate:g}" for each in parts])
        notes.append(f"The rates differ ({rates} Hz), so all were resampled to {rate:g} Hz.")
    notes += found
    signals = [resample(each, rate, tick).samples for each in parts]
    # Where each file starts and ends, in samples of the reference.
    spans = np.array(
        [
            (np.array([0, len(each)]) - lag * rate) / (1 + drift)
            for each, (lag, drift) in zip(signals, timings, strict=True)
        ]
    )
    start, stop = round(spans[:, 0].max()), round(spans[:, 1].min())
    if stop < start:
        raise InputError("There is no time during which all the files were recording. Leave one out.")
    if any(timing != IN_STEP for timing in timings):
        notes.append(f"The {(stop - start) / rate:.1f} s that all the files cover are used.")
    elif spans[:, 1].max() > stop + 1:
        lengths = _listed([f"{each.seconds:.6g}" for each in parts])
        notes.append(f"The lengths differ ({lengths} s), so all were trimmed to {stop / rate:.6g} s.")
    samples = np.hstack(
        [
            read_at(signal, lag * rate + (1 + drift) * start, 1 + drift, stop - start, tick)
            for signal, (lag, drift) in zip(signals, timings, strict=True)
        ]
    )
    names = tuple(name for each in parts for name in each.names) if all(p.names for p in parts) else ()
    return Recording(samples, rate, names, tuple(notes), resolution=min(each.resolution for each in parts))


def check_size(samples: float, name: str) -> None:
    if samples > MAX_AUDIO_SAMPLES:
        raise InputError(
            f"{name} is longer than the limit of {MAX_AUDIO_SAMPLES / 1e6:g} million samples over all "
            f"channels, which is {MAX_AUDIO_SAMPLES // 96_000 // 60} minutes of 48 kHz stereo. Trim it."
        )


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}"
