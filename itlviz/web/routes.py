"""The routes that bypass Dash's JSON: binary frames for the player, uploads and downloads."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, redirect, request, send_file
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wrappers import Response as BaseResponse

from itlviz.data.files import too_large_message
from itlviz.data.table_options import Question
from itlviz.experiments.shared.resources import NeedsMore, UploadedFile
from itlviz.experiments.shared.sheets import as_csv
from itlviz.limits import MAX_AUDIO_BYTES, MAX_REQUEST_BYTES, MAX_TABLE_BYTES, InputError
from itlviz.web.backend import Backend, RunRequest, UploadGone, parse_request
from itlviz.web.frames import FramesRequest, frames_reply, reached
from itlviz.web.jobs import Pending
from itlviz.web.wire import pack

FILE_WAIT_SECONDS = 10.0
COMPILING = "Compiling the kernels for this computer. Only the first start has to, and it takes some seconds."


class SheetRequest(RunRequest):
    sheet: str


def api_routes(backend: Backend) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.get("/healthz")
    def health() -> Response:
        kernels = "ready" if backend.ready.is_set() else "compiling"
        return jsonify(status="ok", kernels=kernels, **backend.cluster.health())

    @api.post("/api/frames")
    def frames() -> Response:
        asked = parse_request(FramesRequest, request.get_data())
        run = backend.open_run(asked)
        if not backend.ready.is_set():
            with backend.turns.aside():
                if not backend.ready.wait(timeout=0.5):
                    return _packet({"waiting": COMPILING})
        return _packet(frames_reply(backend, run, asked))

    @api.post("/api/sheets")
    def sheet() -> Response:
        asked = parse_request(SheetRequest, request.get_data())
        run = backend.open_run(asked)
        moment = reached(run, asked.step)
        return Response(as_csv(run.sheet(asked.sheet, moment)), mimetype="text/csv")

    def take_upload(most_bytes: int, keep: Callable[[bytes, str], str]) -> Response:
        request.max_content_length, started = most_bytes, time.monotonic()
        try:
            return jsonify(id=keep(_whole_body(), tab_secret()))
        finally:
            with backend.turns.aside():
                backend.pace.rest_after(time.monotonic() - started)

    @api.post("/api/tables")
    def upload() -> Response:
        return take_upload(MAX_TABLE_BYTES, backend.keep_table)

    @api.post("/api/files")
    def upload_file() -> Response:
        name = request.args.get("name", "The file")[-100:]
        return take_upload(
            MAX_AUDIO_BYTES, lambda data, owner: backend.keep_file(UploadedFile(name, data), owner)
        )

    @api.get("/api/files/<name>")
    def file(name: str) -> BaseResponse:
        """A GET, so that the browser's own audio player can stream it and seek.

        That cannot poll, so while a job is redone a redirect makes it ask again. A closed tab does not.
        """
        run = backend.open_run(parse_request(RunRequest, request.args.get("run", "")))
        deadline = time.monotonic() + FILE_WAIT_SECONDS
        while True:
            with suppress(Pending):  # Each try sleeps on the job for a moment, out of turn.
                key = f"file/{run.key(0)}/{name}"
                content = backend.shelves.once(backend.shelves.results, key, partial(run.file, name))
                return send_file(io.BytesIO(content), download_name=name, conditional=True)
            if time.monotonic() > deadline:
                return redirect(f"?{urlencode(request.args)}", 307)

    @api.app_errorhandler(Pending)
    def pending(progress: Pending) -> Response:
        return _packet({"waiting": str(progress), "cancellable": True}, 202)

    @api.app_errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        status = 410 if isinstance(error, UploadGone) else 400
        return jsonify(message=str(error), setting=error.setting, more=isinstance(error, NeedsMore)), status

    @api.app_errorhandler(Question)
    def ask(question: Question) -> tuple[Response, int]:
        return jsonify(question.json()), 400

    @api.app_errorhandler(RequestEntityTooLarge)
    def too_large(error: RequestEntityTooLarge) -> tuple[Response, int]:
        limit = request.max_content_length or MAX_REQUEST_BYTES
        return jsonify(message=too_large_message(limit), setting=None), 413

    return api


def tab_secret() -> str:
    """What a page sends with its uploads, so that nobody else can work out their ids."""
    return request.headers.get("Itlviz-Tab", "")


def _whole_body() -> bytes:
    """In one read, which lets go of the GIL. `get_data` would hold it to copy a large upload twice."""
    size = request.content_length
    if size is None or size > (request.max_content_length or 0):
        return request.get_data()
    return request.input_stream.read(size)


def _packet(content: dict[str, Any], status: int = 200) -> Response:
    return Response(pack(content), status, mimetype="application/octet-stream")
