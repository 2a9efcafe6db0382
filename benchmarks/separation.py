"""Blind separation beside FastICA, Picard and ILRMA, all run here and now on the same mixtures."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from benchmarks import separation_cases as cases
from benchmarks.goals import Goals
from benchmarks.timing import best_time, milliseconds, print_table
from itlviz import ICA
from itlviz.data.audio import (
    Mixture,
    Recording,
    join,
    mix_instant,
    mix_nonlinear,
    mix_room,
    read_audio,
    resample,
)
from itlviz.separation import METHODS, amari_error, score, separate, separate_nonlinear

# No constant of the methods was chosen on these seeds.
SEEDS = range(5000, 5010)
SIGNAL_MIXTURES = 40  # Single mixtures differ by several dB, more than the methods do.
MATRIX = np.array([[1, 0.6], [0.5, 1]])
UNMIXERS = {"itlviz": lambda x: ICA().fit(x).components_, "FastICA": cases.fastica, "Picard": cases.picard}
# The frame length, and the frames that cover each instant.
ILRMA_SETTINGS = ((4096, 2), (4096, 4), (5120, 4))


def timed(work: Callable[[], object]) -> tuple:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def instant_rows(pool: list[Recording], goals: Goals) -> Iterator[list]:
    gains = []
    for count, noise in product((2, 3, 4), (0, 0.03, 0.1)):
        results = []
        for seed in SEEDS:
            mixture = cases.instant_mixture(pool, count, noise, seed, seconds=8)
            samples = mixture.recording.samples.astype(float)
            runs = [timed(partial(unmixer, samples)) for unmixer in UNMIXERS.values()]
            results.append([(cases.matrix_sir(unmixing, mixture.matrix), took) for unmixing, took in runs])
        sirs = np.array(results)[..., 0]
        medians, times = np.median(results, axis=0).T
        leads = sirs[:, 0] - sirs[:, 1:].max(axis=1)
        gains.append((medians[0] - medians[1:].max(), times[2] / times[0]))
        yield [
            count, f"{noise:.0%}", *medians.round(1), f"{medians[0] - medians[1:].max():+.1f}",
            f"{leads.min():+.1f}", *map(milliseconds, times), f"{times[2] / times[0]:.1f}",
        ]  # fmt: skip
    goals.at_least("Speech and music: dB above FastICA and Picard", 12, np.array(gains)[:, 0])
    goals.at_least("Speech and music: times Picard's speed", 2, np.array(gains)[:, 1])


def method_rows(pool: list[Recording]) -> Iterator[list]:
    mixtures = [[cases.instant_mixture(pool, count, 0, seed) for seed in SEEDS[:5]] for count in (2, 4)]
    for method in METHODS:
        row = [method]
        for group in mixtures:
            runs = [
                timed(partial(ICA(method=method, random_state=0).fit, m.recording.samples)) for m in group
            ]
            sirs = [
                cases.matrix_sir(fit.components_, m.matrix) for (fit, _), m in zip(runs, group, strict=True)
            ]
            row += [f"{np.median(sirs):.1f}", milliseconds(np.median([took for _, took in runs]))]
        yield row


def amari_errors(laws: list[str], count: int) -> np.ndarray:
    """Times 100, with a row for each mixture and a column for each unmixer."""
    rng = np.random.default_rng([SEEDS[0], count])
    mixtures = (cases.law_mixture(each, count, rng) for each in laws)
    return 100 * np.array([[amari_error(f(x), matrix) for f in UNMIXERS.values()] for x, matrix in mixtures])


def law_rows(goals: Goals) -> Iterator[list]:
    trials = 100
    laws = [2 * law for law in cases.LAWS for _ in range(trials)]
    errors = np.hstack([amari_errors(laws, count) for count in (250, 1000)]).reshape(
        len(cases.LAWS), trials, -1
    )
    for law, row in zip(cases.LAWS, errors.mean(axis=1), strict=True):
        yield [law, *row.round(1)]
    uncertainties = np.sqrt(errors.var(axis=1).mean(axis=0) / len(laws))
    yield ["**mean**", *map("{:.2f} ± {:.2f}".format, errors.mean(axis=(0, 1)), uncertainties)]
    yield ["best published (KGV)", 7.7, "", "", 3.3, "", ""]
    goals.at_most("Bach and Jordan's laws: Amari error at N = 250", 6.5, [errors[..., 0].mean()])
    goals.at_most("Bach and Jordan's laws: Amari error at N = 1000", 2.8, [errors[..., 3].mean()])


def many_law_rows() -> Iterator[list]:
    rng = np.random.default_rng(SEEDS[0])
    for sources, count, published in ((4, 1000, 11), (4, 4000, 4), (8, 2000, 20), (8, 4000, 8)):
        laws = ["".join(rng.choice(list(cases.LAWS), sources)) for _ in range(80 // sources)]
        yield [sources, count, *amari_errors(laws, count).mean(axis=0).round(1), published]


def room_rows(pool: list[Recording], goals: Goals) -> Iterator[list]:
    gains = []
    for count, reverberation, rooms in ((2, 0.15, 5), (2, 0.3, 5), (2, 0.5, 5), (3, 0.2, 3)):
        results, recognised = [], 0
        for seed in range(rooms):
            mixture = cases.room_mixture(
                pool, count, reverberation, SEEDS[seed] + round(1000 * reverberation)
            )
            ours, took = timed(partial(separate, mixture.recording))
            recognised += ours.detected == "room"
            peers = [timed(partial(cases.ilrma, mixture.recording.samples, seed, *s)) for s in ILRMA_SETTINGS]
            results.append([(mixture.score(y).sdr.mean(), t) for y, t in [(ours.sources, took), *peers]])
        sdrs = np.array(results)[..., 0]
        medians, times = np.median(results, axis=0).T
        best = 1 + medians[1:].argmax()
        gains.append((medians[0] - medians[best], times[1:].min() / times[0]))
        yield [
            count, reverberation, f"{recognised} of {rooms}", *medians[[0, best]].round(1),
            f"{(sdrs[:, 0] - sdrs[:, best]).min():+.1f}",
            *map(milliseconds, (times[0], times[best], times[1:].min())),
        ]  # fmt: skip
    goals.at_least("Rooms: dB above ILRMA", 0, np.array(gains)[:, 0])
    goals.at_least("Rooms: times ILRMA's speed", 2, np.array(gains)[:, 1])


def nonlinear_rows() -> Iterator[list]:
    for real in (False, True) if cases.data_folder() else (False,):
        sdrs = []
        for pair in list(combinations(cases.sounds(real), 2))[1::3]:
            mixture = mix_nonlinear(pair, MATRIX)
            result = separate_nonlinear(mixture.recording)
            sdrs.append([mixture.score(each.sources).sdr.mean() for each in (result.linear, result)])
        gains = np.diff(sdrs)
        name = "recorded" if real else "built-in"
        yield [
            name,
            len(sdrs),
            *np.median(sdrs, axis=0).round(1),
            f"{gains.min():+.1f} to {gains.max():+.1f}",
        ]


def signal_rows(goals: Goals) -> Iterator[list]:
    gains = []
    for name, make in cases.SIGNALS.items():
        results = []
        for rng in map(np.random.default_rng, range(SEEDS[0], SEEDS[0] + SIGNAL_MIXTURES)):
            sources = make(rng)
            matrix = cases.random_matrix(sources.shape[1], rng, 4)
            runs = [timed(partial(f, sources / sources.std(axis=0) @ matrix.T)) for f in UNMIXERS.values()]
            results.append([(cases.matrix_sir(unmixing, matrix), took) for unmixing, took in runs])
        medians, times = np.median(results, axis=0).T
        gains.append((medians[0] - medians[1:].max(), times[2] / times[0]))
        size = "{:,} × {}".format(*sources.shape)
        yield [name, size, *medians.round(1), *map(milliseconds, times), f"{gains[-1][1]:.1f}"]
    goals.at_least("Other signals: dB above FastICA and Picard", 12, np.array(gains)[:, 0])
    goals.at_least("Other signals: times Picard's speed", 2, np.array(gains)[:, 1])


def growth_rows(goals: Goals) -> Iterator[list]:
    worst = []
    for method, laws in product(METHODS, ("ae", "abd")):
        costs = []
        for count in (2_000, 20_000, 200_000):
            samples = cases.law_mixture(laws, count, np.random.default_rng(SEEDS[0]))[0]
            fit = partial(ICA(method=method, random_state=0).fit, samples)
            seconds = best_time(fit, 0.1)
            tracemalloc.start()
            fit()
            costs.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        worst.append(np.divide(costs[1:], costs[:-1]).max(axis=0))
        times, peaks = np.transpose(costs)
        yield [method, len(laws), *map(milliseconds, times), f"{peaks[-1] / 1e6:.0f}", *worst[-1].round(1)]
    goals.at_most("ICA, ten times the samples: times the time", 12, np.array(worst)[:, 0])
    goals.at_most("ICA, ten times the samples: times the memory", 12, np.array(worst)[:, 1])


def public_rows() -> Iterator[list]:
    folder = cases.data_folder() / "mixtures"
    truth = join(map(read_audio, sorted(folder.glob("aalto/source*")))).samples
    for pattern in ("aalto/mix*", "real-room/*", "three-in-two/*"):
        recording = join(map(read_audio, sorted(folder.glob(pattern))))
        result, samples, sirs = separate(recording), recording.samples.astype(float), ""
        if pattern.startswith("aalto"):
            sirs = ", ".join(
                f"{score(samples @ f(samples).T, truth).sir.mean():.0f}" for f in UNMIXERS.values()
            )
        shared = f"{result.before.shared:.0%} to {result.after.shared:.0%}"
        yield [
            pattern.split("/")[0],
            result.mixing,
            result.sources.shape[1],
            shared,
            result.verdict.reason,
            sirs,
        ]


def long_rows() -> Iterator[list]:
    pair = [resample(sound, 48_000) for sound in cases.sounds(real=False)[:2]]
    mixtures: dict[str, Mixture] = {"instant": mix_instant(pair, MATRIX), "room": mix_room(pair)}
    for kind, mixture in mixtures.items():
        recordings = (Recording(np.tile(mixture.recording.samples, (n, 1)), 48_000) for n in (1, 15, 75))
        yield [kind, *(milliseconds(timed(partial(separate, recording))[1]) for recording in recordings)]


def main() -> None:
    pool, origin = cases.sounds(real=True), "recorded" if cases.data_folder() else "built-in synthetic"
    warm = cases.instant_mixture(pool, 2, 0, 0).recording
    for unmixer in UNMIXERS.values():
        unmixer(warm.samples)
    separate(warm, method="cs-qmi")
    goals = Goals()
    names, times = list(UNMIXERS), [f"{name} ms" for name in UNMIXERS]
    print_table(
        f"Instant mixtures of 8 s of {origin} speech and music: median SIR in dB over {len(SEEDS)} mixtures",
        ["Sources", "Sensor noise", *names, "Lead", "Smallest lead", *times, "Times Picard's speed"],
        instant_rows(pool, goals),
    )
    print_table(
        "Each method on 5 s without noise: median SIR in dB",
        ["Method", "2 sources", "ms", "4 sources", "ms"],
        method_rows(pool),
    )
    print_table(
        "Bach and Jordan's laws: mean Amari error × 100 over 100 trials",
        ["Law", *(f"{name}, N = {count}" for count in (250, 1000) for name in names)],
        law_rows(goals),
    )
    print_table(
        "More sources, each of a random law: mean Amari error × 100",
        ["Sources", "N", *names, "Published (KGV)"],
        many_law_rows(),
    )
    print_table(
        f"Rooms with 8 s of {origin} sound: median SDR in dB. ILRMA takes 50 iterations at the best of "
        "three frame settings; our time includes detection and the verdict",
        [
            "Sources", "Reverberation, s", "Detected", "itlviz", "ILRMA", "Smallest lead",
            "itlviz ms", "ILRMA ms", "Quickest ILRMA ms",
        ],
        room_rows(pool, goals),
    )  # fmt: skip
    print_table(
        "The post-nonlinear demo: median SDR in dB",
        ["Sounds", "Pairs", "Linear", "Network", "Gain"],
        nonlinear_rows(),
    )
    print_table(
        f"Signals other than sound: median SIR in dB over {SIGNAL_MIXTURES} mixtures",
        ["Sources", "Size", *names, *times, "Times Picard's speed"],
        signal_rows(goals),
    )
    print_table(
        "ICA on heavy-tailed sources as the samples grow. Growth is the worse of the two tenfold steps",
        [
            "Method",
            "Sources",
            "ms at 2,000",
            "ms at 20,000",
            "ms at 200,000",
            "Peak MB",
            "Time growth",
            "Memory growth",
        ],
        growth_rows(goals),
    )
    if cases.data_folder():
        header = [
            "Recording",
            "Mixing",
            "Sounds",
            "Shared detail",
            "Verdict",
            f"SIR in dB: {', '.join(names)}",
        ]
        print_table("Published recordings", header, public_rows())
    print_table("48 kHz stereo, whole separation in ms", ["Mixing", "8 s", "2 min", "10 min"], long_rows())
    goals.print()


if __name__ == "__main__":
    main()
