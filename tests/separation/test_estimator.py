import doctest
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.separation_cases import law_mixture
from itlviz import ICA, InputError
from itlviz.separation import amari_error

SAMPLES, MATRIX = law_mixture("bce", 2000, np.random.default_rng(0))


@pytest.mark.filterwarnings("ignore:X has rank")
@parametrize_with_checks([ICA(), ICA(2, method="cs-qmi", sigma=0.5)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_components_have_unit_variance_and_mix_back():
    model = ICA()
    components = model.fit_transform(SAMPLES + 7)
    np.testing.assert_allclose(components.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(components.std(axis=0), 1)
    np.testing.assert_allclose(model.inverse_transform(components), SAMPLES + 7)
    np.testing.assert_allclose(model.components_ @ model.mixing_, np.eye(3), atol=1e-12)
    assert amari_error(model.components_, MATRIX) < 0.05
    assert (np.diff(np.linalg.norm(model.mixing_, axis=0)) <= 0).all()


def test_fewer_components_span_the_principal_directions():
    ours, theirs = (model.fit(SAMPLES) for model in (ICA(2), PCA(2)))
    restored = [model.inverse_transform(model.transform(SAMPLES)) for model in (ours, theirs)]
    assert (ours.components_.shape, ours.mixing_.shape) == ((2, 3), (3, 2))
    np.testing.assert_allclose(*restored, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_too_little_rank_gives_fewer_components_and_a_warning(dtype):
    samples = np.column_stack([SAMPLES, SAMPLES @ [1, 2, 3], np.ones(2000)]).astype(dtype) + 100
    with pytest.warns(UserWarning, match="rank 3"):
        assert ICA().fit_transform(samples).shape == (2000, 3)


def test_the_random_state_decides_fastica():
    first, again, other = (
        ICA(method="fastica", random_state=seed).fit(SAMPLES).components_ for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: ICA(4).fit(SAMPLES), "at most 3"),
        (lambda: ICA(0).fit(SAMPLES), "n_components"),
        (lambda: ICA(method="pca").fit(SAMPLES), "method"),
        (lambda: ICA(sigma="wide").fit(SAMPLES), "sigma"),
        (lambda: ICA(random_state="x").fit(SAMPLES), "random_state"),
        (lambda: ICA().fit(SAMPLES * np.nan), "NaN"),
        (lambda: ICA().fit(np.ma.masked_greater(SAMPLES, 3)), "mask"),
        (lambda: ICA().fit(SAMPLES).transform(np.ma.masked_greater(SAMPLES, 3)), "mask"),
        (lambda: ICA().fit(SAMPLES).inverse_transform(np.ma.masked_greater(SAMPLES, 3)), "mask"),
        (lambda: ICA().fit(np.ones((50, 2))), "constant"),
        (lambda: ICA().fit(SAMPLES[:1]), "1 sample"),
        (lambda: ICA().fit(SAMPLES).transform(SAMPLES[:, :2]), "features"),
        (lambda: ICA(2).fit(SAMPLES).inverse_transform(SAMPLES), "2 columns"),
    ],
)
def test_bad_input_raises_the_one_error(use, message):
    with pytest.raises(InputError, match=message):
        use()


def test_separating_loads_scipy_late_and_scikit_learn_never():
    code = (
        "import sys, itlviz.separation; assert not {'scipy.fft', 'scipy.optimize'} & {*sys.modules};"
        "from itlviz.data.audio import *; from itlviz.separation import separate;"
        "separate(mix_room([demo_sound('john'), demo_sound('flute')]).recording);"
        "print('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("name", ["estimator", "scores"])
def test_the_docstrings_examples(name):
    failed, attempted = doctest.testmod(import_module(f"itlviz.separation.{name}"))
    assert (failed, attempted > 0) == (0, True)
