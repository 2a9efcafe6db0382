"""Claims about a run's numbers, such as `V ≈ 2 * before V`. They are parsed, never executed."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from itlviz.limits import InputError

# The value of a named number.
Lookup = Callable[[str], float]

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ROUGHLY = partial(math.isclose, rel_tol=0.05)
_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "≤": operator.le,
    "≥": operator.ge,
    "=": math.isclose,
    "≈": _ROUGHLY,
    "~": _ROUGHLY,
}
_TERM = re.compile(rf"(?:({NUMBER}) ?[*×] ?)?(before )?([^\W\d][^*×]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Term:
    """A plain number has no name."""

    factor: float
    name: str = ""
    before: bool = False

    def value(self, before: Lookup, after: Lookup) -> float:
        return self.factor * (before if self.before else after)(self.name) if self.name else self.factor


@dataclass(frozen=True)
class Claim:
    text: str
    terms: tuple[Term, ...]
    relations: tuple[str, ...]

    def fault(self, before: Lookup, after: Lookup) -> str:
        """Nothing if the claim holds, and otherwise the claim with its numbers."""
        values = [term.value(before, after) for term in self.terms]
        pairs = zip(self.relations, pairwise(values), strict=True)
        if all(_RELATIONS[relation](*pair) for relation, pair in pairs):
            return ""
        rest = (
            f" {relation} {value:.4g}" for relation, value in zip(self.relations, values[1:], strict=True)
        )
        return f"“{self.text}” is false: it comes to {values[0]:.4g}{''.join(rest)}."


def read_claim(text: str) -> Claim:
    text = " ".join(text.split())
    parts = re.split(r" ?(<=|>=|[<>≤≥=≈~]) ?", text)
    terms = tuple(term for part in parts[::2] if (term := _term(part)))
    if len(terms) < 2 or len(terms) < len(parts[::2]) or not any(term.name for term in terms):
        raise InputError(
            f"“{text[:80]}” is not a claim. Compare a named number by <, >, = or ≈, with a point for "
            "decimals, as in “V > 0.3” or “V ≈ 2 * before V”."
        )
    return Claim(text, terms, tuple(parts[1::2]))


def _term(text: str) -> Term | None:
    if re.fullmatch(NUMBER, text):
        return Term(float(text))
    found = _TERM.fullmatch(text)
    return Term(float(found[1] or 1), found[3], bool(found[2])) if found else None
