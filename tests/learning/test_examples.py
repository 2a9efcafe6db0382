"""The examples in the networks page of the manual and in the estimators' docstrings."""

import doctest
import re
from pathlib import Path

import pytest

from itlviz.learning.estimators import features, pursuit, regressor

MANUAL = (Path(__file__).parents[2] / "docs" / "networks.md").read_text(encoding="utf-8")


def test_the_manual():
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    for example in examples:
        assert "\nassert " in example
        exec(example, {})


@pytest.mark.parametrize("module", [features, pursuit, regressor])
def test_the_docstrings(module):
    results = doctest.testmod(module)
    assert results.attempted > 0
    assert results.failed == 0
