"""Settings that pages of every kind have."""

from typing import Annotated

from itlviz.experiments.shared.settings import Choice, Number, Reading, Toggle, Upload

UPLOADED = {"data": ["table"]}
SEED = Number("Seed", "The same seed gives the same run.", 0, 2**32 - 1, None, effect="restart")
READING = Reading(
    "How it is read",
    "Your answers and choices about the table's header, rows, numbers and missing values.",
    "table",
    effect="restart",
    when=UPLOADED,
)
TableReading = Annotated[str, READING]

Goal = Annotated[
    str,
    Choice(
        "Goal",
        "Forces follow the criterion's gradient uphill or downhill.",
        {"max": "Maximise", "min": "Minimise"},
        buttons=True,
        section="Criterion",
    ),
]
TableUpload = Annotated[
    str,
    Upload(
        "Upload a table",
        "CSV, text, XLSX or NPY. Or drop it on the page.",
        "data",
        effect="restart",
        replaces=0,
    ),
]


def layer(label: str, help: str, section: str = "Show", **when: list[str]) -> Toggle:
    return Toggle(label, help, section=section, effect="view", when=when)
