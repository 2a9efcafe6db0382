"""Linear features by quadratic mutual information with labels, or with slices of a quantity."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from itlviz.criteria.distance import Kind, check_kind
from itlviz.criteria.inputs import as_classes, as_count
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.kernels.types import IntArray
from itlviz.learning.estimators import checks
from itlviz.learning.estimators.projector import (
    FINAL_BATCH,
    Projector,
    column_directions,
    kernel_size,
    polish,
)
from itlviz.learning.estimators.pursuit import pursue
from itlviz.learning.estimators.targets import is_quantity, slices
from itlviz.learning.estimators.weighing import helpful_ridge, weighted_axes
from itlviz.learning.linear import Affine, is_usual, tamed, whitening
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import qmi_with_labels
from itlviz.learning.readouts import class_shares, with_every_class
from itlviz.learning.starts import (
    class_directions,
    subsets,
)
from itlviz.learning.training import Schedule, Training, affordable_batch, value_at
from itlviz.limits import MAX_STARTS, InputError

SEARCH_ROWS, SEARCH_CLASS_ROWS = 600, 30


class QMIProjection(Projector):
    """The projection that has the most quadratic mutual information with the target.

    Unlike LDA's, it needs no difference between the classes' means. After Torkkola, "Feature extraction
    by non-parametric mutual information maximization" (2003). The components come most useful first, and
    each is scaled by its use, so that asking for too many does no harm to distances.

    target: "classes", "quantity", which is cut into slices of equal size, or "auto". `target_` says which.
    kind: "cs", or "ed", which a tight clump of one class can inflate.
    sigma: the last kernel size, in deviations of the whitened data. By default it follows N.
    n_init: how many starts to train, beside those guessed from the classes' moments.

    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=(300, 4))
    >>> model = QMIProjection(1, random_state=0).fit(x, np.abs(x[:, 2]) > 0.7)
    >>> int(np.abs(model.components_).argmax())
    2
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        target: str = "auto",
        kind: Kind = "cs",
        sigma: float | None = None,
        n_init: int = 16,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.target = target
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
        check_choice(self.target, ("auto", "classes", "quantity"), "target")
        starts, rng = as_count(self.n_init, "n_init", MAX_STARTS), checks.generator(self.random_state)
        samples, labels = checks.training_data(self, X, y)
        frame = self._whitening(samples)
        classes = self._classes(labels, tamed(frame(samples)))
        if ridge := _ridge(frame, samples, classes, rng):
            frame = whitening(samples, ridge)
        white, count = tamed(frame(samples)), self.n_components
        mapper = Projection(white.shape[1], count)
        self.sigma_ = checks.optional_sigma(self.sigma) or kernel_size(len(white), count)
        training = Training(
            mapper=mapper,
            inputs=white,
            signal=classes,
            objective=qmi_with_labels(self.kind, balanced=True),
            maximise=True,
        )

        drawn = np.arange(len(white))[checks.some_of(len(white), SEARCH_ROWS, rng)]
        rows = with_every_class(drawn, classes, min(SEARCH_CLASS_ROWS, SEARCH_ROWS // (classes.max() + 1)))
        wide = max(self.sigma_, kernel_size(SEARCH_ROWS, count))
        search = replace(training, inputs=white[rows], signal=classes[rows], sigma=wide)
        columns = column_directions(samples, white)
        plain = _best_subsets(search, mapper, [columns], 2)
        unusual = pursue(white, columns, min(count + 1, mapper.inputs, 4), "shannon", None, 4, rng)
        bases = [*(basis[: count + 2] for basis in class_directions(white, classes)), unusual]
        weights = _best_start(search, [*plain, *_best_subsets(search, mapper, bases, 5)], mapper, starts, rng)
        final = replace(training, sigma=self.sigma_, batch=affordable_batch(count, FINAL_BATCH))
        weights = polish(final, weights, Schedule(wide, self.sigma_, 20), rng)
        if not ridge and _is_as_good(search, plain[0], weights, count * (mapper.inputs - count) / len(white)):
            weights = plain[0]
        found = mapper.matrix(weights)
        return self._keep(frame, weighted_axes(white[rows] @ found.T, classes[rows]) @ found)

    def _classes(self, target: np.ndarray, white: FloatArray) -> IntArray:
        classes = as_classes(target, len(target))
        if not classes.any():
            raise InputError("y has only one class. Give samples of at least two.", "y")
        if target.dtype == object and not isinstance(target[0], str):
            target = np.array(target.tolist())
        self.target_ = self.target
        if self.target == "auto":
            self.target_ = "quantity" if is_quantity(target, classes, white) else "classes"
        if self.target_ == "quantity" and target.dtype.kind not in "biuf":
            raise InputError('y must hold numbers to be a quantity. For labels, use target="classes".', "y")
        return slices(target) if self.target_ == "quantity" else classes


def _ridge(frame: Affine, samples: FloatArray, classes: IntArray, rng: Generator) -> float:
    """The ridge for the whitening, if one helps. It fades quickly as rows outnumber columns."""
    some = checks.some_of(len(samples), FINAL_BATCH, rng)
    usual = is_usual(tamed(frame(samples[some])))
    ridge = (2 * frame.matrix.shape[1] / len(samples)) ** 2
    return helpful_ridge(samples[some][usual], classes[some][usual], ridge)


def _best_subsets(
    search: Training, mapper: Projection, bases: list[FloatArray], most: int
) -> list[FloatArray]:
    guesses = [mapper.constrain(rows) for basis in bases for rows in subsets(basis, mapper.outputs)]
    return [each.weights for each in search.race(guesses, [(0, most)]).values()] if guesses else []


def _best_start(
    search: Training, guesses: list[FloatArray], mapper: Projection, starts: int, rng: Generator
) -> FloatArray:
    """The winner of a race between the guesses and `starts` random projections."""
    wide = value_at(search.sigma, 0)
    # A wide kernel smooths away the small optima that would trap a random start.
    roaming = replace(search, sigma=Schedule(2 * wide, wide, 25), rate=0.15)
    lucky = roaming.race((mapper.initial(rng) for _ in range(starts)), [(15, starts // 2 + 1), (15, 3)])
    finalists = [*guesses, *(each.weights for each in lucky.values())]
    # The two kinds have different false optima, so the finalists race under both.
    closing = replace(search, rate=Schedule(0.06, 0.02, 30))
    climbs = [replace(closing, objective=qmi_with_labels(kind, balanced=True)) for kind in ("cs", "ed")]
    ends = (climb.best(finalists, [(6, 5), (6, 2), (8, 1)]) for climb in climbs)
    return search.best(ends, [(0, 1)])


def _is_as_good(search: Training, plain: FloatArray, trained: FloatArray, freedom: float) -> bool:
    """Free weights gain a share `freedom` of QMI from noise. If that is all, plain columns are safer."""
    assert search.signal is not None
    classes, readings = search.signal, [search.read(each).reading for each in (plain, trained)]
    values = [reading.estimate.value for reading in readings]
    hits = [
        class_shares(each.outputs, classes, classes.max() + 1).argmax(axis=1) == classes for each in readings
    ]
    return bool(values[0] > (1 - min(freedom, 0.3)) * values[1] and hits[0].mean() > hits[1].mean() - 0.03)
