"""Random paintings as the brush makes them: blobs, strokes and arcs, with a gap between the classes."""

import numpy as np
from scipy.spatial.distance import cdist

from itlviz.experiments.shared.edits import Add

BRUSH, GAP, STAGE = 0.35, 0.25, (2.9, 2.2)


def _mark(rng):
    count, length = rng.integers(25, 110), rng.choice([0, rng.uniform(1, 5)])
    headings = rng.uniform(0, 2 * np.pi) + rng.choice([0, rng.uniform(-4, 4)]) * np.linspace(0, 1, count)
    path = rng.uniform(-1, 1, 2) @ [1, 1j] * 2.4 + np.cumsum(length / count * np.exp(1j * headings))
    spray = path + BRUSH * np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))
    return np.column_stack([spray.real, spray.imag])


def painting(seed, late=False):
    """Two to four classes of one or two marks each. If `late`, the last of three or four comes in mid-run."""
    rng = np.random.default_rng(seed)
    inks = rng.permutation(4)[: rng.integers(2 + late, 5)].tolist()
    step, edits = int(rng.integers(20, 300)) * late, []
    for ink in inks:
        others = [edit.points for edit in edits]
        for _ in range(rng.choice([1, 1, 2])):
            points = _mark(rng)
            while (np.abs(points) > STAGE).any() or any(cdist(points, each).min() < GAP for each in others):
                points = _mark(rng)
            edits.append(Add(step=step * (ink == inks[-1]), ink=ink, points=points.tolist()))
    return edits
