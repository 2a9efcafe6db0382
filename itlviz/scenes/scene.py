"""A scene: everything that makes one picture. Scene files, links and scripts are its three written forms."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from itlviz.data.table_options import Options
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Change, Drag, Edit, Erase, Step, Strict
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.resources import UploadedFile
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Column, Control, Files, Reading, Settings, Upload, Value
from itlviz.experiments.shared.sources import blaming
from itlviz.limits import InputError


class Scene(Strict):
    """Make one with `checked` or `gathered`.

    settings: all of them, so that a change of defaults changes no scene. An upload's id is never among
        them, because it grants access to the file.
    files: the uploads in use, by their setting.
    """

    experiment: Annotated[str, Field(max_length=100)]
    settings: dict[str, Value] = Field(default_factory=dict)
    edits: list[Edit] = Field(default_factory=list)
    step: Step = 0
    view: View = View()
    files: dict[str, list[UploadedFile]] = Field(default_factory=dict, repr=False)

    @classmethod
    def checked(cls, fields: Mapping[str, Any]) -> Self:
        """The scene, with its settings filled in and no trace of uploads that it does not use."""
        try:
            scene = cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            place, reason = ".".join(map(str, first["loc"])), first["msg"][:200]
            if place.endswith(".bool"):  # Only the first kind of value that was tried.
                place, reason = place.removesuffix(".bool"), "it must be a number, text, true or false"
            raise InputError(f"The scene cannot be used: {place[:80]}: {reason}.") from None
        scene = scene._with_decimal_mark_moved()
        for name in scene.settings.keys() & scene.uploads.keys():
            raise InputError(f"{name!r} stands for uploaded data, and is no setting to give a value.")
        for name, files in scene.files.items():
            if name not in scene.uploads:
                raise InputError(f"This experiment takes no file as {name[:40]!r}.")
            if len(files) > (most := getattr(scene.uploads[name], "most", 1)):
                raise InputError(f"That is more than the limit of {most} for files as {name!r}.")
        settings = scene.settings_type.parse(scene.settings)
        Run(find_experiment(scene.experiment), scene.settings, scene.edits)  # It checks the log's limits.
        scene.settings_at(scene.edits[-1].step if scene.edits else 0)
        used = {
            name: files
            for name, files in scene.files.items()
            if files and _in_use(scene.uploads[name], vars(settings))
        }
        controls = settings.controls()
        values = {
            name: ""
            if isinstance(control, Column | Reading) and control.table not in used
            else vars(settings)[name]
            for name, control in controls.items()
            if name not in scene.uploads
        }
        return scene.model_copy(update={"settings": values, "files": used})

    def _with_decimal_mark_moved(self) -> Self:
        """Scenes may have the setting `decimal`, which stands for that option of every table's reading."""
        settings, controls = dict(self.settings), self.settings_type.controls()
        readings = [name for name, control in controls.items() if isinstance(control, Reading)]
        if readings and "decimal" in settings:
            mark = settings.pop("decimal")
            for name in readings:
                settings[name] = Options.parse(str(settings.get(name, ""))).changed(decimal=mark).text
        return self.model_copy(update={"settings": settings})

    @classmethod
    def gathered(cls, fields: Mapping[str, Any], fetch: Callable[[str], UploadedFile]) -> Self:
        """From the player's form, whose settings hold the ids of uploads, which `fetch` looks up."""
        settings = vars(find_experiment(fields["experiment"]).settings_type.parse(fields["settings"])).copy()
        files = {}
        for name, control in cls(experiment=fields["experiment"]).uploads.items():
            ids = settings.pop(name).split()
            with blaming(name):
                files[name] = [fetch(upload) for upload in ids if _in_use(control, settings)]
        return cls.checked({**fields, "settings": settings, "files": files})

    @property
    def settings_type(self) -> type[Settings]:
        return find_experiment(self.experiment).settings_type

    @property
    def uploads(self) -> dict[str, Upload]:
        return {
            name: each for name, each in self.settings_type.controls().items() if isinstance(each, Upload)
        }

    @property
    def shown(self) -> dict[str, Value]:
        """The settings that change only the picture."""
        controls = self.settings_type.controls()
        return {name: value for name, value in self.settings.items() if controls[name].effect == "view"}

    def settings_at(self, step: int) -> Settings:
        settings = self.settings_type.parse(self.settings)
        for edit in self.edits:
            if isinstance(edit, Change) and edit.step <= step:
                settings = settings.changed(edit.values, "live")
        return settings

    def settings_with_ids(self, keep: Callable[[UploadedFile], str]) -> dict[str, Value]:
        """The settings of a run, once `keep` has taken each file and named it."""
        ids = {}
        for name, control in self.uploads.items():
            # Tables are uploaded without their names.
            named = isinstance(control, Files)
            files = self.files.get(name, [])
            ids[name] = " ".join(keep(file if named else file._replace(name="")) for file in files)
        return {**self.settings, **ids}

    def changed(self, values: Mapping[str, Any]) -> Self:
        """With `values` in force throughout. As on the page, what they reset is suggested afresh."""
        controls = self.settings_type.controls()
        reset = {
            other
            for name, value in values.items()
            if name in self.settings and str(value) != str(self.settings[name])
            for other in controls[name].resets
            if self.settings.get(other) != "table"
        }

        def without(settings: Mapping[str, Value], names: set[str]) -> dict[str, Value]:
            return {name: value for name, value in settings.items() if name not in names}

        edits = []
        for edit in self.edits:
            if isinstance(edit, Change):
                edit = edit.model_copy(update={"values": without(edit.values, {*reset, *values})})
            edits += [edit] if not isinstance(edit, Change) or edit.values else []
        return self.checked(
            {**vars(self), "settings": {**without(self.settings, reset), **values}, "edits": edits}
        )

    def without_data(self) -> Self:
        """On built-in data. Drags, erasures and the view go too, since they tell where the rows lie."""
        if not self.files:
            return self
        sources = {self.uploads[name].source for name in self.files}
        return self.checked(
            {
                "experiment": self.experiment,
                "settings": {name: value for name, value in self.settings.items() if name not in sources},
                "edits": [edit for edit in self.edits if not isinstance(edit, Drag | Erase)],
                "step": self.step,
            }
        )


def applies(control: Control, settings: Mapping[str, Value]) -> bool:
    return all(settings[name] in values for name, values in control.when.items())


def source_choice(control: Upload) -> dict[str, Value]:
    """The setting that puts an upload to use, if one does."""
    return {control.source: getattr(control, "chooses", "table")} if control.source else {}


def _in_use(control: Upload, settings: Mapping[str, Value]) -> bool:
    return source_choice(control).items() <= settings.items() and applies(control, settings)
