"""The numbers that a claim can name. They come from the experiment, and never from the text on its page."""

import re
import unicodedata

from itlviz.experiments.shared.experiment import Quantities
from itlviz.experiments.shared.picture import Points
from itlviz.experiments.shared.run import Run
from itlviz.limits import InputError
from itlviz.scenes.scene import Scene


class Numbers:
    """Looks numbers up by name, ignoring case and punctuation. It computes no further than it must."""

    def __init__(self, scene: Scene, run: Run) -> None:
        self._unread = _all_numbers(scene, run)
        self._read: dict[str, tuple[str, float]] = {}

    def __call__(self, name: str) -> float:
        while _key(name) not in self._read:
            if (found := next(self._unread, None)) is None:
                names = "; ".join(known for known, _ in self._read.values())
                raise InputError(f"This page has no number “{name[:80]}”. It has: {names}.")
            self._read.setdefault(_key(found[0]), found)
        return float(self._read[_key(name)][1])


def _key(name: str) -> str:
    return re.sub(r"[\W_]|nats", "", unicodedata.normalize("NFKC", name).casefold()).replace("σ", "sigma")


def _all_numbers(scene: Scene, run: Run) -> Quantities:
    experiment, moment = run.experiment, run.at(scene.step)
    state, settings = moment.state, moment.settings
    yield from experiment.scores(state, settings).items()
    yield from experiment.results(state, settings).items()
    shown = scene.settings_at(scene.step)
    yield from experiment.quantities(state, shown)
    picture = experiment.draw(state, shown, scene.view)
    for drawing in picture.panels.values():
        for mark in drawing.marks:
            if isinstance(mark, Points) and mark.label:
                yield f"{mark.label} dots", len(mark.xy)
