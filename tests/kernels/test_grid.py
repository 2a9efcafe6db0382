import numpy as np
import pytest

from itlviz.kernels import gauss_sum, grid_sum
from itlviz.limits import InputError
from tests.kernels.support import normal

AXES = [np.linspace(-4, 4, 160), np.linspace(-3, 3, 120)]


def worst_error(y, width, axes, **options):
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    true = gauss_sum(y, width, targets=nodes.reshape(-1, len(axes)), method="exact", **options).values
    return np.abs(grid_sum(y, width, axes, **options) - true.reshape(nodes.shape[:-1])).max() / true.max()


@pytest.mark.parametrize("width", [0.002, 0.02, 0.047, 0.049, 0.1, 0.7, 5, 1e4, (0.01, 2), (2, 0.01)])
@pytest.mark.parametrize("count", [1, 800])
def test_a_gaussian_grid_is_accurate_at_any_width(width, count):
    y = np.vstack([2 * normal(count), [[1e15, 0], [4.01, -3.01], [0, -1e9]]])
    assert worst_error(y, width, AXES, weights=np.linspace(1, 2, len(y))) < 1e-3
    assert worst_error(y[:, 0], np.ravel(width)[0], AXES[:1]) < 1e-3


@pytest.mark.parametrize("window", ["laplace", "cauchy"])
@pytest.mark.parametrize("width", [0.01, 0.3, 10])
@pytest.mark.parametrize(("count", "spread"), [(20, 1), (900, 1), (900, 0)])
def test_other_windows_are_as_accurate(window, width, count, spread):
    y = spread * normal(count) + [AXES[0][70], AXES[1][50]]
    assert worst_error(y, width, AXES, window=window) < 1e-3


@pytest.mark.parametrize("window", ["laplace", "cauchy"])
def test_other_windows_on_a_long_line(window):
    assert worst_error(normal(12_000, 1).round(), 0.2, [np.linspace(-4, 4, 1001)], window=window) < 1e-3


@pytest.mark.parametrize("axes", [[], [[0.0]], [[0, 1, 3]], [[1, 0]], [[0, np.nan]], [[0, 1]] * 3])
def test_bad_axes_are_refused(axes):
    with pytest.raises(InputError, match="ax"):
        grid_sum([0.0], 1, axes)
