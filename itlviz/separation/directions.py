"""The directions from which sounds come in a stereo mixture, and so how many there are.

Sounds seldom share a small cell of the time-frequency plane. Where one sounds alone, the two channels are in
phase and their ratio is that sound's panning, so a histogram of the ratio has a peak for each sound.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from itlviz.kernels import FloatArray
from itlviz.limits import MAX_STEREO_SOUNDS
from itlviz.separation.excerpts import spread
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import blur, frame_length, stft, stokes
from itlviz.separation.whitening import Whitening

ANGLES = np.arange(-45, 135, 0.5) + 0.25
"""In degrees: 0 is the first channel alone and 90 the second. Outside those, the channels' signs differ."""

_FRAME_SECONDS = (0.032, 0.128)  # Drums are alone in short frames, and notes in long ones.
_BINS = 1800
_BLUR, _REACH = 10, 30  # In bins: the smoothing, and how far from a peak its cells lie.
_PURE, _PUREST = 0.015, 0.002  # The share of a cell's power that lies off its main direction.
# A sound's peak stands this many times above the valley beside it, and holds this share of the power.
_PROMINENCE, _LEAST_SHARE = 3, 0.0025
_LEAST_LOUD_SHARE = 0.0008


@dataclass(frozen=True, eq=False)
class Directions:
    histogram: FloatArray
    """The weight at each of `ANGLES`, at most 1."""
    columns: FloatArray
    """(2, peaks): unit vectors for the white signals, those of sounds first."""
    angles: FloatArray
    """The same peaks, on the scale of `ANGLES`."""
    count: int
    """How many of the peaks are clearly sounds."""


def find_directions(white: FloatArray, whitening: Whitening, rate: float) -> Directions:
    """For two white signals. Whitening spreads out sounds that are panned close together."""
    turns = (np.arange(_BINS) + 0.5) * np.pi / _BINS
    columns = np.array([np.cos(turns), np.sin(turns)])
    # Of further channels, which are blends of these, take the two that differ most.
    pair = np.sort(scipy.linalg.qr(whitening.inverse.T, mode="r", pivoting=True)[1][:2])
    first, second = whitening.inverse[pair] @ columns
    angles = (np.degrees(np.arctan2(second, first)) + 45) % 180 - 45

    short, long = (_histograms(spread(white), rate, each) for each in _FRAME_SECONDS)
    weights = short[0] + long[0]
    heights = np.log(scipy.ndimage.gaussian_filter1d(weights, _BLUR, mode="wrap") + 1e-9)
    lowest = heights.argmin()
    peaks, about = scipy.signal.find_peaks(
        heights.take(lowest + np.arange(_BINS + 1), mode="wrap"), prominence=0
    )
    peaks, prominences = (peaks + lowest) % _BINS, about["prominences"]
    around = (peaks[:, None] + np.arange(-_REACH, _REACH + 1)) % _BINS
    # A sound shows in both lengths of frame. Two that hold the same note for a while show in only one.
    held, held_loud = np.sqrt(short[1:, around].sum(axis=2) * long[1:, around].sum(axis=2))
    clear = (prominences > np.log(_PROMINENCE)) & (held > _LEAST_SHARE)
    clear &= ~_made_by_codec(angles[peaks], heights[peaks], held_loud, clear)
    chosen = list(peaks[np.lexsort((-prominences * held, ~clear))][:MAX_STEREO_SOUNDS])
    while len(chosen) < MAX_STEREO_SOUNDS:  # For a caller who asks for more sounds than there are peaks.
        edges = np.sort(chosen or [0])
        gaps = np.diff(edges, append=edges[0] + _BINS)
        chosen.append((edges[gaps.argmax()] + gaps.max() // 2) % _BINS)

    shown = np.histogram(angles, len(ANGLES), (-45, 135), weights=weights)[0]
    shown = scipy.ndimage.gaussian_filter1d(shown, 1.5, mode="wrap")
    count = min(int(clear.sum()), MAX_STEREO_SOUNDS)
    return Directions(shown / (shown.max() or 1), columns[:, chosen], angles[chosen], count)


def _made_by_codec(
    angles: FloatArray, heights: FloatArray, loud: FloatArray, clear: np.ndarray
) -> np.ndarray:
    """The peaks that joint-stereo coding makes, given log heights and loud cells' shares of the power."""

    def apart(first: FloatArray, second: FloatArray) -> FloatArray:
        return np.abs((first[:, None] - second + 90) % 180 - 90)

    # Quiet cells are moved to a side or the middle, and louder ones too if they are near it.
    offsets = apart(angles, np.array([0.0, 45, 90, 135]))
    at = (offsets < 0.5) & (offsets == offsets.min(axis=0, initial=np.inf))
    is_pulling = (clear[:, None] & (offsets > 1) & (offsets < 6)).any(axis=0)
    moved = (at & (is_pulling | (loud < _LEAST_LOUD_SHARE)[:, None])).any(axis=1)
    # A sound's direction is rounded in some cells, scattered in a few, and in others loses its sign.
    lower, span = heights - heights[:, None], apart(angles[clear], angles[clear]).max(initial=0)
    rounded = (apart(angles, angles) < min(span / 15, 2.5)) & (lower > 0)
    mirrored = (apart(angles, -angles) < 0.5) & (lower > np.log(5))
    scattered = (apart(angles, angles) < 10) & (lower > np.log(100))
    return moved | ((rounded | scattered | mirrored) & clear).any(axis=1)


def _histograms(white: Samples, rate: float, seconds: float) -> FloatArray:
    """By direction: the cells' amplitudes weighted by purity, and the pure cells' share of the power.

    The share comes in two rows: for all the cells, and for the loud ones.
    """
    length = frame_length(seconds, max(rate, 4000), white.shape[1] / 16)
    products = stokes(stft(white, length, length // 2))[:3]
    total, across, along = blur(blur(products, 1), 2).reshape(3, -1)
    total += 1e-20
    impurity = np.maximum(1 - np.hypot(across, along) / total, 0) / 2
    places = np.floor(np.arctan2(along, across) * (_BINS / 2 / np.pi)).astype(np.intp) % _BINS
    amplitudes = np.sqrt(total)
    shares = total * (impurity < _PURE) / total.sum()
    loudness = (total / (total + 5 * total.mean())) ** 3
    weights = amplitudes / (impurity + _PUREST) / amplitudes.sum(), shares, shares * loudness
    return np.array([np.bincount(places, each, _BINS) for each in weights])
