"""The map between a table's own units and the stage's."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray

STAGE_REACH = 2.5


@dataclass(frozen=True)
class Units:
    """A column's value is `centre + scale * stage coordinate`."""

    names: tuple[str, ...]
    centre: FloatArray
    scale: FloatArray

    @classmethod
    def plain(cls, columns: int) -> "Units":
        return cls(("y₁", "y₂")[:columns], np.zeros(columns), np.ones(columns))

    @classmethod
    def fitted(cls, values: FloatArray, names: tuple[str, ...]) -> "Units":
        """Units in which each column fills the stage. Wild values are left outside, not squeezed in."""
        ranges = np.array([_usual_range(column) for column in values.T])
        low, high = ranges.T / 2
        return cls(names, low + high, np.where(high > low, (high - low) / STAGE_REACH, 1.0))

    @property
    def is_plain(self) -> bool:
        return bool((self.scale == 1).all() and (self.centre == 0).all())

    def to_stage(self, values: FloatArray) -> FloatArray:
        return (values - self.centre) / self.scale

    def from_stage(self, points: FloatArray) -> FloatArray:
        return self.centre + self.scale * points


def _usual_range(column: FloatArray) -> tuple[float, float]:
    low, high = np.quantile(column, [0.05, 0.95], method="nearest")
    if high > low:
        fence = 2 * (high - low)
        column = column[(column >= low - fence) & (column <= high + fence)]
    return column.min(), column.max()
