"""A cloud of free particles that the user can edit while it moves. Subclasses bring the criterion."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from itlviz.criteria import Estimate, choose_sigma
from itlviz.data.presets import preset_points
from itlviz.data.units import Units
from itlviz.experiments.shared.cloud_settings import SIGMA, CloudSettings
from itlviz.experiments.shared.cloud_shape import shape_of
from itlviz.experiments.shared.edits import Change, Clear, Drag, Edit, Erase, PointEdit
from itlviz.experiments.shared.experiment import Experiment, Quantities, numbered
from itlviz.experiments.shared.marks import ARROW_LENGTH
from itlviz.experiments.shared.picture import Chart, Series, View, number, short_names, vector
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Value
from itlviz.experiments.shared.sheets import Sheet, particles_sheet
from itlviz.experiments.shared.sources import Source, at_most, open_table, table_source
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.loop import Diverged, Learner, Reading
from itlviz.learning.particles import FreeParticles, Glide, Motion, lengths
from itlviz.limits import InputError

CloudSettingsT = TypeVar("CloudSettingsT", bound=CloudSettings)

TOP_SPEED = 0.025
MOST_CHARTED = 20_000
MOST_NUMBERED = 12
# Settled: over this many steps the criterion gained less than this, and the particles have nearly stopped.
CALM_STEPS, CALM_GAIN, CALM_SPEED = 20, 2e-4, 2e-3


@dataclass(frozen=True)
class Cloud:
    """The particles at one step.

    placed: where each particle started, or was last put by hand.
    rows: the table's row of each particle that came from one. Painted particles follow those.
    target: a second, still cloud (layer 1), for experiments that have one. `target_rows` are its rows.
    sigma: the kernel size that annealing ends on; `annealed` counts its steps.
    reading: None where the criterion is undefined, which `problem` explains.
    recent: the criterion's last values since an edit.
    size: what counts as a change of order one in the criterion.
    strong_force: the largest typical force since an edit, which sets the length of the arrows.
    """

    points: FloatArray
    placed: FloatArray
    rows: IntArray
    target: FloatArray
    target_rows: IntArray
    units: Units
    columns: Mapping[str, str]
    notes: tuple[str, ...]
    sigma: FloatArray
    sigma_note: str = ""
    annealed: int = 0
    held: int | None = None
    reading: Reading[Any] | None = None
    problem: str = ""
    motion: Motion | None = None
    recent: tuple[float, ...] = ()
    size: float = 1.0
    strong_force: float = 0.0

    def sigma_now(self, settings: CloudSettings) -> FloatArray:
        return self.sigma * settings.anneal ** max(0.0, 1 - self.annealed / settings.anneal_steps)

    def selected(self, view: View) -> int | None:
        return view.selected if view.selected is not None and view.selected < len(self.points) else None

    @property
    def has_moved(self) -> bool:
        return not np.array_equal(self.points, self.placed)

    def row_text(self, index: int) -> str:
        return f" (row {self.rows[index]})" if index < len(self.rows) else ""

    def place_text(self, index: int) -> str:
        """In the table's units, with the digits that tell apart values far from zero, such as times."""
        offset = float(np.abs(self.units.centre / self.units.scale).max())
        return vector(self.units.from_stage(self.points[index]), 4 + int(np.log10(max(offset, 1))))

    def arrow_scale(self, height: float) -> float:
        """Stage lengths per unit of force. Forces too weak to move anything stay short."""
        negligible = 0.01 / (len(self.points) * float(self.sigma.max()))
        return ARROW_LENGTH * height / max(self.strong_force, negligible * self.size)


class CloudExperiment(Experiment[CloudSettingsT, Cloud]):
    box: ClassVar[tuple[float, float]]
    downloads = ("particles", "curves")

    @abstractmethod
    def criterion(
        self, cloud: Cloud, settings: CloudSettingsT, sigma: FloatArray
    ) -> Callable[[FloatArray], Estimate]: ...

    def size_of_criterion(self, cloud: Cloud, settings: CloudSettingsT) -> float:
        """See `Cloud.size`. Criteria in nats need no other."""
        return 1.0

    def source(self, settings: CloudSettingsT, resources: Resources, dimensions: int = 2) -> Source:
        if settings.data != "table":
            points = preset_points(settings.data, settings.n, settings.seed)
            return Source(np.ascontiguousarray(points[:, :dimensions]), Units.plain(dimensions), {})
        table = open_table(resources, "table", settings.table, settings.reading)
        return table_source(table, {name: getattr(settings, name) for name in "xy"[:dimensions]})

    def cloud_from(self, source: Source, settings: CloudSettingsT, target: Source | None = None) -> Cloud:
        points = source.points
        cloud = Cloud(
            points=points,
            placed=points,
            rows=source.rows,
            target=target.points if target else points[:0],
            target_rows=target.rows if target else source.rows[:0],
            units=source.units,
            columns=source.columns,
            notes=source.notes,
            sigma=np.full(points.shape[1], CloudSettings().sigma),
        )
        return self._read(_with_sigma(cloud, settings), settings)

    def step(self, state: Cloud, settings: CloudSettingsT) -> Cloud:
        if state.reading is None or state.problem:
            return state
        cloud = replace(state, annealed=state.annealed + 1)
        try:
            reading, motion = self._learner(cloud, settings).step(state.reading, state.motion)
        except (Diverged, InputError) as error:
            return replace(state, problem=f"Paused at the last finite step: {error}")
        return _with_reading(replace(cloud, points=reading.weights, motion=motion), reading)

    def edit(self, state: Cloud, settings: CloudSettingsT, edits: list[Edit]) -> Cloud:
        cloud = replace(state, recent=())
        for edit in edits:
            cloud = _edited(cloud, edit)
        changed = {name for edit in edits if isinstance(edit, Change) for name in edit.values}
        recounted = any(not isinstance(edit, Change | Drag) for edit in edits)
        if recounted or "sigma" in changed:
            cloud = _with_sigma(cloud, settings)
        if changed & {"anneal", "anneal_steps"}:
            cloud = replace(cloud, annealed=0)
        if recounted or changed:
            cloud = replace(cloud, strong_force=0.0)
        if recounted or changed - {"sigma"}:
            cloud = replace(cloud, motion=None)
        elif cloud.held is not None and cloud.motion is not None:
            velocity = cloud.motion.velocity.copy()
            velocity[cloud.held] = 0.0
            cloud = replace(cloud, motion=replace(cloud.motion, velocity=velocity))
        return self._read(cloud, settings)

    def halt(self, state: Cloud, settings: CloudSettingsT) -> str:
        if state.problem or state.motion is None or state.held is not None:
            return state.problem
        annealing = settings.anneal > 1 and state.annealed < settings.anneal_steps + CALM_STEPS
        if annealing or len(state.recent) < CALM_STEPS:
            return ""
        pace = min(settings.rate, 1.0)
        gain = (max(state.recent) - min(state.recent)) / max(state.size, abs(state.recent[-1]) / 4)
        calm = gain < CALM_GAIN * pace and lengths(state.motion.velocity).mean() < CALM_SPEED * pace
        return "Settled." if calm else ""

    def quantities(self, state: Cloud, settings: CloudSettingsT) -> Quantities:
        yield "particles", len(state.points)
        if state.reading is None:
            return
        sigma = state.sigma_now(settings)
        yield "σ", typical(sigma)
        yield from numbered("σ", sigma)
        if len(state.points) <= MOST_NUMBERED:
            yield from numbered("force on", lengths(state.reading.forces))
            yield from numbered("potential of", getattr(state.reading.estimate, "potentials", ()))
        yield from shape_of(state.points, sigma)

    def notes(self, cloud: Cloud, settings: CloudSettingsT) -> list[str]:
        notes = [*cloud.notes, cloud.sigma_note]
        sigma, units = cloud.sigma_now(settings), cloud.units
        if not units.is_plain:
            sizes = " and ".join(
                f"{number(size, 3)} in {name}"
                for size, name in zip(sigma * units.scale, short_names(units.names), strict=True)
            )
            notes.append(f"Columns are scaled to fill the stage: σ = {sigma_text(sigma, 3)} is {sizes}.")
        if settings.box and not cloud.recent[1:]:
            outside = (np.abs(cloud.points) > self.box[: len(sigma)]).any(axis=1).sum()
            notes.append(f"{outside:,} outside the box; the next step brings them in." if outside else "")
        return [note for note in notes if note]

    def sigma_chart(
        self, cloud: Cloud, settings: CloudSettingsT, label: str, value: Callable[[Cloud, FloatArray], float]
    ) -> Chart:
        """The criterion of the particles as they stand, over the slider's range of σ."""
        now = cloud.sigma_now(settings)
        some = replace(
            cloud, points=at_most(cloud.points, MOST_CHARTED), target=at_most(cloud.target, MOST_CHARTED)
        )
        sizes = np.geomspace(SIGMA.low, SIGMA.high, 25 if len(some.points) + len(some.target) <= 5000 else 13)
        series = Series(label, sizes, np.array([value(some, now * size / typical(now)) for size in sizes]))
        sampled = max(len(cloud.points), len(cloud.target)) > MOST_CHARTED
        caption = f"Of {MOST_CHARTED:,} points drawn at random." if sampled else ""
        return Chart("σ", label, [series], {"σ": typical(now)}, log_x=True, caption=caption)

    def sheet(self, name: str, state: Cloud, settings: CloudSettingsT) -> Sheet:
        return particles_sheet(
            state.points, state.reading.forces if state.reading else None, state.units, state.rows
        )

    def chosen(self, cloud: Cloud) -> dict[str, Value]:
        return {**cloud.columns, "sigma": float(f"{typical(cloud.sigma):.3g}")}

    def _learner(self, cloud: Cloud, settings: CloudSettingsT) -> Learner[Estimate]:
        sigma = cloud.sigma_now(settings)
        # N σ² times an entropy's gradient is about the distance to the neighbours' centre, for any N and σ.
        natural_rate = len(cloud.points) * sigma**2 / cloud.size
        return Learner(
            FreeParticles(self.box[: len(sigma)] if settings.box else None, cloud.held),
            self.criterion(cloud, settings, sigma),
            Glide(settings.rate * natural_rate, settings.rate * TOP_SPEED),
            maximise=settings.goal == "max",
        )

    def _read(self, cloud: Cloud, settings: CloudSettingsT) -> Cloud:
        if not len(cloud.points):
            return replace(cloud, reading=None, problem="Click or brush on the stage to add particles.")
        cloud = replace(cloud, size=self.size_of_criterion(cloud, settings))
        learner = self._learner(cloud, settings)
        try:
            reading = learner.read(cloud.points)
        except (Diverged, InputError) as error:
            # Too few points are not refused, or nobody could place the first.
            return replace(cloud, reading=None, problem=str(error))
        return _with_reading(replace(cloud, problem=""), reading)


def typical(sigma: FloatArray) -> float:
    return float(np.exp(np.log(sigma).mean()))


def sigma_text(sigma: FloatArray, digits: int = 4) -> str:
    return vector(sigma[:1] if np.ptp(sigma) == 0 else sigma, digits)


def _edited(cloud: Cloud, edit: Edit) -> Cloud:
    """Every edit lets go of a held particle, except the drag that holds it."""
    if isinstance(edit, Change):
        return replace(cloud, held=None)
    if edit.layer:
        rows = _rows_after(edit, cloud.target, cloud.target_rows)
        return replace(cloud, held=None, target=edit.applied_to(cloud.target), target_rows=rows)
    rows = _rows_after(edit, cloud.points, cloud.rows)
    if isinstance(edit, Erase):
        spared = edit.spares(cloud.points)
        return replace(cloud, held=None, points=cloud.points[spared], placed=cloud.placed[spared], rows=rows)
    held = edit.index if isinstance(edit, Drag) and edit.held and edit.index < len(cloud.points) else None
    points, placed = edit.applied_to(cloud.points), edit.applied_to(cloud.placed)
    return replace(cloud, held=held, points=points, placed=placed, rows=rows)


def _rows_after(edit: PointEdit, points: FloatArray, rows: IntArray) -> IntArray:
    if isinstance(edit, Erase):
        return rows[edit.spares(points[: len(rows)])]
    return rows[:0] if isinstance(edit, Clear) else rows


def _with_reading(cloud: Cloud, reading: Reading[Any]) -> Cloud:
    forces = lengths(reading.forces[:: 1 + len(reading.forces) // 1000])
    strong = int(0.9 * len(forces))  # np.quantile would take a tenth of a small step.
    return replace(
        cloud,
        reading=reading,
        recent=(*cloud.recent[1 - CALM_STEPS :], reading.estimate.value),
        strong_force=max(cloud.strong_force, float(np.partition(forces, strong)[strong])),
    )


def _with_sigma(cloud: Cloud, settings: CloudSettings) -> Cloud:
    """An automatic σ is held between edits: if it followed the particles, so would the criterion's scale."""
    if not isinstance(settings.sigma, str):
        return replace(cloud, sigma=np.full_like(cloud.sigma, settings.sigma), sigma_note="")
    try:
        wanted = choose_sigma(cloud.points, settings.sigma)
    except InputError:
        return replace(cloud, sigma_note="σ keeps its value: the rule needs points that differ on each axis.")
    sigma = wanted.clip(SIGMA.low, SIGMA.high)
    note = (
        ""
        if (sigma == wanted).all()
        else f"The rule's σ of {sigma_text(wanted, 3)} is past the slider's end."
    )
    return replace(cloud, sigma=sigma, sigma_note=note)
