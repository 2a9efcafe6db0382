"""The page's words and numbers: the score table, the curves, the formula and the notes."""

import numpy as np

from itlviz.data.tables.cells import quote
from itlviz.experiments.networks.criteria import CRITERIA
from itlviz.experiments.networks.diagram import MOST_LINKS
from itlviz.experiments.networks.model import CROSS_ENTROPY, MSE, Model
from itlviz.experiments.networks.scoring import ACCURACY, RMSE, TRUE_RMSE, score_name, shares
from itlviz.experiments.networks.state import State
from itlviz.experiments.shared.picture import (
    CROSS,
    GUIDE,
    INK,
    REAL,
    VIRTUAL,
    Curve,
    CurveChart,
    Details,
    Formula,
    number,
)

RIVAL_COLOURS = {MSE: VIRTUAL, CROSS_ENTROPY: INK, "PCA": VIRTUAL, "LDA": CROSS}
SHORT_NAMES = {CROSS_ENTROPY: "CE"}
PARTS = ("training", "held out")
AT_FINAL_SIGMA = "at the final σ"


def scores(state: State, model: Model) -> dict[str, float]:
    if state.assessment is None:
        return {}
    symbol = CRITERIA[model.settings.criterion].symbol
    annealed = (
        {f"{symbol}, {AT_FINAL_SIGMA}": state.assessment.final_value} if model.settings.anneal > 1 else {}
    )
    pairs = {
        symbol: (
            state.assessment.reading.estimate.value,
            state.assessment.held_value,
        ),
        **{
            _curve_of(model, name): result.score
            for name, result in {"network": state.assessment.result, **state.rivals}.items()
        },
    }
    return {
        f"{name}, {part}": value
        for name, pair in pairs.items()
        for part, value in zip(PARTS, pair, strict=True)
    } | annealed


def _curve_of(model: Model, method: str) -> str:
    return f"{score_name(model)} ({method})"


def charts(state: State, model: Model) -> list[CurveChart]:
    def both(name: str, prefix: str = "") -> list[Curve]:
        return [Curve(f"{name}, {part}", prefix + part, REAL, part != "training") for part in PARTS]

    symbol, name = CRITERIA[model.settings.criterion].symbol, score_name(model)
    held = len(state.problem.held) > 0
    rivals = [
        Curve(
            f"{_curve_of(model, rival)}, {PARTS[held]}",
            SHORT_NAMES.get(rival, rival),
            RIVAL_COLOURS[rival],
            held,
        )
        for rival in state.rivals
    ]
    annealed = [Curve(f"{symbol}, {AT_FINAL_SIGMA}", AT_FINAL_SIGMA, GUIDE)] * (model.settings.anneal > 1)
    return [
        CurveChart(name, [*both(_curve_of(model, "network")), *rivals], log_y=name == TRUE_RMSE),
        CurveChart(f"Criterion: {symbol}", [*both(symbol), *annealed]),
    ]


def score_table(state: State, model: Model) -> Details | None:
    if state.assessment is None:
        return None
    name, results = score_name(model), {model.method: state.assessment.result, **state.rivals}

    def text(value: float) -> str:
        return "–" if np.isnan(value) else f"{value:.1f}" if name == ACCURACY else number(value, 3)

    results |= {"Linear fit": state.linear} if state.linear else {}
    rows = [["", *PARTS]]
    for method, result in results.items():
        rows.append([method, *map(text, result.score)])
    if name == RMSE and (target := state.problem.source.target):
        # Outliers dominate an RMSE, which then favours the method that chases them.
        for method, result in results.items():
            errors = (result.shown - state.problem.shown.desired, result.held - state.problem.held.desired)
            medians = (np.median(np.abs(each)) * target.scale[0] if len(each) else np.nan for each in errors)
            rows.append([f"{method}, median |error|", *map(text, medians)])
    if name == ACCURACY and model.settings.data == "table" and state.problem.has_rare_class:
        rows += [[method, *map(text, pair)] for method, pair in _rare_class_scores(state, model).items()]
    return Details(name, [], rows)


def _rare_class_scores(state: State, model: Model) -> dict[str, list[float]]:
    """Beside a rare class a high accuracy says little: what guessing scores, and how much of it is found."""
    assert state.assessment is not None
    problem, result = state.problem, state.assessment.result
    classes, sizes = np.unique(problem.training.labels, return_counts=True)
    common, rare, names = classes[sizes.argmax()], classes[sizes.argmin()], problem.source.class_names
    guessed, found = [], []
    for rows, asked in ((problem.shown, None), (problem.held, result.held)):
        is_rare = rows.labels == rare
        guessed.append(100 * np.mean(rows.labels == common) if len(rows) else np.nan)
        found.append(
            100 * np.mean(shares(model, result.shown, asked).argmax(axis=1)[is_rare] == rare)
            if is_rare.any()
            else np.nan
        )
    return {
        f"Always {quote(names[common])}": guessed,
        f"{model.method}, on {quote(names[rare])} alone": found,
    }


def formulas(state: State, model: Model) -> list[Formula]:
    if state.assessment is None:
        return []
    criterion, reading = CRITERIA[model.settings.criterion], state.assessment.reading
    goal = "maximised" if criterion.maximise else "minimised"
    return [Formula(criterion.tex, f"= {number(reading.estimate.value, 3)}, {goal}")]


def notes(state: State, model: Model) -> list[str]:
    problem, settings = state.problem, model.settings
    remarks = list(problem.source.notes)
    if len(problem.shown) + len(problem.held) < len(problem.source.rows):
        remarks.append(
            f"Drawing and scoring {len(problem.shown):,} of {len(problem.training):,} training rows "
            f"and {len(problem.held):,} held out."
        )
    batch = model.training(state.step).batch
    if batch is not None and batch != settings.batch and batch < len(problem.training):
        remarks.append(f"The criterion has over three dimensions, so each step takes {batch} rows.")
    if settings.starts > 1:
        remarks.append(f"This start was chosen from {settings.starts}, after a short trial.")
    if (sigma := model.sigma_at(state.step)) != settings.sigma:
        remarks.append(f"σ is now {sigma:.2f}.")
    if settings.anneal > 1:
        remarks.append(
            f"Shrinking σ itself moves the criterion. The curve “{AT_FINAL_SIGMA}” shows learning alone."
        )
    if state.weights.size - sum(layer.width for layer in model.network.layers) > MOST_LINKS:
        remarks.append(f"The {MOST_LINKS} strongest weights are drawn.")
    return [remark for remark in remarks if remark]
