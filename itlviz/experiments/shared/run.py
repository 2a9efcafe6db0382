"""A run: settings and a log of edits, which together determine every step."""

import hashlib
import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np

from itlviz.experiments.shared.edits import Add, Change, Edit, Erase
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Settings
from itlviz.experiments.shared.sheets import Sheet, curves_sheet, with_identifiers
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_EDITS, MAX_PAINTED_POINTS, MAX_STEPS, InputError

T = TypeVar("T")
CHECKPOINT_EVERY = 20


class Store(Protocol):
    """A shortcut only: a store may forget anything at any time."""

    def first(self, keys: Iterable[str]) -> Any:
        """The value of the first key that has one, or None."""

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T: ...


class NoStore:
    def first(self, keys: Iterable[str]) -> None:
        return None

    def remember(self, key: str, compute: Callable[[], T], *, checkpoint: bool = False) -> T:
        return compute()


@dataclass(frozen=True)
class Moment:
    """A run at one step, after its first `edits` edits. Each curve has a value, or NaN, for every step."""

    step: int
    edits: int
    settings: Settings
    state: Any
    curves: Mapping[str, FloatArray]


class _CutShort(Exception):
    """Keeps a leap that ended early from being stored as the step that it was meant to reach."""

    def __init__(self, moment: Moment) -> None:
        self.moment = moment


class Run:
    def __init__(
        self,
        experiment: Experiment[Any, Any],
        settings: Mapping[str, Any],
        edits: Sequence[Edit] = (),
        resources: Resources | None = None,
        store: Store | None = None,
    ) -> None:
        _check_log(edits)
        self.experiment = experiment
        self.seconds_computing = 0.0
        self._settings = experiment.settings_type.parse(settings).without_view()
        self._edits = list(edits)
        self._edit_steps = [edit.step for edit in edits]
        self._resources = resources or Resources()
        self._store = store or NoStore()
        # One digest for each prefix of the log, so that runs share the steps before they part.
        digest = hashlib.sha256(f"{experiment.name} {self._settings.model_dump_json()}".encode())
        self._digests = [digest.hexdigest()]
        for edit in edits:
            digest.update(edit.model_dump_json().encode())
            self._digests.append(digest.hexdigest())

    def key(self, step: int) -> str:
        """Names everything that determines the run at `step`."""
        return self._key(step, self._edits_through(step))

    def at(self, step: int, deadline: float = math.inf) -> Moment:
        """The moment at `step`, or an earlier one if `time.monotonic()` passes `deadline` on the way."""
        moment = self._after_edits(self._nearest(step))
        while moment.step < step:
            moment = self.after(moment)
            if time.monotonic() > deadline:
                break
        return moment

    def after(self, moment: Moment) -> Moment:
        return self.leap(moment, moment.step + 1)

    def leap(self, moment: Moment, step: int, deadline: float = math.inf) -> Moment:
        """The moment at a later `step`, or at an edit, a halt or the `deadline` on the way.

        The steps between are not stored, which would take a fifth of a small run's time.
        """
        step = min([step, *self._edit_steps[moment.edits : moment.edits + 1]])

        def advance() -> Moment:
            later = moment
            while True:
                state = self.experiment.step(later.state, later.settings)
                later = self._scored(replace(later, step=later.step + 1, state=state))
                if later.step == step:
                    return later
                if self.halt(later) or time.monotonic() > deadline:
                    raise _CutShort(later)

        try:
            return self._after_edits(self._remember(step, moment.edits, advance))
        except _CutShort as short:
            reached = short.moment
        if reached.step <= moment.step:  # It was another request's leap, from further back.
            return self.leap(moment, step, deadline)
        return self._remember(reached.step, reached.edits, lambda: reached)

    def to_end(self) -> Moment:
        """The moment at which the player would pause for the last time."""
        moment = self.at(max(self._edit_steps, default=0))
        while not self.halt(moment):
            moment = self.after(moment)
        return moment

    def halt(self, moment: Moment) -> str:
        if moment.step >= MAX_STEPS:
            return f"Stopped at the limit of {MAX_STEPS:,} steps."
        return self.experiment.halt(moment.state, moment.settings)

    def sheet(self, name: str, moment: Moment) -> Sheet:
        if name not in self.experiment.downloads:
            raise InputError(f"There is no sheet {name[:40]!r} to download here.")
        if name == "curves":
            return curves_sheet(moment.curves, moment.step)
        sheet, settings = self.experiment.sheet(name, moment.state, moment.settings), vars(moment.settings)
        if settings.get("data") == "table" and "row" in dict(sheet):
            return with_identifiers(sheet, self._resources.table(settings["table"], settings["reading"]))
        return sheet

    def file(self, name: str) -> bytes:
        return self.experiment.file(name, self._settings, self._resources)

    def _nearest(self, step: int) -> Moment:
        keys = (
            self._key(earlier, edits)
            for earlier in range(step, -1, -1)
            for edits in dict.fromkeys((self._edits_through(earlier), bisect_left(self._edit_steps, earlier)))
        )
        return self._store.first(keys) or self._remember(0, 0, self._start)

    def _start(self) -> Moment:
        state = self.experiment.start(self._settings, self._resources)
        return self._scored(Moment(0, 0, self._settings, state, {}))

    def _after_edits(self, moment: Moment) -> Moment:
        through = self._edits_through(moment.step)

        def apply() -> Moment:
            edits, settings = self._edits[moment.edits : through], moment.settings
            for edit in edits:
                if isinstance(edit, Change):
                    settings = settings.changed(edit.values, "live")
            state = self.experiment.edit(moment.state, settings, edits)
            return self._scored(replace(moment, edits=through, settings=settings, state=state))

        return moment if moment.edits == through else self._remember(moment.step, through, apply)

    def _scored(self, moment: Moment) -> Moment:
        scores = self.experiment.scores(moment.state, moment.settings)
        curves = {}
        for name in {**moment.curves, **scores}:
            past = moment.curves[name][: moment.step] if name in moment.curves else [np.nan] * moment.step
            curves[name] = np.append(past, scores.get(name, np.nan))
        return replace(moment, curves=curves)

    def _remember(self, step: int, edits: int, compute: Callable[[], Moment]) -> Moment:
        def timed() -> Moment:
            started = time.perf_counter()
            try:
                return compute()
            finally:
                self.seconds_computing += time.perf_counter() - started

        return self._store.remember(self._key(step, edits), timed, checkpoint=step % CHECKPOINT_EVERY == 0)

    def _key(self, step: int, edits: int) -> str:
        return f"{self._digests[edits]}/{step}"

    def _edits_through(self, step: int) -> int:
        return bisect_right(self._edit_steps, step)


def _check_log(edits: Sequence[Edit]) -> None:
    if len(edits) > MAX_EDITS:
        raise InputError(f"A run holds at most {MAX_EDITS:,} edits. Reset it to go on.")
    if sum(len(edit.points) for edit in edits if isinstance(edit, Add | Erase)) > MAX_PAINTED_POINTS:
        raise InputError(f"A run holds at most {MAX_PAINTED_POINTS:,} painted or erased points.")
    if any(first.step > second.step for first, second in pairwise(edits)):
        raise InputError("Edits must be in the order of their steps.")
