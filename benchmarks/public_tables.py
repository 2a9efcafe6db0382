"""How often a folder of ordinary CSV files gets a question, and whether the numbers agree with pandas.

Run as `python -m benchmarks.public_tables FOLDER`. It needs pandas.
"""

import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from itlviz import read_table
from itlviz.limits import InputError


def outcome(path: Path) -> str:
    try:
        table = read_table(path)
    except InputError:
        return "Refused"
    if questions := table.questions(table.variables):
        is_about_text = any(column.problem == questions[0].cause for column in table.columns)
        return "Asked about text among numbers" if is_about_text else "Asked about anything else"
    frame = import_module("pandas").read_csv(path, low_memory=False)
    if frame.shape != (table.rows, len(table.columns)):
        return "Another shape than in pandas"
    for column, (_, theirs) in zip(table.columns, frame.items(), strict=True):
        if theirs.dtype.kind in "if" and theirs.count() and not table.questions([column.name]):
            if column.problem:
                return "An infinite value is reported"
            if not np.array_equal(table.numbers(column.name), theirs.to_numpy(float), equal_nan=True):
                return "Other numbers than in pandas"
    return "Every number as in pandas"


def main() -> None:
    counts = Counter(map(outcome, sorted(Path(sys.argv[1]).glob("*.csv"))))
    rows = ([name, f"{count:,}", f"{count / counts.total():.1%}"] for name, count in counts.most_common())
    print_table(f"{counts.total():,} tables", ["Outcome", "Tables", "Share"], rows)


if __name__ == "__main__":
    main()
