"""Information-theoretic learning, made visible."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from itlviz.limits import InputError

if TYPE_CHECKING:
    from itlviz.criteria import (
        DistanceEstimate,
        EntropyEstimate,
        Estimate,
        IndependenceTest,
        PairTerms,
        choose_sigma,
        divergence,
        independence_test,
        information_potential,
        kl_divergence,
        log_variance,
        pair_terms,
        pairwise_qmi,
        quadratic_mi,
        renyi_divergence,
        renyi_entropy,
        shannon_entropy,
        shannon_mi,
        stochastic_entropy,
        uniform_distance,
    )
    from itlviz.data.tables import read_table
    from itlviz.experiments.shared.replay import Replay, replay
    from itlviz.learning.estimators import MEERegressor, ProjectionPursuit, QMIProjection
    from itlviz.separation.estimator import ICA

__all__ = [
    "ICA",
    "DistanceEstimate",
    "EntropyEstimate",
    "Estimate",
    "IndependenceTest",
    "InputError",
    "MEERegressor",
    "PairTerms",
    "ProjectionPursuit",
    "QMIProjection",
    "Replay",
    "choose_sigma",
    "divergence",
    "independence_test",
    "information_potential",
    "kl_divergence",
    "log_variance",
    "pair_terms",
    "pairwise_qmi",
    "quadratic_mi",
    "read_table",
    "renyi_divergence",
    "renyi_entropy",
    "replay",
    "shannon_entropy",
    "shannon_mi",
    "stochastic_entropy",
    "uniform_distance",
]

# Searched in order, on first use, so that `import itlviz` loads neither NumPy nor Numba.
_PACKAGES = (
    "itlviz.criteria",
    "itlviz.data.tables",
    "itlviz.experiments.shared.replay",
    "itlviz.learning.estimators",
    "itlviz.separation.estimator",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for package in map(import_module, _PACKAGES):
            if hasattr(package, name):
                globals()[name] = getattr(package, name)
                return globals()[name]
    raise AttributeError(f"module 'itlviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
