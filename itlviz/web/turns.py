"""Requests that compute take turns, and a server with too many of them says that it is busy.

Python runs one thread at a time, so short requests finish soonest one after another. A long one keeps
others out only for a moment: then they run beside it, and between its steps it goes to the back of the queue.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

# A request gives way at its first chance after a turn. If none comes within the grace, others start anyway.
TURN_SECONDS, GRACE_SECONDS = 0.012, 0.004
# Bounds the working memory of long requests.
MOST_RUNNING = 6
LONGEST_WAIT_SECONDS = 1.5


class Busy(Exception):
    """The server has no room for this request now. Nothing is wrong with it."""

    def __init__(self) -> None:
        super().__init__("The server is busy.")


class Turns:
    def __init__(self, most_requests: int) -> None:
        self._most_requests = most_requests
        self._lock = threading.Lock()
        self._queue: deque[threading.Condition] = deque()
        self._admitted: set[int] = set()
        self._running_since: dict[int, float] = {}

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def enter(self, *, may_refuse: bool) -> None:
        """Waits for this thread's turn. `leave` must follow, even after a refusal."""
        with self._lock:
            if may_refuse and len(self._admitted) >= self._most_requests:
                raise Busy
            self._admitted.add(threading.get_ident())
        self._take(time.monotonic() + LONGEST_WAIT_SECONDS if may_refuse else math.inf)

    def leave(self) -> None:
        self._give_up()
        with self._lock:
            self._admitted.discard(threading.get_ident())

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Lets others run while this thread only waits."""
        had_turn = self._give_up()
        try:
            yield
        finally:
            if had_turn:
                self._take(math.inf)

    def give_way(self) -> None:
        since = self._running_since.get(threading.get_ident(), math.inf)
        held = time.monotonic() - since
        if held > TURN_SECONDS and len(self._queue) + len(self._running_since) > 1:
            self._give_up()
            # Long steps are spent in kernels, without the GIL, so nobody need keep out of their way.
            self._take(math.inf, alone=held < 2 * TURN_SECONDS)

    def _take(self, deadline: float, alone: bool = True) -> None:
        with self._lock:
            self._queue.append(place := threading.Condition(self._lock))
            try:
                while (now := time.monotonic()) < (opens := self._opens_for(place)):
                    if now >= deadline:
                        raise Busy
                    place.wait(min(opens - now, deadline - now, threading.TIMEOUT_MAX))
                self._running_since[threading.get_ident()] = (
                    now if alone else now - TURN_SECONDS - GRACE_SECONDS
                )
            finally:
                self._queue.remove(place)
                self._wake_first()

    def _opens_for(self, place: threading.Condition) -> float:
        if self._queue[0] is not place or len(self._running_since) >= MOST_RUNNING:
            return math.inf
        return max(self._running_since.values(), default=-math.inf) + TURN_SECONDS + GRACE_SECONDS

    def _give_up(self) -> bool:
        with self._lock:
            had_turn = self._running_since.pop(threading.get_ident(), None) is not None
            self._wake_first()
        return had_turn

    def _wake_first(self) -> None:
        if self._queue:
            self._queue[0].notify()
