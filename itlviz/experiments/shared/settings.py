"""The settings model. One annotated field gives a setting's control, check, link parameter and cache key."""

import re
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import CoreSchema, core_schema

from itlviz.data.table_options import Options
from itlviz.learning.mappers import ACTIVATIONS, Layer
from itlviz.limits import MAX_HIDDEN_LAYERS, MAX_LAYER_UNITS, MAX_NAME_LENGTH, MAX_NETWORK_INPUTS, InputError

Value = bool | int | float | str


@dataclass(frozen=True, eq=False)
class Control:
    """How a setting is shown and checked.

    effect: a "live" change joins the run as an edit, "restart" begins a new run that keeps the painted
        points, and "view" changes only the picture.
    first, last: the control goes above or below the others of its section.
    replaces: the layer of points that a restart brings anew, painted ones included.
    refills: a restart brings samples back to a stage that was cleared.
    resets: the settings that a change of this one, which must restart, returns to what is suggested.
    when: the control shows only while each of these settings has one of the given values.
    """

    label: str
    help: str
    _: KW_ONLY
    section: str = "Data"
    effect: Literal["live", "restart", "view"] = "live"
    first: bool = False
    last: bool = False
    replaces: int | None = None
    refills: bool = False
    resets: tuple[str, ...] = ()
    when: Mapping[str, Collection[Value]] = field(default_factory=dict)

    def parse(self, value: Any) -> Value:
        """The typed value of what a control, link or file gave. Raises ValueError with the remedy."""
        if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH:
            raise ValueError(f"{self.label} must be text of at most {MAX_NAME_LENGTH:,} characters.")
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)


@dataclass(frozen=True, eq=False)
class Choice(Control):
    options: Mapping[Any, str]
    buttons: bool = False

    def parse(self, value: Any) -> Value:
        for option in self.options:
            if str(option) == str(value):
                return option
        raise ValueError(f"{self.label} must be one of {', '.join(map(str, self.options))}.")


@dataclass(frozen=True, eq=False)
class Toggle(Control):
    def parse(self, value: Any) -> bool:
        word = str(value).lower()
        if word not in ("true", "1", "on", "false", "0", "off"):
            raise ValueError(f"{self.label} must be true or false.")
        return word in ("true", "1", "on")


@dataclass(frozen=True, eq=False)
class Number(Control):
    """A number from `low` to `high`, whole if they are, or one of the `automatic` rules that choose it."""

    low: float
    high: float
    slider: Literal["linear", "log"] | None = "linear"
    automatic: Mapping[str, str] = field(default_factory=dict)

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def parse(self, value: Any) -> Value:
        text = str(value).strip()
        if text in self.automatic:
            return text
        # As people type them: 20,000 or 20 000 for a count, and 0,25 for a fraction.
        if self.whole and re.fullmatch(r"[1-9]\d{0,2}([,.\s']\d{3})+", text):
            text = re.sub(r"\D", "", text)
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = float("nan")
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind, form = ("whole number", ",") if self.whole else ("number", "g")
            raise ValueError(f"{self.label} must be a {kind} from {self.low:{form}} to {self.high:{form}}.")
        return int(number) if self.whole else number


@dataclass(frozen=True, eq=False)
class Upload(Control):
    """The id of an uploaded table, which stays out of links. An upload also sets `source` to "table"."""

    source: str


@dataclass(frozen=True, eq=False)
class Files(Upload):
    """The ids of up to `most` uploaded files of any kind, with spaces between.

    An upload sets `source`, if there is one, to `chooses`. Without one, new files join the earlier ones.
    """

    chooses: str = ""
    most: int = 1
    microphone: bool = False

    def parse(self, value: Any) -> Value:
        if len(str(value).split()) > self.most:
            raise ValueError(f"That is more than the limit of {self.most} files.")
        return Upload.parse(self, value)


@dataclass(frozen=True, eq=False)
class Column(Control):
    """The name of a column of the table in setting `table`. Empty leaves the choice to the experiment."""

    table: str


@dataclass(frozen=True, eq=False)
class Columns(Column):
    """The names of several columns, one to a line."""

    def parse(self, value: Any) -> Value:
        names = value.split("\n") if isinstance(value, str) else [value]
        if len(names) > MAX_NETWORK_INPUTS:
            raise ValueError(f"{self.label} can be at most {MAX_NETWORK_INPUTS} columns.")
        return "\n".join(str(Column.parse(self, name)) for name in names)


@dataclass(frozen=True, eq=False)
class Reading(Control):
    """What the user has decided about how the table in setting `table` is read, as `Options.text`."""

    table: str

    def parse(self, value: Any) -> Value:
        return Options.parse(str(value)).text


@dataclass(frozen=True, eq=False)
class Layers(Control):
    """A network's hidden layers, as in "8tanh-4relu". A bare width means tanh."""

    most_layers: int = MAX_HIDDEN_LAYERS
    most_units: int = MAX_LAYER_UNITS
    activations: tuple[str, ...] = tuple(ACTIVATIONS)

    @staticmethod
    def read(text: str) -> tuple[Layer, ...]:
        found = [re.fullmatch(r"\s*([0-9]{1,6})\s*([a-z]*)\s*", part) for part in re.split("[-,]", text)]
        return tuple(Layer(int(part[1]), part[2] or "tanh") for part in found if part) if all(found) else ()

    def parse(self, value: Any) -> Value:
        layers = self.read(str(value)[:MAX_NAME_LENGTH].lower())
        if not 1 <= len(layers) <= self.most_layers or not all(
            1 <= width <= self.most_units and activation in self.activations for width, activation in layers
        ):
            raise ValueError(
                f"{self.label} must be 1 to {self.most_layers} layers of 1 to {self.most_units} units, "
                f"such as 8tanh-4relu. The activations are {', '.join(self.activations)}."
            )
        return "-".join(f"{width}{activation}" for width, activation in layers)


class Settings(BaseModel):
    """Subclasses declare each setting as `name: Annotated[type, Control] = default`."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    sections: ClassVar[tuple[str, ...]] = ("Data", "Criterion", "Show")

    @classmethod
    @cache
    def controls(cls) -> dict[str, Control]:
        return {name: about.metadata[0] for name, about in cls.model_fields.items()}

    @classmethod
    def suggested(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        """Defaults that depend on other settings. Those `given` are not yet checked."""
        return {}

    def offered(self) -> dict[str, Collection[Value]]:
        """The options that apply now, for each choice whose options depend on other settings."""
        return {}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            settings = cls.model_validate({**cls.suggested(values), **values})
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden":
                raise InputError(f"There is no setting {str(first['loc'][0])[:40]!r}.") from None
            raise InputError(str(first["ctx"]["error"]), str(first["loc"][0])) from None
        for name, options in settings.offered().items():
            if getattr(settings, name) not in options:
                label, listed = cls.controls()[name].label, ", ".join(map(str, options))
                raise InputError(f"With these settings, {label} must be one of {listed}.", name)
        return settings

    @classmethod
    def from_query(cls, query: str) -> tuple[Self, dict[str, str]]:
        """The settings in a link, and a message for each that was bad and left at its default."""
        values, problems = {}, {}
        for name, text in parse_qsl(query.removeprefix("?")):
            control = cls.controls().get(name)
            if control is None or isinstance(control, Upload):
                continue
            try:
                values[name] = control.parse(text)
            except ValueError as error:
                problems[name] = f"{error} The link's value was not used."
        while True:
            try:
                return cls.parse(values), problems
            except InputError as error:
                name = str(error.setting)
                problems[name] = f"{error} The link's value was not used."
                del values[name]

    def linked(self) -> dict[str, Value]:
        """The few values from which `parse` gives these settings back, without uploads or their columns."""
        values: dict[str, Value] = {}
        implied = self.parse({})
        for name, control in self.controls().items():
            if getattr(self, name) != getattr(implied, name) and not isinstance(
                control, Upload | Column | Reading
            ):
                values[name] = getattr(self, name)
                implied = self.parse(values) if control.resets else implied
        return values

    def changed(self, values: Mapping[str, Any], effect: str) -> Self:
        """These settings with `values`, all of which must have the given effect."""
        changed = self.parse({**self.__dict__, **values})
        for name in values:
            if self.controls()[name].effect != effect:
                raise InputError(f"{self.controls()[name].label} is not a {effect} setting.", name)
        return changed

    def without_view(self) -> Self:
        """These settings with the picture's at their defaults, so that layers do not split the cache."""
        return self.parse({name: value for name, value in self if self.controls()[name].effect != "view"})
