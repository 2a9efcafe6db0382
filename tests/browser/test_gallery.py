import hashlib

from playwright.sync_api import expect

from itlviz.experiments import all_experiments
from itlviz.experiments.shared.exhibit import Exhibit

# The stage follows a change of its size at the next refresh of the screen.
PIXELS = """async canvases => {
    for (let refresh = 0; refresh < 3; refresh++) await new Promise(requestAnimationFrame);
    return canvases.map(canvas => canvas.toDataURL()).join();
}"""


def picture(lab):
    return hashlib.sha256(lab.page.locator("#stage canvas").evaluate_all(PIXELS).encode()).hexdigest()


def test_every_exhibit_opens_from_the_map_plays_and_resets(lab):
    lab.page.goto(f"{lab.address}/gallery")
    for exhibit in (each for each in all_experiments().values() if isinstance(each, Exhibit)):
        lab.page.locator(f'.gallery a[href="{exhibit.path}"]').click()
        lab.wait(f"itlviz.spec.experiment === '{exhibit.name}'")
        expect(lab.page.locator("#formula mjx-container").first).to_be_visible()
        expect(lab.page.locator("#formula [data-mjx-error]")).to_have_count(0)
        before = picture(lab)
        assert picture(lab.press("Play").wait("itlviz.frame.step > 15")) != before, exhibit.name
        assert picture(lab.press("Reset").wait("itlviz.frame.step === 0")) == before, exhibit.name
        expect(lab.page.locator("#score td").last).to_be_visible()
        expect(lab.page.locator(".settings #explanation")).to_be_visible()
        assert lab.page.evaluate("document.documentElement.scrollHeight") == 768
        lab.page.get_by_role("link", name="Gallery").click()
    lab.page.wait_for_function(
        "() => document.images.length && [...document.images].every(image => image.naturalWidth)"
    )
