import numpy as np
import pytest

from benchmarks import separation_cases as cases
from itlviz import ICA
from itlviz.data.audio import (
    Recording,
    Room,
    from_table,
    join,
    mix_instant,
    mix_nonlinear,
    mix_room,
    read_audio,
    resample,
)
from itlviz.data.tables import read_table
from itlviz.separation import METHODS, amari_error, score, separate, separate_nonlinear
from tests.separation.mixtures import MATRIX, instant, room, sound, sounds


@pytest.fixture(params=["built-in", "recorded"])
def pool(request):
    if request.param == "recorded":
        request.getfixturevalue("public_data")
    return cases.sounds(real=request.param == "recorded")


@pytest.mark.parametrize("noise", [0, 0.03])
@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("peer", ["fastica", "picard"])
def test_the_default_is_12_db_ahead_of_its_peers(peer, count, noise, pool):
    ours, theirs = [], []
    for seed in range(1000, 1005):
        mixture = cases.instant_mixture(pool, count, noise, seed, seconds=4)
        samples = mixture.recording.samples.astype(float)
        ours.append(cases.matrix_sir(ICA().fit(samples).components_, mixture.matrix))
        theirs.append(cases.matrix_sir(getattr(cases, peer)(samples), mixture.matrix))
    assert np.median(ours) > np.median(theirs) + 12


@pytest.mark.parametrize(("count", "trials", "most"), [(250, 60, 6.5), (1000, 20, 2.8)])
def test_the_default_on_bach_and_jordans_laws(count, trials, most):
    rng = np.random.default_rng(count)
    mixtures = (cases.law_mixture(2 * law, count, rng) for law in cases.LAWS * trials)
    assert 100 * np.mean([amari_error(ICA().fit(x).components_, matrix) for x, matrix in mixtures]) <= most


@pytest.mark.parametrize("method", METHODS)
def test_every_method_separates_and_its_path_can_be_replayed(method):
    result = separate(instant().recording, method=method)
    learning = result.learning
    assert instant().score(result.sources).sir.min() > 35
    assert result.verdict.separated
    assert result.after.qmi < result.before.qmi / 10
    assert len(learning.path) == len(learning.curve)
    assert learning.curve[-1] < learning.curve[0]
    np.testing.assert_array_equal(learning.path[0], np.eye(2))
    np.testing.assert_allclose(np.cov(result.whitening @ instant().recording.samples.T), np.eye(2), atol=0.15)
    assert amari_error(learning.path[-1] @ result.whitening, instant().matrix) < 0.02
    assert amari_error(learning.unmixing, instant().matrix) < 0.02


@pytest.mark.parametrize("method", ["auto", "cs-qmi", "ed-qmi", "shannon"])
def test_four_sources_of_mixed_kinds(method):
    samples, matrix = cases.law_mixture("bceg", 3000, np.random.default_rng(0))
    assert amari_error(ICA(method=method).fit(samples).components_, matrix) < 0.08


@pytest.mark.parametrize("method", ["cs-qmi", "ed-qmi", "shannon", "renyi"])
def test_sigma_reaches_the_criterion(method):
    narrow, wide = (separate(instant().recording, method=method, sigma=sigma) for sigma in (0.1, 1))
    assert narrow.learning.curve[0] != pytest.approx(wide.learning.curve[0], rel=0.05)


def test_noises_that_only_their_densities_tell_apart_beside_a_voice():
    rng = np.random.default_rng(0)
    truth = np.column_stack(
        [instant().truth[:50_000, 0], rng.uniform(-1, 1, 50_000), rng.laplace(size=50_000)]
    )
    result = separate(sound(truth @ rng.normal(size=(3, 3))))
    assert score(result.sources, truth).sir.min() > 30
    assert result.verdict.separated


def median_sir(draw):
    sirs = []
    for rng in map(np.random.default_rng, range(5)):
        sources = draw(rng)
        matrix = cases.random_matrix(sources.shape[1], rng, 4)
        sirs.append(cases.matrix_sir(ICA().fit(sources / sources.std(axis=0) @ matrix.T).components_, matrix))
    return np.median(sirs)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("Three waves", 40),
        ("Three noisy waves", 25),
        ("Heavy tails", 44),
        ("Ties", 60),
        ("Coloured Gaussians", 20),
    ],
)
def test_signals_other_than_sound(name, least):
    assert median_sir(cases.SIGNALS[name]) > least


def test_weakly_coloured_gaussian_sources_count_as_separated():
    sources = cases.SIGNALS["Coloured Gaussians"](np.random.default_rng(0))[:, ::2]
    assert separate(sound(sources @ MATRIX.T)).verdict.separated


@pytest.mark.parametrize("law", "bc")
def test_rows_sorted_by_a_column_are_not_taken_for_a_signal(law):
    samples, matrix = cases.law_mixture(2 * law, 5000, np.random.default_rng(0))
    result = separate(Recording(samples[np.argsort(samples[:, 0])], 1, is_sound=False))
    assert amari_error(result.learning.unmixing, matrix) < 0.04
    assert result.verdict.separated


@pytest.mark.parametrize(
    ("names", "reverberation", "rate", "least"),
    [
        (("ljspeech", "john"), 0.2, 16_000, 18),
        (("cori", "guitar"), 0.3, 44_100, 8),
        (("john", "drums"), 0, 8000, 18),
    ],
)
def test_rooms_are_recognised_and_separated(names, reverberation, rate, least):
    mixture = mix_room([resample(each, rate) for each in sounds(*names)], Room(reverberation))
    result = separate(mixture.recording)
    assert (result.detected, result.mixing, result.verdict.separated) == ("room", "room", True)
    assert mixture.score(result.sources).sdr.mean() > least
    assert result.learning.curve[-1] < result.learning.curve[0]


@pytest.mark.parametrize("blend", [[[1, 1], [1, -1]], [[1, 0.4], [-0.4, 1]]])
def test_a_room_is_separated_however_its_channels_are_blended(blend):
    result = separate(sound(room().recording.samples @ blend))
    assert room().score(result.sources).sir.min() > 18


@pytest.mark.parametrize(
    ("container", "codec"), [("mp3", "libmp3lame"), ("ipod", "aac"), ("webm", "libopus")]
)
def test_a_compressed_instant_mixture_is_still_one(container, codec):
    result = separate(Recording(cases.compressed(instant(), container, codec, 128), 48_000))
    assert result.mixing == "instant"
    assert cases.matrix_sir(result.learning.unmixing, instant().matrix) > 30


def test_a_codecs_errors_in_the_quiet_cells_do_not_mislead(pool):
    leads = []
    for seed in range(1000, 1006):
        mixture = cases.instant_mixture(pool, 2, 0, seed, seconds=4)
        samples = cases.compressed(mixture, "mp3", "libmp3lame", 128)
        ours, theirs = ICA().fit(samples).components_, cases.fastica(samples)
        leads.append(cases.matrix_sir(ours, mixture.matrix) - cases.matrix_sir(theirs, mixture.matrix))
    assert np.mean(leads) > 3


@pytest.mark.parametrize(
    ("container", "codec", "kilobits"),
    [("ipod", "aac", 64), ("ipod", "aac", 128), ("ipod", "aac", 256), ("mp3", "libmp3lame", 48)],
)
def test_a_voice_with_music_keeps_up_with_the_peers_after_a_codec(container, codec, kilobits, pool):
    leads = []
    for voice in pool[:3]:
        pair = [sound(each.samples[16_000:80_000]) for each in (voice, pool[5 if len(pool) > 6 else 3])]
        mixture = mix_instant(pair, MATRIX)
        samples = cases.compressed(mixture, container, codec, kilobits, rate=22_050)
        unmixings = (ICA().fit(samples).components_, cases.fastica(samples), cases.picard(samples))
        ours, *theirs = (cases.matrix_sir(each, mixture.matrix) for each in unmixings)
        assert ours > 33
        leads.append(ours - max(theirs))
    assert np.median(leads) > 0


def test_clipping_does_not_cost_the_lead():
    samples = instant().recording.samples.clip(-0.4, 0.4)
    assert cases.matrix_sir(ICA().fit(samples).components_, instant().matrix) > 60


@pytest.mark.parametrize(
    ("laws", "rows"),
    [(8 * "b", 400), (32 * "c", 1600), (10 * "bcdeg", 2500), (64 * "b", 20_000)],
    ids=lambda value: str(value)[:5],
)
def test_many_channels_are_level_with_picard(laws, rows):
    samples, matrix = cases.law_mixture(laws, rows, np.random.default_rng(rows))
    ours, theirs = ICA().fit(samples).components_, cases.picard(samples)
    assert cases.matrix_sir(ours, matrix) > max(cases.matrix_sir(theirs, matrix) - 0.5, 14)


def test_a_table_of_128_channels_and_50_rows_for_each():
    samples, matrix = cases.law_mixture(128 * "b", 6400, np.random.default_rng(0))
    result = separate(Recording(samples, 1, is_sound=False))
    powers = np.square(result.learning.unmixing @ matrix)
    assert sorted(powers.argmax(axis=1)) == list(range(128))
    assert (powers.max(axis=1) > 0.9 * powers.sum(axis=1)).all()
    assert result.verdict.separated


def test_three_sounds_at_three_microphones():
    mixture = mix_room(sounds("cori", "john", "drums"), Room(0.15))
    assert mixture.score(separate(mixture.recording).sources).sdr.mean() > 10


def test_rooms_come_out_at_least_as_well_as_from_ilrma(pool):
    gains = []
    for seed, reverberation in enumerate((0.15, 0.2, 0.3), 1000):
        mixture = cases.room_mixture(pool, 2, reverberation, seed)
        ours, theirs = separate(mixture.recording).sources, cases.ilrma(mixture.recording.samples, seed)
        gains.append(mixture.score(ours).sdr.mean() - mixture.score(theirs).sdr.mean())
    assert np.mean(gains) > 0


def test_the_kind_of_mixture_can_be_overridden():
    as_instant = separate(room().recording, mixing="instant")
    assert (as_instant.detected, as_instant.mixing, as_instant.verdict.reason) == (
        "room",
        "instant",
        "dependent",
    )
    assert "Unmix it as a room" in as_instant.verdict.text
    as_room = separate(instant().recording, mixing="room", method="renyi")
    assert (as_room.detected, as_room.mixing) == ("instant", "room")
    assert instant().score(as_room.sources).sir.min() > 25
    assert "not used" in as_room.notes[0]


def test_the_network_improves_on_the_linear_result():
    mixture = mix_nonlinear(sounds("john", "guitar"), MATRIX)
    result = separate_nonlinear(mixture.recording)
    assert mixture.score(result.sources).sdr.mean() > mixture.score(result.linear.sources).sdr.mean() + 5
    assert result.curve[-1] < result.curve[0] / 2
    assert np.abs(result.sources).max(axis=0) == pytest.approx(0.9)
    slopes = np.diff(result.bends, axis=0)
    assert (slopes[85] > 1.3 * slopes[50]).all()  # It stretches the loud samples that tanh squeezed.


def test_the_network_stops_before_it_spoils_sounds_that_take_turns():
    voice, other = (each.samples[:80_000] for each in sounds("john", "guitar"))
    pause = np.where(np.arange(80_000) < 40_000, 1, 0.02)[:, None]
    mixture = mix_nonlinear([sound(voice * pause), sound(other * pause[::-1])], MATRIX)
    result = separate_nonlinear(mixture.recording)
    assert len(result.curve) < 51
    assert mixture.score(result.sources).sdr.mean() > mixture.score(result.linear.sources).sdr.mean() - 1


def test_the_aalto_mixture(public_data):
    mixed, truth = (
        join(read_audio(public_data / "mixtures" / "aalto" / f"{name}{k}.wav") for k in (1, 2))
        for name in ("mix", "source")
    )
    result = separate(mixed)
    assert score(result.sources, truth.samples).sir.min() > 60
    assert result.verdict.separated


def test_a_real_room(public_data):
    result = separate(join(map(read_audio, sorted((public_data / "mixtures" / "real-room").iterdir()))))
    assert (result.mixing, result.verdict.separated) == ("room", True)
    assert result.after.shared < result.before.shared / 5


def test_the_foetal_heartbeat_is_found(public_data):
    recording = from_table(read_table(public_data / "tables" / "foetal_ecg.dat"))
    assert (recording.channels, round(recording.rate)) == (8, 250)

    def foetal_rhythm(signal):
        """How closely the signal's power repeats at 125 to 145 beats a minute."""
        power = signal**2 / np.mean(signal**2) - 1
        return max(power[lag:] @ power[:-lag] for lag in range(103, 120)) / (power @ power)

    assert max(map(foetal_rhythm, recording.samples.T)) < 0.3
    assert max(map(foetal_rhythm, separate(recording).sources.T)) > 0.65
