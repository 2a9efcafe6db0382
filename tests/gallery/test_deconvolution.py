import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.stats import kurtosis

from itlviz.data.audio import encode_wav
from itlviz.experiments.gallery.deconvolution import EXPERIMENT, interference
from itlviz.experiments.shared.run import Run
from itlviz.limits import MAX_SIGNAL_SAMPLES


def smear_left(**settings):
    end = Run(EXPERIMENT, settings).to_end()
    return tuple(EXPERIMENT.compare(end.state, end.settings)[0].by_method.values())


def smeared_clicks(count):
    rng = np.random.default_rng(5)
    return np.convolve(rng.normal(size=count) * (rng.random(count) < 0.1), [-0.4, 0.8, 0.5], "same") / 5


def own(api, name, content, **settings):
    upload = api.post("/api/files", data=content, query_string={"name": name}).json["id"]
    return {"data": "own", "signal": upload, **settings}


def test_the_default_undoes_a_channel_that_least_squares_cannot():
    ours, rival = np.transpose([smear_left(seed=seed) for seed in range(10)])
    assert (ours < -30).all()
    assert (rival > -5).all()


def test_least_squares_wins_on_a_gaussian_source_with_fading_echoes():
    ours, rival = smear_left(data="gaussian")
    assert rival < -15
    assert ours > -5


def test_bits_need_shannons_entropy():
    assert smear_left(data="binary")[0] > -5
    assert smear_left(data="binary", entropy="shannon")[0] < -30


def test_interference_ignores_gain_sign_and_delay():
    assert interference(np.array([0, 0, 0.3, -5, 0.4])) == pytest.approx(-20)


def test_the_rival_solves_the_yule_walker_equations():
    link = Run(EXPERIMENT, {"data": "gaussian", "taps": 6}).at(0).state.problem
    lags = link.windows[:, 0] @ link.windows
    np.testing.assert_allclose(
        -link.rival[1:] / link.rival[0], solve_toeplitz(lags[:-1], lags[1:]), atol=0.01
    )


def test_the_output_starts_as_received_and_keeps_unit_variance():
    run = Run(EXPERIMENT, {})
    start, later = run.at(0).state, run.at(50)
    received = start.problem.windows[:, later.settings.taps // 2]
    np.testing.assert_allclose(start.learnt.reading.outputs[:, 0], received / received.std(), atol=1e-9)
    output = later.state.learnt.reading.outputs[:, 0]
    assert output.var() == pytest.approx(1)
    scores = EXPERIMENT.results(later.state, later.settings)
    assert scores["Excess kurtosis: Minimum entropy"] == pytest.approx(kurtosis(output))


def test_a_long_recording_is_cut_with_a_note_and_sharpened(api):
    settings = own(api, "clicks.wav", encode_wav(smeared_clicks(20_000)[:, None], 8000))
    frame = api.frame("deconvolution", settings=settings, step=EXPERIMENT.steps)
    assert any(f"{MAX_SIGNAL_SAMPLES:,} of 20,000" in note for note in frame["notes"])
    _, (_, entropy, rival_entropy), (_, peakedness, _) = frame["score"]["rows"]
    assert float(entropy) < float(rival_entropy)
    assert float(peakedness) > 20


def test_a_tables_time_column_is_passed_over_and_its_gaps_are_counted(api):
    rows = [f"{k / 10},{'NA' if k == 7 else value}" for k, value in enumerate(smeared_clicks(600))]
    settings = own(api, "trace.csv", "\n".join(["time,level", *rows]).encode())
    frame = api.frame("deconvolution", settings=settings)
    assert frame["chosen"] == {"column": "level"}
    assert any(note.startswith("1 of ") for note in frame["notes"])
    assert api.ask("deconvolution", settings={**settings, "column": "absent"}).json["setting"] == "column"


@pytest.mark.parametrize(
    "samples",
    [np.sin(np.arange(900)), np.arange(200) % 2, np.arange(300) == 150, 1 + np.arange(400) / 400],
    ids=["tone", "shortest", "click", "ramp"],
)
def test_a_perfectly_predictable_signal_still_gives_a_picture(api, samples):
    settings = own(api, "plain.wav", encode_wav(samples[:, None] / 2, 8000), taps=41)
    assert api.frame("deconvolution", settings=settings, step=5)["step"] == 5


@pytest.mark.parametrize(("samples", "reason"), [(np.zeros(900), "silent"), (smeared_clicks(50), "at least")])
def test_an_unusable_signal_is_refused_beside_its_control(api, samples, reason):
    refusal = api.ask("deconvolution", settings=own(api, "bad.wav", encode_wav(samples[:, None], 8000))).json
    assert refusal["setting"] == "signal"
    assert reason in refusal["message"]
