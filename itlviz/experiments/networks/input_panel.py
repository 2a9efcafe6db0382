"""The inputs, with the network's decision surface, its outputs' levels or its fitted curve."""

from dataclasses import replace

import numpy as np

from itlviz.data.units import Units
from itlviz.experiments.networks import marks as common
from itlviz.experiments.networks.model import MSE, Model
from itlviz.experiments.networks.scoring import shares
from itlviz.experiments.networks.state import State
from itlviz.experiments.shared.marks import contours, scatter
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    REAL,
    VIRTUAL,
    Axis,
    Drawing,
    Images,
    Lines,
    Mark,
    Points,
    rgb,
)
from itlviz.kernels import FloatArray

ACROSS, UP = 65, 50
WASH = 0.3
RESPONSE_REACH = 3.0


def input_panel(state: State, model: Model) -> Drawing:
    source = state.problem.source
    if source.target is None:
        drawing = _plane(state, model)
    elif source.series:
        drawing = _over_time(state, model, source.target)
    elif len(source.units.names) == 1:
        drawing = _fitted_curve(state, model, source.target)
    else:
        drawing = _against_desired(state, model, source.target)
    return replace(drawing, editable=source.paintable)


def _axis(units: Units, column: int, reach: float) -> Axis:
    return Axis(units.names[column], -reach, reach, float(units.centre[column]), float(units.scale[column]))


def _response_axis(state: State, target: Units) -> Axis:
    """Around all but the wildest desired values. It must not move under a brush."""
    if state.problem.source.paintable:
        return _axis(target, 0, RESPONSE_REACH)
    low, high = np.quantile(state.problem.shown.desired.clip(-8, 8), [0.005, 0.995]).tolist()
    margin = 0.1 * (high - low) + 0.05
    return replace(_axis(target, 0, 1), low=low - margin, high=high + margin)


def _plane(state: State, model: Model) -> Drawing:
    problem, units = state.problem, state.problem.source.units
    reach, columns = common.reach_of(problem), len(units.names)
    x = _axis(units, 0, reach * common.ASPECT)
    y = _axis(units, 1, reach) if columns > 1 else Axis("", -reach, reach, ticks=[])
    labelled = model.settings.switch == 3
    marks: list[Mark] = []
    if state.assessment:
        result = state.assessment.result
        outputs = result.readout(model.outputs(state.weights, common.input_plane(problem, ACROSS, UP)))
        if labelled:
            colours = _washed(shares(model, result.shown, outputs).clip(0, 1)).reshape(1, ACROSS, UP, 3)
            marks.append(Images(colours, np.array([[x.low, y.low, x.high, y.high]])))
        else:
            grids = [np.linspace(x.low, x.high, ACROSS), np.linspace(y.low, y.high, UP)]
            levels = np.linspace(-0.8, 0.8, 9) * (1 if model.is_bounded else 3)
            for values in outputs.T[:2]:
                lines = contours(grids, values.reshape(ACROSS, UP), levels)
                marks.append(Lines(lines, 1, colour=GUIDE, opacity=0.6, label="equal output"))
    shown, held = (
        rows.inputs[:, :2] if columns > 1 else np.column_stack([rows.inputs, 2 * scatter(len(rows))])
        for rows in (problem.shown, problem.held)
    )
    marks += common.row_dots(problem, model.settings, shown, held)
    title = "Inputs and decisions" if labelled else "Inputs"
    return Drawing(x, y, marks, title=title + f" (2 of {columns} inputs)" * (columns > 2))


def _washed(probabilities: FloatArray) -> FloatArray:
    """The likeliest class's colour, fading to white where it leads the next by little."""
    ranked = np.sort(np.pad(probabilities, ((0, 0), (1, 0))), axis=1)
    lead = np.sqrt(ranked[:, -1:] - ranked[:, -2:-1])
    return 255 + WASH * lead * (rgb(CLASS_COLOURS)[probabilities.argmax(axis=1)] - 255)


def _answers(state: State, model: Model, across: FloatArray, inputs: FloatArray) -> list[Mark]:
    """The network's and its twin's answers as curves."""
    if state.assessment is None:
        return []
    ours = state.assessment.result.readout(model.outputs(state.weights, inputs))
    curves = [(ours, REAL, model.method, 2.6)]
    if state.assessment.twins:
        curves.insert(0, (model.outputs(state.twin_weights, inputs), VIRTUAL, MSE, 2.0))
    return [
        Lines(np.column_stack([across, values]), width, colour=colour, label=label, glides=True)
        for values, colour, label, width in curves
    ]


def _truth(across: FloatArray, clean: FloatArray) -> list[Mark]:
    known = np.isfinite(clean[:, 0])
    xy = np.column_stack([across, clean])[known][np.argsort(across[known])]
    return [Lines(xy, 5, colour=GUIDE, opacity=0.3, label="noise-free")] if known.any() else []


def _fitted_curve(state: State, model: Model, target: Units) -> Drawing:
    problem = state.problem
    x = _axis(problem.source.units, 0, common.reach_of(problem))
    xs = np.linspace(x.low, x.high, 120)
    shown, held = (np.hstack([rows.inputs, rows.desired]) for rows in (problem.shown, problem.held))
    marks = [
        *_truth(problem.shown.inputs[:, 0], problem.shown.clean),
        *(
            replace(dots, opacity=0.5)
            for dots in common.row_dots(problem, model.settings, shown, held, size=0.75)
        ),
        *_answers(state, model, xs, xs[:, None]),
    ]
    return Drawing(
        x, _response_axis(state, target), marks, title="Data and fitted curves", equal_scales=False
    )


def _over_time(state: State, model: Model, target: Units) -> Drawing:
    rows = common.timeline(state.problem)
    times = np.arange(len(rows), dtype=np.float64)
    marks = [
        *_truth(times, rows.clean),
        Points(
            np.column_stack([times, rows.desired]),
            2,
            opacity=0.6,
            label="desired",
            rows=common.table_rows(state.problem, rows.numbers),
        ),
        *_answers(state, model, times, rows.inputs),
    ]
    title = "Held-out series" if rows.held[0] else "Training series"
    x = Axis("t", -1, len(rows), float(rows.numbers[0]))
    return Drawing(x, _response_axis(state, target), marks, title=title, equal_scales=False)


def _against_desired(state: State, model: Model, target: Units) -> Drawing:
    """With several inputs no curve can be drawn, so each answer is set against the one desired."""
    x, problem = _response_axis(state, target), state.problem
    marks: list[Mark] = [Lines(np.array([[x.low, x.low], [x.high, x.high]]), 1, True, colour=GUIDE)]
    results = {**state.rivals, model.method: state.assessment.result} if state.assessment else {}
    for name, result in results.items():
        xy = np.hstack([problem.shown.desired, result.shown])
        dots = Points(xy, 2.2, colour=VIRTUAL if name == MSE else REAL, opacity=0.7, glides=True)
        marks.append(replace(dots, label=name, rows=common.table_rows(problem, problem.shown.numbers)))
        if model.settings.show_held:
            rows = common.table_rows(problem, problem.held.numbers)
            marks.append(
                replace(dots, xy=np.hstack([problem.held.desired, result.held]), hollow=True, rows=rows)
            )
    return Drawing(x, replace(x, label="output"), marks, title="Outputs against desired", equal_scales=False)
