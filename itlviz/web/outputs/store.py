"""The store of shared scenes: a folder of scene files, each named by its hash. It never drops one."""

import base64
import hashlib
import logging
import os
import re
import tempfile
import time
from pathlib import Path

from itlviz.limits import MAX_SHARED_SCENE_BYTES, InputError

_INSTEAD = "Save the scene as a file and send that."
_GONE = "This server does not have the link's scene. The link may be cut short, or be for another server."
_BLOCK_BYTES = 4096
_DRAFT = ".draft"
_DRAFT_SECONDS = 3600


class SceneStore:
    """Several servers may share the folder. They need no lock: each counts the others' unfinished files."""

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self._folder, self._most_bytes = folder, most_bytes

    def put(self, content: bytes) -> str:
        """Returns the key, which only someone who has the same scene can know."""
        if not self._most_bytes:
            raise InputError(f"This server keeps no shared scenes. {_INSTEAD}")
        if len(content) > MAX_SHARED_SCENE_BYTES:
            limit = MAX_SHARED_SCENE_BYTES // 10**6
            raise InputError(f"The server keeps scenes of at most {limit:,} MB. {_INSTEAD}")
        key = _key(content)
        try:
            if self._read(key) is None:
                self._write(key, content)
        except OSError as error:
            logging.getLogger(__name__).warning("Cannot keep a shared scene: %s", error)
            raise InputError(f"The server cannot write to its store of shared scenes. {_INSTEAD}") from None
        return key

    def get(self, key: str) -> bytes:
        content = self._read(key) if re.fullmatch(r"[a-z2-7]{26}", key) else None
        if content is None:
            raise InputError(_GONE)
        return content

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.itlviz"

    def _read(self, key: str) -> bytes | None:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        return content if _key(content) == key else None

    def _write(self, key: str, content: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(_DRAFT, dir=self._folder)
        try:
            with open(descriptor, "wb") as file:
                # Claim the room first, so that of two writers at least one sees the other.
                file.truncate(len(content))
                if self._bytes_used() > self._most_bytes:
                    raise InputError(f"The server's store of shared scenes is full. {_INSTEAD}")
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, self._path(key))
        finally:
            Path(draft).unlink(missing_ok=True)

    def _bytes_used(self) -> int:
        used = 0
        for entry in list(os.scandir(self._folder)):
            try:
                about = entry.stat()
            except FileNotFoundError:  # Another writer has just renamed its draft.
                return self._bytes_used()
            if entry.name.endswith(_DRAFT) and time.time() - about.st_mtime > _DRAFT_SECONDS:
                Path(entry).unlink(missing_ok=True)  # Its writer was killed.
            else:
                used += -(-about.st_size // _BLOCK_BYTES) * _BLOCK_BYTES
        return used


def _key(content: bytes) -> str:
    """130 bits, in one case, since some file systems ignore case."""
    return base64.b32encode(hashlib.sha256(content).digest()).decode().lower()[:26]
