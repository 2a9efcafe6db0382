"""The table that /table opens on."""

from functools import cache

import numpy as np

EXAMPLE_NAME = "A town's days (example).csv"
DAYS = 500


@cache
def example_table() -> bytes:
    """Simulated days, each drawn on its own.

    Heating and cooling both use electricity, so its curve against temperature is a U with no correlation.
    Ice creams and swimmers are related only through the temperature. The wind is related to nothing.
    """
    rng = np.random.default_rng(1)
    season, weekend = rng.integers(4, size=DAYS), rng.random(DAYS) < 2 / 7
    temperature = np.array([5, 14, 23, 14])[season] + rng.normal(0, 4.5, DAYS)
    columns = {
        "season": np.array(["winter", "spring", "summer", "autumn"])[season],
        "day": np.where(weekend, "weekend", "weekday"),
        "temperature (°C)": temperature.round(1),
        "electricity (MWh)": (300 + 0.6 * (temperature - 14) ** 2 + rng.normal(0, 9, DAYS)).round(1),
        "ice creams": (900 + 28 * temperature + rng.normal(0, 140, DAYS)).round().astype(int),
        "swimmers": (420 + 13 * temperature + rng.normal(0, 80, DAYS)).round().astype(int),
        "bus trips": (5200 - 1100 * weekend + rng.normal(0, 450, DAYS)).round().astype(int),
        "wind (km/h)": rng.gamma(4, 4, DAYS).round(1),
    }
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return "\n".join(["Simulated days in an imaginary town", ",".join(columns), *rows, ""]).encode()
