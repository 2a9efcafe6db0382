import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from itlviz.cli import main
from itlviz.data.audio import encode_wav, mix_panned
from itlviz.separation import METHODS, score
from tests.separation.mixtures import instant, room, sounds

MANUAL = (Path(__file__).parents[2] / "docs" / "separation.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stereo.wav").write_bytes(encode_wav(instant().recording.samples, 16_000))
    for name, channel in zip(("left.wav", "right.wav"), room().recording.samples.T, strict=True):
        Path(name).write_bytes(encode_wav(channel, 16_000))
    table = np.column_stack([np.arange(3000) / 250, instant().recording.samples[20_000:23_000]])
    np.savetxt("leads.csv", table, delimiter=",", header="time,chest,belly", comments="")


def separate(arguments):
    return main(["separate", *arguments.split()])


def written(folder):
    return np.column_stack([wavfile.read(path)[1] for path in sorted(Path(folder).glob("*.wav"))])


@pytest.mark.parametrize(
    ("inputs", "mixture", "kind", "least"),
    [("stereo.wav", instant, "an instant mixture", 55), ("left.wav right.wav", room, "a room recording", 18)],
)
def test_sources_are_written_at_full_length_and_rate(inputs, mixture, kind, least, capsys):
    assert separate(f"{inputs} --out new/folder") == 0
    assert sorted(path.name for path in Path("new/folder").iterdir()) == ["source-1.wav", "source-2.wav"]
    assert wavfile.read("new/folder/source-1.wav")[0] == 16_000
    assert mixture().score(written("new/folder")).sdr.min() > least
    output = capsys.readouterr().out
    assert kind in output
    assert "Separated into 2 sources" in output


def test_a_song_gives_a_file_for_each_sound_unless_told_otherwise(capsys):
    song = mix_panned(sounds("john", "guitar", "cori"), [15, 45, 75])
    Path("song.wav").write_bytes(encode_wav(song.recording.samples, 16_000))
    assert separate("song.wav --out all") == 0
    assert song.score(written("all")).sdr.min() > 10
    assert capsys.readouterr().out.startswith("Separated into 3 sources")
    assert separate("song.wav --out two --sources 2") == 0
    assert written("two").shape[1] == 2
    assert capsys.readouterr().out.startswith("Not separated")


def test_a_table_gives_a_table_too(capsys):
    assert separate("leads.csv --out out") == 0
    sources = np.loadtxt("out/sources.csv", delimiter=",", skiprows=1)
    assert score(sources, instant().truth[20_000:23_000]).sir.min() > 30
    assert wavfile.read("out/source-2.wav")[0] == 250
    assert "taken as time" in capsys.readouterr().out


def test_earlier_results_are_replaced_only_on_request_and_then_wholly(capsys):
    Path("out").mkdir()
    for name in ("source-3.wav", "notes.txt"):
        Path("out", name).write_text("earlier")
    assert separate("stereo.wav --out out") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert separate("left.wav --out out --overwrite") == 1
    assert Path("out/source-3.wav").read_text() == "earlier"
    assert separate("stereo.wav --out out --overwrite") == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "notes.txt",
        "source-1.wav",
        "source-2.wav",
    ]


def test_an_input_is_never_overwritten(capsys):
    before = Path("stereo.wav").rename("source-1.wav").read_bytes()
    assert separate("source-1.wav --out . --overwrite") == 1
    assert "is one of the inputs" in capsys.readouterr().err
    assert Path("source-1.wav").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("left.wav --out out", "Two different recordings"),
        ("left.wav left.wav --out out", "Two different recordings"),
        ("absent.wav --out out", "Cannot read"),
        ("stereo.wav --out left.wav", "Cannot write"),
        ("stereo.wav leads.csv --out out", "separated alone"),
        ("stereo.wav --out out --columns a,b", "is audio"),
        ("leads.csv --out out --columns chest,back", "no column"),
        ("stereo.wav --out out --sources 0", "number of sources"),
        ("stereo.wav --out out --method pca", "method"),
        ("stereo.wav --out out --sigma nan", "sigma"),
    ],
)
def test_errors_go_to_standard_error_and_leave_nothing(arguments, message, capsys):
    assert separate(arguments) == 1
    output = capsys.readouterr()
    assert message in output.err
    assert not output.out
    assert not Path("out").exists()


def test_the_help_and_the_manual_name_every_method(capsys):
    with pytest.raises(SystemExit):
        separate("--help")
    text = re.sub(r"-\n\s+", "-", capsys.readouterr().out)
    assert all(method in text and f"`{method}`" in MANUAL for method in METHODS)


def test_the_manuals_examples_run():
    commands = re.findall(r"^itlviz (separate .*)$", MANUAL, re.MULTILINE)
    assert {main(shlex.split(command)) for command in commands} == {0}
    names = {}
    for code in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(code, names)
    assert names["result"].verdict.separated
