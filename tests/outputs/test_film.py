import io

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run
from itlviz.limits import MAX_FILM_FRAMES, MAX_FILM_PART_FRAMES
from tests.outputs.support import answered, refusal

COLOURS = [(11, 99, 168), (209, 64, 26), (255, 255, 255), (0, 131, 95), (20, 33, 61), (199, 119, 0)]


def form(colours, size=(64, 48), **fields):
    files = [io.BytesIO() for _ in colours]
    for file, colour in zip(files, colours, strict=True):
        Image.new("RGB", size, colour).save(file, "PNG")
        file.seek(0)
    return {"picture": [(file, "blob") for file in files], **fields}


def joined(api, kind):
    parts = [form(COLOURS[:3], first="true"), form(COLOURS[3:4]), form(COLOURS[4:], last="true")]
    return b"".join(answered(api, f"/api/exports/film/{kind}", data=part).data for part in parts)


def test_the_parts_of_a_gif_make_one_that_loops(api):
    gif = Image.open(io.BytesIO(joined(api, "gif")))
    assert (gif.info["loop"], gif.info["duration"]) == (0, 50)
    assert [frame.convert("RGB").getpixel((5, 5)) for frame in ImageSequence.Iterator(gif)] == COLOURS


def test_the_parts_of_a_video_make_one_in_order_and_in_colour(api):
    with av.open(io.BytesIO(answered(api, "/api/exports/video", data=joined(api, "mp4")).data)) as video:
        frames = list(video.decode(video=0))
        assert "mp4" in video.format.name
    assert [frame.time for frame in frames] == pytest.approx(np.arange(6) / 30)
    colours = [frame.to_ndarray(format="rgb24")[20, 20] for frame in frames]
    assert np.array(colours, float) == pytest.approx(np.array(COLOURS), abs=5)


def test_a_film_is_bounded(api):
    path = "/api/exports/film/mp4"
    assert "1 to 30" in refusal(api, path, data=form(COLOURS * 6))
    assert "1 to 30" in refusal(api, path, data={})
    assert "at most 1,920" in refusal(api, path, data=form(COLOURS[:1], (4000, 2)))
    assert "even" in refusal(api, path, data=form(COLOURS[:1], (63, 48)))
    assert "cannot be read" in refusal(api, path, data={"picture": (io.BytesIO(b"text"), "blob")})
    part = answered(api, path, data=form(COLOURS * 5)).data
    too_long = part * (1 + MAX_FILM_FRAMES // MAX_FILM_PART_FRAMES)
    assert "at most 600" in refusal(api, "/api/exports/video", data=too_long)
    for junk in (b"", b"not a film" * 100):
        assert "film" in refusal(api, "/api/exports/video", data=junk)


def test_the_whole_run_ends_where_the_player_would_pause(api):
    reply = {"step": 0, "ended": False}
    while not reply["ended"]:
        request = {"experiment": "particles", "settings": {"n": 8}, "step": reply["step"]}
        reply = answered(api, "/api/exports/end", json=request).json
    assert reply["step"] == Run(find_experiment("particles"), {"n": 8}).to_end().step
