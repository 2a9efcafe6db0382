"""What the page asks about a table, and the ranking that answers it."""

import hashlib
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from itlviz.data.surveying import survey_selection
from itlviz.data.tables import Table
from itlviz.experiments.shared.edits import Strict
from itlviz.experiments.shared.sheets import Sheet
from itlviz.limits import MAX_NAME_LENGTH, MAX_TABLE_COLUMNS, InputError
from itlviz.measuring import Dependence
from itlviz.measuring.significance import SIGNIFICANCE_LEVEL
from itlviz.progress import Progress, stage
from itlviz.web.backend import Backend

Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]


class Choices(Strict):
    """All that the page shows follows from these. The browser keeps them; `turn` counts its changes."""

    table: Name
    reading: str = ""
    target: Name = ""
    given: list[Name] = Field(default_factory=list, max_length=MAX_TABLE_COLUMNS)
    pair: tuple[Name, Name] | None = None
    first_column: Annotated[int, Field(ge=0)] = 0
    turn: int = 0


@dataclass(frozen=True)
class Ranking:
    """The `pairs` are strongest first. `names` are the columns in them, in the table's order."""

    pairs: list[Dependence]
    names: tuple[str, ...]
    class_counts: dict[str, int]
    notes: tuple[str, ...]


def comparable(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind in ("number", "label", "mixed")]


def opened(backend: Backend, choices: Choices) -> tuple[Table, Choices]:
    """The table, and the choices without any column that it lacks as it is read now."""
    table = backend.table(choices.table, choices.reading)
    names = set(comparable(table))
    target = choices.target if choices.target in names else ""
    given = [name for name in dict.fromkeys(choices.given) if name in names - {target}]
    return table, choices.model_copy(update={"target": target, "given": given})


def ranking_of(backend: Backend, table: Table, choices: Choices) -> Ranking:
    """Raises `Pending` while it is being measured, and the reader's `Question` before that."""

    def measure(progress: Progress) -> Ranking:
        chosen = [*filter(None, [choices.target]), *choices.given]
        selection = table.select(also=chosen, labels=True, gaps=True)
        notes = [note for note in selection.notes if note not in table.notes]
        if len(selection.names) - len(choices.given) < 2:
            remedy = "Hold fewer columns fixed." if choices.given else "Check how the table is read."
            raise InputError(
                " ".join(["There must be two columns of numbers or labels to compare.", *notes, remedy])
            )
        tick = stage(progress, "Measuring the pairs")
        pairs, remarks = survey_selection(selection, choices.target or None, choices.given, tick)
        paired = {name for pair in pairs for name in pair.columns}
        names = tuple(name for name in selection.names if name in paired)
        counts = {name: len(classes) for name, classes in selection.classes.items()}
        return Ranking(pairs, names, counts, (*notes, *remarks))

    asked = choices.model_dump_json(include={"table", "reading", "target", "given"})
    return backend.job(f"ranking/{hashlib.sha256(asked.encode()).hexdigest()}", measure)


def is_related(pair: Dependence) -> bool:
    return pair.p_value <= SIGNIFICANCE_LEVEL


def axes_of(pair: Dependence, target: str) -> tuple[str, str]:
    """The columns across and up. A target goes up."""
    first, second = pair.columns
    return (second, first) if first == target else (first, second)


def ranking_sheet(ranking: Ranking, choices: Choices) -> Sheet:
    pairs = ranking.pairs
    axes = [axes_of(pair, choices.target) for pair in pairs]
    return [
        ("column", [across for across, _ in axes]),
        ("target" if choices.target else "other column", [up for _, up in axes]),
        *([("held fixed", ["; ".join(choices.given)] * len(pairs))] if choices.given else []),
        ("mutual information (nats)", [pair.information.value for pair in pairs]),
        ("95% interval from", [pair.information.interval[0] for pair in pairs]),
        ("95% interval to", [pair.information.interval[1] for pair in pairs]),
        ("may be a lower bound", [pair.information.lower_bound for pair in pairs]),
        ("corrected p-value", [pair.p_value for pair in pairs]),
        ("Pearson's r", [pair.pearson for pair in pairs]),
        ("missed by correlation", [pair.missed_by_correlation for pair in pairs]),
        ("both follow the row order", [pair.is_serial for pair in pairs]),
        ("rows", [pair.rows for pair in pairs]),
        ("note", [pair.information.note for pair in pairs]),
    ]
