"""How a server with many viewers saves itself for them: it draws fewer steps, and heavy work rests."""

import math
import time

# Powers of two, so that pages at different strides share frames. `assets/player/feed.js` knows the last.
STRIDES, STRIDE_WHEN_BEHIND = (1, 2, 4, 8), 16
MEMORY_SECONDS = 2.0
# One page never has this many requests waiting.
CROWD = 3
# Beside a class, heavy work rests for this many times as long as it has run, within a bound.
REST, LONGEST_REST_SECONDS = 4, 5.0


class Pace:
    """Every step is drawn for a few viewers. For a class, the player glides between the steps that are."""

    def __init__(self, frames_per_second: int) -> None:
        self._budget = frames_per_second
        self._played = (0.0, time.monotonic())

    @property
    def has_class(self) -> bool:
        return self._steps_per_second() > self._budget

    def stride(self, requests_waiting: int) -> int:
        # A server that falls behind plays fewer steps, and must not take that for a smaller audience.
        if requests_waiting >= CROWD:
            return STRIDE_WHEN_BEHIND
        rate = self._steps_per_second()
        return next((stride for stride in STRIDES if rate <= stride * self._budget), STRIDES[-1])

    def rest_after(self, seconds: float) -> None:
        """A low priority is not enough: heavy work also takes the GIL, and libraries' threads keep theirs."""
        if self.has_class:
            time.sleep(min(REST * seconds, LONGEST_REST_SECONDS))

    def played(self, steps: int) -> None:
        # Threads may overwrite each other's count, which an estimate can bear.
        self._played = (self._steps_per_second() + steps / MEMORY_SECONDS, time.monotonic())

    def _steps_per_second(self) -> float:
        rate, then = self._played
        return rate * math.exp((then - time.monotonic()) / MEMORY_SECONDS)
