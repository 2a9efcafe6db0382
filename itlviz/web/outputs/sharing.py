"""The routes that make and open links and scene files."""

import html
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode

import segno
from flask import Blueprint, Response, jsonify, request
from pydantic import Field

from itlviz.experiments import find_experiment
from itlviz.limits import MAX_LESSON_STEPS, MAX_LINK_CHARACTERS, MAX_QR_CHARACTERS, MAX_SCENE_BYTES
from itlviz.scenes.file import SUFFIX, read_scene, write_scene
from itlviz.scenes.link import pack_link, unpack_link
from itlviz.scenes.scene import Scene
from itlviz.web.backend import Backend, parse_request
from itlviz.web.outputs.requests import SceneRequest, attachment, for_player, page_of
from itlviz.web.outputs.store import SceneStore
from itlviz.web.routes import tab_secret

# A fragment that starts so holds a key to the store, and a 1 after it if data was withheld.
STORED = "s1."
WITHHELD = (
    "The sender's own data is not in this link, so these are their settings on built-in data. "
    "Upload the data, or ask for a scene file."
)


class LinkRequest(SceneRequest):
    """`base` is the app's address as the browser has it, which a server behind a proxy does not know.

    `present` is the address's own, if the sender is presenting. `presented` is what presenting would show.
    `lesson` is the name and step of the lesson on show, whose address is then shared in place of the run.
    """

    base: Annotated[str, Field(max_length=300, pattern=r"^https?://[!-~]+/$")]
    present: Annotated[str, Field(max_length=2000)] | None = None
    presented: Annotated[str, Field(max_length=2000)] = ""
    theme: Literal["dark", "light"] | None = None
    lesson: (
        tuple[Annotated[str, Field(max_length=300)], Annotated[int, Field(ge=1, le=MAX_LESSON_STEPS)]] | None
    ) = None
    with_data: bool = False
    stored: bool = False

    def address(self, path: str, settings: dict[str, Any], present: str | None) -> str:
        modes = {"present": present, "theme": self.theme}
        query = urlencode(
            settings | {name: mode for name, mode in modes.items() if mode is not None}, safe=","
        )
        return f"{self.base}{path}{'?' * bool(query)}{query}"

    @property
    def to_present(self) -> str:
        return self.presented if self.present is None else self.present


def sharing_routes(backend: Backend) -> Blueprint:
    routes = Blueprint("sharing", __name__)
    store = SceneStore(backend.config.data_folder / "scenes", backend.config.shared_megabytes * 10**6)

    @routes.post("/api/links")
    def make_link() -> Response:
        asked = parse_request(LinkRequest, request.get_data())
        if asked.lesson:
            return jsonify(**_lesson_forms(*asked.lesson, asked), hasData=False)
        scene = asked.scene(backend if asked.with_data else None)
        has_data = bool(scene.files)
        withheld = has_data and not asked.with_data
        scene = scene.without_data() if withheld else scene
        if asked.stored:
            fragment: str | None = STORED + store.put(write_scene(scene)) + "1" * withheld
        else:
            fragment = pack_link(scene, withheld)
        forms = _link_forms(scene, fragment, asked) if fragment else {}
        return jsonify(**forms, hasData=has_data)

    @routes.post("/api/links/open")
    def open_link() -> Response:
        # A link that ends a sentence often takes the punctuation with it.
        fragment = request.get_data(as_text=True).rstrip(".,;:!?)]")
        if fragment.startswith(STORED):
            key = fragment.removeprefix(STORED)
            scene, withheld = read_scene(store.get(key.removesuffix("1"))), key.endswith("1")
        else:
            scene, withheld = unpack_link(fragment)
        # All who have the link share its data, and so every result.
        return jsonify(**for_player(scene, backend, owner=fragment), message=WITHHELD * withheld)

    @routes.post("/api/scenes")
    def save_scene() -> Response:
        scene = parse_request(SceneRequest, request.get_data()).scene(backend)
        return attachment(scene.experiment + SUFFIX, write_scene(scene))

    @routes.post("/api/scenes/open")
    def open_scene() -> Response:
        request.max_content_length = MAX_SCENE_BYTES
        return jsonify(for_player(read_scene(request.get_data()), backend, tab_secret()))

    return routes


def _lesson_forms(name: str, number: int, asked: LinkRequest) -> dict[str, Any]:
    path = f"lessons/{quote(name, safe='')}/{number}"
    link, presenting = (asked.address(path, {}, present) for present in (asked.present, asked.to_present))
    return _forms(link, presenting, link, "A lesson")


def _link_forms(scene: Scene, fragment: str, asked: LinkRequest) -> dict[str, Any]:
    """Nothing, if the link is too long."""
    readable = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in scene.settings_at(scene.step).linked().items()
    }

    def address(settings: dict[str, Any], present: str | None) -> str:
        return f"{asked.address(page_of(scene), settings, present)}#{fragment}"

    presented = asked.to_present
    # The fragment has the settings too, so they can go where room is short.
    if len(address(readable, presented)) > MAX_LINK_CHARACTERS:
        readable = {}
    link, presenting = address(readable, asked.present), address(readable, presented)
    if len(presenting) > MAX_LINK_CHARACTERS:
        return {}
    scanned = link if len(link) <= MAX_QR_CHARACTERS else address({}, asked.present)
    return _forms(link, presenting, scanned, find_experiment(scene.experiment).title)


def _forms(link: str, presenting: str, scanned: str, subject: str) -> dict[str, Any]:
    """The link as it is, for presenting, for a course page and for a camera."""
    title = html.escape(f"itlviz: {subject}")
    return {
        "link": link,
        "presenting": presenting,
        "embed": f'<iframe src="{html.escape(presenting)}" title="{title}" width="100%" height="640" '
        'style="border: 0" allow="fullscreen"></iframe>',
        "qr": _qr_code(scanned) if len(scanned) <= MAX_QR_CHARACTERS else None,
    }


def _qr_code(link: str) -> str:
    """Black on white in any theme, and with the least correction: a screen has no smudges."""
    code = segno.make_qr(link, error="l")
    return code.svg_data_uri(light="#fff", omitsize=True)
