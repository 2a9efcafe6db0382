"""Whether the estimators or the networks page, under their defaults, lose badly to the plain alternative."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSSVD
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import HuberRegressor, LinearRegression
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import estimator_cases
from benchmarks.goals import Goals
from benchmarks.timing import print_table
from itlviz import MEERegressor, QMIProjection
from itlviz.experiments.networks import EXPERIMENT
from itlviz.experiments.shared.run import Run
from tests.networks.paintings import painting

COMPONENTS, FOLDS = (1, 2, 10), 3
PAINTINGS = range(1_000, 1_100)  # Seeds that played no part in choosing the defaults.


class PartialLeastSquares(PLSSVD):
    """It returns only the inputs' scores, as a pipeline needs."""

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)


def projection_rows(goals: Goals, labelled: bool) -> Iterator[list]:
    """Each cell has the score of five or fifteen nearest neighbours, for each number of components."""
    margins = []
    for name, inputs, target in estimator_cases.classes() if labelled else estimator_cases.quantities():
        columns, scores = inputs.shape[1], []
        for count in sorted({min(count, columns) for count in COMPONENTS}):
            peers = [PartialLeastSquares(1)]
            if labelled:
                fisher = LinearDiscriminantAnalysis(n_components=min(count, len(np.unique(target)) - 1))
                peers = [NeighborhoodComponentsAnalysis(count, max_iter=30, random_state=0), fisher]
            judge = KNeighborsClassifier(5) if labelled else KNeighborsRegressor(15)
            models = [QMIProjection(count, random_state=0), *peers, PCA(count)]
            pipelines = (make_pipeline(StandardScaler(), model, judge) for model in models)
            scores.append(
                [100 * cross_val_score(each, inputs, target, cv=FOLDS).mean() for each in pipelines]
            )
        margins += [ours - max(theirs) for ours, *theirs in scores]
        yield [name, *(" / ".join(f"{score:.0f}" for score in model) for model in np.transpose(scores))]
    goals.at_least(
        f"QMIProjection, {'accuracy' if labelled else 'R²'}: points above the best peer", -5, margins
    )


def regression_rows(goals: Goals) -> Iterator[list]:
    ratios = []
    for name, inputs, target in estimator_cases.regressions():
        answers = (
            cross_val_predict(make_pipeline(StandardScaler(), model), inputs, target, cv=FOLDS)
            for model in (LinearRegression(), MEERegressor(random_state=0), HuberRegressor())
        )
        plain, ours, huber = (np.sqrt(np.mean((each - target) ** 2)) for each in answers)
        ratios.append(ours / plain)
        yield [name, f"{ours / plain:.2f}", f"{huber / plain:.2f}"]
    goals.at_most("MEERegressor: times the RMSE of least squares", 1.1, ratios)


def painting_rows(goals: Goals) -> Iterator[list]:
    """A painting is learnt if 95% of its points, training and held out together, get their class."""
    shares = []
    for name, late in (("Two to four classes", False), ("The last class added in mid-run", True)):
        learnt = np.zeros(4)
        for seed in PAINTINGS:
            state = Run(EXPERIMENT, {"data": "paint"}, painting(seed, late)).to_end().state
            sizes = len(state.problem.shown), len(state.problem.held)
            results = state.assessment.result, *map(state.rivals.get, ("Cross-entropy", "LDA", "PCA"))
            learnt += [np.average(result.score, weights=sizes) >= 95 for result in results]
        shares.append(100 * learnt[0] / len(PAINTINGS))
        yield [name, *(f"{count:.0f}" for count in learnt)]
    goals.at_least("Paintings learnt by QMI, %", 95, shares)


def main() -> None:
    goals, counts = Goals(), " / ".join(map(str, COMPONENTS))
    with warnings.catch_warnings(action="ignore"):  # The peers' failures to converge show in their scores.
        print_table(
            "RMSE over that of least squares", ["Data", "MEERegressor", "Huber"], regression_rows(goals)
        )
        header = ["Data", "QMIProjection", "PLS, 1 component", "PCA"]
        print_table(f"R² in %, with {counts} components", header, projection_rows(goals, labelled=False))
        header = ["Data", "QMIProjection", "NCA", "LDA", "PCA"]
        print_table(f"Accuracy in %, with {counts} components", header, projection_rows(goals, labelled=True))
    header = ["Paintings", "QMI", "Cross-entropy", "LDA", "PCA"]
    print_table(f"Random paintings learnt, of {len(PAINTINGS)}", header, painting_rows(goals))
    goals.print()


if __name__ == "__main__":
    main()
