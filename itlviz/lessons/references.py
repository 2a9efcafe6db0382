"""Checks that what a step refers to is there: its page, controls, particles, tools, readouts and pictures."""

from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from itlviz.experiments import all_experiments, find_experiment
from itlviz.experiments.shared.edits import Drag
from itlviz.experiments.shared.picture import Picture, Points
from itlviz.lessons.lesson import Step
from itlviz.lessons.plan import OpenRun, Plan
from itlviz.scenes.scene import Scene, applies

_PARSER = MarkdownIt("commonmark", {"html": False})


def missing_pictures(*texts: str) -> Iterator[str]:
    """Pages load nothing from other hosts, and the lessons' folder is not served."""
    for block in _PARSER.parse("\n\n".join(texts)):
        for image in (token for token in block.children or () if token.type == "image"):
            source = unquote(str(image.attrs["src"]))
            if not source.startswith("data:image/"):
                yield f"The picture “{source[:80]}” would not show. Put it in the text as a data: address."


def missing_references(step: Step, open_run: OpenRun) -> Iterator[str]:
    plan, answers = step.plan, (text for each in step.answers for text in (each.text, each.feedback))
    yield from missing_pictures(step.introduction, step.question, *answers, step.task, step.explanation)
    yield from _mistyped_page(plan)
    scenes = plan.set_up, plan.acted()
    pictures = [_picture(scene, open_run) for scene in scenes]
    for name in plan.controls:
        if not any(_shows(name, *each) for each in zip(scenes, pictures, strict=True)):
            yield f"The control “{name}” is hidden with these settings."
    yield from (
        f"This page has no tool to {tool} points." for tool in plan.tools if tool not in pictures[0].tools
    )
    count = _particle_count(pictures[1])
    for edit in plan.edits:
        if isinstance(edit, Drag) and edit.index >= count:
            yield f"There is no particle {edit.index + 1} to drag: the stage has {count}."
    if plan.panel and plan.panel not in pictures[0].panels:
        yield f"There is no panel “{plan.panel[:40]}”. The stage has {', '.join(pictures[0].panels)}."
    readouts = {*plan.show, *plan.reveal}
    if "score" in readouts and not any(picture.score for picture in pictures):
        yield "This page has no score to show."
    if "charts" in readouts and not any(_has_charts(scene, open_run) for scene in scenes):
        yield "This page has no charts to show. Those against the step are its “curves”."


def _mistyped_page(plan: Plan) -> Iterator[str]:
    """What comes before a page's path is read as a server's prefix, which only a copied address can have."""
    parts, path = urlsplit(plan.page), find_experiment(plan.set_up.experiment).path
    prefix = ("/" + parts.path.strip("/")).removesuffix(path).strip("/")
    if not prefix or parts.fragment:
        return
    names = {word for each in all_experiments().values() for word in (each.name, *each.path.split("/"))}
    if not parts.netloc or any(get_close_matches(word, names, cutoff=0.8) for word in prefix.split("/")):
        yield f"There is no page at “{parts.path[:80]}”, so the step would open “{path}”."


def _picture(scene: Scene, open_run: OpenRun) -> Picture:
    run = open_run(scene)
    return run.experiment.draw(run.at(scene.step).state, scene.settings_at(scene.step), scene.view)


def _shows(name: str, scene: Scene, picture: Picture) -> bool:
    settings = scene.settings_at(scene.step)
    return applies(settings.controls()[name], vars(settings)) and name not in picture.unused


def _particle_count(picture: Picture) -> int:
    marks = (mark for drawing in picture.panels.values() for mark in drawing.marks)
    return max((len(mark.xy) for mark in marks if isinstance(mark, Points) and mark.layer == 0), default=0)


def _has_charts(scene: Scene, open_run: OpenRun) -> bool:
    run = open_run(scene)
    moment = run.at(scene.step)
    return bool(run.experiment.report(moment.state, moment.settings))
