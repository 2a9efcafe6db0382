import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad

from itlviz.kernels import Plan, gauss_sum
from itlviz.limits import InputError
from tests.kernels.support import AWKWARD, awkward, dense_sum, normal, relative_error

TOLERANCES = {"exact": (1e-12, 1e-12), "fast": (1e-6, 1e-4), "auto": (1e-6, 1e-4)}


def assert_close(found, true, method):
    assert relative_error(found[0], true[0]) <= TOLERANCES[method][0]
    assert relative_error(found[1], true[1]) <= TOLERANCES[method][1]


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("name", AWKWARD)
def test_both_paths_match_the_dense_sum(name, dimensions):
    y, width = awkward(name, 700, dimensions)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    for options in ({}, {"weights": weights}, {"weights": weights, "targets": y[::3] + 0.4 * width}):
        true = dense_sum(y, width, **options)
        for method in TOLERANCES:
            assert_close(gauss_sum(y, width, method=method, **options), true, method)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("name", AWKWARD)
def test_the_fast_path_holds_where_grids_are_crowded(name, dimensions):
    y, width = awkward(name, 9001, dimensions)
    assert_close(gauss_sum(y, width, method="fast"), gauss_sum(y, width, method="exact"), "fast")


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("name", ["normal", "outlier", "collapsing"])
def test_large_weighted_sums_split_among_threads(name, dimensions):
    y, width = awkward(name, 300_003, dimensions)
    weights, rows = np.random.default_rng(0).uniform(0, 1, len(y)), slice(None, None, 7001)
    values, gradients = gauss_sum(y, width, weights=weights, method="fast")
    true = gauss_sum(y, width, weights=weights, targets=y[rows], method="exact")
    assert_close((values[rows], gradients[rows]), true, "fast")


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    sources=st.integers(1, 200),
    targets=st.none() | st.integers(1, 70),
    dimensions=st.integers(1, 3),
    log_width=st.floats(-3, 3),
    offset=st.sampled_from([0, -7.3, 1e6]),
    decimals=st.sampled_from([0, 1, 12]),
    seed=st.integers(0, 1000),
)
def test_any_sizes_and_signed_weights(sources, targets, dimensions, log_width, offset, decimals, seed):
    generator = np.random.default_rng(seed)
    y = generator.normal(size=(sources, dimensions)).round(decimals) + offset
    width = 10**log_width * generator.uniform(0.5, 2, dimensions)
    options = {"weights": generator.uniform(-0.5, 1, sources)}
    if targets:
        options["targets"] = generator.normal(size=(targets, dimensions)) + offset
    true = dense_sum(y, width, **options)
    if 0 < np.abs(true[1]).max() < 1e-280:  # Subnormal numbers have too few digits to compare.
        true = dense_sum(y, width := 2 * width, **options)
    for method in TOLERANCES:
        assert_close(gauss_sum(y, width, method=method, **options), true, method)


@pytest.mark.parametrize("dimensions", [4, 9, 70])
def test_the_exact_path_takes_any_dimension(dimensions):
    y, width = normal(150, dimensions), np.linspace(1, 2, dimensions)
    assert_close(gauss_sum(y, width), dense_sum(y, width), "exact")


@pytest.mark.parametrize("method", ["exact", "fast"])
def test_leaving_one_out_drops_the_own_weight(method):
    y, weights = normal(500), np.linspace(1, 2, 500)
    plan = Plan(y, np.full(2, 0.4), method=method)
    dropped = plan.sum(weights, scale=3).values - plan.sum(weights, scale=3, leave_one_out=True).values
    np.testing.assert_allclose(dropped, 3 * weights)


@pytest.mark.parametrize("name", AWKWARD)
def test_memory_is_linear(name):
    y, width = awkward(name, 100_000, 2)
    tracemalloc.start()
    gauss_sum(y, width)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(y)


def test_auto_is_exact_for_few_points_and_fast_for_many():
    width = np.full(2, 0.2)
    assert not Plan(normal(50), width).is_fast
    assert Plan(normal(50_000), width).is_fast
    assert not Plan(normal(50_000, 4), np.ones(4)).is_fast


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_ties_skip_the_mesh_unless_they_are_close_enough_to_pull(dimensions):
    cloud = normal(3000, dimensions)
    y, width = cloud.round().clip(-1, 1) + 1e-6 * cloud, np.full(dimensions, 0.14)
    assert Plan(y, width).precise
    assert_close(gauss_sum(y, width), dense_sum(y, width), "fast")
    others = (
        Plan(y, 5 * width),
        Plan(y, width, values_only=True),
        Plan(cloud, width),
        Plan(cloud, width / 1e4),
    )
    assert not any(plan.precise for plan in others)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("gap", [9, 20, 35])
@pytest.mark.parametrize("crowd", [0, 130])
def test_lonely_samples_still_feel_their_distant_neighbours(dimensions, gap, crowd):
    y = 1e7 * normal(4000, dimensions)
    y[:300] = y[300:600] + gap * np.eye(dimensions)[0]
    y[600 : 600 + crowd] = 7.0 * np.indices((6,) * 3).reshape(3, -1).T[:crowd, :dimensions]
    width = np.ones(dimensions)
    assert_close(gauss_sum(y, width, method="fast"), gauss_sum(y, width, method="exact"), "fast")


@pytest.mark.parametrize("window", ["gaussian", "laplace", "cauchy"])
@pytest.mark.parametrize(("dimensions", "sphere"), [(1, 2), (2, 2 * np.pi), (3, 4 * np.pi)])
def test_windows_are_densities(window, dimensions, sphere):
    def shell(radius):
        target = np.eye(dimensions)[:1] * radius
        return gauss_sum(0 * target, 0.7, targets=target, window=window).values[0] * radius ** (
            dimensions - 1
        )

    assert sphere * quad(shell, 0, np.inf)[0] == pytest.approx(1, rel=1e-7)


def test_any_array_layout_gives_the_same_bits():
    y = normal(90).astype(np.float32).astype(np.float64)
    frozen = y.copy()
    frozen.flags.writeable = False
    for variant in (np.asfortranarray(y), y.astype(np.float32), y.tolist(), frozen, y.astype(">f8")):
        np.testing.assert_array_equal(gauss_sum(variant, 0.3).gradients, gauss_sum(y, 0.3).gradients)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [1.0]}, "5 sources but 1 weights"),
        ({"weights": [1, 1, np.nan, 1, 1]}, "NaN"),
        ({"targets": np.zeros((3, 3))}, "2 columns"),
        ({"window": "box"}, "window must be one of"),
        ({"window": "laplace", "method": "fast"}, "no fast path"),
        ({"width": [1, 2, 3]}, "one for each"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        gauss_sum(normal(5), **{"width": 1.0, **arguments})
