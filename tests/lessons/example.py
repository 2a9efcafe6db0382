"""The lesson that the manual gives as its example."""

import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"````markdown\n(.*?)````", MANUAL, re.DOTALL)[1]


def changed(old, new):
    assert old in EXAMPLE
    return EXAMPLE.replace(old, new)


def one_step(block, rest="### Do\nGo on."):
    return f"# Lesson\n\n## Step\n\n```toml\n{block}\n```\n\n{rest}\n"
