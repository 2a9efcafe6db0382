"""A table's columns as the channels of a recording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from itlviz.data.audio.decoding import NotAudio, read_audio
from itlviz.data.tables import DecimalMark, Table, read_table
from itlviz.data.tables.cells import quote
from itlviz.data.tables.roles import time_step
from itlviz.limits import MAX_CHANNELS, InputError
from itlviz.progress import Progress
from itlviz.separation.recording import Recording, Samples

_AUDIO_NAME = re.compile(r"(?i)\.(wav|flac|mp[34]|m4a|aac|og[ga]|opus|webm|aiff?)$")


@dataclass(frozen=True, eq=False, kw_only=True)
class _TableRecording(Recording):
    complete: np.ndarray
    """Which of the table's rows are among the samples."""


def in_table_rows(recording: Recording, sources: Samples) -> Samples:
    """With NaN for each row that was left out, so that the sources line up with the table."""
    if not isinstance(recording, _TableRecording):
        return sources
    rows = np.full((len(recording.complete), sources.shape[1]), np.nan, sources.dtype)
    rows[recording.complete] = sources
    return rows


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
    steps = {name: step for name in usable if (step := time_step(table.numbers(name)))}
    if steps:
        rate = 1 / next(iter(steps.values()))
    if columns is None:
        columns = [name for name in table.signals if name not in steps]
        notes = table.left_out_notes + [
            f"Column {quote(name)} {'rises in even steps' if name in steps else 'never falls'}, "
            "so it was taken as time, not a channel."
            for name in [name for name in table.variables if name not in columns][:MAX_CHANNELS]
        ]
    if not 2 <= len(columns) <= MAX_CHANNELS:
        advice = f"Choose 2 to {MAX_CHANNELS} columns to separate, not {len(columns)}."
        raise InputError(" ".join([advice, *notes, *table.notes]), "columns")
    selection = table.select(columns)
    notes = [*table.notes, *notes, *selection.notes]
    complete = np.bincount(selection.rows, minlength=table.rows) > 0
    return _TableRecording(
        selection.values, rate, selection.names, tuple(notes), is_sound=False, complete=complete
    )
