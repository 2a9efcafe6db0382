"""What an experiment can ask of its host: uploads, and somewhere to do long work."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from itlviz.limits import InputError
from itlviz.progress import Progress, ignore

if TYPE_CHECKING:  # polars loads only for a run that has a table.
    from itlviz.data.tables import Table

T = TypeVar("T")


class UploadedFile(NamedTuple):
    name: str
    content: bytes


class NeedsMore(InputError):
    """The files are good but too few, so the next upload joins them."""


class Resources:
    """Without a server there are no uploads, and work is done on the spot."""

    def file(self, upload: str) -> UploadedFile:
        raise InputError("This run has no uploads.")

    def table(self, upload: str, reading: str) -> "Table":
        raise InputError("This run has no uploads.")

    def job(self, key: str, work: Callable[[Progress], T]) -> T:
        """The result of `work`, which `key` names. A server raises while it is under way, and asks again."""
        return work(ignore)
