"""Tables as other programs write them, and the numbers in them that measure nothing."""

import io
import zipfile

import numpy as np
import pytest

from itlviz.data.tables import Question, read_table
from itlviz.limits import InputError
from tests.tables.files import npy, sheet, xlsx, zipped

RNG = np.random.default_rng(0)
VALUES = RNG.normal(50, 10, (1000, 4)).round(2) + 0.005
SHUFFLED = RNG.permutation(5000)
XY, SIDES = ["x", "y"], ["left x", "left y", "right x", "right y"]
# The lines above the data, a row of it, and the variables.
EXPORTS = {
    "shuffled index": (",x,y", "{n},{0},{1}", XY),
    "index saved twice": (",Unnamed: 0,x,y", "{row},{n},{0},{1}", XY),
    "write.table": ('"x" "y"', '"{n}" {0} {1}', XY),
    "write.table with tabs": ("x\ty", "gene{n}\t{0}\t{1}", XY),
    "a wide title": ("Trial,Ada,Monday,lab\nyear,count,x,y", "{0},{1},{2},{3}", ["year", "count", *XY]),
    "identifiers": ("patient_id,OrderId,zip,x,y", "{n},{n},0{n},{0},{1}", XY),
    "names that end in id": ("acid,grid", "{0},{1}", ["acid", "grid"]),
    "an index that is measured": ("index,y", "{0},{1}", ["index", "y"]),
    "two levels": (",left,left,right,right\n,x,y,x,y", "{row},{0},{1},{2},{3}", SIDES),
    "groups": ("Trial 3\nleft,,right,\nx,y,x,y", "{0},{1},{2},{3}", SIDES),
    "a numbered level": ("a,a,b,b\n1,2,1,2", "{0},{1},{2},{3}", ["a 1", "a 2", "b 1", "b 2"]),
    "wavenumbers": ("903.5,901.2,899.6,897", "{0},{1},{2},{3}", ["903.5", "901.2", "899.6", "897"]),
    "logger": ("TOA5,hut,CR1\nRECORD,x,y\nRN,Deg C,%\n,Avg,Smp", "{n},{0},{1}", XY),
    "survey": ('Q1,Q2\nx,y\n"{""ImportId"":1}","{""ImportId"":2}"', "{0},{1}", XY),
    "LabVIEW": ("Samples\t9\t9\nUnit\tV\tV\nX0\t0\t0\n***End***\t\t\nX_Value\tx\ty", "\t{0}\t{1}", XY),
}


@pytest.mark.parametrize("rows", [20, 1000])
@pytest.mark.parametrize("program", EXPORTS)
def test_an_export_gives_its_measurements_and_no_others(program, rows):
    header, line, names = EXPORTS[program]
    lines = [line.format(*VALUES[row], row=row, n=SHUFFLED[row]) for row in range(rows)]
    table = read_table("\n".join([header, *lines]))
    assert list(table.variables) == names
    np.testing.assert_array_equal(table.select(names).values, VALUES[:rows, : len(names)])


def test_a_quick_decay_s_first_row_is_data():
    assert (
        read_table(
            "\n".join(f"{10**-n},{3 * 10**-n},{5 * 10**-n},{8 * 10**-n}" for n in range(0, 16, 2))
        ).rows
        == 8
    )


def test_a_first_row_that_counts_the_columns_is_data_only_if_the_next_counts_on():
    assert read_table("0,1,2,3\n9,4,7,7\n2,8,1,5\n").rows == 2
    assert read_table("0,1,2,3\n4,5,6,7\n8,9,10,11\n").rows == 3


@pytest.mark.parametrize("text", ["who,x\nAda,1,5\nBob,2,5\n", "year\tx\n1990\t1\t5\n1991\t2\t7\n"])
def test_a_decimal_comma_or_a_missing_last_name_is_not_taken_for_row_names(text):
    with pytest.raises(Question, match="one name short"):
        read_table(text).select()


def test_subtotals_are_skipped_but_a_class_named_total_is_not():
    table = read_table("g,x\na,1\na,4\na Total,5\nb,2\nb,7\nb Total,9\nGrand Total,14\n")
    assert table.numbers("x").tolist() == [1, 4, 2, 7]
    assert len(read_table("g,x\ntotal,3\na,1\nb,4\ntotal,6\na,2\nb,7\n").numbers("x")) == 6


@pytest.mark.parametrize(("rows", "shops"), [(200, 200), (5000, 5000), (5000, 3), (5000, 20)])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_total_is_skipped_wherever_it_is_and_however_long_the_file(rows, shops, share):
    lines, place = [f"shop {row % shops},{row % 7}.5" for row in range(rows)], int(rows * share)
    lines.insert(place, f"North Total,{sum(row % 7 + 0.5 for row in range(place or rows))}")
    table = read_table("\n".join(["shop,x", *lines]))
    assert (table.rows, table.numbers("x").max()) == (rows, 6.5)
    assert table.notes == (f"A total was skipped in row {place + 2}.",)


@pytest.mark.parametrize("rows", [20, 1000])
def test_an_unnamed_row_of_sums_is_skipped(rows):
    lines = [f"{x:.3f};{y:.3f}" for x, y in [*VALUES[:rows, :2], VALUES[:rows, :2].sum(axis=0)]]
    table = read_table("\n".join(["x;y", *lines]).replace(".", ","), decimal="comma")
    assert table.rows == rows
    assert f"statistics were skipped from row {rows + 2}." in table.notes[0]
    assert read_table("\n".join(str(2**power) for power in range(30))).rows == 30


@pytest.mark.parametrize("rows", [12, 1000])
@pytest.mark.parametrize("digits", [2, 9])
@pytest.mark.parametrize("statistics", [[np.mean], [np.mean, np.std], [np.min, np.max, np.median, np.mean]])
def test_statistics_are_skipped_under_any_name(rows, digits, statistics):
    lines = [f"r{row},{x:.3f},{y:.3f}" for row, (x, y) in enumerate(VALUES[:rows, :2])]
    for name, statistic in zip(["", "Écart", "中央値", "Mittel"], statistics, strict=False):
        x, y = statistic(VALUES[:rows, :2], axis=0).round(digits)
        lines.append(f"{name},{x},{y}")
    table = read_table("\n".join(["who,x,y", *lines]))
    np.testing.assert_allclose(table.select(XY).values, VALUES[:rows, :2])


def test_a_last_sample_near_the_means_is_data():
    assert read_table("a,b,c\n100,200,300\n300,600,300\n100,600,900\n300,200,900\n200,400,600").rows == 5
    assert read_table("x,y\n1.5,2.5\n3.5,2.5\n2.5,1.5\n2.5,3.5\n2.5,2.5").rows == 5
    waves = np.sin(np.linspace(0, 2 * np.pi, 60)[:, None] * [1, 2, 3]) + 0.125
    assert read_table("\n".join(",".join(map(str, row)) for row in waves)).rows == 60


@pytest.mark.parametrize(
    ("first", "is_header"),
    [("0", True), ("0.0", False), ("47", False), ("0.1,1,10,100", True), ("0.13,7.21,3.37,0.52", False)],
)
def test_round_numbers_far_from_those_below_are_a_header(first, is_header):
    lines = [",".join(f"{value + 100:.2f}" for value in row[: first.count(",") + 1]) for row in VALUES[:30]]
    assert read_table("\n".join([first, *lines])).rows == 31 - is_header


@pytest.mark.parametrize(
    ("others", "codes", "missing", "said"),
    [
        ([-3, 4, 0, 12, 7], [-999], 1, "taken as missing"),
        ([0, 40, 2500, 12, 7], [-999.25] * 2, 2, "taken as missing"),
        ([1, 4, 2, 5, 3], [-9999, -999, 9.9e37], 3, "taken as missing"),
        ([1, 4, 2, 5, 3], [-99], 0, None),
        ([-800, 400, 0, 1200, 7], [-999], 0, None),
    ],
)
def test_nines_far_from_the_other_values_are_a_code(others, codes, missing, said):
    table = read_table(npy(np.array([*others, *codes], float)))
    assert table.select(table.variables).dropped == missing
    assert [said in note for note in table.notes] == [True] * len(set(codes)) * bool(said)


def test_columns_that_are_mostly_empty_or_partly_text_cost_the_others_nothing():
    lines = [
        f"{x},{y},{'' if n % 5 else x},{'PC ' * (n % 3 == 0)}{n}" for n, (x, y) in enumerate(VALUES[:30, :2])
    ]
    table = read_table("\n".join(["x,y,later,ticket", *lines]))
    assert table.variables == ("x", "y")
    assert table.select().notes == ["Mostly empty, so left out: later.", "Partly text, so left out: ticket."]
    assert len(table.select(["later"]).rows) == 6
    with pytest.raises(InputError, match="Row 2, column “ticket”"):
        table.select(["ticket"])


def test_codes_and_the_time_give_way_while_enough_columns_remain():
    lines = [f"{n / 10},{n % 2},{x},{y}" for n, (x, y) in enumerate(VALUES[:30, :2])]
    table = read_table("\n".join(["t,sex,x,y", *lines]))
    kept = [list(table.select(prefer="measurements", least=least).names) for least in (2, 3, 4)]
    assert kept == [XY, ["t", *XY], ["t", "sex", *XY]]


def test_a_codebook_gives_way_to_the_data():
    codebook = sheet([["code", "meaning"], *([code, "a group"] for code in range(5))])
    table = read_table(xlsx(codebook, sheet([XY, *VALUES[:30, :2].tolist()])))
    assert (table.variables, table.notes[0][:20]) == (("x", "y"), "Of 2 sheets, “S2” wa")


def test_a_merged_cell_belongs_to_each_of_its_rows():
    rows = [
        ["group", "dose", "x"],
        ["a", 0.5, 1],
        [None, None, 4],
        [None, None, 3],
        ["b", 2, 9],
        [None, None, 7],
    ]
    with zipfile.ZipFile(io.BytesIO(xlsx(sheet([[], *([None, *row] for row in rows)])))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    merges = "".join(f'<mergeCell ref="{span}"/>' for span in ("B6:B7", "B3:B5", "C3:C4"))
    end = f"</sheetData><mergeCells>{merges}</mergeCells>"
    table = read_table(zipped({name: xml.replace("</sheetData>", end) for name, xml in parts.items()}))
    assert table.labels("group")[0].tolist() == [0, 0, 0, 1, 1]
    np.testing.assert_array_equal(table.numbers("dose"), [0.5, 0.5, np.nan, 2, np.nan])


def test_points_that_could_mark_thousands_are_pointed_out():
    assert "“35.220” was read as 35.22." in read_table("age;pay\n38;35.220\n51;41.075\n").notes[0]
    assert not read_table("age;pay\n38.5;35.220\n51;41.075\n").notes
    assert not read_table("age,pay\n38,35.220\n51,41.075\n").notes


def test_a_file_s_name_given_as_text_is_pointed_to_path():
    with pytest.raises(InputError, match="To open a file"):
        read_table("data/birds.csv")
