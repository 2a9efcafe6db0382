"""A scene as the text after a link's `#`: `v1.`, then deflated JSON in base64. See docs/sharing.md."""

import base64
import json
import re
import zlib
from importlib.resources import files
from typing import Any

import numpy as np
from pydantic_core import from_json

from itlviz.experiments.shared.resources import UploadedFile
from itlviz.limits import MAX_LINK_CHARACTERS, InputError
from itlviz.scenes.file import NEWER
from itlviz.scenes.scene import Scene

VERSION = 1
CUT = "This link is cut short or damaged. Ask for it again, and copy all of it."
# The pointer rounds positions to this many parts of a unit.
GRID = 10_000
_MOST_PACKED_BYTES = 2_000_000
# Deflate's preset dictionary, which lets a link hold every setting and stay short. It is part of version 1:
# changing it breaks every link. Line ends are left out, since checkouts differ in them.
_WORDS = b"".join(files(__package__).joinpath("link_words_v1.txt").read_bytes().splitlines())


def pack_link(scene: Scene, withheld: bool = False) -> str | None:
    """None if no link is long enough. `withheld` says that the sender used data that the scene lacks."""
    if sum(len(file.content) for each in scene.files.values() for file in each) > _MOST_PACKED_BYTES:
        return None
    text = link_json(scene, withheld)
    packer = zlib.compressobj(9, zdict=_WORDS)
    packed = packer.compress(text) + packer.flush()
    fragment = f"v{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"
    return fragment if len(fragment) <= MAX_LINK_CHARACTERS else None


def link_json(scene: Scene, withheld: bool = False) -> bytes:
    fields = scene.model_dump(exclude={"files"})
    fields["edits"] = list(map(_with_moves, fields["edits"]))
    fields["files"] = {
        name: [[file.name, file.content.decode("latin-1")] for file in each]
        for name, each in scene.files.items()
    }
    return json.dumps({**fields, "withheld": withheld}, separators=(",", ":")).encode()


def unpack_link(fragment: str) -> tuple[Scene, bool]:
    """The scene, and whether its sender withheld data."""
    if (version := re.match(r"[a-z]([0-9]{1,6})\.", fragment)) and int(version[1]) > VERSION:
        raise InputError(NEWER.format("link"))
    # The length also bounds what it can expand to, at about a thousand times as much.
    if len(fragment) > MAX_LINK_CHARACTERS or not re.fullmatch(rf"v{VERSION}\.[\w-]+", fragment, re.ASCII):
        raise InputError(CUT)
    try:
        unpacker = zlib.decompressobj(zdict=_WORDS)
        text = unpacker.decompress(base64.urlsafe_b64decode(fragment.partition(".")[2] + "=="))
        if not unpacker.eof:
            raise InputError(CUT)
        fields = from_json(text)
        withheld = bool(fields.pop("withheld"))
        fields["edits"] = list(map(_with_points, fields["edits"]))
        fields["files"] = {
            name: [UploadedFile(label[-200:], content.encode("latin-1")) for label, content in each]
            for name, each in fields["files"].items()
        }
    except (zlib.error, AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise InputError(CUT) from None
    return Scene.checked(fields), withheld


def _with_moves(edit: dict[str, Any]) -> dict[str, Any]:
    """Points on the grid become whole steps from one to the next, which pack smaller and lose nothing."""
    points = np.array(edit.get("points", []))
    cells = np.rint(points * GRID).astype(np.int64)
    if not points.size or (cells / GRID != points).any():
        return edit
    moves = np.diff(cells, axis=0, prepend=0).ravel().tolist()
    return {name: value for name, value in edit.items() if name != "points"} | {"moves": moves}


def _with_points(edit: dict[str, Any]) -> dict[str, Any]:
    if "moves" in edit:
        edit["points"] = (np.array(edit.pop("moves"), np.int64).reshape(-1, 2).cumsum(axis=0) / GRID).tolist()
    return edit
