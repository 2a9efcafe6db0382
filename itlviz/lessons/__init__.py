"""Guided lessons: Markdown files whose steps set up an experiment, ask, explain, and can be checked."""

from itlviz.lessons.checker import check_lesson, check_step
from itlviz.lessons.lesson import Lesson, Step
from itlviz.lessons.reader import read_lesson
from itlviz.lessons.shelf import BUILT_IN, Shelf, all_lessons, read_lessons

__all__ = [
    "BUILT_IN",
    "Lesson",
    "Shelf",
    "Step",
    "all_lessons",
    "check_lesson",
    "check_step",
    "read_lesson",
    "read_lessons",
]
