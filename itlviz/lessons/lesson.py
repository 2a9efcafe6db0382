"""A lesson as read from its file. Titles are plain text, and all other text is Markdown."""

from dataclasses import dataclass

from itlviz.lessons.plan import Plan


@dataclass(frozen=True)
class Answer:
    text: str
    feedback: str
    right: bool


@dataclass(frozen=True)
class Step:
    """The student picks one of the `answers` to the `question`, does the `task`, and reads why."""

    title: str
    introduction: str
    question: str
    answers: tuple[Answer, ...]
    task: str
    explanation: str
    plan: Plan


@dataclass(frozen=True)
class Lesson:
    title: str
    aim: str
    steps: tuple[Step, ...]

    @property
    def minutes(self) -> int:
        """Reading at a pace that suits mathematics, and a minute of trying for each step."""
        texts = (f"{step.introduction} {step.question} {step.task} {step.explanation}" for step in self.steps)
        return len(self.steps) + round(sum(len(text.split()) for text in texts) / 100)
