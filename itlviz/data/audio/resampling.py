"""Reading sound between its samples: at another rate, or by another clock."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.compiler import kernel
from itlviz.progress import Tick, chunks, ignore
from itlviz.separation.recording import Recording, Samples

_REACH, _PHASES = 24, 256
_WHOLE = 0.02  # A place so near to a sample is taken as that sample.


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


def read_at(samples: Samples, first: float, step: float, count: int, tick: Tick = ignore) -> Samples:
    """The rows at `first`, `first + step` and so on, for a step near 1. There is silence beyond the ends."""
    if step == 1 and abs(first - round(first)) < _WHOLE:
        return samples[round(first) :][:count]
    read = np.empty((count, samples.shape[1]), np.result_type(samples, np.float32))
    for rows in chunks(count, tick):
        place, values = first + step * rows.start, np.empty(rows.stop - rows.start)
        start, stop = int(place) - _REACH - 1, int(place + step * len(values)) + _REACH + 2
        for channel, near in enumerate(samples[max(start, 0) : stop].T):
            padded = np.pad(near.astype(np.float64), (max(-start, 0), max(stop - len(samples), 0)))
            _interpolate(padded, place - start, step, _sincs(), values)
            read[rows, channel] = values
    return read


@cache
def _sincs() -> FloatArray:
    """Kaiser-windowed, for each fraction of a sample from 0 to 1."""
    distances = np.arange(1 - _REACH, _REACH + 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    return np.sinc(distances) * np.i0(8 * np.sqrt(1 - np.square(distances / _REACH))) / np.i0(8)


@kernel
def _interpolate(signal: FloatArray, first: float, step: float, sincs: FloatArray, out: FloatArray) -> None:
    for index in range(len(out)):
        place = first + step * index
        phase = (place - int(place)) * _PHASES
        row, start = np.uintp(phase), np.uintp(int(place) + 1 - _REACH)
        low = high = 0.0
        for tap in range(2 * _REACH):
            value = signal[start + np.uintp(tap)]
            low += value * sincs[row, tap]
            high += value * sincs[row + np.uintp(1), tap]
        out[index] = low + (phase - row) * (high - low)
