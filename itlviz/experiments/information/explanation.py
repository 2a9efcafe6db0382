"""The information page's formulas and the selected particle's numbers."""

import math
from typing import NamedTuple

import numpy as np

from itlviz.criteria import DistanceEstimate
from itlviz.experiments.information.criterion import Forces
from itlviz.experiments.information.settings import InformationSettings
from itlviz.experiments.shared.cloud import Cloud
from itlviz.experiments.shared.picture import Details, Formula, number, vector
from itlviz.kernels import FloatArray


def pearson(first: FloatArray, second: FloatArray) -> float:
    """Over the rows that have both values. NaN where either does not vary."""
    present = np.isfinite(first) & np.isfinite(second)
    if present.sum() < 2 or min(np.ptp(first[present]), np.ptp(second[present])) < 1e-75:
        return math.nan
    return float(np.corrcoef(first[present], second[present])[0, 1])


class Term(NamedTuple):
    tex: str
    value: float


def terms(cloud: Cloud, settings: InformationSettings, integrals: DistanceEstimate) -> dict[str, Term]:
    """The page's numbers, by the names that lessons know them by."""
    assert cloud.reading is not None
    joint, marginal, cross = integrals.joint.value, integrals.marginal.value, integrals.cross.value
    if not settings.two_clouds:
        return {
            "V_J": Term(r"V_J=\overline{K_{ij}L_{ij}}\quad\text{joint}", joint),
            "V_M": Term(r"V_M=\overline{K_{ij}}\cdot\overline{L_{ij}}\quad\text{marginal}", marginal),
            "V_C": Term(r"V_C=\overline{K_{ij}L_{ik}}\quad\text{cross}", cross),
            "CIP": Term(r"\text{CIP}=V_C^2/(V_JV_M)", math.exp(-integrals.cs)),
            "I_CS": Term(r"I_{CS}=-\log\text{CIP}", integrals.cs),
            "I_ED": Term(r"I_{ED}=V_J+V_M-2V_C", integrals.ed),
            "Pearson's r": Term(r"\text{Pearson's }r", pearson(*cloud.points.T)),
        }
    named = {
        "V_f": Term(r"V_f=\int f^2", joint),
        "V_g": Term(r"V_g=\int g^2", marginal),
        "V_fg": Term(r"V_{fg}=\int fg", cross),
        "D_ED": Term(r"D_{ED}=V_f+V_g-2V_{fg}", integrals.ed),
        "D_CS": Term(r"D_{CS}=\log(V_fV_g/V_{fg}^2)", integrals.cs),
    }
    if settings.measure == "kl":
        named["D_KL"] = Term(r"D_{KL}=\frac1N\sum_i\log\frac{f(y_i)}{g(y_i)}", cloud.reading.estimate.value)
    return named


def formulas(cloud: Cloud, settings: InformationSettings, integrals: DistanceEstimate) -> list[Formula]:
    kernels = [
        Formula(rf"{letter}_{{ij}}=G(y_{{i{axis}}}-y_{{j{axis}}},\,2\sigma^2)", f"σ = {number(sigma, 3)}")
        for axis, (letter, sigma) in enumerate(zip("KL", cloud.sigma_now(settings), strict=True), 1)
    ]
    lines = [
        Formula(tex, "undefined" if math.isnan(value) else f"= {number(value)}")
        for tex, value in terms(cloud, settings, integrals).values()
    ]
    return lines if settings.two_clouds else [*kernels, *lines]


def summary(settings: InformationSettings) -> str:
    if settings.two_clouds:
        estimator = " Kullback-Leibler is a mean over the particles, so it can fall below zero."
        return "f is the particles' density and g the target's." + estimator * (settings.measure == "kl")
    return (
        "G is the Gaussian density, and a bar is the mean over its indices. "
        "At independence the cross-information potential (CIP) is 1."
    )


def particle_details(cloud: Cloud, settings: InformationSettings, index: int) -> Details:
    title = f"Particle {index + 1}{cloud.row_text(index)} at {cloud.place_text(index)}"
    if cloud.reading is None:
        return Details(title, [])
    forces = Forces.on(cloud, settings, np.array([index]))
    named = {**{f"{name} part": part for name, part in forces.parts.items()}, "whole force": forces.whole}
    rows = [["", "across", "up"], *([name, *map(number, force[0])] for name, force in named.items())]
    if settings.two_clouds:
        return Details(
            title, [] if forces.parts else ["Choose a quadratic measure to split the force."], rows
        )
    lines = [
        "The cross part weights a pair by the mean of its two potentials in the other coordinate. "
        "Principe's tutorial misprints it (equations 28, 29)."
    ]
    if settings.hold_marginals:
        hold = (cloud.reading.forces[index] - forces.whole[0]).round(12)
        lines.append(f"Holding the marginals adds {vector(hold, 3)}.")
    return Details(title, lines, rows)
