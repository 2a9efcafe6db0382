"""The loop over a data set, with mini-batches, schedules and restarts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from itlviz.criteria import Estimate
from itlviz.kernels import FloatArray
from itlviz.learning.decay import Decay
from itlviz.learning.loop import Diverged, Learner, Mapper, Optimiser, Reading
from itlviz.learning.objectives import Objective
from itlviz.learning.optimisers import Adam
from itlviz.limits import MAX_EXACT_BATCH, MAX_FAST_DIMENSIONS, MAX_WEIGHT


@dataclass(frozen=True)
class Schedule:
    """A geometric fall from `start` to `end` over `steps` from the step `first`, and `end` from then on."""

    start: float
    end: float
    steps: int
    first: int = 0

    def at(self, step: int) -> float:
        return self.end * (self.start / self.end) ** max(0.0, 1 - (step - self.first) / self.steps)


def value_at(setting: float | Schedule, step: int) -> float:
    return setting.at(step) if isinstance(setting, Schedule) else setting


def affordable_batch(dimensions: int, wanted: int | None = None) -> int | None:
    """The batch for a criterion in this many joint dimensions. Past the mesh's reach, pairs cost N²."""
    return wanted if dimensions <= MAX_FAST_DIMENSIONS else min(wanted or MAX_EXACT_BATCH, MAX_EXACT_BATCH)


@dataclass(frozen=True)
class Progress:
    """A training after `step` steps. The reading is of that step's batch."""

    step: int
    reading: Reading[Estimate]
    memory: Any = None

    @property
    def weights(self) -> FloatArray:
        return self.reading.weights


@dataclass(frozen=True, kw_only=True)
class Training:
    """What to learn and how. A batch depends only on the seed and the step, so any progress can resume.

    signal: what the objective compares the outputs with, a row for each input.
    optimiser: makes the optimiser for a rate.
    decay: needs a `signal`, of labels or of desired responses.
    """

    mapper: Mapper
    inputs: FloatArray
    objective: Objective
    maximise: bool
    signal: np.ndarray | None = None
    sigma: float | Schedule = 1.0
    optimiser: Callable[[float], Optimiser] = Adam
    rate: float | Schedule = 0.02
    batch: int | None = None
    decay: Decay | None = None
    seed: int = 0

    def read(self, weights: FloatArray, step: int = 0, memory: Any = None) -> Progress:
        learner, inputs = self._at(step)
        with np.errstate(over="ignore", invalid="ignore"):
            return Progress(step, learner.read(weights, inputs), memory)

    def advance(self, progress: Progress, steps: int = 1) -> Progress:
        reading, memory = progress.reading, progress.memory
        with np.errstate(over="ignore", invalid="ignore"):
            for step in range(progress.step + 1, progress.step + steps + 1):
                learner, inputs = self._at(step)
                reading, memory = learner.step(reading, memory, inputs)
                if np.abs(reading.weights).max() > MAX_WEIGHT:
                    raise Diverged(f"a weight grew past {MAX_WEIGHT:,.0f}")
        return Progress(progress.step + steps, reading, memory)

    def run(self, weights: FloatArray, steps: int) -> Progress:
        return self.advance(self.read(weights), steps)

    def race(self, starts: Iterable[FloatArray], rounds: Sequence[tuple[int, int]]) -> dict[int, Progress]:
        """Restarts by successive halving. Each round is `(steps, survivors)`.

        Returns the last survivors by their place among the starts, best first. One that diverges drops out.
        """
        field = {}
        for place, weights in enumerate(starts):
            with suppress(Diverged):
                field[place] = self.read(weights)
        for steps, survivors in rounds:
            moved = {}
            for place, progress in field.items():
                with suppress(Diverged):
                    moved[place] = self.advance(progress, steps)
            values = {place: progress.reading.estimate.value for place, progress in moved.items()}
            ranked = sorted(values, key=values.__getitem__, reverse=self.maximise)
            field = {place: moved[place] for place in ranked[:survivors]}
        if not field:
            raise Diverged("every start diverged")
        return field

    def best(self, starts: Iterable[FloatArray], rounds: Sequence[tuple[int, int]]) -> FloatArray:
        """The weights that the winner of a race ends on."""
        return next(iter(self.race(starts, rounds).values())).weights

    def _at(self, step: int) -> tuple[Learner[Estimate], FloatArray]:
        inputs, signal, sigma = self.inputs, self.signal, value_at(self.sigma, step)
        if self.batch is not None and self.batch < len(inputs):
            rows = np.random.default_rng((self.seed, step)).choice(len(inputs), self.batch, replace=False)
            inputs, signal = inputs.take(rows, axis=0), None if signal is None else signal.take(rows, axis=0)

        def criterion(outputs: FloatArray) -> Estimate:
            return self.objective(outputs, signal, sigma)

        optimiser = self.optimiser(value_at(self.rate, step))
        restraint = None if self.decay is None or signal is None else partial(self.decay.pull, signal)
        return Learner(self.mapper, criterion, optimiser, self.maximise, restraint), inputs
