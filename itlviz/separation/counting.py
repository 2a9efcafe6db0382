"""Telling sounds from the outputs that spare microphones leave: hiss, echoes and the traces of compression.

Such an output does nothing of its own. At each frequency its power is a steady level, plus multiples of the
real sounds' powers now and a moment ago.
"""

from typing import NamedTuple

import numpy as np
import scipy

from itlviz.kernels import FloatArray
from itlviz.separation.excerpts import spread, thin
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import blur, frame_length, power, stft

FAINT, _HISS = 0.25, 0.05  # Of the loudest output's power.

# The misfit of a sound of its own. Chance leaves 0.3, echoes about 0.4, and voices 0.6 to 0.8.
_OWN, _SURELY_OWN = 0.5, 0.6
_FREQUENCIES = 128
_LINGERING = 0.7  # What an echo keeps of its power from one frame to the next.


class _Fit(NamedTuple):
    misfit: float
    """The share of an output's power that is not where the others predict it."""
    steady: bool
    """Whether a steady level is most of the prediction."""


class _Spectrograms:
    def __init__(self, signals: Samples, rate: float) -> None:
        signals, rate = spread(signals, round(max(2**18, 8 * rate))), max(rate, 4000)
        length = frame_length(0.064, rate, signals.shape[1] / 16)
        powers = blur(power(stft(signals, length, length // 2)[..., 1 : round(4000 * length / rate)]), 2)
        powers = powers[..., :: max(powers.shape[2] // _FREQUENCIES, 1)].transpose(2, 0, 1)
        levels = powers.mean(axis=2, keepdims=True) + np.float32(1e-20)
        self.weights = np.sqrt(levels[..., 0])
        self.now = np.ascontiguousarray(powers / levels) + np.float32(1e-6)
        self.before = scipy.signal.lfilter([1 - _LINGERING], [1, -_LINGERING], self.now).astype(np.float32)

    def fit(self, output: int, others: list[int]) -> _Fit:
        target, weights = self.now[:, [output]], self.weights[:, output] / self.weights[:, output].sum()
        terms = np.concatenate([np.ones_like(target), self.now[:, others], self.before[:, others]], axis=1)
        gains = regress(target, terms)
        misfits = np.abs(target - gains @ terms).mean(axis=(1, 2)) / 2
        return _Fit(float(misfits @ weights), bool(gains[:, 0, 0] @ weights > 0.5))


def regress(targets: Samples, terms: Samples) -> Samples:
    """Non-negative gains that bring `gains @ terms` close to `targets` in Kullback-Leibler divergence."""
    sizes = terms.sum(axis=2)[:, None]
    gains = targets.sum(axis=2, keepdims=True) / sizes / terms.shape[1]
    for _ in range(10):
        gains *= targets / (gains @ terms) @ terms.mT / sizes
    return gains


def choose_sounds(
    outputs: Samples, powers: FloatArray, rate: float, count: int | None, split: bool = False
) -> list[int]:
    """The outputs that are sounds or, given a `count`, that are most like sounds. They come in order.

    Where a sound may be `split` among outputs, even a loud one can be spare, and each of a pair may hold a
    part that the other lacks. A new output must then also leave the earlier ones unexplained.
    """
    order, is_loud = np.argsort(-powers, kind="stable").tolist(), powers >= FAINT * powers.max()
    if is_loud.all() and not (split or count):
        return sorted(order)
    spectrograms = _Spectrograms(outputs, rate)

    def novelty(output: int, among: list[int]) -> float:
        fit = spectrograms.fit(output, [other for other in among if other != output])
        if fit.steady and not split:  # A tone or a source of noise is a sound, but faint hiss is none.
            is_hiss = powers[output] < _HISS * powers.max() and looks_gaussian(outputs[output])
            return fit.misfit if is_hiss else 1
        return 1 if is_loud[output] and (fit.steady or not split) else fit.misfit

    sounds, spare = order[:1], dict[int, float]()
    for output in order[1:]:
        least = min(novelty(each, [*sounds, output]) for each in [output, *sounds * split])
        if least > (_SURELY_OWN if spare else _OWN):  # A real sound is seldom fainter than a spare output.
            sounds.append(output)
        else:
            spare[output] = least
    return sorted([*sounds, *sorted(spare, key=spare.__getitem__, reverse=True)][: count or len(sounds)])


def looks_gaussian(output: Samples, channels: int = 2) -> bool:
    """By Anderson and Darling's statistic, with room for the unmixer having sought the least Gaussian.

    Among many `channels` of Gaussian noise, it finds statistics of about a sixth of their number.
    """
    ordered = np.sort(thin(output[None], 20_000)[0])
    ordered, count = (ordered - ordered.mean()) / (ordered.std() or 1), len(ordered)
    logs = scipy.special.log_ndtr(ordered) + scipy.special.log_ndtr(-ordered[::-1])
    statistic = -count - (2 * np.arange(count) + 1) @ logs / count
    return bool(statistic < max(2.0, 3e-4 * count, channels / 4))
