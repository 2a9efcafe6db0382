"""The files that someone brings to be separated, as one recording."""

from collections.abc import Sequence
from pathlib import Path

from itlviz.data.audio.columns import from_table, read_audio_or_table
from itlviz.data.audio.joining import join
from itlviz.data.tables import Options, Table
from itlviz.limits import InputError
from itlviz.progress import Progress
from itlviz.separation.recording import Recording


def read_channels(
    files: Sequence[tuple[str, bytes | Path]],
    columns: Sequence[str],
    options: Options,
    progress: Progress,
) -> Recording:
    """Named audio files side by side, or one table's `columns`; with none given, its usual ones."""

    def read(name: str, source: bytes | Path) -> Recording:
        content = read_audio_or_table(source, name, options=options, progress=progress)
        if not isinstance(content, Table):
            return content
        if len(files) > 1:
            raise InputError(f"{name} is not audio. A table is separated alone, column by column.")
        return from_table(content, columns or None)

    return join((read(*file) for file in files), progress)
