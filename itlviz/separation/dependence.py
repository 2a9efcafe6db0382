"""How much signals depend on each other, in their samples and in their spectrograms."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from itlviz.criteria import quadratic_mi
from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore, part
from itlviz.separation.cells import MIN_SAMPLES
from itlviz.separation.excerpts import spread, thin
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import frame_length, stft

QMI_SIGMA = 0.4
_QMI_ROWS = 5000
_STEADY = 0.01  # A variance of the log-spectrogram that is too small to count as detail.


@dataclass(frozen=True, eq=False)
class Dependence:
    """Matrices with an entry for each pair of signals, all near zero for independent ones."""

    pair_qmi: FloatArray
    """CS-QMI of the standardised samples."""
    pair_shared: FloatArray
    """From 0 to 1: the correlation of the spectrograms' fine detail. Unlike QMI it sees through delays,
    and is not fooled by voices that pause together."""
    pair_sudden: FloatArray
    """The same for detail that also changes quickly, which a lingering echo lacks."""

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


def judged(samples: Samples) -> FloatArray:
    """Enough of the samples to judge by, standardised, with a row per column."""
    return standardise(np.array(spread(samples.T), dtype=np.float64, order="C"))


def measure_dependence(signals: FloatArray, rate: float, tick: Tick = ignore) -> Dependence:
    """For standardised signals in rows."""
    channels = len(signals)
    qmi, few = np.zeros((channels, channels)), thin(signals, _QMI_ROWS)
    for i, j in combinations(range(channels), 2):
        tick(i / channels / 2)
        qmi[i, j] = qmi[j, i] = quadratic_mi(few[[i, j]].T, QMI_SIGMA).value
    return Dependence(qmi, *shared_detail(signals, rate, part(tick, 0.5, 1)))


def shared_detail(signals: FloatArray, rate: float, tick: Tick = ignore) -> tuple[FloatArray, FloatArray]:
    """The `pair_shared` and `pair_sudden` of `Dependence`."""
    channels, count = signals.shape
    if count < MIN_SAMPLES:
        return np.zeros((channels, channels)), np.zeros((channels, channels))
    length = frame_length(0.064, max(rate, 4000), count / 16)
    sizes = np.abs(stft(signals, length, length // 2))
    typical = np.sqrt(np.square(sizes).mean(axis=1, keepdims=True)) + np.float32(1e-9)
    # The floor hides what is faint for its frequency, or for the signal as a whole.
    detail = np.log(sizes + 0.3 * (typical + np.sqrt(np.square(typical).mean(axis=2, keepdims=True))))
    detail -= detail.mean(axis=1, keepdims=True)
    tick(0.3)
    detail -= scipy.ndimage.uniform_filter1d(detail, 33, axis=2)
    tick(0.6)
    weights = np.sqrt(typical[:, 0])
    return _correlations(detail, weights), _correlations(
        detail - scipy.ndimage.uniform_filter1d(detail, 5, axis=1), weights
    )


def _correlations(detail: Samples, weights: Samples) -> FloatArray:
    """For each pair, over the frequencies where both are strong, less what so few bins give by chance."""
    channels, frames, _ = detail.shape
    squares = np.einsum("itf,itf->if", detail, detail) + _STEADY * frames
    correlations = np.zeros((channels, channels))
    for i, j in combinations(range(channels), 2):
        both = weights[i] * weights[j]
        value = (
            np.einsum("tf,tf->f", detail[i], detail[j])
            @ both
            / np.sqrt(squares[i] @ both * (squares[j] @ both))
        )
        chance = 3 * np.sqrt(both @ both / frames) / both.sum()
        correlations[i, j] = correlations[j, i] = max(value - chance, 0)
    return correlations
