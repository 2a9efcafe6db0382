"""Mixing sounds on purpose, so that the truth is known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from itlviz.data.audio.joining import side_by_side
from itlviz.data.audio.rooms import Room
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_points
from itlviz.limits import MAX_CHANNELS, MAX_DRIVE, MAX_MIXER_SECONDS, InputError
from itlviz.separation.dependence import standardise
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.results import PEAK
from itlviz.separation.scores import ROOM_TAPS, Scores, score


@dataclass(frozen=True, eq=False)
class Mixture:
    recording: Recording
    truth: Samples
    """One column per source: at unit variance or, in a room, as the first microphone hears it."""
    matrix: FloatArray | None = None
    """From the truth to the channels, where that is one matrix."""
    taps: int = 1

    def score(self, outputs: Samples) -> Scores:
        """Of a separation's sources or, for the starting point, of the recording's own samples."""
        return score(outputs, self.truth, self.taps)


def mix_instant(sounds: Sequence[Recording], matrix: ArrayLike, noise: float = 0.0, seed: int = 0) -> Mixture:
    """Channels = matrix @ sources, plus white noise whose size is `noise` times each channel's."""
    sources = _gather(sounds)
    weights = as_points(matrix, "matrix", sources.channels)
    if not 2 <= len(weights) <= MAX_CHANNELS:
        raise InputError(f"The matrix needs 2 to {MAX_CHANNELS} rows, one for each channel.", "matrix")
    recording, gain = _record(sources, weights @ sources.samples.T, noise, seed)
    return Mixture(recording, sources.samples, gain * weights)


def mix_panned(sounds: Sequence[Recording], angles: ArrayLike, noise: float = 0.0, seed: int = 0) -> Mixture:
    """Stereo, with each sound at its angle in degrees: 0 is left, 45 the middle and 90 right."""
    turns = np.radians(as_points(angles, "angles", 1)[:, 0])
    if len(turns) != len(sounds):
        raise InputError(f"Give one angle for each of the {len(sounds)} sounds.", "angles")
    return mix_instant(sounds, [np.cos(turns), np.sin(turns)], noise, seed)


def mix_room(
    sounds: Sequence[Recording],
    room: Room | None = None,
    angles: ArrayLike | None = None,
    noise: float = 0.0,
    seed: int = 0,
    microphones: int | None = None,
) -> Mixture:
    """Play the sounds at `angles` (degrees; by default spread out) to `microphones`, by default as many."""
    sources, room = _gather(sounds), room or Room()
    count, channels = len(sources.samples), len(sounds) if microphones is None else microphones
    places = room.sources(np.linspace(-50, 40, len(sounds)) if angles is None else angles)
    if len(places) != len(sounds):
        raise InputError(f"Give one angle for each of the {len(sounds)} sounds.", "angles")
    if not 2 <= channels <= MAX_CHANNELS:
        raise InputError(f"There must be 2 to {MAX_CHANNELS} microphones, not {channels}.", "microphones")
    heard, truth = np.zeros((channels, count)), np.zeros((len(sounds), count))
    for index, (source, place) in enumerate(zip(sources.samples.T, places, strict=True)):
        responses = [room.response(place, each, sources.rate) for each in room.microphones(channels)]
        size = fft.next_fast_len(count + max(map(len, responses)), real=True)
        spectrum = fft.rfft(source, size)
        images = np.array([fft.irfft(spectrum * fft.rfft(each, size), size)[:count] for each in responses])
        heard += images
        truth[index] = images[0]
    recording, gain = _record(sources, heard, noise, seed)
    return Mixture(recording, gain * truth.T, taps=ROOM_TAPS)


def mix_nonlinear(sounds: Sequence[Recording], matrix: ArrayLike, drive: float = 2.0) -> Mixture:
    """An instant mixture through overdriven amplifiers: tanh(drive · x), with each channel's peak at 1."""
    if not 0 < drive <= MAX_DRIVE:
        raise InputError(f"The drive must be above 0 and at most {MAX_DRIVE:g}, not {drive!r}.", "drive")
    linear = mix_instant(sounds, matrix)
    channels = linear.recording.samples.T.astype(np.float64, order="C")
    peaks = np.maximum(np.abs(channels).max(axis=1, keepdims=True), 1e-30)
    return Mixture(_record(linear.recording, np.tanh(drive * channels / peaks), 0, 0)[0], linear.truth)


def _gather(sounds: Sequence[Recording]) -> Recording:
    """The sounds side by side, each in mono and at unit variance."""
    if not 2 <= len(sounds) <= MAX_CHANNELS:
        raise InputError(f"Choose 2 to {MAX_CHANNELS} sounds to mix, not {len(sounds)}.", "sounds")
    heads = [sound.samples[: round(MAX_MIXER_SECONDS * sound.rate)] for sound in sounds]
    joined = side_by_side(
        replace(sound, samples=head.mean(axis=1, keepdims=True, dtype=np.float64))
        for sound, head in zip(sounds, heads, strict=True)
    )
    notes = joined.notes
    if min(sound.seconds for sound in sounds) > MAX_MIXER_SECONDS:
        notes += (f"Only the first {MAX_MIXER_SECONDS} s were mixed.",)
    signals = np.ascontiguousarray(joined.samples.T, dtype=np.float64)
    for number in np.flatnonzero(np.ptp(signals, axis=1) == 0)[:1]:
        raise InputError(f"Sound {number + 1} is silent. Choose or record another.", "sounds")
    return Recording(standardise(signals).T, joined.rate, notes=notes)


def _record(sources: Recording, channels: FloatArray, noise: float, seed: int) -> tuple[Recording, float]:
    """The channels at a level fit to play, and the gain that took them there."""
    if not 0 <= noise <= 1:
        raise InputError(f"The noise must be from 0 to 1, not {noise!r}.", "noise")
    if noise:
        hiss = np.random.default_rng(seed).standard_normal(channels.shape)
        channels = channels + noise * channels.std(axis=1, keepdims=True) * hiss
    gain = PEAK / (float(np.abs(channels).max()) or 1)
    return Recording(
        (gain * channels).T.astype(np.float32, order="C"), sources.rate, notes=sources.notes
    ), gain
