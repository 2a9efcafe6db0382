"""Minimum description length chooses a polynomial's degree while the data arrive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.polynomial.legendre import legval, legvander

from itlviz.experiments.shared.exhibit import Exhibit, ExhibitSettings, Score, Trial, preset_choice
from itlviz.experiments.shared.marks import rectangle
from itlviz.experiments.shared.picture import (
    CROSS,
    GUIDE,
    INK,
    REAL,
    SELECTED,
    VIRTUAL,
    Axis,
    Drawing,
    Formula,
    Lines,
    Mark,
    Picture,
    Points,
    Text,
    View,
    broken_path,
    number,
)
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Choice, Number, Value
from itlviz.kernels import FloatArray

PRECISION = 0.02  # to which x and the residuals are sent
CODE_BITS = float(np.log2(2 / PRECISION))
FIRST_POINTS = 4
COLOURS = {"MDL": REAL, "Least squares": VIRTUAL, "Leave one out": CROSS}
CURVES: dict[str, Callable[[FloatArray], FloatArray]] = {
    "wave": lambda x: np.sin(4 * x + 0.5),
    "cubic": lambda x: 3.2 * x**3 - 2.2 * x,
    "step": lambda x: 0.8 * np.sign(x),
    "ripple": lambda x: x + 0.15 * np.cos(14 * np.arccos(x)),
    "flat": np.zeros_like,
}
PRESETS: dict[str, dict[str, Value]] = {
    "noise": {"curve": "flat"},
    "faint": {"curve": "ripple", "n": 200, "noise": 0.2},
}


class DescriptionSettings(ExhibitSettings):
    preset: Annotated[
        str,
        preset_choice(
            {"few": "A few noisy points", "noise": "Nothing but noise", "faint": "Loses: faint detail"},
            ("curve", "n", "noise", "highest", "price"),
        ),
    ] = "few"
    curve: Annotated[
        str,
        Choice(
            "True curve",
            "What the points scatter around.",
            {"wave": "Wave", "cubic": "Cubic", "step": "Step", "ripple": "Rippled slope", "flat": "Flat"},
            effect="restart",
        ),
    ] = "wave"
    n: Annotated[int, Number("Points k", "How many arrive in all.", 8, 500, "log", effect="restart")] = 24
    noise: Annotated[
        float, Number("Noise", "The scatter's standard deviation.", 0.02, 1.0, "log", effect="restart")
    ] = 0.2
    highest: Annotated[
        int, Number("Highest degree", "The richest polynomial on offer.", 1, 20, section="Learning")
    ] = 16
    price: Annotated[
        float,
        Number(
            "Price of the model ×", "1 is the honest count; at 0 it is free.", 0.0, 5.0, section="Learning"
        ),
    ] = 1.0

    presets = PRESETS


@dataclass(frozen=True)
class Samples:
    """Rows of x and y."""

    arriving: FloatArray
    held_out: FloatArray


@dataclass(frozen=True)
class Fits:
    """The least-squares polynomial of every degree through `points`. Each array's last axis is the degree."""

    step: int
    points: FloatArray
    coefficients: FloatArray
    model_bits: FloatArray
    residual_bits: FloatArray
    deviation: FloatArray
    training_error: FloatArray
    held_out_error: FloatArray
    chosen: dict[str, int]


def root_mean_square(values: FloatArray) -> FloatArray:
    return np.sqrt(np.mean(values**2, axis=0))


def fit_every_degree(samples: Samples, count: int, settings: DescriptionSettings, step: int) -> Fits:
    points = samples.arriving[:count]
    x, y = points.T
    # Two spare points, so that a residual remains even when one is left out.
    highest = min(settings.highest, count - 3)
    sizes = np.arange(1, highest + 2)
    # The first d + 1 columns of one orthonormal basis span the polynomials of degree d.
    basis, triangle = np.linalg.qr(legvander(x, highest))
    parts = basis.T @ y
    coefficients = np.cumsum(np.linalg.inv(triangle) * parts, axis=1)
    residuals = y[:, None] - np.cumsum(basis * parts, axis=1)
    training_error = root_mean_square(residuals)
    left_out_error = root_mean_square(residuals / np.maximum(1 - np.cumsum(basis**2, axis=1), 1e-12))
    deviation = training_error * np.sqrt(count / (count - sizes))
    # No orthonormal coefficient exceeds |y|, and none is worth sending more finely than the noise.
    model_bits = settings.price * sizes * np.log2(1 + np.linalg.norm(y) / deviation)
    residual_bits = count / 2 * np.log2(1 + 2 * np.pi * np.e * (deviation / PRECISION) ** 2)
    new_x, new_y = samples.held_out.T
    held_out_error = root_mean_square(new_y[:, None] - legvander(new_x, highest) @ coefficients)
    costs = (model_bits + residual_bits, training_error, left_out_error)
    chosen = {method: int(cost.argmin()) for method, cost in zip(COLOURS, costs, strict=True)}
    return Fits(
        step,
        points,
        coefficients,
        model_bits,
        residual_bits,
        deviation,
        training_error,
        held_out_error,
        chosen,
    )


def curves(fits: Fits, settings: DescriptionSettings) -> Drawing:
    x, reach = np.linspace(-1, 1, 241), 1.3 + 2.5 * settings.noise
    truth = np.column_stack([x, CURVES[settings.curve](x)])
    marks: list[Mark] = [Lines(truth, dashed=True, colour=GUIDE, label="true curve")]
    for method, width in (("Least squares", 2.0), ("Leave one out", 1.5), ("MDL", 3.5)):
        y = legval(x, fits.coefficients[:, fits.chosen[method]]).clip(-3 * reach, 3 * reach)
        label = method if method.isupper() else method.lower()
        marks.append(Lines(np.column_stack([x, y]), width, colour=COLOURS[method], label=label, glides=True))
    marks.append(Points(fits.points, 4 if settings.n < 100 else 2.5, colour=INK))
    title = f"{len(fits.points)} points: the shortest message has degree {fits.chosen['MDL']}"
    return Drawing(Axis("x", -1.02, 1.02), Axis("y", -reach, reach), marks, title=title, equal_scales=False)


def message_lengths(fits: Fits, degrees: Axis) -> Drawing:
    def columns(bottoms: FloatArray, tops: FloatArray) -> FloatArray:
        spans = enumerate(zip(bottoms, tops, strict=True))
        return broken_path([rectangle(d - 0.38, a, d + 0.38, b) for d, (a, b) in spans])

    residual, best = fits.residual_bits, fits.chosen["MDL"]
    total = residual + fits.model_bits
    top = 50 * float(np.ceil(1.15 * total.max() / 50))
    marks = [
        Lines(columns(0 * residual, residual), 1, fill=0.35, colour=GUIDE, label="residual bits"),
        Lines(columns(residual, total), 1, fill=0.55, colour=SELECTED, label="model bits"),
        Text(best, total[best] + 0.07 * top, "▼", size=16, colour=REAL),
    ]
    return Drawing(
        degrees, Axis("bits for y", 0, top), marks, title="Length of the message", equal_scales=False
    )


def errors(fits: Fits, degrees: Axis, noise: float) -> Drawing:
    top = 0.4 + 2 * noise
    held_out = np.column_stack([np.arange(len(fits.deviation)), fits.held_out_error.clip(max=100 * top)])
    training = np.column_stack([held_out[:, 0], fits.training_error])
    marks = [
        Lines(training, 2, dashed=True, colour=VIRTUAL),
        Lines(held_out, 2),
        *(
            Points(held_out[[degree]].clip(max=(np.inf, top)), radius, colour=COLOURS[method])
            for radius, (method, degree) in zip((7, 5.5, 3.5), fits.chosen.items(), strict=True)
        ),
    ]
    title = "Error: held out, and training (dashed)"
    return Drawing(degrees, Axis("RMS error", 0, top), marks, title=title, equal_scales=False)


class DescriptionLength(Exhibit[DescriptionSettings, Samples, Fits]):
    name = "description-length"
    title = "The shortest description"
    place = "parametric"
    invitation = "Press Play. As points arrive, which curve sends them in the fewest bits?"
    story = (
        "To send the points, send a polynomial and then each point's distance from it. "
        "A higher degree shortens the residuals but lengthens the model, so minimum description length (MDL) "
        "buys a coefficient only once the data pay for it. Least squares judges by training error alone, "
        "and always takes the highest degree. Testing on each point left out in turn is the usual cure, "
        "and it keeps faint detail that MDL finds too dear."
    )
    settings_type = DescriptionSettings
    steps = 240

    def set_up(self, settings: DescriptionSettings, resources: Resources) -> Samples:
        rng = np.random.default_rng(settings.seed)

        def observed(x: FloatArray) -> FloatArray:
            return np.column_stack([x, CURVES[settings.curve](x) + rng.normal(0, settings.noise, len(x))])

        # Golden-ratio steps leave no wide gap at any count; a gap would flatter MDL by ruining high degrees.
        spread = (rng.random() + np.arange(settings.n) * (5**0.5 - 1) / 2) % 1
        arriving = observed(2 * spread - 1)
        return Samples(arriving, observed(rng.uniform(arriving[:, 0].min(), arriving[:, 0].max(), 1000)))

    def fits_at(self, step: int, problem: Samples, settings: DescriptionSettings) -> Fits:
        count = round(FIRST_POINTS * (settings.n / FIRST_POINTS) ** min(step / self.steps, 1))
        return fit_every_degree(problem, count, settings, step)

    def begin(self, problem: Samples, settings: DescriptionSettings) -> Fits:
        return self.fits_at(0, problem, settings)

    def advance(self, problem: Samples, learnt: Fits, settings: DescriptionSettings) -> Fits:
        return self.fits_at(learnt.step + 1, problem, settings)

    def revise(self, problem: Samples, learnt: Fits, settings: DescriptionSettings) -> Fits:
        return self.fits_at(learnt.step, problem, settings)

    def halt(self, state: Trial[Samples, Fits], settings: DescriptionSettings) -> str:
        return "All the points have arrived." if state.learnt.step >= self.steps else ""

    def compare(self, trial: Trial[Samples, Fits], settings: DescriptionSettings) -> list[Score]:
        fits = trial.learnt
        rows = (
            ("Held-out error", fits.held_out_error, ".2f"),
            ("Training error", fits.training_error, ".2f"),
            ("Degree", np.arange(len(fits.deviation)), ".0f"),
        )
        return [
            Score(name, {method: float(values[degree]) for method, degree in fits.chosen.items()}, form)
            for name, values, form in rows
        ]

    def picture(self, trial: Trial[Samples, Fits], settings: DescriptionSettings, view: View) -> Picture:
        fits, best, count = trial.learnt, trial.learnt.chosen["MDL"], len(trial.learnt.points)
        model, residual = fits.model_bits[best], fits.residual_bits[best] / count
        degrees = Axis("degree d", -0.7, settings.highest + 0.7)
        price = "" if settings.price == 1 else " at this price"
        return Picture(
            {
                "curves": curves(fits, settings),
                "bits": message_lengths(fits, degrees),
                "errors": errors(fits, degrees, settings.noise),
            },
            [*["curves curves"] * 3, *["bits errors"] * 2],
            [
                Formula(
                    r"G=H(M)+k\,[H(C)+H(R)]",
                    f"= {model + count * (CODE_BITS + residual):.0f} bits, k = {count}",
                ),
                Formula(r"H(M)=(d+1)\log_2(1+\|y\|/s)", f"= {model:.1f}{price}"),
                Formula(r"H(C)=\log_2(2/\delta)", f"= {CODE_BITS:.2f} for x, δ = {PRECISION}"),
                Formula(
                    r"H(R)=\tfrac12\log_2(1+2\pi es^2/\delta^2)",
                    f"= {residual:.2f}, s = {number(fits.deviation[best], 2)}",
                ),
            ],
            narrow_layout=[*["curves"] * 7, *["bits"] * 5, *["errors"] * 5],
            charts=[replace(self.compare(trial, settings)[0].chart(), log_y=True)],
        )


EXPERIMENT = DescriptionLength()
