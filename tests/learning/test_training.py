from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from itlviz.learning.linear import lda, pca, whitening
from itlviz.learning.loop import Diverged
from itlviz.learning.mappers import Network, Projection, Whitened
from itlviz.learning.objectives import qmi_with_labels, squared_error
from itlviz.learning.optimisers import OPTIMISERS, Descent
from itlviz.learning.readouts import class_shares, error_centre, error_spread
from itlviz.learning.training import Schedule, Training, affordable_batch

INPUTS = np.random.default_rng(0).normal(size=(200, 3))
LINE = Training(
    mapper=Network.linear(3, 1),
    inputs=INPUTS,
    signal=INPUTS @ [[1.0], [-2], [0.5]] + 3,
    objective=squared_error,
    maximise=False,
)


@pytest.mark.parametrize("batch", [None, 16])
@pytest.mark.parametrize("optimiser", OPTIMISERS.values(), ids=OPTIMISERS)
def test_each_optimiser_reaches_the_minimum(optimiser, batch):
    training = replace(LINE, optimiser=optimiser, rate=Schedule(0.1, 0.01, 400), batch=batch)
    np.testing.assert_allclose(training.run(np.zeros(4), 400).weights, [1, -2, 0.5, 3], atol=1e-3)


def test_batches_depend_only_on_seed_and_step():
    training = replace(LINE, batch=10)
    whole = training.run(np.zeros(4), 30)
    assert len(whole.reading.outputs) == 10
    np.testing.assert_array_equal(training.advance(training.run(np.zeros(4), 11), 19).weights, whole.weights)
    assert (replace(training, seed=1).run(np.zeros(4), 30).weights != whole.weights).all()


def test_batches_are_imposed_only_beyond_three_dimensions():
    assert [affordable_batch(*each) for each in [(3,), (4,), (4, 64), (4, 4000)]] == [None, 512, 64, 512]


def test_a_schedule_falls_geometrically_and_stays():
    assert [Schedule(4, 1, 10).at(step) for step in (0, 5, 10, 99)] == [4, 2, 1, 1]


def test_a_rate_that_blows_up_is_reported():
    with pytest.raises(Diverged, match="weight grew"):
        replace(LINE, optimiser=Descent, rate=10.0).run(np.zeros(4), 100)


def test_a_race_ranks_its_starts_and_drops_those_that_diverge():
    starts = [np.full(4, 9.0), np.full(4, np.inf), np.array([1, -2, 0.5, 2.5]), np.zeros(4)]
    assert list(LINE.race(starts, [(2, 4), (2, 2)])) == [2, 3]
    with pytest.raises(Diverged):
        LINE.race(starts[1:2], [(1, 1)])


def test_a_projection_stays_orthonormal_and_whitened_outputs_are_white():
    rng, mapper = np.random.default_rng(0), Projection(3, 2)
    training = Training(
        mapper=mapper,
        inputs=INPUTS,
        signal=INPUTS[:, 0] > 0,
        objective=qmi_with_labels(),
        maximise=True,
        rate=0.5,
    )
    rows = mapper.matrix(training.run(mapper.initial(rng), 20).weights)
    np.testing.assert_allclose(rows @ rows.T, np.eye(2), atol=1e-12)
    outputs, _ = Whitened(Network.linear(3, 2)).forward(rng.normal(size=8), INPUTS)
    np.testing.assert_allclose(outputs.T @ outputs / 200, np.eye(2), atol=1e-9)


def test_whitening_drops_what_repeats_and_ignores_a_wild_row():
    values = np.column_stack([INPUTS * [1e-6, 1, 1e6], INPUTS[:, 1] * 3 + 1, np.full(200, 0.1)])
    white = whitening(np.vstack([values, [1e3, 0, 0, 1, 0.1]]))(values)
    np.testing.assert_allclose(white.T @ white / 200, np.eye(3), atol=1e-8)


def test_the_baselines_are_scikit_learns():
    classes = np.arange(200) % 3
    values = INPUTS * [3, 2, 1] + np.array([[0, 0, 0], [1, 2, 1], [4, 0, -1]])[classes]
    for ours, theirs in [(pca(values, 2), PCA(2)), (lda(values, classes, 5), LinearDiscriminantAnalysis())]:
        np.testing.assert_allclose(
            np.abs(ours(values)), np.abs(theirs.fit_transform(values, classes)), rtol=0.01, atol=1e-9
        )


def test_the_bias_survives_one_sided_outliers_and_two_modes():
    noise = np.random.default_rng(0).normal(5, 0.1, 4000)
    assert error_spread(noise) == pytest.approx(0.1, rel=0.06)
    assert error_centre(noise + 4.0 * (np.arange(4000) % 5 == 0)) == pytest.approx(5, abs=0.01)
    assert error_centre(noise + (-1.0) ** np.arange(4000)) == pytest.approx(5, abs=0.01)


def test_a_training_row_does_not_vote_for_itself():
    classes = np.arange(200) % 2
    assert np.mean(class_shares(INPUTS, classes, 2).argmax(axis=1) == classes) < 0.6
    assert np.mean(class_shares(INPUTS, classes, 2, INPUTS).argmax(axis=1) == classes) > 0.95
