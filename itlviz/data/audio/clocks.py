"""How much later one device started recording than another, and how much faster its clock ran.

Both recordings are first stripped of their loudness in every time-frequency cell. What is left is like white
noise, so it correlates only where the same sound is in both. Blocks too short for drift to matter then give
the offset to a few milliseconds. Last, each sound keeps a fixed phase between the devices at each frequency,
unless the clocks drift: so the drift is the one that gives those phases the greatest information potential.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from itlviz.kernels import FloatArray
from itlviz.limits import MAX_DRIFT_PPM, MAX_OFFSET_SECONDS
from itlviz.progress import Tick, part
from itlviz.separation.dependence import standardise
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import Spectra, filter_frames, stft

RATE = 8000  # Of the signals that are compared. The lengths below are in these samples.
SHORTEST_SECONDS = 1.0

_MOST_DRIFT = 1.25e-6 * MAX_DRIFT_PPM
_MOST_LAG = (MAX_OFFSET_SECONDS + 1) * RATE
_TRAVEL = RATE // 100  # So much lag may be the sound's own way from one device to the other.
_BLOCK, _MOST_BLOCKS = 2 * RATE, 32
_BIN = 32  # Lags that are pooled, as echoes and drift spread the correlation over them.
_FRAME, _MOST_FRAMES = 2048, 192
_HARMONICS = 8
_FINENESS = 16  # Lags for each sample, at which the last correlation is read.
_SLIGHT = 0.02  # A share of the potential. Talkers who take turns can pass for drift that gains half of it.
# Each is twice what unrelated sounds reach.
_CLEAR_CORRELATION, _CLEAR_COHERENCE, _CLEAR_LIKENESS = 15.0, 1.7, 0.3


class Timing(NamedTuple):
    """What the reference holds at `t` seconds, the other recording holds at `lag + (1 + drift) * t`."""

    lag: float
    drift: float


IN_STEP = Timing(0.0, 0.0)


class Signal:
    """One channel at `RATE`: `plain` at unit variance, and `flat` with all but its faintest cells as loud."""

    def __init__(self, samples: Samples, tick: Tick) -> None:
        self.plain = standardise(samples[None].astype(np.float64))[0].astype(np.float32)
        flat = np.empty((1, len(samples)), np.float32)
        filter_frames(
            lambda rows: self.plain[None, rows], lambda cells: cells / (np.abs(cells) + 0.01), 512, flat, tick
        )
        self.flat = np.tanh(flat[0] / (2 * flat.std() or 1))  # Or two clicks would make a match.


def find_timing(reference: Signal, other: Signal, tick: Tick) -> Timing | None:
    """None if they have no sound in common, and exactly `IN_STEP` if there is nothing to correct."""
    if len(other.flat) < len(reference.flat):
        back = find_timing(other, reference, tick)
        return back and Timing(-back.lag / (1 + back.drift), 1 / (1 + back.drift) - 1)
    lag, drift, correlation = _rough_line(reference.flat, other.flat, part(tick, 0, 0.6))
    timing, coherence = _refined(reference.flat, other.flat, lag, drift, part(tick, 0.6, 0.8))
    is_clear = correlation > _CLEAR_CORRELATION
    if abs(lag) > _FRAME / 2 or not is_clear:
        # Sound that repeats exactly fits at many lags, and then none is the likeliest.
        unmoved, rival = _refined(reference.flat, other.flat, 0, 0, part(tick, 0.8, 1))
        if rival > max(0.9 * coherence, _CLEAR_COHERENCE):
            timing, coherence = unmoved, rival
    if coherence > _CLEAR_COHERENCE or (is_clear and coherence):
        return timing._replace(lag=0.0) if abs(timing.lag) < _TRAVEL / RATE else timing
    # A few steady tones show no timing, but they are still the same tones.
    likeness = reference.plain @ other.plain[: len(reference.plain)] / len(reference.plain)
    return IN_STEP if abs(likeness) > _CLEAR_LIKENESS else None


def _rough_line(reference: Samples, other: Samples, tick: Tick) -> tuple[float, float, float]:
    """The lag and drift along which blocks of the reference correlate best, and that in standard errors."""
    count = min(math.ceil(len(reference) / _BLOCK), _MOST_BLOCKS)
    starts = np.linspace(0, max(len(reference) - _BLOCK, 0), count).astype(np.intp)
    steps = math.ceil(_MOST_DRIFT * starts[-1] / _BIN)
    before, after = (min(len(each), _MOST_LAG) // _BIN + steps + 1 for each in (reference, other))
    evidence, shares = np.zeros((2, count, before + after))
    for index, start in enumerate(starts):
        tick(index / count)
        evidence[index], shares[index] = _correlation(
            reference[start : start + _BLOCK], other, start - before * _BIN, before + after
        )
    drifts = np.arange(-steps, steps + 1) * _BIN / max(starts[-1], 1)
    scores = np.empty((len(drifts), before + after - 2 * steps))
    errors = np.sqrt(2 / _BIN * np.maximum(shares.sum(axis=0), 1))[steps:][: scores.shape[1]]
    for row, drift in zip(scores, drifts, strict=True):
        tick(1)
        shifts = steps + np.rint(drift * starts / _BIN).astype(np.intp)
        row[:] = sum(each[shift:][: len(row)] for each, shift in zip(evidence, shifts, strict=True)) / errors
    slope, place = np.unravel_index(scores.argmax(), scores.shape)
    drift = np.clip(drifts[slope], -_MOST_DRIFT, _MOST_DRIFT)
    return float((place + steps - before) * _BIN), float(drift), float(scores.max())


def _correlation(block: Samples, other: Samples, first: int, bins: int) -> tuple[FloatArray, FloatArray]:
    """For bins of lags from `first`: the squared correlation beyond chance, and its share of the variance."""
    first -= _BIN // 2
    start, stop = max(first, 0), max(first + bins * _BIN + len(block), 1)
    values = scipy.signal.oaconvolve(other[start:stop], block[::-1])
    squares = np.zeros(bins * _BIN, np.float32)
    skipped = first - start + len(block) - 1
    values = values[max(skipped, 0) :][: len(squares) + min(skipped, 0)]
    squares[max(-skipped, 0) :][: len(values)] = np.square(values)
    pooled = squares.reshape(bins, _BIN).mean(axis=1, dtype=np.float64)
    # Steady tones correlate at all nearby lags too, so those lags are the measure of chance.
    near = scipy.ndimage.median_filter(pooled, 63)
    usual = near + 0.1 * near.max() + 1e-9
    return (pooled - near) / usual, np.square(near / usual)


def _refined(
    reference: Samples, other: Samples, lag: float, drift: float, tick: Tick
) -> tuple[Timing, float]:
    """The timing near a rough one, and the coherence that it gives, in multiples of chance.

    That is the median frequency's, so that no shared tone counts. Unlike a correlation, it gathers echoes.
    """
    first, last = max(-lag / (1 + drift), 0), min((len(other) - lag) / (1 + drift), len(reference)) - _FRAME
    if last - first < RATE * SHORTEST_SECONDS / 2:
        return IN_STEP, 0.0
    count = min(math.ceil(2 * (last - first) / _FRAME), _MOST_FRAMES)
    starts = np.linspace(first + 1, last - 2, count).round()
    places = (lag + (1 + drift) * starts).round()
    turns = _frames(other, places) * _frames(reference, starts).conj()
    turns /= np.abs(turns) + 0.3 * np.abs(turns).mean() + 1e-30
    # Undo the slip between the frames, so that the phases show the whole drift.
    times, middle = starts - starts.mean(), float((places - starts).mean())
    turns *= _delays(places - starts - middle)
    reach = 4 * _TRAVEL / (last - first)
    low, high = max(drift - reach, -_MOST_DRIFT), min(drift + reach, _MOST_DRIFT)
    # Files that start together may well share a clock, so they need more proof of drift.
    drift = _steadiest(turns, times, low, high, _SLIGHT if abs(lag) < 2 * _TRAVEL else _SLIGHT / 10, tick)
    turns *= _delays(-drift * times)
    coherences = np.square(np.abs(turns.sum(axis=0))) / (np.square(np.abs(turns)).sum(axis=0) + 1e-30)
    lag = middle + _remaining_lag(turns) - drift * (starts.mean() + _FRAME / 2)
    return Timing(float(lag / RATE), drift), float(np.median(coherences))


def _frames(signal: Samples, starts: FloatArray) -> Spectra:
    return stft(signal[starts.astype(np.intp)[:, None] + np.arange(_FRAME)], _FRAME, _FRAME)[:, 0]


def _delays(samples: FloatArray) -> Spectra:
    """The factors that delay each frame by its number of samples."""
    return np.exp(np.outer(-2j * np.pi * samples, np.fft.rfftfreq(_FRAME))).astype(np.complex64)


def _steadiest(
    turns: Spectra, times: FloatArray, low: float, high: float, slight: float, tick: Tick
) -> float:
    """The drift that concentrates each frequency's phases most, or zero if that gains only a `slight` share.

    The potential is a sum over the kernel's harmonics. The first alone is the coherence, which would take
    one talker following another for drift. The others make the kernel narrow enough to tell them apart.
    """
    sizes, phases = np.abs(turns), np.exp(1j * np.angle(turns))

    def potential(turned: Spectra) -> float:
        term, total = sizes.astype(np.complex64), 0.0
        for _ in range(_HARMONICS):
            term *= turned
            total += float(np.square(np.abs(term.sum(axis=0)), dtype=np.float64).sum())
        return total

    step = 0.5 / np.ptp(times)
    grid = np.arange(low, high + step, step)
    turned, stride, potentials = phases * _delays(-low * times), _delays(-step * times), []
    for index in range(len(grid)):
        tick(index / len(grid))
        potentials.append(potential(turned))
        turned *= stride
    best = grid[np.argmax(potentials)]
    found = scipy.optimize.minimize_scalar(
        lambda drift: -potential(phases * _delays(-drift * times)),
        bounds=(best - step, best + step),
        options={"xatol": step / 1000},
    )
    return 0.0 if -found.fun <= (1 + slight) * potential(phases) else float(found.x)


def _remaining_lag(turns: Spectra) -> float:
    """To a small part of a sample. Doubled phases also find sounds that arrive with opposite signs."""
    size, lags = _FINENESS * _FRAME, np.arange(-_FINENESS * _TRAVEL, _FINENESS * _TRAVEL)
    plain, doubled = (np.fft.irfft((turns**power).sum(axis=0), size)[power * lags] for power in (1, 2))
    strengths = np.square(plain, dtype=np.float64) + np.square(doubled)
    peak = 1 + strengths[1:-1].argmax()
    left, top, right = strengths[peak - 1 : peak + 2]
    between = (right - left) / (4 * top - 2 * left - 2 * right + 1e-30)
    return float(lags[peak] + np.clip(between, -1, 1)) / _FINENESS
