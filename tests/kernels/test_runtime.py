"""Threads, forks, the compiler's cache, and what an import loads."""

import os
import subprocess
import sys
import tempfile
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import itlviz
from itlviz.kernels import cache_folder, threads
from tests.kernels.support import awkward

posix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX")


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("name", "count", "method"),
    [
        ("normal", 3000, "exact"),
        ("normal", 100_000, "fast"),
        ("heavy tails", 30_000, "fast"),
        ("huge width", 8000, "auto"),
    ],
)
def test_results_repeat_bit_for_bit_whatever_the_threads(name, count, method, monkeypatch):
    y, sigma = awkward(name, count, 5 if method == "auto" else 2)

    def bits(_=None):
        return itlviz.shannon_entropy(y, sigma, method=method).gradient.tobytes()

    with ThreadPoolExecutor(4) as pool:
        under_load = set(pool.map(bits, range(6)))
    monkeypatch.setattr(threads, "_CORES", 1)
    assert under_load == {bits()}


def test_a_busy_pool_neither_blocks_the_caller_nor_keeps_its_arrays():
    release = Event()
    blockers = [threads._pool.submit(release.wait, 60) for _ in range(threads._CORES)]
    done = np.zeros(4)
    threads.run_parts(lambda part, done=done: done.put(part, 1), 4)
    total, reference = done.sum(), weakref.ref(done)
    del done
    kept = reference() is not None
    release.set()
    assert (total, kept) == (4, False)
    assert all(blocker.result() for blocker in blockers)


@posix_only
def test_threads_and_forks_under_the_workqueue_layer():
    code = """
import multiprocessing, numpy, itlviz
from concurrent.futures import ThreadPoolExecutor
y = numpy.random.default_rng(0).normal(size=(3000, 2))
def value(_):
    return itlviz.information_potential(y, 0.3, method="exact").value
with ThreadPoolExecutor(8) as threads:
    values = list(threads.map(value, range(16)))
with multiprocessing.get_context("fork").Pool(2) as children:
    values += children.map(value, range(4))
print(len(values), len(set(values)))
"""
    assert run_python(code, NUMBA_THREADING_LAYER="workqueue") == "20 1"


def test_nothing_compiles_after_warming_up():
    code = """
import sys, numpy, itlviz, itlviz.kernels
from tests.kernels.support import AWKWARD, awkward
def compiled():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("itlviz.kernels.")]
    return sum(len(getattr(item, "overloads", ())) for module in modules for item in vars(module).values())
itlviz.kernels.warm_up()
before = compiled()
for name in AWKWARD:
    y, sigma = awkward(name, 2500, 2)
    itlviz.shannon_entropy(y, sigma)
    itlviz.renyi_entropy(y[:99], sigma, 3, window="cauchy")
    itlviz.quadratic_mi(y, sigma, labels=numpy.arange(len(y)) % 7, groups=[[1], [0]]).parts
    itlviz.divergence(y, y + 6 * sigma, sigma)
    itlviz.stochastic_entropy(y, sigma, random_state=0)
    itlviz.kernels.grid_sum(y, sigma, [[0, 1], [0, 1, 2]], weights=numpy.ones(len(y)))
for columns, count in [(2, 50_000), (4, 12_000)]:
    itlviz.shannon_entropy(numpy.random.default_rng(0).normal(size=(count, columns)), 2 * columns - 3.8)
print(before > 0, compiled() - before)
"""
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    assert run_python(code, PYTHONPATH=root) == "True 0"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, itlviz; print(sorted({'dash', 'numba', 'numpy'} & set(sys.modules)))"
    assert run_python(code) == "[]"


def test_exports_resolve_and_others_do_not():
    assert set(itlviz.__all__) <= set(dir(itlviz))
    assert all(callable(getattr(itlviz, name)) for name in itlviz.__all__)
    assert not hasattr(itlviz, "entropy_of_everything")


@pytest.fixture
def no_home(tmp_path, monkeypatch):
    """Folders under a file cannot be made, even by an administrator."""
    blocked = tmp_path / "file"
    blocked.touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(cache_folder, "__file__", str(blocked / "cache_folder.py"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@posix_only
def test_a_read_only_install_without_a_home_gets_a_private_cache(no_home):
    cache_folder.settle_cache_folder()
    folder = no_home / f"itlviz-kernels-{os.getuid()}"
    assert os.environ["NUMBA_CACHE_DIR"] == str(folder)
    assert folder.stat().st_mode & 0o777 == 0o700


@posix_only
@pytest.mark.parametrize("trap", ["open to all", "link"])
def test_a_folder_that_others_could_fill_is_not_used(no_home, trap):
    planted = no_home / f"itlviz-kernels-{os.getuid()}"
    if trap == "link":
        planted.symlink_to(no_home)
    else:
        planted.mkdir()
        planted.chmod(0o777)
    folder = cache_folder.private_folder()
    assert folder != planted
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_chosen_cache_folder_is_kept(no_home, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(no_home / "mine"))
    cache_folder.settle_cache_folder()
    assert os.environ["NUMBA_CACHE_DIR"] == str(no_home / "mine")
