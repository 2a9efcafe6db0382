"""From an image file to a small grey copy, and from a transform of that copy back to a file."""

import io
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from itlviz.data.pictures import stretched
from itlviz.kernels import FloatArray
from itlviz.limits import MAX_IMAGE_PIXELS, MIN_IMAGE_SIDE, InputError

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_DEEPEST = 2**16 - 1


class GreyCopy(NamedTuple):
    """`values[i, j]`, with i across and j up, and the width and height of the original."""

    values: FloatArray
    original: tuple[int, int]

    @property
    def reduction(self) -> float:
        """The original's pixels to one of the copy's."""
        return max(self.original) / max(self.values.shape)

    @property
    def from_original(self) -> FloatArray:
        """The 3 × 3 matrix that takes the original's (column, row, 1) to a place from the copy's middle."""
        scales = np.divide(self.values.shape, self.original) * (1, -1)
        return np.vstack(
            [np.column_stack([np.diag(scales), scales * np.subtract(1, self.original) / 2]), [0, 0, 1]]
        )

    @property
    def to_original(self) -> FloatArray:
        return np.linalg.inv(self.from_original).astype(np.float64)


def open_image(content: bytes, name: str) -> "Image":
    """The picture upright."""
    from PIL import Image, ImageOps

    too_large = InputError(f"{name} has more than the limit of {MAX_IMAGE_PIXELS:,} pixels. Scale it down.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            return ImageOps.exif_transpose(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in one of the formats {', '.join(FORMATS)}.") from None
    except Exception:  # Pillow's decoders raise many kinds of error on a damaged file.
        raise InputError(f"{name} is damaged or cut short. Save it again as PNG or JPEG.") from None


def read_image(content: bytes, name: str, side: int) -> GreyCopy:
    """The picture upright and on white, its longer side `side` pixels, its brightness from 0 to 1."""
    from PIL import Image

    grey = _grey(open_image(content, name))
    width, height = (round(length * side / max(grey.size)) for length in grey.size)
    if min(width, height) < MIN_IMAGE_SIDE:
        raise InputError(f"{name} is over {side // MIN_IMAGE_SIDE} times as long as it is wide. Crop it.")
    values = np.array(grey.resize((width, height), Image.Resampling.BILINEAR), np.float64)[::-1].T
    if np.ptp(values) <= 1e-6 * np.abs(values).max():
        raise InputError(f"{name} is one flat shade. Choose a picture with some detail.")
    return GreyCopy(stretched(values), grey.size)


def enlarged(copy: GreyCopy) -> "Image":
    """What stands for the original of a picture that was made small."""
    from PIL import Image

    levels = (255 * stretched(copy.values)).round().astype(np.uint8)
    return Image.fromarray(levels.T[::-1]).resize(copy.original, Image.Resampling.BICUBIC)


def warped_png(image: "Image", matrix: FloatArray, size: tuple[int, int]) -> bytes:
    """The image with each (column, row, 1) moved by `matrix`. What it does not cover is clear.

    One of more than 8 bits becomes 16-bit grey, on black, and is rescaled only if its values do not fit.
    """
    from PIL import Image

    # Pillow wants the way back, and counts from the first pixel's corner, not its centre.
    corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    back = (corner @ np.linalg.inv(corner @ matrix))[:2].ravel().tolist()
    deep = image.mode.startswith(("I", "F"))
    source = (
        _grey(image) if deep else (image.getchannel("L") if image.mode == "LAB" else image).convert("RGBA")
    )
    moved = source.transform(size, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR)
    if deep:
        values = np.array(moved, np.float64)
        fits = image.mode != "F" and values.min() >= 0 and values.max() <= _DEEPEST
        moved = Image.fromarray((values if fits else _DEEPEST * stretched(values)).round().astype(np.uint16))
    moved.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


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
