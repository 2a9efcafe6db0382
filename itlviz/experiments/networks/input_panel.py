"""The inputs, with the network's decision surface, its outputs' levels or its fitted curve."""

from dataclasses import replace

import numpy as np

from itlviz.data.units import Units
from itlviz.experiments.networks import marks as common
from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.scoring import shares
from itlviz.experiments.networks.state import TWIN, State
from itlviz.experiments.shared.cloud_marks import contours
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
        drawing = _against_desired(state, source.target)
    return replace(drawing, editable=source.paintable)


def _axis(units: Units, column: int, reach: float) -> Axis:
    return Axis(units.names[column], -reach, reach, float(units.centre[column]), float(units.scale[column]))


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
            probabilities = shares(model, result.shown, outputs).clip(0, 1)
            colours = 255 + WASH * (probabilities @ rgb(CLASS_COLOURS)[: probabilities.shape[1]] - 255)
            marks.append(
                Images(colours.reshape(1, ACROSS, UP, 3), np.array([[x.low, y.low, x.high, y.high]]))
            )
        else:
            grids = [np.linspace(x.low, x.high, ACROSS), np.linspace(y.low, y.high, UP)]
            levels = np.linspace(-0.8, 0.8, 9) * (1 if model.is_bounded else 3)
            for values in outputs.T[:2]:
                lines = contours(grids, values.reshape(ACROSS, UP), levels)
                marks.append(Lines(lines, 1, colour=GUIDE, opacity=0.6, label="equal output"))
    shown, held = (
        rows.inputs[:, :2] if columns > 1 else np.column_stack([rows.inputs, 2 * common.scatter(len(rows))])
        for rows in (problem.shown, problem.held)
    )
    marks += common.row_dots(problem, model.settings, shown, held)
    title = "Inputs" if columns <= 2 else f"Inputs 1 and 2 of {columns}"
    return Drawing(x, y, marks, title=title + " and decisions" * labelled)


def _answers(state: State, model: Model, across: FloatArray, inputs: FloatArray) -> list[Mark]:
    """The network's and its twin's answers as curves."""
    if state.assessment is None:
        return []
    ours = state.assessment.result.readout(model.outputs(state.weights, inputs))
    curves = [(ours, REAL, model.method, 2.6)]
    if state.assessment.twin:
        curves.insert(0, (model.outputs(state.twin_weights, inputs), VIRTUAL, TWIN, 2.0))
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
        x, _axis(target, 0, RESPONSE_REACH), marks, title="Data and fitted curves", equal_scales=False
    )


def _over_time(state: State, model: Model, target: Units) -> Drawing:
    rows = common.timeline(state.problem)
    times = np.arange(len(rows), dtype=np.float64)
    marks = [
        *_truth(times, rows.clean),
        Points(np.column_stack([times, rows.desired]), 2, opacity=0.6, label="desired"),
        *_answers(state, model, times, rows.inputs),
    ]
    reach = RESPONSE_REACH if np.abs(rows.desired).max() > 1.3 else 1.5
    title = "Held-out series" if rows.held[0] else "Training series"
    x = Axis("t", -1, len(rows), float(rows.numbers[0]))
    return Drawing(x, _axis(target, 0, reach), marks, title=title, equal_scales=False)


def _against_desired(state: State, target: Units) -> Drawing:
    """With several inputs no curve can be drawn, so each answer is set against the one desired."""
    x = _axis(target, 0, RESPONSE_REACH)
    marks: list[Mark] = [Lines(np.array([[x.low, x.low], [x.high, x.high]]), 1, True, colour=GUIDE)]
    if state.assessment:
        problem = state.problem
        for result, colour in ((state.assessment.twin, VIRTUAL), (state.assessment.result, REAL)):
            for rows, answers in (
                ((problem.shown, result.shown), (problem.held, result.held)) if result else ()
            ):
                xy = np.hstack([rows.desired, answers])
                marks.append(
                    Points(xy, 2.2, hollow=rows is problem.held, colour=colour, opacity=0.7, glides=True)
                )
    return Drawing(x, replace(x, label="output"), marks, title="Outputs against desired", equal_scales=False)
