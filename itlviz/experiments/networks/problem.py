"""The rows as training, scoring and drawing need them, and what painting does to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from itlviz.experiments.networks.rows import LEAST_ROWS, Rows, Source
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.shared.edits import Add, Clear, Erase, PointEdit
from itlviz.experiments.shared.far_rows import with_far_rows
from itlviz.experiments.shared.sources import some_rows
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.linear import Affine, tamed, whitening
from itlviz.learning.readouts import with_every_class

MOST_SHOWN, LEAST_OF_A_CLASS = 800, 10
UNEQUAL = 4  # The commonest class against the rarest.


@dataclass(frozen=True)
class Problem:
    """`frame` takes the stage's inputs to the mapper's, and `features` are the training rows' after it.

    shown, held: the training and held-out rows that are drawn and scored.
    far: the numbers of those among them that were added for lying far out, and not drawn at random.
    painted_at: the step at which the rows last changed.
    """

    source: Source
    frame: Affine
    training: Rows
    features: FloatArray
    shown: Rows
    held: Rows
    far: IntArray
    painted_at: int = 0

    @classmethod
    def of(cls, source: Source, settings: NetworkSettings) -> "Problem":
        rows = replace(source.rows, inputs=tamed(source.rows.inputs), desired=tamed(source.rows.desired))
        training, held = rows.take(~rows.held), rows.take(rows.held)
        columns = rows.inputs.shape[1]
        frame = Affine(np.zeros(columns), np.eye(columns))
        # Otherwise an orthonormal projection could please its criterion by variance alone.
        if settings.task in ("pursuit", "features") and (white := whitening(training.inputs)).matrix.size:
            frame = white
        (shown, far_shown), (held, far_held) = _some(training, source), _some(held, source)
        return cls(
            source, frame, training, frame(training.inputs), shown, held, np.append(far_shown, far_held)
        )

    @property
    def is_ready(self) -> bool:
        return len(self.training) >= LEAST_ROWS

    @property
    def is_numeric(self) -> bool:
        return self.source.target is not None

    @cached_property
    def has_rare_class(self) -> bool:
        sizes = np.bincount(self.training.labels)
        return bool((UNEQUAL * sizes[sizes > 0] <= sizes.max(initial=0)).any())

    def signal(self, rows: Rows, settings: NetworkSettings) -> np.ndarray | None:
        """What the switch connects to the criterion."""
        if settings.switch == 3:
            return rows.desired if self.is_numeric else rows.labels
        return rows.inputs if settings.switch == 2 else None


def _some(rows: Rows, source: Source) -> tuple[Rows, IntArray]:
    """The rows to draw, and the numbers of the far ones that were added."""
    if len(rows) <= MOST_SHOWN or (source.series and rows.held[0]):
        return rows.take(slice(MOST_SHOWN)), rows.numbers[:0]
    # The read-out is fitted to these rows, and would never answer with a class that they lack.
    drawn = with_every_class(some_rows(len(rows), MOST_SHOWN), rows.labels, LEAST_OF_A_CLASS)
    every = with_far_rows(drawn, np.hstack([rows.inputs, rows.desired]))
    return rows.take(every), rows.numbers[np.setdiff1d(every, drawn)]


def painted(source: Source, edit: PointEdit, settings: NetworkSettings) -> Source:
    """On the stage, a point is two inputs with a class, or one input with its desired response."""
    rows = source.rows
    if not source.paintable:
        return source
    if isinstance(edit, Clear):
        rows = rows.take(slice(0))
    elif isinstance(edit, Erase):
        rows = rows.take(edit.spares(np.hstack([rows.inputs, rows.desired])[:, :2]))
    elif isinstance(edit, Add):
        points, count = np.array(edit.points), len(edit.points)
        numbers = rows.numbers.max(initial=0) + np.arange(1, count + 1)
        held = np.floor(numbers * settings.held_out) > np.floor((numbers - 1) * settings.held_out)
        labels = np.full(count, min(edit.ink, max(len(source.class_names) - 1, 0)))
        inputs, desired = (points[:, :1], points[:, 1:]) if source.target else (points, np.zeros((count, 1)))
        rows = rows.joined(Rows(inputs, labels, desired, np.full((count, 1), np.nan), held, numbers))
    return replace(source, rows=rows)
