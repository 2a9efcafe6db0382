import io
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from itlviz.lessons import BUILT_IN, all_lessons, read_lesson, read_lessons
from itlviz.limits import MAX_LESSON_BYTES, MAX_LESSON_STEPS, InputError
from itlviz.scenes.link import pack_link
from itlviz.scenes.scene import Scene
from tests.lessons.example import EXAMPLE, changed, one_step


def read(text):
    return read_lesson(text.encode(), "heaps.md")


def word_document():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), EXAMPLE, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def test_the_manuals_example_is_read_part_by_part():
    lesson = read(EXAMPLE)
    (step,) = lesson.steps
    assert (lesson.title, step.title) == ("Heaps", "A longer reach")
    assert lesson.aim.startswith("Find out")
    assert step.introduction == r"These particles attract each other, within a few $\sigma$."
    assert step.question.startswith("How many heaps")
    assert [(answer.text[:5], answer.feedback[:5], answer.right) for answer in step.answers] == [
        ("Three", "The c", False),
        ("One", "Every", True),
    ]
    assert step.task.startswith("Set **Kernel size σ**")
    assert step.explanation == "The kernel size is the reach of the force."
    assert (step.plan.set_up.experiment, step.plan.set_up.settings["n"]) == ("particles", 90)
    assert step.plan.targets == {"sigma": (1.5, 1.7, 2)}


@pytest.mark.parametrize(
    "content",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        ("\ufeff" + EXAMPLE).encode("utf-16-be"),
        EXAMPLE.replace("\n", "\r\n").encode(),
        EXAMPLE.replace("\n", "\r").encode(),
        EXAMPLE.replace("\n", " \t\n").encode(),
        EXAMPLE.replace(" ", "\u00a0").encode(),
        EXAMPLE.rstrip().encode(),
        re.sub(r'"(.*?)"', r"“\1”", EXAMPLE).encode(),
        ("---\nterm: spring\n---\n\n" + EXAMPLE).encode(),
        changed("- [x]", "* [X]").encode(),
        changed("### Why", "### WHY?").encode(),
        changed('"/?', '"https://example.org/course/itl/?').encode(),
    ],
    ids=range(13),
)
def test_files_as_people_save_them_give_the_same_lesson(content):
    assert read_lesson(content, "heaps.md") == read(EXAMPLE)


def test_a_shared_link_brings_its_points_step_and_view():
    edits = [{"kind": "add", "step": 2, "points": [[1, 2]]}]
    scene = Scene.checked({"experiment": "information", "edits": edits, "step": 5, "view": {"selected": 3}})
    block = f'page = "https://example.org/information?theme=dark#{pack_link(scene)}"'
    assert read(one_step(block, "")).steps[0].plan.set_up == scene


def test_windows_1252_keeps_its_accents():
    text = changed("σ", "à la Rényi – “größer”")
    assert read_lesson(text.encode("cp1252"), "heaps.md") == read(text)


@given(st.text("σα≈−₂½éßñ中 \\{}^_$", min_size=1))
def test_utf8_is_never_taken_for_another_encoding(symbols):
    assert read(changed("Find out", f"A{symbols}B")).aim.startswith(f"A{symbols}B")


def test_a_formula_or_listing_does_not_start_a_step():
    text = "$$\nV\n=\n1\n$$\n\n```python\n## not a step\n```"
    assert read(one_step('page = "/"', text)).steps[0].introduction == text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("play = true", "play = yes please", "not valid TOML.*line 10"),
        ("play = true", "plya = true", "no key “plya”. Use page, "),
        ("play = true", "start = -1", "“start”"),
        ("play = true", "points = [[1, 2, 3]]", "“points”"),
        ("play = true", "points = [[nan, 2]]", "“points”"),
        ("play = true", f"add = [{'1,' * 50_001}]", "“add”.*at most 50000"),
        ("play = true", 'show = ["plots"]', "“show”.*'curves'"),
        ("play = true", "add = " + "[" * 5000, "not valid TOML"),
        ("play = true", 'controls = ["table"]', "no setting “table”"),
        ("play = true", 'set.data = ["ring", "moons"]', "Samples takes one value"),
        ("[1.5, 2]", "[1.5, 20]", "from 0.01 to 3"),
        ("[1.5, 2]", "[1,2, 2]", "a range such as"),
        ("n=90", "count=60", "no setting “count”. It has data, "),
        ("n=90", "n=lots", "whole number"),
        ('"/?', '"/nowhere?', "no page at “/nowhere”"),
        ("=0.3", "=0.3#points", "no stored scene"),
        ("=0.3", "=0.3#v1.abc", "cut short"),
        ("peaks = 1", "peaks", "“peaks” is not a claim"),
        ("peaks = 1", "peaks = 0,5", "point for decimals"),
        ("peaks = 1", "1 < 2", "not a claim"),
        ("```toml", "```", "one block between"),
        ("[x]", "[ ]", "two or more answers"),
        ("- [ ] Three", "- Three", "must start with"),
        ("  > Every", "> Every", "Indent"),
        ("### Why", "### Because", "“Because” is not a part"),
        ("### Why", "### Do", "once at most"),
        ("### Do\n", "#### Do\n", "Only answers"),
        ("set.sigma = [1.5, 2]\nplay = true", "", "needs an action"),
        ("set.sigma = [1.5, 2]\nplay = true", 'until = "V > 1"', "one way to get there"),
        (r"\sigma", r"\href{javascript:alert(1)}{x}", r"cannot use \\href"),
        ("Every particle", r"$\color{red}x$", r"cannot use \\color"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_names_the_file_the_step_and_the_cause(old, new, cause):
    with pytest.raises(InputError, match=rf"^heaps\.md, step 1 \(A longer reach\): .*{cause}"):
        read(changed(old, new))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "starts with its title"),
        (b"# Title\nNo steps.", "1 to 50 steps"),
        (b"# Title\n" + b"## Step\n" * (MAX_LESSON_STEPS + 1), "1 to 50 steps"),
        (EXAMPLE.encode() + b" " * MAX_LESSON_BYTES, "limit of 200 kB"),
        (word_document(), "not plain text"),
        (EXAMPLE.encode("utf-16-le"), "not plain text"),
    ],
    ids=range(6),
)
def test_what_is_no_lesson_is_refused(content, cause):
    with pytest.raises(InputError, match=rf"^heaps\.md: .*{cause}"):
        read_lesson(content, "heaps.md")


@given(st.integers(0, len(EXAMPLE)), st.integers(0, 30), st.text("#-[]x>`\"'=.,\n {}e1/?&:", max_size=8))
def test_any_slip_of_the_hand_gives_a_lesson_or_a_message(place, cut, typed):
    with suppress(InputError):
        assert read(EXAMPLE[:place] + typed + EXAMPLE[place + cut :]).steps


def test_a_folder_is_read_in_order_and_bad_files_spoil_nothing(tmp_path):
    for name in ("10-last.md", "2 Première Leçon.MD", "3-last.md", "README.md", ".hidden.md", "notes.txt"):
        (tmp_path / name).write_text(EXAMPLE, encoding="utf-8")
    (tmp_path / "1-broken.md").write_text("Nothing here")
    (tmp_path / "folder.md").mkdir()
    shelf = read_lessons(tmp_path)
    assert shelf.files == {"première-leçon": "2 Première Leçon.MD", "last": "3-last.md"}
    assert [problem.split(":")[0] for problem in shelf.problems] == ["1-broken.md", "10-last.md"]


def test_a_file_replaces_the_built_in_lesson_of_its_name(tmp_path):
    (tmp_path / "kernel-size.md").write_text(EXAMPLE, encoding="utf-8")
    lessons = all_lessons(tmp_path).lessons
    assert list(lessons) == list(read_lessons(BUILT_IN).lessons)
    assert lessons["kernel-size"].title == "Heaps"


def test_a_missing_folder_is_reported_without_its_path(tmp_path):
    shelf = all_lessons(tmp_path / "secret")
    assert len(shelf.lessons) == 8
    assert [("cannot be read" in problem, "secret" in problem) for problem in shelf.problems] == [
        (True, False)
    ]
