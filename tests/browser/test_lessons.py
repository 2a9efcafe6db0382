import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from itlviz.lessons import BUILT_IN, read_lessons
from tests.browser.driver import running_server
from tests.lessons.example import changed

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def follow(lab, link, step):
    lab.page.get_by_role("link", name=link, exact=True).click()
    return arrived(lab, step)


def arrived(lab, step):
    return lab.wait(f"itlviz.spec.key.startsWith('lesson/{step}/')")


def predict(lab, answer):
    lab.page.locator("[data-answer]", has_text=answer).click()


def outcome(lab):
    return lab.page.locator(".lesson-outcome")


def assert_accessible(lab, selector):
    assert [each["id"] for each in Axe().run(lab.page, context=selector).response["violations"]] == []


def test_a_student_works_through_a_lesson_by_hand(lab):
    page = lab.page
    page.goto(lab.address + "/lessons")
    page.get_by_role("link", name="1. Parzen windows").click()
    arrived(lab, "parzen-windows/1")
    expect(page.locator(".lesson-task")).to_be_hidden()
    predict(lab, "Nothing")
    expect(page.locator(".lesson-task")).to_be_visible()
    expect(outcome(lab)).to_be_hidden()
    lab.click(2.2, 0)
    expect(page.locator(".lesson-feedback:visible")).to_contain_text("Not quite")
    assert_accessible(lab, ".lesson")

    lab.reload()
    assert len(lab.points()) == 2
    expect(outcome(lab)).to_be_visible()
    lab.press("Start again")
    assert len(lab.points()) == 1
    expect(outcome(lab)).to_be_hidden()

    # The action may come before the prediction, and the keyboard will do for both.
    follow(lab, "Next", "parzen-windows/2").type("sigma", "1.2")
    lab.expect("sigma", 1.2)
    page.locator("[data-answer]", has_text="half the gap").press("Enter")
    expect(page.locator(".lesson-feedback:visible")).to_contain_text("Yes")

    follow(lab, "Next", "parzen-windows/3")
    predict(lab, "spikes")
    lab.press("Show me")
    expect(outcome(lab)).to_be_visible()
    assert lab.read("frame.settings.sigma") <= 0.05

    page.go_back()
    assert arrived(lab, "parzen-windows/2").read("frame.settings.sigma") == 1.2
    page.get_by_role("link", name="Parzen windows", exact=True).click()
    expect(page.locator("#course .pips [data-finished]")).to_have_count(3)
    assert_accessible(lab, "#course")
    page.get_by_role("button", name="Go on").click()

    # Presenting goes on from step to step, with each one's controls.
    arrived(lab, "parzen-windows/4").press("Present")
    follow(lab, "Next", "parzen-windows/5")
    expect(page.locator(".presenting .lesson h2")).to_be_visible()
    expect(lab.control("sigma")).to_be_visible()
    expect(lab.control("n")).to_be_hidden()

    page.get_by_role("link", name="Parzen windows", exact=True).click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.locator("#course .pips [data-finished]")).to_have_count(0)


def test_a_stray_click_changes_nothing_and_a_changed_set_up_is_named(lab):
    placed = lab.open("/lessons/information-forces/1").points()
    expect(lab.page.locator("[data-tool]:visible")).to_have_count(0)
    assert lab.click(2, 2).stroke(placed[0], (-2, 2)).points() == placed
    lab.click(*placed[0])
    expect(lab.page.locator("#details")).to_contain_text("Particle i = 1")

    lab.open("/lessons/parzen-windows/1").click(0, 0).click(2, 0)
    expect(lab.page.locator("#lesson-departure")).to_contain_text("extra points were added")
    assert len(lab.press("Restore it").points()) == 1
    expect(lab.page.locator(".lesson-departure")).to_be_hidden()


@pytest.mark.parametrize(
    ("step", "parts"),
    [
        ("kernel-size/1", ['[data-control="data"]', ".formula-card"]),
        ("virtual-particles/5", ['[data-control="sigma"]', "#report .caption"]),
        ("error-entropy/3", ['[data-control="sigma"]', "#score"]),
    ],
)
def test_a_phone_has_the_control_the_stage_and_the_number_on_one_screen(new_lab, step, parts):
    lab = new_lab(viewport={"width": 390, "height": 664}, has_touch=True).open(f"/lessons/{step}")
    expect(lab.page.locator(parts[-1]).first).to_be_visible()
    # The cards grow as their formulas and charts arrive.
    expect(lab.page.locator("#formula .line:not(:has(mjx-container))")).to_have_count(0)
    expect(lab.page.locator("#formula mjx-container").first).to_be_attached()
    expect(lab.page.locator("#report section:not(:has(.main-svg))")).to_have_count(0)
    lab.page.locator("[data-answer]").first.click()
    floor = lab.page.locator(".transport").bounding_box()["y"]
    for selector in [*parts, ".panel"]:
        box = lab.page.locator(selector).first.bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= floor + 1, selector
        assert 0 <= box["x"] < box["x"] + box["width"] <= 390, selector


def test_share_on_a_lesson_gives_that_step(lab):
    lab.open("/lessons/parzen-windows/2?theme=dark").press("Share")
    link = f"{lab.address}/lessons/parzen-windows/2"
    expect(lab.page.locator("#share-link input")).to_have_value(f"{link}?theme=dark")
    expect(lab.page.locator("#share-code")).to_be_visible()
    lab.open(lab.page.locator("#share-presenting").get_attribute("href").removeprefix(lab.address))
    expect(lab.page.locator(".presenting .lesson h2")).to_have_text("When two become one")
    expect(lab.control("sigma")).to_be_visible()


def test_playing_is_noticed_and_the_full_page_has_the_set_up(lab):
    placed = lab.open("/lessons/information-forces/1").points()
    predict(lab, "Move apart")
    expect(lab.page.locator("#explanation")).to_be_hidden()
    lab.play_to_end()
    expect(outcome(lab)).to_be_visible()
    lab.page.get_by_role("link", name="Full page").click()
    lab.wait("!itlviz.guide && itlviz.log.run.edits.length")
    assert lab.points() == placed
    assert lab.read("frame.settings.sigma") == 0.5


def test_every_step_opens_with_its_formulas_and_the_stage_in_view(lab):
    page = lab.page
    lab.open("/lessons/parzen-windows")
    for name, lesson in read_lessons(BUILT_IN).lessons.items():
        for number, step in enumerate(lesson.steps, 1):
            arrived(lab, f"{name}/{number}")
            parts = [step.introduction, step.question, step.task, step.explanation]
            text = " ".join([*parts, *(f"{each.text} {each.feedback}" for each in step.answers)])
            expect(page.locator(".lesson mjx-container")).to_have_count(
                text.replace("$$", "$").count("$") // 2
            )
            faults = page.evaluate(
                """controls => {
                    const box = selector => document.querySelector(selector).getBoundingClientRect();
                    const inView = ({height, bottom}) => height > 0 && bottom <= innerHeight;
                    const named = controls.map(name => `[data-control=${name}]`);
                    return [
                        ...[".transport", ".lesson-next", ...named].filter(each => !inView(box(each))),
                        ...[".settings", ".readouts"].filter(side => box(side).width >= box("#stage").width),
                        ...[...document.querySelectorAll("[data-mjx-error]")].map(each => each.textContent),
                    ];
                }""",
                list(step.plan.controls),
            )
            assert faults == [], (name, number)
            page.locator(".lesson-next").click()
    expect(page.locator("#course")).to_be_visible()


def test_a_phone_has_the_question_above_the_stage_and_the_answer_below(new_lab):
    lab = new_lab(**PHONE).open("/lessons/parzen-windows/5")
    predict(lab, "empty middle")
    lab.press("Show me")
    lab.press("See why ↓")
    expect(outcome(lab)).to_be_in_viewport()
    expect(lab.page.locator(".lesson-jump")).to_be_hidden()
    order = (".lesson-task", '[data-control="sigma"]', "#stage", ".lesson-outcome", ".lesson-next")
    lab.page.evaluate("scrollTo(0, 0)")
    tops = [lab.page.locator(selector).bounding_box()["y"] for selector in order]
    assert tops == sorted(tops)
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.fixture
def lecturers_server(tmp_path, monkeypatch):
    monkeypatch.setenv("ITLVIZ_LESSONS_FOLDER", str(tmp_path))
    with running_server() as address:
        yield address


def test_a_lecturers_html_and_script_links_stay_inert(lecturers_server, new_lab, tmp_path):
    markup = '<b id="raw" onclick="alert(1)">bold</b> [press](javascript:alert(1)) $<i>x</i>$\n\n'
    text = changed("These particles", markup + "These particles").replace("A longer", "<u>A</u>")
    (tmp_path / "heaps.md").write_text(text, encoding="utf-16")
    (tmp_path / "broken.md").write_text("No title")
    lab = new_lab(lecturers_server).open("/lessons/heaps/1")
    card = lab.page.locator(".lesson")
    expect(card).to_contain_text('<b id="raw"')
    expect(card.locator("h2")).to_have_text("<u>A</u> reach")
    expect(card.locator('b, i, u, [href*="javascript"]')).to_have_count(0)
    lab.page.get_by_role("link", name="Finish").click()
    expect(lab.page.locator("#course")).to_contain_text("broken.md: A lesson starts with its title")
