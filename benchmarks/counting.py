"""Recordings with more or fewer sounds than channels, beside FastMNMF2, and how often the verdict is true.

The methods were tuned on other recordings than `UNTUNED`, but for one rule on the peaks that AAC scatters.
Times are CPU time.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.signal import istft, stft

from benchmarks import separation_cases as cases
from benchmarks.goals import Goals
from benchmarks.timing import milliseconds, print_table
from itlviz.data.audio import Mixture, Recording, mix_instant, read_audio, resample
from itlviz.separation import score, separate

UNTUNED = ("speech-1040.flac", "speech-1081.flac", "speech-5703.ogg", "strings.ogg", "trumpet.ogg")
SEEDS = range(7000, 7012)
PEER_SEEDS = 6  # The peer takes seconds for each mixture.
Pool = list[Recording]


def untuned_sounds() -> Pool:
    """Without the data folder these are the built-in sounds, on which the constants were chosen."""
    if folder := cases.data_folder():
        return [resample(read_audio(folder / "sounds" / name), cases.RATE) for name in UNTUNED]
    return cases.sounds(real=False)


def panned_mixture(pool: Pool, count: int, seed: int) -> Mixture:
    """Random pans at least 10° apart, and levels within ±3 dB."""
    rng = np.random.default_rng([count, seed])
    turns = np.radians(np.sort(rng.uniform(0, 100 - 10 * count, count)) + 10 * np.arange(count))
    gains = 10 ** rng.uniform(-0.15, 0.15, count)
    return mix_instant(cases.clips(pool, count, 8, rng), np.array([np.cos(turns), np.sin(turns)]) * gains)


def fastmnmf2(samples: np.ndarray, count: int, seed: int) -> np.ndarray:
    """pyroomacoustics' own defaults, which are 30 iterations and 8 bases, on frames of 2,048 samples."""
    import pyroomacoustics as pra

    frames = {"nperseg": 2048, "noverlap": 1536}
    spectra = stft(samples.T.astype(float), **frames)[2].T
    np.random.seed(seed)  # It takes no generator.
    outputs = pra.bss.fastmnmf2(spectra / spectra.std(), n_src=count)
    return istft(outputs.T, **frames)[1].T[: len(samples)]


def cpu_timed(work: Callable[[], object]) -> tuple:
    start = time.process_time()
    return work(), time.process_time() - start


def beside_peer(mixtures: list[Mixture], is_count_given: bool) -> tuple[list, float, float, float]:
    """The cells of a row, then our mean SDR, our least lead over the peer, and our speed over its."""
    count, ours, theirs, counted = mixtures[0].truth.shape[1], [], [], 0
    for seed, mixture in enumerate(mixtures):
        result, took = cpu_timed(
            partial(separate, mixture.recording, sources=count if is_count_given else None)
        )
        counted += (separate(mixture.recording) if is_count_given else result).count == count
        ours.append((mixture.score(result.sources).sdr.mean(), took))
        if seed < PEER_SEEDS:
            outputs, took = cpu_timed(partial(fastmnmf2, mixture.recording.samples, count, seed))
            theirs.append((mixture.score(outputs).sdr.mean(), took))
    (sdr, took), (peer_sdr, peer_took) = np.mean(ours, axis=0), np.mean(theirs, axis=0)
    lead = np.subtract(ours[:PEER_SEEDS], theirs)[:, 0].min()
    cells = [
        f"{counted} of {len(mixtures)}", f"{sdr:.1f}", f"{np.min(ours, axis=0)[0]:.1f}", f"{peer_sdr:.1f}",
        f"{lead:+.1f}", milliseconds(took), milliseconds(peer_took),
    ]  # fmt: skip
    return cells, sdr, lead, peer_took / took


def panned_rows(pool: Pool, goals: Goals) -> Iterator[list]:
    leads, speeds = [], []
    for count, goal in ((3, 16), (4, 12), (5, None)):
        cells, sdr, lead, speed = beside_peer([panned_mixture(pool, count, seed) for seed in SEEDS], False)
        leads.append(lead)
        speeds.append(speed)
        if goal:
            goals.at_least(f"{count} panned sounds: mean SDR in dB", goal, [sdr])
        yield [count, *cells]
    goals.at_least("Panned sounds: dB above FastMNMF2", 0, leads)
    goals.at_least("Panned sounds: times FastMNMF2's speed", 2, speeds)


def lossy_rows(pool: Pool) -> Iterator[list]:
    codecs = {"AAC": ("ipod", "aac"), "MP3": ("mp3", "libmp3lame"), "Opus": ("webm", "libopus")}
    for name, kilobits in (("AAC", 128), ("AAC", 64), ("MP3", 128), ("Opus", 96)):
        row = [name, kilobits]
        for count in (2, 3, 4):
            files = (
                cases.compressed(panned_mixture(pool, count, s), *codecs[name], kilobits) for s in SEEDS[:8]
            )
            row.append(sum(separate(Recording(each, 48_000)).count == count for each in files))
        yield row


def talker_rows(pool: Pool, goals: Goals) -> Iterator[list]:
    leads = []
    for reverberation in (0.15, 0.3):
        rooms = [cases.room_mixture(pool[:3], 3, reverberation, seed, microphones=2) for seed in SEEDS[:6]]
        cells, _, lead, _ = beside_peer(rooms, True)
        leads.append(lead)
        yield [reverberation, *cells]
    goals.at_least("Three talkers at two microphones: dB above FastMNMF2", 0, leads)


def spare_mixture(pool: Pool, count: int, channels: int, reverberation: float, seed: int) -> Mixture:
    """With 1% of sensor noise. No reverberation means an instant mixture."""
    rng = np.random.default_rng([channels, seed])
    if not reverberation:
        return mix_instant(cases.clips(pool, count, 8, rng), rng.normal(size=(channels, count)), 0.01, seed)
    mixture = cases.room_mixture(pool, count, reverberation, seed, microphones=channels)
    samples = mixture.recording.samples
    samples += rng.normal(0, 0.01 * samples.std(), samples.shape)
    return mixture


def spare_rows(pool: Pool, goals: Goals) -> Iterator[list]:
    leads = []
    for count, channels, reverberation in (
        (2, 6, 0),
        (3, 4, 0),
        (2, 3, 0.2),
        (2, 6, 0.2),
        (2, 4, 0.4),
        (3, 6, 0.3),
    ):
        sdrs, counted = [], 0
        for seed in SEEDS[:6]:
            mixture = spare_mixture(pool, count, channels, reverberation, seed)
            results = [separate(mixture.recording, sources=each) for each in (None, channels)]
            counted += results[0].count == count
            sdrs.append([mixture.score(each.sources).sdr.mean() for each in results])
        ours, best = np.mean(sdrs, axis=0)
        leads.append(round(ours - best, 1))
        least = -np.diff(sdrs).max()
        yield [
            count,
            channels,
            reverberation or "instant",
            f"{counted} of 6",
            f"{ours:.1f}",
            f"{best:.1f}",
            f"{least:+z.1f}",
        ]
    goals.at_least("Spare microphones: dB above the best of an output for each", 0, leads)


def verdict_rows(pool: Pool) -> Iterator[list]:
    tally: Counter[tuple[int, int]] = Counter()
    for seed in range(SEEDS[0], SEEDS[0] + 72):
        count, reverberation, noise = (
            (2, 2, 3)[seed % 3],
            (0.15, 0.25, 0.4, 0.5)[seed % 4],
            (0, 0.1, 0, 0.3, 0)[seed % 5],
        )
        mixture = cases.room_mixture(pool, count, reverberation, seed, microphones=2)
        samples = mixture.recording.samples
        samples += np.random.default_rng(seed).normal(0, noise * samples.std(), samples.shape)
        result = separate(mixture.recording)
        quality = np.digitize(score(result.sources, mixture.truth, mixture.taps).sir.mean(), [5, 10])
        tally[quality, "not cleanly" in result.verdict.text if result.verdict.separated else 2] += 1
    for quality, name in enumerate(("Under 5 dB", "5 to 10 dB", "Over 10 dB")):
        yield [name, *(tally[quality, said] for said in range(3))]


def main() -> None:
    pool, goals = untuned_sounds(), Goals()
    separate(panned_mixture(pool, 3, 0).recording)
    beside = ["Counted right", "itlviz", "Worst", "FastMNMF2", "Smallest lead", "itlviz ms", "FastMNMF2 ms"]
    print_table(
        "Sounds panned in 8 s of stereo: mean SDR in dB", ["Sounds", *beside], panned_rows(pool, goals)
    )
    print_table(
        "Lossy stereo files whose sounds were counted right, out of 8",
        ["Codec", "kbit/s", "2 sounds", "3 sounds", "4 sounds"],
        lossy_rows(pool),
    )
    print_table(
        "Three talkers at two microphones: mean SDR in dB with the count given",
        ["Reverberation, s", *beside],
        talker_rows(pool, goals),
    )
    print_table(
        "Spare microphones: mean SDR in dB, beside the best outputs when there is one for each microphone",
        [
            "Sounds",
            "Microphones",
            "Reverberation, s",
            "Counted right",
            "itlviz",
            "Best of all",
            "Smallest lead",
        ],
        spare_rows(pool, goals),
    )
    print_table(
        "The verdict on 72 rooms with two microphones, two or three sounds, and up to 30% of sensor noise",
        ["True mean SIR", "Separated", "Separated, but not cleanly", "Not separated"],
        verdict_rows(pool),
    )
    goals.print()


if __name__ == "__main__":
    main()
