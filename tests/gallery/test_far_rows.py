import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from itlviz.experiments.shared.picture import NAME_LENGTH, short_names
from tests.api import marks, positions
from tests.gallery.tables import uploaded


@pytest.mark.parametrize("name", ["clustering", "bingo", "kernel-size", "novelty"])
def test_every_panel_of_rows_draws_each_once_with_its_number_and_counts_the_far_one(api, name):
    a, b = np.random.default_rng(0).uniform(size=(2, 60))
    a[3], b[40] = np.nan, 500
    frame = api.frame(name, settings=uploaded(api, a=a, b=b))
    numbered = {
        panel: [mark for mark in marks(frame, "Points", panel) if mark["rows"] is not None]
        for panel in frame["panels"]
    }
    assert any(numbered.values())
    for panel, dots in filter(lambda each: each[1], numbered.items()):
        rows, xy = np.concatenate([mark["rows"] for mark in dots]), np.vstack([*map(positions, dots)])
        # The header is the spreadsheet's row 1.
        assert sorted(rows) == [index + 2 for index in range(60) if index != 3]
        assert rows[np.abs(xy).max(axis=1).argmax()] == 42
        assert frame["panels"][panel]["beyond"] == 1


@pytest.mark.parametrize("task", ["classify", "regression"])
def test_the_networks_page_numbers_its_dots_and_counts_the_far_one(api, task):
    a, b, c = np.random.default_rng(0).uniform(size=(3, 60))
    a[40] = 500
    settings = uploaded(api, a=a, b=b, c=c, kind=np.where(b > 0.5, "high", "low"))
    settings |= {"task": task, "inputs": "a\nb" if task == "classify" else "a"}
    frame = api.frame("networks", settings=settings)
    dots = [mark for mark in marks(frame, "Points", "inputs") if len(mark["xy"])]
    rows, xy = np.concatenate([mark["rows"] for mark in dots]), np.vstack([*map(positions, dots)])
    assert sorted(rows) == list(range(2, 62))
    assert rows[xy[:, 0].argmax()] == 42
    assert frame["panels"]["inputs"]["beyond"] == 1


@given(st.lists(st.text("ab", max_size=3), unique=True, max_size=12), st.integers(0, 40), st.integers(0, 40))
def test_shortened_names_stay_distinct(middles, before, after):
    short = short_names([f"{'x' * before}{middle}{'y' * after}" for middle in middles])
    assert len(set(short)) == len(middles)
    assert all(len(name) <= NAME_LENGTH + len(" (12)") for name in short)


@pytest.mark.parametrize("name", ["clustering", "networks"])
def test_a_long_table_s_far_row_is_drawn_although_most_rows_are_not(api, name):
    a, b = np.random.default_rng(0).uniform(size=(2, 20_000))
    a[12_345] = 500
    settings = uploaded(api, a=a, b=b, kind=np.where(b > 0.5, "high", "low"))
    frame = api.frame(name, settings=settings | ({"task": "classify"} if name == "networks" else {}))
    dots = [mark for panel in frame["panels"] for mark in marks(frame, "Points", panel)]
    rows = np.concatenate([mark["rows"] for mark in dots if mark["rows"] is not None])
    assert 12_347 in rows
    assert len(set(rows)) < 2_000
