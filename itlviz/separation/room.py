"""Unmixing a room recording: one complex matrix for each frequency.

The cost is the outputs' mutual information when each is Gaussian with a variance r(f, t) that ties its
frequencies together: mean(|y|²/r + log r) summed over outputs, less the mean of log|det W(f)|². The model
of r grows finer as the outputs grow cleaner. First it is one loudness for each frame (independent vector
analysis), then one for each band, and last a non-negative matrix of low rank (as in ILRMA).

With spare microphones a sound is split among several outputs, which are then added up again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.progress import Tick, chunks, ignore, part
from itlviz.separation.alignment import align, band_means
from itlviz.separation.bins import FLOOR, Bins, update_pairs
from itlviz.separation.counting import FAINT, choose_sounds, regress
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import Spectra, blur, filter_whole, frame_length, power, stft

FRAME_SECONDS = 0.32

_OVERLAP = 3
_FEWEST_FRAMES = 24  # Side by side. A short recording gets shorter frames.
_BAND_STEPS = ((2**20, 4), (256, 2), (32, 2), (4, 3))  # Frequencies in a band, and steps.
_LOW_RANK_STEPS, _BASES = 12, 10

Model = Callable[[Samples], Samples]  # From |y|² to r.


@dataclass(frozen=True, eq=False)
class RoomFilters:
    matrices: Spectra
    """(outputs, channels, frequencies). Each output is as a microphone hears it, the loudest first."""
    length: int
    costs: FloatArray

    def apply(self, spectra: Spectra) -> Spectra:
        return np.stack([(row[:, None] * spectra).sum(axis=0) for row in self.matrices])


def learn_filters(
    signals: FloatArray,
    microphones: FloatArray,
    count: int | None,
    rate: float,
    seed: int,
    tick: Tick = ignore,
) -> RoomFilters:
    """Filters for white `signals`, of which `microphones @ signals` are the recorded channels.

    They give `count` sounds or, by default, as many as there are, up to the number of signals.
    """
    channels, single = len(signals), signals.astype(np.float32)
    length = frame_length(FRAME_SECONDS, rate, signals.shape[1] / max(_FEWEST_FRAMES, 6 * channels))
    spectra = stft(np.pad(single, ((0, 0), (length // 2, length // 2))), length, length // _OVERLAP)
    bins = Bins(spectra, part(tick, 0, 0.1))
    rows, costs = _descend(bins, microphones, seed, part(tick, 0.1, 1))
    unmixing, powers = rows.transpose(2, 0, 1) @ bins.whitening, bins.powers(rows)
    mixing = microphones @ np.linalg.inv(unmixing)
    energies = np.einsum("fmi,if->mi", power(mixing), powers.mean(axis=2))
    ears = (energies > 0.05 * energies.max(axis=0)).argmax(axis=0)  # The first microphone that hears it well.
    loudness = energies.sum(axis=0)

    def filters(sounds: list[int], shares: Samples) -> RoomFilters:
        matrices = (shares * mixing[:, ears[sounds]]) @ unmixing
        return RoomFilters(matrices.transpose(1, 2, 0).astype(np.complex64, order="C"), length, costs)

    order, each_alone = np.argsort(-loudness, kind="stable").tolist(), np.eye(channels, dtype=np.float32)
    every = filters(order, each_alone[order])
    # One sound that two microphones hear leaves the second output faint.
    if count == channels or (count is None and channels == 2 and loudness.min() >= FAINT * loudness.max()):
        return every
    chosen = choose_sounds(
        filter_whole(single, every.apply, length), loudness[order], rate, count, split=True
    )
    sounds = [order[k] for k in chosen]
    return every if len(sounds) == channels else filters(sounds, _shares(powers, sounds))


def _shares(powers: Samples, sounds: list[int]) -> Samples:
    """(frequencies, sounds, outputs): how much of each output follows each sound and not steady noise."""
    terms = np.concatenate([blur(powers[sounds], 1), np.ones_like(powers[:1])]).swapaxes(0, 1)
    gains = regress(powers.swapaxes(0, 1), terms / terms.mean(axis=2, keepdims=True))
    return (gains[..., :-1] / gains.sum(axis=2, keepdims=True)).mT


def _descend(bins: Bins, microphones: FloatArray, seed: int, tick: Tick) -> tuple[Spectra, FloatArray]:
    """The unmixing of the whitened bins, as (outputs, channels, frequencies), and the cost at each step."""
    channels = bins.channels
    unmixing = np.repeat(np.eye(channels, dtype=np.complex128)[..., None], bins.frequencies, axis=2)
    costs: list[float] = []
    rounds = 1 if channels == 2 else 2  # More outputs have more wrong orders to settle in.
    total = rounds * (sum(steps for _, steps in _BAND_STEPS) + _LOW_RANK_STEPS)

    def report(_: float = 0) -> None:
        tick(len(costs) / total)

    def fit(model: Model, steps: int) -> None:
        for _ in range(steps):
            powers = bins.powers(unmixing)
            report()
            variances = model(powers)
            costs.append(_cost(unmixing, powers, variances))
            covariances = bins.covariances(np.reciprocal(variances, out=variances))
            report()
            update_pairs(unmixing, covariances)

    def mixing() -> Spectra:
        return microphones @ np.linalg.inv(unmixing.transpose(2, 0, 1) @ bins.whitening)

    for width, steps in _BAND_STEPS:
        fit(partial(band_means, width=width), rounds * steps)
    random = np.random.default_rng(seed)
    for _ in range(rounds):
        gains = np.square(np.abs(mixing())).sum(axis=1).T.astype(np.float32)
        order = align(bins.powers(unmixing) * gains[..., None], report)
        unmixing = np.take_along_axis(unmixing, order[:, None], axis=0)
        fit(_LowRank(bins.powers(unmixing), random, report), _LOW_RANK_STEPS)
    return unmixing, np.array(costs)


def _cost(unmixing: Spectra, powers: Samples, variances: Samples) -> float:
    """In nats for each bin. It is only shown, so every eighth frequency is enough."""
    fit = (powers[:, ::8] / variances[:, ::8] + np.log(variances[:, ::8])).mean() * len(powers)
    return float(fit - 2 * np.linalg.slogdet(unmixing[..., ::8].transpose(2, 0, 1))[1].mean())


class _LowRank:
    """r = bases @ gains for each output, refined at each call by the Itakura-Saito multiplicative rule."""

    def __init__(self, powers: Samples, random: np.random.Generator, tick: Tick) -> None:
        outputs, frequencies, frames = powers.shape
        count = min(_BASES, max(frames // 8, 1))
        # Small products stay in the cache and on one thread. BLAS's threads stall badly on a busy machine.
        self.bands = list(chunks(frequencies, size=max(2**18 // (count * frames), 1)))
        self.bases = random.uniform(0.1, 1, (outputs, frequencies, count)).astype(np.float32) / count
        self.gains = random.uniform(0.1, 1, (outputs, count, frames)).astype(np.float32)
        self.gains *= powers.mean(axis=1, keepdims=True)
        for _ in range(3):
            tick(0)
            self._refine(powers)

    def __call__(self, powers: Samples) -> Samples:
        self._refine(powers)
        variances = np.empty_like(powers)
        for band in self.bands:
            np.matmul(self.bases[:, band], self.gains, out=variances[:, band])
        return variances

    def _refine(self, powers: Samples) -> None:
        above, below = np.zeros((2, *self.gains.shape), dtype=np.float32)
        for band in self.bands:
            bases = self.bases[:, band]
            precisions, ratios = self._weigh(bases, self.gains, powers[:, band])
            bases *= (ratios @ self.gains.mT) / (precisions @ self.gains.mT)
            np.maximum(bases, FLOOR, out=bases)
            precisions, ratios = self._weigh(bases, self.gains, powers[:, band])
            above += bases.mT @ ratios
            below += bases.mT @ precisions
        self.gains = np.maximum(self.gains * above / below, FLOOR)

    @staticmethod
    def _weigh(bases: Samples, gains: Samples, powers: Samples) -> tuple[Samples, Samples]:
        precisions = bases @ gains
        np.reciprocal(precisions, out=precisions)
        ratios = powers * precisions
        ratios *= precisions
        return precisions, ratios
