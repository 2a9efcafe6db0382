"""A file's bytes, within a limit."""

from pathlib import Path

from itlviz.limits import InputError


def too_large_message(limit: int, name: str = "That") -> str:
    return f"{name} is larger than the limit of {limit / 1e6:,g} MB."


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(too_large_message(limit, name))


def load_bytes(source: bytes | Path, name: str, limit: int) -> bytes:
    """`name` starts the messages, as in "The file"."""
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
        raise InputError(too_large_message(limit, name))
    if not content:
        raise InputError(f"{name} is empty.")
    return content
