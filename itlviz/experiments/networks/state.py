"""A network's run at one step, and how it moves on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from itlviz.criteria import Estimate
from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.problem import Problem
from itlviz.experiments.networks.rows import LEAST_ROWS
from itlviz.experiments.networks.scoring import Result, baselines, linear_result, network_result, twin_result
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.networks.starting import first_weights, next_layer, twin_weights
from itlviz.kernels import FloatArray
from itlviz.learning.loop import Diverged, Reading
from itlviz.learning.particles import lengths
from itlviz.learning.training import Progress, Training, value_at
from itlviz.limits import InputError


@dataclass(frozen=True)
class Assessment:
    """The criterion on the shown and held-out rows, and the network's answers there.

    twins: the twin's answers by its name, if there is one.
    final_value: the criterion on the shown rows at the σ that annealing ends on.
    """

    reading: Reading[Estimate]
    held_value: float
    result: Result
    twins: Mapping[str, Result]
    final_value: float


@dataclass(frozen=True)
class State:
    """`twin` is the same network under mean squared error or cross-entropy.

    edited: the step of the last edit, from which the steps to train are counted.
    assessment: None where the criterion is undefined, which `trouble` explains.
    strong_force: a typical force, fading slowly, which sets the length of the arrows.
    """

    problem: Problem
    weights: FloatArray
    twin_weights: FloatArray
    baselines: Mapping[str, Result] = field(default_factory=dict)
    linear: Result | None = None
    step: int = 0
    edited: int = 0
    progress: Progress | None = None
    twin: Progress | None = None
    assessment: Assessment | None = None
    trouble: str = ""
    strong_force: float = 0.0

    @property
    def rivals(self) -> dict[str, Result]:
        return {**self.baselines, **(self.assessment.twins if self.assessment else {})}


def first_state(problem: Problem, settings: NetworkSettings) -> State:
    weights = first_weights(model := Model(problem, settings))
    return reread(State(problem, weights, twin_weights(model, weights)), settings)


def reread(state: State, settings: NetworkSettings) -> State:
    """The state after its data or settings changed. The weights stay, and the optimisers start afresh."""
    model = Model(state.problem, settings)
    blank = replace(
        state,
        baselines=baselines(model),
        linear=linear_result(model),
        edited=state.step,
        progress=None,
        twin=None,
        assessment=None,
        trouble="",
        strong_force=0.0,
    )
    if not state.problem.is_ready:
        return replace(blank, trouble="Click or brush on the inputs to add points.")
    try:
        progress = model.training(state.step).read(state.weights, state.step)
        twin = model.twin_training().read(state.twin_weights, state.step) if model.twin else None
        read = _assessed(replace(blank, progress=progress, twin=twin), model)
    except (Diverged, InputError) as error:
        return replace(blank, trouble=f"Cannot train from here: {error}. Try another seed or other layers.")
    if settings.switch == 3 and not state.problem.is_numeric and not np.ptp(state.problem.training.labels):
        return replace(read, trouble="There is only one class to learn from. Add points of another.")
    return read


def advanced(state: State, settings: NetworkSettings) -> State:
    if state.trouble or state.progress is None:
        return state
    model, step = Model(state.problem, settings), state.step + 1
    try:
        progress = _advance(model.training(state.step), state.progress, "the network")
        if model.layer_at(step) != model.layer_at(state.step):
            state = replace(state, strong_force=0.0)
            progress = model.training(step).read(next_layer(model, progress.weights, step), step)
        moved = replace(state, step=step, weights=progress.weights, progress=progress)
        if state.twin:
            twin = _advance(model.twin_training(), state.twin, f"the {model.twin} network")
            moved = replace(moved, twin=twin, twin_weights=twin.weights)
        return _assessed(moved, model)
    except (Diverged, InputError) as error:
        return replace(
            state, trouble=f"Paused at the last finite step: {error}. Lower the learning rate and reset."
        )


def _advance(training: Training, progress: Progress, name: str) -> Progress:
    try:
        return training.advance(progress)
    except (Diverged, InputError) as error:
        raise Diverged(f"in {name}, {str(error).rstrip('.')}") from None


def _assessed(state: State, model: Model) -> State:
    assert state.progress is not None
    problem, reading = state.problem, state.progress.reading
    if not len(reading.outputs) == len(problem.shown) == len(problem.training):
        reading = model.on(problem.shown, state.step).read(state.weights, state.step).reading
    held_value = np.nan
    if len(problem.held) >= LEAST_ROWS:
        held_value = model.on(problem.held, state.step).read(state.weights, state.step).reading.estimate.value
    twins = {model.twin: twin_result(model, state.twin_weights)} if state.twin else {}
    final_value, training = reading.estimate.value, model.training(state.step)
    if (final := model.final_sigma(state.step)) != value_at(training.sigma, state.step):
        signal = problem.signal(problem.shown, model.settings)
        final_value = training.objective(reading.outputs, signal, final).value
    assessment = Assessment(reading, held_value, network_result(model, state.weights), twins, final_value)
    force = float(np.quantile(lengths(reading.forces[:, :2]), 0.9))
    return replace(state, assessment=assessment, strong_force=max(force, 0.995 * state.strong_force))
