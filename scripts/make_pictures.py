"""Photographs the running app: the gallery's thumbnails, and the animation that opens the README.

python -m scripts.make_pictures [NAME...]
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from itlviz.experiments import gallery_entries
from itlviz.web.pages.thumbnails import THEMES, thumbnail_path
from tests.browser.driver import Lab, chromium, running_server

ROOT = Path(__file__).resolve().parent.parent
THUMBNAIL = (308, 231)
ANIMATION = (960, 540)
ANIMATED_STEPS = (*range(0, 48, 2), *range(48, 121, 6))
# Pages whose start says more than their end.
AT_THE_START = ("particles", "information")


def main(names: list[str]) -> None:
    with running_server() as address, chromium() as browser:
        for entry in gallery_entries():
            if names and entry.name not in names:
                continue
            lab = Lab(browser, address, device_scale_factor=2).open(entry.address)
            if entry.name not in AT_THE_START:
                lab.play_to_end()
            save_thumbnails(lab, entry.name, THUMBNAIL)
            lab.page.context.close()
        if not names or "readme" in names:
            first, *rest = _animation(Lab(browser, address))
            durations = [900, *[70] * (len(rest) - 1), 1200]
            first.save(
                ROOT / "docs/particles.webp", append_images=rest, duration=durations, loop=0, quality=65
            )


def _animation(lab: Lab) -> Iterator[Image.Image]:
    lab.open("/?data=moons&n=260&sigma=0.25").page.wait_for_selector("#report .main-svg")
    for step in ANIMATED_STEPS:
        lab.page.evaluate(f"itlviz.seek({step})")
        lab.wait(f"curves.data[0].y.length > {step}")
        yield Image.open(io.BytesIO(lab.page.screenshot())).resize(ANIMATION, Image.Resampling.LANCZOS)


def save_thumbnails(lab: Lab, name: str, size: tuple[int, int]) -> None:
    for theme in THEMES:
        lab.page.emulate_media(color_scheme=theme)
        lab.wait(f"document.documentElement.dataset.theme === '{theme}' && itlviz.stage.drawn")
        picture = _main_panel(lab)
        picture.thumbnail(size, Image.Resampling.LANCZOS)
        picture.save(ROOT / "assets" / thumbnail_path(name, theme), quality=80)


def _main_panel(lab: Lab) -> Image.Image:
    """The inside of the frame's first panel, without its axes."""
    clip = lab.page.evaluate(
        """() => {
            const {canvas, area} = itlviz.stage.panels.get(Object.keys(itlviz.frame.panels)[0]);
            const {left, top} = canvas.getBoundingClientRect();
            return {x: left + area.left + 1, y: top + area.top, width: area.width - 1, height: area.height};
        }"""
    )
    return Image.open(io.BytesIO(lab.page.screenshot(clip=clip)))


if __name__ == "__main__":
    main(sys.argv[1:])
