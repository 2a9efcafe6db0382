"""The routes that bypass Dash's JSON: binary frames for the player, uploads and downloads."""

import io
import time
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from flask import Blueprint, Response, jsonify, request, send_file
from pydantic import Field
from werkzeug.exceptions import RequestEntityTooLarge

from itlviz.experiments.shared.edits import Step
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.resources import NeedsMore, UploadedFile
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Value
from itlviz.experiments.shared.sheets import as_csv
from itlviz.limits import MAX_AUDIO_BYTES, MAX_REQUEST_BYTES, MAX_TABLE_BYTES, InputError
from itlviz.web.backend import Backend, RunRequest, UploadGone, parse_request
from itlviz.web.jobs import Pending
from itlviz.web.wire import pack, picture_content

# A reply ends early after this long, so that an edit never queues behind much work.
CHUNK_SECONDS = 0.08
REPLAY_SECONDS = 0.5
COMPILING = "Compiling the kernels for this computer. Only the first start has to, and it takes some seconds."


class FramesRequest(RunRequest):
    """`count` frames from `step`, with the curves from step `known` on."""

    count: Annotated[int, Field(ge=1, le=64)] = 1
    known: Step = 0
    shown: dict[str, Value] = Field(default_factory=dict)
    view: View = View()


class SheetRequest(RunRequest):
    sheet: str


def api_routes(backend: Backend) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.get("/healthz")
    def health() -> Response:
        return jsonify(status="ok", kernels="ready" if backend.ready.is_set() else "compiling")

    @api.post("/api/frames")
    def frames() -> Response:
        asked = parse_request(FramesRequest, request.get_data())
        run = backend.open_run(asked)
        if not backend.ready.wait(timeout=0.5):
            return _packet({"waiting": COMPILING})
        moment = run.at(asked.step, deadline=time.monotonic() + REPLAY_SECONDS)
        if moment.step < asked.step:
            return _packet({"waiting": f"Replaying step {moment.step:,} of {asked.step:,}…"})
        deadline = time.monotonic() + CHUNK_SECONDS
        view_key = asked.model_dump_json(include={"shown", "view"})
        chunk = []
        while True:
            key = f"frame/{run.key(moment.step)}/{view_key}"
            chunk.append(backend.shelves.remember(key, partial(_frame, run, moment, asked)))
            if len(chunk) == asked.count or run.halt(moment) or time.monotonic() > deadline:
                break
            moment = run.after(moment)
        curves = {name: values[asked.known :] for name, values in moment.curves.items()}
        return _packet({"frames": chunk, "curves": curves})

    @api.post("/api/sheets")
    def sheet() -> Response:
        asked = parse_request(SheetRequest, request.get_data())
        run = backend.open_run(asked)
        moment = run.at(asked.step, deadline=time.monotonic() + REPLAY_SECONDS)
        if moment.step < asked.step:
            return Response(status=202)
        return Response(as_csv(run.sheet(asked.sheet, moment)), mimetype="text/csv")

    @api.post("/api/tables")
    def upload() -> Response:
        request.max_content_length = MAX_TABLE_BYTES
        return jsonify(id=backend.keep_table(request.get_data()))

    @api.post("/api/files")
    def upload_file() -> Response:
        request.max_content_length = MAX_AUDIO_BYTES
        name = request.args.get("name", "The file")[-100:]
        return jsonify(id=backend.keep_file(UploadedFile(name, request.get_data())))

    @api.get("/api/files/<name>")
    def file(name: str) -> Response:
        """A GET, so that the browser's own audio player can stream it and seek."""
        run = backend.open_run(parse_request(RunRequest, request.args.get("run", "")))
        key = f"file/{run.key(0)}/{name}"
        while (content := backend.shelves.results.get(key)) is None:
            with suppress(Pending):
                backend.shelves.results.set(key, content := run.file(name))
                break
        return send_file(io.BytesIO(content), download_name=name, conditional=True)

    @api.app_errorhandler(Pending)
    def pending(progress: Pending) -> Response:
        return _packet({"waiting": str(progress), "cancellable": True}, 202)

    @api.app_errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        status = 410 if isinstance(error, UploadGone) else 400
        return jsonify(message=str(error), setting=error.setting, more=isinstance(error, NeedsMore)), status

    @api.app_errorhandler(RequestEntityTooLarge)
    def too_large(error: RequestEntityTooLarge) -> tuple[Response, int]:
        limit = request.max_content_length or MAX_REQUEST_BYTES
        return jsonify(message=too_large_message(limit), setting=None), 413

    return api


def too_large_message(limit: int) -> str:
    return f"That is larger than the limit of {limit // 10**6:,} MB."


def _frame(run: Run, moment: Moment, asked: FramesRequest) -> bytes:
    settings = moment.settings.changed(asked.shown, "view")
    picture = run.experiment.draw(moment.state, settings, asked.view)
    about = {"step": moment.step, "halt": run.halt(moment), "settings": vars(settings)}
    choices = {"linked": settings.linked(), "offered": settings.offered()}
    return pack({**picture_content(picture), **about, **choices})


def _packet(content: dict[str, Any], status: int = 200) -> Response:
    return Response(pack(content), status, mimetype="application/octet-stream")
