"""Linear features by quadratic mutual information with labels, and by projection pursuit without."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets

from itlviz.criteria import renyi_entropy, shannon_entropy
from itlviz.criteria.distance import Kind, check_kind
from itlviz.criteria.inputs import as_classes, as_count
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.learning.estimators import checks
from itlviz.learning.linear import Affine, centre_and_spread, is_usual, tamed, unit_rows, upright, whitening
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import of_outputs, qmi_with_labels
from itlviz.learning.readouts import class_shares
from itlviz.learning.starts import (
    class_directions,
    kurtosis_directions,
    structured_directions,
    subsets,
)
from itlviz.learning.training import Schedule, Training, affordable_batch
from itlviz.limits import MAX_STARTS, InputError

INDICES = {"shannon": of_outputs(shannon_entropy), "friedman-tukey": of_outputs(renyi_entropy)}
SEARCH_ROWS, FINAL_BATCH = 600, 10_000


class Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Whitens the data and turns it. `transform(X)` is `(X - mean_) @ components_.T`."""

    n_components: int

    def transform(self, X: ArrayLike) -> FloatArray:
        return (checks.new_data(self, X) - self.mean_) @ self.components_.T

    def _whitening(self, samples: FloatArray) -> Affine:
        wanted, frame = as_count(self.n_components, "n_components"), whitening(samples)
        if wanted > (rank := frame.matrix.shape[1]):
            raise InputError(
                f"n_components is {wanted}, but X with n_features={samples.shape[1]} varies in only {rank} "
                "independent directions. Ask for fewer, or give more columns.",
                "n_components",
            )
        return frame

    def _keep(self, frame: Affine, directions: FloatArray) -> Self:
        self.mean_, self.components_ = frame.centre, upright(directions) @ frame.matrix.T
        self._n_features_out = len(directions)
        return self


class QMIProjection(Projector):
    """The projection that has the most quadratic mutual information with the class labels.

    Unlike LDA's, it needs no difference between the classes' means. After Torkkola, "Feature extraction
    by non-parametric mutual information maximization" (2003).

    kind: "cs", or "ed", which a tight clump of one class can inflate.
    sigma: the last kernel size, in deviations of the whitened data. By default it follows N.
    n_init: how many starts to train, beside those guessed from the classes' moments.

    >>> x = np.random.default_rng(0).normal(size=(300, 4))
    >>> model = QMIProjection(1, random_state=0).fit(x, np.abs(x[:, 2]) > 0.7)
    >>> int(np.abs(model.components_).argmax())
    2
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        kind: Kind = "cs",
        sigma: float | None = None,
        n_init: int = 16,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.kind = kind
        self.sigma = sigma
        self.n_init = n_init
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_kind(self.kind)
        starts, rng = as_count(self.n_init, "n_init", MAX_STARTS), checks.generator(self.random_state)
        samples, labels = checks.training_data(self, X, y)
        with checks.as_input_errors():
            check_classification_targets(labels)
        classes = as_classes(labels, len(samples))
        if not classes.any():
            raise InputError("y has only one class. Give samples of at least two.", "y")
        frame = self._whitening(samples)
        white, count = tamed(frame(samples)), self.n_components
        mapper = Projection(white.shape[1], count)
        self.sigma_ = checks.optional_sigma(self.sigma) or _kernel_size(len(white), count)
        training = Training(
            mapper=mapper, inputs=white, signal=classes, objective=qmi_with_labels(self.kind), maximise=True
        )

        weights = _most_informative(training, mapper, _columns(samples, white), starts, self.sigma_, rng)
        return self._keep(frame, mapper.matrix(weights))


class ProjectionPursuit(Projector):
    """The directions of least entropy in the whitened data, where it is furthest from Gaussian.

    They are found one after another, the most structured first. After Friedman and Tukey, "A projection
    pursuit algorithm for exploratory data analysis" (1974).

    index: "shannon", or "friedman-tukey", which is the information potential.
    sigma: the last kernel size, in deviations of the whitened data. By default it follows N.
    n_init: the effort for each direction. Each unit brings some dozens of cheap guesses.

    >>> x = np.random.default_rng(0).normal(size=(300, 3)) * [9, 0.2, 5]
    >>> x[:150, 1] += 2
    >>> int(np.abs(ProjectionPursuit(1, random_state=0).fit(x).components_).argmax())
    1
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        index: str = "shannon",
        sigma: float | None = None,
        n_init: int = 8,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.index = index
        self.sigma = sigma
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice(self.index, tuple(INDICES), "index")
        starts, rng = as_count(self.n_init, "n_init", MAX_STARTS), checks.generator(self.random_state)
        samples = checks.training_data(self, X)
        frame = self._whitening(samples)
        # In the potential, two windows meet in each pair, so each must be narrower.
        usual = _kernel_size(len(samples), 1) / (1 if self.index == "shannon" else 2**0.5)
        self.sigma_ = checks.optional_sigma(self.sigma) or usual
        # One wild row would dominate a leave-one-out entropy.
        samples = samples[is_usual(tamed(frame(samples)))]
        white = frame(samples)
        found = _pursue(
            white, _columns(samples, white), self.n_components, self.index, self.sigma_, starts, rng
        )
        return self._keep(frame, found)


def _kernel_size(rows: int, dimensions: int) -> float:
    """Narrower than suits a Gaussian, as what is sought has finer structure than one."""
    return 0.7 * min(rows, FINAL_BATCH) ** (-1 / (dimensions + 4)) * max(1, dimensions / 3) ** 0.5


def _polish(training: Training, weights: FloatArray, sigma: float | Schedule, rng: Generator) -> FloatArray:
    rate = Schedule(0.02, 0.002, 40)
    return replace(training, sigma=sigma, rate=rate, seed=int(rng.integers(2**32))).run(weights, 40).weights


def _columns(samples: FloatArray, white: FloatArray) -> FloatArray:
    """For each varying column, the direction in the whitened data that shows it alone."""
    some = slice(None, None, 1 + len(white) // FINAL_BATCH)
    centre, spread = centre_and_spread(samples[some])
    design = np.column_stack([white[some], np.ones(len(white[some]))])
    return unit_rows(np.linalg.lstsq(design, tamed((samples[some] - centre) / spread))[0][:-1].T)


def _most_informative(
    training: Training, mapper: Projection, columns: FloatArray, starts: int, sigma: float, rng: Generator
) -> FloatArray:
    white, classes, count = training.inputs, training.signal, mapper.outputs
    assert classes is not None
    rows = checks.some_of(len(white), SEARCH_ROWS, rng)
    wide = max(sigma, _kernel_size(SEARCH_ROWS, count))
    search = replace(training, inputs=white[rows], signal=classes[rows], sigma=wide)

    def judged(bases: list[FloatArray], survivors: int) -> list[FloatArray]:
        guesses = [mapper.constrain(rows) for basis in bases for rows in subsets(basis, count)]
        return [each.weights for each in search.race(guesses, [(0, survivors)]).values()] if guesses else []

    plain = judged([columns], 2)
    unusual = _pursue(white, columns, min(count + 1, mapper.inputs, 4), "shannon", None, 4, rng)
    guessed = judged([*(basis[: count + 2] for basis in class_directions(white, classes)), unusual], 5)
    # A wide kernel smooths away the small optima that would trap a random start.
    roaming = replace(search, sigma=Schedule(2 * wide, wide, 25), rate=0.15)
    lucky = roaming.race((mapper.initial(rng) for _ in range(starts)), [(15, starts // 2 + 1), (15, 3)])
    finalists = [*plain, *guessed, *(each.weights for each in lucky.values())]
    # The two kinds have different false optima, so the finalists race under both.
    closing = replace(search, rate=Schedule(0.06, 0.02, 30))
    climbs = [replace(closing, objective=qmi_with_labels(kind)) for kind in ("cs", "ed")]
    ends = (climb.best(finalists, [(6, 5), (6, 2), (8, 1)]) for climb in climbs)
    weights = search.best(ends, [(0, 1)])
    final = replace(training, sigma=sigma, batch=affordable_batch(count, FINAL_BATCH))
    weights = _polish(final, weights, Schedule(wide, sigma, 20), rng)
    return (
        plain[0]
        if _is_as_good(search, plain[0], weights, count * (mapper.inputs - count) / len(white))
        else weights
    )


def _is_as_good(search: Training, plain: FloatArray, trained: FloatArray, freedom: float) -> bool:
    """Free weights gain a share `freedom` of QMI from noise. If that is all, plain columns are safer."""
    assert search.signal is not None
    classes, readings = search.signal, [search.read(each).reading for each in (plain, trained)]
    values = [reading.estimate.value for reading in readings]
    hits = [
        class_shares(each.outputs, classes, classes.max() + 1).argmax(axis=1) == classes for each in readings
    ]
    return bool(values[0] > (1 - min(freedom, 0.3)) * values[1] and hits[0].mean() > hits[1].mean() - 0.03)


def _pursue(
    white: FloatArray,
    columns: FloatArray,
    count: int,
    index: str,
    sigma: float | None,
    starts: int,
    rng: Generator,
) -> FloatArray:
    """`count` orthonormal rows of least entropy. Without a `sigma` they are left as the search found them."""
    remaining, found = np.eye(white.shape[1]), []
    for _ in range(count):
        inputs = white @ remaining.T
        training = Training(
            mapper=Projection(len(remaining), 1), inputs=inputs, objective=INDICES[index], maximise=False
        )
        some = inputs[checks.some_of(len(inputs), 2_000, rng)]
        # A narrow kernel tells many true clusters from a chance few.
        fine = 0.6 * max(sigma or 0, _kernel_size(len(some), 1))
        # Few rows make many false optima, but they also make guesses cheap.
        unusual = structured_directions(some, min(starts * (1 + 5_000 // len(some)), 300), fine, rng)
        guesses = np.vstack([unit_rows(columns @ remaining.T), kurtosis_directions(inputs), unusual])
        search = replace(training, inputs=some, sigma=fine, rate=Schedule(0.03, 0.01, 10))
        direction = search.best(guesses, [(0, starts // 4 + 1), (10 * bool(sigma), 1)])
        if sigma:
            direction = _polish(replace(training, batch=FINAL_BATCH), direction, sigma, rng)
        found.append(direction @ remaining)
        remaining = np.linalg.svd(direction[None])[2][1:] @ remaining
    return np.array(found)
