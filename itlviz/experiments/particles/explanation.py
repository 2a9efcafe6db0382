"""The particle lab's formulas and the selected particle's numbers, which a hand calculation reproduces."""

import numpy as np

from itlviz.criteria import pair_terms
from itlviz.experiments.particles.settings import ParticleSettings
from itlviz.experiments.particles.stage import strongest_pairs
from itlviz.experiments.shared.cloud import Cloud, sigma_text
from itlviz.experiments.shared.picture import Details, Formula, column_vector, number, vector

PAIRS_LISTED = 4

PAIR_KERNELS = {
    "gaussian": r"K_{ij}=G(y_i-y_j,\,%s\sigma^2)",
    "laplace": r"K_{ij}\propto e^{-\|y_i-y_j\|/%s\sigma}",
    "cauchy": r"K_{ij}\propto(1+\|y_i-y_j\|^2/%s\sigma^2)^{-(M+1)/2}",
}


def formulas(cloud: Cloud, settings: ParticleSettings) -> list[Formula]:
    if cloud.reading is None:
        return []
    estimate, order = cloud.reading.estimate, settings.order
    potentials, value = estimate.potentials, f"{number(estimate.value)} nats"
    widening = "" if settings.criterion == "shannon" else r"\sqrt2" if settings.window == "laplace" else "2"
    lines = [
        Formula(PAIR_KERNELS[settings.window] % widening, f"σ = {sigma_text(cloud.sigma_now(settings))}")
    ]
    count = f"N = {len(potentials):,}"
    if settings.criterion == "quadratic":
        potential = number(potentials.mean())
        lines += [
            Formula(r"V=\frac1{N^2}\sum_{ij}K_{ij}", f"= {potential}, {count}"),
            Formula(r"H_2=-\log V", f"= −log {potential} = {value}"),
        ]
    elif settings.criterion == "shannon":
        lines += [
            Formula(r"p_i=\frac1N\sum_jK_{ij}", count),
            Formula(r"H=-\frac1N\sum_i\log p_i", f"= {value}"),
        ]
    else:
        limit, general = r"-\frac1N\sum_i\log V_i", r"\frac1{1-\alpha}\log\frac1N\sum_iV_i^{\alpha-1}"
        lines += [
            Formula(r"V_i=\frac1N\sum_jK_{ij}", f"{count}, α = {order:g}"),
            Formula(rf"H_\alpha={limit if order == 1 else general}", f"= {value}"),
        ]
    if not cloud.units.is_plain:
        own_units = estimate.value + np.log(cloud.units.scale).sum()
        lines.append(Formula(r"\text{in the table's units}", f"{number(own_units)} nats"))
    return lines


def explanation(cloud: Cloud, settings: ParticleSettings) -> str:
    if cloud.reading and cloud.reading.estimate.value < 0:
        return "Negative entropy is no error: packed this tightly, the density is above 1."
    motion = "Raising entropy repels" if settings.goal == "max" else "Lowering entropy attracts"
    return (
        f"{motion}. "
        + {
            "quadratic": "Renyi's quadratic entropy needs only V, the mean over all pairs.",
            "renyi": "This estimator averages each particle's own potential.",
            "shannon": "Each particle counts in its own density, so fleeing the others gains only so much.",
        }[settings.criterion]
    )


def particle_details(cloud: Cloud, settings: ParticleSettings, index: int) -> Details:
    position = cloud.points[index]
    title = f"Particle i = {index + 1}{cloud.row_text(index)} at {vector(position)}"
    if cloud.reading is None:
        return Details(title, [])
    estimate, net = cloud.reading.estimate, cloud.reading.forces[index]
    others, forces, kernels = strongest_pairs(cloud, settings, index, PAIRS_LISTED)
    symbol = "p" if settings.criterion == "shannon" else "V"
    rows = [["j", "dᵢⱼ", "Kᵢⱼ", f"{symbol}ⱼ", "force Fᵢⱼ"]]
    for other, force, kernel in zip(others, forces, kernels, strict=True):
        offset, potential = position - cloud.points[other], estimate.potentials[other]
        rows.append(
            [str(other + 1), column_vector(offset), number(kernel), number(potential), column_vector(force)]
        )
    all_kernels = pair_terms(cloud.points, estimate, index).kernel
    if rest := len(cloud.points) - 1 - len(others):
        rest_kernel = np.delete(all_kernels, [index, *others]).sum()
        rows.append([f"{rest:,} more", "", number(rest_kernel), "", column_vector(net - forces.sum(axis=0))])
    rows.append(["itself", "", number(all_kernels[index]), "", ""])
    rows.append(["net", "", number(all_kernels.sum()), "", column_vector(net)])
    lines = [
        f"{symbol}ᵢ = {number(estimate.potentials[index])}",
        "dᵢⱼ = yᵢ − yⱼ",
        _pair_force_law(cloud, settings),
    ]
    if not cloud.units.is_plain:
        lines.append(f"In stage units; in the table's it is at {cloud.place_text(index)}.")
    return Details(title, lines, rows)


def _pair_force_law(cloud: Cloud, settings: ParticleSettings) -> str:
    assert cloud.reading is not None
    sign = "" if settings.goal == "max" else "−"
    gaussian = settings.window == "gaussian"
    if settings.criterion == "quadratic":
        return f"Fᵢⱼ = {sign}Kᵢⱼ dᵢⱼ / (N² σ² V)" if gaussian else f"Fᵢⱼ = {sign}2 (−∇Kᵢⱼ) / (N² V)"
    if settings.criterion == "shannon":
        slope = "Kᵢⱼ dᵢⱼ / (N² σ²)" if gaussian else "(−∇Kᵢⱼ) / N²"
        return f"Fᵢⱼ = {sign}(1/pᵢ + 1/pⱼ) {slope}"
    mean = np.mean(cloud.reading.estimate.potentials ** (settings.order - 1))
    slope = "Kᵢⱼ dᵢⱼ / (2 N² σ² A)" if gaussian else "(−∇Kᵢⱼ) / (N² A)"
    return f"Fᵢⱼ = {sign}(Vᵢ^(α−2) + Vⱼ^(α−2)) {slope}, where A = mean V^(α−1) = {number(mean)}"
