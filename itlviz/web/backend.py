"""What routes and callbacks share: the cache, uploads, jobs, and runs opened from a request."""

import hashlib
import threading
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from flask import Flask
from pydantic import Field, ValidationError

from itlviz.data.tables import Table, read_table
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Edit, Step, Strict
from itlviz.experiments.shared.resources import Resources, UploadedFile
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Value
from itlviz.kernels import warm_up
from itlviz.limits import InputError
from itlviz.separation.progress import Progress
from itlviz.web.cache import Shelves
from itlviz.web.config import Config
from itlviz.web.jobs import Jobs


class UploadGone(InputError):
    """The cache no longer holds an upload. The same file gets the same id, so sending it again resumes."""


class RunRequest(Strict):
    """Everything needed to compute a step. The server keeps nothing that a request could not rebuild."""

    experiment: Annotated[str, Field(max_length=100)]
    settings: dict[str, Value] = Field(default_factory=dict)
    edits: list[Edit] = Field(default_factory=list)
    step: Step = 0


T = TypeVar("T")
RequestT = TypeVar("RequestT", bound=RunRequest)


def parse_request(kind: type[RequestT], content: bytes | str) -> RequestT:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80]
        raise InputError(
            f"The request cannot be used: {place or 'its body'}: {first['msg'][:200]}."
        ) from None


class Backend(Resources):
    def __init__(self, server: Flask, config: Config) -> None:
        self.config = config
        self.shelves = Shelves(server)
        self._jobs = Jobs()
        self.ready = threading.Event()

    def warm_up_in_background(self) -> None:
        def warm() -> None:
            try:
                warm_up()
            finally:
                self.ready.set()

        threading.Thread(target=warm, name="warm-up", daemon=True).start()

    def keep_file(self, file: UploadedFile) -> str:
        """Stores an upload and returns its id, which only someone with the same file can know."""
        digest = hashlib.sha256(file.content)
        digest.update(hashlib.sha256(file.name.encode()).digest())
        self.shelves.uploads.set(digest.hexdigest(), file)
        return digest.hexdigest()

    def keep_table(self, content: bytes) -> str:
        upload = self.keep_file(UploadedFile("", content))
        try:
            self.table(upload, "auto")
        except InputError as error:
            # An ambiguous decimal mark is the user's to settle, and that needs the file here.
            if error.setting != "decimal":
                self.shelves.uploads.delete(upload)
                raise
        return upload

    def file(self, upload: str) -> UploadedFile:
        if (file := self.shelves.uploads.get(upload)) is None:
            raise UploadGone("The server no longer has this file. Upload it again, and your run goes on.")
        return file

    def table(self, upload: str, decimal: Any) -> Table:
        content = self.file(upload).content

        def read() -> bytes:
            return read_table(content, decimal=decimal).to_bytes()

        return Table.from_bytes(self.shelves.remember(f"table/{upload}/{decimal}", read, checkpoint=True))

    def job(self, key: str, work: Callable[[Progress], T]) -> T:
        if (result := self.shelves.results.get(key)) is None:
            result = self._jobs.result(key, work)
            self.shelves.results.set(key, result)
        return result

    def open_run(self, request: RunRequest) -> Run:
        return Run(find_experiment(request.experiment), request.settings, request.edits, self, self.shelves)
