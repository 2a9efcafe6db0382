"""Reading a million rows in clean and awkward forms, beside polars on the clean file."""

import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from itlviz.data.tables import Table, read_table

ROWS = 1_000_000
REPEATS = 7


def sample() -> pl.DataFrame:
    random = np.random.default_rng(0)
    numbers = {name: random.normal(100, 30, ROWS).round(6) for name in "abcd"}
    return pl.DataFrame(numbers).with_columns(
        group=pl.Series(["early", "late"])[random.integers(2, size=ROWS)]
    )


def forms(frame: pl.DataFrame) -> dict[str, bytes]:
    clean = frame.write_csv()
    gaps = frame.with_columns(pl.when(pl.int_range(ROWS) % 50 > 0).then("a"))
    array = io.BytesIO()
    np.save(array, frame.drop("group").to_numpy())
    return {
        "Clean CSV": clean.encode(),
        "Accented labels": clean.replace("early", "früh").encode(),
        "Byte-order mark and CRLF": clean.replace("\n", "\r\n").encode("utf-8-sig"),
        "Title, empty row and NA cells": ("Measurements\n\n" + gaps.write_csv(null_value="NA")).encode(),
        "Every cell quoted": frame.write_csv(quote_style="always").encode(),
        "Semicolons and decimal commas": frame.write_csv(separator=";", decimal_comma=True).encode(),
        "UTF-16 with tabs": clean.replace(",", "\t").encode("utf-16"),
        "Padded with spaces": clean.replace(",", "   ").encode(),
        "NPY, without the labels": array.getvalue(),
    }


def best_times(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = np.empty((REPEATS, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def main() -> None:
    frame = sample()
    files = forms(frame)
    clean = files["Clean CSV"]

    def report(name: str, size: int, job: Callable[[], Table], peer_source: bytes | Path = clean) -> None:
        table = job()
        np.testing.assert_array_equal(table.numbers(table.variables[1]), frame["b"].to_numpy())
        ours, peer = best_times(job, partial(pl.read_csv, peer_source))
        print(f"| {name} | {size / 1e6:.0f} | {ours * 1e3:.0f} | {peer * 1e3:.0f} | {peer / ours:.2f} |")

    print(f"| {ROWS:,} rows | MB | itlviz, ms | polars on the clean CSV, ms | Speed relative to polars |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        path.write_bytes(clean)
        report("Clean CSV, both from disk", len(clean), partial(read_table, path), path)
    for name, data in files.items():
        report(name, len(data), partial(read_table, data))
    stored = read_table(clean).to_bytes()
    report("From the cache's bytes", len(stored), partial(Table.from_bytes, stored))


if __name__ == "__main__":
    main()
