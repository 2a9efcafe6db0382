"""What a measurement returns, and how an estimate's errors become its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from itlviz.limits import InputError

Z_95 = 1.96
MOST_COLUMNS_RESOLVED = 4  # Beyond, no practical number of rows fills the space.


class NoGradientError(InputError, AttributeError):
    """Also an AttributeError, so that `hasattr` and debuggers can look at a measurement."""


@dataclass(frozen=True)
class Measurement:
    """The best estimate of a true quantity in nats, with its 95% `interval`.

    Where the samples cannot show all that there may be, the truth can lie outside the interval. Then
    `lower_bound` or, for an entropy, `upper_bound` is true, and `note` says why.
    """

    value: float
    interval: tuple[float, float]
    lower_bound: bool = False
    upper_bound: bool = False
    note: str = ""

    @property
    def sigma(self) -> None:
        """No window is involved. Passing this back as `sigma` asks for the same measurement."""

    @property
    def gradient(self) -> NoReturn:
        raise NoGradientError(
            'A measurement has no gradient. Pass sigma, such as sigma="silverman" or sigma=0.3, '
            "for Parzen's formula and its gradient.",
            "sigma",
        )

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        low, high = self.interval
        note = f", note={self.note!r}" if self.note else ""
        return f"Measurement(value={self.value:.4g}, interval=({low:.4g}, {high:.4g}){note})"


class Information(NamedTuple):
    """An estimate of a mutual information or a divergence, with an interval for its sampling error.

    Such estimates err low, because they blur what is finer than the gaps between samples. `unseen` is how
    much more the trend towards finer scales suggests, and `blurred` what edges can lose without any trend.
    """

    value: float
    low: float
    high: float
    unseen: float = 0.0
    blurred: float = 0.0

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    @property
    def highest(self) -> float:
        return self.high + self.unseen + self.blurred

    def at_most(self, ceiling: float) -> "Information":
        """For a truth that cannot exceed `ceiling`."""
        value, low, high = (min(each, ceiling) for each in self[:3])
        unseen = min(self.unseen, ceiling - high)
        return Information(value, low, high, unseen, min(self.blurred, ceiling - high - unseen))


CANNOT_TELL = Information(0.0, 0.0, math.inf)


def beyond_noise(value: float, variance: float) -> float:
    """Shrinks a value to zero where noise would explain it, and hardly at all where it would not."""
    return value - variance / value if value * value > variance else 0.0


def add_up(estimates: Sequence[Information], weight: float = 1.0) -> Information:
    """The weighted sum of estimates whose sampling errors are independent."""
    value, low, high, unseen, blurred = (weight * sum(field) for field in zip(*estimates, strict=True))
    if math.isinf(high):
        return Information(value, low, high)
    centre, margin = (low + high) / 2, weight * math.hypot(*(each.margin for each in estimates))
    return Information(value, centre - margin, centre + margin, unseen, blurred)


def best_of(estimates: Sequence[Information]) -> Information:
    """Of several estimates that each err low, the one that proves the most.

    The first is the direct one. The others are bounds, which cannot lower its upper limit.
    """
    direct, *bounds = estimates
    best = max(bounds, key=lambda each: each.low, default=direct)
    if best.low <= max(direct.value - direct.margin / 2, best.margin / 4):
        return direct
    unseen = max(best.unseen, direct.unseen)
    return best._replace(unseen=unseen, blurred=max(best.blurred, direct.highest - best.high - unseen))


def why_unresolved(estimate: Information, columns: int) -> str:
    if math.isinf(estimate.highest):
        return "these rows are too few to tell"
    if columns > MOST_COLUMNS_RESOLVED:
        return f"in {columns} columns, structure can hide between the rows"
    return "the structure is finer than these rows can show" if estimate.unseen > estimate.margin else ""


def as_measurement(estimate: Information, columns: int, remark: str = "") -> Measurement:
    """For a quantity that cannot be negative."""
    reason = why_unresolved(estimate, columns)
    note = " ".join(filter(None, [reason and f"May be a lower bound: {reason}.", remark]))
    value = max(float(estimate.value), 0.0)
    interval = max(min(float(estimate.low), value), 0.0), max(float(estimate.highest), value, estimate.margin)
    return Measurement(value, interval, lower_bound=bool(reason), note=note)
