"""Criteria as a mapper meets them: functions of its outputs, a second signal and the kernel size.

The second signal is the tutorial's switch: nothing, the inputs, or a desired response.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from itlviz.criteria import Estimate, Kind, quadratic_mi, renyi_entropy
from itlviz.criteria.mutual_information import balancing_weights
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

Objective = Callable[[FloatArray, Any, float], Estimate]


def of_outputs(criterion: Callable[[FloatArray, float], Estimate]) -> Objective:
    return lambda outputs, signal, sigma: criterion(outputs, sigma)


def of_errors(criterion: Callable[[FloatArray, float], Estimate] = renyi_entropy) -> Objective:
    """The errors are taken as output less desired, so that a force on one is the force on its output."""
    return lambda outputs, desired, sigma: criterion(outputs - desired, sigma)


def qmi_with_labels(kind: Kind = "ed", balanced: bool = False) -> Objective:
    """Unless it is `balanced`, scattering a common class gains more than isolating a rare one."""
    return lambda outputs, labels, sigma: quadratic_mi(outputs, sigma, kind, labels=labels, balanced=balanced)


def qmi_with_signal(kind: Kind = "ed") -> Objective:
    """QMI between the outputs as one variable and the signal as another."""

    def objective(outputs: FloatArray, signal: FloatArray, sigma: float) -> Estimate:
        own, other = outputs.shape[1], signal.shape[1]
        groups = [range(own), range(own, own + other)]
        joint = quadratic_mi(np.hstack([outputs, signal]), sigma, kind, groups)
        return Estimate(joint.value, joint.gradient[:, :own], joint.sigma[:own])

    return objective


def cross_entropy(balanced: bool = False) -> Objective:
    """Of the labels under a softmax of the outputs, of which there is one for each class."""

    def objective(outputs: FloatArray, labels: IntArray, sigma: float) -> Estimate:
        weights = balancing_weights(labels) if balanced else np.full(len(labels), 1 / len(labels))
        logs = np.array(outputs.T, order="C")  # NumPy is slow over short rows.
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        wanted = np.arange(len(logs))[:, None] == labels
        value = -float(weights @ (logs * wanted).sum(axis=0))
        return Estimate(value, ((np.exp(logs) - wanted) * weights).T, np.zeros(1))

    return objective


def squared_error(outputs: FloatArray, desired: FloatArray, sigma: float) -> Estimate:
    errors = outputs - desired
    return Estimate(float(np.vdot(errors, errors)) / len(errors), errors * (2 / len(errors)), np.zeros(1))
