"""A step's card. All its parts are in the page from the start, and `guide.js` uncovers them in turn."""

from typing import NamedTuple

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.lessons import Lesson, Step
from itlviz.web.pages.controls import aria, data


class Addresses(NamedTuple):
    course: str
    steps: list[str]
    next_lesson: str
    full_page: str


def prose(text: str) -> Component:
    """Raw HTML stays text, and links keep only harmless schemes."""
    return dcc.Markdown(text, mathjax="$" in text, dedent=False, className="prose")


def lesson_card(lesson: Lesson, number: int, addresses: Addresses) -> Component:
    step = lesson.steps[number - 1]
    pips = [
        dcc.Link(str(place), href=address, title=each.title, className="here" * (place == number))
        for place, (each, address) in enumerate(zip(lesson.steps, addresses.steps, strict=True), 1)
    ]
    heading = [
        dcc.Link(lesson.title, href=addresses.course, title="All lessons"),
        html.Div(pips, className="pips", role="group", **aria(label=f"Step {number} of {len(pips)}")),
    ]
    return html.Div(
        [
            html.Div(heading, className="lesson-heading"),
            html.Div([_asking(step), _outcome(step)], className="lesson-text", tabIndex=0),
            html.Div(
                [
                    html.Span(id="lesson-departure", role="status"),
                    html.Button("Restore it", title="Back to this step's set-up", **data(guide="restore")),
                ],
                className="lesson-departure",
            ),
            html.Button("See why ↓", className="lesson-jump", **data(guide="jump")),
            _footing(number, addresses),
            dcc.Store(id="lesson-attempt"),
            html.Span(id="lesson-ticket", hidden=True),
        ],
        className="lesson" if step.plan.show or step.plan.reveal else "lesson without-readouts",
    )


def _asking(step: Step) -> Component:
    parts: list[Component] = [html.H2(step.title, tabIndex=-1), prose(step.introduction)]
    if step.answers:
        answers = [
            html.Button(
                [prose(answer.text), html.Span("Right answer", className="lesson-mark")],
                **data(answer=str(index), right=str(answer.right).lower()),
            )
            for index, answer in enumerate(step.answers)
        ]
        choices = html.Div(answers, className="lesson-answers", role="group", **aria(label="Your prediction"))
        parts += [html.H3("Predict"), prose(step.question), choices]
    if step.task:
        show = html.Button("Show me", title="Do it for me, from the step's set-up", **data(guide="show"))
        parts.append(
            html.Div([html.H3("Try it"), show, prose(step.task)], className="lesson-task", hidden=True)
        )
    return html.Div(parts, className="lesson-asking", **aria(live="polite"))


def _outcome(step: Step) -> Component:
    feedback = [
        html.Div(
            [html.H3("Yes" if answer.right else "Not quite"), prose(answer.feedback)],
            className="lesson-feedback",
            hidden=True,
            **data(right=str(answer.right).lower()),
        )
        for answer in step.answers
    ]
    why = [html.H3("Why"), prose(step.explanation)] if step.explanation else []
    return html.Div(
        html.Div([*feedback, *why], className="lesson-outcome", hidden=True), **aria(live="polite")
    )


def _footing(number: int, addresses: Addresses) -> Component:
    onward = ("Next lesson", addresses.next_lesson) if addresses.next_lesson else ("Finish", addresses.course)
    label, following = ("Next", addresses.steps[number]) if number < len(addresses.steps) else onward
    return html.Div(
        [
            dcc.Link("Previous", href=[addresses.course, *addresses.steps][number - 1]),
            html.Button(
                "Start again", title="Back to this step's set-up and question", **data(guide="again")
            ),
            dcc.Link(
                "Full page",
                href=addresses.full_page,
                title="Open this set-up with every control",
                className="lesson-full-page",
            ),
            dcc.Link(label, href=following, className="lesson-next"),
        ],
        className="lesson-footing",
    )
