"""What routes and callbacks share: the cache, uploaded tables, and runs opened from a request."""

import hashlib
import threading
from typing import Annotated, Any, TypeVar

from flask import Flask
from pydantic import Field, ValidationError

from itlviz.data.tables import Table, read_table
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Edit, Step, Strict
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Value
from itlviz.kernels import warm_up
from itlviz.limits import InputError
from itlviz.web.cache import Shelves


class TableGone(InputError):
    """The cache no longer holds an upload. The same file gets the same id, so sending it again resumes."""


class RunRequest(Strict):
    """Everything needed to compute a step. The server keeps nothing that a request could not rebuild."""

    experiment: Annotated[str, Field(max_length=100)]
    settings: dict[str, Value] = Field(default_factory=dict)
    edits: list[Edit] = Field(default_factory=list)
    step: Step = 0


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


class Backend:
    def __init__(self, server: Flask) -> None:
        self.shelves = Shelves(server)
        self.ready = threading.Event()

    def warm_up_in_background(self) -> None:
        def warm() -> None:
            try:
                warm_up()
            finally:
                self.ready.set()

        threading.Thread(target=warm, name="warm-up", daemon=True).start()

    def keep_table(self, content: bytes) -> str:
        """Stores a readable file and returns its id, which only someone with the file can know."""
        table_id = hashlib.sha256(content).hexdigest()
        try:
            self._read(table_id, "auto", content)
        except InputError as error:
            # An ambiguous decimal mark is the user's to settle, and that needs the file here.
            if error.setting != "decimal":
                raise
        self.shelves.uploads.set(table_id, content)
        return table_id

    def table(self, table_id: str, decimal: str) -> Table:
        content = self.shelves.uploads.get(table_id)
        if content is None:
            raise TableGone("The server no longer has this table. Upload it again, and your run goes on.")
        return self._read(table_id, decimal, content)

    def open_run(self, request: RunRequest) -> Run:
        experiment = find_experiment(request.experiment)
        return Run(experiment, request.settings, request.edits, self.table, self.shelves)

    def _read(self, table_id: str, decimal: Any, content: bytes) -> Table:
        def read() -> bytes:
            return read_table(content, decimal=decimal).to_bytes()

        return Table.from_bytes(self.shelves.remember(f"table/{table_id}/{decimal}", read, checkpoint=True))
