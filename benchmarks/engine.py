"""The engine beside its peers, on awkward data, and against its own other path.

Run with `python -m benchmarks.engine [SECTION...]`. Errors are relative: of the value, and of the
gradient in the 2-norm. A speed-up below 1 is a loss. Memory is what NumPy reserves, including up to
4 MB for each large array that is only there to align it.
"""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

import itlviz
from benchmarks import engine_peers as peers
from benchmarks.engine_cases import SIGMA, awkward_samples, criterion_calls, normal, wide_samples
from benchmarks.timing import best_time, milliseconds, peak_bytes, print_table, timed
from itlviz.criteria import Estimate
from itlviz.kernels import FloatArray, gauss_sum, warm_up

Row = Sequence[object]
Peer = Callable[[FloatArray, float], peers.Variants]

EXACT_PEERS = {"NumPy": peers.numpy_peer, "JAX": peers.jax_peer, "KeOps": peers.keops_peer}
FAST_PEERS = {"FINUFFT": peers.finufft_peer, "KDEpy, value only": peers.kdepy_peer}
ERRORS = ["Value error", "Gradient error"]
PEER_HEADER = ["N", "Library", "ms", "Our speed-up", *ERRORS]
GROWTH = ["ms at 50,000", "ms at 500,000", "Time ratio", "MB at 500,000", "Memory ratio"]
MOST_RANK = 1000  # By then incomplete Cholesky is slower than the exact path.


def relative_error(found: FloatArray | float, true: FloatArray | float) -> float:
    size = np.abs(true).max() or 1.0
    return float(np.linalg.norm((found - true) / size) / (np.linalg.norm(true / size) or 1.0))


def error(found: FloatArray | float, true: FloatArray | float) -> str:
    return f"{relative_error(found, true):.0e}"


def errors(found: Estimate, true: Estimate) -> tuple[str, str]:
    return error(found.value, true.value), error(found.gradient, true.gradient)


def spot_check(y: FloatArray, sigma: float) -> tuple[slice, FloatArray, FloatArray]:
    """Some 300 rows, with their potentials and gradients from the exact path."""
    rows = slice(None, None, max(len(y) // 300, 1))
    values, gradients = gauss_sum(y, math.sqrt(2) * sigma, targets=y[rows], method="exact")
    return rows, values / len(y), gradients * 2 / len(y) ** 2


def against_peers(y: FloatArray, method: str, others: dict[str, Peer]) -> Iterator[Row]:
    ours = partial(itlviz.information_potential, y, SIGMA, method=method)
    seconds, estimate = best_time(ours, 0.7), ours()
    if method == "exact":
        rows, (value, gradient) = slice(None), peers.numpy_peer(y, SIGMA)[0]()
        value_error = error(estimate.value, value)
    else:  # No exact value is within reach, so ours is checked row by row and stands in for it.
        rows, potentials, gradient = spot_check(y, SIGMA)
        value, value_error = estimate.value, error(estimate.potentials[rows], potentials)
    gradient_error = error(estimate.gradient[rows], gradient)
    yield f"{len(y):,}", "itlviz", milliseconds(seconds), "", value_error, gradient_error
    for name, peer in others.items():
        try:
            variants = peer(y, SIGMA)
        except ImportError:
            yield "", name, "not installed", "", "", ""
            continue
        times = [best_time(run, 0.4, at_least=1) for run in variants]
        found, forces = variants[int(np.argmin(times))]()
        misses = error(found, value), "" if forces is None else error(forces[rows], gradient)
        yield "", name, milliseconds(min(times)), f"{min(times) / seconds:.1f}", *misses


def exact_path() -> None:
    rows = (row for n in (100, 5_000, 20_000) for row in against_peers(normal(n), "exact", EXACT_PEERS))
    print_table("Exact potential and forces in 2-D (errors against NumPy)", PEER_HEADER, rows)


def fast_path() -> None:
    rows = (row for n in (10_000, 1_000_000) for row in against_peers(normal(n), "fast", FAST_PEERS))
    print_table("Fast potential and forces in 2-D", PEER_HEADER, rows)


def quickest(work: Callable[[], object]) -> float:
    """`best_time`, but slow work runs only once."""
    seconds = timed(work)[1]
    return seconds if seconds > 0.15 else min(seconds, best_time(work, 0.1))


def against_cholesky(name: str, y: FloatArray, sigma: float) -> Row:
    ours = partial(itlviz.information_potential, y, sigma)
    true, exact_seconds = timed(partial(ours, method="exact"))
    found, seconds = ours(), quickest(ours)
    row = [name, y.shape[1], f"{sigma:.2g}", milliseconds(seconds), f"{seconds / exact_seconds:.2f}"]
    row += errors(found, true)

    def reaches(tolerance: float, result: peers.Result) -> bool:
        value, gradient = result
        close = gradient is not None and relative_error(gradient, true.gradient) < tolerance
        return close and relative_error(value, true.value) < 1e-6

    tolerances = 1e-4, max(relative_error(found.gradient, true.gradient), 1e-7)
    for variants in peers.cholesky_peer(y, sigma, [partial(reaches, each) for each in tolerances], MOST_RANK):
        if variants:
            best, rank = min((quickest(run), rank) for rank, run in variants)
            row += [f"{milliseconds(best)} (rank {rank})", f"{best / seconds:.1f}"]
        else:
            row += [f"rank over {MOST_RANK:,}", ""]
    return row


def high_dimensions() -> None:
    header = ["Data", "M", "Sigma", "ms", "Over the exact path", *ERRORS]
    header += [
        "Cholesky to a gradient of 1e-4, ms",
        "Our speed-up",
        "To our error or 1e-7, ms",
        "Our speed-up",
    ]
    rows = (against_cholesky(*case) for case in wide_samples(50_000))
    print_table("Potential and forces of 50,000 samples in 4 to 10 dimensions", header, rows)


def growth(small: Callable[[], object], large: Callable[[], object]) -> list[str]:
    """The cells under `GROWTH`."""
    times = best_time(small, 0.1, at_least=3), best_time(large, 0.15, at_least=2)
    sizes = peak_bytes(small), peak_bytes(large)
    time_ratio, memory_ratio = (f"{second / first:.1f}" for first, second in (times, sizes))
    return [*map(milliseconds, times), time_ratio, f"{sizes[1] / 1e6:.0f}", memory_ratio]


def awkward_data() -> None:
    def rows() -> Iterator[Row]:
        for dimensions in (1, 2, 3):
            cases = (awkward_samples(count, dimensions) for count in (50_000, 500_000))
            for (name, small, sigma), (_, large, _) in zip(*cases, strict=True):
                run = partial(itlviz.information_potential, sigma=sigma, method="fast")
                misses = errors(run(small[-20_000:]), run(small[-20_000:], method="exact"))
                yield dimensions, name, *growth(partial(run, small), partial(run, large)), *misses

    print_table("The fast path on awkward data (errors at 20,000)", ["M", "Data", *GROWTH, *ERRORS], rows())


def criteria() -> None:
    def rows() -> Iterator[Row]:
        calls = [criterion_calls(count) for count in (100, 2_000, 50_000, 500_000)]
        for name in calls[0]:
            tiny, usual, small, large = (each[name] for each in calls)
            yield (
                name,
                *(milliseconds(best_time(call, 0.05)) for call in (tiny, usual)),
                *growth(small, large),
            )

    header = ["Criterion", "ms at 100", "ms at 2,000", *GROWTH]
    print_table("Each criterion with its gradient, in 2-D", header, rows())


def automatic_choice() -> None:
    sizes, methods = (100, 300, 600, 2_000, 10_000), ("auto", "exact", "fast")

    def ratios(count: int, dimensions: int) -> Iterator[tuple[float, str]]:
        widths = [(f"sigma {sigma}", normal(count, dimensions), sigma) for sigma in (0.01, 0.5, 3)]
        for name, y, sigma in [*awkward_samples(count, dimensions), *widths]:
            run = partial(itlviz.information_potential, y, sigma)
            # The methods take turns, so that a slow spell of the machine falls on all three.
            turns = [[timed(partial(run, method=m))[1] for m in methods] for _ in range(3 + 10_000 // count)]
            auto, *paths = np.min(turns, axis=0)
            yield auto / min(paths), name

    rows = ([m, *("{:.2f} ({})".format(*max(ratios(n, m))) for n in sizes)] for m in (1, 2, 3, 4, 6, 10))
    title = 'Time of method="auto" over the better path: the worst of 11 kinds of data'
    print_table(title, ["M", *(f"{n:,}" for n in sizes)], rows)


def first_call() -> None:
    steps = {
        "Importing the criteria, with NumPy and Numba": "import itlviz.criteria",
        "The first potential, of 2,000 points": "itlviz.information_potential(numpy.sin(range(2000)))",
        "All the other kernels": "itlviz.kernels.warm_up()",
    }
    code = "from time import perf_counter as now\n"
    code += "".join(f"start = now(); import numpy; {step}; print(now() - start)\n" for step in steps.values())
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        run = partial(subprocess.run, [sys.executable, "-c", code], env=environment, capture_output=True)
        cold, warm = (
            [milliseconds(float(each)) for each in run(check=True).stdout.split()] for _ in range(2)
        )
    header = ["Step", "ms the first time ever", "ms in later processes"]
    print_table("Starting in a fresh process", header, zip(steps, cold, warm, strict=True))


SECTIONS = {
    part.__name__: part
    for part in (exact_path, fast_path, high_dimensions, awkward_data, criteria, automatic_choice, first_call)
}


def main(sections: Sequence[str] = ()) -> None:
    """Print the named sections, or all of them."""
    warm_up()
    for name in sections or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
