import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from itlviz.cli import main
from itlviz.lessons import BUILT_IN, check_lesson, check_step, read_lesson, read_lessons
from itlviz.lessons.claims import read_claim
from tests.lessons.example import EXAMPLE, changed, one_step

SHELF = read_lessons(BUILT_IN)
STEPS = {
    f"{name}/{number}": step
    for name, lesson in SHELF.lessons.items()
    for number, step in enumerate(lesson.steps, 1)
}


def faults(block):
    return check_step(read_lesson(one_step(block).encode(), "test.md").steps[0])


def test_there_are_eight_whole_lessons():
    assert SHELF.problems == []
    assert [4 <= len(lesson.steps) <= 6 for lesson in SHELF.lessons.values()] == [True] * 8
    for step in STEPS.values():
        assert all([step.introduction, step.task, step.explanation, step.plan.claims])
        assert all(answer.feedback for answer in step.answers)
        assert sum(answer.right for answer in step.answers) == bool(step.answers)


@pytest.mark.parametrize("name", STEPS)
def test_what_a_step_claims_really_happens(name):
    assert check_step(STEPS[name]) == []


def test_a_false_claim_fails_with_its_numbers():
    step = STEPS["information-forces/4"]
    false = replace(step, plan=replace(step.plan, claims=(read_claim("peaks = 1"),)))
    assert check_step(false) == ["“peaks = 1” is false: it comes to 3 = 1."]


def test_a_claim_must_hold_over_the_whole_range():
    # Two Gaussians have one peak from a width of half their distance on.
    block = 'page = "/?data=empty&dimensions=1"\npoints = [-1, 1]\nclaims = "peaks = 1"\nset.sigma = '
    assert faults(block + "[1, 3]") == []
    assert faults(block + "[0.95, 3]") == ["With sigma at 0.95: “peaks = 1” is false: it comes to 2 = 1."]


def test_the_numbers_match_a_calculation_by_hand():
    own, pair = 1 / math.pi, math.exp(-1) / math.pi
    potential = (own + pair) / 2
    expected = {
        "V": potential,
        "H₂ (nats)": -math.log(potential),
        "potential of 2": potential,
        "force on 1": pair / potential,
        "spread": 0.5,
        "central density": math.exp(-0.5) / (2 * math.pi * 0.25),
        "SIGMA": 0.5,
        "particle dots": 2,
    }
    claims = [f"{0.999 * value} < {name} < {1.001 * value}" for name, value in expected.items()]
    assert (
        faults(f'page = "/?data=empty&sigma=0.5"\npoints = [[0, 0]]\nadd = [[1, 0]]\nclaims = {claims}') == []
    )


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ("set.sigma = [0.1, 1]", "already done"),
        ('set.sigma = 1\nuntil = "V > 100"', "“V > 100” is false"),
        ('set.sigma = 1\nclaims = "exit(1) = 1"', "no number “exit(1)”. It has: H₂ (nats); V; N;"),
    ],
)
def test_a_step_that_could_not_work_is_reported(block, fault):
    (found,) = faults(f'page = "/?n=20"\n{block}')
    assert fault in found


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ('page = "/informaton/"\nset.sigma = 1', "no page at “/informaton/”"),
        ('page = "https://example.org/itl/netwroks/"\nset.sigma = 1', "no page at"),
        ('page = "/gallery/information"\nset.sigma = 1', "no page at"),
        (
            'page = "/?data=empty"\npoints = [[0, 0]]\ndrag.2 = [1, 1]',
            "no particle 2 to drag: the stage has 1",
        ),
        ('page = "/?n=20"\nset.alpha = 1', "control “alpha” is hidden"),
        ('page = "/?n=20"\nset.sigma = 1\ncontrols = "x"', "control “x” is hidden"),
        ('page = "/gallery/log-variance"\nadd = [[0, 0]]', "no tool to add"),
        ('page = "/?n=20"\nset.sigma = 1\npanel = "main"', "no panel “main”. The stage has stage"),
        ('page = "/?n=20"\nset.sigma = 1\nshow = "score"', "no score"),
        ('page = "/gallery/log-variance"\nplay = true\nreveal = "charts"', "no charts"),
    ],
)
def test_a_step_that_refers_to_what_is_not_there_is_reported(block, fault):
    (found,) = faults(block)
    assert fault in found


def test_a_copied_address_and_a_control_that_the_action_uncovers_pass():
    assert (
        faults('page = "https://example.org/course/itl/?n=20"\nset.criterion = "renyi"\nset.alpha = 1') == []
    )


@pytest.mark.parametrize(("source", "count"), [("plot.png", 2), ("data:image/png;base64,AAAA", 0)])
def test_a_picture_that_would_not_show_is_reported(source, count):
    text = one_step('page = "/?n=5"', f"![a]({source})").replace("\n\n## ", f"\n\n![b]({source})\n\n## ")
    found = check_lesson(read_lesson(text.encode(), "test.md"), "test.md")
    assert ["“plot.png” would not show" in fault for fault in found] == [True] * count


def test_claims_read_exact_numbers_whatever_the_page_displays(monkeypatch):
    monkeypatch.setattr("itlviz.experiments.particles.lab.formulas", lambda *_: [])
    claims = [f"before V = {1 / math.pi!r}"]
    assert (
        faults(f'page = "/?data=empty&sigma=0.5"\npoints = [[0, 0]]\nset.sigma = 1\nclaims = {claims}') == []
    )


@given(*[st.floats(-1e6, 1e6)] * 4)
def test_claims_agree_with_arithmetic(low, factor, before, after):
    claim = read_claim(f"{low} < Some name, (1) <= {factor} * before Some name, (1)")
    fault = claim.fault({"Some name, (1)": before}.get, {"Some name, (1)": after}.get)
    assert (not fault) == (low < after <= factor * before)


@pytest.mark.parametrize("text", ["x < 1", "x > 1", "x ≈ 1", "x = x"])
def test_nothing_is_true_of_an_undefined_number(text):
    assert read_claim(text).fault(None, lambda name: math.nan)


def test_the_command_passes_the_manuals_example_and_fails_a_false_one(tmp_path, capsys):
    assert main(["lessons", str(tmp_path)]) == 1
    assert "no lessons" in capsys.readouterr().err
    (tmp_path / "heaps.md").write_text(EXAMPLE, encoding="utf-8")
    assert main(["lessons", str(tmp_path)]) == 0
    assert capsys.readouterr().out == "ok     Heaps (steps: 1, claims: 3)\n"
    (tmp_path / "heaps.md").write_text(changed("peaks = 1", "peaks = 2"), encoding="utf-8")
    assert main(["lessons", str(tmp_path / "heaps.md")]) == 1
    assert "heaps.md, step 1 (A longer reach): With sigma at 1.5: “peaks = 2”" in capsys.readouterr().err
