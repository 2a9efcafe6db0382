"""Demo music, synthesised note by note."""

from collections.abc import Callable, Iterable

import numpy as np

from itlviz.kernels import FloatArray

_BEAT = 0.25  # Seconds.
_CHORDS = ((45, 52, 57, 60, 64), (41, 48, 53, 57, 60), (48, 52, 55, 60, 64), (43, 50, 55, 59, 62))
_PICKING = (0, 2, 3, 4, 1, 3, 2, 4)
# MIDI pitches and their lengths in beats.
_TUNE = (
    (76, 3), (74, 1), (72, 2), (71, 1), (72, 1), (69, 3), (72, 1), (77, 4),
    (76, 2), (79, 2), (76, 1), (74, 1), (72, 2), (74, 3), (71, 1), (67, 4),
)  # fmt: skip


def guitar(rate: int, seconds: float) -> FloatArray:
    """Picked chords, whose higher partials die sooner."""
    time = np.arange(round(1.2 * rate)) / rate
    envelope = np.minimum(time / 0.003, 1) * np.minimum((time[-1] - time) / 0.1, 1)

    def pluck(pitch: int) -> FloatArray:
        return envelope * _partials(
            _hertz(pitch) * time,
            rate / _hertz(pitch),
            lambda k: np.sin(0.7 * k) / k * np.exp(-(2 + k) * time),
        )

    pitches = [chord[string] for chord in _CHORDS for string in _PICKING]
    plucks = {pitch: pluck(pitch) for pitch in set(pitches)}
    return _arrange(((beat, plucks[pitch]) for beat, pitch in enumerate(pitches)), rate, seconds)


def flute(rate: int, seconds: float) -> FloatArray:
    """A tune with vibrato and a little breath."""
    random, notes, beat = np.random.default_rng(1), [], 0
    for pitch, beats in _TUNE:
        time = np.arange(round(beats * _BEAT * rate)) / rate
        cycles = _hertz(pitch) * (time + 2e-4 * np.minimum(3 * time, 1) * np.sin(2 * np.pi * 5.3 * time))
        tone = _partials(cycles, rate / _hertz(pitch), lambda k: k**-1.8) + 0.01 * random.normal(
            size=len(time)
        )
        notes.append((beat, tone * np.minimum(time / 0.05, 1) * np.minimum((time[-1] - time) / 0.08, 1)))
        beat += beats
    return _arrange(notes, rate, seconds)


def drums(rate: int, seconds: float) -> FloatArray:
    """Bass drum, snare and hi-hat."""
    random, hits = np.random.default_rng(2), []
    time = np.arange(round(0.4 * rate)) / rate
    bass = np.sin(2 * np.pi * (55 * time - 3 * np.expm1(-30 * time))) * np.exp(-14 * time)
    for beat in range(round(seconds / _BEAT)):
        noise = random.normal(size=len(time))
        hits.append((beat, 0.08 * np.diff(noise, prepend=0) * np.exp(-50 * time)))
        if beat % 4 == 2:
            hits.append((beat, (0.3 * noise + 0.4 * np.sin(2 * np.pi * 185 * time)) * np.exp(-22 * time)))
        elif beat % 8 in (0, 4, 5):
            hits.append((beat, bass))
    return _arrange(hits, rate, seconds)


def _hertz(pitch: int) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def _partials(cycles: FloatArray, period: float, strength: Callable[[int], FloatArray | float]) -> FloatArray:
    """Up to twelve harmonics, all below half the rate. The period is in samples."""
    harmonics = range(1, min(int(0.48 * period), 12) + 1)
    return np.sum([strength(k) * np.sin(2 * np.pi * k * cycles) for k in harmonics], axis=0)


def _arrange(notes: Iterable[tuple[int, FloatArray]], rate: int, seconds: float) -> FloatArray:
    track = np.zeros(round(seconds * rate))
    for beat, note in notes:
        place = track[round(beat * _BEAT * rate) :][: len(note)]
        place += note[: len(place)]
    track *= np.minimum(np.arange(len(track))[::-1] / (0.05 * rate), 1)
    return track * (0.9 / np.abs(track).max())
