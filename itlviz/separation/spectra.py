"""The short-time Fourier transform, and filtering through it in bounded memory."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from itlviz.progress import Tick, chunks
from itlviz.separation.recording import Samples

Spectra = NDArray[np.complexfloating]
OVERLAP = 4  # Frames that cover each instant.


def frame_length(seconds: float, rate: float, most: float) -> int:
    """About this long, but at most `most` samples, and quick to transform."""
    return OVERLAP * scipy.fft.next_fast_len(max(int(min(seconds * rate, most) / OVERLAP), 4), real=True)


def _window(length: int) -> Samples:
    return (np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2).astype(np.float32)


def stft(signals: Samples, length: int, hop: int) -> Spectra:
    """Hann-windowed frames that lie wholly within the signals, as (channels, frames, frequencies)."""
    frames = sliding_window_view(signals, length, axis=1)[:, ::hop]
    return scipy.fft.rfft(np.multiply(frames, _window(length), dtype=np.float32), overwrite_x=True)


def power(spectra: Spectra) -> Samples:
    return np.square(spectra.real) + np.square(spectra.imag)


def blur(values: Samples, axis: int) -> Samples:
    """Each value averaged with its two neighbours along an axis, by the weights 1, 2, 1."""
    blurred = 2 * values
    source, target = np.moveaxis(values, axis, 0), np.moveaxis(blurred, axis, 0)
    target[1:] += source[:-1]
    target[:-1] += source[1:]
    blurred *= 0.25
    return blurred


def stokes(pair: Spectra) -> Samples:
    """The products x xᴴ of two channels as four real numbers, which are Stokes's parameters in optics.

    They are the sum and the difference of the powers, and twice the product's real and imaginary parts.
    """
    (first, second), crossed = power(pair), 2 * pair[0] * pair[1].conj()
    return np.stack([first + second, first - second, crossed.real, crossed.imag])


def filter_frames(
    read: Callable[[slice], Samples],
    change: Callable[[Spectra], Spectra],
    length: int,
    out: Samples,
    tick: Tick,
) -> None:
    """Fill `out` with the signals that `read` gives, each frame changed by its near neighbours at most."""
    filter_blocks(read, lambda signals: filter_whole(signals, change, length), 2 * length, out, tick)


def filter_blocks(
    read: Callable[[slice], Samples],
    change: Callable[[Samples], Samples],
    margin: int,
    out: Samples,
    tick: Tick,
) -> None:
    """Fill `out` a block at a time, for a `change` that needs `margin` samples of context on each side."""
    for rows in chunks(out.shape[1], tick, max(2**19 // len(out), 8 * margin)):
        start = max(rows.start - margin, 0)
        changed = change(read(slice(start, rows.stop + margin)).astype(np.float32))
        out[:, rows] = changed[:, rows.start - start : rows.stop - start]


def filter_whole(signals: Samples, change: Callable[[Spectra], Spectra], length: int) -> Samples:
    """The signals after a change that sees all their frames at once."""
    hop, count = length // OVERLAP, signals.shape[1]
    padded = np.pad(signals, ((0, 0), (length - hop, length - hop + -count % hop)))
    return _overlap_add(change(stft(padded, length, hop)), length)[:, :count]


def _overlap_add(spectra: Spectra, length: int) -> Samples:
    """The stretch of the signals that `OVERLAP` frames cover."""
    frames = scipy.fft.irfft(spectra, length)
    frames *= _window(length) / np.float32(
        3 * OVERLAP / 8
    )  # The overlapping squares of Hann's add up to this.
    parts = frames.reshape(len(spectra), -1, OVERLAP, length // OVERLAP)
    hops = parts.shape[1] - OVERLAP + 1
    return np.reshape(
        sum(parts[:, OVERLAP - 1 - k :][:, :hops, k] for k in range(OVERLAP)), (len(spectra), -1)
    )
