"""The criteria that the page offers, with their formulas."""

import math
from dataclasses import dataclass
from functools import partial

from itlviz.criteria import (
    Estimate,
    Kind,
    information_potential,
    renyi_entropy,
    shannon_entropy,
    uniform_distance,
)
from itlviz.kernels import FloatArray
from itlviz.learning.objectives import Objective, of_errors, of_outputs, qmi_with_labels, qmi_with_signal


@dataclass(frozen=True)
class Criterion:
    """`in_densities` marks a value in squared densities, whose size depends on σ, rather than in nats.

    balanced: the objective that weighs classes alike, if it takes labels.
    """

    label: str
    method: str
    symbol: str
    tex: str
    objective: Objective
    maximise: bool
    in_densities: bool = False
    balanced: Objective | None = None


def _noisy_channel(outputs: FloatArray, inputs: FloatArray, sigma: float) -> Estimate:
    """H₂(y + n) - H₂(n) for Gaussian noise n of deviation σ, which is then the Parzen window itself."""
    entropy = renyi_entropy(outputs, sigma)
    noise = outputs.shape[1] * math.log(2 * sigma * math.sqrt(math.pi))
    return Estimate(entropy.value - noise, entropy.gradient, entropy.sigma)


def _qmi(kind: Kind, outputs: FloatArray, signal: FloatArray, sigma: float) -> Estimate:
    return (qmi_with_labels if signal.ndim == 1 else qmi_with_signal)(kind)(outputs, signal, sigma)


_RENYI, _SHANNON = r"H_2(%s)=-\log\overline{K_{ij}}", r"H(%s)=-\overline{\log p_i}"

CRITERIA = {
    "renyi": Criterion("Renyi entropy", "Max. entropy", "H₂", _RENYI % "y", of_outputs(renyi_entropy), True),
    "shannon": Criterion(
        "Shannon entropy", "Max. entropy", "H", _SHANNON % "y", of_outputs(shannon_entropy), True
    ),
    "uniform": Criterion(
        "Uniform target",
        "Uniform target",
        "ISE",
        r"\mathrm{ISE}=\int(f_y-u)^2",
        of_outputs(uniform_distance),
        False,
        True,
    ),
    "least-shannon": Criterion(
        "Shannon entropy", "Pursuit", "H", _SHANNON % "y", of_outputs(shannon_entropy), False
    ),
    "friedman-tukey": Criterion(
        "Friedman-Tukey",
        "Pursuit",
        "V",
        r"V(y)=\overline{K_{ij}}",
        of_outputs(information_potential),
        True,
        True,
    ),
    "noisy-channel": Criterion("Noisy channel", "Infomax", "I", r"I=H_2(y+n)-H_2(n)", _noisy_channel, True),
    "mee": Criterion("Renyi MEE", "MEE", "H₂(e)", _RENYI % "y-d", of_errors(renyi_entropy), False),
    "mee-shannon": Criterion(
        "Shannon MEE", "MEE", "H(e)", _SHANNON % "y-d", of_errors(shannon_entropy), False
    ),
    "qmi-ed": Criterion(
        "ED-QMI",
        "QMI",
        "ED-QMI",
        r"I_{ED}=V_J+V_M-2V_C",
        partial(_qmi, "ed"),
        True,
        True,
        balanced=qmi_with_labels("ed", balanced=True),
    ),
    "qmi-cs": Criterion(
        "CS-QMI",
        "QMI",
        "CS-QMI",
        r"I\!=\!\log(V_JV_M/V_C^2)",
        partial(_qmi, "cs"),
        True,
        balanced=qmi_with_labels("cs", balanced=True),
    ),
}
