"""Signs that a room holds more sounds than microphones, so that one is left in two outputs.

Such a sound starts in both outputs at once, which an echo does not. An output that merely leaks into the
other does so too, but at each frequency their phases then agree throughout, where a further sound's agree
only while it lasts.
"""

from itertools import combinations

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import Spectra, frame_length, stft

_FLOOR = np.float32(0.01)  # Of a frequency's mean power.
_LAG = 8  # Long frames: about a second.
# By logistic regression on 1,000 simulated rooms, half of them with a sound too many.
_THROUGHOUT, _FOR_A_WHILE = -0.43, 0.163


def surplus(signals: FloatArray, rate: float) -> FloatArray:
    """For each pair of signals in rows: about 0.04 for two separate sounds, and 0.08 with a third in both."""
    (short, short_weights), (long, long_weights) = (_levelled(signals, rate, each) for each in (0.064, 0.256))
    scores = np.zeros((len(signals), len(signals)))
    for pair in map(list, combinations(range(len(signals)), 2)):
        onsets = _shared_onsets(short[pair], short_weights[pair].prod(axis=0))
        throughout, for_a_while = _phase_agreement(long[pair], long_weights[pair].prod(axis=0))
        scores[*pair] = onsets + _THROUGHOUT * throughout + _FOR_A_WHILE * for_a_while
    return scores + scores.T


def _levelled(signals: FloatArray, rate: float, seconds: float) -> tuple[Spectra, Samples]:
    """Spectra with unit power at each frequency, and how much each frequency counts."""
    length = frame_length(seconds, max(rate, 4000), signals.shape[1] / 16)
    spectra = stft(signals, length, length // 2)
    sizes = np.sqrt(np.square(np.abs(spectra)).mean(axis=1) + np.float32(1e-9))
    spectra *= 1 / sizes[:, None]
    return spectra, np.sqrt(sizes)


def _shared_onsets(pair: Spectra, weights: Samples) -> float:
    """The share of sudden rises that come in both at once and leave them about as loud as each other."""
    sizes = np.abs(pair)
    powers = np.square(sizes)
    levels = np.log(powers + _FLOOR)
    rises = np.maximum(levels[:, 2:] - np.maximum(levels[:, 1:-1], levels[:, :-2]), 0)
    balance = 2 * sizes[0] * sizes[1] / (powers[0] + powers[1] + _FLOOR)
    return _ratio((np.minimum(*rises) * balance[2:]).sum(axis=0), rises.sum(axis=(0, 1)), weights)


def _phase_agreement(pair: Spectra, weights: Samples) -> tuple[float, float]:
    """The mean cosine between two frames' phase differences: any two, and two that are `_LAG` apart."""
    crossed = pair[0] * pair[1].conj() / (np.square(np.abs(pair)).sum(axis=0) + _FLOOR)
    sizes = np.abs(crossed)
    own = np.square(sizes).sum(axis=0)
    every, most = (np.square(np.abs(each.sum(axis=0))) - own for each in (crossed, sizes))
    lagged, most_lagged = ((each[_LAG:] * each[:-_LAG].conj()).real.sum(axis=0) for each in (crossed, sizes))
    return _ratio(every, most, weights), _ratio(lagged, most_lagged, weights)


def _ratio(part: Samples, whole: Samples, weights: Samples) -> float:
    return float(part @ weights / (whole @ weights + 1e-30))
