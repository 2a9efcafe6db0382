"""The information page's small diagrams: the densities as vectors, and a force as the sum of its parts."""

import math

import numpy as np

from itlviz.criteria import DistanceEstimate
from itlviz.experiments.information.criterion import Forces
from itlviz.experiments.information.settings import InformationSettings
from itlviz.experiments.shared.picture import (
    CROSS,
    FORCE,
    GUIDE,
    INK,
    REAL,
    SELECTED,
    VIRTUAL,
    Arrows,
    Axis,
    Drawing,
    Lines,
    Mark,
    Points,
    Text,
    number,
)
from itlviz.kernels import FloatArray

PART_COLOURS = {"joint": REAL, "own": REAL, "marginal": VIRTUAL, "cross": CROSS}


def angle_between(terms: DistanceEstimate) -> float:
    """The cross-information potential, exp(-I_CS), is this angle's squared cosine."""
    return math.acos(math.exp(-terms.cs / 2))


def density_vectors(terms: DistanceEstimate | None, settings: InformationSettings) -> Drawing:
    """Each density has length √∫f². Their tips are √I_ED apart, and their angle gives I_CS."""
    marks: list[Mark] = []
    if terms is not None:
        angle = angle_between(terms)
        sizes = np.sqrt([terms.joint.value, terms.marginal.value])
        real, other = np.array([[math.cos(angle), math.sin(angle)], [1, 0]]) * (sizes / sizes.max())[:, None]
        arc = 0.3 * np.column_stack([np.cos(turn := np.linspace(0, angle, 16)), np.sin(turn)])
        names = ("particles", "target") if settings.two_clouds else ("joint", "virtual")
        marks = [
            Lines(arc, colour=INK, glides=True),
            Lines(np.array([real, other]), dashed=True, colour=FORCE, glides=True),
            Arrows(np.zeros((1, 2)), other[None], 3, colour=VIRTUAL, glides=True),
            Arrows(np.zeros((1, 2)), real[None], 3, colour=REAL, glides=True),
            Text(max(real[0], 0.45), real[1] + 0.1, names[0], "right", colour=REAL),
            Text(max(other[0], 0.45), -0.11, names[1], "right", colour=VIRTUAL),
            Text(0, -0.3, f"angle {math.degrees(angle):.1f}°", "left"),
            Text(0, -0.45, f"tips {number(math.sqrt(terms.ed), 3)} apart", "left", colour=FORCE),
        ]
    return Drawing(
        Axis("", -0.05, 1.08), Axis("", -0.55, 1.18), marks, title="Densities as vectors", axes=False
    )


def chained_arrows(starts: FloatArray, forces: Forces, scale: float, width: float) -> list[Mark]:
    """The parts tip to tail, so that the whole force closes the figure."""
    marks: list[Mark] = []
    tails = starts
    for name, part in forces.parts.items():
        marks.append(
            Arrows(tails, scale * part, width, colour=PART_COLOURS[name], label=f"{name} part", glides=True)
        )
        tails = tails + scale * part
    return [
        *marks,
        Arrows(starts, scale * forces.whole, 1.3 * width, colour=FORCE, label="force", glides=True),
    ]


def force_chain(forces: Forces | None) -> Drawing:
    """One particle's force, scaled to fill the panel."""
    marks: list[Mark]
    if forces is None:
        marks = [
            Text(0, 0.75, "Click a particle", colour=GUIDE),
            Text(0, 0.52, "to split its force.", colour=GUIDE),
        ]
    else:
        corners = np.cumsum(np.vstack([np.zeros(2), *(forces.parts.values() or [forces.whole])]), axis=0)
        scale = 1.7 / max(np.ptp(corners, axis=0).max(), 1e-300)
        start = -scale * (corners.min(axis=0) + corners.max(axis=0))[None] / 2
        marks = [Points(start, 5, colour=SELECTED, glides=True), *chained_arrows(start, forces, scale, 2.2)]
    return Drawing(Axis("", -1, 1), Axis("", -1, 1), marks, title="A force's parts", axes=False)
