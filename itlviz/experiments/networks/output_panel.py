"""Outputs or errors as particles with their forces, and the baselines' outputs drawn alike."""

from dataclasses import replace

import numpy as np

from itlviz.experiments.networks import marks as common
from itlviz.experiments.networks.model import MSE, Model
from itlviz.experiments.networks.rows import numbered
from itlviz.experiments.networks.scoring import Result
from itlviz.experiments.networks.state import Assessment, State
from itlviz.experiments.shared.marks import box_outline, force_arrows, kernel_outline, rectangle, scatter
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    REAL,
    VIRTUAL,
    Axis,
    Drawing,
    Lines,
    Mark,
    Points,
    Text,
)
from itlviz.experiments.shared.sources import some_rows
from itlviz.kernels import FloatArray, grid_sum

BOUNDED_REACH, FREE_REACH = 1.12, 3.0
ARROW_LENGTH = 0.085
ARROWS_BY_DIMENSION = {1: 40, 2: 70}
# One-dimensional panels run from 0 to 1 upwards: densities stand on the floor, and dots lie in a band below.
FLOOR, BAND_CENTRE, BAND_HEIGHT = 0.55, 0.27, 0.46
NO_SCALE = Axis("", 0, 1, ticks=[])


def output_panel(state: State, model: Model) -> Drawing:
    if state.assessment is None:
        return Drawing(Axis("", -1, 1), Axis("", -1, 1), [], title="Outputs")
    if model.on_errors:
        return _errors(state, model, state.assessment)
    problem, reading = state.problem, state.assessment.reading
    index, last = model.layer_at(state.step), len(model.network.layers) - 1
    shown, held = reading.outputs, model.responses(state.weights, problem.held.inputs)[index + 1].T
    if model.whitens and len(held):
        held = model.whitening(state.weights)(held)
    reach = BOUNDED_REACH if model.network.layers[index].activation in ("tanh", "sigmoid") else FREE_REACH
    width, sigma = shown.shape[1], model.sigma_at(state.step)
    names = numbered("y" if index == last else "h", width)
    title = "Outputs" if index == last else f"Layer {index + 1}'s outputs"
    title += f", 2 of {width}," if width > 2 else ""
    forces, x = reading.forces[:, :2], Axis(names[0], -reach, reach)
    if width > 1:
        y, shown, held = Axis(names[1], -reach, reach), shown[:, :2], held[:, :2]
        x = replace(x, low=-reach * common.ASPECT, high=reach * common.ASPECT)
        backdrop: list[Mark] = [replace(box_outline((1, 1)), width=1)] if reach == BOUNDED_REACH else []
        backdrop += kernel_outline(np.full(2, sigma), x, y, None)
    elif problem.source.target:
        target = problem.source.target
        top = BOUNDED_REACH if np.abs(problem.shown.desired).max() <= BOUNDED_REACH else FREE_REACH
        y = Axis(target.names[0], -top, top, float(target.centre[0]), float(target.scale[0]))
        shown, held = np.hstack([shown, problem.shown.desired]), np.hstack([held, problem.held.desired])
        backdrop = kernel_outline(np.full(2, sigma), x, y, None)
    else:
        y, backdrop = NO_SCALE, [*_densities(model, shown, x, sigma), *_kernel_bar(x, sigma)]
        shown, held = _in_band(shown), _in_band(held)
    marks = [
        *backdrop,
        *common.row_dots(problem, model.settings, shown, held),
        *_arrows(state, model, shown, forces, x),
    ]
    return Drawing(x, y, marks, title=f"{title} and their forces", equal_scales=width > 1)


def baseline_panel(name: str, result: Result, model: Model, large: bool) -> Drawing:
    """Each axis is standardised, as the read-out is blind to scale."""
    centre, spread = result.shown.mean(axis=0), result.shown.std(axis=0) + 1e-12
    shown, held = (((each - centre) / spread)[:, :2] for each in (result.shown, result.held))
    names = numbered(name[:2], result.shown.shape[1])
    reach = common.reach_of_classes(model.problem, shown, FREE_REACH)
    x, y = Axis(names[0], -reach * common.ASPECT, reach * common.ASPECT), NO_SCALE
    marks: list[Mark] = []
    if shown.shape[1] == 1:
        marks += _densities(model, shown, x, 0.2)
        shown, held = _in_band(shown), _in_band(held)
    else:
        y = Axis(names[1], -reach, reach)
    marks += common.row_dots(model.problem, model.settings, shown, held, size=1.0 if large else 0.6)
    if not large:
        corners = rectangle(x.low, y.low, x.high, y.high)
        marks.append(Lines(corners, 1.5, colour=GUIDE, opacity=0.5))
    return Drawing(x, y, marks, title=name, axes=large, equal_scales=y is not NO_SCALE)


def _errors(state: State, model: Model, assessment: Assessment) -> Drawing:
    assert state.problem.source.target is not None
    x = Axis(
        "error: output − desired", -FREE_REACH, FREE_REACH, 0, float(state.problem.source.target.scale[0])
    )
    sigma, desired = model.sigma_at(state.step), state.problem.shown.desired
    samples = [(assessment.result.shown - desired, REAL, model.method, 0.36, 0.3)]
    if assessment.twins:
        samples.insert(0, (assessment.twins[MSE].shown - desired, VIRTUAL, MSE, 0.1, 0.14))
    marks = _density_curves([(errors, colour) for errors, colour, *_ in samples], x, sigma)
    rows = common.table_rows(state.problem, state.problem.shown.numbers)
    for errors, colour, label, centre, height in samples:
        xy = _in_band(errors, centre, height)
        marks += [
            Points(xy, 2, colour=colour, opacity=0.7, glides=True, rows=rows),
            Text(x.high, centre, label, "right", 11, colour=colour),
        ]
    marks += [*_arrows(state, model, xy, assessment.reading.forces, x), *_kernel_bar(x, sigma)]
    return Drawing(x, NO_SCALE, marks, title="Errors and their forces", equal_scales=False)


def _arrows(state: State, model: Model, xy: FloatArray, forces: FloatArray, x: Axis) -> list[Mark]:
    if not model.settings.arrows:
        return []
    some, height = some_rows(len(xy), ARROWS_BY_DIMENSION[forces.shape[1]]), x.span / common.ASPECT
    scale = ARROW_LENGTH * height / max(state.strong_force, 1e-12)
    label = f"force (on {len(some)})" if len(some) < len(xy) else "force"
    return [force_arrows(xy[some], forces[some], scale, height, label)]


def _in_band(values: FloatArray, centre: float = BAND_CENTRE, height: float = BAND_HEIGHT) -> FloatArray:
    return np.column_stack([values[:, 0], centre + height * scatter(len(values))])


def _densities(model: Model, values: FloatArray, x: Axis, sigma: float) -> list[Mark]:
    """One for each class where the labels matter, and otherwise one for all."""
    labels = model.problem.shown.labels
    if model.settings.switch < 3:
        return _density_curves([(values, REAL)], x, sigma)
    return _density_curves([(values[labels == k], CLASS_COLOURS[k]) for k in np.unique(labels)], x, sigma)


def _density_curves(samples: list[tuple[FloatArray, str]], x: Axis, sigma: float) -> list[Mark]:
    xs = np.linspace(x.low, x.high, 200)
    sums = [grid_sum(np.ascontiguousarray(values), np.array([sigma]), [xs]) for values, _ in samples]
    top = max(float(np.max(sums)), 1e-30)
    marks: list[Mark] = []
    for heights, (_, colour) in zip(sums, samples, strict=True):
        curve = np.column_stack([xs, FLOOR + (0.95 - FLOOR) * heights / top])
        outline = np.vstack([[x.low - x.span, FLOOR], curve, [x.high + x.span, FLOOR]])
        marks.append(Lines(outline, 1.8, fill=0.15, colour=colour, glides=True))
    return marks


def _kernel_bar(x: Axis, sigma: float) -> list[Mark]:
    left = x.low + 0.03 * x.span
    return [
        Lines(np.array([[left, 0.95], [left + sigma, 0.95]]), 2),
        Text(left + sigma + 0.01 * x.span, 0.95, "σ", "left"),
    ]
