"""A table's columns as the channels of a recording."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from itlviz.data.audio.decoding import NotAudio, read_audio
from itlviz.data.tables import DecimalMark, Table, read_table
from itlviz.data.tables.cells import quote
from itlviz.limits import MAX_CHANNELS, InputError
from itlviz.separation.progress import Progress
from itlviz.separation.recording import Recording

_AUDIO_NAME = re.compile(r"(?i)\.(wav|flac|mp[34]|m4a|aac|og[ga]|opus|webm|aiff?)$")


def read_audio_or_table(
    source: bytes | Path, name: str, *, decimal: DecimalMark = "auto", progress: Progress | None = None
) -> Recording | Table:
    """Audio if the content is audio. Otherwise a table, unless the name promised audio."""
    try:
        return read_audio(source, name, progress)
    except NotAudio as refusal:
        if _AUDIO_NAME.search(name):
            raise
        try:
            return read_table(source, decimal=decimal)
        except InputError as error:
            raise InputError(f"{refusal} Nor is it a table: {error}", error.setting) from None


def from_table(table: Table, columns: Sequence[str] | None = None) -> Recording:
    """The named columns or, by default, every variable but one that counts time, which gives the rate."""
    notes, rate = [], 1.0
    usable = [column.name for column in table.columns if column.kind == "number" and not column.problem]
    steps = {name: step for name in usable if (step := _time_step(table, name))}
    if steps:
        rate = 1 / next(iter(steps.values()))
    if columns is None:
        columns = [name for name in table.variables if name not in steps]
        notes = table.constant_notes + [
            f"Column {quote(name)} rises in even steps, so it was taken as time, not a channel."
            for name in steps
        ]
    if not 2 <= len(columns) <= MAX_CHANNELS:
        advice = f"Choose 2 to {MAX_CHANNELS} columns to separate, not {len(columns)}."
        raise InputError(" ".join([advice, *notes]), "columns")
    selection = table.select(columns)
    return Recording(
        selection.values, rate, selection.names, (*table.notes, *notes, *selection.notes), is_sound=False
    )


def _time_step(table: Table, name: str) -> float | None:
    """The step of a column that never falls and, gaps and rounding apart, rises evenly."""
    values = table.numbers(name)
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) < 3:
        return None
    steps = np.diff(values[rows]) / np.diff(rows)
    mean = float(steps.mean())
    if steps.min() < 0 or mean <= 0:
        return None
    typical = float(np.median(steps))
    if np.abs(values[rows] - values[rows[0]] - mean * (rows - rows[0])).max() <= 2 * max(mean, typical):
        return mean
    return typical if typical and np.mean(np.abs(steps - typical) < 0.3 * typical) > 0.9 else None
