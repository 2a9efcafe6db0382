import json
from urllib.parse import quote

import pytest
from dash import Dash
from dash.exceptions import PreventUpdate

from itlviz.lessons import BUILT_IN, read_lessons
from itlviz.web.application import ASSETS
from itlviz.web.pages.lessons import LessonPages
from itlviz.web.pages.thumbnails import THEMES
from tests.api import components, text_of
from tests.lessons.example import EXAMPLE, changed, one_step


@pytest.fixture
def pages(api, tmp_path, monkeypatch):
    """Under a path prefix, with a lecturer's folder."""
    monkeypatch.setattr(
        api.backend, "config", api.backend.config.model_copy(update={"lessons_folder": tmp_path})
    )
    return LessonPages(Dash(__name__, url_base_pathname="/itl/"), api.backend)


def spec_of(page):
    return next(node.data for node in components(page) if getattr(node, "id", "") == "spec")


def values_of(page, attribute):
    return [getattr(node, attribute) for node in components(page) if hasattr(node, attribute)]


def judged(pages, lesson, number, **changes):
    set_up = spec_of(pages.page(f"/lessons/{lesson}/{number}"))["guide"]["setUp"]
    scene = {name: set_up[name] for name in ("experiment", "settings", "edits", "step")} | changes
    return pages.judge(json.dumps({"lesson": lesson, "number": number, "ticket": "7", "scene": scene}))


def is_done(pages, lesson, number, **changes):
    return judged(pages, lesson, number, **changes)[0] == "7"


def test_the_index_lists_every_lesson_with_a_picture(pages, tmp_path):
    (tmp_path / "own.md").write_text(one_step('page = "/networks"', ""))
    index = pages.page("/lessons")
    assert all(lesson.aim in text_of(index) for lesson in read_lessons(BUILT_IN).lessons.values())
    pictures = [source.split("?")[0].removeprefix("/itl/assets/") for source in values_of(index, "src")]
    assert [(ASSETS / picture).is_file() for picture in pictures] == [True] * 9 * len(THEMES)


@pytest.mark.parametrize("path", ["", "/parzen-windows", "/kernel-size/5", "/cocktail-party/5"])
def test_every_link_keeps_the_prefix(pages, path):
    links = values_of(pages.page(f"/lessons{path}"), "href")
    assert len(links) > 8
    assert all(link.startswith("/itl/") for link in links)


def test_a_lecturers_file_shows_and_changes_without_a_restart(pages, tmp_path):
    address, file = f"/lessons/{quote('leçon')}/1", tmp_path / "Leçon.md"
    file.write_text(EXAMPLE, encoding="utf-8")
    first = spec_of(pages.page(address))
    file.write_text(changed("n=90", "n=70"), encoding="utf-8")
    second = spec_of(pages.page(address))
    assert (first["settings"]["n"], second["settings"]["n"]) == (90, 70)
    assert first["key"] != second["key"]
    file.write_text(changed("n=90", "n=0"), encoding="utf-8")
    assert "Leçon.md, step 1 (A longer reach): Particles N must be" in text_of(pages.page(address))


@pytest.mark.parametrize(
    "rest", ["..%2Foutside", "../outside/1", "kernel-size/0", "kernel-size/6", "kernel-size/²"]
)
def test_an_unknown_address_leads_to_the_index(pages, tmp_path, rest):
    (tmp_path.parent / "outside.md").write_text(EXAMPLE, encoding="utf-8")
    assert "no such" in text_of(pages.page(f"/lessons/{rest}"))


def test_a_setting_is_done_anywhere_in_its_range(pages):
    def with_sigma(sigma):
        return is_done(
            pages, "parzen-windows", 3, edits=[{"kind": "change", "step": 0, "values": {"sigma": sigma}}]
        )

    assert [with_sigma(sigma) for sigma in (0.01, 0.037, 0.06, "ml")] == [True, True, False, False]


def test_leaving_the_set_up_is_named_and_the_action_then_earns_no_feedback(pages):
    def change(**values):
        return judged(pages, "parzen-windows", 3, edits=[{"kind": "change", "step": 0, "values": values}])

    assert change(sigma=0.02) == ("7", "")
    ticket, departure = change(sigma=0.02, window="cauchy")
    assert (ticket, "Window is different" in departure) == ("", True)
    added = {"kind": "add", "step": 0, "points": [[-2, 0], [2, 0], [0, 0]]}
    assert "extra points were added" in judged(pages, "parzen-windows", 1, edits=[added])[1]


@pytest.mark.parametrize("name", read_lessons(BUILT_IN).lessons)
def test_no_step_s_own_action_leaves_its_set_up(name):
    plans = [step.plan for step in read_lessons(BUILT_IN).lessons[name].steps]
    assert {plan.departure(scene) for plan in plans for scene in (plan.set_up, plan.acted())} == {""}


def test_playing_is_done_at_the_end_of_the_run(pages, api):
    api.frame("kernel-size", step=300)
    assert [is_done(pages, "kernel-size", 3, step=step) for step in (0, 20, 300)] == [False, False, True]


def test_a_puzzle_is_done_by_any_solution(pages):
    def with_fourth(*point):
        points = [[-1.5, -1.5], [1.5, -1.5], [-1.5, 1.5], point]
        return is_done(pages, "virtual-particles", 2, edits=[{"kind": "add", "step": 0, "points": points}])

    assert [with_fourth(1.4, 1.6), with_fourth(0, 0)] == [True, False]
    assert not is_done(pages, "virtual-particles", 2, edits=[])


@pytest.mark.parametrize(
    "report", [None, "{", '{"lesson": "x", "number": 1, "ticket": "", "scene": {"experiment": ""}}']
)
def test_a_bad_report_changes_nothing(pages, report):
    with pytest.raises(PreventUpdate):
        pages.judge(report)
