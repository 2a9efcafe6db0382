"""A long text is read in blocks, which must never change the result."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz.data.tables import read_table
from itlviz.limits import InputError

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.normal(100, 90, (1500, 2)).round(2)
LINES = ["g,x,y", *(f"{'ab'[row % 2]},{x},{y}" for row, (x, y) in enumerate(NUMBERS))]
CLEAN = "\n".join(LINES) + "\n"
FORMS = {
    "clean": lambda text: text,
    "Excel": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Lab 3. Second try\n\n" + text + "\n\n",
    "German": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "padded": lambda text: text.replace(",", "   ").replace("\n", " \n  ").rstrip(),
    "gaps": lambda text: re.sub(r"a,\d\d\.\d+", "a,NA", text),
    "one column": lambda text: re.sub(".*,", "", text),
    "whole numbers": lambda text: re.sub(r"(a|b),-?(\d+)\.\d\d?,", r"\1,\2,", text),
    "no header": lambda text: text.partition("\n")[2],
}
ODD_LINES = [
    *["", ",,", "---", "# a remark", "# a remark,1,2", "g,x,y", "Total,1,2", "a,1", "a,1,2,3", "a,1,2,"],
    *["a,NA,NA", "NA,1,-", "a,oops,2", "a,inf,nan", "a,1.234,2", 'a,"1,234",2', "a,12%,2", "a, 1 ,2"],
    *['5" pipe,1,2', '"two\nlines",1,2', '"open,1,2', "A,1,2", "a b,1,2", "a\rb,1,2"],
]


def understood(text):
    try:
        table = read_table(text)
    except InputError as error:
        return str(error)
    # The numbers of a faulty column may be spelt anew, as 2 for 2.0.
    cells = [
        [cell.removesuffix(",0").removesuffix(".0") for cell in row] for row in table.preview(table.rows)
    ]
    return table.columns, table.notes, cells, table.row_numbers.tolist()


def in_blocks(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("itlviz.data.tables.text._BLOCK_BYTES", 2001)
        patch.setattr("itlviz.data.tables.text._EDGE_BYTES", 7500)
        return understood(text)


@pytest.mark.parametrize("form", FORMS)
def test_usual_forms(form):
    table = read_table(text := FORMS[form](CLEAN))
    assert understood(text) == in_blocks(text)
    assert table.numbers(table.variables[-1]).tolist() == NUMBERS[:, 1].tolist()


@settings(max_examples=40)
@given(st.sampled_from(list(FORMS)), st.sampled_from(ODD_LINES), st.sampled_from([1, 9, 555, 1234, 1501]))
def test_an_odd_line_anywhere_is_read_alike(form, line, place):
    text = FORMS[form]("\n".join([*LINES[:place], line, *LINES[place:]]) + "\n")
    assert understood(text) == in_blocks(text)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("form", ["clean", "German", "quoted", "padded"])
@pytest.mark.parametrize("place", [0, 9, 555, 1500])
def test_an_accent_anywhere_is_read_alike_in_every_encoding(encoding, form, place):
    lines = [*LINES[:place], "é" + LINES[place], *LINES[place + 1 :]]
    text = FORMS[form]("\n".join(lines) + "\n")
    assert in_blocks(text.encode(encoding)) == understood(text)


def test_a_lone_point_among_decimal_commas_marks_thousands():
    lines = FORMS["German"](CLEAN).split("\n")
    lines[777] = "a;1.234;5"
    assert read_table("\n".join(lines)).numbers("x")[776] == 1234


def test_missing_values_are_counted_in_a_column_of_names():
    names = [f"sample {row}" if row % 499 else " NA" for row in range(1, 1500)]
    table = read_table("\n".join(["name,x", *(f"{name},{len(name)}.5" for name in names)]))
    assert (table.columns[0].kind, table.columns[0].missing) == ("label", 3)
