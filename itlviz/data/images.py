"""From an image file to a grey picture."""

import io
from typing import TYPE_CHECKING

import numpy as np

from itlviz.data.pictures import stretched
from itlviz.kernels import FloatArray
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
