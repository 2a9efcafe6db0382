"""How much signals depend on each other, in their samples and in their spectrograms."""

from dataclasses import dataclass

import numpy as np
import scipy

from itlviz.criteria import quadratic_mi
from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore, part
from itlviz.separation.cells import MIN_SAMPLES
from itlviz.separation.excerpts import spread, thin
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import blur, frame_length, power, stft

QMI_SIGMA = 0.4
MOST_SHARED = 0.13
"""The most shared detail that is left when an instant mixture is cleanly separated."""
_QMI_ROWS = 5000
_ALL_PAIRS = 8  # Signals. Of more, only each one's most suspect pair is measured.
_JUDGED_VALUES = 2**22
_STEADY = 0.01  # A variance of the log-spectrogram that is too small to count as detail.


@dataclass(frozen=True, eq=False)
class Dependence:
    """Matrices with an entry for each pair of signals, all near zero for independent ones."""

    pair_qmi: FloatArray
    """CS-QMI of the standardised samples, or 0 for a pair that was not suspect."""
    pair_shared: FloatArray
    """From 0 to 1: the correlation of the spectrograms' fine detail. Unlike QMI it sees through delays,
    and is not fooled by voices that pause together."""

    @property
    def qmi(self) -> float:
        """Like `shared`, this is the worst pair's."""
        return float(self.pair_qmi.max())

    @property
    def shared(self) -> float:
        return float(self.pair_shared.max())


def standardise(signals: FloatArray) -> FloatArray:
    signals = signals - signals.mean(axis=1, keepdims=True)
    sizes = np.sqrt(np.einsum("ij,ij->i", signals, signals) / signals.shape[1])
    signals /= np.where(sizes > 0, sizes, 1)[:, None]
    return signals


def judged(samples: Samples, channels: int = 0) -> FloatArray:
    """Enough of the samples to judge by, standardised, with a row per column.

    The instants are those that a recording with so many `channels` would give.
    """
    most = min(2**19, max(_JUDGED_VALUES // (channels or samples.shape[1]), 2**15))
    return standardise(np.array(spread(samples.T, most, most // 32), dtype=np.float64, order="C"))


def measure_dependence(signals: FloatArray, rate: float, tick: Tick = ignore) -> Dependence:
    """For standardised signals in rows."""
    channels = len(signals)
    qmi, few = np.zeros((channels, channels)), thin(signals, _QMI_ROWS)
    for i, j in np.argwhere(np.triu(_suspects(few))):
        tick(i / channels / 2)
        qmi[i, j] = qmi[j, i] = quadratic_mi(few[[i, j]].T, QMI_SIGMA).value
    return Dependence(qmi, shared_detail(signals, rate, part(tick, 0.5, 1)))


def _suspects(signals: FloatArray) -> np.ndarray:
    """The pairs worth measuring: among many, each signal and the one whose value and size follow it most."""
    channels = len(signals)
    suspects = ~np.eye(channels, dtype=np.bool_)
    if channels > _ALL_PAIRS:
        features = standardise(np.vstack([np.tanh(signals), np.exp(-np.square(signals))]))
        links = np.square(features @ features.T).reshape(2, channels, 2, channels).sum(axis=(0, 2)) * suspects
        suspects &= np.arange(channels) == links.argmax(axis=1)[:, None]
    return suspects | suspects.T


def shared_detail(signals: FloatArray, rate: float, tick: Tick = ignore) -> FloatArray:
    """The `pair_shared` of `Dependence`."""
    channels, count = signals.shape
    if count < MIN_SAMPLES:
        return np.zeros((channels, channels))
    length = frame_length(0.064, max(rate, 4000), count / 16)
    sizes = np.abs(stft(signals, length, length // 2))
    typical = np.sqrt(np.square(sizes).mean(axis=1, keepdims=True)) + np.float32(1e-9)
    # The floor hides what is faint for its frequency, or for the signal as a whole.
    detail = np.log(sizes + 0.3 * (typical + np.sqrt(np.square(typical).mean(axis=2, keepdims=True))))
    detail -= detail.mean(axis=1, keepdims=True)
    tick(0.3)
    detail -= scipy.ndimage.uniform_filter1d(detail, 33, axis=2)
    tick(0.6)
    # Frequencies count where both signals are strong, and what so few bins give by chance is taken off.
    weights, frames = np.sqrt(typical[:, 0]), detail.shape[1]
    squares = (weights * (np.einsum("itf,itf->if", detail, detail) + _STEADY * frames)) @ weights.T
    weighted = (detail * weights[:, None]).reshape(channels, -1)
    chance = 3 * np.sqrt(np.square(weights) @ np.square(weights).T / frames) / (weights @ weights.T)
    correlations = np.maximum(weighted @ weighted.T / np.sqrt(squares * squares.T) - chance, 0)
    return correlations * (1 - np.eye(channels))


def shared_onsets(signals: Samples, rate: float) -> FloatArray:
    """For each pair: the share of sudden rises that come in both at once and leave them about equally loud.

    A sound that is in two outputs starts in both. Its echoes start nothing, and steady noise is discounted,
    so in a room this follows the interference more closely than shared detail does.
    """
    length = frame_length(0.064, max(rate, 4000), signals.shape[1] / 16)
    powers = power(stft(signals, length, length // 2))
    typical = powers.mean(axis=1, keepdims=True) + np.float32(1e-9)
    powers /= typical
    tenth = powers.shape[1] // 10
    noise = np.partition(blur(blur(blur(powers, 1), 2), 2), tenth, axis=1)[:, [tenth]]
    levels = np.log(powers + 4 * noise + np.float32(0.01))
    rises = np.maximum(levels[:, 2:] - np.maximum(levels[:, 1:-1], levels[:, :-2]), 0)
    weights = (typical * np.maximum(1 - 2 * noise, 0))[:, 0] ** 0.25
    shares = np.zeros((len(signals), len(signals)))
    for i, j in zip(*np.triu_indices(len(signals), 1), strict=True):
        first, second, both = powers[i, 2:], powers[j, 2:], weights[i] * weights[j]
        together = np.minimum(rises[i], rises[j]) * 2 * np.sqrt(first * second) / (first + second + 0.01)
        shares[i, j] = together.sum(axis=0) @ both / ((rises[i] + rises[j]).sum(axis=0) @ both + 1e-30)
    return shares + shares.T
