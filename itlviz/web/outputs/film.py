"""Pictures of the stage as a video or a GIF.

The browser draws the pictures and sends a few at a time. Each batch comes back as a finished part, which the
browser keeps, so no request is long, any server can take the next, and Cancel is ceasing to ask.
"""

import io
from collections.abc import Sequence
from fractions import Fraction
from typing import IO

import av
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from itlviz.limits import MAX_FILM_FRAMES, MAX_FILM_PART_FRAMES, MAX_FILM_SIDE, InputError

# Pictures a second. A GIF counts time in hundredths of a second.
RATES = {"mp4": 30, "gif": 20}
_GIF_HEADER_BYTES = 13


def read_pictures(files: Sequence[IO[bytes]]) -> list[Image.Image]:
    if not 1 <= len(files) <= MAX_FILM_PART_FRAMES:
        raise InputError(f"A part of a film has 1 to {MAX_FILM_PART_FRAMES} pictures.")
    try:
        pictures = [Image.open(file, formats=("JPEG", "PNG")) for file in files]
        size = pictures[0].size
        if all(each.size == size for each in pictures) and all(
            n % 2 == 0 and n <= MAX_FILM_SIDE for n in size
        ):
            return [picture.convert("RGB") for picture in pictures]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError("A picture of the film cannot be read.") from None
    raise InputError(f"A film's pictures must have the same even sides, of at most {MAX_FILM_SIDE:,} pixels.")


def gif_part(pictures: list[Image.Image], first: bool, last: bool) -> bytes:
    """The parts, end to end, are one GIF: only the first keeps its header, and the last its trailer."""
    # The last entry is left free for "as before", which makes still areas cost nothing.
    head, *rest = (picture.quantize(255, Image.Quantize.FASTOCTREE) for picture in pictures)
    file = io.BytesIO()
    head.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=1000 // RATES["gif"],
        include_color_table=True,
        loop=0 if first else None,
    )
    content = file.getvalue()
    palette_bytes = 3 * 2 ** ((content[10] & 7) + 1)
    return content[0 if first else _GIF_HEADER_BYTES + palette_bytes : None if last else -1]


def video_part(pictures: list[Image.Image]) -> bytes:
    """Bare H.264, whose parts can be laid end to end. Without B-frames, its pictures stay in order."""
    file = io.BytesIO()
    with av.open(file, "w", format="h264") as container:
        options = {"preset": "veryfast", "crf": "18", "bf": "0"}
        stream = container.add_stream("libx264", rate=RATES["mp4"], options=options)
        stream.width, stream.height = pictures[0].size
        stream.pix_fmt = "yuv420p"
        # Unless told, players guess the colour space from the size.
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG
        for picture in pictures:
            frame = av.VideoFrame.from_image(picture).reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()


def video_file(parts: bytes) -> bytes:
    """The parts in an MP4 container, without encoding them again."""
    file = io.BytesIO()
    try:
        with av.open(io.BytesIO(parts), "r", format="h264") as source, av.open(file, "w", "mp4") as container:
            stream = container.add_stream_from_template(source.streams.video[0])
            for index, packet in enumerate(each for each in source.demux() if each.size):
                if index == MAX_FILM_FRAMES:
                    raise InputError(f"A film has at most {MAX_FILM_FRAMES} pictures.")
                packet.time_base = Fraction(1, RATES["mp4"])
                packet.pts, packet.dts, packet.duration, packet.stream = index, index, 1, stream
                container.mux(packet)
    except av.FFmpegError:
        raise InputError("The parts of the film cannot be joined.") from None
    if not file.getvalue():
        raise InputError("The film has no pictures.")
    return file.getvalue()
