"""What routes and callbacks share: the cache, uploads, jobs, and runs opened from a request."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, TypeVar

from flask import Flask
from pydantic import Field, ValidationError

from itlviz.data.table_options import SETTING
from itlviz.data.tables import Options, Table, read_table
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Edit, Step, Strict
from itlviz.experiments.shared.resources import Resources, UploadedFile
from itlviz.experiments.shared.run import Run
from itlviz.experiments.shared.settings import Value
from itlviz.kernels import warm_up
from itlviz.limits import InputError
from itlviz.progress import Progress
from itlviz.web.apart import LARGE_BYTES, read_apart
from itlviz.web.cache import Shelves
from itlviz.web.cluster import join_cluster
from itlviz.web.config import Config
from itlviz.web.jobs import Jobs
from itlviz.web.pace import Pace
from itlviz.web.turns import Turns

# Fewer are quicker to compute again than to fetch from another replica.
FEWEST_STEPS_TO_FETCH = 3


class UploadGone(InputError):
    """The cache no longer holds an upload. It gets the same id when its owner sends it again."""


class RunRequest(Strict):
    """Everything needed to compute a step. The server keeps nothing that a request could not rebuild."""

    experiment: Annotated[str, Field(max_length=100)]
    settings: dict[str, Value] = Field(default_factory=dict)
    edits: list[Edit] = Field(default_factory=list)
    step: Step = 0


T = TypeVar("T")
RequestT = TypeVar("RequestT", bound=Strict)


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
        self.turns = Turns(config.most_requests)
        self.pace = Pace(config.frames_per_second)
        self.cluster = join_cluster(server, config)
        self.shelves = Shelves(server, config, self.turns)
        self.jobs = Jobs(config.job_workers, self.pace.rest_after)
        self.ready = threading.Event()

    def warm_up_in_background(self) -> None:
        def warm() -> None:
            try:
                warm_up()
                Run(find_experiment("particles"), {}).at(1)  # Particles move in kernels of their own.
            finally:
                self.ready.set()

        # polars starts its threads at first use, and must not take the cores from frames with them.
        self.jobs.start_aside(partial(read_table, "x\n1\n2"))
        threading.Thread(target=warm, name="warm-up", daemon=True).start()

    def keep_file(self, file: UploadedFile, owner: str) -> str:
        """Stores an upload and returns its id. Knowing that takes both the file and its `owner`, a secret."""
        return self._keep(_id_of(file, owner), file)

    def keep_table(self, content: bytes, owner: str) -> str:
        upload = _id_of(file := UploadedFile("", content), owner)
        try:
            self._read_table(upload, content, "")
        except InputError as error:
            # What an option can mend is the user's to settle, and that needs the file here.
            if error.setting != SETTING:
                raise
        return self._keep(upload, file)

    def file(self, upload: str) -> UploadedFile:
        key = f"upload/{upload}"
        if (file := self.shelves.uploads.get(upload)) is not None:
            self.cluster.keep(key, file)  # The others may have lost it.
        elif (file := self.cluster.get(key)) is not None:
            self.shelves.uploads.set(upload, file)
        else:
            raise UploadGone("The server no longer has this file. Upload it again, and your run goes on.")
        return file

    def table(self, upload: str, reading: str) -> Table:
        return self._read_table(upload, self.file(upload).content, reading)

    def job(self, key: str, work: Callable[[Progress], T], origin: str = "") -> T:
        """A worker can do the job if it is given the `origin`: the request whose run asks for it."""

        def result() -> T:
            with self.turns.aside():
                if origin and not self.jobs.under_way(key) and (done := self.cluster.job(key, origin)):
                    return done[0]
                return self.jobs.result(key, work)

        return self.shelves.once(self.shelves.results, key, result)

    def open_run(self, request: RunRequest) -> Run:
        host = _Host(self, request)
        return Run(find_experiment(request.experiment), request.settings, request.edits, host, host)

    def _keep(self, upload: str, file: UploadedFile) -> str:
        if not self.shelves.uploads.set(upload, file):
            raise InputError(f"This server has room for {self.config.upload_megabytes:,} MB of uploads.")
        self.cluster.keep(f"upload/{upload}", file, replace=True)
        return upload

    def _read_table(self, upload: str, content: bytes, reading: str) -> Table:
        reader = read_apart if self.pace.has_class and len(content) > LARGE_BYTES else read_table
        read = partial(reader, content, Options.parse(reading))
        return self.shelves.once(self.shelves.results, f"table/{upload}/{reading}", read)


class _Host(Resources):
    """The backend as one run's resources and store."""

    def __init__(self, backend: Backend, request: RunRequest) -> None:
        self._backend, self._request = backend, request

    def file(self, upload: str) -> UploadedFile:
        return self._backend.file(upload)

    def table(self, upload: str, reading: str) -> Table:
        return self._backend.table(upload, reading)

    def job(self, key: str, work: Callable[[Progress], T]) -> T:
        return self._backend.job(key, work, self._request.model_dump_json(include={"experiment", "settings"}))

    def first(self, keys: Iterable[str]) -> Any:
        missed, here = [], None
        for key in keys:
            if (here := self._backend.shelves.get(key)) is not None:
                break
            missed.append(key)
        if len(missed) >= FEWEST_STEPS_TO_FETCH and (found := self._backend.cluster.first(missed)):
            self._backend.shelves.recent.set(*found)
            return found[1]
        return here

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T:
        return self._backend.shelves.remember(key, compute, checkpoint=checkpoint)


def _id_of(file: UploadedFile, owner: str) -> str:
    digest = hashlib.sha256(file.content)
    for text in (file.name, owner):
        digest.update(hashlib.sha256(text.encode()).digest())
    return digest.hexdigest()
