"""Runs an experiment or a scene without a server."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from itlviz.data.files import load_bytes
from itlviz.experiments import all_experiments, find_experiment
from itlviz.experiments.shared.resources import Resources, UploadedFile
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Value
from itlviz.experiments.shared.sheets import as_csv
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_AUDIO_BYTES, MAX_STEPS, InputError
from itlviz.scenes.file import SUFFIX, read_scene
from itlviz.scenes.scene import Scene, source_choice
from itlviz.scenes.stage_sheet import STAGE_SHEET, stage_sheet

if TYPE_CHECKING:  # polars loads only for a run that has a table.
    from itlviz.data.tables import Table

FilePath = str | os.PathLike[str]


class Replay:
    """A run at one step.

    scores: what `itlviz run` prints.
    curves: the value at every step so far, by the name of its curve.
    settings: those in force at this step.
    halt: why the player would pause here, or nothing.
    """

    def __init__(self, scene: Scene, run: Run, moment: Moment) -> None:
        self._scene, self._run, self._moment = scene, run, moment
        self.experiment: str = scene.experiment
        self.step: int = moment.step
        self.halt: str = run.halt(moment)
        self.curves: dict[str, FloatArray] = dict(moment.curves)
        self.settings: dict[str, Value] = {
            name: value for name, value in scene.settings_at(moment.step) if name not in scene.uploads
        }
        results = run.experiment.results(moment.state, moment.settings)
        self.scores: dict[str, float] = {name: float(value) for name, value in results.items()}

    def csv(self, sheet: str) -> bytes:
        """A sheet of the Export dialog, such as "curves" or "stage"."""
        if sheet != STAGE_SHEET:
            return as_csv(self._run.sheet(sheet, self._moment))
        return as_csv(stage_sheet(self._run, self._moment, self._scene.shown, self._scene.view))


def replay(
    source: FilePath,
    settings: Mapping[str, Any] | None = None,
    *,
    edits: Sequence[Mapping[str, Any]] = (),
    files: Mapping[str, FilePath | Sequence[FilePath]] | None = None,
    step: int | Literal["end"] | None = None,
) -> Replay:
    """Run an experiment, given by name, or a scene file, with the same code as the page.

    `settings` are those of the page's address, and override a scene's. `edits` have the form that they
    have in a scene file, and follow a scene's own. `files` stand in for uploads, by setting. The run stops at
    `step`: by default a scene's own, and otherwise the end, where the player would pause.

    >>> replay("particles", {"n": 20}, step=5).step
    5
    """
    is_named = _names_experiment(source)
    scene = Scene(experiment=str(source)) if is_named else read_scene(Path(source))
    given = {name: _read_files(paths) for name, paths in (files or {}).items()}
    values = dict(settings or {})
    for name in given.keys() & scene.uploads.keys():
        values = source_choice(scene.uploads[name]) | values
    scene = scene.model_copy(update={"files": scene.files | given}).changed(values)
    scene = Scene.checked({**vars(scene), "edits": [*scene.edits, *edits]})
    if step is None:
        step = "end" if is_named else scene.step
    if step != "end" and not (isinstance(step, int | np.integer) and 0 <= step <= MAX_STEPS):
        raise InputError(f'The step must be a whole number from 0 to {MAX_STEPS:,}, or "end".')
    held = _HeldFiles()
    run = Run(find_experiment(scene.experiment), scene.settings_with_ids(held.keep), scene.edits, held)
    return Replay(scene, run, run.to_end() if step == "end" else run.at(int(step)))


def _names_experiment(source: FilePath) -> bool:
    """Anything that is no file and does not look like one is taken for a name, and reported as such."""
    if not isinstance(source, str):
        return False
    looks_like_file = source.lower().endswith(SUFFIX) or Path(source).name != source or os.path.isfile(source)
    return not looks_like_file or source in all_experiments()


def _read_files(paths: FilePath | Sequence[FilePath]) -> list[UploadedFile]:
    each = map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)
    return [UploadedFile(path.name, load_bytes(path, path.name, MAX_AUDIO_BYTES)) for path in each]


class _HeldFiles(Resources):
    def __init__(self) -> None:
        self._files: list[UploadedFile] = []

    def keep(self, file: UploadedFile) -> str:
        self._files.append(file)
        return str(len(self._files) - 1)

    def file(self, upload: str) -> UploadedFile:
        return self._files[int(upload)]

    def table(self, upload: str, reading: str) -> "Table":
        from itlviz.data.tables import Options, read_table

        return read_table(self.file(upload).content, Options.parse(reading))
