"""The page behind HTTPS, inside a course page, and on a server that is crowded, busy or unwatched."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.students import Page
from itlviz.web.wire import pack
from tests.deployment.services import Server

HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""
WATCH = """() => {
    const show = itlviz.stage.show;
    window.shown = [];
    itlviz.stage.show = (frame, frames, position) => {
        show.call(itlviz.stage, frame, frames, position);
        const points = [...itlviz.stage.panels.values()][0].marks.find(mark => mark.type === "Points");
        shown.push({step: frame.step, position, x: points.xy[0]});
    };
}"""
CHANGE_AFTER_STEP_40 = """() => {
    const poll = () => itlviz.clock.step > 40 ? itlviz.controls.change({sigma: 0.4}) : setTimeout(poll, 10);
    poll();
}"""
SCREEN_REFRESHES = "async count => { while (count--) await new Promise(requestAnimationFrame); }"


def numbers(frame):
    return [formula["numbers"] for formula in frame["formulas"]]


def test_the_app_works_behind_https_under_a_prefix(new_lab, cluster):
    lab = new_lab(cluster.ready().address, ignore_https_errors=True).open("/?n=60")
    expect(lab.page.locator("#formula mjx-container").first).to_be_visible()
    expect(lab.page.locator("#report .main-svg").first).to_be_visible()
    lab.upload(b"a,b\n1.5,2\n2,7\n4,1\n5,5.5\n")
    lab.expect("data", "table").play_to_end()
    lab.page.get_by_role("link", name="Gallery", exact=True).click()
    lab.page.wait_for_function("() => document.querySelector('main img')?.naturalWidth > 0")
    lab.page.get_by_role("link", name="Separation", exact=True).click()
    lab.wait("itlviz.spec.experiment === 'separation'").press("♪ Listen")
    lab.wait("itlviz.listening.seconds > 0")
    assert lab.page.url.startswith(f"{cluster.address}/separation")


def test_a_course_page_can_embed_the_app_and_lend_it_the_microphone(browser, address, tmp_path):
    course = tmp_path / "course.html"
    course.write_text(f'<iframe src="{address}/?present" allow="microphone" width=1100 height=650></iframe>')
    with browser.new_page() as page:
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(course.as_uri())
        page.frame_locator("iframe").get_by_role("button", name="Play", exact=True).click()
        (app,) = page.main_frame.child_frames
        app.wait_for_function("() => itlviz.frame.step > 5")
        assert app.evaluate(
            "navigator.mediaDevices.getUserMedia({audio: true}).then(stream => stream.active)"
        )
        worker = "new Worker(URL.createObjectURL(new Blob(['postMessage(7)'])))"
        assert app.evaluate(f"new Promise(resolve => {worker}.onmessage = event => resolve(event.data))") == 7
        assert errors == []
        app.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
        )
        assert app.evaluate("window.ran") is None


def test_a_crowded_server_s_playback_glides_and_a_pause_shows_its_exact_step(new_lab, api, tmp_path):
    with Server(tmp_path, frames_per_second=1) as server:
        lab = new_lab(server.ready().address).open("/?n=300")
        lab.page.evaluate(WATCH)
        lab.page.select_option("#speed", "0.5")
        # The page makes the change itself, since the run could settle before a slow test had typed it.
        lab.page.evaluate(CHANGE_AFTER_STEP_40)
        lab.press("Play")
        lab.expect("sigma", 0.4).wait("itlviz.clock.step > itlviz.log.lastEditStep + 20")
        lab.page.wait_for_function("() => itlviz.clock.step !== itlviz.frame.step && !itlviz.pause()")
        step = lab.wait().read("clock.step")
        assert lab.read("frame.step") == step
        exact = api.frame(**lab.read(f"request({step})"))
        expect(lab.page.locator("#formula [data-numbers]")).to_have_text(numbers(exact))

        shown = lab.page.evaluate("shown")
        assert all(0 <= each["position"] - each["step"] < 17 for each in shown)
        assert len({each["x"] for each in shown}) > len({each["step"] for each in shown})
        end = lab.play_to_end().read("clock.step")
        halts = [api.frame(**lab.read(f"request({at})"))["halt"] for at in (end - 1, end)]
        assert halts == ["", "Settled."]
        lab.scrub(3).play_to_end()
        assert lab.read("clock.step") == end
        lab.close()  # Before its server goes.


@pytest.mark.parametrize("route", ["frames", "tables"])
def test_the_page_tries_a_busy_server_again_by_itself(lab, route):
    refused = []

    def busy(request):
        refused.append(1)
        request.fulfill(status=503, headers={"Retry-After": "0.1"}, json={"message": "The server is busy."})

    lab.open("/?n=50").page.route(f"**/api/{route}", busy)
    lab.upload(b"a,b\n1.5,2\n2,7\n4,1\n")
    while len(refused) < 3:
        lab.page.evaluate(SCREEN_REFRESHES, 2)
    if route == "frames":
        expect(lab.page.locator("#status")).to_contain_text("The server is busy. Your work is safe")
    lab.page.unroute(f"**/api/{route}")
    assert len(lab.expect("data", "table").points()) == 3
    lab.forgive("503")


def test_a_hidden_tab_stops_asking_about_a_long_job_until_it_is_shown(lab):
    asked = []

    def never_done(request):
        asked.append(1)
        request.fulfill(status=202, body=pack({"waiting": "Unmixing: 40%", "cancellable": True}))

    lab.open("/?n=50").page.route("**/api/frames", never_done)
    lab.type("n", "60")
    expect(lab.page.locator("#status")).to_have_text("Unmixing: 40%")
    lab.page.evaluate(HIDE, True)
    before = len(asked)
    lab.page.evaluate(SCREEN_REFRESHES, 30)
    assert len(asked) <= before + 1  # One may have been on its way.
    lab.page.unroute("**/api/frames")
    lab.page.evaluate(HIDE, False)
    lab.expect("n", 60)


def test_the_load_benchmark_makes_the_page_s_own_requests(lab):
    simulated = Page(lab.address, n=1000)
    with lab.page.expect_request(lambda it: "snapshot.data" in (it.post_data or "")) as report:
        lab.open("/?n=1000")
    with lab.page.expect_request(lambda it: '"ahead"' in (it.post_data or "")) as frames:
        lab.press("Play")
    real = frames.value.post_data_json
    simulated.known = real["known"]
    assert simulated.frames_request(real["step"], real["count"], playing="ahead") == real
    (snapshot,) = report.value.post_data_json["inputs"]
    assert json.loads(snapshot["value"]) == simulated.run(0)
    assert report.value.post_data_json["output"] == simulated.report_request(0)["output"]
