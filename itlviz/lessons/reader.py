"""Reads a lesson's Markdown file. docs/teaching.md describes the format."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from itlviz.data.tables.text import as_text
from itlviz.lessons.block import read_plan
from itlviz.lessons.lesson import Answer, Lesson, Step
from itlviz.limits import MAX_LESSON_BYTES, MAX_LESSON_STEPS, InputError

PARTS = ("predict", "do", "why")
# Only the blocks matter here. A line of = in a formula must not underline a heading.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading"])
_BOX = re.compile(r"\[(\s*|\s*[xX]\s*)\]\s*(.+)", re.DOTALL)
# MathJax would fetch an extension for these, which the app does not ship. Some could make links or styles.
_UNAVAILABLE_TEX = re.compile(
    r"\\(boldsymbol|(text)?color|[bx]?cancel|bbox|href|require|style|class|cssId|unicode)(?![a-zA-Z])"
)


class Section(NamedTuple):
    title: str
    nodes: list[Node]


def read_lesson(content: bytes, file_name: str) -> Lesson:
    """Raises an `InputError` that names the file, the step and the cause."""
    place = file_name
    try:
        lines = _lines(content)
        preface, titled = _split(Node(_PARSER.parse("\n".join(lines))).children, "h1")
        if len(titled) != 1 or any(node.type == "heading" for node in preface):
            raise InputError("A lesson starts with its title, on the one line that begins with “# ”.")
        aim, sections = _split(titled[0].nodes, "h2")
        if not 1 <= len(sections) <= MAX_LESSON_STEPS:
            raise InputError(f"A lesson has 1 to {MAX_LESSON_STEPS} steps, each under a “## ” heading.")
        aim_text, steps = _text(aim, lines), []
        for number, section in enumerate(sections, 1):
            place = step_place(file_name, number, section.title)
            steps.append(_step(section, lines))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return Lesson(titled[0].title, aim_text, tuple(steps))


def step_place(file_name: str, number: int, title: str) -> str:
    return f"{file_name}, step {number} ({title[:60]})"


def _lines(content: bytes) -> list[str]:
    if len(content) > MAX_LESSON_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_LESSON_BYTES // 1000} kB.")
    try:
        text = as_text(content).decode("utf-8-sig")
    except (InputError, UnicodeError):
        raise InputError("It is not plain text. Save it as UTF-8.") from None
    return [line.replace("\u00a0", " ").rstrip() for line in text.splitlines()]


def _split(nodes: Sequence[Node], tag: str) -> tuple[list[Node], list[Section]]:
    """What comes before the first heading of this level, and the sections under such headings."""
    sections = [Section("", [])]
    for node in nodes:
        if node.type == "heading" and node.tag == tag:
            if not (title := node.children[0].content):
                raise InputError("A heading is empty.")
            sections.append(Section(title, []))
        else:
            sections[-1].nodes.append(node)
    return sections[0].nodes, sections[1:]


def _text(nodes: Sequence[Node], lines: list[str]) -> str:
    return _typesettable("\n\n".join("\n".join(lines[slice(*node.map)]) for node in nodes if node.map))


def _typesettable(text: str) -> str:
    if found := _UNAVAILABLE_TEX.search(text):
        raise InputError(f"Formulas here cannot use {found[0]}.")
    return text


def _step(section: Section, lines: list[str]) -> Step:
    blocks = [node for node in section.nodes if node.type == "fence" and node.info.strip().lower() == "toml"]
    if len(blocks) != 1:
        raise InputError("A step needs one block between ```toml and ```, which names its page.")
    # Blank lines in front make TOML's line numbers the file's.
    plan = read_plan("\n" * ((blocks[0].map or (0,))[0] + 1) + blocks[0].content)
    introduction, headed = _split([node for node in section.nodes if node is not blocks[0]], "h3")
    parts: dict[str, list[Node]] = {}
    for title, nodes in headed:
        if (name := title.lower().strip("*:? ")) not in PARTS or name in parts:
            raise InputError(
                f"“{title[:40]}” is not a part. A step has Predict, Do and Why, each once at most."
            )
        parts[name] = nodes
    question, answers = _prediction(parts["predict"]) if "predict" in parts else ([], ())
    task = _text(parts.get("do", []), lines)
    if plan.has_action and not task:
        raise InputError("Its block has an action, so it needs a “### Do” that asks for it.")
    if task and not plan.has_action:
        raise InputError("“### Do” needs an action in the block: set, add, drag or play.")
    return Step(
        title=section.title,
        introduction=_text(introduction, lines),
        question=_text(question, lines),
        answers=answers,
        task=task,
        explanation=_text(parts.get("why", []), lines),
        plan=plan,
    )


def _prediction(nodes: list[Node]) -> tuple[list[Node], tuple[Answer, ...]]:
    """The question is what comes before the list of answers."""
    first = next((index for index, node in enumerate(nodes) if node.type == "bullet_list"), len(nodes))
    if any(node.type != "bullet_list" for node in nodes[first:]):
        raise InputError("Only answers may follow the question. Indent each “>” of feedback by two spaces.")
    answers = tuple(_answer(item) for node in nodes[first:] for item in node.children)
    if len(answers) < 2 or not any(answer.right for answer in answers):
        raise InputError("A prediction needs two or more answers: “- [x] right” and “- [ ] wrong”.")
    return nodes[:first], answers


def _answer(item: Node) -> Answer:
    text, *feedback = [_typesettable(node.content) for node in item.walk() if node.type == "inline"] or [""]
    if not (found := _BOX.fullmatch(text)):
        raise InputError(f"The answer “{text[:40]}” must start with [x] if it is right, or [ ] if not.")
    return Answer(found[2], "\n\n".join(feedback), bool(found[1].strip()))
