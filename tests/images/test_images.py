import io

import numpy as np
import pytest
from PIL import Image, ImageFile

from itlviz.data.images import FORMATS, read_image, warped_png
from itlviz.limits import MAX_IMAGE_PIXELS, InputError

# As a screen has it: brightest at the top right.
RAMP = np.add.outer(np.arange(32)[::-1] * 2, np.arange(48) * 4).astype(np.uint8)
EXPECTED = RAMP[::-1].T / RAMP.max()


def encoded(image, form="PNG", **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def read(content, side=48):
    return read_image(content, "photo", side).values


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_picture(form):
    np.testing.assert_allclose(read(encoded(Image.fromarray(RAMP), form)), EXPECTED, atol=0.04)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "CMYK", "I", "F"])
def test_every_mode_gives_the_same_picture(mode):
    np.testing.assert_allclose(
        read(encoded(Image.fromarray(RAMP).convert(mode), "TIFF")), EXPECTED, atol=0.01
    )


def test_sixteen_bits_are_neither_clipped_nor_rounded():
    np.testing.assert_allclose(read(encoded(Image.fromarray(RAMP.astype(np.uint16) + 40_000))), EXPECTED)


def test_a_photograph_is_set_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # Held on its side.
    lying = Image.fromarray(RAMP).transpose(Image.Transpose.ROTATE_90)
    np.testing.assert_allclose(read(encoded(lying, "JPEG", exif=exif)), EXPECTED, atol=0.04)


def test_what_is_transparent_is_white():
    ink = Image.new("RGBA", (48, 32))
    ink.putalpha(Image.fromarray(255 - RAMP))
    np.testing.assert_allclose(read(encoded(ink)), EXPECTED, atol=0.01)
    assert read(encoded(Image.fromarray(RAMP).convert("P"), transparency=0))[0, 0] == 1


def test_values_that_are_not_finite_are_white():
    picture = read(encoded(Image.fromarray(np.where(RAMP == 0, np.nan, RAMP).astype(np.float32)), "TIFF"))
    assert picture[0, 0] == picture.max() == 1


def test_scaling_keeps_the_shape():
    assert read(encoded(Image.fromarray(RAMP)), 120).shape == (120, 80)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not a picture"),
        (b"x,y\n1,2\n", "not a picture"),
        (encoded(Image.fromarray(RAMP), "PPM"), "not a picture"),
        (encoded(Image.fromarray(RAMP), "BMP")[:-500], "cut short"),
        (encoded(Image.new("RGB", (40, 40), "teal")), "flat"),
        (encoded(Image.fromarray(RAMP[:2])), "Crop"),
    ],
    ids=["empty", "table", "rare format", "truncated", "flat", "thin"],
)
def test_refusals_name_the_file_and_the_cause(content, reason):
    with pytest.raises(InputError, match=f"photo .*{reason}"):
        read(content)


@pytest.mark.parametrize("height", [MAX_IMAGE_PIXELS // 10_000 + 1, 60_000])
def test_too_many_pixels_are_refused_before_decoding(height, monkeypatch):
    content = bytearray(encoded(Image.fromarray(RAMP), "BMP"))
    content[18:26] = np.array([10_000, height], "<i4").tobytes()
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    with pytest.raises(InputError, match=f"{MAX_IMAGE_PIXELS:,} pixels"):
        read(bytes(content))


@pytest.mark.parametrize(("kind", "gain"), [(np.uint8, 1), (np.uint16, 200)])
def test_a_warp_by_whole_pixels_keeps_every_value(kind, gain):
    values, quarter_turn = RAMP.astype(kind) * gain, np.array([[0.0, 1, 0], [-1, 0, 47], [0, 0, 1]])
    warped = np.array(Image.open(io.BytesIO(warped_png(Image.fromarray(values), quarter_turn, (32, 48)))))
    np.testing.assert_array_equal(np.atleast_3d(warped)[..., 0], np.rot90(values))
