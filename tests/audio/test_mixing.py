import numpy as np
import pytest
from scipy.signal import resample_poly

from itlviz import InputError
from itlviz.data.audio import (
    SOUNDS,
    Recording,
    Room,
    demo_sound,
    from_table,
    join,
    mix_instant,
    mix_nonlinear,
    mix_room,
    resample,
)
from itlviz.data.tables import read_table
from tests.audio.files import chirps

PAIR = [demo_sound("john"), demo_sound("guitar")]
MATRIX = [[1, 0.6], [0.5, 1]]


def test_files_of_different_rates_and_lengths_line_up_with_notes():
    joined = join(
        [Recording(chirps(1, 44_100, 44_100), 44_100), Recording(chirps(2, 12_000, 16_000), 16_000)]
    )
    assert (joined.rate, joined.samples.shape) == (16_000, (12_000, 3))
    np.testing.assert_allclose(joined.samples[50:, 0], joined.samples[50:, 1], atol=1e-3)
    assert "resampled to 16000 Hz" in joined.notes[0]
    assert "trimmed to 0.75 s" in joined.notes[1]


def test_joining_stops_reading_at_the_limit():
    files = iter([Recording(chirps(3), 8000)] * 5)
    with pytest.raises(InputError, match="limit is 8"):
        join(files)
    assert len(list(files)) == 2


def test_resampling_in_chunks_leaves_no_seams():
    samples = np.random.default_rng(0).normal(size=(1_200_000, 1))
    whole = resample_poly(samples, 160, 441, window=("kaiser", 8.0), padtype="edge")
    np.testing.assert_allclose(resample(Recording(samples, 44_100), 16_000).samples, whole, atol=1e-12)


def test_the_demo_sounds_are_audible_different_and_labelled_synthetic():
    samples = np.hstack([demo_sound(name).samples for name in SOUNDS])
    assert samples.shape == (8 * 16_000, 6)
    assert np.abs(samples).max() < 1
    assert samples.std(axis=0).min() > 0.05
    assert np.abs(np.corrcoef(samples.T) - np.eye(6)).max() < 0.1
    assert all("synthetic" in sound.label and sound.credit for sound in SOUNDS.values())


def test_a_matrix_mixture_is_its_truth_times_its_matrix_plus_noise():
    mixture = mix_instant(PAIR, MATRIX, noise=0.03)
    clean = mixture.truth @ mixture.matrix.T
    np.testing.assert_allclose(
        (mixture.recording.samples - clean).std(axis=0) / clean.std(axis=0), 0.03, rtol=0.02
    )
    np.testing.assert_allclose(mixture.matrix / mixture.matrix[0, 0], MATRIX)


def test_the_nonlinear_mixture_bends_each_channel_of_the_linear_one():
    linear, bent = (mix(PAIR, MATRIX).recording.samples for mix in (mix_instant, mix_nonlinear))
    expected = np.tanh(2 * linear / np.abs(linear).max(axis=0))
    np.testing.assert_allclose(bent, expected * 0.9 / np.tanh(2), atol=1e-6)


def test_the_first_microphone_hears_the_sum_of_the_truth():
    mixture = mix_room(PAIR)
    np.testing.assert_allclose(mixture.recording.samples[:, 0], mixture.truth.sum(axis=1), atol=1e-6)


def test_without_walls_a_sound_arrives_once_after_its_travel_time():
    response = Room(0).response(np.array([1.0, 1, 1]), np.array([4.43, 1, 1]), 16_000)
    assert response.argmax() == 160
    assert response[160] == pytest.approx(1 / 3.43, rel=0.03)
    assert np.square(response[160]) > 0.95 * np.square(response).sum()


@pytest.mark.parametrize("reverberation", [0.2, 0.5])
def test_the_echoes_die_away_in_about_the_reverberation_time(reverberation):
    room = Room(reverberation)
    response = room.response(room.sources([30])[0], room.microphones(2)[0], 16_000)
    remaining = 10 * np.log10(np.cumsum(response[::-1] ** 2)[::-1] / np.sum(response**2))
    assert 3 * np.count_nonzero((remaining < -5) & (remaining > -25)) / 16_000 == pytest.approx(
        reverberation, rel=0.35
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mix_instant(PAIR[:1], [[1], [1]]), "2 to 8 sounds"),
        (lambda: mix_instant(PAIR, np.eye(3)), "2 columns"),
        (lambda: mix_instant(PAIR, MATRIX, noise=np.nan), "noise"),
        (lambda: mix_instant([PAIR[0], Recording(np.zeros((9000, 1)), 16_000)], MATRIX), "Sound 2 is silent"),
        (lambda: mix_room(PAIR, angles=[10]), "one angle"),
        (lambda: mix_room(PAIR, Room(distance=9)), "inside the room"),
        (lambda: mix_nonlinear(PAIR, MATRIX, 0), "drive"),
        (lambda: Room(5), "reverberation"),
        (lambda: demo_sound("../john"), "sound"),
    ],
)
def test_mixers_refuse_what_they_cannot_make(make, message):
    with pytest.raises(InputError, match=message):
        make()


def table_with(first):
    leads = np.random.default_rng(0).normal(size=(len(first), 2))
    return read_table(
        "t a b\n" + "\n".join(f"{t:.4f} {a} {b}" for t, (a, b) in zip(first, leads, strict=True))
    )


@pytest.mark.parametrize(
    ("times", "rate"),
    [
        (np.arange(500) / 250, 250),
        (1.7e9 + np.arange(500) / 360, 360),
        (np.delete(np.arange(600) / 250, slice(200, 300)), 250),
    ],
    ids=["even", "rounded", "with a gap"],
)
def test_a_time_column_gives_the_rate_and_is_no_channel(times, rate):
    recording = from_table(table_with(times))
    assert (recording.names, recording.is_sound) == (("a", "b"), False)
    assert recording.rate == pytest.approx(rate, rel=1e-3)
    assert "taken as time" in recording.notes[-1]


def test_a_column_that_never_falls_is_a_channel_only_if_chosen():
    recording = from_table(table_with(np.random.default_rng(1).exponential(size=500).cumsum()))
    assert (recording.names, recording.rate) == (("a", "b"), 1)
    assert "never falling, as time does: t" in recording.notes[-1]
    assert from_table(table_with(np.arange(500) / 250), ["t", "b"]).names == ("t", "b")
