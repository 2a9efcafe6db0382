import io
import json
import struct
import zipfile

import numpy as np
import pytest

import itlviz
from itlviz.limits import InputError
from itlviz.scenes.file import read_scene, zipped
from tests.outputs.support import (
    PAINTED,
    SAMPLES,
    answered,
    follow,
    members,
    refusal,
    shown,
    table,
    with_table,
)

SAMPLE = (SAMPLES / "version-1.itlviz").read_bytes()
# Never remake these: people keep such files and links, and every release must open them.
PROMISES = json.loads((SAMPLES / "version-1.json").read_text(encoding="utf-8"))


def rewritten(**changes):
    parts = members(SAMPLE)
    return zipped({**parts, "scene.json": json.dumps(json.loads(parts["scene.json"]) | changes).encode()})


def claiming(size):
    """The sample, with its data said to unpack to `size` bytes."""
    at = SAMPLE.rindex(b"PK\x01\x02") + 24
    return SAMPLE[:at] + struct.pack("<I", size) + SAMPLE[at + 4 :]


def packed_with(method):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("scene.json", members(SAMPLE)["scene.json"])
    return file.getvalue()


@pytest.mark.parametrize("promise", PROMISES, ids=lambda promise: promise["about"])
def test_the_samples_of_version_1_open_whole(api, promise):
    opened = (
        follow(api, promise["link"]) if "link" in promise else api.post("/api/scenes/open", data=SAMPLE).json
    )
    expected = promise["scene"]
    settings = dict(expected["settings"])
    if "reading" in opened["settings"]:  # It holds what the setting `decimal` did.
        settings["reading"] = {"auto": ""}[settings.pop("decimal")]
    assert opened["settings"].items() >= settings.items()
    assert all(opened[part] == expected[part] for part in ("experiment", "edits", "step", "view"))
    run = {part: opened[part] for part in ("experiment", "settings", "edits", "step")}
    curves = api.reply(**run)["curves"]
    assert {name: curves[name][-1] for name in promise["curves"]} == pytest.approx(
        promise["curves"], rel=1e-3
    )


def test_a_saved_scene_holds_its_data_and_every_setting_but_no_id(api):
    scene = with_table(api)
    before = shown(api, scene)
    content = answered(api, "/api/scenes", json=scene).data
    parts = members(content)
    index = json.loads(parts["scene.json"])
    assert index["files"] == {"table": [{"name": "my class.csv", "member": "data/1"}]}
    assert parts["data/1"] == table()[0]
    assert {"box", "rate", "trails", "window"} <= index["settings"].keys()
    assert scene["settings"]["table"].encode() not in parts["scene.json"]

    api.backend.shelves.uploads.delete(scene["settings"]["table"])
    opened = answered(api, "/api/scenes/open", data=content).json
    assert opened["settings"]["table"] == scene["settings"]["table"]
    assert shown(api, opened) == before
    assert answered(api, "/api/scenes", json={name: opened[name] for name in scene}).data == content


def test_a_lost_upload_is_asked_for_again(api):
    response = api.post("/api/scenes", json={**PAINTED, "settings": {"data": "table", "table": "0" * 64}})
    assert (response.status_code, response.json["setting"]) == (410, "table")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"x,y\n1,2\n", "not a scene file"),
        (zipped({"sheet.xml": b""}), "has no scene.json"),
        (zipped({"scene.json": b"[1]"}), "not a scene file"),
        (zipped({"scene.json": b'{"format": '}), "not valid JSON.*line 1"),
        (zipped({"scene.json": b"[" * 10**6}), "damaged"),
        (zipped({"scene.json": b" " * 10**7}), "larger than the limit"),
        (b"PK\x01\x02" * 20_000, "damaged"),
        (packed_with(zipfile.ZIP_BZIP2), "deflate"),
        (SAMPLE[:-30], "damaged"),
        (claiming(4 * 10**9), "unpacked.*larger than the limit"),
        (claiming(4 * 10**8), "would expand"),
        (claiming(10), "damaged"),
        (rewritten(version=2, something="new"), "newer itlviz"),
        (rewritten(version="one"), '"version": 1'),
        (rewritten(files={"table": [{"name": "", "member": "../../data"}]}), "damaged"),
        (rewritten(files={"table": [{"name": "", "member": "data/1"}] * 2}), "limit of 1"),
        (rewritten(files={"sigma": [{"name": "", "member": "data/1"}]}), "takes no file"),
        (rewritten(settings={"colour": "red"}), "no setting 'colour'"),
        (rewritten(settings={"sigma": float("nan")}), "sigma: it must be a number"),
        (rewritten(settings={"data": "table", "x": "\ud800"}), "damaged"),
        (rewritten(files={"table": [{"name": "\ud800", "member": "data/1"}]}), "damaged"),
        (rewritten(edits=[{"kind": "clear", "step": 2}, {"kind": "clear", "step": 1}]), "order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_message(api, content, message):
    with pytest.raises(InputError, match=message) as error:
        read_scene(content)
    assert refusal(api, "/api/scenes/open", data=content) == str(error.value)


def test_a_changed_byte_is_refused_or_harmless():
    whole, refused = read_scene(SAMPLE), 0
    for at, flip in enumerate(np.random.default_rng(0).integers(1, 256, len(SAMPLE))):
        try:
            assert read_scene(SAMPLE[:at] + bytes([SAMPLE[at] ^ flip]) + SAMPLE[at + 1 :]) == whole
        except InputError:
            refused += 1
    assert refused > 0.8 * len(SAMPLE)


def test_a_scene_written_by_hand_needs_little(tmp_path):
    index = '{"format": "itlviz scene", "version": 1, "experiment": "particles", "settings": {"n": "12"}}'
    (path := tmp_path / "hand.itlviz").write_bytes(zipped({"scene.json": index.encode("utf-8-sig")}))
    assert itlviz.replay(path).scores == itlviz.replay("particles", {"n": 12}, step=0).scores
