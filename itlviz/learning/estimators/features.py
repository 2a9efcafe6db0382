"""Linear features by quadratic mutual information with labels."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from itlviz.criteria.distance import Kind, check_kind
from itlviz.criteria.inputs import as_classes, as_count
from itlviz.kernels import FloatArray
from itlviz.learning.estimators import checks
from itlviz.learning.estimators.projector import (
    FINAL_BATCH,
    Projector,
    column_directions,
    kernel_size,
    polish,
)
from itlviz.learning.estimators.pursuit import pursue
from itlviz.learning.linear import tamed
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import qmi_with_labels
from itlviz.learning.readouts import class_shares, with_every_class
from itlviz.learning.starts import (
    class_directions,
    subsets,
)
from itlviz.learning.training import Schedule, Training, affordable_batch
from itlviz.limits import MAX_STARTS, InputError

SEARCH_ROWS, SEARCH_CLASS_ROWS = 600, 30


class QMIProjection(Projector):
    """The projection that has the most quadratic mutual information with the class labels.

    Unlike LDA's, it needs no difference between the classes' means. After Torkkola, "Feature extraction
    by non-parametric mutual information maximization" (2003).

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
        self.sigma_ = checks.optional_sigma(self.sigma) or kernel_size(len(white), count)
        training = Training(
            mapper=mapper,
            inputs=white,
            signal=classes,
            objective=qmi_with_labels(self.kind, balanced=True),
            maximise=True,
        )

        weights = _most_informative(
            training, mapper, column_directions(samples, white), starts, self.sigma_, rng
        )
        return self._keep(frame, mapper.matrix(weights))


def _most_informative(
    training: Training, mapper: Projection, columns: FloatArray, starts: int, sigma: float, rng: Generator
) -> FloatArray:
    white, classes, count = training.inputs, training.signal, mapper.outputs
    assert classes is not None
    drawn = np.arange(len(white))[checks.some_of(len(white), SEARCH_ROWS, rng)]
    rows = with_every_class(drawn, classes, min(SEARCH_CLASS_ROWS, SEARCH_ROWS // (classes.max() + 1)))
    wide = max(sigma, kernel_size(SEARCH_ROWS, count))
    search = replace(training, inputs=white[rows], signal=classes[rows], sigma=wide)

    def judged(bases: list[FloatArray], survivors: int) -> list[FloatArray]:
        guesses = [mapper.constrain(rows) for basis in bases for rows in subsets(basis, count)]
        return [each.weights for each in search.race(guesses, [(0, survivors)]).values()] if guesses else []

    plain = judged([columns], 2)
    unusual = pursue(white, columns, min(count + 1, mapper.inputs, 4), "shannon", None, 4, rng)
    guessed = judged([*(basis[: count + 2] for basis in class_directions(white, classes)), unusual], 5)
    # A wide kernel smooths away the small optima that would trap a random start.
    roaming = replace(search, sigma=Schedule(2 * wide, wide, 25), rate=0.15)
    lucky = roaming.race((mapper.initial(rng) for _ in range(starts)), [(15, starts // 2 + 1), (15, 3)])
    finalists = [*plain, *guessed, *(each.weights for each in lucky.values())]
    # The two kinds have different false optima, so the finalists race under both.
    closing = replace(search, rate=Schedule(0.06, 0.02, 30))
    climbs = [replace(closing, objective=qmi_with_labels(kind, balanced=True)) for kind in ("cs", "ed")]
    ends = (climb.best(finalists, [(6, 5), (6, 2), (8, 1)]) for climb in climbs)
    weights = search.best(ends, [(0, 1)])
    final = replace(training, sigma=sigma, batch=affordable_batch(count, FINAL_BATCH))
    weights = polish(final, weights, Schedule(wide, sigma, 20), rng)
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
