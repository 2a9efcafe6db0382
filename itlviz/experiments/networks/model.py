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
from itlviz.learning.mappers import Layer, Network, OneLayer, Projection, Unsaturated, Whitened
from itlviz.learning.objectives import cross_entropy, squared_error
from itlviz.learning.optimisers import OPTIMISERS
from itlviz.learning.training import Schedule, Training, affordable_batch, value_at

MSE, CROSS_ENTROPY = "MSE", "Cross-entropy"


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
    def twin(self) -> str:
        """The ordinary criterion that trains the same network beside ours, if there is one."""
        if self.settings.job.target == "labels" and self.settings.mapper != "projection":
            return CROSS_ENTROPY
        return MSE if self.settings.job.target == "desired" else ""

    @property
    def twin_network(self) -> Network | Projection:
        """Cross-entropy needs an output for each class."""
        network = self.network
        if self.twin != CROSS_ENTROPY:
            return network
        classes = Layer(len(self.problem.source.class_names), "linear")
        return Network(network.inputs, (*network.layers[:-1], classes))

    def layer_at(self, step: int) -> int:
        """The layer whose outputs feel the forces. Layer by layer, each has an equal share of the steps."""
        last = len(self.network.layers) - 1
        return (
            min(step * (last + 1) // self.settings.steps, last) if self.settings.task == "layerwise" else last
        )

    def sigma_at(self, step: int) -> float:
        return value_at(self.training(step).sigma, step)

    def final_sigma(self, step: int) -> float:
        """Where annealing ends. Layer by layer, it grows with the root of the width, as distances do."""
        width = self.network.layers[self.layer_at(step)].width if self.settings.task == "layerwise" else 1
        return self.settings.sigma * width**0.5

    def training(self, step: int) -> Training:
        settings, network, index = self.settings, self.network, self.layer_at(step)
        criterion, width = CRITERIA[settings.criterion], network.layers[index].width
        signal = self.problem.signal(self.problem.training, settings)
        mapper: Mapper = Whitened(network) if self.whitens else network
        sigma = self.final_sigma(step)
        if settings.task == "layerwise" and isinstance(network, Network):
            mapper = OneLayer(network, index)
        # Newly painted classes must be gathered by a wide kernel too.
        widest_at = self.problem.painted_at if settings.task == "classify" else 0
        if self._restrains and isinstance(network, Network):
            mapper = Unsaturated(network, settings.restraint)
        joint = width
        if settings.criterion.startswith("qmi") and signal is not None and signal.ndim == 2:
            joint += signal.shape[1]
        return Training(
            mapper=mapper,
            inputs=self.problem.features,
            signal=signal,
            objective=(self._balances and criterion.balanced) or criterion.objective,
            maximise=criterion.maximise,
            sigma=Schedule(sigma * settings.anneal, sigma, settings.steps // 2, widest_at),
            optimiser=OPTIMISERS[settings.optimiser],
            rate=settings.rate * self._pace(sigma, joint),
            batch=affordable_batch(joint, self._batch),
            decay=self._decay(network),
            seed=settings.seed,
        )

    def twin_training(self) -> Training:
        """The same in all but the criterion."""
        return replace(
            self.training(0),
            mapper=(network := self.twin_network),
            objective=squared_error if self.twin == MSE else cross_entropy(self._balances),
            maximise=False,
            rate=self.settings.rate,
            batch=self._batch,
            decay=self._decay(network),
        )

    def on(self, rows: Rows, step: int) -> Training:
        """The training of `step`, but over all of these rows."""
        inputs, signal = self.problem.frame(rows.inputs), self.problem.signal(rows, self.settings)
        return replace(self.training(step), inputs=inputs, signal=signal, batch=None)

    def responses(self, weights: FloatArray, inputs: FloatArray) -> list[FloatArray]:
        return self.network.responses(weights, self.problem.frame(inputs))

    def outputs(self, weights: FloatArray, inputs: FloatArray) -> FloatArray:
        return self.responses(weights, inputs)[-1].T

    def twin_outputs(self, weights: FloatArray, inputs: FloatArray) -> FloatArray:
        return self.twin_network.responses(weights, self.problem.frame(inputs))[-1].T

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
    def _restrains(self) -> bool:
        settings = self.settings
        return settings.task == "classify" and settings.criterion == "qmi-cs" and settings.restraint > 0

    @property
    def _balances(self) -> bool:
        """Of unequal classes, QMI would sooner scatter the largest than part the others."""
        has_classes = self.settings.switch == 3 and not self.problem.is_numeric
        return has_classes and (
            self.settings.data == "table" or self._restrains or self.problem.has_rare_class
        )

    def _decay(self, network: Network | Projection) -> Decay | None:
        settings, rows = self.settings, self.problem.training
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
