"""The particle lab's own settings."""

from dataclasses import replace
from typing import Annotated

from itlviz.experiments.shared.cloud_settings import CloudSettings
from itlviz.experiments.shared.common_settings import UPLOADED, layer
from itlviz.experiments.shared.settings import Choice, Number
from itlviz.kernels import Window

_SECOND_COLUMN = replace(CloudSettings.controls()["y"], when={**UPLOADED, "dimensions": [2]})


class ParticleSettings(CloudSettings):
    y: Annotated[str, _SECOND_COLUMN] = ""
    dimensions: Annotated[
        int, Choice("Space", "One column or two.", {1: "1-D", 2: "2-D"}, buttons=True, effect="restart")
    ] = 2
    criterion: Annotated[
        str,
        Choice(
            "Entropy",
            "Renyi's quadratic entropy, Renyi's of any order, or Shannon's.",
            {"quadratic": "Quadratic", "renyi": "Order α", "shannon": "Shannon"},
            buttons=True,
            section="Criterion",
            first=True,
        ),
    ] = "quadratic"
    alpha: Annotated[
        float,
        Number(
            "Order α",
            "High orders attend to dense places, low orders to sparse ones.",
            0.1,
            10.0,
            "log",
            section="Criterion",
            first=True,
            when={"criterion": ["renyi"]},
        ),
    ] = 3.0
    window: Annotated[
        Window,
        Choice(
            "Window",
            "The window's shape sets the law of the force. Heavier tails reach further.",
            {"gaussian": "Gaussian", "laplace": "Laplace", "cauchy": "Cauchy"},
            buttons=True,
            section="More",
        ),
    ] = "gaussian"
    field: Annotated[
        str,
        Choice(
            "Field",
            "The potential that a particle would have at each place, or the Parzen density.",
            {"potential": "Potential", "density": "Density", "none": "No field"},
            buttons=True,
            section="Show",
            effect="view",
        ),
    ] = "potential"
    force_field: Annotated[bool, layer("Force field", "The force that one more particle would feel.")] = False

    @property
    def order(self) -> float:
        return {"quadratic": 2.0, "renyi": self.alpha, "shannon": 1.0}[self.criterion]

    @property
    def symbol(self) -> str:
        return {"quadratic": "H₂", "renyi": "Hα", "shannon": "H"}[self.criterion]
