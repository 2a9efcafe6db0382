"""The scene file: a ZIP archive of `scene.json` and the uploaded data. docs/sharing.md has the format."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from itlviz.data.files import check_size, load_bytes
from itlviz.experiments.shared.edits import Strict
from itlviz.experiments.shared.resources import UploadedFile
from itlviz.limits import MAX_AUDIO_BYTES, MAX_CHANNELS, MAX_REQUEST_BYTES, MAX_SCENE_BYTES, InputError
from itlviz.scenes.scene import Scene

FORMAT, VERSION, SUFFIX = "itlviz scene", 1, ".itlviz"
INDEX = "scene.json"
DAMAGED = "This scene file is damaged or incomplete. Save or download it again."
NEWER = "This {} comes from a newer itlviz. Update itlviz to open it."
_MOST_MEMBERS = 10_000
# Larger data is mostly sound, which takes seconds to deflate and hardly shrinks.
_MOST_DEFLATED_BYTES = 20_000_000
_MOST_EXPANSION = 100


class _Entry(Strict):
    name: Annotated[str, Field(max_length=200)]
    member: str


_FILES = TypeAdapter(
    Annotated[dict[str, Annotated[list[_Entry], Field(max_length=MAX_CHANNELS)]], Field(max_length=20)]
)


def write_scene(scene: Scene) -> bytes:
    members: dict[str, bytes] = {}
    entries: dict[str, list[dict[str, str]]] = {name: [] for name in scene.files}
    for name, files in scene.files.items():
        for file in files:
            member = f"data/{len(members) + 1}"
            members[member] = file.content
            entries[name].append({"name": file.name, "member": member})
    fields = {"format": FORMAT, "version": VERSION, **scene.model_dump(exclude={"files"}), "files": entries}
    # A line for each edit: one for each coordinate would bury the settings.
    edits = ",".join(f"\n    {json.dumps(edit)}" for edit in fields.pop("edits"))
    index = json.dumps(fields, indent=2).removesuffix("\n}") + f',\n  "edits": [{edits}\n  ]\n}}\n'
    content = zipped({INDEX: index.encode(), **members})
    check_size(max(len(content), sum(map(len, members.values()))), MAX_SCENE_BYTES, "This scene")
    return content


def zipped(members: Mapping[str, bytes]) -> bytes:
    """The same members give the same bytes, whenever they are packed."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            method = zipfile.ZIP_DEFLATED if len(content) <= _MOST_DEFLATED_BYTES else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return packed.getvalue()


def read_scene(source: bytes | Path) -> Scene:
    content = load_bytes(source, "The file", MAX_SCENE_BYTES)
    if not content.startswith(b"PK"):
        raise InputError(f"This is not a scene file. Share saves one, with a name that ends in {SUFFIX}.")
    try:
        # `zipfile` lists every member before it can be asked how many there are.
        if content.count(b"PK\x01\x02") > _MOST_MEMBERS:
            raise zipfile.BadZipFile
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            fields = _index(archive)
            entries = _FILES.validate_python(fields.get("files", {}))
            sizes = [archive.getinfo(entry.member).file_size for each in entries.values() for entry in each]
            check_size(sum(sizes), MAX_SCENE_BYTES, "Once unpacked, this scene")
            check_size(max(sizes, default=0), MAX_AUDIO_BYTES, "Once unpacked, a file in this scene")
            files = {
                name: [UploadedFile(entry.name, _member(archive, entry.member)) for entry in each]
                for name, each in entries.items()
            }
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OverflowError, RuntimeError, ValueError):
        raise InputError(DAMAGED) from None
    return Scene.checked({**fields, "files": files})


def _index(archive: zipfile.ZipFile) -> dict[str, Any]:
    if INDEX not in archive.namelist():
        raise InputError(f"This is not a scene file: it has no {INDEX} at its top.")
    check_size(archive.getinfo(INDEX).file_size, MAX_REQUEST_BYTES, f"Once unpacked, {INDEX}")
    try:
        fields = json.loads(_member(archive, INDEX))
    except json.JSONDecodeError as error:
        raise InputError(f"{INDEX} is not valid JSON: {error}.") from None
    json.dumps(fields, ensure_ascii=False).encode()  # Fails on half a surrogate pair, which is no text.
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise InputError(f'This is not a scene file: its {INDEX} lacks "format": "{FORMAT}".')
    version = fields.pop("version", None)
    if version != VERSION:
        newer = isinstance(version, int) and version > VERSION
        raise InputError(NEWER.format("scene") if newer else f'{INDEX} must have "version": {VERSION}.')
    return fields


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Asking for the stated size bounds the work, should the archive lie about it. Only deflate obeys."""
    about = archive.getinfo(name)
    if about.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("A scene file must be packed with plain ZIP compression (deflate), or none.")
    if about.file_size > max(_MOST_DEFLATED_BYTES, _MOST_EXPANSION * about.compress_size):
        raise InputError(f"This scene would expand over {_MOST_EXPANSION} times. Pack it uncompressed.")
    with archive.open(about) as member:
        return member.read(about.file_size + 1)
