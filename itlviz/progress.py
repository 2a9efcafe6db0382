"""Telling the caller how far the work is. The caller cancels it by raising."""

from collections.abc import Callable, Iterator

Progress = Callable[[float, str], object]
Tick = Callable[[float], object]

_CHUNK = 2**18
_CACHED_VALUES = 2**15


def ignore(*_: object) -> None:
    """Stands in for a `Progress` or a `Tick` when nobody is watching."""


def stage(progress: Progress | None, text: str, start: float = 0.0, stop: float = 1.0) -> Tick:
    """Reports one stage's own fraction as a share of the whole, which never goes back."""
    reached = 0.0

    def tick(fraction: float) -> None:
        nonlocal reached
        reached = min(max(reached, fraction), 1.0)
        if progress is not None:
            progress(min(start + (stop - start) * reached, stop), text)

    tick(0.0)
    return tick


def part(tick: Tick, start: float, stop: float) -> Tick:
    return lambda fraction: tick(start + (stop - start) * fraction)


def chunks(count: int, tick: Tick = ignore, size: int = _CHUNK) -> Iterator[slice]:
    """Slices that cover `count` rows, so that a long recording needs little working memory."""
    for start in range(0, count, size):
        tick(start / count)
        yield slice(start, min(start + size, count))


def cached_chunks(count: int, channels: int, tick: Tick = ignore) -> Iterator[slice]:
    """`chunks` that stay in the cache and on one of BLAS's threads, which stall on a busy machine."""
    return chunks(count, tick, max(_CACHED_VALUES // channels, 1024))
