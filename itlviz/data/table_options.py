"""What a user can decide about how a table is read, and the questions that ask for such a decision."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from itlviz.limits import MAX_TABLE_ROWS, InputError

SETTING = "reading"
CHOICES = {
    "separator": ("comma", "semicolon", "tab", "bar", "spaces", "gaps", "none"),
    "decimal": ("point", "comma"),
    "kinds": ("number", "label", "date", "identifier"),
}
_MOST_ENTRIES = 5_000


@dataclass(frozen=True)
class Options:
    """Whatever is left at its default is suggested from the file. docs/tables.md describes each option."""

    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    quotes: bool | None = None
    header: int | None = None
    row_names: bool | None = None
    skip: str = ""
    keep: str = ""
    missing: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    kinds: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            values = json.loads(text or "{}")
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise InputError('The reading options must be a JSON object, such as {"header": 2}.', SETTING)
        return cls().changed(**values)

    @property
    def decided(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, "", (), {})}

    @property
    def text(self) -> str:
        """The value of a page's setting."""
        return json.dumps(self.decided, ensure_ascii=False, separators=(",", ":")) if self.decided else ""

    def changed(self, /, **values: Any) -> Self:
        """With these values, checked. None, "" and "auto" return an option to what is suggested."""
        return replace(self, **{name: _checked(name, value) for name, value in values.items()})

    def joined(self, /, **values: Any) -> Self:
        """As `changed`, but rows, codes and kinds are added to those already here."""
        more = {name: _checked(name, value) for name, value in values.items()}
        for name in more.keys() & {"skip", "keep"}:
            more[name] = f"{getattr(self, name)},{more[name]}"
        for name in more.keys() & {"missing", "real"}:
            more[name] = getattr(self, name) + more[name]
        return self.changed(**more | {"kinds": {**self.kinds, **more.get("kinds", {})}})

    def with_row(self, number: int, keep: bool) -> Self:
        wanted, other = ("keep", "skip") if keep else ("skip", "keep")
        spans = row_spans(getattr(self, other))
        rest = [
            part
            for low, high in spans
            for part in ((low, min(high, number - 1)), (max(low, number + 1), high))
        ]
        return replace(self, **{other: _span_text(rest)}).joined(**{wanted: number})  # type: ignore[arg-type]


def row_spans(text: str) -> list[tuple[int, int]]:
    """The first and last row of each part of a checked text such as "3,32-34"."""
    return [(int(first), int(last or first)) for first, last in re.findall("([0-9]+)-?([0-9]*)", text)]


def _span_text(spans: Iterable[tuple[int, int]]) -> str:
    merged: list[list[int]] = []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if merged and low <= merged[-1][1] + 1:
            merged[-1][1] = max(high, merged[-1][1])
        else:
            merged.append([low, high])
    return ",".join(str(low) if low == high else f"{low}-{high}" for low, high in merged)


def _checked(name: str, value: Any) -> Any:
    def require(condition: object, form: str) -> None:
        if not condition:
            raise InputError(f"The option {name} must be {form}.", SETTING)

    if name not in (defaults := vars(Options())):
        raise InputError(f"There is no option {name[:40]!r}. Choose from {', '.join(defaults)}.", SETTING)
    if value is None or (isinstance(value, str) and (not value or (value == "auto" and name != "sheet"))):
        return defaults[name]
    several = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if name in ("separator", "decimal"):
        value = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", ".": "point"}.get(
            str(value), value
        )
        require(value in CHOICES[name], f"auto, {', '.join(CHOICES[name][:-1])} or {CHOICES[name][-1]}")
    elif name in ("quotes", "row_names"):
        require(isinstance(value, bool), "true or false")
    elif name == "sheet":
        require(isinstance(value, str), "a sheet's name")
    elif name == "header":
        require(re.fullmatch("[0-9]{1,7}", str(value)), "the number of a row, or 0 for none")
        return int(value)
    elif name == "kinds":
        form = f"a mapping from names of columns to {', '.join(CHOICES[name])}"
        require(isinstance(value, Mapping) and all(kind in CHOICES[name] for kind in value.values()), form)
        return {str(column): kind for column, kind in value.items()}
    elif name in ("skip", "keep"):
        parts = re.sub(r"\s*[-–]\s*", "-", " ".join(map(str, several))).replace(",", " ").split()
        form = f"rows from 1 to {MAX_TABLE_ROWS:,}, such as 3,32-34"
        require(all(re.fullmatch("[0-9]{1,7}(-[0-9]{1,7})?", part) for part in parts), form)
        spans = row_spans(",".join(parts))
        require(all(1 <= low <= high <= MAX_TABLE_ROWS for low, high in spans), form)
        return _span_text(spans)
    else:
        require(not isinstance(value, Mapping), 'a list of codes, such as -200, or "T=-200" for one column')
        require(len(several) <= _MOST_ENTRIES, f"at most {_MOST_ENTRIES:,} codes")
        return tuple(dict.fromkeys(filter(None, (str(code).strip() for code in several))))
    return value


class Answer(NamedTuple):
    """`change` is the answer alone, and `options` are the user's with it."""

    label: str
    change: Mapping[str, Any]
    options: Options

    @property
    def arguments(self) -> str:
        return ", ".join(f"{name}={getattr(self.options, name)!r}" for name in self.change)

    @property
    def flags(self) -> str:
        flags = []
        for name, value in self.change.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                flags.append(f"--{'' if value else 'no-'}{flag}")
            elif name == "kinds":
                flags += [f"--kind={shlex.quote(f'{column}={kind}')}" for column, kind in value.items()]
            else:
                several = value if isinstance(value, list) else [value]
                flags += [f"--{flag}={shlex.quote(str(each))}" for each in several]
        return " ".join(flags)


class Question(InputError):
    """The file can be read in several ways that give different numbers. Each answer is one of them."""

    def __init__(self, cause: str, answers: Sequence[Answer], setting: str | None = SETTING) -> None:
        choices = "; ".join(f"{answer.arguments} ({answer.label})" for answer in answers)
        super().__init__(f"{cause} Give read_table one of these: {choices}.", setting)
        self.cause, self.answers = cause, tuple(answers)

    @classmethod
    def of(cls, cause: str, given: Options, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        """`changes` has the options that each answer sets, by its label."""
        return cls(cause, [Answer(label, each, given.joined(**each)) for label, each in changes.items()])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.answers, self.setting)

    def json(self) -> dict[str, Any]:
        answers = [{"label": answer.label, "value": answer.options.text} for answer in self.answers]
        return {"message": self.cause, "setting": self.setting, "answers": answers}
