import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from itlviz.limits import MAX_SHARED_SCENE_BYTES, InputError
from itlviz.web.outputs.store import SceneStore

BLOCK = 4096


def test_a_scene_outlives_its_server_and_is_kept_once(tmp_path):
    key = SceneStore(tmp_path / "new", BLOCK).put(b"scene")
    restarted = SceneStore(tmp_path / "new", BLOCK)
    assert restarted.get(key) == b"scene"
    assert restarted.put(b"scene") == key
    assert [path.stem for path in (tmp_path / "new").iterdir()] == [key]


def test_a_full_store_refuses_and_drops_nothing_however_many_write(tmp_path):
    def put(number):
        try:
            return {SceneStore(tmp_path, 5 * BLOCK).put(bytes([number])): bytes([number])}
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(8) as pool:
        outcomes = [*pool.map(put, range(30)), *map(put, range(30, 36))]
    kept = {key: content for each in outcomes if isinstance(each, dict) for key, content in each.items()}
    assert "is full. Save the scene as a file" in outcomes[-1]
    assert len(kept) == len(list(tmp_path.iterdir())) == 5
    assert all(SceneStore(tmp_path, 0).get(key) == content for key, content in kept.items())


def test_a_store_that_cannot_keep_a_scene_offers_the_file(tmp_path):
    (tmp_path / "file").touch()
    for store, content, reason in [
        (SceneStore(tmp_path, 0), b"scene", "keeps no"),
        (SceneStore(tmp_path / "file" / "scenes", BLOCK), b"scene", "cannot write"),
        (SceneStore(tmp_path, 10**9), bytes(MAX_SHARED_SCENE_BYTES + 1), "at most 50 MB"),
    ]:
        with pytest.raises(InputError, match=f"{reason}.*Save the scene as a file"):
            store.put(content)


def test_only_a_whole_key_opens_a_whole_scene(tmp_path):
    store = SceneStore(tmp_path / "scenes", 2 * BLOCK)
    key = store.put(b"scene")
    for wrong in (key[:-1], "a" * 26, f"../scenes/{key}", ""):
        with pytest.raises(InputError, match="does not have"):
            store.get(wrong)
    (tmp_path / "scenes" / f"{key}.itlviz").write_bytes(b"sce")
    with pytest.raises(InputError, match="does not have"):
        store.get(key)
    assert store.get(store.put(b"scene")) == b"scene"


def test_a_killed_writer_gives_its_room_back(tmp_path):
    (draft := tmp_path / "old.draft").write_bytes(b"half")
    os.utime(draft, (0, 0))
    SceneStore(tmp_path, BLOCK).put(b"scene")
    assert not draft.exists()
