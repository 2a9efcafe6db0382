"""Kinds of column, and taking values from a table."""

import numpy as np
import pytest

from itlviz.data.tables import read_table
from tests.manual import python_in
from tests.tables.files import npy

MIXED = """id,day,x,y,k,group,void
1,2024-01-05,1.5,NA,7,b,
2,2024-01-06,2.5,4,7,a,
3,2024-01-07,,6,7,NA,
4,2024-01-08,4.5,9,7, b ,
"""


def test_kinds_and_missing_counts():
    table = read_table(MIXED)
    assert [(column.kind, column.missing) for column in table.columns] == [
        ("row number", 0),
        ("date", 0),
        ("number", 1),
        ("number", 1),
        ("constant", 0),
        ("label", 1),
        ("empty", 4),
    ]
    assert (table.rows, table.variables) == (4, ("x", "y"))
    assert table.preview(1) == [["1", "2024-01-05", "1.5", "", "7", "b", ""]]


def test_rows_are_dropped_only_for_the_columns_in_use():
    table = read_table(MIXED)
    one, both = table.select(["x"]), table.select(["y", "x"])
    assert (one.dropped, one.rows.tolist()) == (1, [0, 1, 3])
    assert (both.dropped, both.names, both.values.tolist()) == (2, ("y", "x"), [[4, 2.5], [9, 4.5]])


@pytest.mark.parametrize(
    "spelling", ["", "NA", "n/a", "NaN", "null", "None", "-", "?", ".", "#N/A", "#DIV/0!"]
)
def test_spellings_of_missing(spelling):
    table = read_table(f"x,y\n1.5,1\n{spelling},5\n2.5,2\n")
    np.testing.assert_array_equal(table.numbers("x"), [1.5, np.nan, 2.5])
    assert table.columns[0].missing == 1


@pytest.mark.parametrize(
    ("name", "codes", "classes"),
    [("group", [1, 0, -1, 1], ("a", "b")), ("y", [-1, 0, 1, 2], ("4", "6", "9"))],
)
def test_labels(name, codes, classes):
    found = read_table(MIXED).labels(name)
    assert (found[0].tolist(), found[1]) == (codes, classes)


def test_labels_are_never_merged_or_lost():
    table = read_table("x,g\n1,i\n3,I\n2,None\n7,-\n")
    assert table.labels("g")[1] == ("-", "I", "None", "i")
    assert "“I” and “i” count as different" in table.notes[0]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0.3, 0.1 + 0.2, 0.3], "constant"),
        ([0.0, 0.0, 0.0], "constant"),
        ([1e-30, 3e-30, 2e-30], "number"),
        ([1e9, 1e9 + 1e-3, 1e9], "number"),
        ([1.0, 2.0, 3.0], "number"),
        ([5.0], "number"),
    ],
)
def test_constant_is_judged_against_magnitude(values, kind):
    assert read_table("\n".join(["x", *map(repr, values)])).columns[0].kind == kind


def test_users_text_stays_text():
    names = ["<img src=x>", "$x$", "=1+1", "^x.*$", "*"]
    table = read_table(",".join(names) + "\n1,2,3,4,5\n5,4,2,1,0\n")
    assert table.select(names).values[1].tolist() == [5, 4, 2, 1, 0]


def test_a_lone_complete_row_may_hold_a_zero():
    assert read_table("a,b\n0,1\n2,\n3,\n").select(["a", "b"]).values.tolist() == [[0, 1]]


def test_a_column_that_never_falls_is_no_signal_unless_none_does():
    assert read_table("t,y\n0.5,2\n0.5,1\n,7\n1.5,4\n").signals == ("y",)
    assert read_table("t,y\n0.5,2\n0.7,3\n1.5,7\n").signals == ("t", "y")


def test_the_manuals_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "birds.csv").write_text("species,wing,mass\nwren,4.8,9\njay,18.2,NA\njay,18.9,170\n")
    example = python_in("docs/tables.md")
    assert (example["used"].values.tolist(), example["used"].dropped) == ([[4.8, 9], [18.9, 170]], 1)
    assert (example["codes"].tolist(), example["classes"]) == ([1, 0, 0], ("jay", "wren"))


def test_changing_a_result_leaves_the_table_alone():
    table = read_table("x\n1.5\n2.5\n")
    table.numbers("x")[:] = 0
    table.select(["x"]).values[:] = 0
    assert table.numbers("x").tolist() == [1.5, 2.5]


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "f2", "i2", "u1"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays(dtype, order):
    rows = [[5, 2], [3, 9], [4, 1]]
    table = read_table(npy(np.array(rows, dtype, order=order)))
    assert table.select(table.variables).values.tolist() == rows


def test_flat_and_structured_arrays():
    assert read_table(npy(np.array([1.5, np.nan, 4]))).select(["column 1"]).rows.tolist() == [0, 2]
    table = read_table(npy(np.array([(1.5, "b"), (2.5, "a")], [("x", "f8"), ("group", "U3")])))
    assert (table.numbers("x").tolist(), table.labels("group")[0].tolist()) == ([1.5, 2.5], [1, 0])


@pytest.mark.parametrize(
    ("file", "rows", "variables", "dropped"),
    [
        ("foetal_ecg.dat", 2497, 9, 0),
        ("santafe_laser.txt", 10093, 1, 0),
        ("penguins.csv", 344, 5, 2),
        ("faithful.csv", 272, 2, 0),
    ],
)
def test_published_tables(public_data, file, rows, variables, dropped):
    table = read_table(public_data / "tables" / file)
    assert (table.rows, len(table.variables)) == (rows, variables)
    assert table.select(table.variables).dropped == dropped


def test_the_awkward_copies_equal_the_clean_table(public_data):
    clean = read_table(public_data / "awkward/clean.csv")
    copies = [read_table(path) for path in (public_data / "awkward").glob("same-*")]
    assert copies
    for copy in copies:
        assert (copy.columns, copy.preview(copy.rows)) == (clean.columns, clean.preview(clean.rows))
