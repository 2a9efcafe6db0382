"""How the pages feel in Chromium: frame rate, computed steps a second, and the response to a slider."""

import statistics
from functools import partial

from dash import Input, Output, html

from benchmarks.plain_dash import plain_dash
from tests.browser.driver import Lab, chromium, running_server

SECONDS = 3.5
PLAYBACK = [
    "/?n=20000",
    "/?n=20000&criterion=shannon&sigma=0.1&data=heavy-tails",
    "/?n=100000",
    "/?n=100000&criterion=shannon&sigma=0.1&data=heavy-tails",
    "/information?n=100",
    "/information?n=20000",
    "/information?n=20000&fields=side-by-side&kind=cs&goal=max&data=cross",
    "/information?n=100000",
    "/networks?task=classify",
]
SLIDERS = ["/?n=5000", "/information?n=5000", "/information?n=20000"]

COUNT_FRAMES = """async seconds => {
    const times = [], playing = itlviz.clock.playing, first = itlviz.clock.position;
    do times.push(await new Promise(requestAnimationFrame));
    while (times.at(-1) - times[0] < 1000 * seconds && itlviz.clock.playing === playing);
    const spent = (times.at(-1) - times[0]) / 1000;
    const longest = Math.max(...times.slice(1).map((time, index) => time - times[index]));
    return {frames: (times.length - 1) / spent, steps: (itlviz.clock.position - first) / spent, longest};
}"""

# From the key that moves the slider until the canvas holds the picture for the new σ.
SLIDER_TO_PICTURE = """() => {
    const before = itlviz.frame.settings.sigma, show = itlviz.stage.show;
    window.measured = new Promise(resolve => addEventListener("keydown", event => {
        itlviz.stage.show = (frame, ...rest) => {
            show.call(itlviz.stage, frame, ...rest);
            if (frame.settings.sigma === before) return;
            itlviz.stage.show = show;
            resolve(performance.now() - event.timeStamp);
        };
    }, {once: true, capture: true}));
}"""

CLICK_TO_TEXT = """() => {
    window.measured = new Promise(resolve => addEventListener("click", event => {
        new MutationObserver(() => resolve(performance.now() - event.timeStamp))
            .observe(document.getElementById("out"), {childList: true, characterData: true, subtree: true});
    }, {once: true, capture: true}));
}"""


def median_milliseconds(page, arm, act):
    times = []
    for _ in range(25):
        page.evaluate(arm)
        act()
        times.append(page.evaluate("window.measured"))
        page.wait_for_timeout(120)
    return statistics.median(times)


def empty_round_trip(browser):
    """A click that a Dash callback echoes, on a page with nothing else and the same kind of server."""
    app, address = plain_dash(html.Button("Go", id="in"), html.Div("0", id="out"))
    app.callback(Output("out", "children"), Input("in", "n_clicks"), prevent_initial_call=True)(str)
    page = browser.new_page()
    page.goto(address)
    milliseconds = median_milliseconds(page, CLICK_TO_TEXT, lambda: page.click("#in"))
    page.close()
    return milliseconds


def opened(browser, address, path):
    lab = Lab(browser, address).open(path)
    lab.page.wait_for_selector("#curves .main-svg")
    lab.page.wait_for_selector("#formula mjx-container")
    lab.page.wait_for_timeout(1500)  # For the report, which is asked for once the page is still.
    return lab


def main():
    with running_server() as address, chromium() as browser:
        print("| Page | Frames/s | Share of idle | Longest frame | Steps/s | Steps/s at 4× speed |")
        print("|---|---|---|---|---|---|")
        for path in PLAYBACK:
            lab = opened(browser, address, path)
            idle = lab.page.evaluate(COUNT_FRAMES, 1)["frames"]
            playing = lab.press("Play").page.evaluate(COUNT_FRAMES, SECONDS)
            lab.page.context.close()
            # Another seed, so that no step comes from the cache.
            lab = opened(browser, address, f"{path}&seed=2")
            lab.page.select_option("#speed", "4")
            flat_out = lab.press("Play").page.evaluate(COUNT_FRAMES, 2)
            lab.page.context.close()
            print(
                f"| `{path}` | {playing['frames']:.0f} | {playing['frames'] / idle:.0%} "
                f"| {playing['longest']:.0f} ms | {playing['steps']:.0f} | {flat_out['steps']:.0f} |",
                flush=True,
            )

        round_trip = empty_round_trip(browser)
        print(
            f"\n| Page | Slider to picture | Empty Dash round trips of {round_trip:.1f} ms |\n|---|---|---|"
        )
        for path in SLIDERS:
            lab = opened(browser, address, path)
            thumb = lab.control("sigma").get_by_role("slider")
            response = median_milliseconds(lab.page, SLIDER_TO_PICTURE, partial(thumb.press, "ArrowRight"))
            lab.page.context.close()
            print(f"| `{path}` | {response:.1f} ms | {response / round_trip:.1f} |", flush=True)
