"""One table, saved and typed in many ways, always reads the same."""

import re
import unicodedata

import numpy as np
import pytest

from itlviz.data.tables import read_table
from tests.tables.files import sheet, xlsx

HEADER = ["Größe", "µV", "Gruppe"]
ROWS = [[188.37, -1.563, "früh"], [147.0, -2.336, "spät"], [1173.76, 3.11, "früh"], [164.89, -0.036, "spät"]]
NUMBERS = [row[:2] for row in ROWS]
LINES = [",".join(map(str, row)) for row in [HEADER, *ROWS]]
CLEAN = "\n".join(LINES) + "\n"
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def with_line(index, line):
    return "\n".join([*LINES[:index], line, *LINES[index:]])


FORMS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).replace("\n", "\r\n", 1),
    "pasted": GERMAN.replace(";", "\t").strip(),
    "padded": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "padded with decimal commas": GERMAN.replace(";", " "),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("147.0", "147.0\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted after spaces": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', GERMAN).replace(";", ","),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,\n,,,\n",
    "trailing separators in the data only": LINES[0] + "\n" + BODY.replace("\n", ",\n"),
    "Markdown": re.sub(".+", r"| \g<0> |", with_line(1, "---,---:,:---")).replace(",", " | "),
    "code fence": f"```csv\n{CLEAN}```\n",
    "declared separator": "sep=;\n" + GERMAN,
    "title": "Lab 3, second try, 2024, by us\n\n" + CLEAN,
    "export details": "Device,X200\nSamples,4\nDate,2024-01-05\n\n" + CLEAN,
    "commented header": "# saved by a script\n# " + CLEAN,
    "groups above the header": "Body,,Design\n" + CLEAN,
    "units": with_line(1, "cm,µV,"),
    "bracketed units": with_line(1, "[cm],[µV],[-]"),
    "no units": with_line(1, "-,-,-"),
    "empty rows": with_line(3, ",,\n\n  "),
    "comment": with_line(3, "# new battery, new cable, same probe, same day"),
    "repeated header": with_line(3, LINES[0]),
    "totals": CLEAN + "Total,-0.825,\n",
    "footnote": CLEAN + "\nSource: our lab\n",
    "row count": CLEAN + "(4 rows)\n",
    "thousands": CLEAN.replace("1173.76", '"1,173.76"'),
    "German thousands": GERMAN.replace("1173", "1.173"),
    "French thousands": GERMAN.replace("1173", "1\u202f173"),
    "Swiss thousands": CLEAN.replace("1173", "1'173"),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": re.sub(r"-([\d.]+)", r"(\1)", CLEAN),
    "trailing minus": re.sub(r"-([\d.]+)", r"\1-", CLEAN),
    "full-width digits": CLEAN.replace("147", "１４７"),
    "Fortran exponent": CLEAN.replace("147.0", "1.47D+02"),
    "currency": re.sub(r"\n(?=\d)", "\n$", CLEAN),
    "workbook": xlsx(sheet([["Lab 3"], [], HEADER, *ROWS])),
    "workbook, offset": xlsx(sheet([[], *([None, *row] for row in [HEADER, *ROWS])])),
    "workbook of text": xlsx(sheet([line.split(";") for line in GERMAN.split()])),
    "workbook after notes": xlsx(sheet([["Read me"], ["Version", 2]]), sheet([HEADER, *ROWS])),
    "workbook after a hidden sheet": xlsx(sheet([[1], [2], [4]]), sheet([HEADER, *ROWS]), hidden=[1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form):
    table = read_table(FORMS[form])
    assert [column.name for column in table.columns] == HEADER
    assert table.select(table.variables).values.tolist() == NUMBERS
    codes, classes = table.labels("Gruppe")
    assert (codes.tolist(), classes) == ([0, 1, 0, 1], ("früh", "spät"))


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", "    "])
def test_without_a_header_the_first_row_is_data(separator):
    table = read_table(BODY.replace(",", separator))
    assert table.variables == ("column 1", "column 2")
    assert table.select(table.variables).values.tolist() == NUMBERS
    assert "no header" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("  86 \n 141 \n  95 \n", ["column 1"], [[86], [141], [95]]),
        ("Body mass\n1,5\n2\n", ["Body mass"], [[1.5], [2]]),
        ("Body mass   Home town\n1.5   New York\n2.5   Rome\n", ["Body mass"], [[1.5], [2.5]]),
        ("1, 2\n3, 5\n", ["column 1", "column 2"], [[1, 2], [3, 5]]),
        ("1,2,3\n4,5,7\n", ["column 1", "column 2", "column 3"], [[1, 2, 3], [4, 5, 7]]),
        ("0,1\n0.5,0.7\n0.1,0.2\n", ["0", "1"], [[0.5, 0.7], [0.1, 0.2]]),
        (",0,1\n0,5,7\n1,2,3\n2,4,4\n", ["0", "1"], [[5, 7], [2, 3], [4, 4]]),
        ("land,2019,2020\na,1,2\nb,3,5\n", ["2019", "2020"], [[1, 2], [3, 5]]),
        ("400,410,420\n.1,.2,.3\n.4,.5,.6\n", ["400", "410", "420"], [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]),
        ('"x" "y"\n"1" 1.5 2\n"2" 2.5 5\n"3" 4 1\n', ["x", "y"], [[1.5, 2], [2.5, 5], [4, 1]]),
        ("x^2,x^2,\n1,2,3\n4,6,5\n", ["x^2", "x^2 (2)", "column 3"], [[1, 2, 3], [4, 6, 5]]),
        ('x,size\n1,5" pipe\n2,6" pipe\n4,"open\n', ["x"], [[1], [2], [4]]),
        ('x,note\n1,"two\nlines, ""quoted"""\n4,plain\n', ["x"], [[1], [4]]),
        ("x,tags\n1.5,a;b\n2.5,c;d\n", ["x"], [[1.5], [2.5]]),
        ("Rate,100\nGain,2\n\nname,y\na,2\nb,5\n", ["y"], [[2], [5]]),
        ("name,x\nAda,1\nBob,2\nMax,4\n", ["x"], [[1], [2], [4]]),
        ("name,x\nAda,1\nBob,3\nMean,2\nMax,3\n", ["x"], [[1], [3]]),
    ],
)
def test_layouts(text, names, rows):
    table = read_table(text)
    assert list(table.variables) == names
    assert table.select(names).values.tolist() == rows


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["α", "✓"], "utf-8"),
        (["±", "№"], "utf-8"),
        (["€", "°C", "x²"], "cp1252"),
        (["½", "‰", "µV"], "cp1252"),
    ],
)
def test_symbols_in_names_do_not_upset_the_encoding(names, encoding):
    text = "\n".join([",".join(names), *(",".join([value] * len(names)) for value in ("1.5", "2.5"))])
    assert list(read_table(text.encode(encoding)).variables) == names


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Рост Пол муж жен", "cp1251"), ("šťáva pohlaví muž žena", "cp1250"), ("身長 性別 男 女", "cp932")],
)
def test_other_encodings_keep_their_numbers_and_classes(text, encoding):
    table = read_table("{};{}\n1,5;{}\n2,5;{}\n".format(*text.split()).encode(encoding))
    assert table.select(table.variables).values.tolist() == [[1.5], [2.5]]
    assert len(table.labels(table.columns[1].name)[1]) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_the_first_accent_may_come_in_the_last_row_of_a_long_file(encoding):
    table = read_table(("x,when\n" + "1.5,early\n2.5,late\n" * 40_000 + "3.5,früh\n").encode(encoding))
    assert (table.rows, table.labels("when")[1]) == (80_001, ("early", "früh", "late"))


def test_notes_say_what_was_skipped():
    notes = read_table("Lab 3\n" + with_line(1, "cm,µV,") + "\nTotal,1,\n").notes
    assert notes == (
        "Row 3 was taken as units and skipped.",
        "Row 1 (“Lab 3”) was skipped.",
        "A total was skipped in row 8.",
    )


def test_rows_with_gaps_at_either_end_are_data():
    table = read_table("g,x,y\na,,\nb,NA,1\nc,1,2\nd,3,5\ne,4,4\nNew York,,\n")
    np.testing.assert_array_equal(table.numbers("y"), [np.nan, 1, 2, 5, 4, np.nan])


def test_a_column_may_start_late():
    table = read_table("x,y\n" + "1.5,\n2.5,\n" * 2000 + "3.5,7\n3.5,8\n")
    assert table.select(["y"]).values.tolist() == [[7], [8]]


def test_workbook_numbers_keep_every_digit_whatever_the_decimal_mark():
    values = [1 / 3, 1.2345678912345e-12, 1.234, 1e22]
    table = read_table(xlsx(sheet([["x"], *([value] for value in values)])), decimal="comma")
    assert table.numbers("x").tolist() == values


def test_a_workbook_s_text_follows_the_decimal_mark_and_its_numbers_do_not():
    table = read_table(xlsx(sheet([["price", "count"], ["1,5", "1.234"], ["2,25", 1.234], ["3,5", "987"]])))
    assert table.numbers("count").tolist() == [1234, 1.234, 987]


def test_the_content_decides_the_format_and_text_is_never_a_path(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(FORMS["workbook"])
    assert read_table(path).numbers("µV").tolist() == [row[1] for row in ROWS]
    assert read_table(f"file\n{path}").preview(1) == [[str(path)]]
