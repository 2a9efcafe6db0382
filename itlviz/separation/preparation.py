"""Checking a recording and whitening it, which every kind of unmixing starts with."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.limits import MAX_CHANNELS, MAX_TABLE_CHANNELS, MIN_SEPARATION_SAMPLES, InputError
from itlviz.progress import Tick, part
from itlviz.separation.excerpts import find_silences, white_excerpt, without
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.whitening import Whitening, whiten

MONO = "Sounds are told apart by how they differ between channels, so a mono recording cannot be separated."
_TWO_NEEDED = "Two different recordings of the same sounds are needed"


@dataclass(frozen=True, eq=False)
class Prepared:
    samples: Samples
    silences: list[slice]
    active: Samples
    """The samples without the silences."""
    whitening: Whitening
    white: FloatArray
    """As much of `active` as is worth learning from, whitened, with a row per channel."""
    notes: tuple[str, ...]

    def read(self, rows: slice) -> FloatArray:
        """Some rows, whitened. Silence stays silent, whatever offset the sound has."""
        white = self.whitening.apply(self.samples[rows])
        for gap in self.silences:
            white[:, max(gap.start - rows.start, 0) : max(gap.stop - rows.start, 0)] = 0
        return white


def prepare(recording: Recording, tick: Tick, most: int | None = None) -> Prepared:
    """`most` keeps only so many principal components."""
    samples = _checked(recording)
    silences = find_silences(samples, part(tick, 0, 0.2)) if recording.is_sound else []
    active = without(samples, silences)
    whitening = whiten(active, recording.resolution, part(tick, 0.2, 0.6))
    notes = (*recording.notes, *_rank_notes(recording, whitening))
    whitening = whitening.principal(min(most or whitening.rank, whitening.rank))
    white = white_excerpt(active, whitening, part(tick, 0.6, 1))
    return Prepared(samples, silences, active, whitening, white, notes)


def _checked(recording: Recording) -> Samples:
    samples = np.asarray(recording.samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu" or not 0 < recording.rate < np.inf:
        raise InputError("A recording needs real samples, one column per channel, and a positive rate.")
    if samples.ndim == 1 or samples.shape[1] < 2:
        raise InputError(
            f"There is only one channel. {MONO} {_TWO_NEEDED}: a stereo file, or one file from each "
            "microphone."
        )
    limit = MAX_CHANNELS if recording.is_sound else MAX_TABLE_CHANNELS
    if samples.shape[1] > limit:
        raise InputError(f"There are {samples.shape[1]} channels, and the limit is {limit}.")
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
        raise InputError(f"{cause}. {MONO} {_TWO_NEEDED}.")
    if whitening.rank < live:
        notes.append(
            f"The {live} channels hold only {whitening.rank} different signals, as some are copies or blends "
            "of others."
        )
    return notes
