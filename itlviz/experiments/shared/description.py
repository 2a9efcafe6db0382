"""A picture in words, for those who cannot see the stage."""

from itlviz.experiments.shared.picture import Axis, Drawing, Field, Mark, Picture, Points, Text, number

MOST_TEXTS = 12


def describe(picture: Picture) -> str:
    return " ".join(_panel(drawing) for drawing in picture.panels.values())


def _panel(drawing: Drawing) -> str:
    axes = [axis for axis in (drawing.x, drawing.y) if drawing.axes and axis.label]
    heading = drawing.title or ("A plot" if axes else "A diagram")
    if axes:
        heading += ", with " + " and ".join(
            f"{axis.label} from {_reading(axis, axis.low)} to {_reading(axis, axis.high)}" for axis in axes
        )
    labelled = [mark for mark in drawing.marks if mark.label]
    marks = labelled if any(isinstance(mark, Points) for mark in labelled) else drawing.marks
    shown = dict.fromkeys(filter(None, (_mark(mark, drawing) for mark in marks)))
    texts = [mark.text for mark in drawing.marks if isinstance(mark, Text)][:MOST_TEXTS]
    sentences = [
        heading,
        shown and f"It shows {'; '.join(shown)}",
        (beyond := drawing.beyond) and f"Dots beyond the axes, pinned to the edge: {beyond:,}",
        texts and f"Labels: {', '.join(texts)}",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _mark(mark: Mark, drawing: Drawing) -> str:
    if isinstance(mark, Field) and mark.label:
        return f"{mark.label} as a field that peaks at {number(mark.values.max(), 2)}"
    if not isinstance(mark, Points) or not len(mark.xy) or not drawing.axes:
        return mark.label
    dots = f"{len(mark.xy):,} dot{'s' * (len(mark.xy) > 1)}" + (f" ({mark.label})" if mark.label else "")
    axes = [drawing.x] if drawing.one_dimensional else [drawing.x, drawing.y]
    centre = ", ".join(_reading(axis, mark.xy[:, k].mean()) for k, axis in enumerate(axes))
    spread = ", ".join(number(axis.scale * mark.xy[:, k].std(), 2) for k, axis in enumerate(axes))
    return f"{dots} centred on {centre} with standard deviation {spread}"


def _reading(axis: Axis, coordinate: float) -> str:
    # Rounding on the stage's scale keeps a mean of 1e-17 from being read out.
    return number(axis.offset + axis.scale * round(coordinate / axis.span, 4) * axis.span, 3)
