"""The examples in the library's page and in the engine's docstrings."""

import doctest
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from itlviz import criteria, kernels, measuring


@pytest.mark.parametrize("name", ["library.md", "measuring.md"])
def test_the_library_page(name):
    page = Path(__file__).parents[2] / "docs" / name
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("package", [criteria, kernels, measuring])
def test_the_docstrings(package):
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
