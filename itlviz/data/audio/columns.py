"""A table's columns as the channels of a recording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from itlviz.data.audio.decoding import NotAudio, read_audio
from itlviz.data.tables import Options, Question, Table, read_table
from itlviz.data.tables.cells import quote
from itlviz.limits import MAX_TABLE_CHANNELS, InputError
from itlviz.progress import Progress
from itlviz.separation.recording import Recording, Samples

_AUDIO_NAME = re.compile(r"(?i)\.(wav|flac|mp[34]|m4a|aac|og[ga]|opus|webm|aiff?)$")
_TIME_UNIT = re.compile(
    r"(?:(?<![^\W_])|(?<=[Tt]ime))(?i:(ms|msec|millis\w*)|([uµμ]s|[uµμ]sec|micros\w*)|(ns|nanos\w*)"
    r"|(min|minutes?)|(h|hr|hours?))(?![^\W_])"
)
_PER_SECOND = (1e3, 1e6, 1e9, 1 / 60, 1 / 3600, 1.0)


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
    source: bytes | Path, name: str, *, options: Options | None = None, progress: Progress | None = None
) -> Recording | Table:
    """Audio if the content is audio. Otherwise a table, unless the name promised audio."""
    try:
        return read_audio(source, name, progress)
    except NotAudio as refusal:
        if _AUDIO_NAME.search(name):
            raise
        try:
            return read_table(source, options)
        except Question:
            raise
        except InputError as error:
            raise InputError(f"{refusal} Nor is it a table: {error}", error.setting) from None


def from_table(table: Table, columns: Sequence[str] | None = None) -> Recording:
    """The named columns or, by default, every variable but one that counts time, which gives the rate."""
    selection = table.select(columns, prefer="signals")
    if not 2 <= len(selection.names) <= MAX_TABLE_CHANNELS:
        advice = f"Choose 2 to {MAX_TABLE_CHANNELS} columns to separate, not {len(selection.names)}."
        raise InputError(" ".join([advice, *selection.notes]), "columns")
    rate, notes = 1.0, selection.notes
    for column in table.columns:
        name, unit = column.name, _TIME_UNIT.search(column.name)
        # Milliseconds at 1 kHz count up as row numbers do.
        if (column.kind == "number" or (column.kind == "row number" and unit)) and (
            step := table.time_step(name)
        ):
            rate = _PER_SECOND[unit.lastindex - 1 if unit and unit.lastindex else -1] / step
            notes.append(f"Column {quote(name)} was taken as time, and gives a rate of {rate:.6g} Hz.")
            break
    complete = np.bincount(selection.rows, minlength=table.rows) > 0
    return _TableRecording(
        selection.values, rate, selection.names, tuple(notes), is_sound=False, complete=complete
    )
