"""One thread pool over the serial kernels.

How work is split depends on its size alone, and each part has its own output, so a result is the
same bit for bit whichever threads turn up to help.
"""

import contextlib
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MAX_PARTS = 8
_NANOSECONDS_PER_PART = 100_000  # Less than this does not repay waking a thread.

_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(_CORES - 1, 1), thread_name_prefix="itlviz-kernel")


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)  # A child inherits the pool but not its threads.


def count_parts(nanoseconds: float, overhead: float = 0.0) -> int:
    """Into how many parts to split work, when each part adds `overhead` nanoseconds of its own."""
    parts = 1
    while parts < _MAX_PARTS and nanoseconds >= 2 * parts * parts * (_NANOSECONDS_PER_PART + 2 * overhead):
        parts *= 2
    return parts


def run_parts(task: Callable[[int], object], parts: int) -> None:
    """Call `task(0)` to `task(parts - 1)`. The caller works too, so a busy pool never blocks it."""
    if parts == 1:
        task(0)
        return
    # A cancelled helper lingers in the pool's queue, and this way it keeps none of the task's arrays alive.
    waiting = deque(partial(task, part) for part in range(parts))

    def work() -> None:
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                return
            job()

    helpers: list[Future[None]] = []
    with contextlib.suppress(RuntimeError):  # No thread can start, as when the interpreter is exiting.
        helpers.extend(_pool.submit(work) for _ in range(min(parts, _CORES) - 1))
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def share(count: int, part: int, parts: int) -> slice:
    """One part's even share of `count` items."""
    return slice(count * part // parts, count * (part + 1) // parts)


def map_shares(task: Callable[[slice], T], count: int, nanoseconds: float) -> list[T]:
    """What `task` makes of each of the slices that cover `count` independent items, in order."""
    parts = count_parts(nanoseconds)
    if parts == 1:
        return [task(slice(0, count))]
    results: dict[int, T] = {}
    run_parts(lambda part: results.update({part: task(share(count, part, parts))}), parts)
    return [results[part] for part in range(parts)]
