"""The information potential and its gradient, computed by other libraries in float64.

Each peer is a function of the samples and sigma that returns its variants: ways to run it, of
which the benchmark reports the quickest. What can be prepared without the samples' values, such as
compiling, is not timed.
"""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from itlviz.kernels import FloatArray

Result = tuple[float, FloatArray | None]
Variants = list[Callable[[], Result]]


def _finish(sums: FloatArray, y: FloatArray, sigma: float) -> Result:
    """From Σ_j k_ij (1, y_j), for a kernel of peak 1."""
    scale = (4 * math.pi * sigma**2) ** (-y.shape[1] / 2) / len(y) ** 2
    return float(sums[:, 0].sum()) * scale, (sums[:, 1:] - sums[:, :1] * y) * (scale / sigma**2)


def _with_ones(y: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(y)), y])


def numpy_peer(y: FloatArray, sigma: float) -> Variants:
    """Blocks that stay in cache, with both the exponents and the sums as matrix products."""

    def run(rows: int) -> Result:
        z = y / (2 * sigma)
        squares, ones = (z * z).sum(axis=1), np.ones(len(y))
        left, right = np.column_stack([2 * z, -squares, ones]), np.vstack([z.T, ones, -squares])
        moments, sums = _with_ones(y), np.empty((len(y), y.shape[1] + 1))
        for start in range(0, len(y), rows):
            block = left[start : start + rows] @ right
            sums[start : start + rows] = np.exp(block, out=block) @ moments
        return _finish(sums, y, sigma)

    return [partial(run, max(size // len(y), 1)) for size in (80_000, 1_000_000)]


def jax_peer(y: FloatArray, sigma: float) -> Variants:
    import jax

    jax.config.update("jax_enable_x64", True)

    @partial(jax.jit, static_argnums=2)
    def sums(z: Any, moments: Any, rows: int) -> Any:
        def row(point: Any) -> Any:
            return jax.numpy.exp(-sum((z[:, k] - point[k]) ** 2 for k in range(z.shape[1]))) @ moments

        return jax.lax.map(row, z, batch_size=rows)

    def run(rows: int) -> Result:
        return _finish(np.asarray(sums(y / (2 * sigma), _with_ones(y), rows)), y, sigma)

    return [partial(run, rows) for rows in (20, 100)]


def keops_peer(y: FloatArray, sigma: float) -> Variants:
    with contextlib.redirect_stdout(sys.stderr):  # KeOps reports on its compiler.
        from pykeops.numpy import Genred

        size = y.shape[1]
        variables = [f"a = Vi({size})", f"b = Vj({size})", f"w = Vj({size + 1})"]
        reduce = Genred("Exp(-SqDist(a, b)) * w", variables, axis=1, sum_scheme="direct_sum")

        def run() -> Result:
            z = y / (2 * sigma)
            return _finish(reduce(z, z, _with_ones(y), backend="CPU"), y, sigma)

        run()
    return [run]


def cholesky_peer(
    y: FloatArray, sigma: float, goals: list[Callable[[Result], bool]], most: int
) -> list[list[tuple[int, Callable[[], Result]]]]:
    """Pivoted incomplete Cholesky, K ≈ GᵀG, a block of pivots at a time so that BLAS is at its best.

    Pivots are the largest residuals, or drawn in proportion to them. For each goal this returns the
    variants that reach it by rank `most`, with their ranks. Each is told the least rank for free.
    """
    from scipy.linalg import blas, lapack
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()

    def product(a: FloatArray, b: FloatArray, out: FloatArray | None = None) -> FloatArray:
        """By SciPy's BLAS like the rest, since the threads of NumPy's own copy would fight it."""
        return blas.dgemm(1.0, b.T, a.T, c=None if out is None else out.T, overwrite_c=1).T

    def factorise(block: int, greedy: bool, factor: FloatArray) -> Iterator[int]:
        z, generator = (y - y.mean(axis=0)) / (2 * sigma), np.random.default_rng(0)
        squares, ones = (z * z).sum(axis=1), np.ones(len(y))
        left, right = np.column_stack([2 * z, -squares, ones]), np.vstack([z.T, ones, -squares])
        residuals, rank = np.ones(len(y)), 0
        while rank < len(factor) and residuals.max() > 1e-13:
            merit = residuals if greedy else residuals / generator.exponential(size=len(y))
            picks = np.argpartition(merit, -3 * block)[-3 * block :]
            known = factor[:rank, picks]
            corner = np.exp(product(left[picks], right[:, picks])) - (product(known.T, known) if rank else 0)
            lower, order, kept, _ = lapack.dpstrf(corner, lower=1, tol=1e-3 * corner.diagonal().max())
            kept = max(min(kept, block, len(factor) - rank), 1)
            order, rows = order[:kept] - 1, factor[rank : rank + kept]
            np.exp(product(left[picks[order]], right, rows), out=rows)
            if rank:
                blas.dgemm(-1.0, factor[:rank].T, known[:, order], 1.0, rows.T, overwrite_c=1)
            inverse = lapack.dtrtri(lower[:kept, :kept], lower=1)[0]
            blas.dtrmm(1.0, inverse, rows.T, side=1, lower=1, trans_a=1, overwrite_b=1)
            residuals -= np.einsum("ij,ij->j", rows, rows)
            rank += kept
            yield rank
            if rank >= 256 and residuals.mean() ** (len(factor) / rank) > 1e-4:
                return  # Even at this pace, which only slows, it would not get there.

    def apply(factor: FloatArray) -> FloatArray:
        return product(product(factor, _with_ones(y)).T, factor).T

    def run(block: int, greedy: bool, rank: int, threads: int | None) -> Result:
        with pools.limit(limits=threads):
            factor = np.empty((rank, len(y)))
            *_, rank = factorise(block, greedy, factor)
            return _finish(apply(factor[:rank]), y, sigma)

    variants: list[list[tuple[int, Callable[[], Result]]]] = [[] for _ in goals]
    for block, greedy, limit in ((64, False, most), (64, True, most // 3), (8, True, most // 8)):
        factor, done = np.empty((limit, len(y))), 0
        sums, open_goals = 0 * _with_ones(y), dict(enumerate(goals))
        for rank in factorise(block, greedy, factor):
            for stop in range(done + 1, rank + 1):
                if stop == rank or stop % (1 + rank // 12) == 0:
                    sums += apply(factor[done:stop])
                    done, result = stop, _finish(sums, y, sigma)
                    for index in [index for index, goal in open_goals.items() if goal(result)]:
                        variants[index] += [(stop, partial(run, block, greedy, stop, n)) for n in (1, None)]
                        del open_goals[index]
            if not open_goals:
                break
    return variants


def finufft_peer(y: FloatArray, sigma: float) -> Variants:
    """Fast Gauss summation in 2-D: one type-1 transform, and one type-2 that carries both forces."""
    import finufft

    width = math.sqrt(2) * sigma
    ones = np.ones(len(y), complex)

    def run(options: dict[str, float]) -> Result:
        # The box, and so the plans, depend on the samples. Contiguous columns are the quickest way to them.
        columns = np.ascontiguousarray(y.T)
        low, high = columns.min(axis=1), columns.max(axis=1)
        period = high - low + 5 * width
        modes = tuple(2 * math.ceil(5.2 * length / (2 * math.pi * width)) for length in period)
        kx, ky = (2 * math.pi * np.arange(-m // 2, m // 2) / p for m, p in zip(modes, period, strict=True))
        spectrum = np.exp(-(kx[:, None] ** 2 + ky**2) * width**2 / 2) / period.prod() / len(y) ** 2
        columns -= (low + period / 2)[:, None]
        columns *= (2 * math.pi / period)[:, None]
        forward, backward = (
            finufft.Plan(1, modes, isign=-1, **options),
            finufft.Plan(2, modes, isign=1, **options),
        )
        forward.setpts(*columns)
        backward.setpts(*columns)
        waves = forward.execute(ones)
        forces = backward.execute(2 * waves * spectrum * (1j * kx[:, None] - ky))
        return float((np.abs(waves) ** 2 * spectrum).sum()), forces.view(np.float64).reshape(-1, 2)

    # 1e-5 is the loosest power of ten at which it is as accurate as the fast path promises.
    options = [
        {"eps": 1e-5, "upsampfac": 2.0, "spread_sort": sort, "nthreads": threads}
        for sort in (0, 1)
        for threads in (0, 1)
    ]
    return [partial(run, each) for each in options]


def kdepy_peer(y: FloatArray, sigma: float) -> Variants:
    """The value alone, as the integral of the squared density on a grid. KDEpy has no gradient."""
    from KDEpy import FFTKDE

    def run() -> Result:
        nodes, density = FFTKDE(bw=sigma).fit(y).evaluate(256)
        cell = np.prod((nodes[-1] - nodes[0]) / 255)
        return float((density**2).sum() * cell), None

    return [run]
