"""Timing and Markdown tables for the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence


def best_time(work: Callable[[], object], budget: float = 0.4, at_least: int = 2) -> float:
    """The quickest of several runs in seconds, after one that warms up, within about `budget` seconds."""
    work()
    times: list[float] = []
    while len(times) < at_least or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
