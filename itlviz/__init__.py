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
    from itlviz.learning.estimators import MEERegressor, ProjectionPursuit, QMIProjection
    from itlviz.measuring import Measurement, mutual_information, mutual_information_scores, survey
    from itlviz.scenes.replay import Replay, replay
    from itlviz.separation.estimator import ICA

__all__ = [
    "ICA",
    "DistanceEstimate",
    "EntropyEstimate",
    "Estimate",
    "IndependenceTest",
    "InputError",
    "MEERegressor",
    "Measurement",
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
    "mutual_information",
    "mutual_information_scores",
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
    "survey",
    "uniform_distance",
]

# Each is imported on first use, so that `import itlviz` loads neither NumPy nor Numba. The rest are criteria.
_HOMES = {
    "ICA": "separation.estimator",
    "read_table": "data.tables",
    **dict.fromkeys(
        ("Measurement", "mutual_information", "mutual_information_scores", "survey"), "measuring"
    ),
    **dict.fromkeys(("Replay", "replay"), "scenes.replay"),
    **dict.fromkeys(("MEERegressor", "ProjectionPursuit", "QMIProjection"), "learning.estimators"),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'itlviz' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"itlviz.{_HOMES.get(name, 'criteria')}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
