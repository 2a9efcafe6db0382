"""The lessons' pages: their index, and each step as a guided experiment."""

import hashlib
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote, urlencode

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from pydantic import ValidationError

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Strict
from itlviz.experiments.shared.run import Run
from itlviz.lessons import BUILT_IN, Lesson, Shelf, all_lessons, read_lessons
from itlviz.limits import InputError
from itlviz.scenes.link import pack_link
from itlviz.scenes.scene import Scene
from itlviz.web.backend import Backend, RunRequest
from itlviz.web.frames import reached
from itlviz.web.jobs import Pending
from itlviz.web.outputs.requests import for_player
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.lab import Guide, experiment_page
from itlviz.web.pages.lesson_card import Addresses, lesson_card, prose
from itlviz.web.pages.thumbnails import thumbnails

LESSONS_PATH = "/lessons"
# The gallery's picture for a page whose own name has none.
THUMBNAILS = {"networks": "classify"}


class Attempt(Strict):
    """Where a student has got to in a step. The `ticket` goes back to the page if that does the task."""

    lesson: str
    number: int
    ticket: str
    scene: Scene


class LessonPages:
    def __init__(self, app: Dash, backend: Backend) -> None:
        self._app, self._backend = app, backend
        app.callback(
            Output("lesson-ticket", "children"),
            Output("lesson-departure", "children"),
            Input("lesson-attempt", "data"),
            prevent_initial_call=True,
        )(self.judge)
        app.clientside_callback(
            ClientsideFunction("lessons", "showProgress"), Output("course", "role"), Input("course", "id")
        )

    def page(self, path: str) -> Component | None:
        """The page at `path`, which starts with `LESSONS_PATH`, if there is one."""
        shelf = all_lessons(self._backend.config.lessons_folder)
        if path == LESSONS_PATH:
            return self._index(shelf)
        name, _, number = unquote(path).removeprefix(f"{LESSONS_PATH}/").partition("/")
        if name not in shelf.lessons:
            return self._index(shelf, "There is no such lesson. These are the ones on offer.")
        numbers = {str(each): each for each in range(1, len(shelf.lessons[name].steps) + 1)} | {"": 1}
        if number not in numbers:
            return self._index(shelf, "That lesson has no such step. Choose it here to go on.")
        return self._step(shelf, name, numbers[number])

    def judge(self, report: Any) -> tuple[str, str]:
        """The ticket if the task is done, and how the student has left the set-up."""
        try:
            attempt = Attempt.model_validate_json(report)
            steps = all_lessons(self._backend.config.lessons_folder).lessons[attempt.lesson].steps
            plan = dict(enumerate(steps, 1))[attempt.number].plan
            scene = attempt.scene.model_copy(update={"experiment": plan.set_up.experiment})
            departure = plan.departure(scene)
        except (ValidationError, KeyError, InputError):
            raise PreventUpdate from None  # The lesson has changed.
        # The student may have cleared away the numbers that the task is about.
        with suppress(InputError, Pending):
            # The player has just shown this step, so it is cached. Anything else gets little time.
            reached(self._open_run(scene), scene.step)
            if plan.is_done(scene, self._open_run):
                return attempt.ticket, departure
        return "", departure

    def _open_run(self, scene: Scene) -> Run:
        request = RunRequest(experiment=scene.experiment, settings=scene.settings, edits=scene.edits)
        return self._backend.open_run(request)

    def _address(self, name: str = "", number: int = 1) -> str:
        return self._app.get_relative_path(f"{LESSONS_PATH}/{quote(name)}/{number}" if name else LESSONS_PATH)

    def _step(self, shelf: Shelf, name: str, number: int) -> Component:
        lesson, names = shelf.lessons[name], list(shelf.lessons)
        plan, following = lesson.steps[number - 1].plan, [*names, ""][names.index(name) + 1]
        set_up, experiment = plan.set_up, find_experiment(plan.set_up.experiment)
        query, fragment = (
            urlencode(experiment.settings_type.parse(set_up.settings).linked()),
            pack_link(set_up),
        )
        addresses = Addresses(
            course=self._address(),
            steps=[self._address(name, each + 1) for each in range(len(lesson.steps))],
            next_lesson=self._address(following) if following else "",
            full_page=f"{self._app.get_relative_path(experiment.path)}?{query}#{fragment or ''}",
        )
        # A run kept from before the lecturer's last edit must not come back.
        version = hashlib.sha256(set_up.model_dump_json().encode()).hexdigest()
        guide = Guide(
            key=f"lesson/{name}/{number}/{version[:12]}",
            card=lesson_card(lesson, number, addresses),
            controls=plan.controls,
            edits=set_up.edits,
            step=set_up.step,
            about={
                "lesson": name,
                "number": number,
                "setUp": for_player(set_up, self._backend),
                "acted": for_player(plan.acted(), self._backend),
                "plays": plan.play,
                "controls": plan.controls,
                "targets": list(plan.targets),
                "show": plan.show,
                "reveal": plan.reveal,
                "panel": plan.panel,
                "tools": plan.tools,
            },
        )
        return experiment_page(experiment, query, self._app.get_relative_path("/"), guide)

    def _index(self, shelf: Shelf, notice: str = "") -> Component:
        built_in = read_lessons(BUILT_IN).lessons
        tiles = [
            self._tile(name, lesson, place, name in built_in)
            for place, (name, lesson) in enumerate(shelf.lessons.items(), 1)
        ]
        problems = [html.H3("Left out"), html.Ul([html.Li(problem) for problem in shelf.problems])]

        return html.Main(
            [
                html.P(notice, className="course-notice", role="alert", hidden=not notice),
                html.Div(
                    [
                        html.H2("Learning, driven by information"),
                        html.P(
                            "Start with one dot on a line, and end by pulling two voices apart. At each step "
                            "you guess what will happen, try it on a live experiment, and see why. You need "
                            "only first-year calculus and probability."
                        ),
                        html.Button("Start the first lesson", id="go-on"),
                    ],
                    className="course-opening",
                ),
                html.Ol(tiles),
                html.Section(problems, className="course-notice", hidden=not shelf.problems),
                html.P(
                    ["Your progress stays in this browser. ", html.Button("Forget it", id="forget-progress")],
                    className="course-footing",
                    hidden=True,
                ),
            ],
            id="course",
            key=f"lessons/{notice}",
        )

    def _tile(self, name: str, lesson: Lesson, place: int, built_in: bool) -> Component:
        page = lesson.steps[0].plan.set_up.experiment
        picture = f"lessons/{name}" if built_in else THUMBNAILS.get(page, page)
        pips = [
            dcc.Link(str(number), href=self._address(name, number), title=step.title)
            for number, step in enumerate(lesson.steps, 1)
        ]
        return html.Li(
            [
                *thumbnails(self._app, picture),
                html.H3(dcc.Link(f"{place}. {lesson.title}", href=self._address(name))),
                prose(lesson.aim),
                html.Div(
                    [
                        html.Div(
                            pips, className="pips", role="group", **aria(label=f"Steps of {lesson.title}")
                        ),
                        html.Span(f"{lesson.minutes} min"),
                    ],
                    className="course-length",
                ),
            ],
            **data(lesson=name),
        )
