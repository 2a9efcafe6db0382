"""What an experiment provides. The run, the routes, the page and the player are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, Generic, TypeVar

from itlviz.experiments.shared.edits import Edit
from itlviz.experiments.shared.picture import Chart, Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.settings import Settings
from itlviz.experiments.shared.sheets import Sheet
from itlviz.limits import InputError

SettingsT = TypeVar("SettingsT", bound=Settings)
StateT = TypeVar("StateT")
Quantities = Iterator[tuple[str, float]]


def numbered(name: str, values: Iterable[float]) -> Quantities:
    return ((f"{name} {place}", value) for place, value in enumerate(values, 1))


class Experiment(ABC, Generic[SettingsT, StateT]):
    """States are immutable, and each method is a pure function of its arguments: replay rests on that."""

    name: ClassVar[str]
    path: ClassVar[str]
    title: ClassVar[str]
    # Pages come in this order, and exhibits after them by name.
    order: ClassVar[int] = 100
    invitation: ClassVar[str]
    # The sheets on offer. The run itself provides "curves", and `sheet` the others.
    downloads: ClassVar[tuple[str, ...]] = ("curves",)
    # The PNG files on offer, which `image` makes: each one's name and what it shows.
    images: ClassVar[Mapping[str, str]] = {}
    settings_type: type[SettingsT]

    @abstractmethod
    def start(self, settings: SettingsT, resources: Resources) -> StateT: ...

    @abstractmethod
    def step(self, state: StateT, settings: SettingsT) -> StateT: ...

    @abstractmethod
    def edit(self, state: StateT, settings: SettingsT, edits: list[Edit]) -> StateT:
        """The state after the edits of one step. `settings` already holds their changes."""

    @abstractmethod
    def halt(self, state: StateT, settings: SettingsT) -> str:
        """Why the player should pause here, or nothing."""

    @abstractmethod
    def scores(self, state: StateT, settings: SettingsT) -> Mapping[str, float]:
        """The values to chart against the step, by the name of their curve."""

    @abstractmethod
    def draw(self, state: StateT, settings: SettingsT, view: View) -> Picture: ...

    def results(self, state: StateT, settings: SettingsT) -> Mapping[str, float]:
        """What `itlviz run` prints."""
        return self.scores(state, settings)

    def quantities(self, state: StateT, settings: SettingsT) -> Quantities:
        """What a lesson's claims can name besides the scores and results. The costly ones come last."""
        return iter(())

    def report(self, state: StateT, settings: SettingsT) -> dict[str, Chart]:
        """Charts, by title, that cost too much to make for every step."""
        return {}

    def sheet(self, name: str, state: StateT, settings: SettingsT) -> Sheet:
        """One of the `downloads`."""
        return []

    def image(self, name: str, state: StateT, settings: SettingsT, resources: Resources) -> bytes:
        """One of the `images`."""
        raise InputError("This page has no images to download.")

    def file(self, name: str, settings: SettingsT, resources: Resources) -> bytes:
        """A sound or another file that a picture names. It depends on the first settings alone."""
        raise InputError("This page has no files.")
