"""Timing, memory and Markdown tables for the benchmarks."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result of one run, and its seconds."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def best_time(work: Callable[[], object], budget: float = 0.4, at_least: int = 2) -> float:
    """The quickest of several runs in seconds, after one that warms up, within about `budget` seconds."""
    work()
    times: list[float] = []
    while len(times) < at_least or sum(times) < budget:
        times.append(timed(work)[1])
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    """The most that one run holds at once in Python objects and NumPy arrays."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
