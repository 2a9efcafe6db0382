"""Separating more than two sounds from two microphones in a room.

At each frequency a sound reaches the microphones with its own covariance: nearly one direction, blurred by
echoes. The cells are clustered by direction (a mixture of complex angular Gaussians, as in Ito, Araki and
Nakatani, 2016), the clusters are matched across frequencies, and a Wiener filter shares out each cell.

A 2 × 2 Hermitian matrix is kept as its four `stokes` parameters s. Its determinant is then a quarter of
s · (`_FLIP` s), and its inverse is proportional to `_FLIP` s. Arrays are (frequencies, parameters or sounds,
frames), except that covariances are (frequencies, sounds, parameters).
"""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore
from itlviz.separation.alignment import align, band_means
from itlviz.separation.bins import whiten_bins
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import OVERLAP, Spectra, blur, frame_length, stft, stokes

FRAME_SECONDS = 0.128

_FLIP = np.array([1, -1, -1, -1], dtype=np.float32)
_FIRST_STEPS = 5
_BAND_STEPS = ((32, 6), (128, 6))  # Frequencies that share their sounds' odds in a frame, and steps.
_SHARPEST = np.float32(0.9995)  # Keeps a covariance invertible in single precision.
_FLOOR = np.float32(1e-6)
_ALONE = 0.9  # The share of a cell that makes it one sound's.
_HIGHEST_HZ = 3000


@dataclass(frozen=True, eq=False)
class Clusters:
    length: int
    whitening: Spectra
    covariances: Samples
    microphone: Spectra
    """(frequencies, 2): from the whitened pair back to the first microphone."""
    evidence: float
    """The share of clean beginnings that belong to the rarest sound at their frequency. Echoes begin nothing,
    so it is near 0 if there are fewer sounds than clusters."""

    def apply(self, spectra: Spectra) -> Spectra:
        """Each sound as the first microphone hears it."""
        pair = self.whitening @ spectra.transpose(2, 0, 1)
        products = _products(pair)
        directions, odds = products / products[:, :1], np.ones_like(products[:, :1])
        for _ in range(4):
            members, distances = _assign(directions, self.covariances, odds)
            odds = _band_odds(members, _BAND_STEPS[-1][0])
        variances = _variances(products, self.covariances, members, distances)
        inverse = _inverse(self.covariances.mT @ variances)[0]
        solved = np.stack(_multiply(inverse.swapaxes(0, 1), pair[:, 0], pair[:, 1]), axis=1)
        heard = self.microphone.conj().T[..., None]
        rows = np.stack(_multiply(self.covariances.transpose(2, 0, 1), *heard), axis=2).conj()
        sounds: Spectra = rows @ solved
        return (sounds * variances).transpose(1, 2, 0)


def learn_clusters(
    signals: FloatArray,
    microphones: FloatArray,
    count: int,
    rate: float,
    tick: Tick = ignore,
    whole: bool = True,
) -> Clusters:
    """`count` clusters for two white `signals`, of which `microphones @ signals` are the recorded channels.

    Unless `whole`, they cover only the frequencies that their `evidence` needs.
    """
    length = frame_length(FRAME_SECONDS, max(rate, 4000), signals.shape[1] / 24)
    low = slice(round(_HIGHEST_HZ * length / max(rate, 4000)))
    spectra = stft(signals, length, length // OVERLAP)[..., slice(None) if whole else low].transpose(2, 0, 1)
    whitening = whiten_bins(spectra.astype(np.complex128), 1e-10 * length).astype(np.complex64)
    products = _products(whitening @ spectra)
    directions = products / products[:, :1]
    # Starting in order of phase difference puts most frequencies' clusters in one order already.
    recorded = stokes((microphones[[0, -1]].astype(np.float32) @ spectra).swapaxes(0, 1))
    ranks = np.arctan2(recorded[3], recorded[2]).argsort(axis=1).argsort(axis=1)
    members = (ranks[:, None] * count // ranks.shape[1] == np.arange(count)[:, None]) + np.float32(0.05)
    distances = np.ones_like(members)
    stages = ((0, _FIRST_STEPS), *_BAND_STEPS)
    for index, (width, steps) in enumerate(stages):
        if width:
            order = align(members.swapaxes(0, 1) + _FLOOR, ignore).T[..., None]
            members, distances = (np.take_along_axis(each, order, axis=1) for each in (members, distances))
        for step in range(steps):
            tick((index + step / steps) / len(stages))
            covariances = (members / distances + _FLOOR) @ directions.mT
            covariances /= covariances[..., :1]
            covariances[..., 1:] *= _SHARPEST
            odds = _band_odds(members, width) if width else members.mean(axis=2, keepdims=True) + _FLOOR
            members, distances = _assign(directions, covariances, odds)
    variances = _variances(products[low], covariances[low], members[low], distances[low])
    microphone = (microphones[0] @ np.linalg.inv(whitening)).astype(np.complex64)
    return Clusters(length, whitening, covariances, microphone, _evidence(variances, recorded[0, low]))


def _products(pair: Spectra) -> Samples:
    products = np.ascontiguousarray(stokes(pair.swapaxes(0, 1)).swapaxes(0, 1))
    products[:, 0] += _FLOOR
    return products


def _determinants(covariances: Samples) -> Samples:
    return (np.square(covariances) @ _FLIP)[..., None]


def _assign(directions: Samples, covariances: Samples, odds: Samples) -> tuple[Samples, Samples]:
    """How far each cell belongs to each cluster, and xᴴ adj(R) x for its direction x."""
    distances = (covariances * _FLIP) @ directions
    members = odds * _determinants(covariances) / np.square(distances)
    members /= members.sum(axis=1, keepdims=True)
    return members, distances


def _band_odds(members: Samples, width: int) -> Samples:
    return band_means(members.swapaxes(0, 1), width).swapaxes(0, 1) + np.float32(0.01)


def _inverse(matrices: Samples) -> tuple[Samples, Samples]:
    determinants = (_FLIP @ np.square(matrices))[:, None]
    return matrices * _FLIP[:, None] / determinants, determinants


def _multiply(matrix: Samples, first: Spectra, second: Spectra) -> tuple[Spectra, Spectra]:
    """A matrix, with its parameters along the first axis, times a vector."""
    corner = matrix[2] + 1j * matrix[3]
    return (
        (matrix[0] + matrix[1]) * first + corner * second,
        corner.conj() * first + (matrix[0] - matrix[1]) * second,
    )


def _variances(products: Samples, covariances: Samples, members: Samples, distances: Samples) -> Samples:
    """Each sound's variance in each cell: multiplicative steps up the likelihood, blurred over time."""
    variances: Samples = members * products[:, :1] * distances / _determinants(covariances) + _FLOOR
    for _ in range(2):
        inverse, determinants = _inverse(covariances.mT @ variances)
        seen = 2 * (inverse * products).sum(axis=1, keepdims=True) * inverse
        seen -= products * _FLIP[:, None] / determinants
        variances *= np.maximum(covariances @ seen, 0) / (2 * covariances @ inverse)
        variances = blur(variances, 2) + _FLOOR
    return variances


def _evidence(variances: Samples, powers: Samples) -> float:
    risen = np.sqrt(np.maximum(powers[:, 4:] - 2 * np.maximum(powers[:, 2:-2], powers[:, :-4]), 0))
    alone = variances[..., 4:] > _ALONE * variances[..., 4:].sum(axis=1, keepdims=True)
    beginnings = (alone * risen[:, None]).sum(axis=2)
    # Noise has so few clean beginnings that their shares are chance.
    return float(beginnings.min(axis=1).sum() / max(beginnings.sum(), 0.1 * risen.sum(), 1e-30))
