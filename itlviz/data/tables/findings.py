"""What one reading of a file has decided, noted and left to ask."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itlviz.data.table_options import Options, Question, row_spans


@dataclass
class Findings:
    """`given` is the user's, and `used` has what was suggested too.

    questions: each with the columns whose numbers its answer would change, or none if it concerns the rows.
    """

    given: Options
    used: Options
    notes: list[str] = field(default_factory=list)
    questions: list[tuple[Question, Collection[str]]] = field(default_factory=list)

    def ask(
        self, cause: str, answers: Mapping[str, Mapping[str, Any]], columns: Collection[str] = ()
    ) -> None:
        self.questions.append((Question.of(cause, self.given, answers), columns))

    def is_kept(self, row: int) -> bool:
        return any(low <= row <= high for low, high in row_spans(self.given.keep))


def among(rows: NDArray[np.int32], spans: str) -> NDArray[np.bool_]:
    """Which of these rising numbers are in a text such as "3,32-34"."""
    found = np.zeros(len(rows), bool)
    for low, high in row_spans(spans):
        found[slice(*np.searchsorted(rows, np.array([low, high + 1], np.int32)))] = True
    return found


def and_more(count: int) -> str:
    return f" and {count - 1:,} more" if count > 1 else ""
