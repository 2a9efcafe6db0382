"""Photographs a step of each built-in lesson, for their index.

python -m scripts.make_lesson_pictures
"""

from scripts.make_pictures import save_thumbnails
from tests.browser.driver import Lab, chromium, running_server

THUMBNAIL = (540, 400)
# The page and the step of its run.
PICTURES = {
    "parzen-windows": ("/?dimensions=1&n=24&field=density&sigma=0.35&arrows=false&box=false&kernel=false", 0),
    "information-potential": ("/?data=moons&n=70&sigma=0.22&arrows=false&box=false&kernel=false", 0),
    "information-forces": ("/?n=120&sigma=0.35&box=false&kernel=false", 14),
    "kernel-size": ("/gallery/kernel-size", 28),
    "virtual-particles": ("/information?data=line&n=14&seed=3&arrows=false&box=false&kernel=false", 0),
    "force-back-propagation": ("/networks?data=pinwheel", 150),
    "error-entropy": ("/networks?task=regression&data=wave", 150),
    "cocktail-party": ("/separation", 0),
}


def main() -> None:
    with running_server() as address, chromium() as browser:
        lab = Lab(browser, address, device_scale_factor=2)
        for name, (page, step) in PICTURES.items():
            save_thumbnails(lab.open(page).scrub(step), f"lessons/{name}", THUMBNAIL)


if __name__ == "__main__":
    main()
