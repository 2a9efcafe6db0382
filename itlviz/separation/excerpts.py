"""Which instants to learn from: none that are silent, and a bounded number of the rest."""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.types import GOLDEN
from itlviz.progress import Tick, chunks, ignore
from itlviz.separation.recording import Samples
from itlviz.separation.whitening import Whitening

_EXCERPT_VALUES = 2**22
_SHORTEST_SILENCE = 256  # In rows.


def find_silences(samples: Samples, tick: Tick = ignore) -> list[slice]:
    """Long stretches of identical rows. They say nothing about the mixing, and would shift the mean."""
    repeats = np.zeros(len(samples) + 1, dtype=np.bool_)
    for rows in chunks(len(samples) - 1, tick):
        same = repeats[1:][rows]
        same[:] = True
        for channel in samples.T:
            same &= channel[rows] == channel[1:][rows]
    starts, lasts = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    long = lasts - starts >= _SHORTEST_SILENCE
    if len(samples) - (lasts - starts + 1)[long].sum() < _SHORTEST_SILENCE:
        return []  # Steps between a few levels are the signal itself.
    return [slice(start, last + 1) for start, last in zip(starts[long], lasts[long], strict=True)]


def without(samples: Samples, silences: list[slice]) -> Samples:
    if not silences:
        return samples
    starts, stops = [0, *(gap.stop for gap in silences)], [*(gap.start for gap in silences), len(samples)]
    return np.concatenate([samples[start:stop] for start, stop in zip(starts, stops, strict=True)])


def white_excerpt(
    samples: Samples, whitening: Whitening, tick: Tick = ignore, most: int | None = None, block: int = 2**13
) -> FloatArray:
    """All the rows, whitened or, of more than `most`, one block from each of many equal stretches.

    A block gives way to one that is far louder after whitening, so that pauses are skipped and a source
    that sounds only briefly is kept.
    """
    most = most or max(_EXCERPT_VALUES // whitening.rank, 2**17)
    if len(samples) <= most:
        return whitening.apply(samples)
    blocks = list(chunks(len(samples), size=block))
    stretches, chosen = np.array_split(np.arange(len(blocks)), most // block), []
    for index, stretch in enumerate(stretches):
        tick(index / len(stretches))
        energies = np.array([np.square(whitening.apply(samples[blocks[each]])).sum() for each in stretch])
        energies[int(index * GOLDEN % 1 * len(stretch))] *= 10
        chosen.append(whitening.apply(samples[blocks[stretch[energies.argmax()]]]))
    return np.hstack(chosen)


def spread(signals: Samples, most: int = 2**19, block: int = 2**14) -> Samples:
    """At most `most` instants of signals in rows, as evenly spaced blocks."""
    count = signals.shape[1]
    if count <= most:
        return signals
    starts = np.linspace(0, count - block, most // block).astype(np.intp)
    return np.hstack([signals[:, start : start + block] for start in starts])


def thin(signals: np.ndarray, most: int) -> np.ndarray:
    """At most `most` instants, spread by the golden ratio so that no period of a tone is in step."""
    count = signals.shape[1]
    if count <= most:
        return signals
    offsets = np.arange(most) * GOLDEN % 1
    return signals.take(((np.arange(most) + offsets) * (count / most)).astype(np.intp), axis=1)
