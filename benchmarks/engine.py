"""The engine beside its peers, on awkward data, and against its own other path.

Run with `python -m benchmarks.engine`. Errors are relative: of the value, and of the gradient in the
2-norm. A speed-up below 1 is a loss.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

import itlviz
from benchmarks import engine_peers as peers
from benchmarks.timing import best_time, milliseconds, print_table
from itlviz.kernels import FloatArray, gauss_sum, grid_sum, warm_up

Row = Sequence[object]
Peer = Callable[[FloatArray, float], peers.Variants]

SIGMA = 0.1
EXACT_PEERS = {"NumPy": peers.numpy_peer, "JAX": peers.jax_peer, "KeOps": peers.keops_peer}
FAST_PEERS = {"FINUFFT": peers.finufft_peer, "KDEpy, value only": peers.kdepy_peer}
PEER_HEADER = ["N", "Library", "ms", "Our speed-up", "Value error", "Gradient error"]


def normal(count: int, dimensions: int = 2, seed: int = 0) -> FloatArray:
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def error(found: FloatArray | float, true: FloatArray | float) -> str:
    size = np.abs(true).max() or 1.0
    return f"{np.linalg.norm((found - true) / size) / (np.linalg.norm(true / size) or 1.0):.0e}"


def spot_check(y: FloatArray, sigma: float) -> tuple[slice, FloatArray, FloatArray]:
    """Some 300 rows, with their potentials and gradients from the exact path."""
    rows = slice(None, None, max(len(y) // 300, 1))
    values, gradients = gauss_sum(y, math.sqrt(2) * sigma, targets=y[rows], method="exact")
    return rows, values / len(y), gradients * 2 / len(y) ** 2


def against_peers(y: FloatArray, method: str, others: dict[str, Peer]) -> Iterator[Row]:
    ours = partial(itlviz.information_potential, y, SIGMA, method=method)
    seconds, estimate = best_time(ours, 1.0), ours()
    if method == "exact":
        rows, (value, gradient) = slice(None), peers.numpy_peer(y, SIGMA)[0]()
        value_error = error(estimate.value, value)
    else:  # No exact value is within reach, so ours is checked row by row and stands in for it.
        rows, potentials, gradient = spot_check(y, SIGMA)
        value, value_error = estimate.value, error(estimate.potentials[rows], potentials)
    yield (
        f"{len(y):,}",
        "itlviz",
        milliseconds(seconds),
        "",
        value_error,
        error(estimate.gradient[rows], gradient),
    )
    for name, peer in others.items():
        try:
            variants = peer(y, SIGMA)
        except ImportError:
            yield "", name, "not installed", "", "", ""
            continue
        times = [best_time(run, 0.5, at_least=1) for run in variants]
        found, forces = variants[int(np.argmin(times))]()
        errors = error(found, value), "" if forces is None else error(forces[rows], gradient)
        yield "", name, milliseconds(min(times)), f"{min(times) / seconds:.1f}", *errors


def exact_path() -> None:
    rows = (row for n in (100, 5_000, 20_000) for row in against_peers(normal(n), "exact", EXACT_PEERS))
    print_table("Exact potential and forces in 2-D (errors against NumPy)", PEER_HEADER, rows)


def fast_path() -> None:
    rows = (row for n in (10_000, 1_000_000) for row in against_peers(normal(n), "fast", FAST_PEERS))
    print_table("Fast potential and forces in 2-D", PEER_HEADER, rows)


def awkward_samples(count: int, dimensions: int) -> Iterator[tuple[str, FloatArray, float]]:
    generator, cloud = np.random.default_rng(1), normal(count, dimensions)
    ties = generator.integers(0, 3, cloud.shape).astype(np.float64)
    yield "normal", cloud, SIGMA
    yield "Cauchy", generator.standard_cauchy(cloud.shape), SIGMA
    yield "outlier at 1e15", np.vstack([cloud[1:], np.full(dimensions, 1e15)]), SIGMA
    yield "clusters 1e9 apart", cloud + 1e9 * ties[:, :1], SIGMA
    yield "ties", ties, SIGMA
    yield "ties within 1e-6", ties + 1e-6 * cloud, SIGMA
    yield "sigma 1e-4", cloud, 1e-4
    yield "sigma 1e4", cloud, 1e4


def awkward_data() -> None:
    def rows() -> Iterator[Row]:
        for dimensions in (1, 2, 3):
            pairs = zip(
                awkward_samples(50_000, dimensions), awkward_samples(500_000, dimensions), strict=True
            )
            for (name, small, sigma), (_, large, _) in pairs:
                run = partial(itlviz.information_potential, sigma=sigma, method="fast")
                times = [best_time(partial(run, y), 0.1, at_least=1) for y in (small, large)]
                fast, exact = run(small[-20_000:]), run(small[-20_000:], method="exact")
                errors = error(fast.value, exact.value), error(fast.gradient, exact.gradient)
                yield dimensions, name, *map(milliseconds, times), f"{times[1] / times[0]:.1f}", *errors

    header = ["M", "Data", "ms at 50,000", "ms at 500,000", "Ratio", "Value error", "Gradient error"]
    print_table("The fast path on awkward data (errors at 20,000)", header, rows())


def criteria() -> None:
    sizes = (100, 2_000, 50_000, 500_000)
    calls: dict[str, Callable[[FloatArray], object]] = {
        "Information potential": lambda y: itlviz.information_potential(y, SIGMA),
        "Renyi entropy, order 3": lambda y: itlviz.renyi_entropy(y, SIGMA, 3),
        "Shannon entropy": lambda y: itlviz.shannon_entropy(y, SIGMA),
        "Quadratic MI": lambda y: itlviz.quadratic_mi(y, SIGMA),
        "Quadratic MI, classes of 20": lambda y: itlviz.quadratic_mi(
            y, SIGMA, labels=np.arange(len(y)) // 20
        ),
        "Shannon MI": lambda y: itlviz.shannon_mi(y, SIGMA),
        "CS divergence": lambda y: itlviz.divergence(y, y[::-1] + 0.5, SIGMA),
        "KL divergence": lambda y: itlviz.kl_divergence(y, y[::-1] + 0.5, SIGMA),
        "KL divergence, sets far apart": lambda y: itlviz.kl_divergence(y, y[::-1] + 6, SIGMA),
        "Silverman's sigma": itlviz.choose_sigma,
        "Maximum-likelihood sigma": lambda y: itlviz.choose_sigma(y, "ml"),
        "Field on a 160 by 120 grid": lambda y: grid_sum(
            y, SIGMA, [np.linspace(-4, 4, 160), np.linspace(-3, 3, 120)]
        ),
    }

    def rows() -> Iterator[Row]:
        potential = math.nan
        for name, call in calls.items():
            times = [best_time(partial(call, normal(count)), 0.2, at_least=1) for count in sizes]
            potential = times[-1] if math.isnan(potential) else potential
            yield (
                name,
                *map(milliseconds, times),
                f"{times[-1] / times[-2]:.1f}",
                f"{times[-1] / potential:.1f}",
            )

    header = ["Criterion", *(f"ms at {count:,}" for count in sizes), "Last ratio", "Times the potential"]
    print_table("Each criterion with its gradient, in 2-D", header, rows())


def automatic_choice() -> None:
    def rows() -> Iterator[Row]:
        for dimensions in (1, 2, 3):
            for sigma in (0.003, 0.03, 0.3):
                ratios = []
                for count in sizes:
                    run = partial(itlviz.information_potential, normal(count, dimensions), sigma)
                    auto, *paths = (
                        best_time(partial(run, method=m), 0.05) for m in ("auto", "exact", "fast")
                    )
                    ratios.append(f"{auto / min(paths):.2f}")
                yield dimensions, sigma, *ratios

    sizes = (100, 300, 1_000, 3_000, 10_000)
    print_table(
        'Time of method="auto" over the better path', ["M", "Sigma", *(f"{n:,}" for n in sizes)], rows()
    )


SECTIONS = {part.__name__: part for part in (exact_path, fast_path, awkward_data, criteria, automatic_choice)}


def main(sections: Sequence[str] = ()) -> None:
    """Print the named sections, or all of them."""
    warm_up()
    for name in sections or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
