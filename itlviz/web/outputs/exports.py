"""The routes behind the Export dialog. An experiment's own sheets come from `/api/sheets`."""

import time

from flask import Blueprint, Response, jsonify, request

from itlviz.experiments.shared.sheets import as_csv
from itlviz.limits import MAX_FILM_BYTES, InputError
from itlviz.scenes.script import write_script
from itlviz.scenes.stage_sheet import stage_sheet
from itlviz.web.backend import Backend, RunRequest, parse_request
from itlviz.web.frames import REPLAY_SECONDS, reached
from itlviz.web.outputs.film import gif_part, read_pictures, video_file, video_part
from itlviz.web.outputs.requests import SceneRequest, attachment


class ImageRequest(RunRequest):
    image: str


def export_routes(backend: Backend) -> Blueprint:
    routes = Blueprint("exports", __name__)

    @routes.post("/api/exports/script")
    def script() -> Response:
        return attachment(*write_script(parse_request(SceneRequest, request.get_data()).scene(backend)))

    @routes.post("/api/exports/stage")
    def stage() -> Response:
        asked = parse_request(SceneRequest, request.get_data())
        run = backend.open_run(asked)
        moment = reached(run, asked.step)
        return Response(as_csv(stage_sheet(run, moment, asked.shown, asked.view)), mimetype="text/csv")

    @routes.post("/api/exports/image")
    def image() -> Response:
        asked = parse_request(ImageRequest, request.get_data())
        run = backend.open_run(asked)
        if asked.image not in run.experiment.images:
            raise InputError(f"There is no image {asked.image[:40]!r} to download here.")
        moment = reached(run, asked.step)
        content = run.experiment.image(asked.image, moment.state, moment.settings, backend)
        return attachment(f"{asked.experiment}-{asked.image}-step-{asked.step}.png", content)

    @routes.post("/api/exports/end")
    def end() -> Response:
        """Goes on from a step towards the run's end, and says how far it came."""
        asked = parse_request(RunRequest, request.get_data())
        run, deadline = backend.open_run(asked), time.monotonic() + REPLAY_SECONDS
        moment = reached(run, asked.step)
        while not run.halt(moment):
            moment = run.after(moment)
            if time.monotonic() > deadline:
                break
        return jsonify(step=moment.step, ended=bool(run.halt(moment)))

    @routes.post("/api/exports/film/<any(gif, mp4):kind>")
    def film_part(kind: str) -> Response:
        request.max_content_length = MAX_FILM_BYTES
        pictures = read_pictures([file.stream for file in request.files.getlist("picture")])
        first, last = (request.form.get(name) == "true" for name in ("first", "last"))
        part = gif_part(pictures, first, last) if kind == "gif" else video_part(pictures)
        return Response(part, mimetype="application/octet-stream")

    @routes.post("/api/exports/video")
    def video() -> Response:
        request.max_content_length = MAX_FILM_BYTES
        return Response(video_file(request.get_data()), mimetype="video/mp4")

    return routes
