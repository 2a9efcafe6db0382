"""The Parzen entropies of white signals' outputs, from smoothed histograms.

On untied data these follow `renyi_entropy(y, sigma, alpha=1)` to about 0.01 nats, which is enough. A search
takes thousands of them, and that precision makes each five to thirty times cheaper.
"""

import math

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.compiler import inline, kernel

# Two bins to the kernel's deviation. Of its variance of 4, each pass through the spline supplies ¼.
_BINS_PER_SIGMA = 2 / math.sqrt(2)
_REACH = 7
_TAPS = np.exp(-(np.arange(-_REACH, _REACH + 1.0) ** 2) / (2 * 3.5))
_TAPS /= _TAPS.sum()
_MOST_BINS, _PARTS = 2**14, 4
_OWN, _LEAST_NEAR = 1 / math.sqrt(8 * math.pi), 0.01  # A sample's share of its own sum, and the least sum.


class Histograms:
    """Room for outputs of `signals` that have unit rows, with kernels no narrower than `sigma`."""

    def __init__(self, signals: FloatArray, sigma: float) -> None:
        furthest = math.sqrt(np.einsum("ij,ij->j", signals, signals).max())
        self._bins = np.empty((3, min(int(2 * furthest * _BINS_PER_SIGMA / sigma) + 3 * _REACH, _MOST_BINS)))

    def entropies(self, outputs: FloatArray, sigmas: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """For each row: its entropy, the gradient in its samples, and their mean second derivative."""
        gradient, (values, curvatures) = np.empty_like(outputs), np.empty((2, len(outputs)))
        _entropies(outputs, sigmas, self._bins, values, gradient, curvatures)
        return values, gradient, curvatures

    def turned(self, pair: FloatArray, angles: FloatArray, sigma: float) -> FloatArray:
        """The sum of the entropies of `rotation(angle) @ pair`, for each angle."""
        values, places = np.zeros(len(angles)), np.empty(pair.shape[1], np.uint32)
        tally = np.empty(_PARTS * (self._bins.shape[1] - 2 * _REACH - 2), np.uint32)
        _turned(pair, angles, _BINS_PER_SIGMA / sigma, self._bins, places, tally, values)
        return values

    def surprises(self, output: FloatArray, sigmas: FloatArray) -> FloatArray:
        """For each sigma, the mean of -log density when every sample is left out of its own."""
        values = np.empty(len(sigmas))
        _surprises(output, sigmas, self._bins, values)
        return values


@inline
def _place(value: float, scale: float, size: int) -> tuple[np.uintp, float]:
    """The bin before the nearest, and how far into the nearest the value lies. The ends take what is past."""
    place = min(size - _REACH - 2.0, max(_REACH + 0.0, value * scale + size // 2))
    before = np.uintp(place)
    return before, place - before


@inline
def _share(counts: FloatArray, before: np.uintp, along: float, weight: float) -> None:
    """Among three bins, by a quadratic spline. None is left quite empty."""
    low, high = weight * (1 - along) ** 2 / 2, weight * along**2 / 2 + 1e-30
    counts[before] += low
    counts[before + np.uintp(1)] += weight - low - high
    counts[before + np.uintp(2)] += high


@inline
def _blurred(values: FloatArray, at: int) -> float:
    total = 0.0
    for tap in range(2 * _REACH + 1):
        total += _TAPS[tap] * values[np.uintp(at + tap - _REACH)]
    return total


@kernel
def _smooth(output: FloatArray, scale: float, counts: FloatArray, near: FloatArray) -> None:
    """Share the samples among the bins, and sum the kernel in each bin that has any."""
    size = len(counts) - 1
    for at in range(len(counts)):
        counts[at] = 0.0
    for index in range(len(output)):
        before, along = _place(output[index], scale, size)
        _share(counts, before, along, 1.0)
    _sum_kernel(counts, near)


@kernel
def _sum_kernel(counts: FloatArray, near: FloatArray) -> None:
    for at in range(len(counts)):
        near[at] = _blurred(counts, at) if counts[at] else 0.0


@inline
def _entropy(counts: FloatArray, near: FloatArray, count: int, scale: float, own: float) -> float:
    """`own` is taken off each sum, but a stray sample's is kept above zero."""
    total = 0.0
    for at in range(len(counts)):
        if counts[at]:
            total += counts[at] * math.log(max(near[at] - own, _LEAST_NEAR))
    return math.log(count / scale) - total / count


@kernel
def _entropies(
    outputs: FloatArray,
    sigmas: FloatArray,
    bins: FloatArray,
    values: FloatArray,
    gradient: FloatArray,
    curvatures: FloatArray,
) -> None:
    counts, near, shares = bins[0], bins[1], bins[2]
    count, size = outputs.shape[1], len(counts) - 1
    for row in range(len(outputs)):
        scale = _BINS_PER_SIGMA / sigmas[row]
        _smooth(outputs[row], scale, counts, near)
        values[row] = _entropy(counts, near, count, scale, 0.0)
        for at in range(len(counts)):
            shares[at] = counts[at] / near[at] if counts[at] else 0.0
        for at in range(len(counts)):
            if counts[at]:  # From here on, N times the entropy's derivative in the bin's count.
                near[at] = -math.log(near[at]) - _blurred(shares, at)
        bend, gain = 0.0, scale / count
        for index in range(count):
            before, along = _place(outputs[row, index], scale, size)
            middle = near[before + np.uintp(1)]
            low, high = middle - near[before], near[before + np.uintp(2)] - middle
            gradient[row, index] = gain * (low + along * (high - low))
            bend += high - low
        curvatures[row] = bend * scale * gain


@kernel
def _turned(
    pair: FloatArray,
    angles: FloatArray,
    scale: float,
    bins: FloatArray,
    places: np.ndarray,
    tally: np.ndarray,
    out: FloatArray,
) -> None:
    """Values alone need no spline through each sample: it is quicker to count in parts of a bin first."""
    counts, near, count = bins[0], bins[1], pair.shape[1]
    first, second, middle, last = pair[0], pair[1], len(tally) / 2, len(tally) - 1.0
    for turn in range(2 * len(angles)):
        angle = angles[turn // 2] + turn % 2 * math.pi / 2
        across, up = _PARTS * scale * math.cos(angle), _PARTS * scale * math.sin(angle)
        for index in range(count):
            places[index] = min(last, max(0.0, across * first[index] + up * second[index] + middle))
        for at in range(len(tally)):
            tally[at] = 0
        for index in range(count):
            tally[places[index]] += 1
        for at in range(len(counts)):
            counts[at] = 0.0
        for at in range(len(tally)):
            if tally[at]:
                _share(counts, np.uintp(_REACH + at // _PARTS), (at % _PARTS + 0.5) / _PARTS, tally[at])
        _sum_kernel(counts, near)
        out[turn // 2] += _entropy(counts, near, count, scale, 0.0)


@kernel
def _surprises(output: FloatArray, sigmas: FloatArray, bins: FloatArray, out: FloatArray) -> None:
    for index in range(len(sigmas)):
        scale = _BINS_PER_SIGMA / sigmas[index]
        _smooth(output, scale, bins[0], bins[1])
        out[index] = _entropy(bins[0], bins[1], len(output), scale, _OWN)
