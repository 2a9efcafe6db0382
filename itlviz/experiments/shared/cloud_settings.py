"""Settings that the pages of free particles share."""

from dataclasses import replace
from typing import Annotated

from itlviz.data.presets import PRESETS
from itlviz.experiments.shared.common_settings import SEED, UPLOADED, Goal, TableReading, TableUpload, layer
from itlviz.experiments.shared.settings import Choice, Column, Number, Settings, Toggle
from itlviz.limits import MAX_PARTICLES

SOURCES = {**{name: preset.label for name, preset in PRESETS.items()}, "table": "Your table"}
GENERATED = {"data": [name for name in PRESETS if name != "empty"]}

SIGMA = Number(
    "Kernel size σ",
    "The standard deviation of the Parzen window. A rule chooses it once, and again when points come or go.",
    0.01,
    3.0,
    "log",
    automatic={"silverman": "Rule of thumb", "ml": "Max. likelihood"},
    section="Criterion",
)

Source = Annotated[
    str, Choice("Samples", "Where the particles start.", SOURCES, effect="restart", replaces=0)
]
Count = Annotated[
    int,
    Number(
        "Particles N",
        "How many to generate.",
        1,
        MAX_PARTICLES,
        "log",
        effect="restart",
        refills=True,
        when=GENERATED,
    ),
]


class CloudSettings(Settings):
    data: Source = "clusters"
    table: TableUpload = ""
    x: Annotated[
        str,
        Column(
            "Across",
            "The column on the horizontal axis.",
            "table",
            effect="restart",
            replaces=0,
            when=UPLOADED,
        ),
    ] = ""
    y: Annotated[
        str,
        Column(
            "Up", "The column on the vertical axis.", "table", effect="restart", replaces=0, when=UPLOADED
        ),
    ] = ""
    reading: TableReading = ""
    n: Count = 300
    seed: Annotated[int, replace(SEED, when=GENERATED)] = 1
    goal: Goal = "max"
    sigma: Annotated[float | str, SIGMA] = 0.3
    box: Annotated[
        bool, Toggle("In a box", "Walls stop the particles from flying away.", section="Criterion")
    ] = True
    rate: Annotated[
        float,
        Number(
            "Step size", "A multiple of a step that suits this N and σ.", 0.05, 10.0, "log", section="More"
        ),
    ] = 1.0
    anneal: Annotated[
        float,
        Number(
            "Anneal σ from ×",
            "Start with a kernel this many times wider; 1 is off.",
            1.0,
            20.0,
            "log",
            section="More",
        ),
    ] = 1.0
    anneal_steps: Annotated[
        int,
        Number(
            "Anneal over steps", "How long the kernel takes to shrink to σ.", 10, 2000, "log", section="More"
        ),
    ] = 150
    arrows: Annotated[bool, layer("Forces", "An arrow for the force on each particle.")] = True
    trails: Annotated[bool, layer("Trails", "Where the particles have just been.")] = False
    kernel: Annotated[bool, layer("Kernel", "A circle of radius σ.")] = True
