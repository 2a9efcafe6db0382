"""What a user can do to a run. Each edit carries the step at which it was made."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from itlviz.experiments.shared.settings import Value
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_CLASSES, MAX_COORDINATE, MAX_PAINTED_POINTS, MAX_STEPS

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Position = tuple[Coordinate, Coordinate]
Step = Annotated[int, Field(ge=0, le=MAX_STEPS)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Change(Strict):
    kind: Literal["change"] = "change"
    step: Step
    values: dict[str, Value]


class LayerEdit(Strict):
    """Layer 0 holds the particles. An experiment may have more, such as a target cloud."""

    step: Step
    layer: Annotated[int, Field(ge=0, le=9)] = 0


class Add(LayerEdit):
    """`ink` is the colour painted with, where the picture offers several."""

    kind: Literal["add"] = "add"
    ink: Annotated[int, Field(ge=0, lt=MAX_CLASSES)] = 0
    points: Annotated[list[Position], Field(min_length=1, max_length=MAX_PAINTED_POINTS)]

    def applied_to(self, points: FloatArray) -> FloatArray:
        return np.concatenate([points, np.array(self.points)[:, : points.shape[1]]])


class Erase(LayerEdit):
    """Removes what lies within `radius` of any of `points`."""

    kind: Literal["erase"] = "erase"
    points: Annotated[list[Position], Field(min_length=1, max_length=MAX_PAINTED_POINTS)]
    radius: Annotated[float, Field(gt=0, le=MAX_COORDINATE)]

    def applied_to(self, points: FloatArray) -> FloatArray:
        return points[self.spares(points)]

    def spares(self, points: FloatArray) -> np.ndarray:
        from scipy.spatial import KDTree  # Slow to import, and most runs erase nothing.

        stroke = KDTree(np.array(self.points)[:, : points.shape[1]])
        return stroke.query(points, distance_upper_bound=self.radius)[0] > self.radius


class Clear(LayerEdit):
    kind: Literal["clear"] = "clear"

    def applied_to(self, points: FloatArray) -> FloatArray:
        return points[:0]


class Drag(LayerEdit):
    """Puts a point at `position`. While `held`, forces do not move it."""

    kind: Literal["drag"] = "drag"
    index: Annotated[int, Field(ge=0)]
    position: Position
    held: bool = False

    def applied_to(self, points: FloatArray) -> FloatArray:
        moved = points.copy()
        moved[self.index : self.index + 1] = self.position[: points.shape[1]]
        return moved


PointEdit = Add | Erase | Clear | Drag
Edit = Annotated[Change | PointEdit, Field(discriminator="kind")]
