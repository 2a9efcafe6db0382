"""Runs the unit tests of the player's rules under Node."""

import subprocess
from pathlib import Path

import pytest

SUITES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.name)
def test_the_suite_passes(suite, require_programs):
    require_programs("node")
    command = ["node", "--test-reporter=tap", suite]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "\nok 1 " in result.stdout
