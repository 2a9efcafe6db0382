import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import separation_cases as cases
from itlviz import InputError
from itlviz.data.audio import Recording, Room, join, mix_room
from itlviz.data.audio.resampling import read_at
from itlviz.separation import score, separate
from tests.separation.mixtures import instant, room, sounds

RATE = 16_000
LEFT, RIGHT = room().recording.samples.T


def mono(signal, name=None):
    return Recording(np.float32(signal)[:, None], RATE, (name,) if name else ())


def babble(seconds):
    """Other sound, which only one device hears."""
    flute = sounds("flute")[0].samples[:, 0]
    return LEFT.std() / flute.std() * np.resize(flute, round(seconds * RATE))


def stated(recording):
    """The seconds by which the second file started later, and its drift in ppm, as the notes give them."""
    text = " ".join(recording.notes)
    start, clock = re.search(r"([\d.]+) s (after|before)", text), re.search(r"([\d.]+) ppm (fast|slow)", text)
    return [float(m[1]) * (1 if m[2] in ("after", "fast") else -1) if m else 0 for m in (start, clock)]


@pytest.mark.parametrize(("late", "ppm"), [(0.15, 0), (-2.5, 200), (59.5, -200), (0, 60), (-59.5, 12)])
def test_the_offset_and_the_drift_are_found_and_stated(late, ppm):
    first = np.r_[babble(max(late, 0)), LEFT]
    second = cases.by_clock(np.r_[babble(max(-late, 0)), RIGHT], ppm)
    joined = join([mono(first, "a.wav"), mono(second, "b.wav")])
    assert joined.notes[0].startswith("b.wav started")
    assert stated(joined) == [pytest.approx(late, abs=0.002), pytest.approx(ppm, abs=1)]
    assert joined.seconds == pytest.approx(8, abs=0.002)
    assert joined.unrelated == ()


def test_two_phones_separate_as_well_as_one_recorder():
    first = cases.phone(LEFT, 44_100, ("ipod", "aac"))
    in_step, apart = (
        separate(join([first, cases.phone(signal, 48_000, ("ogg", "libopus"))]))
        for signal in (RIGHT, cases.by_clock(np.r_[babble(1.3), RIGHT, babble(1)], -140))
    )
    sdrs = []
    for result in (in_step, apart):
        outputs = cases.resample(Recording(result.sources, result.rate), RATE).samples[:120_000]
        sdrs.append(score(outputs, room().truth[:120_000], room().taps).sdr.mean())
    assert sdrs[1] > max(sdrs[0] - 2, 12)
    assert apart.verdict.reason == in_step.verdict.reason


@pytest.mark.parametrize("matrix", [[[1, 0.6], [0.5, 1]], [[1, 1], [1, -1]]])
def test_an_instant_mixture_in_two_files_is_lined_up_to_the_sample(matrix):
    samples = np.float32(instant().truth @ np.transpose(matrix))
    joined = join([mono(samples[:, 0]), mono(samples[12_345:, 1])])
    np.testing.assert_array_equal(joined.samples, samples[12_345:])


def test_drift_alone_leaves_the_first_file_where_it_was():
    joined = join([mono(LEFT), mono(cases.by_clock(RIGHT, 60))])
    np.testing.assert_array_equal(joined.samples[:100_000, 0], LEFT[:100_000])
    assert np.std(joined.samples[:100_000, 1] - RIGHT[:100_000]) < 0.05 * RIGHT.std()


@pytest.mark.parametrize("gain", [1e-20, -1, 1e30])
def test_the_level_of_a_file_does_not_matter(gain):
    assert stated(join([mono(LEFT), mono(gain * RIGHT[4000:])]))[0] == pytest.approx(0.25, abs=0.002)


def taking_turns():
    first, second = (each.samples for each in sounds("cori", "john"))
    early = np.arange(len(first))[:, None] < len(first) / 2
    turns = [Recording(first * early, RATE), Recording(second * ~early, RATE)]
    return mix_room(turns, Room(0, spacing=0.2)).recording.samples


def tones():
    hiss = np.random.default_rng(0).normal(0, 1e-3, (3 * RATE, 2))
    return np.sin(np.outer(np.arange(3 * RATE), [0.17, 0.31])) @ [[1, 0.5], [0.6, 1]] + hiss


@pytest.mark.parametrize(
    "make",
    [
        lambda: room().recording.samples,
        lambda: instant().recording.samples,
        lambda: np.tile(instant().recording.samples[20_000:28_000], (12, 1)),
        taking_turns,
        tones,
        lambda: room().recording.samples * [1, 0],
    ],
    ids=["room", "instant", "loop", "turns", "tones", "silent"],
)
def test_files_that_are_in_step_are_left_as_they_are(make):
    samples = np.float32(make())
    joined = join(map(mono, samples.T))
    np.testing.assert_array_equal(joined.samples, samples)
    assert (joined.notes, joined.unrelated) == ((), ())


@pytest.mark.parametrize("names", [("john", "cori"), ("guitar", "flute"), ("drums", "ljspeech")])
def test_unrelated_files_are_named_and_not_called_separated(names):
    joined = join(mono(each.samples[:, 0], name) for each, name in zip(sounds(*names), names, strict=True))
    assert joined.unrelated == names[1:]
    assert joined.notes[0].startswith(f"No sound in common was found between {names[1]} and {names[0]}")
    assert not separate(joined).verdict.separated


def test_a_stray_first_file_does_not_stop_the_others_from_being_lined_up():
    joined = join([mono(babble(8), "stray"), mono(LEFT, "left"), mono(RIGHT[8000:], "right")])
    assert joined.unrelated == ("stray",)
    assert stated(joined)[0] == pytest.approx(0.5, abs=0.002)


def test_files_that_never_all_overlap_are_refused():
    with pytest.raises(InputError, match="no time during which all"):
        join([mono(LEFT), mono(RIGHT[:48_000]), mono(RIGHT[80_000:])])


@settings(max_examples=15, deadline=None)
@given(st.floats(30, 500), st.floats(-2.5e-4, 2.5e-4), st.floats(0.01, 2.7))
def test_a_tone_is_read_between_its_samples(first, drift, speed):
    count = 270_000  # More than one chunk.
    read = read_at(np.sin(speed * np.arange(count + 700))[:, None], first + 0.5, 1 + drift + 1e-9, count)
    expected = np.sin(speed * (first + 0.5 + (1 + drift + 1e-9) * np.arange(count)))
    assert np.abs(read[:, 0] - expected).max() < 3e-4
