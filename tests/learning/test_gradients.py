"""Every pull on the weights, against finite differences of the criterion."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

from itlviz.experiments.networks.criteria import CRITERIA
from itlviz.learning.mappers import ACTIVATIONS, Layer, Network, OneLayer, Projection, Unsaturated, Whitened
from itlviz.learning.objectives import cross_entropy, squared_error
from itlviz.learning.training import Training

DEEP = Network(3, (Layer(4, "tanh"), Layer(3, "sigmoid"), Layer(4, "relu"), Layer(2, "linear")))
MAPPERS = {
    "linear": Network.linear(3, 2),
    "bounded": Network(3, (Layer(2),)),
    "deep": DEEP,
    "projection": Projection(3, 2),
    "whitened": Whitened(Network(3, (Layer(4), Layer(2, "linear")))),
}
OBJECTIVES = {**{name: each.objective for name, each in CRITERIA.items()}, "mse": squared_error}


def slopes(training, weights, step=1e-6):
    def value(moved):
        return training.read(training.mapper.constrain(moved)).reading.estimate.value

    return np.array(
        [value(weights + nudge) - value(weights - nudge) for nudge in step * np.eye(len(weights))]
    ) / (2 * step)


def assert_pull_is_the_gradient(training, weights):
    pull, expected = training.read(weights).reading.pull, slopes(training, weights)
    np.testing.assert_allclose(
        pull if training.maximise else -pull, expected, atol=1e-5 * np.abs(expected).max() + 1e-8
    )


@pytest.mark.parametrize("mapper", MAPPERS.values(), ids=MAPPERS)
@pytest.mark.parametrize("name", [*OBJECTIVES, "qmi-ed with labels", "qmi-cs with labels"])
def test_every_criterion_through_every_mapper(mapper, name):
    rng = np.random.default_rng(0)
    inputs, signal = rng.normal(size=(25, 3)), rng.normal(size=(25, 2))
    signal = np.arange(25) % 3 if "labels" in name else signal
    objective = OBJECTIVES[name.split()[0]]
    training = Training(
        mapper=mapper, inputs=inputs, signal=signal, objective=objective, sigma=0.5, maximise="qmi" in name
    )
    weights = getattr(mapper, "mapper", mapper).initial(rng)
    assert np.abs(training.read(weights).reading.pull).max() > 1e-5
    assert_pull_is_the_gradient(training, weights)


@pytest.mark.parametrize("index", range(4))
def test_one_layer_gets_its_own_gradient_and_the_others_none(index):
    rng = np.random.default_rng(1)
    training = Training(
        mapper=OneLayer(DEEP, index),
        inputs=rng.normal(size=(20, 3)),
        signal=np.arange(20) % 2,
        objective=OBJECTIVES["qmi-cs"],
        maximise=True,
    )
    weights = DEEP.initial(rng)
    pulls, expected = (
        list(DEEP.blocks(training.read(weights).reading.pull)),
        list(DEEP.blocks(slopes(training, weights))),
    )
    np.testing.assert_allclose(pulls[index], expected[index], atol=1e-8)
    assert [block.any() for block in pulls] == [each == index for each in range(4)]


@pytest.mark.parametrize("balanced", [False, True])
def test_cross_entropy_is_scikit_learns_log_loss(balanced):
    rng, network, labels = np.random.default_rng(3), Network.linear(2, 3), np.arange(30) % 5 % 3
    inputs, weights = rng.normal(size=(30, 2)), network.initial(rng)
    training = Training(
        mapper=network, inputs=inputs, signal=labels, objective=cross_entropy(balanced), maximise=False
    )
    reading, rows = (
        training.read(weights).reading,
        compute_sample_weight("balanced" if balanced else None, labels),
    )
    assert reading.estimate.value == pytest.approx(
        log_loss(labels, softmax(reading.outputs, axis=1), sample_weight=rows)
    )
    assert_pull_is_the_gradient(training, weights)


def test_an_unsaturated_network_adds_the_gradient_of_its_penalty():
    rng, network = np.random.default_rng(4), Network(3, (Layer(4), Layer(2)))
    inputs, desired, weights = rng.normal(size=(20, 3)), rng.normal(size=(20, 2)), network.initial(rng)

    def pull(mapper, signal):
        training = Training(
            mapper=mapper, inputs=inputs, signal=signal, objective=squared_error, maximise=False
        )
        return training.read(weights).reading.pull

    squared_nets = pull(Network(3, (Layer(4), Layer(2, "linear"))), 0 * desired)
    np.testing.assert_allclose(
        pull(Unsaturated(network, 0.3), desired), pull(network, desired) + 0.15 * squared_nets
    )


def test_the_mesh_and_a_batch_keep_the_gradient():
    rng, network = np.random.default_rng(2), Network(2, (Layer(3), Layer(2)))
    training = Training(
        mapper=network,
        inputs=rng.normal(size=(9000, 2)),
        objective=OBJECTIVES["renyi"],
        sigma=0.3,
        maximise=True,
        batch=4000,
    )
    weights = network.initial(rng)
    np.testing.assert_allclose(
        training.read(weights).reading.pull, slopes(training, weights, 1e-4), atol=1e-4
    )


@settings(max_examples=25)
@given(
    st.lists(st.builds(Layer, st.integers(1, 4), st.sampled_from(list(ACTIVATIONS))), min_size=1, max_size=4),
    st.integers(1, 4),
    st.integers(0, 1000),
)
def test_any_network(layers, columns, seed):
    rng, network = np.random.default_rng(seed), Network(columns, tuple(layers))
    inputs, desired = rng.normal(size=(12, columns)), rng.normal(size=(12, layers[-1].width))
    training = Training(
        mapper=network, inputs=inputs, signal=desired, objective=OBJECTIVES["mee"], maximise=False
    )
    assert_pull_is_the_gradient(training, network.initial(rng))


def test_many_rows_pull_as_the_sum_of_a_few_at_a_time():
    rng = np.random.default_rng(0)
    network = Network(3, (Layer(64), Layer(2)))
    weights, inputs, forces = network.initial(rng), rng.normal(size=(5000, 3)), rng.normal(size=(5000, 2))
    outputs, backward = network.forward(weights, inputs)
    passes = [network.forward(weights, some) for some in np.split(inputs, 10)]
    np.testing.assert_allclose(outputs, np.vstack([each for each, _ in passes]), atol=1e-12)
    pulls = [back(some) for (_, back), some in zip(passes, np.split(forces, 10), strict=True)]
    np.testing.assert_allclose(backward(forces), sum(pulls), atol=1e-9)
