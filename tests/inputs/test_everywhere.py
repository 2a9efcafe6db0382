"""A hard table gets the same treatment on every page that takes tables, and from `itlviz measure`."""

import csv
import io
import json

import numpy as np
import pytest

from itlviz import limits
from itlviz.cli import main
from itlviz.experiments import find_experiment
from tests.api import unpack
from tests.experiments.test_separation import fetch
from tests.tables.files import npy, sheet, xlsx

PAGES = [
    "particles",
    "information",
    "networks",
    "separation",
    "novelty",
    "clustering",
    "bingo",
    "kernel-size",
]
PLACES = [*PAGES, "deconvolution", "measure"]
X, Y, Z = np.random.default_rng(0).laplace(size=(3, 240)).round(3)


def written(**columns):
    return (
        "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]) + "\n"
    )


def with_cell(column, row, cell):
    return [*column[:row], cell, *column[row + 1 :]]


def settings_for(api, page, content):
    content = content.encode() if isinstance(content, str) else content
    if "table" in find_experiment(page).settings_type.controls():
        return {"data": "table", "table": api.upload(content)}
    upload = api.post("/api/files?name=<img src=x>", data=content).json["id"]
    return (
        {"data": "recording", "recording": upload}
        if page == "separation"
        else {"data": "own", "signal": upload}
    )


@pytest.fixture
def use(api, tmp_path, capsys):
    """Gives a table to a page or the command. Returns the columns in use, what is said, and the numbers."""

    def measure(content):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if main(["measure", str(path), "--json"]):
            return [], capsys.readouterr().err, None
        result = json.loads(capsys.readouterr().out)
        return result["columns"], " ".join(result["notes"]), [result["renyi_entropy"], *result["sigma"]]

    def open_page(page, content):
        settings = settings_for(api, page, content)
        while (response := api.ask(page, settings=settings)).status_code != 400:
            if "waiting" not in unpack(response.data):
                reply = api.reply(page, settings=settings)
                frame = reply["frames"][0]
                names = [
                    name
                    for value in frame["chosen"].values()
                    if isinstance(value, str)
                    for name in value.split("\n")
                ]
                return names, " ".join(frame["notes"]), [curve[0] for curve in reply["curves"].values()]
        return [], response.json["message"], None

    return lambda place, content: measure(content) if place == "measure" else open_page(place, content)


@pytest.mark.parametrize("place", PLACES)
def test_every_form_of_a_table_gives_the_same_numbers(use, place):
    clean = written(Größe=X, y=Y)
    names, _, numbers = use(place, clean)
    assert names[0] == "Größe"
    assert len(numbers) > 0
    for form in (
        clean.replace(",", "\t").encode("utf-16"),
        clean.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
        "\ufeffLab 3\n\n" + clean.replace("\n", "\ncm,kg\n", 1) + ",\n",
        clean.replace(",", "   "),
        xlsx(sheet([["Größe", "y"], *np.column_stack([X, Y]).tolist()])),
    ):
        found = use(place, form)
        assert found[0] == names
        np.testing.assert_array_equal(found[2], numbers)


@pytest.mark.parametrize("place", PLACES)
def test_row_numbers_are_no_variable_and_only_gaps_in_use_drop_rows(use, place):
    remarks = [f"remark {row}" if row % 2 else "NA" for row in range(240)]
    names, said, _ = use(place, written(row=range(1, 241), x=with_cell(X, 7, "NA"), y=Y, remark=remarks))
    assert set(names) - {""} <= {"x", "y"}
    assert "1 of 240 rows left out" in said


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("slip", ["17O.2", "inf"])
def test_a_slip_is_named_by_row_and_column(use, place, slip):
    assert "Row 6, column “x”" in use(place, written(x=with_cell(X, 4, slip), y=Y))[1]


@pytest.mark.parametrize("place", PLACES)
def test_a_constant_column_is_left_out_and_the_others_work(use, place):
    names, said, _ = use(place, written(k=[0.3, 0.1 + 0.2] * 120, x=X, y=Y))
    assert names[0] == "x"
    assert "Constant, so left out: k." in said


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "column",
    [X + 1e9, X * 1e-9, X.round(), with_cell(X, 239, 1e15)],
    ids=["offset", "narrow", "ties", "wild"],
)
def test_awkward_values_give_finite_numbers(use, place, column):
    _, said, numbers = use(place, written(x=column, y=Y))
    assert numbers, said
    assert np.isfinite(numbers).all()


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("rows", [1, 2])
def test_one_or_two_rows_give_numbers_or_a_reason(use, place, rows):
    _, said, numbers = use(place, written(x=X[:rows], y=Y[:rows]))
    assert np.isfinite(numbers).all() if numbers else said


@pytest.mark.parametrize(
    ("place", "most"),
    [
        ("particles", limits.MAX_PARTICLES),
        ("information", limits.MAX_PARTICLES),
        ("networks", limits.MAX_TRAINING_ROWS),
        ("novelty", limits.MAX_EXHIBIT_ROWS),
        ("bingo", limits.MAX_EXHIBIT_ROWS),
        ("clustering", limits.MAX_CLUSTERED_ROWS),
        ("kernel-size", limits.MAX_KERNEL_SIZE_ROWS),
        ("deconvolution", limits.MAX_SIGNAL_SAMPLES),
    ],
)
def test_a_page_that_takes_a_subsample_says_so(use, place, most):
    said = use(place, npy(np.random.default_rng(0).normal(size=(most + 1, 2))))[1]
    assert f"{most:,}" in said
    assert f"{most + 1:,}" in said


@pytest.mark.parametrize("page", PAGES)
def test_names_stay_text_in_formulas_and_sheets(api, page):
    names = ["=1+1", "<img src=x>", "$x$"]
    settings = settings_for(api, page, written(**dict(zip(names, (X, Y, Z), strict=True))))
    frame = api.frame(page, settings=settings)
    assert not any(name in formula["tex"] for formula in frame["formulas"] for name in names)
    for wanted in find_experiment(page).downloads:
        response = api.post("/api/sheets", json={"experiment": page, "settings": settings, "sheet": wanted})
        assert response.status_code == 200
        cells = [cell for row in csv.reader(io.StringIO(response.data.decode("utf-8-sig"))) for cell in row]
        assert not any(cell.startswith("=") for cell in cells)


def test_separated_columns_line_up_with_the_table_and_leave_out_an_uneven_time(api, tmp_path):
    content = written(stamp=np.abs(Z**3).cumsum(), x=with_cell(X, 7, "NA"), y=Y)
    (tmp_path / "leads.csv").write_text(content)
    main(["separate", str(tmp_path / "leads.csv"), "--out", str(tmp_path)])
    shown = fetch(api, "sources.csv", settings_for(api, "separation", content)).data
    for text in ((tmp_path / "sources.csv").read_bytes(), shown):
        sources = np.genfromtxt(io.BytesIO(text), delimiter=",", skip_header=1)
        assert sources.shape == (240, 2)
        assert np.flatnonzero(np.isnan(sources[:, 0])).tolist() == [7]


def test_choosing_another_column_gets_past_a_slip(api):
    settings = settings_for(api, "particles", written(x=with_cell(X, 4, "17O.2"), y=Y, z=Z))
    assert api.frame(settings=settings | {"x": "z"})["chosen"]["y"] == "y"


@pytest.mark.parametrize("page", ["particles", "information", "clustering", "deconvolution"])
def test_a_page_begins_with_measurements_and_passes_on_the_reader_s_notes(use, page):
    rows = np.arange(240)
    names, said, _ = use(
        page, written(t=rows / 8, subject=rows % 30, sex=rows % 2, x=with_cell(X, 9, -999), y=Y)
    )
    assert names[0] == "x"
    assert "-999 lies far" in said
