"""Giving each source the same output at every frequency.

Descent alone can leave whole bands swapped between sources. A source's share of the power rises and
falls at the same moments in nearby frequencies, which shows the right order.
"""

import numpy as np
import scipy

from itlviz.progress import Tick
from itlviz.separation.bins import FLOOR
from itlviz.separation.recording import Samples

_NARROWEST, _LAST_WIDTHS = 16, (256, 32)  # In frequencies.


def band_means(values: Samples, width: int) -> Samples:
    """(outputs, frequencies, frames), each replaced by its mean in a band about `width` wide."""
    frequencies = values.shape[1]
    edges = np.linspace(0, frequencies, max(round(frequencies / width), 1) + 1).astype(np.intp)
    sizes = np.diff(edges)
    means = np.add.reduceat(values, edges[:-1], axis=1) / sizes[:, None].astype(np.float32)
    return np.repeat(means, sizes, axis=1)


def align(powers: Samples, tick: Tick) -> np.ndarray:
    """The order of the outputs at each frequency, as (outputs, frequencies)."""
    outputs, frequencies, _ = powers.shape
    shares = powers / powers.sum(axis=0)
    shares -= shares.mean(axis=2, keepdims=True)
    shares /= np.sqrt(np.einsum("ift,ift->if", shares, shares))[..., None] + FLOOR
    order = np.repeat(np.arange(outputs)[:, None], frequencies, axis=1)

    def reorder(band: int | slice, agreement: Samples) -> None:
        best = scipy.optimize.linear_sum_assignment(agreement, maximize=True)[1]
        shares[:, band], order[:, band] = shares[best, band], order[best, band]

    def follow_neighbours(width: int) -> None:
        tick(0)
        others = band_means(shares, width) - shares / min(width, frequencies)
        agreements = others.swapaxes(0, 1) @ shares.transpose(1, 2, 0)
        for at in np.flatnonzero((agreements.argmax(axis=2) != np.arange(outputs)).any(axis=1)).tolist():
            reorder(at, agreements[at])

    for _ in range(2):
        follow_neighbours(_NARROWEST)
    # Bands are joined two by two, because low and high frequencies may have too little in common.
    width = _NARROWEST
    while width < frequencies:
        tick(0)
        for edge in range(width, frequencies, 2 * width):
            below, above = slice(edge - width, edge), slice(edge, edge + width)
            reorder(above, shares[:, below].sum(axis=1) @ shares[:, above].sum(axis=1).T)
        width *= 2
    for width in _LAST_WIDTHS:
        follow_neighbours(width)
    return order
