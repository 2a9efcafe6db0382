"""Parts of the fast path that only large or odd inputs reach."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from itlviz.kernels import LogSum, Plan
from itlviz.kernels.cells import Cells
from itlviz.kernels.mesh import Plane
from itlviz.kernels.rows import ONES, bounds
from tests.kernels.support import awkward, differences, normal, relative_error


def test_the_exponential_is_accurate_until_it_vanishes():
    distances = np.append(np.linspace(0, 36, 20_001), [40, 1e9, 1e75])
    values = Plan(np.zeros((1, 1)), np.ones(1), targets=distances[:, None], method="exact").sum().values
    np.testing.assert_allclose(values, np.exp(-(distances**2) / 2), rtol=3e-13)


@pytest.mark.parametrize("scale", [None, 1e-70, 1e70])
@pytest.mark.parametrize("name", ["normal", "offset", "close ties", "column scales"])
def test_single_precision_keeps_the_promised_accuracy(name, scale):
    y, width = awkward(name, 100_037, 2)
    weights = None if scale is None else scale * np.random.default_rng(0).uniform(-0.2, 1, len(y))
    found = Plane(y, None, width, bounds(y)).sum(ONES if weights is None else weights, (1.0, 1.0))[0]
    true = Plan(y, width, targets=y[-150:], method="exact").sum(weights)
    assert relative_error(found.values[-150:], true.values) < 2e-7
    assert relative_error(found.gradients[-150:], true.gradients) < 1e-4


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    count=st.integers(1, 300),
    spans=st.lists(st.integers(0, 60), min_size=1, max_size=3),
    seed=st.integers(0, 1000),
)
def test_cells_are_in_lexical_order_whatever_their_range(count, spans, seed):
    generator = np.random.default_rng(seed)
    y = generator.choice(generator.uniform(-1, 1, 9), (count, len(spans))) * 2.0 ** np.array(spans)
    cells = Cells(y, np.ones(len(spans)))
    keys, sizes = np.unique(np.floor(y).astype(np.int64), axis=0, return_counts=True)
    np.testing.assert_array_equal(cells.keys, keys)
    np.testing.assert_array_equal(np.floor(cells.points), keys.repeat(sizes, axis=0))
    np.testing.assert_array_equal(np.diff(cells.starts), sizes)
    np.testing.assert_array_equal(cells.unsort(cells.points), y)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_few_strays_among_many_samples_keep_their_own_digits(dimensions, offset):
    strays = 6 * np.sign(normal(12, dimensions, seed=1)) * np.linspace(1, 3, 12)[:, None]
    y, width = np.vstack([strays, normal(30_000, dimensions)]) + offset, np.full(dimensions, 0.3)
    scaled = differences(y[:12], y, width)
    logs = -(scaled**2).sum(axis=2) / 2
    np.fill_diagonal(logs, -np.inf)
    shares = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    sums = LogSum(y, width, leave_one_out=True)
    np.testing.assert_allclose(sums.logs[:12], logsumexp(logs, axis=1), atol=1e-6)
    reactions = sums.source_gradient(1.0 * (np.arange(len(y)) < 12))
    assert relative_error(reactions, np.einsum("ij,ijk->jk", shares, scaled) / width) < 1e-4
