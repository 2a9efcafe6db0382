"""Criteria: a value and its gradient in the samples, built only on the kernels."""

from itlviz.criteria.dependence import IndependenceTest, independence_test, pairwise_qmi
from itlviz.criteria.distance import DistanceEstimate, Kind, Parts
from itlviz.criteria.divergences import divergence, kl_divergence, renyi_divergence
from itlviz.criteria.entropy import (
    EntropyEstimate,
    PairTerms,
    information_potential,
    pair_terms,
    renyi_entropy,
    shannon_entropy,
)
from itlviz.criteria.estimate import Estimate
from itlviz.criteria.inputs import Sigma
from itlviz.criteria.mutual_information import quadratic_mi, shannon_mi
from itlviz.criteria.sigma import choose_sigma
from itlviz.criteria.surrogates import log_variance, stochastic_entropy, uniform_distance

__all__ = [
    "DistanceEstimate",
    "EntropyEstimate",
    "Estimate",
    "IndependenceTest",
    "Kind",
    "PairTerms",
    "Parts",
    "Sigma",
    "choose_sigma",
    "divergence",
    "independence_test",
    "information_potential",
    "kl_divergence",
    "log_variance",
    "pair_terms",
    "pairwise_qmi",
    "quadratic_mi",
    "renyi_divergence",
    "renyi_entropy",
    "shannon_entropy",
    "shannon_mi",
    "stochastic_entropy",
    "uniform_distance",
]
