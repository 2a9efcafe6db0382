"""A scene as the player sends it and takes it."""

import io
from functools import partial
from typing import Annotated, Any

from flask import Response, send_file
from pydantic import Field

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.resources import UploadedFile
from itlviz.experiments.shared.settings import Value
from itlviz.scenes.scene import Scene
from itlviz.web.backend import Backend, RunRequest


class SceneRequest(RunRequest):
    """`names` are those of the uploaded files, by id. The server is not told a table's."""

    shown: dict[str, Value] = Field(default_factory=dict)
    view: View = View()
    names: dict[str, Annotated[str, Field(max_length=200)]] = Field(default_factory=dict)

    def scene(self, backend: Backend | None) -> Scene:
        """Without a backend, the files are left empty."""

        def fetch(upload: str) -> UploadedFile:
            name, content = backend.file(upload) if backend else ("", b"")
            return UploadedFile(name or self.names.get(upload, ""), content)

        fields = {name: getattr(self, name) for name in ("experiment", "edits", "step", "view")}
        return Scene.gathered({**fields, "settings": {**self.settings, **self.shown}}, fetch)


def for_player(scene: Scene, backend: Backend, owner: str = "") -> dict[str, Any]:
    """Uploads the scene's files; a lesson's need no `owner`. `path` is its page's, from the app's root."""
    settings = scene.settings_with_ids(partial(backend.keep_file, owner=owner))
    return {
        **scene.model_dump(exclude={"files"}),
        "path": page_of(scene),
        "settings": settings,
        "shown": scene.shown,
        "names": {
            upload: file.name
            for name, files in scene.files.items()
            for upload, file in zip(str(settings[name]).split(), files, strict=True)
        },
    }


def page_of(scene: Scene) -> str:
    return find_experiment(scene.experiment).path.removeprefix("/")


def attachment(name: str, content: bytes) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
