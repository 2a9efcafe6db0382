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
_MONO_HZ, _NEAR_MIDDLE = 4000, 6  # The second is in degrees.
_BLUR, _REACH = 10, 30  # In bins: the smoothing, and how far from a peak its cells lie.
_PURE, _PUREST = 0.015, 0.002  # The share of a cell's power that lies off its main direction.
# A sound's peak stands this many times above the valley beside it, and holds this share of the power.
_PROMINENCE, _LEAST_SHARE = 3, 0.0025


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
    # Codecs save bits by making high frequencies mono, which looks like a sound in the very middle.
    is_middle = np.abs(angles[peaks] % 90 - 45) < 0.5
    # A sound shows in both lengths of frame. Two that hold the same note for a while show in only one.
    held = np.sqrt(
        np.prod(
            [
                (low[around] + high[around] * ~is_middle[:, None]).sum(axis=1)
                for _, low, high in (short, long)
            ],
            axis=0,
        )
    )
    clear = (prominences > np.log(_PROMINENCE)) & (held > _LEAST_SHARE)
    # They also pull the quiet cells of a sound that is near the middle right into it.
    clear &= ~(is_middle & (clear & ~is_middle & (np.abs(angles[peaks] % 90 - 45) < _NEAR_MIDDLE)).any())
    chosen = list(peaks[np.lexsort((-prominences * held, ~clear))][:MAX_STEREO_SOUNDS])
    while len(chosen) < MAX_STEREO_SOUNDS:  # For a caller who asks for more sounds than there are peaks.
        edges = np.sort(chosen or [0])
        gaps = np.diff(edges, append=edges[0] + _BINS)
        chosen.append((edges[gaps.argmax()] + gaps.max() // 2) % _BINS)

    shown = np.histogram(angles, len(ANGLES), (-45, 135), weights=weights)[0]
    shown = scipy.ndimage.gaussian_filter1d(shown, 1.5, mode="wrap")
    count = min(int(clear.sum()), MAX_STEREO_SOUNDS)
    return Directions(shown / (shown.max() or 1), columns[:, chosen], angles[chosen], count)


def _histograms(white: Samples, rate: float, seconds: float) -> FloatArray:
    """By direction: the cells' amplitudes weighted by purity, and the pure cells' share of the power.

    The share comes in two rows, for low and for high frequencies.
    """
    length = frame_length(seconds, max(rate, 4000), white.shape[1] / 16)
    products = stokes(stft(white, length, length // 2))[:3]
    total, across, along = blur(blur(products, 1), 2).reshape(3, -1)
    total += 1e-20
    impurity = np.maximum(1 - np.hypot(across, along) / total, 0) / 2
    places = np.floor(np.arctan2(along, across) * (_BINS / 2 / np.pi)).astype(np.intp) % _BINS
    amplitudes = np.sqrt(total)
    shares = total * (impurity < _PURE) / total.sum()
    high = np.tile(np.arange(products.shape[2]) * rate / length > _MONO_HZ, products.shape[1])
    weights = amplitudes / (impurity + _PUREST) / amplitudes.sum(), shares * ~high, shares * high
    return np.array([np.bincount(places, each, _BINS) for each in weights])
