"""What one cell can mean. The patterns suit both Python's `re` and polars."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import polars as pl

Shape = Literal["blank", "missing", "number", "date", "text"]

# "None", "-" and "Na" can be classes, so among labels only these exact spellings are missing.
MISSING_LABELS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N"]
MISSING = (
    r"(?i)^(|[-–—.?]{1,3}|\*+|n[./]?[ad]\.?|[-+]?nan|nat|null|none|nil|missing|<na>|\\n"
    r"|#(n/a|nv|name\?|[a-z/0]+!))$"
)
SYMBOL = "[$€£¥₹%°]"

_PADDING = " \t\r\n\0\x1a\xa0\u2009\u202f\u3000\u200b\ufeff"
_LOOKALIKES = dict(
    zip("０１２３４５６７８９．，＋－−–’\xa0\u2009\u202f", "0123456789.,+---'   ", strict=True)
)
_TO_ASCII = str.maketrans(_LOOKALIKES)
_GROUPING: dict[str, str] = {"point": "[,' ]", "comma": "[.' ]"}


def _number_pattern(mark: str) -> str:
    # "1." is a number, but "1," is the start of a list.
    fraction = r"\.[0-9]*" if mark == "point" else ",[0-9]+"
    grouped = rf"[1-9][0-9]{{0,2}}({_GROUPING[mark]}[0-9]{{3}})+"
    if mark == "point":
        grouped += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # the Indian style
    bare = rf"([0-9]+({fraction})?|{fraction.replace('*', '+')})([ed][-+]?[0-9]+)?"
    size = rf"(({grouped})({fraction})?|{bare}|inf|infinity|∞)"
    amount = rf"({SYMBOL} ?)?{size}( ?{SYMBOL})?"
    return rf"(?i)^([-+]?{amount}|{SYMBOL} ?-{size}|{amount}-|\({amount}\))$"


_NUMBER: dict[str, str] = {mark: _number_pattern(mark) for mark in _GROUPING}
_TIME = r"[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)? ?([ap]m|z|utc|[-+][0-9:]{2,5})?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = (
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|[12][0-9]{3}[-/][01][0-9]"
    rf"|([0-9]{{1,2}}[-. ]+)?{_MONTH}[- ]([0-9]{{1,2}},? )?[0-9]{{2,4}}"
)
DATE = rf"(?i)^(({_DAY})([t ]{_TIME})?|{_TIME})$"

_is_missing, _is_date = re.compile(MISSING).match, re.compile(DATE).match
_is_number = {mark: re.compile(pattern).match for mark, pattern in _NUMBER.items()}
_LONGEST_VALUE = 400


def tidy(cell: str | None) -> str:
    return unicodedata.normalize("NFC", (cell or "").strip(_PADDING))


def tidy_all(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.strip_chars(_PADDING)


def marks_of(cell: str) -> list[str]:
    """The decimal marks under which a tidy cell is a number."""
    if len(cell) > _LONGEST_VALUE:
        return []
    cell = cell if cell.isascii() else cell.translate(_TO_ASCII)
    return [mark for mark, matches in _is_number.items() if matches(cell)]


def shape_of(cell: str) -> Shape:
    if not cell:
        return "blank"
    if marks_of(cell):
        return "number"
    if _is_missing(cell):
        return "missing"
    return "date" if _is_date(cell) else "text"


def plain_numbers(cells: pl.Expr, mark: str, has_points: bool = True) -> pl.Expr:
    """The quick cast, which takes 12.5 or, if the mark is a comma, takes 12,5 and refuses 1.234."""
    if mark == "point":
        return cells.cast(pl.Float64, strict=False)
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(~cells.str.contains(".", literal=True)).then(numbers) if has_points else numbers


def parse_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """Tidy cells as floats, in every spelling that is understood; null for the others."""
    cell = pl.col("cell")
    digits = (
        cell.str.to_lowercase()
        .str.replace_all(rf"{_GROUPING[mark]}|{SYMBOL}|[()]|-$", "")
        .str.replace_many([",", "d", "∞"], [".", "e", "inf"])
    )
    sign = pl.when(cell.str.contains(r"[-)]$")).then(-1).otherwise(1)
    number = pl.when(cell.str.contains(_NUMBER[mark])).then(digits.cast(pl.Float64, strict=False) * sign)
    return cells.str.replace_many(_LOOKALIKES).to_frame("cell").select(number).to_series()


def quote(text: str) -> str:
    """A user's text as it appears in a message: short, and with nothing that a terminal would obey."""
    shown = "".join(character if character.isprintable() else " " for character in text[:40])
    return f"“{shown}{'…' if len(text) > 40 else ''}”"


def listed(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + more


def write_numbers(numbers: pl.Series) -> pl.Series:
    """Floats as the shortest text that reads back exactly."""
    return numbers.cast(pl.String).str.strip_suffix(".0")
