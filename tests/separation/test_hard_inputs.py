import tracemalloc

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks import separation_cases as cases
from itlviz import InputError
from itlviz.data.audio import Recording, Room, encode_wav, join, mix_instant, mix_room, read_audio, resample
from itlviz.separation import amari_error, score, separate
from tests.separation.mixtures import MATRIX, instant, room, sound, sounds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LEFT, RIGHT = instant().recording.samples.T
both_kinds = pytest.mark.parametrize("mixture", [instant, room])


def as_file(*channels):
    return read_audio(encode_wav(np.column_stack(channels), 16_000), "take.wav")


@pytest.mark.parametrize(
    "channels",
    [
        (LEFT,),
        (LEFT, LEFT),
        (LEFT, -0.37 * LEFT),
        (LEFT, 0 * LEFT),
        (LEFT, 0 * LEFT + 0.1),
        (0 * LEFT, 0 * LEFT),
    ],
    ids=["mono", "equal", "panned", "silent", "constant", "all silent"],
)
@pytest.mark.parametrize("mixing", ["auto", "room"])
def test_one_signal_is_told_that_two_are_needed(channels, mixing):
    for recording in (as_file(*channels), sound(np.column_stack(channels))):
        with pytest.raises(InputError, match="Two different recordings"):
            separate(recording, mixing=mixing)


@both_kinds
def test_copies_and_silent_channels_are_left_out_with_notes(mixture):
    left, right = mixture().recording.samples.T
    dither = np.random.default_rng(0).triangular(-1, 0, 1, len(left)) / 32768
    result = separate(as_file(dither, left, right, left, (left - right) / 2))
    assert result.sources.shape == (len(left), 2)
    assert "take.wav, channel 1 is silent" in result.notes[0]
    assert "only 2 different signals" in result.notes[1]
    assert mixture().score(result.sources).sir.min() > 20


def test_the_same_stereo_file_twice_gives_two_sources():
    result = separate(join([as_file(LEFT, RIGHT)] * 2))
    assert (result.sources.shape[1], result.verdict.separated) == (2, True)


@pytest.mark.parametrize("difference", ["compression", "hiss"])
def test_one_sound_with_faint_differences_is_no_success(difference):
    voice = sounds("john")[0].samples
    if difference == "compression":
        other = read_audio(cases.encode(voice, 16_000, "mp3", "libmp3lame")).samples
    else:
        other = voice + np.random.default_rng(0).normal(0, 0.002, voice.shape)
    assert separate(join([sound(voice), sound(other)])).verdict.reason == "single"


def test_files_of_different_lengths_and_rates():
    result = separate(join([resample(sound(LEFT[:, None]), 44_100), sound(RIGHT[:100_000, None])]))
    assert (result.rate, len(result.sources), len(result.notes)) == (16_000, 100_000, 2)
    assert score(result.sources, instant().truth[:100_000]).sir.min() > 40
    assert (result.mixing, result.verdict.separated) == ("instant", True)


@both_kinds
@pytest.mark.parametrize(
    ("zeros", "offset", "gain"), [(32_000, 0, 1), (0, 0.3, 1), (0, 0, 1e-4), (0, 0, 50), (32_000, 3, 1e-4)]
)
def test_silence_offset_and_level_change_nothing(mixture, zeros, offset, gain):
    samples = mixture().recording.samples
    changed = np.pad((samples + np.float32([offset, -offset / 2])) * np.float32(gain), ((zeros, 0), (0, 0)))
    plain, result = separate(sound(samples)), separate(sound(changed))
    assert (result.mixing, result.verdict.reason) == (plain.mixing, "separated")
    assert np.abs(result.sources).max(axis=0) == pytest.approx(0.9)
    assert result.sources.std(axis=0).min() > 0.03
    assert np.diag(np.corrcoef(result.sources[zeros:].T, plain.sources.T), 2).min() > 0.999


@pytest.mark.parametrize("mixing", ["auto", "room"])
@pytest.mark.parametrize(("count", "colour"), [(500, 0), (60_000, 0), (60_000, 0.95)])
def test_gaussian_noise_cannot_be_identified(count, colour, mixing):
    count = max(count, 5000) if mixing == "room" else count
    noise = lfilter([1], [1, -colour], np.random.default_rng(count).normal(size=(count, 2)), axis=0)
    result = separate(sound(noise @ MATRIX.T), mixing=mixing)
    assert (result.detected, result.verdict.reason) == ("instant", "gaussian")
    assert "cannot be identified" in result.verdict.text


def test_one_gaussian_source_is_no_obstacle_and_two_spoil_only_each_other():
    noise = np.random.default_rng(0).normal(size=(len(LEFT), 2))
    truth = np.column_stack([instant().truth[:, 0], noise])
    assert separate(sound(truth[:, :2] @ MATRIX.T)).verdict.separated
    result = separate(sound(truth @ (np.eye(3) + 0.4)))
    scores = score(result.sources, truth)
    assert scores.sir[0] > 50
    assert set(result.verdict.doubtful) == set(scores.outputs[1:])
    assert result.verdict.text.startswith("Partly separated")


THREE_IN_TWO = [[1, 0.7, 0.2], [0.2, 0.7, 1]]


@pytest.mark.parametrize("names", [("ljspeech", "john", "cori"), ("john", "guitar", "drums")])
def test_two_outputs_for_three_sounds_are_no_success(names):
    result = separate(mix_instant(sounds(*names), THREE_IN_TWO).recording, sources=2)
    assert (result.mixing, result.verdict.reason) == ("instant", "dependent")
    assert "there seem to be 3 sounds" in result.verdict.text


@pytest.mark.parametrize("reverberation", [0.2, 0.35, 0.5])
def test_two_outputs_for_three_voices_in_a_room_are_no_success(reverberation):
    samples = mix_room(sounds("ljspeech", "john", "cori"), Room(reverberation)).recording.samples[:, :2]
    assert separate(sound(samples), sources=2).verdict.reason == "dependent"


@pytest.mark.parametrize("names", [("john", "cori", "guitar"), ("ljspeech", "guitar", "drums")])
def test_an_instrument_too_many_in_a_room_is_no_success(names):
    verdict = separate(sound(mix_room(sounds(*names), Room(0.4)).recording.samples[:, :2]), sources=2).verdict
    assert verdict.reason == "dependent"
    assert "there seem to be 3 sounds" in verdict.text


@pytest.mark.parametrize("law", "bc")
def test_three_noises_in_two_channels_are_no_success(law):
    sources = cases.draw(law, 90_000, np.random.default_rng(0)).reshape(3, -1)
    assert separate(sound((THREE_IN_TWO @ sources).T)).verdict.reason == "dependent"


@pytest.mark.parametrize("method", ["infomax", "renyi"])
def test_a_method_that_fails_on_light_tails_is_caught(method):
    samples, matrix = cases.law_mixture("cc", 5000, np.random.default_rng(0))
    result = separate(sound(samples), method=method, sigma=0.5)
    assert amari_error(result.learning.unmixing, matrix) > 0.5
    assert "Try the most accurate method" in result.verdict.text


@pytest.mark.parametrize("count", [2, 3, 6])
def test_good_separations_raise_no_alarm(count):
    for seed in range(6):
        mixture = cases.instant_mixture(cases.sounds(real=False), count, 0.03 * (seed % 2), seed, 3 + seed)
        result = separate(mixture.recording)
        assert (result.detected, result.verdict.reason) == ("instant", "separated")


@pytest.mark.parametrize("mixing", ["instant", "room"])
@pytest.mark.parametrize("channels", [2, 8])
def test_degenerate_signals_give_finite_outputs(mixing, channels):
    clicks = np.zeros((6000, channels))
    clicks[500 * np.arange(1, channels + 1), np.arange(channels)] = 1
    tones = np.sin(np.outer(np.arange(6000), np.arange(1, channels + 1)) * np.pi / 16)
    for samples in (clicks, tones, np.sign(tones)):
        result = separate(sound(samples), mixing=mixing)
        assert np.isfinite(result.learning.curve).all()
        assert np.abs(result.sources).max(axis=0) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("recording", "settings", "message"),
    [
        (sound(np.ones((100, 9))), {}, "limit is 8"),
        (sound(np.eye(5, 2)), {}, "at least 32 samples"),
        (sound(np.full((100, 2), np.nan)), {}, "NaN"),
        (sound(np.ones((100, 2), complex)), {}, "real samples"),
        (Recording(np.eye(100, 2), 0), {}, "positive rate"),
        (sound(np.eye(100, 2)), {"mixing": "room"}, "at least 4,096"),
        (sound(np.eye(100, 2)), {"mixing": "hall"}, "mixing"),
        (sound(np.eye(100, 2)), {"method": "pca"}, "method"),
        (sound(np.eye(100, 2)), {"sigma": 0}, "sigma"),
        (sound(np.eye(100, 2)), {"seed": -1}, "seed"),
        (sound(np.eye(100, 2)), {"sources": 0}, "whole number from 1"),
        (sound(np.eye(100, 2)), {"sources": 2.5}, "whole number from 1"),
        (sound(np.eye(100, 3)), {"sources": 4}, "at most 3 sources"),
        (instant().recording, {"sources": 7}, "at most 6 sources"),
        (Recording(np.ones((200, 129)), 1, is_sound=False), {}, "limit is 128"),
    ],
)
def test_refusals_name_the_cause(recording, settings, message):
    with pytest.raises(InputError, match=message):
        separate(recording, **settings)


@both_kinds
def test_the_same_seed_gives_the_same_bits(mixture):
    first, second = (separate(mixture().recording, seed=3).sources for _ in range(2))
    np.testing.assert_array_equal(first, second)


@both_kinds
def test_progress_only_rises_and_can_cancel(mixture):
    fractions = []
    separate(mixture().recording, progress=lambda fraction, text: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    def cancel(fraction, text):
        if fraction > 0.3:
            raise TimeoutError(text)

    with pytest.raises(TimeoutError, match="Unmixing"):
        separate(mixture().recording, progress=cancel)


@both_kinds
def test_ten_minutes_of_48_khz_stereo(mixture):
    recording = Recording(np.tile(resample(mixture().recording, 48_000).samples, (75, 1)), 48_000)
    tracemalloc.start()
    result = separate(recording)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.sources.shape == (600 * 48_000, 2)
    assert peak < 3.5 * recording.samples.nbytes
    ending = resample(Recording(result.sources[-8 * 48_000 :], 48_000), 16_000)
    assert mixture().score(ending.samples).sir.min() > 18


def test_a_source_that_sounds_for_a_moment_in_a_long_recording_is_found():
    truth = np.column_stack([np.tile(instant().truth[:, 1], 40), np.zeros(40 * len(LEFT))])
    truth[3_000_000:3_004_000, 1] = instant().truth[20_000:24_000, 0]
    result = separate(sound(truth @ MATRIX.T))
    assert amari_error(result.learning.unmixing, MATRIX * truth.std(axis=0)) < 1e-3


def test_many_channels_of_gaussian_noise_are_not_called_separated():
    samples = np.random.default_rng(0).normal(size=(2400, 48))
    assert separate(Recording(samples, 1, is_sound=False)).verdict.text.startswith("Not separated")
