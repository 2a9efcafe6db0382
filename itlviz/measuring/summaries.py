"""Lower bounds from summaries of many columns.

A function of a variable holds no more information than the variable does. But where the rows are too sparse
to show a dependence among many columns, they can still show it between the right summaries.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.measuring.blocks import Block, scored, whiten
from itlviz.measuring.columns import RankedColumn
from itlviz.measuring.counting import FEWEST_ROWS, count_information
from itlviz.measuring.features import additive_features, canonical_weights, indicators, unexplained
from itlviz.measuring.measurement import Information, add_up

_MOST_VARIATES = 8


def summary_bounds(
    variables: Sequence[Sequence[RankedColumn]], blocks: Sequence[Block], given: Block | None
) -> Iterator[Information]:
    """`blocks` are the two `variables`, with what `given` explains taken out."""
    if any(len(block.numbers) > 1 for block in blocks):
        yield count_information(_distance_from_centre(blocks[0]), _distance_from_centre(blocks[1]), given)
    if blocks[0].count >= 4 * FEWEST_ROWS:
        yield from _canonical_bounds(variables, blocks, given)


def _distance_from_centre(block: Block) -> Block:
    """It shows a shared scale, as in heavy-tailed data whose columns all swing together."""
    if len(block.numbers) < 2:
        return block
    return Block(scored((whiten(block.numbers)[0] ** 2).sum(axis=0, keepdims=True)), block.strata)


def _canonical_bounds(
    variables: Sequence[Sequence[RankedColumn]], blocks: Sequence[Block], given: Block | None
) -> Iterator[Information]:
    """The sums of curves of the columns that correlate most, found on each half and measured on the other."""
    count = blocks[0].count
    features = [_features(variable) for variable in variables]
    if given is not None:
        features = [unexplained(each, given) for each in features]
    halves = np.array_split(np.random.default_rng(0).permutation(count), 2)
    fits = [canonical_weights(*(each[:, rows] for each in features)) for rows in halves]

    def measure(weights: list[FloatArray], variates: int, rows: np.ndarray) -> Information:
        x, y = (
            Block(scored(weight[:variates] @ feature[:, rows])) if len(variable) > 1 else _half(block, rows)
            for variable, block, feature, weight in zip(variables, blocks, features, weights, strict=True)
        )
        return count_information(x, y, given and _half(given, rows))

    widest = max(map(len, variables))
    clear = min(_MOST_VARIATES, widest - 1, *(clear for _, clear in fits))
    for variates in sorted({1, max(clear, 1)}):
        both = [
            measure(weights, variates, rows) for (weights, _), rows in zip(fits, halves[::-1], strict=True)
        ]
        yield add_up(both, weight=0.5)


def _half(block: Block, rows: np.ndarray) -> Block:
    part = block.take(rows)
    return Block(scored(part.numbers), part.strata)


def _features(variable: Sequence[RankedColumn]) -> FloatArray:
    count = len(variable[0].codes)
    scores = np.array([each.tied_scores for each in variable if each.is_ordered]).reshape(-1, count)
    classes = [indicators(each.codes) for each in variable if not each.is_ordered]
    return np.vstack([additive_features(scores), *classes])
