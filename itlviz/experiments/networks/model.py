"""From settings to the loop: the mapper and its training."""

from dataclasses import dataclass, replace

from itlviz.experiments.networks.criteria import CRITERIA
from itlviz.experiments.networks.problem import Problem
from itlviz.experiments.networks.rows import Rows
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.shared.settings import Layers
from itlviz.kernels import FloatArray
from itlviz.learning.decay import Decay
from itlviz.learning.linear import Affine
from itlviz.learning.loop import Mapper
from itlviz.learning.mappers import Layer, Network, OneLayer, Projection, Whitened
from itlviz.learning.objectives import squared_error
from itlviz.learning.optimisers import OPTIMISERS
from itlviz.learning.training import Schedule, Training, affordable_batch, value_at


@dataclass(frozen=True)
class Model:
    problem: Problem
    settings: NetworkSettings

    @property
    def network(self) -> Network | Projection:
        settings, inputs = self.settings, self.problem.features.shape[1]
        outputs = 1 if settings.job.target in ("desired", "either") else settings.outputs
        if settings.mapper == "projection" or settings.task == "pursuit":
            outputs = min(outputs, inputs)
        if settings.mapper == "projection":
            return Projection(inputs, outputs)
        hidden = Layers.read(settings.layers) if settings.mapper == "mlp" else ()
        # Entropy and QMI grow without limit unless the outputs are bounded or whitened.
        bounded = settings.job.target != "desired" and settings.task != "pursuit"
        return Network(inputs, (*hidden, Layer(outputs, "tanh" if bounded else "linear")))

    @property
    def on_errors(self) -> bool:
        return self.settings.criterion.startswith("mee")

    @property
    def whitens(self) -> bool:
        return isinstance(self.network, Network) and not (self.is_bounded or self.on_errors)

    @property
    def is_bounded(self) -> bool:
        return self.network.layers[-1].activation == "tanh"

    @property
    def method(self) -> str:
        """What to call the network beside its rivals."""
        return CRITERIA[self.settings.criterion].method

    @property
    def has_twin(self) -> bool:
        return self.settings.job.target == "desired"

    def layer_at(self, step: int) -> int:
        """The layer whose outputs feel the forces. Layer by layer, each has an equal share of the steps."""
        last = len(self.network.layers) - 1
        return (
            min(step * (last + 1) // self.settings.steps, last) if self.settings.task == "layerwise" else last
        )

    def sigma_at(self, step: int) -> float:
        return value_at(self.training(step).sigma, step)

    def training(self, step: int) -> Training:
        settings, network, index = self.settings, self.network, self.layer_at(step)
        criterion, width = CRITERIA[settings.criterion], network.layers[index].width
        signal = self.problem.signal(self.problem.training, settings)
        mapper: Mapper = Whitened(network) if self.whitens else network
        sigma = settings.sigma
        if settings.task == "layerwise" and isinstance(network, Network):
            # Distances grow with the root of the number of units, and the kernel keeps up.
            mapper, sigma = OneLayer(network, index), sigma * width**0.5
        joint = width
        if settings.criterion.startswith("qmi") and signal is not None and signal.ndim == 2:
            joint += signal.shape[1]
        return Training(
            mapper=mapper,
            inputs=self.problem.features,
            signal=signal,
            objective=(self._balances and criterion.balanced) or criterion.objective,
            maximise=criterion.maximise,
            sigma=Schedule(sigma * settings.anneal, sigma, settings.steps // 2),
            optimiser=OPTIMISERS[settings.optimiser],
            rate=settings.rate * self._pace(sigma, joint),
            batch=affordable_batch(joint, self._batch),
            decay=self._decay,
            seed=settings.seed,
        )

    def twin_training(self) -> Training:
        """The same in all but the criterion."""
        by_mse = replace(self.training(0), mapper=self.network, objective=squared_error, maximise=False)
        return replace(by_mse, rate=self.settings.rate, batch=self._batch)

    def on(self, rows: Rows, step: int) -> Training:
        """The training of `step`, but over all of these rows."""
        inputs, signal = self.problem.frame(rows.inputs), self.problem.signal(rows, self.settings)
        return replace(self.training(step), inputs=inputs, signal=signal, batch=None)

    def responses(self, weights: FloatArray, inputs: FloatArray) -> list[FloatArray]:
        return self.network.responses(weights, self.problem.frame(inputs))

    def outputs(self, weights: FloatArray, inputs: FloatArray) -> FloatArray:
        return self.responses(weights, inputs)[-1].T

    def whitening(self, weights: FloatArray) -> Affine:
        return Affine(*Whitened.frame(self.outputs(weights, self.problem.shown.inputs)))

    def _pace(self, sigma: float, dimensions: int) -> float:
        """Adam ignores a criterion's size. This lets one rate suit every criterion under the others too."""
        if self.settings.optimiser == "adam":
            return 1.0
        if self.on_errors:  # Near its minimum, the entropy is a squared error over σ².
            return min(4 * sigma**2, 1.0)
        return (
            2 * (1 + 2 * sigma) ** min(dimensions, 4)
            if CRITERIA[self.settings.criterion].in_densities
            else 1.0
        )

    @property
    def _balances(self) -> bool:
        """A preset's classes are equal by design, until more are painted."""
        has_classes = self.settings.switch == 3 and not self.problem.is_numeric
        return has_classes and (self.settings.data == "table" or self.problem.has_rare_class)

    @property
    def _decay(self) -> Decay | None:
        network, settings, rows = self.network, self.settings, self.problem.training
        if not (settings.decay and settings.mapper == "mlp" and isinstance(network, Network) and len(rows)):
            return None
        if self.on_errors:
            return Decay.for_errors(network, len(rows), settings.decay)
        if settings.criterion == "qmi-cs" and settings.task == "classify":
            return Decay.for_classes(network, rows.labels, settings.decay)
        return None

    @property
    def _batch(self) -> int | None:
        return None if isinstance(self.settings.batch, str) else self.settings.batch
