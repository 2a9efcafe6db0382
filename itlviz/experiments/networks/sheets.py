"""The weights and outputs for download, in the data's own units."""

import numpy as np

from itlviz.experiments.networks.model import CROSS_ENTROPY, Model
from itlviz.experiments.networks.rows import numbered
from itlviz.experiments.networks.scoring import shares
from itlviz.experiments.networks.state import State
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray
from itlviz.learning.linear import Affine
from itlviz.limits import InputError


def _networks(state: State, model: Model) -> dict[str, tuple[FloatArray, Affine]]:
    """Each network's weights, and the map from its last layer to its answers in the target's units."""
    if state.assessment is None:
        raise InputError(state.trouble)
    found = {model.method: (state.weights, state.assessment.result.readout)}
    found |= {name: (state.twin_weights, twin.readout) for name, twin in state.assessment.twins.items()}
    if target := state.problem.source.target:
        for name, (weights, readout) in found.items():
            matrix = readout.matrix * target.scale
            found[name] = (weights, Affine(readout.centre - target.centre / matrix[0], matrix))
    return found


def weights_sheet(state: State, model: Model) -> Sheet:
    """A row for each weight. Scaling and whitening are folded in, and the read-out is a last linear layer."""
    units, frame = state.problem.source.units, state.problem.frame
    entry = frame.matrix / units.scale[:, None]
    origin = units.from_stage(frame.centre)
    records = []
    for method, (weights, readout) in _networks(state, model).items():
        network = model.twin_network if method == model.twin else model.network
        first, *rest = network.blocks(weights)
        slopes = first[:, :-1] @ entry.T
        blocks = [
            np.column_stack([slopes, first[:, -1] - slopes @ origin]),
            *rest,
            np.column_stack([readout.matrix.T, -readout.centre @ readout.matrix]),
        ]
        sources = list(units.names)
        activations = [*(layer.activation for layer in network.layers), "linear"]
        for layer, (block, activation) in enumerate(zip(blocks, activations, strict=True), 1):
            for unit, row in enumerate(block.tolist(), 1):
                records += [
                    (method, layer, unit, activation, *each)
                    for each in zip([*sources, "bias"], row, strict=True)
                ]
            sources = [f"unit {unit + 1}" for unit in range(len(block))]
    names = ("trained by", "layer", "unit", "activation", "from", "weight")
    return list(zip(names, zip(*records, strict=True), strict=True))


def outputs_sheet(state: State, model: Model) -> Sheet:
    source = state.problem.source
    rows = source.rows
    sheet: Sheet = [
        ("row", rows.numbers),
        ("part", np.where(rows.held, "held out", "training")),
        *zip(source.units.names, source.units.from_stage(rows.inputs).T, strict=True),
    ]
    classes = np.array(source.class_names)
    if source.target:
        sheet.append((source.target.names[0], source.target.from_stage(rows.desired)[:, 0]))
    elif len(classes) and model.settings.job.target != "none":
        sheet.append((source.columns.get("target") or "class", classes[rows.labels]))
    for method, (weights, readout) in _networks(state, model).items():
        respond = model.twin_outputs if method == model.twin else model.outputs
        answers = readout(respond(weights, rows.inputs))
        sheet += zip(
            (f"{name} ({method})" for name in numbered("y", answers.shape[1])), answers.T, strict=True
        )
        if method == CROSS_ENTROPY:
            sheet.append((f"predicted class ({method})", classes[answers.argmax(axis=1)]))
        elif state.assessment and model.settings.switch == 3 and not source.target:
            likeliest = shares(model, state.assessment.result.shown, answers).argmax(axis=1)
            sheet.append(("predicted class", classes[likeliest]))
    return sheet
