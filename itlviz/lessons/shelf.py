"""Finds the lessons in a folder. Files are read afresh each time, so that an edit shows at once."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from itlviz.lessons.lesson import Lesson
from itlviz.lessons.reader import read_lesson
from itlviz.limits import MAX_LESSON_BYTES, InputError

BUILT_IN = Path(__file__).parent / "builtin"
SUFFIXES = (".md", ".markdown")

_parsed = lru_cache(maxsize=256)(read_lesson)


@dataclass
class Shelf:
    """The lessons and their files' names, by their name in an address, and why other files were left out."""

    lessons: dict[str, Lesson] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def all_lessons(folder: Path | None) -> Shelf:
    """The built-in lessons, then the folder's. One with a built-in's name takes its place."""
    built_in, own = read_lessons(BUILT_IN), read_lessons(folder) if folder else Shelf()
    return Shelf(built_in.lessons | own.lessons, built_in.files | own.files, built_in.problems + own.problems)


def read_lessons(place: Path) -> Shelf:
    """From a folder or one file. Visitors see the problems, so they never say where the folder is."""
    shelf = Shelf()
    try:
        paths = [place] if place.is_file() else sorted(filter(_is_lesson, place.iterdir()), key=_order)
    except OSError as error:
        return Shelf(problems=[f"The lessons cannot be read: {error.strerror}."])
    for path in paths:
        name = re.sub(r"[\W_]+", "-", re.sub(r"^\d+[-_. ]+(?=\w)", "", path.stem).lower()).strip("-")
        try:
            if not name or name in shelf.files:
                raise InputError(f"{path.name}: Rename it. Its address, “{name}”, is empty or already taken.")
            with path.open("rb") as file:
                shelf.lessons[name] = _parsed(file.read(MAX_LESSON_BYTES + 1), path.name)
            shelf.files[name] = path.name
        except OSError as error:
            shelf.problems.append(f"{path.name}: It cannot be read: {error.strerror}.")
        except InputError as error:
            shelf.problems.append(str(error))
    return shelf


def _is_lesson(path: Path) -> bool:
    """Editors leave hidden copies and lock files beside what they open."""
    skipped = path.name.startswith((".", "~")) or path.stem.lower() == "readme"
    return path.suffix.lower() in SUFFIXES and not skipped and path.is_file()


def _order(path: Path) -> str:
    """Puts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.lower())
