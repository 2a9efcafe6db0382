"""From counts of neighbours to an estimate and an interval that allows for their bias.

The bias grows with the neighbourhood: as its squared radius where the density is smooth, and as its radius at
edges. `benchmarks/accuracy.py` checks the coverage that these allowances give.
"""

import math
from typing import NamedTuple

from itlviz.measuring.measurement import Z_95, Information, beyond_noise


class Counted(NamedTuple):
    gaussian: float
    remainder: float
    trend: float
    """The remainder with half as many neighbours, less that with twice as many."""
    variance: float
    remainder_noise: float
    trend_noise: float
    dimensions: int
    neighbour_share: float
    """The share of the rows in one neighbourhood."""
    lone_share: float
    """The share of the rows that are alone in their stratum."""
    withheld: float
    """What the counts would add if steps between ranks were no limit."""
    is_conditional: bool


def with_interval(counted: Counted) -> Information:
    dimensions = max(counted.dimensions, 2)
    radius = counted.neighbour_share ** (1 / max(counted.dimensions, 1))
    # The bias is two thirds of the trend on a smooth density in a plane, and this many times it at an edge.
    reach = dimensions * math.sqrt(0.5)
    clear_trend = max(beyond_noise(counted.trend, 3 * counted.trend_noise), 0)
    seen = beyond_noise(counted.remainder, 2 * counted.remainder_noise) + clear_trend * 2 / 3
    value, centre = counted.gaussian + seen, counted.gaussian + counted.remainder
    # Ranks and ties blur even the Gaussian part.
    margin = Z_95 * math.sqrt(counted.variance) + math.sqrt(counted.neighbour_share) * max(value, 0) / 4
    low = centre - margin - counted.lone_share - min(2 * counted.withheld, 1.0)
    if counted.is_conditional:  # What is left of a common cause passes for information.
        low += reach * min(counted.trend, 0) - radius**2 / 2
    faint_trend = max(counted.trend, 0) - clear_trend
    # With only a dozen neighbourhoods in all, a whole pattern can pass for noise.
    blurred = reach * faint_trend + radius * max(seen, 0) + (5 * counted.neighbour_share) ** 2
    return Information(
        value, low, centre + margin, reach * clear_trend + counted.lone_share + 2 * counted.withheld, blurred
    )
