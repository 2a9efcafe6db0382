"""Plain scores for the network and its baselines. All are read in the same way from their outputs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.rows import Rows
from itlviz.kernels import FloatArray
from itlviz.learning.linear import Affine, lda, pca
from itlviz.learning.particles import lengths
from itlviz.learning.readouts import centre_shares, class_shares, error_centre, kernel_means, line_through

ACCURACY, RMSE, TRUE_RMSE = "Accuracy, %", "RMSE", "RMSE from the noise-free target"
UNIFORMITY, NORMALITY = "Distance from uniform", "Distance from Gaussian"
REBUILDING, THROUGH_NOISE = "RMSE of rebuilt inputs", "Median error of inputs rebuilt through noise σ"


class Score(NamedTuple):
    training: float
    held_out: float


@dataclass(frozen=True)
class Result:
    """A method's answers on the shown and held-out rows. `readout` takes its raw outputs to them."""

    readout: Affine
    shown: FloatArray
    held: FloatArray
    score: Score


def score_name(model: Model) -> str:
    problem, task = model.problem, model.settings.task
    if problem.is_numeric:
        return TRUE_RMSE if np.isfinite(problem.shown.clean).any() else RMSE
    if model.settings.job.target == "none":
        return {"entropy": UNIFORMITY, "infomax": THROUGH_NOISE}.get(task, REBUILDING)
    return ACCURACY if problem.source.class_names else NORMALITY


def network_result(model: Model, weights: FloatArray) -> Result:
    problem = model.problem
    shown, held = (model.outputs(weights, rows.inputs) for rows in (problem.shown, problem.held))
    readout = Affine(np.zeros(shown.shape[1]), np.eye(shown.shape[1]))
    if model.on_errors:
        readout = Affine(np.array([error_centre(shown - problem.shown.desired)]), readout.matrix)
    elif problem.is_numeric:
        gain, bias = line_through(shown, problem.shown.desired)
        gain = gain if abs(gain) > 1e-6 else 1e-6
        readout = Affine(np.array([-bias / gain]), np.array([[gain]]))
    elif model.whitens:
        readout = model.whitening(weights)
    return _result(model, readout, readout(shown), readout(held))


def twin_result(model: Model, weights: FloatArray) -> Result:
    """The twin's outputs need no read-out: they are its answer, or the largest names its class."""
    parts = model.problem.shown, model.problem.held
    shown, held = (model.twin_outputs(weights, rows.inputs) for rows in parts)
    readout = Affine(np.zeros(shown.shape[1]), np.eye(shown.shape[1]))
    if model.problem.is_numeric:
        return _result(model, readout, shown, held)
    hits = (each.argmax(axis=1) == rows.labels for each, rows in zip((shown, held), parts, strict=True))
    return Result(readout, shown, held, Score(*(100 * each.mean() if each.size else np.nan for each in hits)))


def baselines(model: Model) -> dict[str, Result]:
    """The classical projections that suit the task, fitted to the training rows."""
    problem, settings = model.problem, model.settings
    if not problem.is_ready or settings.task in ("entropy", "layerwise") or problem.is_numeric:
        return {}
    rows, count = problem.training, model.network.layers[-1].width
    maps = {"PCA": pca(rows.inputs, count)}
    if settings.task == "infomax" and model.is_bounded:
        # Through the same noise, it must also keep to the same range.
        reach = np.abs(maps["PCA"](rows.inputs)).max(axis=0) + 1e-12
        maps["PCA"] = Affine(maps["PCA"].centre, maps["PCA"].matrix / reach)
    if settings.job.target == "labels" and np.ptp(rows.labels) and np.ptp(rows.inputs, axis=0).any():
        maps["LDA"] = lda(rows.inputs, rows.labels, count)
    return {
        name: _result(model, each, each(problem.shown.inputs), each(problem.held.inputs))
        for name, each in maps.items()
    }


def linear_result(model: Model) -> Result | None:
    """Least squares on a table's inputs, which a network that overfits will lose to."""
    problem = model.problem
    if not problem.is_numeric or model.settings.data != "table":
        return None
    inputs, desired = problem.training.inputs, problem.training.desired
    centre = inputs.mean(axis=0)
    line = Affine(centre, np.linalg.lstsq(inputs - centre, desired - desired.mean())[0])
    return _result(
        model, line, *(line(rows.inputs) + desired.mean() for rows in (problem.shown, problem.held))
    )


def shares(model: Model, known: FloatArray, asked: FloatArray | None) -> FloatArray:
    """Each class's probability at the outputs `asked`, given those of the shown rows.

    A classifier must gather each class in one place. Features need only keep the classes apart.
    """
    labels = model.problem.shown.labels
    read = centre_shares if model.settings.task in ("classify", "layerwise") else class_shares
    return read(known, labels, int(labels.max()) + 1, asked)


def _result(model: Model, readout: Affine, shown: FloatArray, held: FloatArray) -> Result:
    problem, name = model.problem, score_name(model)
    known, unseen = shown, held
    if name == THROUGH_NOISE:
        rng = np.random.default_rng(0)
        known, unseen = (rng.normal(each, model.settings.sigma) for each in (shown, held))

    def score(rows: Rows, answers: FloatArray) -> float:
        # A training row is left out of its own read-out.
        asked = None if rows is problem.shown else answers
        if not len(rows):
            return np.nan
        if name == ACCURACY:
            return 100 * float(np.mean(shares(model, shown, asked).argmax(axis=1) == rows.labels))
        # Rows that were picked for being far would swamp a mean of squares.
        fair = ~np.isin(rows.numbers, problem.far)
        if name in (REBUILDING, THROUGH_NOISE):
            misses = (kernel_means(known, problem.shown.inputs, asked) - rows.inputs)[fair]
            return _root_mean_square(misses) if name == REBUILDING else float(np.median(lengths(misses)))
        if name == UNIFORMITY:
            return _kolmogorov((answers + 1) / 2)
        if name == NORMALITY:
            return _kolmogorov(
                scipy.special.ndtr((answers - shown.mean(axis=0)) / (shown.std(axis=0) + 1e-12))
            )
        assert problem.source.target is not None
        errors = (answers - (rows.clean if name == TRUE_RMSE else rows.desired))[fair]
        return _root_mean_square(errors[np.isfinite(errors)]) * float(problem.source.target.scale[0])

    return Result(readout, shown, held, Score(score(problem.shown, known), score(problem.held, unseen)))


def _root_mean_square(errors: FloatArray) -> float:
    return float(np.sqrt(np.mean(errors**2))) if errors.size else np.nan


def _kolmogorov(levels: FloatArray) -> float:
    """The largest gap between any column's distribution and the uniform one on [0, 1]."""
    middles = (np.arange(len(levels))[:, None] + 0.5) / len(levels)
    return float(np.abs(np.sort(levels, axis=0) - middles).max() + 0.5 / len(levels))
