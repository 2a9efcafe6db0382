"""A file's bytes, within a limit."""

from pathlib import Path

from itlviz.limits import InputError


def load_bytes(source: bytes | Path, name: str, limit: int, kind: str) -> bytes:
    """`name` and `kind` are for messages, as in "The file" and "a table"."""
    if isinstance(source, Path):
        try:
            # A pipe has no size to ask for.
            size = source.stat().st_size if source.is_file() else limit
            with source.open("rb") as file:
                content = file.read(size + 1) if size <= limit else None
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {source}: {getattr(error, 'strerror', error)}.") from error
    else:
        content = source
    if content is None or len(content) > limit:
        raise InputError(f"{name} is larger than the limit of {limit / 1e6:g} MB for {kind}.")
    if not content:
        raise InputError(f"{name} is empty.")
    return content
