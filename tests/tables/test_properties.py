"""Any input gives a sound table or an InputError, and written numbers read back exactly."""

import contextlib
import csv
import io
import zipfile

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from itlviz.data.tables import read_table
from itlviz.limits import InputError
from tests.tables.files import npy, sheet, xlsx, zipped

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = [
    *',;\t| "\n\n\n\r#-.%(\0\ufeff\xa0é',
    *["1", "0", "2.5", "1,234", "1e999", "nan", "NA", "x", "Total", "2020-01-02", "sep=;", "# ", "---"],
]
marks = st.sampled_from(["auto", "point", "comma"])
cells = st.lists(st.sampled_from(PIECES), max_size=2).map("".join)
edits = st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=3)


def assert_sound_or_refused(data, decimal="auto"):
    try:
        table = read_table(data, decimal=decimal)
    except InputError:
        return
    assert len({column.name for column in table.columns}) == len(table.columns)
    assert len(table.preview(2)) == min(table.rows, 2) > 0
    for column in table.columns:
        if table.questions(()):
            break
        codes, classes = table.labels(column.name)
        assert (len(codes), codes.max()) == (table.rows, len(classes) - 1)
        with contextlib.suppress(InputError):
            selection = table.select([column.name])
            assert np.isfinite(selection.values).all()
            assert selection.dropped == column.missing


def edited(data, changes):
    data = bytearray(data)
    for position, value in changes:
        data[position % len(data)] = value
    return bytes(data)


@seeded
@given(st.binary(max_size=60) | st.text(max_size=30) | st.lists(cells, max_size=25).map("".join), marks)
def test_any_text(data, decimal):
    assert_sound_or_refused(data, decimal)


@seeded
@given(st.lists(st.lists(cells, min_size=1, max_size=3), max_size=7), st.sampled_from(",;\t "), marks)
def test_any_grid(rows, separator, decimal):
    assert_sound_or_refused("\n".join(map(separator.join, rows)), decimal)


@seeded
@given(edits)
def test_damaged_arrays(changes):
    assert_sound_or_refused(edited(npy(np.arange(6.0).reshape(3, 2)), changes))
    assert_sound_or_refused(edited(npy(np.array([(1, "a"), (2, "b")], "f8,U2")), changes))


@seeded
@given(edits)
def test_damaged_workbooks(changes):
    data = xlsx(sheet([["x", "y"], [1.5, 2], [3, "NA"]]))
    assert_sound_or_refused(edited(data, changes))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        *parts, (name, xml) = ((name, archive.read(name)) for name in archive.namelist())
    assert_sound_or_refused(zipped({**dict(parts), name: edited(xml, changes)}))


@seeded
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1, max_size=8),
    st.sampled_from(",;\t| "),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["x", "y"]], [["Measurements"], [], ["x", "y"]]]),
)
def test_written_numbers_read_back_exactly(rows, separator, mark, quoting, above):
    file = io.StringIO()
    written = [[f"{value:.17e}".replace(".", mark) for value in row] for row in rows]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(above + written)
    table = read_table(file.getvalue())
    assume(not table.questions() and not any("as missing" in note or "sums" in note for note in table.notes))
    assert list(zip(*(table.numbers(column.name) for column in table.columns), strict=True)) == rows
