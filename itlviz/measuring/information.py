"""Mutual information between variables of any kind, as accurately as the rows allow."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.limits import MAX_FITTED_ROWS, InputError
from itlviz.measuring.blocks import Block, as_blocks, matched_groups, scored, some_rows
from itlviz.measuring.columns import RankedColumn, distinct_records, with_own_noise
from itlviz.measuring.counting import FEWEST_ROWS, count_information
from itlviz.measuring.features import unexplained
from itlviz.measuring.inputs import as_columns
from itlviz.measuring.measurement import (
    CANNOT_TELL,
    Information,
    Measurement,
    add_up,
    as_measurement,
    best_of,
)
from itlviz.measuring.summaries import summary_bounds

Variable = Sequence[RankedColumn]


class _DeterminedError(Exception):
    """The given columns all but fix both variables, so the regression's errors would pass for information."""


def mutual_information(x: Any, y: Any, given: Any = None) -> Measurement:
    """Shannon's mutual information between `x` and `y` in nats, with `given` held fixed.

    Each argument is one or more columns: an array, a list of rows, a series or a data frame. A column holds
    numbers, ratings with ties, or labels. Text and categorical columns are labels.

    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> round(mutual_information(x, x + noise / 2).value, 1)  # The truth is log(5) / 2.
    0.8
    """
    arguments = {"x": x, "y": y} if given is None else {"x": x, "y": y, "given": given}
    variables = {name: as_columns(values, name) for name, values in arguments.items()}
    count = len(variables["x"][0].codes)
    for name, variable in variables.items():
        if len(variable[0].codes) != count:
            raise InputError(
                f"x has {count:,} rows but {name} has {len(variable[0].codes):,}. Each row is one sample.",
                name,
            )
    return measure_information([variables["x"], variables["y"]], variables.get("given", ()))


def measure_information(variables: Sequence[Variable], given: Variable = ()) -> Measurement:
    """For more than two variables this is their total correlation."""
    (*variables, given), remark = distinct_records([*variables, given])
    columns = sum(column.levels > 1 for variable in (*variables, given) for column in variable)
    return as_measurement(total_correlation(variables, given), columns, remark)


def total_correlation(variables: Sequence[Variable], given: Variable = ()) -> Information:
    """By the chain rule: what two halves share, and then what is shared within each."""
    halves = variables[: len(variables) // 2], variables[len(variables) // 2 :]
    first, second = ([column for variable in half for column in variable] for half in halves)
    within = [total_correlation(half, given) for half in halves if len(half) > 1]
    between = information(first, second, given)
    return add_up([between, *within]) if within else between


def information(x: Variable, y: Variable, given: Variable = ()) -> Information:
    x, y, given = (_informative(variable) for variable in (x, y, given))
    if not x or not y:
        return Information(0.0, 0.0, 0.0)
    x, y = sorted((x, y), key=lambda variable: [column.fingerprint for column in variable])  # For symmetry.
    try:
        return _direct_or_bound(with_own_noise([x, y, given]))
    except _DeterminedError:
        return CANNOT_TELL


def _direct_or_bound(variables: Sequence[Variable]) -> Information:
    blocks, condition = _blocks(variables)
    direct = count_information(blocks[0], blocks[1], condition)
    if len(variables[0]) + len(variables[1]) == 2:
        return _within_limits(direct, blocks)
    if (rows := some_rows(blocks[0].count, MAX_FITTED_ROWS)) is not None:
        variables = with_own_noise([[column.take(rows) for column in variable] for variable in variables])
        blocks, condition = _blocks(variables)
    return _within_limits(best_of([direct, *summary_bounds(variables[:2], blocks, condition)]), blocks)


def _within_limits(estimate: Information, blocks: Sequence[Block]) -> Information:
    for block in blocks:
        if not len(block.numbers) and block.strata is not None and math.isfinite(estimate.high):
            sizes = np.bincount(block.strata)
            # Labels hold at most the log of their number. Each seen just once stands for one never seen.
            estimate = estimate.at_most(math.log(np.count_nonzero(sizes) + np.count_nonzero(sizes == 1)))
    return estimate


def _informative(variable: Variable) -> list[RankedColumn]:
    """Without constants, and with one of any columns that are in the same or the opposite order."""
    if len(variable) == 1:
        return [column for column in variable if column.levels > 1]
    kept: dict[bytes, RankedColumn] = {}
    for column in variable:
        if column.levels > 1:
            kept.setdefault(min(column.codes.tobytes(), (column.levels - 1 - column.codes).tobytes()), column)
    return list(kept.values())


def _blocks(variables: Sequence[Variable]) -> tuple[list[Block], Block | None]:
    """Taking a function of the given columns from a variable leaves its conditional information as it was."""
    *blocks, given = as_blocks(variables)
    if not variables[-1]:
        return blocks, None
    rests = [unexplained(block.numbers, given) for block in blocks]
    if all(_is_only_misfit(rest, given) for rest in rests):
        raise _DeterminedError
    return [Block(scored(rest), block.strata) for rest, block in zip(rests, blocks, strict=True)], given


def _is_only_misfit(rest: FloatArray, given: Block) -> bool:
    """Whether a column's rest is below the noise of ranks, or still mostly a function of `given`."""
    if not len(given.numbers) or not len(rest):
        return False
    variances, groups = rest.var(axis=1), matched_groups(given)
    if variances.min() < 3 / given.count:
        return True
    return len(groups) > FEWEST_ROWS and bool(
        (rest[:, groups].var(axis=2, ddof=1).mean(axis=1) < variances / 2).any()
    )
