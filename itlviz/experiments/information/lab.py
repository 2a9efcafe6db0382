"""The information page's data and report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from itlviz.criteria import Estimate, information_potential
from itlviz.data.presets import preset_points
from itlviz.data.units import Units
from itlviz.experiments.information import explanation, stage
from itlviz.experiments.information.chance import chance_chart, shuffled
from itlviz.experiments.information.criterion import Forces, measure, objective, quadratic_terms
from itlviz.experiments.information.diagrams import density_vectors, force_chain
from itlviz.experiments.information.settings import InformationSettings
from itlviz.experiments.shared.cloud import Cloud, CloudExperiment
from itlviz.experiments.shared.experiment import Quantities
from itlviz.experiments.shared.picture import Chart, Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sheets import Sheet, particles_sheet
from itlviz.experiments.shared.sources import Source, open_table, read_by, table_source
from itlviz.kernels import FloatArray
from itlviz.limits import InputError

OVERLAID = ["main " * 10 + "vectors " * 3, "main " * 10 + "chain " * 3]
SIDE_BY_SIDE = ["joint virtual", "difference vectors"]
NARROW_OVERLAID = ["main main"] * 8 + ["vectors chain"] * 6
NARROW_SIDE_BY_SIDE = [name for name in ("joint", "virtual", "difference", "vectors") for _ in range(8)]


class InformationLab(CloudExperiment[InformationSettings]):
    name = "information"
    path = "/information"
    title = "Information"
    order = 1
    invitation = "Mutual information sees shapes that correlation misses. Click a particle, then press Play."
    settings_type = InformationSettings
    box = stage.BOX

    def start(self, settings: InformationSettings, resources: Resources) -> Cloud:
        source = _planar(self.source(settings, resources), "y")
        if not settings.two_clouds:
            return self.cloud_from(source, settings)
        if settings.target != "table":
            points = preset_points(settings.target, settings.n, (settings.seed, 1))
            return self.cloud_from(source, settings, Source(points, source.units, {}))
        wanted = {"target_x": settings.target_x, "target_y": settings.target_y}
        with read_by("target_reading"):
            table = open_table(resources, "target_table", settings.target_table, settings.target_reading)
            target = _planar(table_source(table, wanted), "target_y")
        source, target = _on_one_stage(source, target)
        return self.cloud_from(source, settings, target)

    def criterion(
        self, cloud: Cloud, settings: InformationSettings, sigma: FloatArray
    ) -> Callable[[FloatArray], Estimate]:
        return partial(objective, cloud=cloud, settings=settings, sigma=sigma)

    def size_of_criterion(self, cloud: Cloud, settings: InformationSettings) -> float:
        """A Euclidean distance is in squared densities, so it is judged against the still density's ∫g²."""
        if settings.measure != "ed":
            return 1.0
        if settings.two_clouds:
            return information_potential(cloud.target, cloud.sigma).value if len(cloud.target) else 1.0
        return float(
            np.prod(
                [information_potential(*each).value for each in zip(cloud.placed.T, cloud.sigma, strict=True)]
            )
        )

    def scores(self, state: Cloud, settings: InformationSettings) -> dict[str, float]:
        return {settings.symbol: state.reading.estimate.measure.value} if state.reading else {}

    def quantities(self, state: Cloud, settings: InformationSettings) -> Quantities:
        if state.reading:
            terms = explanation.terms(state, settings, quadratic_terms(state, settings))
            yield from ((name, term.value) for name, term in terms.items())
        yield from super().quantities(state, settings)
        if _can_be_shuffled(state, settings) and not state.has_moved:
            yield "p", shuffled(state, settings).p_value

    def draw(self, state: Cloud, settings: InformationSettings, view: View) -> Picture:
        index = state.selected(view)
        terms = quadratic_terms(state, settings) if state.reading else None
        panels = stage.panels(state, settings, view)
        panels["vectors"] = density_vectors(terms, settings)
        if settings.fields == "overlaid":
            one = (
                Forces.on(state, settings, np.array([index])) if state.reading and index is not None else None
            )
            panels["chain"] = force_chain(one)
        return Picture(
            panels=panels,
            layout=OVERLAID if settings.fields == "overlaid" else SIDE_BY_SIDE,
            narrow_layout=NARROW_OVERLAID if settings.fields == "overlaid" else NARROW_SIDE_BY_SIDE,
            formulas=explanation.formulas(state, settings, terms) if terms else [],
            explanation=explanation.summary(settings),
            details=explanation.particle_details(state, settings, index) if index is not None else None,
            notes=[*self.notes(state, settings), *stage.notes(state, settings)],
            chosen=self.chosen(state),
        )

    def report(self, state: Cloud, settings: InformationSettings) -> dict[str, Chart]:
        if state.reading is None:
            return {}
        charts = {}
        if _can_be_shuffled(state, settings):
            charts["Could it be chance?"] = chance_chart(state, settings)
        charts["Criterion against σ"] = self.sigma_chart(
            state,
            settings,
            settings.symbol,
            lambda cloud, size: measure(cloud.points, cloud, settings, size).value,
        )
        return charts

    def sheet(self, name: str, state: Cloud, settings: InformationSettings) -> Sheet:
        """The forces are the measure's, as the arrows are, without the hold on the marginals."""
        forces = Forces.on(state, settings, slice(None)).whole if state.reading else None
        return particles_sheet(state.points, forces, state.units, state.rows)


def _can_be_shuffled(cloud: Cloud, settings: InformationSettings) -> bool:
    return not settings.two_clouds and len(cloud.points) > 1


def _planar(source: Source, second_column: str) -> Source:
    if source.points.shape[1] < 2:
        remedy = "This page needs two columns of numbers. The Particles page takes one."
        raise InputError(" ".join([remedy, *source.notes]), second_column)
    return source


def _on_one_stage(source: Source, target: Source) -> tuple[Source, Source]:
    """Tables with the same columns share one scale, so that their distance is real."""
    notes = (*source.notes, *(f"Target: {note}" for note in target.notes))
    joined = replace(source, columns={**source.columns, **target.columns}, notes=notes)
    if not source.columns:
        return replace(joined, units=target.units), target
    if source.units.names != target.units.names:
        note = "The target has other columns, so it is scaled on its own; the axes are the particles'."
        return replace(joined, notes=(*notes, note)), target
    ours, theirs = (each.units.from_stage(each.points) for each in (source, target))
    units = Units.fitted(np.vstack([ours, theirs]), source.units.names)
    return replace(joined, points=units.to_stage(ours), units=units), replace(
        target, points=units.to_stage(theirs)
    )
