"""Separating what people really bring: lossy files, tables of many channels, and two phones."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from benchmarks import separation_cases as cases
from benchmarks.goals import Goals
from benchmarks.timing import milliseconds, peak_bytes, print_table
from itlviz import ICA
from itlviz.data.audio import Recording, join, mix_instant, resample
from itlviz.data.audio.joining import side_by_side
from itlviz.separation import score, separate

FIRST_SEED = 7000  # No constant of the methods was chosen on these seeds.
UNTUNED = ("speech-1081", "speech-5703", "trumpet")  # Nor, for lossy files and phones, on these sounds.
AAC, MP3, OPUS = ("ipod", "aac"), ("mp3", "libmp3lame"), ("ogg", "libopus")
CODECS = [
    ("AAC", AAC, 64), ("AAC", AAC, 128), ("AAC", AAC, 256), ("MP3", MP3, 64), ("MP3", MP3, 128),
    ("Opus", OPUS, 32), ("Opus", OPUS, 96), ("Vorbis", ("ogg", "vorbis"), 128),
]  # fmt: skip
# How much earlier the second phone starts in seconds, its drift in ppm, and each phone's rate and format.
PHONES = [
    (0.15, 0, (), ()),
    (0, 60, (), ()),
    (3, -200, (44_100, AAC), (48_000, OPUS)),
    (59, 200, (48_000, AAC), (22_050, MP3)),
]
ROOMS = 8


def cpu_timed(work: Callable[[], object]) -> tuple:
    start = time.process_time()
    return work(), time.process_time() - start


def untuned_sounds() -> list[Recording]:
    if not (folder := cases.data_folder()):
        return cases.sounds(real=False)
    named = zip(sorted((folder / "sounds").iterdir()), cases.sounds(real=True), strict=True)
    return [sound for path, sound in named if path.stem in UNTUNED]


def ours(samples: np.ndarray) -> np.ndarray:
    return ICA().fit(samples).components_


def codec_rows(pool: list[Recording], goals: Goals) -> Iterator[list]:
    mixtures = []
    for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + 12)):
        mixtures.append(mix_instant(cases.clips(pool, 2, 5, rng), cases.random_matrix(2, rng, 4)))
    medians, least = [], []
    for name, form, kilobits in CODECS:
        sirs = np.empty((len(mixtures), 3))
        for row, mixture, rate in zip(sirs, mixtures, (48_000, 24_000) * 6, strict=True):
            samples = cases.compressed(mixture, *form, kilobits, rate)
            row[:] = [
                cases.matrix_sir(f(samples), mixture.matrix) for f in (ours, cases.fastica, cases.picard)
            ]
        leads = sirs[:, 0] - sirs[:, 1:].max(axis=1)
        medians.append(np.median(leads))
        least.append(leads.min())
        yield [
            name, kilobits, *np.median(sirs, axis=0).round(1), f"{sirs[:, 0].min():.1f}",
            f"{sirs[:, 1:].min():.1f}", f"{leads.min():+.1f}", f"{(leads < -3).sum()} of {len(leads)}",
        ]  # fmt: skip
    goals.at_least("Lossy files: median dB above the better peer", -3, medians)
    goals.at_least("Lossy files: dB above the better peer on every single file", -3, least)


def channel_rows(goals: Goals) -> Iterator[list]:
    unmixers, leads = (ours, cases.picard, partial(cases.picard, ortho=True)), []
    kinds = {"Laplace": "b", "Student t₅": "d", "Five laws": "bcdeg"}
    sizes = ((2, 100, 200), (8, 400, 20), (32, 1600, 3), (64, 20_000, 1), (128, 6400, 1))
    for (channels, rows, trials), (name, laws) in product(sizes, kinds.items()):
        results, rng = [], np.random.default_rng([FIRST_SEED, channels])
        for _ in range(trials):
            samples, matrix = cases.law_mixture((laws * channels)[:channels], rows, rng)
            runs = [cpu_timed(partial(unmixer, samples)) for unmixer in unmixers]
            results.append([(cases.matrix_sir(unmixing, matrix), took) for unmixing, took in runs])
        sirs, times = np.mean(results, axis=0).T
        leads.append(sirs[0] - sirs[1:].max())
        megabytes = peak_bytes(partial(ours, samples)) / 1e6
        yield [f"{rows:,} × {channels}", name, *sirs.round(1), *map(milliseconds, times), f"{megabytes:.2g}"]
    goals.at_least("Many channels: dB above the better Picard", -1, leads)


def phone_rows(pool: list[Recording], goals: Goals) -> Iterator[list]:
    rooms = [cases.room_mixture(pool, 2, (0.15, 0.3)[k % 2], FIRST_SEED + k) for k in range(ROOMS)]
    worst = []
    for early, ppm, first_form, second_form in PHONES:
        results = []
        for room in rooms:
            left, right = room.recording.samples.T
            before = right.std() * np.random.default_rng(FIRST_SEED).normal(size=round(early * cases.RATE))
            first, in_step = cases.phone(0.5 * left, *first_form), cases.phone(0.5 * right, *second_form)
            apart = cases.phone(0.5 * cases.by_clock(np.r_[before, right], ppm), *second_form)
            joined, took = cpu_timed(partial(join, [first, apart]))
            sdrs = []
            for recording in (side_by_side([first, in_step]), joined, side_by_side([first, apart])):
                result = separate(recording)
                outputs = resample(Recording(result.sources, result.rate), cases.RATE).samples[:-100]
                count = min(len(outputs), len(room.truth))
                sdrs.append(score(outputs[:count], room.truth[:count], room.taps).sdr.mean())
            results.append([*sdrs, took])
        *sdrs, times = np.transpose(results)
        worst.append((sdrs[1] - sdrs[0]).min())
        forms = " and ".join(f"{form[1][1]} {form[0]:,}" for form in (first_form, second_form) if form)
        yield [
            early, ppm, forms or "lossless", *np.median(sdrs, axis=1).round(1), f"{worst[-1]:+.1f}",
            milliseconds(np.median(times)),
        ]  # fmt: skip
    goals.at_least("Two phones: dB above the same room in step, in every room", -2, worst)


def relation_rows(pool: list[Recording]) -> Iterator[list]:
    pairs = list(
        combinations(
            [*cases.sounds(real=True), *cases.sounds(real=False)[: 6 * bool(cases.data_folder())]], 2
        )
    )
    yield [
        "Unrelated sounds",
        "called unrelated",
        sum(bool(join(pair).unrelated) for pair in pairs),
        len(pairs),
    ]
    untouched = []
    for seed, reverberation in enumerate((0.15, 0.3, 0.5) * ROOMS, FIRST_SEED):
        channels = cases.room_mixture(pool, 2, reverberation, seed).recording.samples.T
        untouched.append(not join(Recording(each[:, None], cases.RATE) for each in channels).notes)
    yield ["Rooms in step", "left untouched", sum(untouched), len(untouched)]


def main() -> None:
    pool, goals = untuned_sounds(), Goals()
    ours(cases.instant_mixture(pool, 3, 0, 0).recording.samples)
    ours(cases.law_mixture("bbb", 500, np.random.default_rng(0))[0])
    print_table(
        "Two sounds after lossy compression: SIR in dB, the median of 12 mixtures and the worst",
        [
            "Codec", "kbit/s", "itlviz", "FastICA", "Picard", "Our worst", "Their worst", "Smallest lead",
            "Over 3 dB behind either",
        ],
        codec_rows(pool, goals),
    )  # fmt: skip
    names = ["itlviz", "Picard", "Picard-O"]
    print_table(
        "Many channels: mean SIR in dB, and processor time",
        ["Rows × channels", "Sources", *names, *(f"{name} ms" for name in names), "itlviz MB"],
        channel_rows(goals),
    )
    print_table(
        f"Two phones in {ROOMS} rooms: median SDR in dB",
        [
            "Offset, s",
            "Drift, ppm",
            "Files",
            "In step",
            "Lined up",
            "Not lined up",
            "Worst change",
            "Lining up, ms",
        ],
        phone_rows(pool, goals),
    )
    print_table("Files that need no lining up", ["Files", "Outcome", "Count", "Of"], relation_rows(pool))
    goals.print()


if __name__ == "__main__":
    main()
