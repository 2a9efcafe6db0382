"""A training step beside PyTorch, its growth with N, and the estimators beside scikit-learn's."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import HuberRegressor, LinearRegression, RANSACRegressor, TheilSenRegressor
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.goals import Goals
from benchmarks.timing import best_time, milliseconds, print_table
from itlviz import MEERegressor, ProjectionPursuit, QMIProjection, renyi_entropy
from itlviz.learning.mappers import Layer, Network
from itlviz.learning.objectives import of_errors, of_outputs, qmi_with_labels, qmi_with_signal
from itlviz.learning.training import Training, affordable_batch
from tests.learning import cases

ROWS, SIGMA, RATE = 2_000, 0.3, 0.01
SEEDS, SIZES = range(100, 115), (1_000, 10_000, 100_000)
SYSTEMS = {
    "Maximum entropy, 2-8-2": Network(2, (Layer(8), Layer(2))),
    "Error entropy, 5-16-1": Network(5, (Layer(16), Layer(1, "linear"))),
    "QMI with 3 classes, 8-16-2": Network(8, (Layer(16), Layer(2))),
    "QMI with a signal, 5-8-1": Network(5, (Layer(8), Layer(1))),
}
ENTROPY, ERRORS, CLASSES, SIGNAL = SYSTEMS


def training_of(name: str, rows: int) -> Training:
    network = SYSTEMS[name]
    inputs = np.random.default_rng(0).normal(size=(rows, network.inputs))
    objectives = {
        ENTROPY: of_outputs(renyi_entropy),
        ERRORS: of_errors(),
        CLASSES: qmi_with_labels(),
        SIGNAL: qmi_with_signal(),
    }
    signal = np.digitize(inputs[:, 0], [-0.5, 0.5]) if name == CLASSES else np.sin(2 * inputs[:, :1])
    return Training(
        mapper=network,
        inputs=inputs,
        signal=signal,
        objective=objectives[name],
        maximise=name != ERRORS,
        sigma=SIGMA,
        rate=RATE,
    )


def our_step(training: Training, weights: np.ndarray) -> Callable[[], object]:
    return partial(training.advance, training.run(weights, 20))


def kernel(values: torch.Tensor) -> torch.Tensor:
    """Column by column, which is quicker in PyTorch than `cdist` or an N × N × M array."""
    first, *rest = ((column[:, None] - column) ** 2 for column in (values / (2 * SIGMA)).T)
    return torch.exp(-sum(rest, first).clamp(max=30))  # Denormal numbers would slow it several times.


def torch_step(name: str, training: Training, weights: np.ndarray, compiled: bool) -> Callable[[], object]:
    """The same network, weights and criterion in float32, with all that is constant computed beforehand."""
    network = SYSTEMS[name]
    blocks = [
        torch.tensor(block, dtype=torch.float32, requires_grad=True) for block in network.blocks(weights)
    ]
    inputs, signal = (torch.tensor(each, dtype=torch.float32) for each in (training.inputs, training.signal))
    other = (signal[:, None] == signal).float() if name == CLASSES else kernel(signal)
    other_means = other.mean(dim=1)
    peak = (4 * np.pi * SIGMA**2) ** (-(network.layers[-1].width + (name == SIGNAL)) / 2)

    def criterion() -> torch.Tensor:
        outputs = inputs
        for block, layer in zip(blocks, network.layers, strict=True):
            outputs = outputs @ block[:, :-1].T + block[:, -1]
            outputs = torch.tanh(outputs) if layer.activation == "tanh" else outputs
        pairs = kernel(outputs - signal if name == ERRORS else outputs)
        if name in (ENTROPY, ERRORS):
            return -torch.log(peak * pairs.mean())
        means = pairs.mean(dim=1)
        return peak * (
            (pairs * other).mean() + means.mean() * other_means.mean() - 2 * (means * other_means).mean()
        )

    value = torch.compile(criterion, dynamic=False) if compiled else criterion
    value().backward()
    pull = training.read(weights).reading.pull * (1 if training.maximise else -1)
    theirs = np.concatenate([block.grad.numpy().ravel() for block in blocks])
    np.testing.assert_allclose(theirs, pull, atol=1e-3 * np.abs(pull).max())
    optimiser = torch.optim.Adam(blocks, RATE, maximize=training.maximise, fused=True)

    def step() -> None:
        optimiser.zero_grad()
        value().backward()
        optimiser.step()

    return step


def on_best_threads(job: Callable[[], object]) -> float:
    most, times = torch.get_num_threads(), []
    for threads in (1, most):
        torch.set_num_threads(threads)
        times.append(best_time(job))
    return min(times)


def step_rows(goals: Goals) -> Iterator[list]:
    ratios = []
    for name, network in SYSTEMS.items():
        training, weights = training_of(name, ROWS), network.initial(np.random.default_rng(1))
        ours = best_time(our_step(training, weights))
        eager = on_best_threads(torch_step(name, training, weights, compiled=False))
        try:
            fused = best_time(torch_step(name, training, weights, compiled=True))
        except torch._dynamo.exc.BackendCompilerFailed:  # It needs a C++ compiler.
            fused = np.nan
        ratios.append((eager / ours, fused / ours))
        yield [
            name,
            milliseconds(ours),
            milliseconds(eager),
            f"{eager / ours:.0f}",
            milliseconds(fused),
            f"{fused / ours:.1f}",
        ]
    goals.at_least("A step: times PyTorch's speed", 10, np.array(ratios)[:, 0])
    goals.at_least("A step: times torch.compile's speed", 10, np.array(ratios)[:, 1])


def growth_rows(goals: Goals) -> Iterator[list]:
    wide = {
        "Maximum entropy, 2-8-3": Network(2, (Layer(8), Layer(3))),
        f"Maximum entropy, 2-8-6, batches of {affordable_batch(6)}": Network(2, (Layer(8), Layer(6))),
    }
    growths = []
    for name, network in (SYSTEMS | wide).items():
        weights, times = network.initial(np.random.default_rng(1)), []
        for rows in SIZES:
            training = training_of(name if name in SYSTEMS else ENTROPY, rows)
            training = replace(training, mapper=network, batch=affordable_batch(network.widths[-1]))
            times.append(best_time(our_step(training, weights), 0.2))
        growths.append(times[-1] / times[-2])
        yield [name, *map(milliseconds, times), f"{growths[-1]:.1f}"]
    goals.at_most("A step, ten times the rows: times the time", 12, growths)


def compare(
    title: str, models: dict[str, Any], problems: dict[str, Callable], score: Callable
) -> dict[str, list]:
    """Print the median score over the seeds and the median time to fit and score. Returns the scores."""
    scores: dict[str, list] = {name: [] for name in problems}

    def cell(name: str, model: Any) -> str:
        results = []
        for data in map(problems[name], SEEDS):
            start = time.perf_counter()
            results.append(
                (score(make_pipeline(StandardScaler(), model), *data), time.perf_counter() - start)
            )
        value, seconds = np.median(results, axis=0)
        scores[name].append(value)
        return f"{value:.3f} ({1e3 * seconds:,.0f} ms)"

    rows = ([name, *(cell(name, model) for model in models.values())] for name in problems)
    print_table(title, ["Data", *models], rows)
    return scores


def estimators(goals: Goals) -> None:
    regressors = {
        "MEERegressor": MEERegressor(random_state=0),
        "Least squares": LinearRegression(),
        "Huber": HuberRegressor(),
        "RANSAC": RANSACRegressor(random_state=0),
        "Theil-Sen": TheilSenRegressor(max_subpopulation=2_000, random_state=0),
    }
    noises = {f"20% outliers: {kind}": kind for kind in cases.OUTLIERS} | {"Gaussian noise alone": "none"}
    problems = {name: partial(cases.contaminated, kind, 1_000, 10) for name, kind in noises.items()}
    *misses, _ = compare("RMSE from the truth, 1,000 × 10", regressors, problems, cases.miss).values()
    goals.at_least(
        "MEERegressor with outliers: times below least squares", 5, (row[1] / row[0] for row in misses)
    )

    projections = {
        "QMIProjection": QMIProjection(random_state=0),
        "NCA": NeighborhoodComponentsAnalysis(2, random_state=0),
        "LDA": LinearDiscriminantAnalysis(),
        "PCA": PCA(2),
    }
    problems = {
        f"{kind.capitalize()}, {rows} × {columns}": partial(cases.hidden_classes, kind, rows, columns)
        for kind, rows, columns in (
            ("rings", 600, 12),
            ("three rings", 600, 12),
            ("xor", 600, 12),
            ("rings", 100, 20),
        )
    }
    scores = compare("Held-out nearest-neighbour accuracy", projections, problems, cases.neighbour_accuracy)
    by_size(goals, "QMIProjection", "accuracy", 0.9, scores)

    pursuers = {
        "ProjectionPursuit, 1 direction": ProjectionPursuit(1, random_state=0),
        "FastICA, best of all": FastICA(random_state=0),
        "PCA, best of 2": PCA(2),
    }
    shares = {"Two equal clusters": (0.5, 0.5), "Two, 79 to 21": (0.79, 0.21), "Four": (0.25,) * 4}
    problems = {
        f"{name}, {rows} × {columns}": partial(cases.hidden_clusters, each, rows, columns)
        for rows, columns in ((600, 12), (100, 20))
        for name, each in shares.items()
    }
    scores = compare(
        "Correlation with the hidden direction",
        pursuers,
        problems,
        lambda model, inputs, signal: cases.best_correlation(model.fit_transform(inputs), signal),
    )
    by_size(goals, "ProjectionPursuit", "correlation", 0.98, scores)


def by_size(goals: Goals, model: str, score: str, goal: float, scores: dict[str, list]) -> None:
    for size in ("600 × 12", "100 × 20"):
        goals.at_least(
            f"{model}, {size}: {score}", goal, (row[0] for name, row in scores.items() if size in name)
        )


def main() -> None:
    goals = Goals()
    with warnings.catch_warnings(action="ignore"):  # The peers' failures to converge show in their scores.
        header = ["Network", "itlviz ms", "PyTorch ms", "Ratio", "torch.compile ms", "Ratio"]
        print_table(f"One step at N = {ROWS:,}", header, step_rows(goals))
        header = ["Network", *(f"N = {rows:,}" for rows in SIZES), "Last ratio"]
        print_table("One step in ms as the rows grow", header, growth_rows(goals))
        estimators(goals)
    goals.print()


if __name__ == "__main__":
    main()
