"""What the page's panels share: the plane of the inputs, and rows as coloured dots."""

import numpy as np

from itlviz.experiments.networks.problem import Problem
from itlviz.experiments.networks.rows import Rows
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.shared.picture import CLASS_COLOURS, INK, Mark, Points, short_names
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

ASPECT = 1.3
SECTORS = 6
TIMES_SHOWN = 100


def is_planar(problem: Problem) -> bool:
    return len(problem.source.units.names) > 1 and not problem.source.series


def reach_of(problem: Problem) -> float:
    """Half the height of the inputs' plane, or half the length of the one input's axis."""
    if problem.source.units.is_plain and is_planar(problem):
        return 2.4
    return reach_of_classes(problem, problem.shown.inputs, 2.8)


def reach_of_classes(problem: Problem, xy: FloatArray, usual: float) -> float:
    """The usual reach, or enough for the middle of every class of a table: a rare one can lie far out."""
    if not (problem.source.columns and problem.source.class_names):
        return usual
    labels = problem.shown.labels
    farthest = max(np.abs(np.median(xy[labels == label, :2], axis=0)).max() for label in np.unique(labels))
    return float(np.clip(1.25 * farthest, usual, 5 * usual))


def input_plane(problem: Problem, across: int, up: int, square: bool = False) -> FloatArray:
    """A grid over the first two inputs, with the others at their best linear guess from those two."""
    reach = reach_of(problem)
    xs = np.linspace(-reach, reach, across) * (1 if square else ASPECT)
    grid = np.stack(np.meshgrid(xs, np.linspace(-reach, reach, up), indexing="ij"), axis=-1).reshape(-1, 2)
    inputs = problem.shown.inputs
    if inputs.shape[1] <= 2:
        return grid[:, : inputs.shape[1]]
    centre = inputs.mean(axis=0)
    slopes = np.linalg.lstsq(inputs[:, :2] - centre[:2], inputs[:, 2:] - centre[2:])[0]
    return np.hstack([grid, centre[2:] + (grid - centre[:2]) @ slopes])


def timeline(problem: Problem) -> Rows:
    """The stretch of a series that is drawn: held out, if enough of it is."""
    return (problem.held if len(problem.held) >= TIMES_SHOWN / 2 else problem.training).take(
        slice(TIMES_SHOWN)
    )


def groups(problem: Problem, rows: Rows) -> np.ndarray:
    """Classes, or else sectors of the inputs' plane, which let the eye follow rows through the mapper."""
    if problem.source.class_names or problem.is_numeric or not is_planar(problem):
        return rows.labels
    turns = np.arctan2(rows.inputs[:, 0], rows.inputs[:, 1]) / (2 * np.pi) + 0.5
    return (SECTORS * turns).astype(np.intp) % SECTORS


def table_rows(problem: Problem, numbers: IntArray) -> IntArray | None:
    """What the pointer reads at each dot. Built-in data has no rows to name."""
    return numbers if problem.source.columns else None


def row_dots(
    problem: Problem, settings: NetworkSettings, shown: FloatArray, held: FloatArray, size: float = 1.0
) -> list[Mark]:
    """Training rows as dots and held-out rows as rings, at these positions."""
    names = short_names(problem.source.class_names) if settings.job.target != "none" else ()
    radius = size * float(np.clip(15 / max(len(shown), 1) ** 0.3, 1.8, 4))
    marks: list[Mark] = []
    for rows, xy, hollow in ((problem.held, held, True), (problem.shown, shown, False))[
        not settings.show_held :
    ]:
        members = groups(problem, rows)
        for group in np.unique(members):
            colour = INK if problem.is_numeric else CLASS_COLOURS[group]
            label = names[group] if names and not hollow else ""
            marks.append(
                Points(
                    xy[members == group],
                    radius,
                    hollow=hollow,
                    colour=colour,
                    opacity=0.85,
                    label=label,
                    glides=True,
                    rows=table_rows(problem, rows.numbers[members == group]),
                )
            )
    if settings.show_held and len(held):
        marks.append(Points(held[:0], hollow=True, label="held out"))
    return marks
