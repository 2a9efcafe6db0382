"""The particle lab's criterion and report."""

from collections.abc import Callable
from functools import partial

from itlviz.criteria import Estimate, renyi_entropy, shannon_entropy
from itlviz.experiments.particles.explanation import explanation, formulas, particle_details
from itlviz.experiments.particles.settings import ParticleSettings
from itlviz.experiments.particles.stage import BOX, stage
from itlviz.experiments.shared.cloud import Cloud, CloudExperiment
from itlviz.experiments.shared.experiment import Quantities
from itlviz.experiments.shared.picture import Chart, Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_PARTICLES_EXACT, InputError


class ParticleLab(CloudExperiment[ParticleSettings]):
    name = "particles"
    path = "/"
    title = "Particles"
    order = 0
    invitation = (
        "Press Play: samples part to gain entropy, or gather to lose it. Drag one, or click to add more."
    )
    settings_type = ParticleSettings
    box = BOX

    def start(self, settings: ParticleSettings, resources: Resources) -> Cloud:
        return self.cloud_from(self.source(settings, resources, settings.dimensions), settings)

    def criterion(
        self, cloud: Cloud, settings: ParticleSettings, sigma: FloatArray
    ) -> Callable[[FloatArray], Estimate]:
        if settings.window != "gaussian" and len(cloud.points) > MAX_PARTICLES_EXACT:
            raise InputError(
                f"The Laplace and Cauchy windows take at most {MAX_PARTICLES_EXACT:,} particles.", "window"
            )
        if settings.criterion == "shannon":
            # Left out of its own density, a particle would gain without bound by fleeing the others.
            return partial(shannon_entropy, sigma=sigma, window=settings.window, leave_one_out=False)
        return partial(renyi_entropy, sigma=sigma, alpha=settings.order, window=settings.window)

    def scores(self, state: Cloud, settings: ParticleSettings) -> dict[str, float]:
        return {f"{settings.symbol} (nats)": state.reading.estimate.value} if state.reading else {}

    def quantities(self, state: Cloud, settings: ParticleSettings) -> Quantities:
        if state.reading and settings.criterion == "quadratic":
            yield "V", float(state.reading.estimate.potentials.mean())
        if state.reading and settings.criterion == "renyi":
            yield from {"H": state.reading.estimate.value, "α": settings.alpha}.items()
        yield "N", len(state.points)
        yield from super().quantities(state, settings)

    def draw(self, state: Cloud, settings: ParticleSettings, view: View) -> Picture:
        index = state.selected(view)
        return Picture(
            panels={"stage": stage(state, settings, view)},
            layout=["stage"],
            formulas=formulas(state, settings),
            explanation=explanation(state, settings),
            details=particle_details(state, settings, index) if index is not None else None,
            notes=self.notes(state, settings),
            chosen=self.chosen(state),
        )

    def report(self, state: Cloud, settings: ParticleSettings) -> dict[str, Chart]:
        if state.reading is None:
            return {}

        def entropy(cloud: Cloud, sigma: FloatArray) -> float:
            return self.criterion(cloud, settings, sigma)(cloud.points).value

        return {
            "Criterion against σ": self.sigma_chart(state, settings, f"{settings.symbol} (nats)", entropy)
        }
