"""The information page's formulas and the selected particle's numbers."""

import math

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


def formulas(cloud: Cloud, settings: InformationSettings, terms: DistanceEstimate) -> list[Formula]:
    assert cloud.reading is not None
    if settings.two_clouds:
        lines = {
            r"V_f=\int f^2": terms.joint.value,
            r"V_g=\int g^2": terms.marginal.value,
            r"V_{fg}=\int fg": terms.cross.value,
            r"D_{ED}=V_f+V_g-2V_{fg}": terms.ed,
            r"D_{CS}=\log(V_fV_g/V_{fg}^2)": terms.cs,
        }
        if settings.measure == "kl":
            lines[r"D_{KL}=\frac1N\sum_i\log\frac{f(y_i)}{g(y_i)}"] = cloud.reading.estimate.value
    else:
        lines = {
            r"V_J=\overline{K^1_{ij}K^2_{ij}}\quad\text{joint}": terms.joint.value,
            r"V_M=V^1\,V^2\quad\text{marginal}": terms.marginal.value,
            r"V_C=\overline{V^1_iV^2_i}\quad\text{cross}": terms.cross.value,
            r"\text{CIP}=V_C^2/(V_JV_M)": math.exp(-terms.cs),
            r"I_{CS}=-\log\text{CIP}": terms.cs,
            r"I_{ED}=V_J+V_M-2V_C": terms.ed,
            r"\text{Pearson's }r": pearson(*cloud.points.T),
        }
    return [
        Formula(tex, "undefined" if math.isnan(value) else f"= {number(value)}")
        for tex, value in lines.items()
    ]


def summary(settings: InformationSettings) -> str:
    if settings.two_clouds:
        estimator = " Kullback-Leibler leaves one out, so it can fall below zero." * (
            settings.measure == "kl"
        )
        return f"f is the particles' density and g the target's.{estimator}"
    return "Bars are means. At independence the cross-information potential (CIP) is 1."


def particle_details(cloud: Cloud, settings: InformationSettings, index: int) -> Details:
    title = f"Particle {index + 1} at {vector(cloud.units.from_stage(cloud.points[index]))}"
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
        "The cross part weights a pair by ½(Bᵢ + Bⱼ). Principe's tutorial misprints it (equations 28, 29)."
    ]
    if settings.hold_marginals:
        hold = (cloud.reading.forces[index] - forces.whole[0]).round(12)
        lines.append(f"Holding the marginals adds {vector(hold, 3)}.")
    return Details(title, lines, rows)
