"""Reading a million rows in clean and awkward forms, beside polars on the clean file."""

import io
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import milliseconds, print_table
from itlviz.data.tables import Table, read_table

ROWS = 1_000_000
REPEATS = 7


def shapes() -> Iterator[tuple[str, pl.DataFrame]]:
    random = np.random.default_rng(0)

    def numbers(names: str, digits: int = 6) -> pl.DataFrame:
        return pl.DataFrame({name: random.normal(100, 30, ROWS).round(digits) for name in names})

    groups = pl.Series(["early", "late"])[random.integers(2, size=ROWS)]
    times = pl.Series(np.datetime64("2024-01-01", "ms") + np.arange(ROWS))
    yield "4 numbers and a label", numbers("abcd").with_columns(group=groups)
    yield "4 numbers", numbers("abcd")
    yield "2 numbers", numbers("ab")
    yield "20 numbers", numbers("abcdefghijklmnopqrst", 2)
    yield "4 whole numbers", numbers("abcd").cast(pl.Int64)
    yield "2 numbers and a time", numbers("ab").with_columns(time=times)
    yield "A time and 2 numbers", numbers("ab").insert_column(0, times.alias("time"))
    yield "A label and 2 numbers", numbers("ab").insert_column(0, groups.alias("group"))
    names = pl.Series("name", ["plot", "station"])[random.integers(2, size=ROWS)] + pl.int_range(
        ROWS, eager=True
    ).cast(pl.String)
    yield "A name of its own and 2 numbers", numbers("ab").insert_column(0, names)


def forms(frame: pl.DataFrame) -> Iterator[tuple[str, bytes]]:
    clean = frame.write_csv()
    gaps = frame.with_columns(pl.when(pl.int_range(ROWS) % 50 > 0).then("a"))
    array = io.BytesIO()
    np.save(array, frame.drop("group").to_numpy())
    yield "Accented labels", clean.replace("early", "früh").encode()
    yield "Byte-order mark and CRLF", clean.replace("\n", "\r\n").encode("utf-8-sig")
    yield "Title, empty row and NA cells", ("Measurements\n\n" + gaps.write_csv(null_value="NA")).encode()
    yield "Every cell quoted", frame.write_csv(quote_style="always").encode()
    yield "Semicolons and decimal commas", frame.write_csv(separator=";", decimal_comma=True).encode()
    yield "Accented labels in Windows-1252", clean.replace("early", "früh").encode("cp1252")
    yield "UTF-16 with tabs", clean.replace(",", "\t").encode("utf-16")
    yield "Padded with spaces", clean.replace(",", "   ").encode()
    yield "A footnote", (clean + "\nSource: our lab\n").encode()
    yield "NPY, without the labels", array.getvalue()


def best_times(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = np.empty((REPEATS, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def row(name: str, frame: pl.DataFrame, job: Callable[[], Table], clean: bytes | Path) -> list[str]:
    table = job()
    np.testing.assert_array_equal(table.numbers(table.variables[1]), frame["b"].to_numpy())
    ours, peer = best_times(job, partial(pl.read_csv, clean))
    return [name, milliseconds(ours), milliseconds(peer), f"{peer / ours:.2f}"]


def clean_rows() -> Iterator[list[str]]:
    for name, frame in shapes():
        clean = frame.write_csv().encode()
        yield row(f"{name}, {len(clean) / 1e6:.0f} MB", frame, partial(read_table, clean), clean)


def other_rows() -> Iterator[list[str]]:
    _, frame = next(shapes())
    clean = frame.write_csv().encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        path.write_bytes(clean)
        yield row("Clean, both from disk", frame, partial(read_table, path), path)
    for name, data in forms(frame):
        yield row(name, frame, partial(read_table, data), clean)


def main() -> None:
    header = ["itlviz, ms", "polars on the clean CSV, ms", "Speed relative to polars"]
    print_table(f"A clean CSV of {ROWS:,} rows, in memory", ["Columns", *header], clean_rows())
    print_table("The first of those tables in other forms", ["Form", *header], other_rows())


if __name__ == "__main__":
    main()
