from playwright.sync_api import expect

from itlviz.experiments import all_experiments
from itlviz.experiments.shared.exhibit import Exhibit


def test_every_exhibit_opens_from_the_map_and_plays(lab):
    lab.page.goto(f"{lab.address}/gallery")
    for exhibit in (each for each in all_experiments().values() if isinstance(each, Exhibit)):
        lab.page.locator(f'.gallery a[href="{exhibit.path}"]').click()
        lab.wait(f"itlviz.spec.experiment === '{exhibit.name}'")
        expect(lab.page.locator("#formula mjx-container").first).to_be_visible()
        expect(lab.page.locator("#formula [data-mjx-error]")).to_have_count(0)
        before = lab.page.locator(".panel canvas").first.evaluate("canvas => canvas.toDataURL()")
        lab.press("Play").wait("itlviz.frame.step > 15").press("Reset")
        lab.wait("itlviz.frame.step === 0")
        assert len(before) > 5000, exhibit.name
        expect(lab.page.locator("#score td").last).to_be_visible()
        expect(lab.page.locator(".settings #explanation")).to_be_visible()
        assert lab.page.evaluate("document.documentElement.scrollHeight") == 768
        lab.page.get_by_role("link", name="Gallery").click()
    lab.page.wait_for_function(
        "() => document.images.length && [...document.images].every(image => image.naturalWidth)"
    )
