"""The Parzen window's widths by maximum likelihood, one step of the iteration at a time."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.random import Generator

from itlviz.criteria import choose_sigma
from itlviz.criteria.sigma import entropy_and_slope, fixed_point_step, tie_floors
from itlviz.data.datasets import Dataset
from itlviz.data.presets import PRESETS as CLOUDS
from itlviz.data.tables.cells import quote
from itlviz.experiments.shared.exhibit import Exhibit, Score, Trial
from itlviz.experiments.shared.exhibit_marks import PLANE_REACH, hill, rows_where
from itlviz.experiments.shared.exhibit_tables import (
    Sample,
    TableSettings,
    data_choice,
    preset_sample,
    table_sample,
)
from itlviz.experiments.shared.experiment import Quantities, numbered
from itlviz.experiments.shared.marks import CIRCLE, contours, dots, grid, stage_axes
from itlviz.experiments.shared.picture import (
    FORCE,
    GUIDE,
    GUIDE_SHADES,
    REAL,
    REAL_SHADES,
    VIRTUAL,
    VIRTUAL_SHADES,
    Axis,
    Drawing,
    Field,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    View,
    number,
    vector,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Number, Toggle, Value
from itlviz.experiments.shared.sheets import Sheet
from itlviz.kernels import FloatArray, LogSum, grid_sum
from itlviz.kernels.types import IntArray
from itlviz.kernels.windows import log_peak
from itlviz.limits import MAX_KERNEL_SIZE_ROWS, InputError

ROWS = 600
# On the stage's scale. A width that falls this far has collapsed.
COLLAPSED = 1e-3
LOG_WIDTHS = np.linspace(-2, 0.6, 14)
PRESETS = {
    "stripes": "Three stripes",
    "moons": "Two moons",
    "gaussian": "Gaussian: a tie",
    "wild": "Loses: one wild row",
    "rounded": "Fails: rounded values, no floor",
}
_START = Number(
    "First σ",
    "Too wide or too narrow, it finds its way.",
    0.01,
    4.0,
    "log",
    section="Learning",
    effect="restart",
)
_PACE = Number("Step size", "The share of a full step that is taken.", 0.02, 1.0, "log", section="Learning")
_LEAVE_OUT = Toggle(
    "Leave one out", "Off, each row explains itself and σ collapses.", section="Learning", effect="restart"
)
_FLOOR = Toggle("Floor for ties", "Keeps σ from shrinking onto repeated values.", section="Learning")
SUGGESTED: dict[str, dict[str, Value]] = {"rounded": {"floor": False}}


class KernelSizeSettings(TableSettings):
    data: Annotated[
        str,
        data_choice(
            "A third of the rows are held out. Their surprise is −log density, in nats: lower is better.",
            PRESETS,
            ("floor",),
        ),
    ] = "stripes"
    first: Annotated[float, _START] = 1.5
    pace: Annotated[float, _PACE] = 0.1
    leave_one_out: Annotated[bool, _LEAVE_OUT] = True
    floor: Annotated[bool, _FLOOR] = True

    presets = SUGGESTED


@dataclass(frozen=True)
class Problem:
    """For two columns, `landscape` has the entropy at each pair of `LOG_WIDTHS`, which are in decades.

    `order` has the places in the sample of the `held` rows and then the `known` ones.
    """

    sample: Sample
    known: FloatArray
    held: FloatArray
    order: IntArray
    rule: FloatArray
    floors: FloatArray
    landscape: FloatArray | None

    def surprise(self, sigma: FloatArray) -> float:
        """The mean of -log density at the held-out rows, in the table's units."""
        logs = LogSum(self.known, sigma, targets=self.held).logs + log_peak(sigma) - math.log(len(self.known))
        return float(np.log(self.sample.units.scale).sum() - logs.mean())


@dataclass(frozen=True)
class Widths:
    """`path` has a row of widths for each step so far. The entropy and its slope are at the last."""

    path: FloatArray
    entropy: float
    slope: FloatArray

    @property
    def sigma(self) -> FloatArray:
        return self.path[-1]


def preset(name: str, rng: Generator) -> FloatArray:
    if name in CLOUDS:
        return CLOUDS[name].draw(ROWS, rng)
    if name != "stripes":
        return rng.normal(0, (1.2, 0.9), (ROWS, 2))
    return np.column_stack([rng.normal(0, 1.2, ROWS), rng.normal(rng.choice([-1.5, 0, 1.5], ROWS), 0.13)])


def row_dots(problem: Problem, size: float, main: bool) -> list[Mark]:
    """In the first two columns, or as a rug. Held-out rows are rings."""
    marks: list[Mark] = []
    places = np.split(problem.order, [len(problem.held)])
    for points, some, held in zip((problem.held, problem.known), places, (True, False), strict=True):
        xy = np.column_stack([points, np.full(len(points), 0.02)])[:, :2]
        mark = replace(
            dots(problem.known, layer=None), xy=xy, rows=rows_where(problem.sample.rows, some), hollow=held
        )
        label = "held out" * (held and main)
        marks.append(replace(mark, radius=size * mark.radius, opacity=0.35 if held else 0.7, label=label))
    return marks


def density_panel(problem: Problem, sigma: FloatArray, title: str, main: bool) -> Drawing:
    """The Parzen density of the first two columns, or of the only one."""
    known, sigma, axes = (
        problem.known[:, :2],
        sigma[:2],
        stage_axes(problem.sample.units, View(), PLANE_REACH),
    )
    ticks = [grid(axis, width, 150 if main else 90) for axis, width in zip(axes, sigma, strict=True)]
    # A kernel narrower than the grid would fall between its nodes.
    density = grid_sum(known, np.maximum(sigma, [0.6 * (each[1] - each[0]) for each in ticks]), ticks)
    density /= max(density.max(), 1e-300)
    if len(axes) == 1:
        outline = hill(ticks[0], density, REAL if main else VIRTUAL)
        return Drawing(
            axes[0],
            Axis("relative density", 0, 1.1),
            [outline, *row_dots(problem, 1, main)],
            title=title,
            equal_scales=False,
        )
    marks: list[Mark] = [
        Field(density, 0, 1, REAL_SHADES if main else VIRTUAL_SHADES),
        *row_dots(problem, 0.7 if main else 0.35, main),
        Lines(sigma * CIRCLE, 2.5 if main else 1.5, colour=FORCE, label="one kernel" * main, glides=True),
    ]
    return Drawing(axes[0], axes[1], marks, title=title, axes=main)


def landscape_panel(problem: Problem, landscape: FloatArray, widths: Widths) -> Drawing:
    units, low, high = problem.sample.units, LOG_WIDTHS[0], LOG_WIDTHS[-1]
    x, y = (
        Axis(f"log₁₀ σ of {name}", low, high, math.log10(scale))
        for name, scale in zip(units.names, units.scale, strict=True)
    )
    heights, path = np.log1p(4 * (landscape - landscape.min())), np.log10(widths.path).clip(low, high)
    marks = [
        Field(heights, 0, 4, GUIDE_SHADES[:3]),
        Lines(contours([LOG_WIDTHS] * 2, heights, np.arange(0.3, 4, 0.5)), 0.7, colour=GUIDE),
        Lines(path, 2.5, colour=REAL),
        Points(np.log10(problem.rule)[None], 5, colour=VIRTUAL, label="rule of thumb"),
        Points(path[-1:], 5, colour=REAL, label="likelihood", glides=True),
    ]
    return Drawing(x, y, marks, title="The valley of entropy H", equal_scales=False)


class KernelSize(Exhibit[KernelSizeSettings, Problem, Widths]):
    name = "kernel-size"
    title = "Kernel size"
    place = "nonparametric"
    invitation = "Press Play: the data choose the kernel's width, and the blur comes into focus."
    story = (
        "Each row is explained by the kernels on all the others, and each width moves towards the typical "
        "distance to the rows that do the explaining. Watch the blur come into focus as the kernel takes a "
        "different width along each column and the entropy runs downhill. The rule of thumb assumes one "
        "Gaussian, so it smears any finer structure. Likelihood has its own traps: a few wild rows inflate "
        "the kernel, and repeated values shrink it to nothing."
    )
    steps = 300
    downloads = ("widths", "curves")
    settings_type = KernelSizeSettings

    def set_up(self, settings: KernelSizeSettings, resources: Resources) -> Problem:
        rng = np.random.default_rng((settings.seed, 0))
        if settings.data == "table":
            sample = table_sample(settings, resources, most_rows=MAX_KERNEL_SIZE_ROWS, least_columns=1)
        else:
            sample = preset_sample(Dataset(preset(settings.data, rng)))
        order = rng.permutation(len(sample.points))
        held, known = np.split(sample.points[order], [len(order) // 3])
        if settings.data == "rounded":
            known[:, 0] = known[:, 0].round().clip(-2, 2)
            sample = replace(sample, notes=("x₁ is rounded, except in the held-out rows.",))
        elif settings.data == "wild":
            known[0] = 30
            sample = replace(sample, notes=("One row lies far beyond the axes, at (30, 30).",))
        for name, extent in zip(sample.units.names, np.ptp(known, axis=0), strict=True):
            if extent < 1e-6:
                raise InputError(
                    f"Column {quote(name)} varies only in held-out rows. Leave it out.", "columns"
                )
        landscape = None
        if known.shape[1] == 2:
            sigmas = [10 ** np.array([across, up]) for across in LOG_WIDTHS for up in LOG_WIDTHS]
            sums = (LogSum(known, sigma, leave_one_out=settings.leave_one_out) for sigma in sigmas)
            entropies = [
                -each.logs.mean() - log_peak(sigma) for each, sigma in zip(sums, sigmas, strict=True)
            ]
            landscape = np.reshape(entropies, (len(LOG_WIDTHS), -1))
        return Problem(sample, known, held, order, choose_sigma(known), tie_floors(known), landscape)

    def begin(self, problem: Problem, settings: KernelSizeSettings) -> Widths:
        return self._read(problem, np.full((1, len(problem.rule)), settings.first), settings)

    def advance(self, problem: Problem, learnt: Widths, settings: KernelSizeSettings) -> Widths:
        sigma = learnt.sigma * np.exp(settings.pace * fixed_point_step(learnt.slope))
        sigma = np.maximum(sigma, problem.floors if settings.floor and settings.leave_one_out else 0)
        return self._read(problem, np.vstack([learnt.path, sigma.clip(COLLAPSED)]), settings)

    def halt(self, state: Trial[Problem, Widths], settings: KernelSizeSettings) -> str:
        # After an edit the run takes a step, so that switching the floor on revives it.
        if state.age and state.learnt.sigma.min() <= COLLAPSED:
            name = state.problem.sample.units.names[state.learnt.sigma.argmin()]
            why = (
                "its values repeat or all but repeat"
                if settings.leave_one_out
                else "each row explains itself"
            )
            return f"The width of {name} has collapsed, because {why}."
        return super().halt(state, settings)

    def criterion(self, learnt: Widths) -> float:
        return learnt.entropy

    def compare(self, trial: Trial[Problem, Widths], settings: KernelSizeSettings) -> list[Score]:
        widths = {"likelihood": trial.learnt.sigma, "rule": trial.problem.rule}
        surprises = {method: trial.problem.surprise(sigma) for method, sigma in widths.items()}
        return [Score("Held-out surprise", surprises, ".4g")]

    def quantities(self, state: Trial[Problem, Widths], settings: KernelSizeSettings) -> Quantities:
        widths = state.learnt.sigma * state.problem.sample.units.scale
        yield "H", state.learnt.entropy
        yield from numbered("σ", widths) if len(widths) > 1 else [("σ", widths[0])]

    def picture(self, trial: Trial[Problem, Widths], settings: KernelSizeSettings, view: View) -> Picture:
        problem, widths, scale = trial.problem, trial.learnt, trial.problem.sample.units.scale
        panels = {
            "density": density_panel(problem, widths.sigma, "Maximum likelihood", main=True),
            "rule": density_panel(problem, problem.rule, "Rule of thumb", main=False),
        }
        layout = ["density density density rule rule"]
        if problem.landscape is not None:
            panels["landscape"] = landscape_panel(problem, problem.landscape, widths)
            layout.append("density density density landscape landscape")
        below = "rule landscape" if "landscape" in panels else "rule rule"
        others, count = (r"j \ne i", "N-1") if settings.leave_one_out else ("j", "N")
        listed = vector((widths.sigma * scale)[:3], 3) + " …" * (len(scale) > 3)
        more = (f"The first two of {len(scale)} columns are drawn. Download the widths for all.",)
        return Picture(
            panels,
            layout,
            [
                Formula(
                    rf"H = -\operatorname{{mean}}_i \log \tfrac1{{{count}}} "
                    rf"\textstyle\sum_{{{others}}} G_{{ij}}",
                    f"H = {number(widths.entropy)} nats",
                ),
                Formula(
                    rf"\sigma_k^2 \leftarrow \operatorname{{mean}}_i \frac{{\sum_{{{others}}} G_{{ij}} "
                    rf"(x_{{ik}}-x_{{jk}})^2}}{{\sum_{{{others}}} G_{{ij}}}}",
                    f"σ = {listed}",
                ),
            ],
            notes=problem.sample.notes + more * (len(scale) > 2),
            chosen=problem.sample.chosen,
            narrow_layout=["density density"] * 8 + [below] * 5,
        )

    def sheet(self, name: str, state: Trial[Problem, Widths], settings: KernelSizeSettings) -> Sheet:
        units = state.problem.sample.units
        return [
            ("column", units.names),
            ("sigma by likelihood", state.learnt.sigma * units.scale),
            ("sigma by rule of thumb", state.problem.rule * units.scale),
        ]

    def _read(self, problem: Problem, path: FloatArray, settings: KernelSizeSettings) -> Widths:
        entropy, slope = entropy_and_slope(problem.known, np.log(path[-1]), settings.leave_one_out)
        kernels = len(problem.known) - settings.leave_one_out
        return Widths(path, entropy + math.log(kernels) + np.log(problem.sample.units.scale).sum(), slope)


EXPERIMENT = KernelSize()
