"""The mixtures on which separation is measured, and the peers that it is measured against."""

import io
import os
import warnings
from functools import cache
from pathlib import Path

import av
import numpy as np
from scipy.signal import istft, lfilter, sawtooth, stft
from scipy.signal import resample as fourier_resample

from itlviz.data.audio import SOUNDS, Mixture, Recording, demo_sound, mix_instant, read_audio, resample
from itlviz.separation.scores import ROOM_TAPS

RATE = 16_000
_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 8: "7.1"}
# Bach and Jordan, "Kernel Independent Component Analysis", JMLR 3 (2002): weights, means and deviations.
_GAUSSIAN_MIXTURES = {
    "g": ((1, 1), (-0.5, 0.5), (0.15, 0.15)),
    "h": ((1, 1), (-0.5, 0.5), (0.4, 0.4)),
    "i": ((1, 1), (-0.5, 0.5), (0.5, 0.5)),
    "j": ((1, 3), (-0.5, 0.5), (0.15, 0.15)),
    "k": ((1, 2), (-0.7, 0.5), (0.4, 0.4)),
    "l": ((1, 2), (-0.7, 0.5), (0.5, 0.5)),
    "m": ((1, 2, 2, 1), (-1, -0.33, 0.33, 1), (0.16, 0.16, 0.16, 0.16)),
    "n": ((1, 2, 2, 1), (-1, -0.2, 0.2, 1), (0.2, 0.3, 0.3, 0.2)),
    "o": ((1, 2, 2, 1), (-0.7, -0.2, 0.2, 0.7), (0.2, 0.3, 0.3, 0.2)),
    "p": ((1, 1, 2, 1), (-1, 0.3, -0.3, 1.1), (0.2, 0.2, 0.2, 0.2)),
    "q": ((1, 3, 2, 0.5), (-1, -0.2, 0.3, 1), (0.2, 0.3, 0.2, 0.2)),
    "r": ((1, 2, 2, 1), (-0.8, -0.2, 0.2, 0.5), (0.22, 0.3, 0.3, 0.2)),
}
LAWS = "abcdef" + "".join(_GAUSSIAN_MIXTURES)


def draw(law: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if law in _GAUSSIAN_MIXTURES:
        weights, means, deviations = map(np.array, _GAUSSIAN_MIXTURES[law])
        parts = rng.choice(len(weights), count, p=weights / weights.sum())
        return rng.normal(means[parts], deviations[parts])
    return {
        "a": lambda: rng.standard_t(3, count),
        "b": lambda: rng.laplace(size=count),
        "c": lambda: rng.uniform(size=count),
        "d": lambda: rng.standard_t(5, count),
        "e": lambda: rng.exponential(size=count),
        "f": lambda: rng.laplace(rng.choice([-1.0, 1.0], count), 0.5 / 2**0.5),
    }[law]()


def waves(rng: np.random.Generator) -> np.ndarray:
    """A sine, a square wave and a sawtooth, of a few periods each."""
    speeds = np.array([2, 3, 6]) * rng.uniform(0.8, 1.25, 3)
    first, second, third = np.outer(speeds, np.linspace(0, 8, 2000)) + rng.uniform(0, 6, (3, 1))
    return np.column_stack([np.sin(first), np.sign(np.sin(second)), sawtooth(third)])


# Sources other than sound, in columns.
SIGNALS = {
    "Three waves": waves,
    "Three noisy waves": lambda rng: rng.normal(waves(rng), 0.2),
    "Laplace, long": lambda rng: rng.laplace(size=(100_000, 4)),
    "Laplace, wide": lambda rng: rng.laplace(size=(10_000, 16)),
    "Filtered uniform": lambda rng: lfilter([1], [1, -0.5], rng.uniform(-1, 1, (50_000, 2)), 0),
    "Heavy tails": lambda rng: rng.standard_t(1.5, (5000, 3)),
    "Ties": lambda rng: rng.integers(4, size=(5000, 5)).astype(float),
    "Ten laws": lambda rng: np.column_stack([draw(law, 5000, rng) for law in rng.choice(list(LAWS), 10)]),
    "Coloured Gaussians": lambda rng: np.column_stack(
        [lfilter([1], [1, -pole], rng.normal(size=10_000)) for pole in (0.6, 0.3, 0)]
    ),
}


def random_matrix(size: int, rng: np.random.Generator, condition: float) -> np.ndarray:
    """Random directions, with a condition number of at most `condition`."""
    left, _, right = np.linalg.svd(rng.normal(size=(size, size)))
    return left * rng.uniform(1, condition, size) @ right


def law_mixture(laws: str, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Samples in rows, and their mixing matrix for sources of unit variance."""
    sources = np.column_stack([draw(law, count, rng) for law in laws])
    matrix = random_matrix(len(laws), rng, 2)
    return sources / sources.std(axis=0) @ matrix.T, matrix


def data_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("ITLVIZ_TEST_DATA")) else None


@cache
def sounds(real: bool) -> list[Recording]:
    """Recorded speech and music from the data folder, or the built-in synthetic sounds."""
    if real and (folder := data_folder()):
        return [resample(read_audio(path), RATE) for path in sorted((folder / "sounds").iterdir())]
    return [demo_sound(name) for name in SOUNDS]


def clips(pool: list[Recording], count: int, seconds: float, rng: np.random.Generator) -> list[Recording]:
    """Different sounds, each from a random place. One that is too short is followed by silence."""
    length, chosen = round(seconds * RATE), []
    for index in rng.choice(len(pool), count, replace=False):
        samples = pool[index].samples
        clip = samples[rng.integers(max(len(samples) - length, 0) + 1) :][:length]
        chosen.append(Recording(np.pad(clip, ((0, length - len(clip)), (0, 0))), RATE))
    return chosen


def instant_mixture(
    pool: list[Recording], count: int, noise: float, seed: int, seconds: float = 5
) -> Mixture:
    rng = np.random.default_rng([count, seed])
    return mix_instant(clips(pool, count, seconds, rng), random_matrix(count, rng, 4), noise, seed)


def room_mixture(
    pool: list[Recording],
    count: int,
    reverberation: float,
    seed: int,
    seconds: float = 8,
    microphones: int = 0,
) -> Mixture:
    """A random room from pyroomacoustics, so that our own simulator plays no part."""
    import pyroomacoustics as pra

    rng = np.random.default_rng([count, seed])
    size = rng.uniform((4.5, 4.5, 2.5), (7, 6, 3.2))
    absorption, order = pra.inverse_sabine(reverberation, size)
    room = pra.ShoeBox(size, fs=RATE, materials=pra.Material(absorption), max_order=order)
    centre = size * rng.uniform(0.42, 0.52, 3)
    angles = np.linspace(0.5, 2.6, count) + rng.uniform(-0.4, 0.4, count)
    for clip, angle in zip(clips(pool, count, seconds, rng), angles, strict=True):
        place = centre + rng.uniform(1, 1.8) * np.array([np.cos(angle), np.sin(angle), 0.1])
        room.add_source(place, signal=clip.samples[:, 0] / clip.samples.std())
    microphones = microphones or count
    offsets = np.outer((rng.uniform(0.04, 0.2), 0, 0), np.arange(microphones) - (microphones - 1) / 2)
    room.add_microphone_array(centre[:, None] + offsets)
    images = room.simulate(return_premix=True)[..., : round(seconds * RATE)]
    images /= np.abs(images.sum(axis=0)).max()
    return Mixture(Recording(images.sum(axis=0).T.copy(), RATE), images[:, 0].T, taps=ROOM_TAPS)


def encode(samples: np.ndarray, rate: int, container: str, codec: str, **options: str) -> bytes:
    file, layout = io.BytesIO(), _LAYOUTS[samples.shape[1]]
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout, options={"strict": "-2", **options})
        frame = av.AudioFrame.from_ndarray(np.float32(samples).reshape(1, -1), format="flt", layout=layout)
        frame.rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def compressed(mixture: Mixture, container: str, codec: str, kilobits: int, rate: int = 48_000) -> np.ndarray:
    """The channels at `rate`, after a trip through a lossy codec."""
    data = encode(resample(mixture.recording, rate).samples, rate, container, codec, b=f"{kilobits}k")
    return read_audio(data).samples.astype(float)


def by_clock(signal: np.ndarray, ppm: float) -> np.ndarray:
    """As a clock that runs so much too fast samples it. Padding makes any whole number of ppm exact."""
    size = -(-len(signal) // 10**6) * 10**6
    stretched = fourier_resample(np.pad(signal, (0, size - len(signal))), round(size * (1 + ppm / 1e6)))
    return stretched[: round(len(signal) * (1 + ppm / 1e6))]


def phone(signal: np.ndarray, rate: int = RATE, form: tuple[str, str] = ("flac", "flac")) -> Recording:
    """One channel at `RATE`, as it is read from a file of this rate, container and codec."""
    samples = resample(Recording(signal[:, None], RATE), rate).samples
    return read_audio(encode(samples, rate, *form))


def matrix_sir(unmixing: np.ndarray, mixing: np.ndarray) -> float:
    """The outputs' mean signal-to-interference ratio in dB, for sources of unit variance. It stops at 150."""
    powers = np.sort(np.square(unmixing @ mixing), axis=1)
    return float(np.mean(-10 * np.log10(powers[:, :-1].sum(axis=1) / powers[:, -1] + 1e-15)))


def fastica(samples: np.ndarray) -> np.ndarray:
    """Like the next, this returns the unmixing matrix."""
    from sklearn.decomposition import FastICA

    with warnings.catch_warnings(action="ignore"):
        return FastICA(random_state=0, tol=1e-7, max_iter=500).fit(samples).components_


def picard(samples: np.ndarray, ortho: bool = False) -> np.ndarray:
    import picard

    with warnings.catch_warnings(action="ignore"):
        whitening, unmixing, _ = picard.picard(samples.T, ortho=ortho, extended=True, random_state=0)
    return unmixing @ whitening


def ilrma(
    samples: np.ndarray, seed: int, length: int = 4096, overlap: int = 4, iterations: int = 50
) -> np.ndarray:
    """pyroomacoustics' ILRMA through SciPy's transform, which is quicker than its own."""
    import pyroomacoustics as pra

    frames = {"nperseg": length, "noverlap": length - length // overlap}
    np.random.seed(seed)  # It takes no generator.
    outputs = pra.bss.ilrma(stft(samples.T, **frames)[2].T, n_iter=iterations)
    return istft(outputs.T, **frames)[1].T[: len(samples)]
