import re
from pathlib import Path


def python_in(page):
    """Runs the examples of a page of the manual, and returns the names that they define."""
    text = (Path(__file__).parents[1] / page).read_text(encoding="utf-8")
    namespace = {"__name__": "example"}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), namespace)
    return namespace
