"""The separation page's panels: particles, the criterion against the angle, directions and the mixer."""

import numpy as np

from itlviz.data.audio import Room
from itlviz.experiments.separation.settings import (
    SeparationSettings,
    angle_setting,
    gain_setting,
    pan_setting,
)
from itlviz.experiments.separation.study import ANGLES, Study
from itlviz.experiments.shared.picture import (
    CLASS_COLOURS,
    GUIDE,
    INK,
    REAL,
    SELECTED,
    VIRTUAL_SHADES,
    Axis,
    Drawing,
    Field,
    Handle,
    Lines,
    Mark,
    Points,
    Text,
    broken_path,
)
from itlviz.kernels import FloatArray, grid_sum
from itlviz.separation import CONTRASTS, DEFAULT_SIGMA
from itlviz.separation.directions import ANGLES as DIRECTIONS
from itlviz.separation.directions import Directions

REACH = 5.0


def particles(outputs: FloatArray, title: str, name: str) -> Drawing:
    """Independent outputs lie where their virtual particles do."""
    x, y = (Axis(f"{name} {k}", -REACH, REACH) for k in (1, 2))
    grid, sigma = np.linspace(-REACH, REACH, 96), np.full(1, DEFAULT_SIGMA)
    marginals = [grid_sum(output[:, None], sigma, [grid]) / len(output) for output in outputs]
    # Sound is mostly near silence; the logarithm shows the arms as well as the peak.
    virtual = np.log10(np.maximum(np.outer(*marginals), 1e-4))
    marks = [
        Field(virtual, -4, 0, VIRTUAL_SHADES, label="log₁₀ virtual density"),
        Points(np.ascontiguousarray(outputs.T), 1.4, colour=INK, opacity=0.6, glides=True),
    ]
    return Drawing(x, y, marks, title=title)


def by_angle(study: Study, angle: float | None) -> Drawing:
    values = study.by_angle
    margin = 0.15 * np.ptp(values) + 1e-9
    curve = np.column_stack([ANGLES, values])
    at = angle or 0.0
    level = np.column_stack([ANGLES, np.full_like(ANGLES, values.mean())])
    marks = [
        Lines(curve, 2, colour=REAL),
        Handle(
            at,
            float(np.interp(at, ANGLES, values)),
            "turn",
            level,
            ANGLES,
            colour=GUIDE if angle is None else SELECTED,
        ),
    ]
    x = Axis("angle (°): drag the knob", -6, 186, ticks=[0, 45, 90, 135, 180])
    y = Axis("", values.min() - margin, values.max() + margin)
    return Drawing(x, y, marks, title=CONTRASTS[study.contrast].label, equal_scales=False)


def directions(found: Directions) -> Drawing:
    """The histogram, with a dot on each sound's peak. The square root keeps a quiet sound's peak in sight."""
    heights, peaks = np.sqrt(found.histogram), found.angles[: found.count]
    # Angles outside 0° to 90° need channels of opposite sign, which panning never gives.
    low, high = (-45, 135) if (np.abs(peaks - 45) > 48).any() else (-6, 96)
    outline = np.column_stack([np.pad(DIRECTIONS, 1, "edge"), np.pad(heights, 1)])
    marks = [
        Lines(outline, 1.5, fill=0.3, colour=REAL),
        Points(np.column_stack([peaks, np.interp(peaks, DIRECTIONS, heights)]), 4, colour=SELECTED),
    ]
    x, y = Axis("direction (°): 0 left, 90 right", low, high, ticks=[0, 45, 90]), Axis("", 0, 1.15, ticks=[])
    title = f"Directions: {found.count} {'peak' if found.count == 1 else 'peaks'}"
    return Drawing(x, y, marks, title=title, equal_scales=False)


def panning(settings: SeparationSettings) -> Drawing:
    """A slider for each sound, from left to right."""
    angles, count = np.arange(91.0), settings.count
    marks: list[Mark] = [
        Text(x, 0.1, side, size=11, colour=GUIDE) for x, side in ((0, "left"), (90, "right"))
    ]
    for k, pan in enumerate(settings.pans):
        track = np.column_stack([angles, np.full_like(angles, -k - 0.6)])
        marks += [
            Lines(track[[0, -1]], 1, colour=GUIDE),
            Text(-7, -k - 0.6, str(k + 1), size=11, colour=CLASS_COLOURS[k]),
            Handle(pan, -k - 0.6, pan_setting(k), track, angles, colour=CLASS_COLOURS[k]),
        ]
    x, y = Axis("", -12, 100), Axis("", -count, 0.5)
    return Drawing(x, y, marks, title="Panning: drag the sounds", axes=False, equal_scales=False)


def matrix(settings: SeparationSettings) -> Drawing:
    """A slider for each entry: a row for each microphone, and a column for each sound."""
    count, gains = settings.count, np.arange(-100, 101, 2) / 100
    marks: list[Mark] = []
    for k in range(count):
        marks.append(Text(k + 0.5, 0.2, f"sound {k + 1}", size=11, colour=CLASS_COLOURS[k]))
        marks.append(Text(0, -k - 0.6, f"mic {k + 1}", "right", 11, colour=GUIDE))
    for (i, j), gain in np.ndenumerate(settings.matrix):
        zero, height = j + 0.5, -i - 0.6
        track = np.column_stack([zero + 0.38 * gains, np.full_like(gains, height)])
        knob = zero + 0.38 * gain
        marks += [
            Lines(
                broken_path([track[[0, -1]], np.array([[zero, height - 0.08], [zero, height + 0.08]])]),
                1,
                colour=GUIDE,
            ),
            Lines(np.array([[zero, height], [knob, height]]), 5, colour=CLASS_COLOURS[j]),
            Handle(knob, height, gain_setting(i, j), track, gains, colour=CLASS_COLOURS[j]),
        ]
        if count < 4:
            marks.append(Text(zero, height + 0.1 + 0.09 * count, f"{gain:.2f}".replace("-", "−"), size=11))
    x, y = Axis("", -0.16 * count, count), Axis("", -count, 0.25 + 0.07 * count)
    return Drawing(x, y, marks, title="Mixing matrix: drag it", axes=False, equal_scales=False)


def room(settings: SeparationSettings) -> Drawing:
    plan, angles = Room(), np.arange(-90.0, 91)
    arc, microphones = (
        (places - plan.centre)[:, :2]
        for places in (plan.sources(angles), plan.microphones(settings.microphones or settings.count))
    )
    marks: list[Mark] = [
        Lines(arc, 1, dashed=True, colour=GUIDE),
        Points(microphones, 2.5, colour=INK),
        Text(0, 0.2, "microphones", size=11, colour=GUIDE),
    ]
    for k, (across, up) in enumerate((plan.sources(settings.angles) - plan.centre)[:, :2]):
        marks.append(Handle(across, up, angle_setting(k), arc, angles, colour=CLASS_COLOURS[k]))
        marks.append(Text(1.17 * across, 1.17 * up, str(k + 1), size=11, colour=CLASS_COLOURS[k]))
    return Drawing(
        Axis("", -1.6, 1.6), Axis("", -0.15, 1.55), marks, title="The room: drag the sounds", axes=False
    )
