"""Recordings that cannot be separated get the same reason on the page and from the command."""

import numpy as np
import pytest

from itlviz.cli import main
from tests.audio.files import chirps, wav

MONO = chirps(1)
CASES = {
    "mono": ([wav(MONO)], "a mono recording cannot be separated"),
    "left equal to right": ([wav(np.hstack([MONO, MONO]))], "two different recordings"),
    "the same file twice": ([wav(MONO)] * 2, "two different recordings"),
    "a silent channel": ([wav(np.hstack([MONO, 0 * MONO]))], "two different recordings"),
    "silence": ([wav(0 * chirps())], "two different recordings"),
    "big-endian": ([b"RIFX" + wav(chirps())[4:]], "big-endian"),
    "a playlist": ([b"#EXTM3U\nsong.wav\n"], "not audio"),
    "empty": ([b""], "empty"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_page_and_the_command_give_the_reason(api, case, tmp_path, capsys):
    contents, reason = CASES[case]
    uploads = " ".join(api.post("/api/files?name=a.wav", data=content).json["id"] for content in contents)
    settings = {"data": "recording", "recording": uploads}
    while (response := api.ask("separation", settings=settings)).status_code == 202:
        pass
    assert reason in response.json["message"].lower()

    (path := tmp_path / "a.wav").write_bytes(contents[0])
    assert main(["separate", *[str(path)] * len(contents), "--out", str(tmp_path / "out")]) == 1
    assert reason in capsys.readouterr().err.lower()
