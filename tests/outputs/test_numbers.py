import numpy as np
import pytest

from itlviz import quadratic_mi
from itlviz.experiments import all_experiments
from tests.api import components, marks, positions
from tests.outputs.support import COLUMNS, answered, rows_of, table, with_table


def columns(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows])


@pytest.mark.parametrize("name", all_experiments())
def test_every_sheet_that_a_page_offers_has_numbers(api, name):
    page, _ = api.callbacks.open_page(all_experiments()[name].path, "")
    offered = {getattr(node, "data-sheet", None) for node in components(page)} - {None}
    assert offered >= {"curves", "stage"}
    scene = {"experiment": name, "settings": {"seed": 4}, "step": 3}
    for sheet in offered - {"stage"}:
        assert rows_of(answered(api, "/api/sheets", json={**scene, "sheet": sheet}).data)
    rows = rows_of(answered(api, "/api/exports/stage", json=scene).data)
    assert rows
    drawn = sum(len(positions(mark)) for mark in marks(api.frame(**scene), "Points"))
    assert sum(row["kind"] == "points" for row in rows) == drawn


def test_positions_and_forces_are_in_the_tables_units(api):
    request = {"experiment": "particles", "settings": with_table(api)["settings"]}
    rows = rows_of(answered(api, "/api/sheets", json={**request, "sheet": "particles"}).data)
    values = table()[1]
    assert columns(rows, f"'{COLUMNS[0]}", COLUMNS[1]) == pytest.approx(values)

    # The slope of Renyi's quadratic entropy, with a kernel of 0.5 on a stage 5 wide.
    sigma = 0.5 * np.ptp(values, axis=0) / 5
    gaps = values[:, None] - values
    kernels = np.exp(-((gaps / sigma) ** 2).sum(axis=2) / 4)
    slopes = (kernels[..., None] * gaps).sum(axis=1) / sigma**2 / kernels.sum()
    assert columns(rows, *(f"force on {name}" for name in COLUMNS)) == pytest.approx(slopes, rel=1e-4)

    stage = rows_of(answered(api, "/api/exports/stage", json=request).data)
    points = [row for row in stage if row["kind"] == "points"]
    assert columns(points, "x", "y") == pytest.approx(values)
    assert points[0]["x axis"] == f"'{COLUMNS[0]}"


def test_the_information_pages_forces_are_those_of_its_measure(api):
    request = {"experiment": "information", "settings": {"goal": "max"}, "step": 60, "sheet": "particles"}
    rows = rows_of(answered(api, "/api/sheets", json=request).data)
    slopes = quadratic_mi(columns(rows, "y₁", "y₂"), 0.3, "ed").gradient
    assert columns(rows, "force on y₁", "force on y₂") == pytest.approx(slopes, rel=1e-4)


def test_a_fields_nodes_have_its_values(api):
    edits = [{"kind": "add", "step": 0, "points": [[2.0, -1.0]]}]
    request = {"experiment": "particles", "settings": {"data": "empty", "sigma": 1.0}, "edits": edits}
    stage = rows_of(answered(api, "/api/exports/stage", json={**request, "shown": {"field": "density"}}).data)
    x, y, value = columns([row for row in stage if row["kind"] == "field"], "x", "y", "value").T
    assert value == pytest.approx(np.exp(-((x - 2) ** 2 + (y + 1) ** 2) / 2) / (2 * np.pi), abs=2e-3)


def test_an_empty_stage_has_an_empty_sheet(api):
    request = {"experiment": "information", "settings": {"data": "empty"}, "sheet": "particles"}
    assert rows_of(answered(api, "/api/sheets", json=request).data) == []


def test_a_particle_keeps_its_row_of_the_table(api):
    settings = {"data": "table", "table": api.upload(b"x,y\n0.5,0\n4,NA\n9,9\n2,7\n6,3\n")}
    edits = [
        {"kind": "add", "step": 0, "points": [[0.0, 0.0]]},
        {"kind": "erase", "step": 0, "points": [[2.5, 2.5]], "radius": 0.2},
    ]
    request = {"experiment": "particles", "settings": settings, "edits": edits, "sheet": "particles"}
    rows = rows_of(answered(api, "/api/sheets", json=request).data)
    assert [row["row"] for row in rows] == ["2", "5", "6", ""]
