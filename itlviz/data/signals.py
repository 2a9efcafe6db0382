"""One signal of a workable length, from a recording or a table."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from itlviz.data.audio import Recording
from itlviz.data.tables import Table
from itlviz.limits import MAX_SIGNAL_SAMPLES, MIN_SIGNAL_SAMPLES, InputError


class Signal(NamedTuple):
    """`notes` say what was left out. Only a table's signal has a `column`."""

    values: np.ndarray
    notes: list[str]
    column: str = ""


def one_signal(content: Recording | Table, column: str = "") -> Signal:
    """A channel or a column, scaled to a peak of 1."""
    values, notes, column = (
        _column(content, column) if isinstance(content, Table) else _loudest_channel(content)
    )
    if len(values) < MIN_SIGNAL_SAMPLES:
        raise InputError(f"The signal needs at least {MIN_SIGNAL_SAMPLES} samples, not {len(values)}.")
    if len(values) > MAX_SIGNAL_SAMPLES:
        stretches = sliding_window_view(values, MAX_SIGNAL_SAMPLES)[::MAX_SIGNAL_SAMPLES]
        best = int(np.ptp(stretches, axis=1).argmax())
        first = best * MAX_SIGNAL_SAMPLES + 1
        notes.append(f"Using {MAX_SIGNAL_SAMPLES:,} of {len(values):,} samples, from number {first:,} on.")
        values = stretches[best]
    return Signal(values.astype(np.float64) / (np.abs(values).max() or 1.0), notes, column)


def _column(table: Table, name: str) -> Signal:
    try:
        chosen = table.select([name], prefer="signals")
    except InputError as error:
        error.setting = error.setting or "column"
        raise
    return Signal(chosen.values[:, 0], chosen.notes, chosen.names[0])


def _loudest_channel(recording: Recording) -> Signal:
    loudest = int(np.argmax([np.ptp(channel) for channel in recording.samples.T]))
    notes = [f"Using channel {loudest + 1}, the loudest."] if recording.channels > 1 else []
    return Signal(recording.samples[:, loudest], [*recording.notes, *notes])
