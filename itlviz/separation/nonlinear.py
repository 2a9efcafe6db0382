"""Undoing a post-nonlinear mixture, x = f(A s), with a small network that minimises QMI.

A network that may bend the plane freely can make any two signals independent without separating them.
This one mirrors the mixture: it bends each channel alone, then unmixes linearly (Taleb and Jutten's
structure), and it starts as the linear result.
"""

from dataclasses import dataclass

import numpy as np

from itlviz.criteria import quadratic_mi
from itlviz.kernels import FloatArray
from itlviz.learning.linear import unit_rows
from itlviz.learning.loop import Backward
from itlviz.learning.mappers import Layer, Network, Whitened
from itlviz.learning.objectives import of_outputs
from itlviz.learning.training import Schedule, Training
from itlviz.limits import InputError
from itlviz.progress import Progress, chunks, part, stage
from itlviz.separation.cells import MIN_SAMPLES, Cells
from itlviz.separation.dependence import Dependence, judged, measure_dependence
from itlviz.separation.excerpts import spread, thin
from itlviz.separation.pipeline import separate
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.results import Separation, set_level

_UNITS, _SLOPE = 8, 4.0
_BEND = Network(1, (Layer(_UNITS), Layer(1, "linear")))
_UNMIX = Network.linear(2, 2)
_SLACK = 0.06  # In nats. A sound that is digitally silent at times favours the start.
_LEVELS = np.linspace(-1, 1, 801)
_SIGMA = 0.4  # With much less, the network lowers QMI by squeezing the quiet samples into a spike.
_STEPS, _STEPS_PER_POINT, _BATCH = 500, 10, 4000


@dataclass(frozen=True, eq=False)
class NonlinearSeparation:
    linear: Separation
    """The best linear result, to compare with."""
    sources: Samples
    after: Dependence
    curve: FloatArray
    """CS-QMI of the outputs, every ten steps from the start to the step that is kept."""
    levels: FloatArray
    bends: FloatArray
    """What the network makes of `levels`, from -1 to 1 of a channel's peak: one column per channel."""


class ChannelNetwork:
    """y = W (x + g(x)) for two channels within ±1, where g is a one-input network for each."""

    def initial(self, unmixing: FloatArray) -> FloatArray:
        """No bend yet, and hidden units that each answer to their own part of the range."""
        hidden = _SLOPE * np.column_stack([np.ones(_UNITS), np.linspace(-1.1, 1.1, _UNITS)])
        bend = np.concatenate([hidden.ravel(), np.zeros(_UNITS + 1)])
        return np.concatenate([bend, bend, np.column_stack([unmixing, np.zeros(2)]).ravel()])

    def bend(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        passes = [_BEND.forward(own, inputs[:, [k]]) for k, own in enumerate(weights[:-6].reshape(2, -1))]

        def backward(forces: FloatArray) -> FloatArray:
            return np.concatenate([into(forces[:, [k]]) for k, (_, into) in enumerate(passes)])

        return inputs + np.hstack([change for change, _ in passes]), backward

    def bends(self, weights: FloatArray) -> FloatArray:
        """What each channel's bend makes of levels from -1 to 1, in columns."""
        return self.bend(weights, np.column_stack([_LEVELS, _LEVELS]))[0]

    def matrix(self, weights: FloatArray) -> FloatArray:
        return next(_UNMIX.blocks(weights[-6:]))[:, :-1]

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        bent, into_bends = self.bend(weights, inputs)
        outputs, into_linear = _UNMIX.forward(weights[-6:], bent)
        matrix = self.matrix(weights)
        return outputs, lambda forces: np.concatenate([into_bends(forces @ matrix), into_linear(forces)])

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights


def separate_nonlinear(
    recording: Recording, *, seed: int = 0, progress: Progress | None = None
) -> NonlinearSeparation:
    """Separate two channels linearly, then let the network improve on that if it can."""
    tick = stage(progress, "Unmixing linearly", 0, 0.2)
    linear = separate(
        recording, sources=2, mixing="instant", seed=seed, progress=lambda fraction, _: tick(fraction)
    )
    unmixing = linear.learning.unmixing
    if unmixing is None or unmixing.shape != (2, 2):
        raise InputError(f"The nonlinear unmixer takes two channels, not {recording.channels}.", "sounds")
    tick = stage(progress, "Training the network", 0.2, 0.8)
    peaks = np.array([np.abs(channel).max() for channel in recording.samples.T], dtype=np.float64)
    inputs = thin(recording.samples.T, 2**18).T / peaks
    shown = thin(inputs.T, _BATCH).T
    network = ChannelNetwork()
    mapper, rate = Whitened(network), Schedule(0.01, 0.001, _STEPS)
    training = Training(
        mapper=mapper, inputs=inputs, objective=of_outputs(quadratic_mi), maximise=False,
        sigma=_SIGMA, rate=rate, batch=_BATCH, seed=seed,
    )  # fmt: skip
    state = training.read(network.initial(unit_rows(unmixing * peaks)))
    visited = [state.weights]
    while state.step < _STEPS:
        tick(state.step / _STEPS)
        state = training.advance(state, _STEPS_PER_POINT)
        visited.append(state.weights)

    tick = stage(progress, "Checking the result", 0.8, 1)
    visited = _before_harm(network, visited, spread(recording.samples.T, 2**17, 2**12) / peaks[:, None])
    weights = visited[-1]
    curve = np.array([quadratic_mi(mapper.forward(each, shown)[0], _SIGMA).value for each in visited])
    centre, matrix = mapper.frame(network.forward(weights, inputs)[0])
    sources = np.empty_like(linear.sources)
    for rows in chunks(len(sources), part(tick, 0, 0.7)):
        sources[rows] = (network.forward(weights, recording.samples[rows] / peaks)[0] - centre) @ matrix
    set_level(sources.T, recording.is_sound)
    after = measure_dependence(judged(sources), recording.rate, part(tick, 0.7, 1))
    bends = network.bends(weights)
    tick(1)
    return NonlinearSeparation(
        linear, sources, after, curve, _LEVELS[::8], (bends - bends[len(bends) // 2])[::8]
    )


def _before_harm(network: ChannelNetwork, visited: list[FloatArray], channels: Samples) -> list[FloatArray]:
    """The weights up to the last that a second measure finds no worse than the start.

    QMI also falls when the network hides that two sounds take turns, which spoils them. The cells' mutual
    information allows for pauses.
    """
    if channels.shape[1] < MIN_SAMPLES:
        return visited
    allowed, kept = _cell_information(network, visited[0], channels) + _SLACK, list(visited)
    while len(kept) > 1 and _cell_information(network, kept[-1], channels) > allowed:
        kept.pop()
    return kept


def _cell_information(network: ChannelNetwork, weights: FloatArray, channels: Samples) -> float:
    """The white outputs' entropies, less the log of how much the network stretches the samples."""
    bent, stretch = np.empty_like(channels), 0.0
    for channel, bend, out in zip(channels, network.bends(weights).T, bent, strict=True):
        slopes = np.gradient(bend, _LEVELS)
        if slopes.min() <= 0:
            return np.inf
        out[:] = np.interp(channel, _LEVELS, bend)
        stretch += np.interp(channel, _LEVELS, np.log(slopes)).mean()
    outputs = network.matrix(weights) @ bent
    centre, matrix = Whitened.frame(outputs.T)
    cells = Cells(matrix.T @ (outputs - centre[:, None]))
    return (
        cells.cost(np.eye(2), floor=1e-4) - stretch - np.linalg.slogdet(matrix.T @ network.matrix(weights))[1]
    )
