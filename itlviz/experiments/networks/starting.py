"""Where a run's weights begin. Starts are compared in short trials, which are then thrown away."""

from dataclasses import replace

import numpy as np

from itlviz.criteria import shannon_entropy
from itlviz.experiments.networks.model import CROSS_ENTROPY, Model
from itlviz.kernels import FloatArray
from itlviz.learning.linear import pca
from itlviz.learning.loop import Diverged
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import squared_error
from itlviz.learning.restarts import furthest_good_start
from itlviz.learning.starts import class_directions, subsets, unusual_directions
from itlviz.learning.training import Training, value_at
from itlviz.limits import InputError

TRIAL_STEPS, TRIAL_BATCH = 40, 400
GUESS_ROWS = 2_000
# How far a guess is turned at random, so that the forces still have work to show.
GUESS_BLUR = 0.7
# A trial that ends within this share of the best criterion is as good.
AS_GOOD = 0.005


def first_weights(model: Model) -> FloatArray:
    starts, network, task = _random_weights(model, 0), model.network, model.settings.task
    if not model.problem.is_ready:
        return starts[0]
    if task == "nonlinear-pca":
        starts = [_like_pca(model, weights) for weights in starts]
    elif isinstance(network, Projection) and task in ("pursuit", "features"):
        for place, guess in enumerate(_guessed_views(model, network, len(starts) // 2)):
            starts[place] = network.constrain(guess + GUESS_BLUR * starts[place])
        if task == "pursuit" and len(starts) > 1:
            return _furthest_good_view(model, starts)
    return _most_promising(model, starts, 0)


def twin_weights(model: Model, weights: FloatArray) -> FloatArray:
    """The same weights. An output layer for cross-entropy has another shape, and starts from zero."""
    if model.twin != CROSS_ENTROPY:
        return weights
    *hidden, last = model.network.blocks(weights)
    classes = model.twin_network.layers[-1].width
    return np.concatenate([*(block.ravel() for block in hidden), np.zeros(classes * last.shape[1])])


def next_layer(model: Model, weights: FloatArray, step: int) -> FloatArray:
    """The weights with a start for the layer whose turn begins at `step`."""
    trained = sum(block.size for block in list(model.network.blocks(weights))[: model.layer_at(step)])
    others = [np.concatenate([weights[:trained], each[trained:]]) for each in _random_weights(model, step)]
    return _most_promising(model, [weights, *others[1:]], step)


def _random_weights(model: Model, step: int) -> list[FloatArray]:
    rng = np.random.default_rng((model.settings.seed, 1, step))
    return [model.network.initial(rng) for _ in range(model.settings.starts)]


def _trial(model: Model, step: int) -> Training:
    training = model.training(step)
    batch = min(training.batch or TRIAL_BATCH, TRIAL_BATCH)
    return replace(training, rate=2 * value_at(training.rate, step), batch=batch)


def _most_promising(model: Model, starts: list[FloatArray], step: int) -> FloatArray:
    if len(starts) == 1:
        return starts[0]
    rounds = [(TRIAL_STEPS, len(starts) // 2), (TRIAL_STEPS, 1)]
    try:
        return starts[next(iter(_trial(model, step).race(starts, rounds)))]
    except (Diverged, InputError):  # The run itself will show how.
        return starts[0]


def _furthest_good_view(model: Model, starts: list[FloatArray]) -> FloatArray:
    """The most promising view would already show the structure that the run is there to find.

    A far start lies near a watershed, so the trial keeps to the run's own rate and takes the same path.
    """
    trial = replace(_trial(model, 0), rate=model.training(0).rate)
    tolerance = AS_GOOD * abs(trial.read(starts[0]).reading.estimate.value)
    return furthest_good_start(trial, starts, 3 * TRIAL_STEPS, tolerance)


def _guessed_views(model: Model, projection: Projection, most: int) -> list[FloatArray]:
    """Among many inputs a random view is almost never near the best, but the data's moments point to it."""
    if not most:
        return []
    some = slice(None, None, 1 + len(model.problem.features) // GUESS_ROWS)
    white = model.problem.features[some]
    if model.settings.task == "features":
        bases = class_directions(white, model.problem.training.labels[some])
    else:
        unusual = unusual_directions(white, 16, np.random.default_rng(model.settings.seed))
        bases = [unusual[np.argsort([shannon_entropy(white @ row, 0.25).value for row in unusual])]]
    count = projection.outputs
    views = [projection.constrain(rows) for basis in bases for rows in subsets(basis[: count + 4], count)]
    return [views[place] for place in _trial(model, 0).race(views, [(0, most)])] if views else []


def _like_pca(model: Model, weights: FloatArray) -> FloatArray:
    count, features = model.network.layers[-1].width, model.problem.features
    components = pca(features, count)(features)
    desired = np.zeros((len(features), count))
    desired[:, : components.shape[1]] = np.tanh(0.3 * components / (components.std(axis=0) + 1e-9))
    imitation = Training(
        mapper=model.network,
        inputs=features,
        signal=desired,
        objective=squared_error,
        maximise=False,
        batch=TRIAL_BATCH,
    )
    return imitation.run(0.3 * weights, 100).weights
