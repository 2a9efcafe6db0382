"""Separating more than two sounds from a stereo mixture whose directions are known.

No matrix can do it, but one for each cell of the time-frequency plane can: the Wiener filter, given each
sound's variance in that cell. The first variances come from the pair of sounds that explains the cell best.
Each later pass takes them from the last estimates, seen through frames of another length, where what was
wrongly shared out is spread thin.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.progress import Tick
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import Spectra, blur, filter_blocks, filter_whole, frame_length, power

_FRAME_SECONDS = (0.128, 0.032, 0.256, 0.064)
_LOOKS = 3  # The independent values that a blurred cell is worth.
_USUAL = 0.15
_FLOOR = np.float32(1e-6)  # Of a cell's power.


def unmix_panned(
    read: Callable[[slice], Samples], columns: FloatArray, rate: float, out: Samples, tick: Tick
) -> None:
    """Fill `out` with the sounds s for which `columns @ s` is the pair of signals that `read` gives."""
    mixer = _Mixer(columns.astype(np.float32))
    first, *others = (frame_length(each, max(rate, 4000), out.shape[1] / 8) for each in _FRAME_SECONDS)

    def unmix(signals: Samples) -> Samples:
        sounds = filter_whole(signals, mixer.by_pairs, first)
        for length in others:
            sounds = filter_whole(sounds, mixer.refined, length)
        return sounds

    filter_blocks(read, unmix, first + sum(others), out, tick)


_times = partial(np.tensordot, axes=1)


class _Mixer:
    def __init__(self, columns: Samples) -> None:
        self.nulls = np.column_stack([-columns[1], columns[0]])  # Row k cancels sound k.
        self.sines = np.outer(columns[0], columns[1]) - np.outer(columns[1], columns[0])  # nulls @ columns

    def by_pairs(self, channels: Spectra) -> Spectra:
        """Each pair of sounds has a say in proportion to its likelihood, were it alone in the cell."""
        cancelled = _times(self.nulls, channels)
        rests = _shares(blur(blur(blur(power(cancelled), 1), 1), 2))
        odds = (rests.min(axis=0) / rests) ** _LOOKS
        # Beside sound k alone, sound j has the variance rests[k] / sines[k, j]².
        variances = odds * _times(np.abs(self.sines) ** (2 * _LOOKS - 2), odds * rests)
        return self._wiener(cancelled, _shares(variances))

    def refined(self, sounds: Spectra) -> Spectra:
        powers = power(sounds)
        # Leaning a little on each sound's usual spectrum keeps its early losses from growing with each pass.
        usual = _shares(powers.mean(axis=1, keepdims=True)) ** _USUAL
        return self._wiener(_times(self.sines, sounds), _shares(blur(powers, 1)) ** (1 - _USUAL) * usual)

    def _wiener(self, cancelled: Spectra, variances: Samples) -> Spectra:
        """V Aᵀ (A V Aᵀ)⁻¹ x, with the inverse written out as a sum over pairs of sounds."""
        determinant = (variances * _times(np.square(self.sines), variances)).sum(axis=0) / 2
        return variances / determinant * _times(self.sines.T, variances * cancelled)


def _shares(powers: Samples) -> Samples:
    return powers / (powers.sum(axis=0) + np.float32(1e-36)) + _FLOOR
