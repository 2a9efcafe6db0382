"""Several files as the channels of one recording."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from itlviz.limits import MAX_AUDIO_SAMPLES, MAX_CHANNELS, InputError
from itlviz.progress import Progress, Tick, chunks, ignore, stage
from itlviz.separation.recording import Recording, Samples


def join(recordings: Iterable[Recording], progress: Progress | None = None) -> Recording:
    """Files of one event as the channels of one recording."""
    return side_by_side(recordings, progress)


def side_by_side(recordings: Iterable[Recording], progress: Progress | None = None) -> Recording:
    """Put the channels side by side, at the lowest rate and the shortest length.

    The lowest rate, because a band that one channel lacks is no longer the same mixture in all of them.
    Limits are checked as each recording arrives, so a generator need not decode more than fits.
    """
    parts: list[Recording] = []
    for recording in recordings:
        parts.append(recording)
        channels = sum(each.channels for each in parts)
        if channels > MAX_CHANNELS:
            raise InputError(f"The files have {channels} channels or more, and the limit is {MAX_CHANNELS}.")
        check_size(sum(each.samples.size for each in parts), "The set of files")
    if not parts:
        raise InputError("Give at least one recording.")
    if len(parts) == 1:
        return parts[0]
    rate = min(each.rate for each in parts)
    notes = [note for each in parts for note in each.notes]
    if any(each.rate != rate for each in parts):
        rates = _listed([f"{each.rate:g}" for each in parts])
        notes.append(f"The rates differ ({rates} Hz), so all were resampled to {rate:g} Hz.")
    tick = stage(progress, "Resampling")
    signals = [resample(each, rate, tick).samples for each in parts]
    count = min(map(len, signals))
    if max(map(len, signals)) > count + 1:
        lengths = _listed([f"{each.seconds:.6g}" for each in parts])
        notes.append(f"The lengths differ ({lengths} s), so all were trimmed to {count / rate:.6g} s.")
    samples = np.hstack([signal[:count] for signal in signals])
    names = tuple(name for each in parts for name in each.names) if all(p.names for p in parts) else ()
    return Recording(samples, rate, names, tuple(notes), resolution=min(each.resolution for each in parts))


def resample(recording: Recording, rate: float, tick: Tick = ignore) -> Recording:
    """The same sound at another rate, with no delay."""
    if recording.rate == rate:
        return recording
    from scipy.signal import resample_poly  # Slow to import, and seldom needed.

    up, down = Fraction(round(rate), round(recording.rate)).as_integer_ratio()
    samples = recording.samples
    margin = down * -(-12 * max(up, down) // (up * down))  # Covers the filter, in whole periods.
    blocks: list[Samples] = []
    for rows in chunks(len(samples), tick, down * max(2**20 // down, 1)):
        start = max(rows.start - margin, 0)
        block = resample_poly(
            samples[start : rows.stop + margin], up, down, window=("kaiser", 8.0), padtype="edge"
        )
        blocks.append(block[(rows.start - start) * up // down : -(-(rows.stop - start) * up // down)])
    return replace(recording, samples=np.concatenate(blocks).astype(samples.dtype, copy=False), rate=rate)


def check_size(samples: float, name: str) -> None:
    if samples > MAX_AUDIO_SAMPLES:
        raise InputError(
            f"{name} is longer than the limit of {MAX_AUDIO_SAMPLES / 1e6:g} million samples over all "
            f"channels, which is {MAX_AUDIO_SAMPLES // 96_000 // 60} minutes of 48 kHz stereo. Trim it."
        )


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}"
