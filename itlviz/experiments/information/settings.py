"""The information page's own settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from itlviz.criteria import Kind
from itlviz.experiments.shared.cloud_settings import SOURCES, CloudSettings, Count, Source
from itlviz.experiments.shared.common_settings import READING, Goal, layer
from itlviz.experiments.shared.settings import Choice, Column, Toggle, Upload, Value

ONE_CLOUD = {"mode": ["dependence"]}
TWO_CLOUDS = {"mode": ["two-sample"]}
TARGET_TABLE = {**TWO_CLOUDS, "target": ["table"]}
TARGET_LAYER = 1
_TABLE = replace(CloudSettings.controls()["table"], resets=("sigma",))


def _target_column(label: str, axis: str) -> Column:
    help = f"The target's column on the {axis} axis."
    return Column(label, help, "target_table", effect="restart", replaces=TARGET_LAYER, when=TARGET_TABLE)


class InformationSettings(CloudSettings):
    data: Source = "ring"
    table: Annotated[str, _TABLE] = ""
    n: Count = 100
    goal: Goal = "min"
    mode: Annotated[
        str,
        Choice(
            "Study",
            "The dependence between one cloud's two coordinates, or the divergence between two clouds.",
            {"dependence": "One cloud", "two-sample": "Two clouds"},
            buttons=True,
            effect="restart",
            first=True,
        ),
    ] = "dependence"
    target: Annotated[
        str,
        Choice(
            "Target",
            "The cloud that stays still.",
            SOURCES,
            effect="restart",
            replaces=TARGET_LAYER,
            when=TWO_CLOUDS,
        ),
    ] = "moons"
    target_table: Annotated[
        str,
        Upload(
            "Upload a target",
            "A table for the still cloud.",
            "target",
            effect="restart",
            replaces=TARGET_LAYER,
            when=TWO_CLOUDS,
        ),
    ] = ""
    target_x: Annotated[str, _target_column("Across", "horizontal")] = ""
    target_y: Annotated[str, _target_column("Up", "vertical")] = ""
    target_reading: Annotated[str, replace(READING, table="target_table", when=TARGET_TABLE)] = ""
    paint: Annotated[
        str,
        Choice(
            "Paint",
            "The cloud that Add, Brush, Erase and Clear act on.",
            {"particles": "Particles", "target": "Target"},
            buttons=True,
            effect="view",
            when=TWO_CLOUDS,
        ),
    ] = "particles"
    kind: Annotated[
        Kind,
        Choice(
            "QMI",
            "The distance between the two densities' tips, or the angle between them.",
            {"ed": "Euclidean", "cs": "Cauchy-Schwarz"},
            buttons=True,
            section="Criterion",
            first=True,
            when=ONE_CLOUD,
        ),
    ] = "ed"
    divergence: Annotated[
        Kind | Literal["kl"],
        Choice(
            "Measure",
            "The quadratic divergences pull only within a few σ; Kullback-Leibler from any distance.",
            {"ed": "Euclidean", "cs": "Cauchy-Schwarz", "kl": "Kullback-Leibler"},
            section="Criterion",
            first=True,
            when=TWO_CLOUDS,
        ),
    ] = "cs"
    hold_marginals: Annotated[
        bool,
        Toggle(
            "Hold marginals",
            "Keeps each coordinate's density as it started. Without it, they squeeze or spread.",
            section="Criterion",
            when=ONE_CLOUD,
        ),
    ] = True
    fields: Annotated[
        str,
        Choice(
            "Fields",
            "The two densities and their difference, in one picture or three.",
            {"overlaid": "Overlaid", "side-by-side": "Side by side"},
            buttons=True,
            section="Show",
            effect="view",
        ),
    ] = "overlaid"
    virtual: Annotated[
        bool, layer("Virtual points", "Every pairing of one particle's y₁ with another's y₂.", **ONE_CLOUD)
    ] = True
    parts: Annotated[bool, layer("Force parts", "Each force as its three parts, laid tip to tail.")] = False

    @classmethod
    def suggested(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        """A table opens at the σ that `quadratic_mi` and `itlviz measure` take, and shows their number."""
        return {"sigma": "silverman"} if given.get("data") == "table" else {}

    @property
    def two_clouds(self) -> bool:
        return self.mode == "two-sample"

    @property
    def measure(self) -> Kind | Literal["kl"]:
        return self.divergence if self.two_clouds else self.kind

    @property
    def symbol(self) -> str:
        return f"{self.measure.upper()} divergence" if self.two_clouds else f"{self.measure.upper()}-QMI"
