"""Slips, ambiguity and limits each get a message that names the cause."""

import gzip
import struct

import numpy as np
import pytest

from itlviz import limits
from itlviz.data.tables import read_table
from itlviz.limits import InputError
from tests.tables.files import cell, claimed_array, npy, sheet, xlsx, zipped


@pytest.mark.parametrize("slip", ["17O.2", "about 3.5", "<0.5", "1.2.3", "10²", "12%", "2,5"])
@pytest.mark.parametrize("row", [2, 4, 6])
@pytest.mark.parametrize("others", ["", ";a", ";7;a"])
def test_a_slip_is_reported_with_its_row_and_column(slip, row, others):
    cells = ["1.5", "2.5", "4.5", "0.5"]
    cells.insert(row - 2, slip)
    header = "x" + others.replace("a", "g").replace("7", "y")
    table = read_table("\n".join([header, *(cell + others for cell in cells)]))
    assert "x" in table.variables
    with pytest.raises(InputError, match=f"Row {row}, column “x”, holds “{slip}”"):
        table.select(["x"])


def test_a_slip_deep_in_a_file_leaves_the_other_columns_usable():
    lines = [f"{n}.5,{n % 7}" for n in range(5000)]
    lines[4321] = "oops,3"
    table = read_table("\n".join(["Title", "", "x,y", *lines]))
    assert "Row 4325, column “x”" in table.columns[0].problem
    assert table.select(["y"]).dropped == 0


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("x;y\n1,234;1\n2,500;5\n", [1234, 2500], [1.234, 2.5]),
        ('x,y\n"1,234",1\n12,5\n', [1234, 12], [1.234, 12]),
        ("x\ty\n1.234\t1\n987\t5\n", [1.234, 987], [1234, 987]),
    ],
)
def test_an_ambiguous_column_asks_for_the_decimal_mark_when_used(text, point, comma):
    table = read_table(text)
    assert table.numbers("y").tolist() == [1, 5]
    with pytest.raises(
        InputError, match=r"Row 2, column “x”, holds “1.234”.*decimal=.point.*decimal=.comma"
    ) as refusal:
        table.select(["x"])
    assert refusal.value.setting == "reading"
    assert read_table(text, decimal="point").numbers("x").tolist() == point
    assert read_table(text, decimal="comma").numbers("x").tolist() == comma


def test_commas_that_could_be_separators_ask_for_the_decimal_mark():
    with pytest.raises(InputError, match="Line 1 holds “1,5”") as refusal:
        read_table("1,5\n2,7\n")
    assert refusal.value.setting == "reading"
    assert read_table("1,5\n2,7\n", decimal="point").preview() == [["1", "5"], ["2", "7"]]
    assert read_table("1,5\n2,7\n", decimal="comma").preview() == [["1.5"], ["2.7"]]


def test_a_title_is_not_taken_for_the_header_of_one_column():
    with pytest.raises(InputError, match=r"Line 3 holds “6\.493,8”"):
        read_table("My data\n\n6.493,8\n3.331,4\n")


def test_other_columns_settle_the_mark_and_a_note_says_so():
    table = read_table("x;y\n1.234;1,5\n2.500;2,5\n")
    assert table.numbers("x").tolist() == [1234, 2500]
    assert "In “x”, “1.234” was read as 1234." in table.notes


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["z"], "no column “z”. Choose from “x”, “y”"),
        (["g"], "holds labels such as “a”"),
        (["k"], r"“k” is constant \(7\)"),
        (["i"], "Row 3, column “i”, is infinite"),
        (["x", "y"], "No row has a value in all"),
        (["x", "c"], "“c” is constant .* in the rows that are complete"),
        ([], "Choose at least one column"),
    ],
)
def test_selections_that_cannot_work(names, message):
    table = read_table("x,y,g,k,i,c\n1,,a,7,1,5\n3,,b,7,-inf,5\n,2,a,7,2,6\n,5,b,7,3,8\n")
    with pytest.raises(InputError, match=message):
        table.select(names)


REFUSED = [
    (b"", "empty"),
    ("\ufeff".encode(), "empty"),
    ("x,y\n1,2\n".encode("utf-16-le"), "not a table"),
    (b"% Weka\n@RELATION iris\n@ATTRIBUTE x REAL\n@DATA\n1.5,a\n", "Save it as CSV"),
    (npy(np.array([(1, "a")], "f8,U1"))[:-1] + b"\x7f", "not ASCII or Unicode"),
    (b" \n,,\n\n", "empty"),
    (b"x,y\n", "no rows"),
    (b"x,y\n1,5,2,5\n3,5,4,5\n", "Row 2 has more cells"),
    (b"x,y\n" + b"1,2\n" * 900 + b"3,4,,5\n6,7\n", "Row 902 has more cells"),
    (b"a b c\n1 2 3\n4 6\n7 8 9\n", "Row 3 has fewer cells"),
    (bytes(range(256)) * 4, "not a table"),
    (gzip.compress(b"x,y\n1,2\n3,5\n", mtime=0), "not a table"),
    (b"[[1.5 2.  3. ]\n [3.  4.5 1. ]]", "not a table"),
    (b'{"x": 1.5, "y": 2}\n{"x": 2.5, "y": 4}\n', "not a table"),
    (b"<html><table><tr><td>1</td></tr></table></html>", "not a table"),
    (zipped({"table.csv": "1,2"}), "not an XLSX workbook"),
    (xlsx(sheet([[1]]))[:-30], "damaged"),
    (xlsx(""), "empty"),
    (npy(np.array([{"pickled": 1}])), "real numbers"),
    (npy(np.ones(3, complex)), "real numbers"),
    (npy(np.ones((2, 3, 4))), "shape"),
    (npy(np.ones((0, 2))), "no rows"),
    (claimed_array((1000, 2)), "cut short"),
    (claimed_array((10**12, 2)), f"{limits.MAX_TABLE_ROWS:,} rows"),
    (b"1\n" * (limits.MAX_TABLE_ROWS + 1), f"{limits.MAX_TABLE_ROWS:,} rows"),
    (b"1.5," * limits.MAX_TABLE_COLUMNS + b"1", f"{limits.MAX_TABLE_COLUMNS:,} columns"),
    (b"1.5 " * limits.MAX_TABLE_COLUMNS + b"1", f"{limits.MAX_TABLE_COLUMNS:,} columns"),
    (b"x;" * 1000 + b"\n1;2" * 60_000, f"{limits.MAX_TABLE_CELLS:,} cells"),
    (
        xlsx(f"<row>{cell('A1', 1)}</row><row>{cell('ZZ1000000', 1)}</row>"),
        f"{limits.MAX_TABLE_CELLS:,} cells",
    ),
    (xlsx("<row><c><v>1</v></c></row><row r='900000'>" + "<c/>" * 99 + "<c><v>1</v></c></row>"), "cells"),
    (xlsx('<row><c t="s"><v>0</v></c></row>' * 1000, shared=["a" * 10**6]), "unpacks to more"),
    (xlsx(sheet([[1]]), claimed_texts=10**11), "unpacks to more"),
    (xlsx(cell("A1", 1) + cell("XFD1048576", 1)), "columns"),
    (xlsx(*[cell("A1", 1) + cell("Z1000000", 1)] * 2), "empty cells"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refused_files(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_a_file_one_byte_over_the_limit(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_TABLE_BYTES + 1)
    with pytest.raises(InputError, match=f"limit of {limits.MAX_TABLE_BYTES // 10**6} MB"):
        read_table(path)


def test_a_workbook_that_understates_its_size(monkeypatch):
    monkeypatch.setattr("itlviz.data.tables.expansion.MAX_WORKBOOK_BYTES", 10**6)
    data = bytearray(xlsx(sheet([[1]]) + " " * 2 * 10**6))
    # The last entry of the archive's directory states the sheet's unpacked size.
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(bytes(data))


def test_a_missing_file_and_an_unknown_mark(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="auto, point or comma"):
        read_table("1\n2\n", decimal="dot")
