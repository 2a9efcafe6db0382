import io
import json
import wave

import numpy as np
import pytest

from itlviz.data.audio import demo_sound, encode_wav
from itlviz.experiments import find_experiment
from itlviz.experiments.separation.study import LAST_STEP, WHITENING_STEPS
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.run import Run
from tests.api import marks, text_of

LAB = find_experiment("separation")


def voices(seconds=3):
    return np.hstack([demo_sound(name).samples[: 16_000 * seconds] for name in ("cori", "john")])


def read_wav(content):
    with wave.open(io.BytesIO(content)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        return samples.reshape(-1, file.getnchannels()) / 32768, file.getframerate()


def likeness(signal, sources):
    return np.abs(np.corrcoef(signal.ravel(), sources.T)[0, 1:])


def recording(api, *files):
    ids = [
        api.post("/api/files", data=content, query_string={"name": name}).json["id"]
        for name, content in files
    ]
    return {"data": "recording", "recording": " ".join(ids)}


def fetch(api, name, settings, **arguments):
    run = json.dumps({"experiment": "separation", "settings": settings})
    return api.server.test_client().get(f"/api/files/{name}", query_string={"run": run}, **arguments)


def refusal(api, settings):
    while (response := api.ask("separation", settings=settings)).status_code == 202:
        pass
    assert response.status_code == 400
    return response.json


def row(score, name):
    (cells,) = (cells[1:] for cells in score["rows"] if cells[0] == name)
    return [float(cell.replace("−", "-")) for cell in cells]


def test_the_particles_whiten_and_then_turn_onto_the_sources():
    run = Run(LAB, {})
    start, white, end = (run.at(step).state.outputs for step in (0, WHITENING_STEPS, LAST_STEP))
    assert abs(np.corrcoef(start)[0, 1]) > 0.4
    assert abs(np.corrcoef(white)[0, 1]) < 0.1
    results = run.at(0).state.study.features[-2:].T
    assert likeness(white[0], results).max() < 0.95
    assert likeness(end[0], results).max() > 0.9999


def test_turning_to_the_curve_s_minimum_sounds_like_one_source():
    run = Run(LAB, {"sound1": "cori", "sound2": "john"})
    moment, (white, _) = run.at(0), read_wav(run.file("whitened.wav"))
    best = float(moment.state.study.by_angle.argmin())
    for turn, separated in ((best, True), ((best + 45) % 180, False)):
        picture = LAB.draw(moment.state, moment.settings.changed({"turn": turn}, "view"), View())
        heard = white @ next(track.gains for track in picture.tracks if track.in_hand)
        assert np.abs(heard).max() < 1
        assert (likeness(heard, voices(8)).max() > 0.995) == separated


@pytest.mark.parametrize("method", ["cs-qmi", "ed-qmi", "shannon", "renyi", "infomax"])
def test_each_method_separates_the_demo(api, method):
    score = api.frame("separation", settings={"method": method})["score"]
    assert row(score, "SIR (dB)")[1] > 20


def test_a_room_is_detected_and_defeats_fastica_and_the_override(api):
    score = api.frame("separation", settings={"data": "room", "fastica": True})["score"]
    mixture, ours, fastica = row(score, "SDR (dB)")
    assert ours > 8 > max(fastica, mixture)
    assert "room" in score["folded"][0]
    forced = api.frame("separation", settings={"data": "room", "mixing": "instant"})["score"]
    assert forced["lines"][0].startswith("Not separated")


def test_panned_sounds_show_a_peak_each_and_can_be_heard(api):
    settings = {"data": "panned", "pan3": 40}
    frame = api.frame("separation", settings=settings, step=LAST_STEP)
    (peaks,) = marks(frame, "Points", "directions")
    assert np.sort(peaks["xy"][::2]) == pytest.approx([15, 40, 75], abs=0.5)
    assert (frame["chosen"]["sources"], len(frame["files"])) == (3, 3)
    assert len(marks(frame, "Handle", "mixer")) == 3
    truth = np.hstack([demo_sound(name).samples for name in ("ljspeech", "john", "guitar")])
    heard = [likeness(read_wav(fetch(api, f"source-{k}.wav", settings).data)[0], truth) for k in (1, 2, 3)]
    assert np.max(heard, axis=0).min() > 0.95


@pytest.mark.parametrize("sources", [1, 2])
def test_the_count_can_be_overridden(api, sources):
    frame = api.frame("separation", settings={"data": "panned", "sources": sources}, step=LAST_STEP)
    assert len(frame["files"]) == sources
    assert frame["score"]["lines"][0].startswith("Not separated")


def test_too_many_sources_are_refused_at_their_control(api):
    assert refusal(api, {"count": 3, "sources": 4})["setting"] == "sources"


def test_one_clean_channel_does_not_sway_the_mixture_s_score(api):
    score = api.frame("separation", settings={"a12": 0, "a21": 1, "a22": 1})["score"]
    assert row(score, "SIR (dB)")[0] == pytest.approx(3, abs=0.2)


def test_the_nonlinear_demo_reports_both_results(api):
    settings = {"data": "nonlinear"}
    score = api.frame("separation", settings=settings)["score"]
    assert score["rows"][0] == ["", "Mixture", "Result", "Linear"]
    _, network, linear = row(score, "SDR (dB)")
    assert network > linear + 1
    report = api.callbacks.show_report(json.dumps({"experiment": "separation", "settings": settings}))
    assert "bends each channel" in text_of(report)


def test_four_sounds_have_sixteen_handles(api):
    frame = api.frame("separation", settings={"count": 4}, step=LAST_STEP, shown={"signals": "spectra"})
    assert len({mark["setting"] for mark in marks(frame, "Handle", "mixer")}) == 16
    assert row(frame["score"], "SIR (dB)")[1] > 30


def test_two_files_come_back_at_full_length_and_can_be_streamed(api):
    sources = voices()
    first, second = (encode_wav(sources @ gains, 22_050) for gains in ([0.5, 0.3], [0.2, 0.6]))
    settings = recording(api, ("<b>.wav", first), ("b.wav", second))
    assert "From <b>.wav, b.wav." in api.frame("separation", settings=settings)["notes"]
    for name in ("source-1.wav", "source-2.wav"):
        samples, rate = read_wav(fetch(api, name, settings).data)
        assert (len(samples), rate) == (len(sources), 22_050)
        assert likeness(samples, sources).max() > 0.999
        assert 0.5 < np.abs(samples).max() < 1
    part = fetch(api, "source-1.wav", settings, headers={"Range": "bytes=100-199"})
    assert (part.status_code, len(part.data)) == (206, 100)
    assert fetch(api, "source-9.wav", settings).status_code == 400


def test_one_mono_file_asks_for_another_and_a_playlist_is_refused(api):
    mono = refusal(api, recording(api, ("one.wav", encode_wav(voices()[:, 0], 16_000))))
    assert (mono["setting"], mono["more"]) == ("recording", True)
    assert "mono recording cannot be separated" in mono["message"]
    text = refusal(api, recording(api, ("list.wav", b"#EXTM3U\nother.wav\n")))
    assert (text["setting"], text["more"]) == ("recording", False)


def test_a_matrix_that_loses_a_sound_is_refused(api):
    assert "copies" in refusal(api, {"a11": 1, "a12": 1, "a21": 1, "a22": 1})["message"]


def test_the_foetal_heartbeat_is_among_the_downloaded_sources(api, public_data):
    settings = recording(api, ("foetal_ecg.dat", (public_data / "tables/foetal_ecg.dat").read_bytes()))
    frame = api.frame("separation", settings=settings)
    assert (len(frame["chosen"]["columns"].split("\n")), frame["tracks"]) == (8, [])
    sources = np.loadtxt(fetch(api, "sources.csv", settings).text.splitlines()[1:], delimiter=",")
    energy = sources**2 - 1
    # At 250 Hz, a beat every 105 to 120 samples is 125 to 143 a minute. The mother's is about 80.
    echoes = np.array([(energy[lag:] * energy[:-lag]).sum(axis=0) for lag in range(60, 220)])
    assert any(105 <= 60 + lag <= 120 for lag in echoes.argmax(axis=0))


def test_a_wide_table_is_separated_whole_and_drawn_in_part(api):
    rng, file = np.random.default_rng(0), io.BytesIO()
    truth = rng.laplace(size=(2000, 20))
    np.savetxt(file, truth @ rng.normal(size=(20, 20)), "%.5f", ",")
    settings = recording(api, ("wide.csv", file.getvalue()))
    frame = api.frame("separation", settings=settings)
    assert frame["panels"]["result"]["title"] == "Result: the first 12 of 20"
    sources = np.loadtxt(fetch(api, "sources.csv", settings).text.splitlines()[1:], delimiter=",")
    assert min(likeness(source, truth).max() for source in sources.T) > 0.97


def test_a_sound_too_many_is_said_to_be_left_out(api):
    sounds = [
        (name, encode_wav(demo_sound(name).samples[:8000], 16_000)) for name in ("cori", "john", "flute")
    ]
    notes = api.frame("separation", settings={"own": recording(api, *sounds)["recording"]})["notes"]
    assert notes[:2] == ["From cori, john.", "Left out, as 2 sounds are mixed: flute."]


@pytest.mark.parametrize("rate", [8000, 48_000, 768_000])
def test_the_shortest_file_is_drawn_at_any_rate(rate, api):
    content = encode_wav(np.random.default_rng(0).laplace(0, 0.1, (32, 2)), rate)
    assert marks(api.frame("separation", settings=recording(api, ("blip.wav", content))), "Lines")
