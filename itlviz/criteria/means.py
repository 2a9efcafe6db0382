"""The power mean behind Renyi's entropy and divergence."""

import math

import numpy as np

from itlviz.kernels import FloatArray


def log_power_mean(logs: FloatArray, power: float) -> tuple[float, FloatArray]:
    """log(mean x^power) / power for x = exp(logs), and its derivatives in the logs, which sum to 1.

    Accurate for any power: huge, zero, or next to zero.
    """
    if power == 0:
        return float(logs.mean()), np.full(len(logs), 1 / len(logs))
    extreme = float(logs.max() if power > 0 else logs.min())
    with np.errstate(over="ignore", under="ignore"):
        exponents = (logs - extreme) * power
        shares = np.exp(exponents)
        mean = float(shares.mean())
        log_mean = math.log1p(np.expm1(exponents).mean()) if mean > 0.99 else math.log(mean)
        shares /= mean * len(logs)
    return extreme + log_mean / power, shares
