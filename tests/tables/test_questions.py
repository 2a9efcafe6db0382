"""What is certain is done with a note, what is ambiguous is asked, and every decision can be overruled."""

import argparse
import pickle
import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz.cli.tables import add_table_options, table_options
from itlviz.data.audio.columns import from_table
from itlviz.data.tables import Options, Question, raw_rows, read_table
from itlviz.limits import InputError
from tests.tables.files import sheet, xlsx

XY = np.random.default_rng(0).normal(20, 3, (30, 2)).round(2)
LINES = [f"s{row},{x:.2f},{y:.2f}" for row, (x, y) in enumerate(XY)]
MEAN, SD = (",".join(f"{each:.2f}" for each in row) for row in (XY.mean(axis=0), XY.std(axis=0, ddof=1)))


def text(*parts, header="who,x,y"):
    return "\n".join(
        [header, *(line for part in parts for line in ([part] if isinstance(part, str) else part))]
    )


def coded(code):
    return text(LINES, [f"t{row},{code},2{row}.5" for row in range(3)])


# A file, a word of the cause, and how many rows each answer leaves.
AMBIGUOUS = {
    "a repeated far value": (coded(-200), "-200", [30, 33]),
    "zeros far from the rest": (coded(0).replace(",1", ",2").replace(",2", ",12"), " 0 ", [30, 33]),
    "-99": (coded(-99), "-99", [30, 33]),
    "a ceiling of nines": (coded(9999), "9999", [30, 33]),
    "-999 in a wide column": (text(LINES, "u,-1500,20", "v,900,20", ["t,-999,21"] * 3), "-999", [32, 35]),
    "a total that does not add up": (text(LINES, "Total,900,800"), "Row 32 (“Total”)", [30, 31]),
    "a total first": (text("Total,900,800", LINES), "Row 2 (“Total”)", [30, 31]),
    "a mean that does not add up": (text(LINES, "Mean,15,15", "SD,3,3"), "Row 32 (“Mean”)", [30, 32]),
    "a numeric first row": (text(LINES, header="dose,500,300"), "Row 1 holds numbers", [30, 31]),
    "a stray quote": (text(LINES[:9], '"' + LINES[9], LINES[10:20], 's",1,2', LINES[20:]), "quote", [31, 20]),
    "years under a title": ("Source,WDI\n\n" + text(LINES, header="land,2010,2015"), "Row 3 holds", [30, 31]),
    "a name short": (text(LINES, header="x,y"), "one name short", [30, 30]),
    "a second table": (text(LINES, "", "group,mean,sd", "a,20.5,2.5"), "second table", [30, 31]),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_a_question_names_the_cause_and_each_answer_settles_it(case):
    source, cause, rows = AMBIGUOUS[case]
    with pytest.raises(Question) as asked:
        read_table(source).select()
    question = pickle.loads(pickle.dumps(asked.value))
    assert cause in question.cause
    parser = argparse.ArgumentParser()
    add_table_options(parser, "")
    for answer, count in zip(question.answers, rows, strict=True):
        assert len(read_table(source, answer.options).select().rows) == count
        assert Options.parse(answer.options.text) == answer.options
        assert table_options(parser.parse_args(shlex.split(answer.flags))) == answer.options
        assert answer.arguments in str(question)


def test_a_question_concerns_only_its_own_columns():
    table = read_table(coded(-200))
    assert len(table.select(["y"]).rows) == 33
    assert (len(table.questions(["x"])), table.questions(["y"])) == (1, [])


def test_an_answer_spares_a_column_in_which_the_code_is_an_ordinary_value():
    source = "\n".join(["a,b", *(f"{99 if row < 3 else row % 5},{row + 85}" for row in range(30))])
    answer = read_table(source).questions()[0].answers[0]
    assert [column.missing for column in read_table(source, answer.options).columns] == [3, 0]


@pytest.mark.parametrize(
    "below",
    [
        [f"Mean,{MEAN}", f"SD,{SD}", "Index,7.7,1.1"],
        [f"Mean,{MEAN}", "CV %,12%,15%", f"SD,{SD}"],
        ["", "Legend", "x,length in cm", "y,mass in g"],
        ["", "Codes", "1,first visit", "2,second visit"],
        ["* measured twice"],
        [f"SD,{SD}"],
        ["Min,{:.2f},{:.2f}".format(*XY.min(axis=0)), "Max,{:.2f},{:.2f}".format(*XY.max(axis=0))],
    ],
)
def test_a_footer_is_skipped_whole_with_a_note(below):
    selection = read_table(text(LINES, below)).select(["x", "y"])
    assert selection.values.tolist() == XY.tolist()
    assert "skipped" in selection.notes[0]


@pytest.mark.parametrize(
    "last", ["Total,23.5,18.25", "Cholesterol total,19,24", "Average,16,23", "Max,21,20"]
)
@pytest.mark.parametrize("place", [0, 12, 30])
def test_a_name_alone_makes_no_summary(last, place):
    assert len(read_table(text(LINES[:place], last, LINES[place:])).select().rows) == 31


@pytest.mark.parametrize(
    "rows", [{"Subtotal": np.sum}, {"Zwischensumme": np.sum}, {"Mean": np.mean, "SD": np.std}]
)
def test_the_summaries_under_each_group_are_skipped(rows):
    lines = []
    for group in (slice(0, 10), slice(10, 30)):
        summaries = ("{},{:.2f},{:.2f}".format(name, *each(XY[group], axis=0)) for name, each in rows.items())
        lines += [f"g{group.start},{line}" for line in (*LINES[group], *summaries)]
    assert read_table(text(lines, header="group,who,x,y")).select().values.tolist() == XY.tolist()


def test_every_suggestion_can_be_overruled():
    source = text(LINES, "t,-999,21", "u,19,22")
    assert read_table(source).columns[1].missing == 1
    assert read_table(source, real=-999).numbers("x")[30] == -999
    assert read_table(source, skip="2-11, 33").rows == 21
    assert read_table(text(LINES, f"Mean,{MEAN}"), keep=32).rows == 31
    assert read_table(text(LINES), header=5).columns[0].name == "s3"
    assert read_table(text(LINES), header=0).variables == ("column 2", "column 3")
    assert read_table(text(LINES), separator="none").columns[0].name == "who,x,y"
    assert (
        read_table(text(LINES), missing=["s1", f"x={XY[0, 0]}"]).select(labels=True, gaps=True).dropped == 0
    )
    assert [each.missing for each in read_table(text(LINES), missing=["s1", f"x={XY[0, 0]}"]).columns] == [
        1,
        1,
        0,
    ]
    assert read_table("g,x\nNA,1\nEU,2\n", real="NA").labels("g")[1] == ("EU", "NA")
    assert read_table("zip,x\n007,1\n7,2\n", kinds={"zip": "label"}).labels("zip")[1] == ("007", "7")
    assert read_table("id,x\n1,5\n2,3\n3,4\n", kinds={"id": "number"}).variables == ("id", "x")
    assert read_table(text(LINES, "t,oops,1"), kinds={"x": "number"}).select().dropped == 1
    book = xlsx(sheet([["a"], [1.5], [2.5]]), sheet([["b"], [3.5], [1.5]]))
    assert (read_table(book).sheets, read_table(book, sheet="S2").variables) == (("S1", "S2"), ("b",))


@pytest.mark.parametrize(
    "options",
    [
        *[{"colour": 1}, {"header": -1}, {"header": 99}, {"skip": "3-1"}, {"skip": "1-99"}, {"quotes": "no"}],
        *[{"kinds": {"x": "float"}}, {"kinds": {"z": "label"}}, {"missing": "z=1"}, {"separator": "::"}],
    ],
)
def test_a_bad_option_is_refused_beside_its_setting(options):
    with pytest.raises(InputError) as refusal:
        read_table(text(LINES), **options)
    assert refusal.value.setting == "reading"


@settings(max_examples=40)
@given(st.sets(st.integers(2, 31), max_size=9), st.lists(st.integers(0, 30), max_size=4), st.booleans())
def test_each_row_keeps_its_number_in_the_file(skipped, gaps, as_workbook):
    rows = [["who", "x", "y"], *([f"s{row}", x, y] for row, (x, y) in enumerate(XY.tolist()))]
    for gap in gaps:
        rows.insert(gap, [])
    skipped -= {rows.index(["who", "x", "y"]) + 1}
    source = xlsx(sheet(rows)) if as_workbook else "\n".join(",".join(map(str, row)) for row in rows)
    selection = read_table(source, skip=skipped).select()
    assert [rows[number - 1][1:] for number in selection.row_numbers] == selection.values.tolist()
    assert len(selection.rows) == 30 - sum(bool(rows[number - 1]) for number in skipped)


def test_the_ends_of_a_file_are_shown_as_they_were_read():
    shown = read_table("Lab 3\n" + text(LINES, f"Mean,{MEAN}")).raw_rows
    assert [row.role for row in shown] == ["skipped", "header", *["data"] * 15, "skipped"]
    assert (shown[-1].number, shown[-1].cells[0]) == (33, "Mean")
    assert [row.cells for row in raw_rows(b"1,5\n2,7\n", Options())] == [("1,5",), ("2,7",)]


def test_every_column_that_is_left_out_is_named():
    lines = [f"{row + 1},2024-01-{row + 1:02},7,,{line},{row**2}" for row, line in enumerate(LINES)]
    selection = read_table(text(lines, header="id,day,k,void,who,x,y,z")).select(most=2)
    assert selection.names == ("x", "y")
    assert {note.split(": ")[1] for note in selection.notes} == {"id.", "day.", "k.", "void.", "who.", "z."}


def test_doses_that_count_from_zero_are_a_variable():
    source = "\n".join(["dose,response", *(f"{dose},{dose**0.5:.2f}" for dose in range(11))])
    assert read_table(source).select(["", ""], prefer="measurements").names == ("dose", "response")


def test_with_gaps_each_column_keeps_its_own_rows():
    selection = read_table("x,g\n1.5,b\n,a\n2.5,\n4.5,b\n3,a\n").select(labels=True, gaps=True)
    np.testing.assert_array_equal(selection.values.T, [[1.5, np.nan, 2.5, 4.5, 3], [1, 0, np.nan, 1, 0]])
    assert selection.classes == {"g": ("a", "b")}


def test_default_columns_do_not_cost_nearly_every_row():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((200, 12)) < np.linspace(0, 0.45, 12), np.nan, rng.normal(size=(200, 12)))
    selection = read_table("\n".join(",".join(map(str, row)) for row in values)).select()
    assert len(selection.rows) >= 50
    assert "column 12" in " ".join(selection.notes)


@pytest.mark.parametrize(
    ("name", "rate"),
    [("Time (ms)", 4e3), ("t_us", 4e6), ("timeMs", 4e3), ("time", 4), ("items", 4), ("t [s]", 4)],
)
def test_a_time_column_gives_the_rate_in_its_unit(name, rate):
    lines = [f"{row / 4},{x},{y}" for row, (x, y) in enumerate(XY)]
    assert from_table(read_table(text(lines, header=f"{name},a,b"))).rate == pytest.approx(rate)


def test_whole_milliseconds_are_a_time_too():
    lines = [f"{row},{x},{y}" for row, (x, y) in enumerate(XY)]
    assert from_table(read_table(text(lines, header="Time (ms),a,b"))).rate == 1000


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"0".ljust(168) + b"01.02.2410.30.00" + b"768".ljust(600) + b"abc", "EDF"),
        (b"MATLAB 5.0 MAT-file, Platform: posix".ljust(124) + b"\0\1IM", "MAT"),
        (b"PAR1\x15\x04\x15 1,2\n3,4", "Parquet"),
        (xlsx(sheet([["x"], [1], [2]]) + '<row r="4"><c r="A4" t="e"><v>#SPILL!</v></c></row>'), "#SPILL!"),
    ],
    ids=["EDF", "MAT", "Parquet", "error"],
)
def test_what_cannot_be_read_is_named(content, named):
    with pytest.raises(InputError, match=named):
        read_table(content)


@pytest.mark.parametrize(
    ("file", "is_asked", "columns", "rows", "correlation"),
    [
        ("air-quality-200.csv", True, ["T", "RH"], 117, -0.881),
        ("code-999-wide-column.csv", True, ["flux", "h"], 26, None),
        ("footer-mean-sd-cv.csv", False, ["x", "y"], 30, 0.109),
        ("subtotal-repeated.csv", False, ["x", "y"], 18, None),
        ("analyte-total.csv", False, ["lab_a", "lab_b"], 10, None),
        ("stray-quotes.tsv", True, ["x", "y"], 30, None),
        ("year-header.csv", False, ["1979", "1990"], 30, None),
        ("day-header.csv", False, ["0", "21"], 30, None),
        ("unnamed-last-column.csv", True, ["a", "b", "c"], 30, None),
        ("gistemp-stars.csv", False, ["Jan", "Dec"], 29, None),
        ("weather.epw", False, ["column 7", "column 8"], 52, None),
    ],
)
def test_files_that_are_easily_misread(public_data, file, is_asked, columns, rows, correlation):
    table = read_table(path := public_data / "misread" / file)
    questions = table.questions(columns)
    assert len(questions) == is_asked
    values = (read_table(path, questions[0].answers[0].options) if is_asked else table).select(columns).values
    assert len(values) == rows
    assert correlation in (None, round(np.corrcoef(values.T)[0, 1], 3))


@pytest.mark.parametrize(
    ("header", "line", "variables"),
    [
        ("period,x,y", "{year}-,{x},{y}", ("x", "y")),
        ("rownames,x,y", "{year}.1,{x},{y}", ("x", "y")),
        ("n,x,y", "{counter},{x},{y}", ("x", "y")),
        ("hour,x,y", "{hour},{x},{y}", ("hour", "x", "y")),
    ],
)
def test_ranges_row_names_and_counters_are_no_variables(header, line, variables):
    pairs = enumerate(np.tile(XY, (20, 1)))
    lines = [
        line.format(year=1935 + row % 7, counter=row % 256, hour=row % 24, x=x, y=y) for row, (x, y) in pairs
    ]
    assert read_table(text(lines, header=header)).variables == variables


def test_lists_of_choices_are_asked_about_but_decimal_commas_are_not():
    with pytest.raises(Question, match="a number or a list"):
        read_table('choice,x\n"2,3",1\n1,5\n4,2\n').select()
    assert read_table('mass,x\n"2,3",1\n1,5\n"4,1",2\n').numbers("mass").tolist() == [2.3, 1, 4.1]
