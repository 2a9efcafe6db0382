"""Grey pictures: the user's, and generated ones. `picture[i, j]` has i across and j up."""

import io
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_IMAGE_PIXELS, MIN_IMAGE_SIDE, InputError

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def read_image(content: bytes, name: str, side: int) -> FloatArray:
    """The picture upright and on white, its longer side `side` pixels, its brightness from 0 to 1."""
    from PIL import Image, ImageOps

    too_large = InputError(f"{name} has more than the limit of {MAX_IMAGE_PIXELS:,} pixels. Scale it down.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            grey = _grey(ImageOps.exif_transpose(image))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in one of the formats {', '.join(FORMATS)}.") from None
    except Exception:  # Pillow's decoders raise many kinds of error on a damaged file.
        raise InputError(f"{name} is damaged or cut short. Save it again as PNG or JPEG.") from None
    width, height = (round(length * side / max(grey.size)) for length in grey.size)
    if min(width, height) < MIN_IMAGE_SIDE:
        raise InputError(f"{name} is over {side // MIN_IMAGE_SIDE} times as long as it is wide. Crop it.")
    values = np.array(grey.resize((width, height), Image.Resampling.BILINEAR), np.float64)[::-1].T
    if np.ptp(values) <= 1e-6 * np.abs(values).max():
        raise InputError(f"{name} is one flat shade. Choose a picture with some detail.")
    return stretched(values)


def _grey(image: "Image") -> "Image":
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # A conversion to 8 bits would clip these.
        values = np.array(image, np.float32)
        shown = np.isfinite(values) & (values != image.info.get("transparency", np.nan))
        values[~shown] = values[shown].max() if shown.any() else 0
        return Image.fromarray(values)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return (image.getchannel("L") if image.mode == "LAB" else image.convert("L")).convert("F")


def stretched(picture: FloatArray) -> FloatArray:
    return (picture - picture.min()) / (np.ptp(picture) or 1.0)


def pixel_centres(shape: tuple[int, ...]) -> FloatArray:
    """A row of x and y for each pixel, in pixels from the picture's middle."""
    return np.indices(shape).reshape(2, -1).T - (np.array(shape) - 1) / 2


def blurred(picture: FloatArray, width: float) -> FloatArray:
    def window(length: int) -> FloatArray:
        weights = np.exp(-0.5 * (np.subtract.outer(np.arange(length), np.arange(length)) / width) ** 2)
        return weights / weights.sum(axis=1, keepdims=True)

    return window(picture.shape[0]) @ picture @ window(picture.shape[1]).T


def head_slice(side: int, rng: Generator) -> IntArray:
    """A made-up section through a head, as tissues: 0 air, 1 bone, 2 grey matter, 3 white matter, 4 fluid."""
    x, y = pixel_centres((side, side)).T.reshape(2, side, side) / (side / 2)
    depth = np.hypot(x / (0.66 - 0.07 * y), y / 0.84)
    folds = blurred(rng.normal(size=(side, side)), side / 30)
    white = depth + 0.2 * folds / folds.std() < 0.66
    fluid = np.hypot((np.abs(x) - 0.11 - 0.9 * y * y) / 0.08, (y - 0.03) / 0.33) < 1
    fissure = (np.abs(x) < 0.025) & (np.abs(y) > 0.4)
    return np.select([depth > 1, depth > 0.88, fluid | fissure, white], [0, 1, 4, 3], 2)
