import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from itlviz import InputError, MEERegressor, ProjectionPursuit, QMIProjection
from tests.learning import cases

SEEDS = (11, 12, 13)
KINDS = (MEERegressor, ProjectionPursuit, QMIProjection)


@parametrize_with_checks([kind() for kind in KINDS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("rows", "columns", "share"), [(100, 3, 0.1), (150, 20, 0.2), (3000, 8, 0.15), (100_000, 5, 0.2)]
)
@pytest.mark.parametrize("kind", cases.OUTLIERS)
def test_mee_is_five_times_below_least_squares(kind, rows, columns, share):
    for seed in SEEDS:
        data = cases.contaminated(kind, rows, columns, seed, share)
        squares = make_pipeline(StandardScaler(), LinearRegression())
        assert 5 * cases.miss(MEERegressor(random_state=seed), *data) < cases.miss(squares, *data)


def test_mee_costs_little_on_gaussian_noise_and_its_coefficients_predict():
    data = cases.contaminated("none", 2000, 10, 0)
    model = MEERegressor(random_state=0)
    assert cases.miss(model, *data) < 1.3 * cases.miss(
        make_pipeline(StandardScaler(), LinearRegression()), *data
    )
    np.testing.assert_allclose(data[2] @ model.coef_ + model.intercept_, model.predict(data[2]), atol=1e-8)


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize("kind", cases.LOPSIDED)
def test_mee_keeps_up_with_least_squares_on_zeros_counts_and_skew(kind, rows):
    inputs, target = cases.lopsided(kind, rows + 3000, 3, 11)
    data = inputs[:rows], target[:rows], inputs[rows:], target[rows:]
    squares = make_pipeline(StandardScaler(), LinearRegression())
    assert cases.miss(MEERegressor(random_state=0), *data) < 1.06 * cases.miss(squares, *data)


def test_hidden_layers_follow_the_mean_of_counts():
    inputs, target = cases.lopsided("counts", 3000, 3, 11)
    data = inputs[:800], target[:800], inputs[800:], target[800:]
    squares = make_pipeline(StandardScaler(), LinearRegression())
    assert cases.miss(MEERegressor((8,), n_init=1, random_state=0), *data) < cases.miss(squares, *data)


@pytest.mark.parametrize("spoil", [lambda rng: 5, lambda rng: rng.exponential(15, 200) + 2, lambda rng: -1e4])
def test_mee_names_the_rows_that_it_sets_aside(spoil):
    inputs, target, fresh, clean = cases.contaminated("none", 1000, 4, 11)
    target[:200] += spoil(np.random.default_rng(0))
    model = MEERegressor(random_state=0)
    assert cases.miss(model, inputs, target, fresh, clean) < 0.05
    assert not model.inlier_mask_[:200].any()
    assert model.inlier_mask_[200:].mean() > 0.99


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_hidden_layers_fit_a_curve_through_outliers(activation):
    rng = np.random.default_rng(5)
    x = rng.uniform(-2, 2, (600, 2))
    clean = np.sin(2 * x[:, 0]) + x[:, 1] ** 2
    noisy = rng.normal(clean, 0.1) + 10 * (np.arange(600) % 6 == 0)
    model = MEERegressor((24,), activation=activation, random_state=0)
    assert cases.miss(model, 1e4 * x, 1e-3 * noisy, 1e4 * x, 1e-3 * clean) < 1e-3 * 0.12
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_hidden_layers_do_not_fit_the_noise_of_a_small_table(activation):
    rng = np.random.default_rng(8)
    x = rng.normal(size=(1080, 6))
    y = x @ rng.normal(size=6) + 2 * rng.normal(size=1080)
    line, network = (
        cases.miss(
            MEERegressor(hidden, activation=activation, random_state=0), x[:80], y[:80], x[80:], y[80:]
        )
        for hidden in ((), (16,))
    )
    assert network < 1.1 * line


@pytest.mark.parametrize(("period", "strays"), [(150, 0), (2, 1)])
def test_qmi_features_find_a_rare_class_and_ignore_a_stray_label(period, strays):
    x, labels = np.random.default_rng(8).normal(size=(1500, 6)), (np.arange(1500) % period == 0).astype(int)
    x[:, 2] += 6 * labels
    labels[:strays] = 2
    direction = QMIProjection(1, random_state=0).fit(x, labels).components_[0]
    assert abs(direction[2]) > 0.95 * np.linalg.norm(direction)


@pytest.mark.parametrize(("rows", "columns"), [(150, 4), (500, 12), (30_000, 20)])
@pytest.mark.parametrize("kind", ["rings", "three rings", "xor"])
def test_qmi_features_find_hidden_classes(kind, rows, columns):
    for seed in SEEDS[: 1 if rows > 1000 else 3]:
        data = cases.hidden_classes(kind, rows, columns, seed)
        assert cases.neighbour_accuracy(QMIProjection(random_state=seed), *data) >= 0.9


def test_qmi_features_of_the_digits_beat_ldas():
    pixels, digits = load_digits(return_X_y=True)
    data = pixels[::2], digits[::2], pixels[1::2], digits[1::2]
    fisher = cases.neighbour_accuracy(LinearDiscriminantAnalysis(n_components=2), *data)
    assert cases.neighbour_accuracy(QMIProjection(random_state=0), *data) > fisher


def test_qmi_features_beyond_three_dimensions():
    data = cases.hidden_classes("xor", 1500, 7, 0)
    assert cases.neighbour_accuracy(QMIProjection(4, n_init=2, random_state=0), *data) >= 0.9


@pytest.mark.parametrize(("rows", "components"), [(380, 10), (380, 30), (60, 2)])
def test_spare_components_and_few_rows_do_no_harm(rows, components):
    cells, malignant = load_breast_cancer(return_X_y=True)
    order = np.random.default_rng(11).permutation(len(cells))
    known, fresh = order[:rows], order[rows:]

    def accuracy(*steps):
        model = make_pipeline(*steps, KNeighborsClassifier()).fit(cells[known], malignant[known])
        return model.score(cells[fresh], malignant[fresh])

    plain = max(accuracy(StandardScaler(), peer) for peer in (PCA(components), LinearDiscriminantAnalysis()))
    assert accuracy(QMIProjection(components, n_init=2, random_state=0)) > plain - 0.03


def test_classes_in_the_narrowest_direction_are_still_found():
    rng = np.random.default_rng(11)
    inputs, labels = rng.normal(size=(400, 10)), np.arange(400) % 2
    inputs[:, 1] = inputs[:, 0] + 1e-3 * rng.normal(6 * labels)
    data = inputs[:100], labels[:100], inputs[100:], labels[100:]
    assert cases.neighbour_accuracy(QMIProjection(random_state=0), *data) > 0.97


def test_a_quantity_is_followed_even_where_no_line_predicts_it():
    inputs = np.random.default_rng(11).normal(size=(500, 6))
    model = QMIProjection(1, random_state=0).fit(inputs, (inputs[:, 1] + inputs[:, 4]) ** 2)
    assert model.target_ == "quantity"
    assert cases.best_correlation(model.transform(inputs), inputs[:, 1] + inputs[:, 4]) > 0.99


def test_whole_numbers_are_a_quantity_unless_they_name_classes():
    inputs, progression = load_diabetes(return_X_y=True)
    model = QMIProjection(random_state=0).fit(inputs[::2], progression[::2].astype(int))
    neighbours = KNeighborsRegressor(20).fit(model.transform(inputs[::2]), progression[::2])
    line = LinearRegression().fit(inputs[::2], progression[::2]).score(inputs[1::2], progression[1::2])
    assert model.target_ == "quantity"
    assert neighbours.score(model.transform(inputs[1::2]), progression[1::2]) > line - 0.06

    rng, people = np.random.default_rng(11), np.arange(180) % 60
    faces = rng.normal(rng.normal(size=(60, 8))[people], 0.5)
    assert QMIProjection(n_init=1, random_state=0).fit(faces, people).target_ == "classes"


@pytest.mark.parametrize(("rows", "columns"), [(100, 4), (600, 20), (100_000, 10)])
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.79, 0.21), (0.3, 0.4, 0.3)])
def test_pursuit_finds_a_hidden_clustered_direction(shares, rows, columns):
    for seed, index in zip(SEEDS, ("shannon", "shannon", "friedman-tukey"), strict=True):
        inputs, signal = cases.hidden_clusters(shares, rows, columns, seed)
        features = ProjectionPursuit(1, index=index, random_state=seed).fit_transform(inputs)
        assert cases.best_correlation(features, signal) >= 0.98


def test_pursuit_finds_unequal_clusters_with_five_rows_to_a_column():
    problems = (cases.hidden_clusters((0.79, 0.21), 100, 20, seed) for seed in range(5))
    found = [
        cases.best_correlation(ProjectionPursuit(1, random_state=0).fit_transform(x), y) for x, y in problems
    ]
    assert np.median(found) > 0.97


def test_a_wild_row_does_not_distract_pursuit():
    inputs, signal = cases.hidden_clusters((0.9, 0.1), 500, 8, 0)
    inputs[0] *= 1000
    features = ProjectionPursuit(1, random_state=0).fit_transform(inputs)
    assert cases.best_correlation(features[1:], signal[1:]) >= 0.98


def test_pursuit_beats_pca_on_crabs(public_data):
    crabs = pl.read_csv(public_data / "tables" / "crabs.csv")
    sizes, groups = (
        crabs.select("FL", "RW", "CL", "CW", "BD").to_numpy(),
        (crabs["sp"] + crabs["sex"]).to_numpy(),
    )

    def accuracy(model):
        return cross_val_score(KNeighborsClassifier(5), model.fit_transform(sizes), groups).mean()

    assert min(accuracy(ProjectionPursuit(random_state=seed)) for seed in SEEDS) > accuracy(PCA(2)) + 0.15


def test_constant_and_repeated_columns_do_no_harm():
    def padded(inputs):
        return np.column_stack([np.full(len(inputs), 0.1), inputs, inputs[:, 0], 3 * inputs[:, 1] + 1])

    inputs, target, fresh, clean = cases.contaminated("one side", 400, 4, 0)
    assert cases.miss(MEERegressor(random_state=0), padded(inputs), target, padded(fresh), clean) < 0.1
    inputs, labels, fresh, truth = cases.hidden_classes("rings", 400, 6, 0)
    assert (
        cases.neighbour_accuracy(QMIProjection(random_state=0), padded(inputs), labels, padded(fresh), truth)
        >= 0.9
    )
    inputs, signal = cases.hidden_clusters((0.5, 0.5), 400, 6, 0)
    assert (
        cases.best_correlation(ProjectionPursuit(random_state=0).fit_transform(padded(inputs)), signal)
        >= 0.98
    )


GOOD = np.random.default_rng(0).normal(size=(30, 3))
TWO = np.arange(30) % 2


@pytest.mark.parametrize(
    ("model", "inputs", "target", "message"),
    [
        *((kind(), GOOD * [1, np.nan, 1], TWO, "NaN") for kind in KINDS),
        *((kind(), np.ma.masked_greater(GOOD, 1), TWO, "X has masked") for kind in KINDS),
        *(
            (kind(), GOOD, np.ma.array(TWO, mask=TWO), "y has masked")
            for kind in (MEERegressor, QMIProjection)
        ),
        *((kind(), [["a", "b"]] * 30, TWO, "string") for kind in KINDS),
        *((kind(), GOOD[:1], TWO[:1], "1 sample") for kind in KINDS),
        *((kind(), GOOD * 1e200, TWO, "Rescale") for kind in KINDS),
        *((kind(sigma=-1), GOOD, TWO, "sigma") for kind in KINDS),
        *((kind(n_init=0), GOOD, TWO, "n_init") for kind in KINDS),
        *((kind(random_state="x"), GOOD, TWO, "random_state") for kind in KINDS),
        (MEERegressor(), GOOD, TWO[:9], "inconsistent"),
        (MEERegressor(), GOOD, ["a", "b"] * 15, "string"),
        (MEERegressor((4, 0)), GOOD, TWO, "hidden_layer_sizes"),
        (MEERegressor(4, activation="step"), GOOD, TWO, "activation"),
        (QMIProjection(), GOOD, 0 * TWO, "one class"),
        (QMIProjection(target="quantity"), GOOD, ["a", "b"] * 15, "must hold numbers"),
        (QMIProjection(target="numbers"), GOOD, TWO, "target"),
        (QMIProjection(kind="kl"), GOOD, TWO, "kind"),
        (ProjectionPursuit(4), GOOD, None, "only 3"),
        (ProjectionPursuit(), 0 * GOOD, None, "only 0"),
        (ProjectionPursuit(index="kurtosis"), GOOD, None, "index"),
    ],
)
def test_bad_input_says_what_to_change(model, inputs, target, message):
    with pytest.raises(InputError, match=message):
        model.fit(inputs, target)


def test_a_mask_counts_in_new_data_and_only_where_it_hides_something():
    model = MEERegressor(random_state=0).fit(np.ma.masked_greater(GOOD, 99), GOOD[:, 0])
    np.testing.assert_allclose(model.predict(GOOD), GOOD[:, 0], atol=1e-6)
    with pytest.raises(InputError, match="masked"):
        model.predict(np.ma.masked_greater(GOOD, 1))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=60)
@given(
    st.sampled_from(
        [
            MEERegressor(random_state=0),
            ProjectionPursuit(1, random_state=0),
            QMIProjection(1, n_init=1, random_state=0),
        ]
    ),
    arrays(
        float,
        st.tuples(st.integers(2, 12), st.integers(2, 5)),
        elements=st.floats(-1e12, 1e12) | st.sampled_from([0, 1]),
    ),
)
def test_any_small_table_gives_finite_answers_or_a_refusal(model, table):
    inputs, target = (
        table[:, 1:],
        table[:, 0] if isinstance(model, MEERegressor) else np.arange(len(table)) % 2,
    )
    try:
        model.fit(inputs, target)
    except InputError as refusal:
        message = str(refusal)
    else:
        assert np.isfinite(
            model.predict(inputs) if hasattr(model, "predict") else model.transform(inputs)
        ).all()
        return
    assert "independent directions" in message


def test_the_app_starts_without_scikit_learn():
    code = "import sys, itlviz.web.application, itlviz.experiments.networks; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
