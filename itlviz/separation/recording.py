"""What is separated: channels sampled together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Recording:
    """Sound, or the columns of a table."""

    samples: Samples
    """One row per instant and one column per channel."""
    rate: float
    """Rows per second. A table without a time column has 1."""
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    is_sound: bool = True
    resolution: float = 0.0
    """The step between the values that the file could hold, or 0 for floats."""
    unrelated: tuple[str, ...] = ()
    """Of several files, those in which no sound in common with the others was found."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def channels(self) -> int:
        return self.samples.shape[1]
