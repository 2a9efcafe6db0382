import re
from pathlib import Path

from itlviz import limits
from itlviz.web.config import Config

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
UNITS = {"": 1, "s": 1, "Hz": 1, "kB": 10**3, "MB": 10**6}
STATED = [
    (name, float(number.replace(",", "")) * UNITS[unit])
    for number, unit, name in re.findall(r"\| ([-\d.,e]+) ?(\w*) \| `(\w+)` \|", PAGE)
]


def test_the_page_states_every_limit_at_its_value():
    actual = {(name, value) for name, value in vars(limits).items() if name.startswith(("MAX_", "MIN_"))}
    assert set(STATED) == actual


def test_the_page_says_when_uploads_expire():
    assert f"expires {Config().cache_hours:g} hours" in PAGE
