"""What a separation returns: the sources, and everything that a page shows about them."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore
from itlviz.separation.dependence import Dependence
from itlviz.separation.detection import Kind
from itlviz.separation.directions import Directions
from itlviz.separation.recording import Samples
from itlviz.separation.verdict import Verdict

PEAK = 0.9


@dataclass(frozen=True, eq=False)
class Learning:
    """How the unmixer got there. A room has a matrix for each frequency, so it has only the curve.

    More sounds than channels are not separated by descent, and have an empty curve.
    """

    criterion: str
    curve: FloatArray
    path: FloatArray | None = None
    """(steps, sources, sources): for each point of the curve, the matrix for the whitened channels."""
    unmixing: FloatArray | None = None
    """(sources, channels): applied to a centred row it gives the sources, in order, at unit variance."""


@dataclass(frozen=True, eq=False)
class Separation:
    sources: Samples
    """One column per source, loudest first. Sounds peak at `PEAK`; a table's have unit variance."""
    rate: float
    mixing: Kind
    """How it was unmixed, which is `detected` unless the caller chose."""
    detected: Kind
    evidence: str
    """Why `detected`, in a sentence."""
    notes: tuple[str, ...]
    verdict: Verdict
    before: Dependence
    after: Dependence
    mean: FloatArray
    whitening: FloatArray
    """(sources, channels), for centred rows."""
    learning: Learning
    directions: Directions | None
    """The histogram of directions, for an instant mixture of sounds in two channels."""

    @property
    def count(self) -> int:
        return self.sources.shape[1]

    @property
    def details(self) -> list[str]:
        """The diagnostics, a sentence each."""
        lines = [self.evidence]
        if self.mixing != self.detected:
            lines.append(
                f"It was treated as {'a room' if self.mixing == 'room' else 'instant'}, as you chose."
            )
        if self.directions and self.directions.count:
            angles = ", ".join(
                f"{each:z.0f}°" for each in np.sort(self.directions.angles[: self.directions.count])
            )
            lines.append(f"The directions of sounds, from 0° for channel 1 to 90° for channel 2: {angles}.")
        return [*lines, *self.verdict.details]


def set_level(sources: Samples, is_sound: bool, tick: Tick = ignore) -> None:
    """Scale sources in rows, in place, as `Separation.sources` describes."""
    for index, source in enumerate(sources):
        tick(index / len(sources))
        source /= (max(source.max(), -source.min()) / PEAK if is_sound else source.std()) or 1
