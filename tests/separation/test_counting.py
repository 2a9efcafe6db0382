"""Recordings whose number of sounds is not their number of channels, and verdicts on hopeless ones."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import separation_cases as cases
from itlviz.data.audio import Recording, Room, mix_instant, mix_panned, mix_room, read_audio, resample
from itlviz.separation import score, separate
from itlviz.separation.dependence import judged, measure_dependence
from itlviz.separation.spectra import stokes
from tests.separation.mixtures import instant, sound, sounds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAMES = ("ljspeech", "guitar", "john", "drums", "cori")


def short(*names, seconds=4):
    return [sound(each.samples[: 16_000 * seconds]) for each in sounds(*names)]


@pytest.mark.parametrize(("count", "least"), [(2, 50), (3, 14), (4, 10), (5, 6)])
def test_panned_sounds_are_counted_located_and_separated(count, least):
    angles = np.linspace(8, 80, count)
    mixture = mix_panned(short(*NAMES[:count]), angles)
    result = separate(mixture.recording)
    assert (result.count, result.mixing, result.verdict.separated) == (count, "instant", True)
    assert np.sort(result.directions.angles[:count]) == pytest.approx(angles, abs=0.5)
    assert mixture.score(result.sources).sdr.mean() > least
    assert ("not cleanly" in result.verdict.text) == (count > 2)


@pytest.mark.parametrize("seed", range(4))
def test_any_two_channels_of_three_sounds_give_the_same_sounds(seed):
    mixture, rng = mix_panned(short(*NAMES[:3], seconds=3), [10, 45, 80]), np.random.default_rng(seed)
    blend = cases.random_matrix(2, rng, 5) * 10 ** rng.uniform(-3, 1, 2)
    result = separate(sound(mixture.recording.samples @ blend + rng.normal(size=2)))
    assert score(result.sources, separate(mixture.recording).sources).sdr.min() > 25


def test_a_long_song_has_no_seams_and_keeps_its_silence_and_order():
    mixture = mix_panned(short(*NAMES[:3]), [10, 45, 80])
    gains = np.array([1, 0.7, 0.5])
    once = mixture.truth @ (mixture.matrix * gains).T
    result = separate(sound(np.pad(np.tile(once, (4, 1)), ((16_000, 0), (0, 0)))))
    assert not result.sources[:8000].any()
    scores = [mixture.score(each) for each in result.sources[16_000:].reshape(4, -1, 3)]
    assert {each.outputs for each in scores} == {(0, 1, 2)}
    assert np.ptp([each.sdr for each in scores], axis=0).max() < 1


@pytest.mark.parametrize("angles", [(29, 47), (10, 70), (15, 45, 75)])
def test_joint_stereo_coding_adds_no_sound_in_the_middle(angles):
    mixture = mix_panned(short(*NAMES[: len(angles)], seconds=3), angles)
    samples = resample(mixture.recording, 44_100).samples
    result = separate(read_audio(cases.encode(samples, 44_100, "ipod", "aac")))
    assert (result.count, result.verdict.separated) == (len(angles), True)


def test_the_public_stereo_song_has_three_sounds(public_data):
    (path,) = (public_data / "mixtures" / "three-in-two").iterdir()
    result = separate(read_audio(path))
    assert (result.count, result.verdict.separated) == (3, True)
    assert not separate(read_audio(path), sources=2).verdict.separated


@pytest.mark.parametrize(
    ("true", "given", "words"),
    [(3, 4, "4 sounds cannot"), (2, 3, "3 sounds cannot"), (4, 3, "to be 4 sounds"), (3, 1, "only one")],
)
def test_a_wrong_count_is_obeyed_but_is_no_success(true, given, words):
    result = separate(mix_panned(short(*NAMES[:true]), np.linspace(10, 80, true)).recording, sources=given)
    assert (result.count, result.verdict.separated) == (given, False)
    assert words in result.verdict.text


@pytest.mark.parametrize(
    ("count", "channels", "noise"), [(2, 6, 0.01), (2, 3, 0.1), (3, 8, 0.2), (1, 4, 0.03)]
)
def test_spare_channels_of_an_instant_mixture_give_no_outputs(count, channels, noise):
    matrix = np.random.default_rng(channels).normal(size=(channels, 3)) * (np.arange(3) < count)
    mixture = mix_instant(short(*NAMES[:3]), matrix, noise)
    result, every = separate(mixture.recording), separate(mixture.recording, sources=channels)
    assert (result.count, every.count, result.verdict.separated) == (count, channels, count > 1)
    ours, best = (score(each.sources, mixture.truth[:, :count]).sdr for each in (result, every))
    assert ours == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("faint", ["voice", "tone"])
def test_a_faint_sound_is_still_a_sound(faint):
    third = sounds("cori")[0].samples[:, 0] if faint == "voice" else np.sin(0.2 * np.arange(128_000))
    truth = np.column_stack([instant().truth, 0.01 * third / third.std()])
    assert separate(sound(truth @ (np.eye(3) + 0.4))).count == 3


def test_spare_microphones_in_a_room_make_each_talker_cleaner():
    mixture = mix_room(short("ljspeech", "john", seconds=6), Room(0.25), noise=0.01, microphones=4)
    result, every = separate(mixture.recording), separate(mixture.recording, sources=4)
    assert (result.count, result.verdict.separated) == (2, True)
    assert "Found 2 sounds in 4 channels" in result.notes[-1]
    assert mixture.score(result.sources).sdr.mean() > mixture.score(every.sources).sdr.mean() + 1


def test_one_talker_in_a_room_is_one_sound():
    mixture = mix_room([*short("john"), *short("john")], Room(0.3), [20, 20], noise=0.01)
    result = separate(mixture.recording)
    assert (result.count, result.verdict.reason) == (1, "single")


@pytest.mark.parametrize("given", [None, 3])
def test_three_talkers_at_two_microphones(given):
    mixture = mix_room(sounds("ljspeech", "john", "cori"), Room(0.2), microphones=2)
    result = separate(mixture.recording, sources=given)
    assert (result.count, result.mixing, result.verdict.separated) == (3, "room", True)
    assert mixture.score(result.sources).sdr.min() > 5


def test_two_talkers_are_not_passed_as_three():
    result = separate(mix_room(short("ljspeech", "john")).recording, sources=3)
    assert (result.count, result.verdict.separated) == (3, False)


def test_a_noisy_room_is_a_room_and_is_separated():
    mixture = mix_room(sounds("ljspeech", "john"), angles=[-50, 40], noise=0.3)
    result = separate(mixture.recording)
    assert (result.detected, result.count, result.verdict.separated) == ("room", 2, True)
    assert mixture.score(result.sources).sir.min() > 14


@pytest.mark.parametrize("mixing", ["auto", "room"])
@pytest.mark.parametrize("case", ["unrelated", "out of step"])
def test_channels_that_come_back_as_they_were_are_no_success(case, mixing):
    samples = instant().truth
    if case == "out of step":
        left, right = instant().recording.samples.T
        samples = np.column_stack([left, np.roll(right, 20_000)])
    verdict = separate(sound(samples), mixing=mixing).verdict
    assert verdict.text.startswith("Not separated")
    assert verdict.doubtful == (0, 1)


def test_an_unrelated_channel_or_file_is_named():
    recording = sound(np.column_stack([instant().recording.samples, sounds("cori")[0].samples]))
    verdict = separate(recording).verdict
    assert (verdict.reason, len(verdict.doubtful)) == ("unchanged", 1)
    assert "b.wav" in separate(replace(recording, unrelated=("b.wav",))).verdict.text


@pytest.mark.parametrize(("degrees", "reason"), [(0, "unchanged"), (15, "separated")])
def test_a_slight_turn_of_white_noises_is_a_real_mixture(degrees, reason):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    samples = np.random.default_rng(0).uniform(size=(5000, 2)) @ [[cos, sin], [-sin, cos]]
    assert separate(Recording(samples, 1, is_sound=False)).verdict.reason == reason


def test_a_wide_table_keeps_the_sources_asked_for():
    rng = np.random.default_rng(0)
    truth = rng.laplace(size=(4000, 3))
    samples = truth @ rng.normal(size=(3, 40)) + rng.normal(0, 0.05, (4000, 40))
    result = separate(Recording(samples, 1, is_sound=False), sources=3)
    assert result.verdict.separated
    assert score(result.sources, truth).sdr.min() > 22


@pytest.mark.parametrize("link", [np.square, np.abs, np.negative])
def test_one_dependent_pair_is_found_among_many(link):
    samples = np.random.default_rng(0).normal(size=(3000, 40))
    samples[:, 31] += link(samples[:, 7])
    qmi = measure_dependence(judged(samples), 1).pair_qmi
    assert sorted(np.unravel_index(qmi.argmax(), qmi.shape)) == [7, 31]


def test_stokes_parameters_rebuild_the_outer_product():
    rng = np.random.default_rng(0)
    pair = rng.normal(size=2) + 1j * rng.normal(size=2)
    total, difference, real, imaginary = stokes(pair)
    rebuilt = [[total + difference, real + 1j * imaginary], [real - 1j * imaginary, total - difference]]
    np.testing.assert_allclose(rebuilt, 2 * np.outer(pair, pair.conj()))
