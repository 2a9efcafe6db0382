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


def filter_frames(
    read: Callable[[slice], Samples],
    change: Callable[[Spectra], Spectra],
    length: int,
    out: Samples,
    tick: Tick,
) -> None:
    """Fill `out`, one row per channel, with the signals that `read` gives, each frame changed on its own."""
    hop, count = length // OVERLAP, out.shape[1]
    margin = length - hop
    window = _window(length) / np.float32(
        3 * OVERLAP / 8
    )  # The overlapping squares of Hann's add up to this.
    for rows in chunks(count, tick, hop * max(2**19 // len(out) // hop, 16)):
        size = rows.stop - rows.start
        start, stop = rows.start - margin, rows.stop + margin + -size % hop
        signals = np.pad(read(slice(max(start, 0), stop)), ((0, 0), (max(-start, 0), max(stop - count, 0))))
        frames = scipy.fft.irfft(change(stft(signals, length, hop)), length) * window
        parts = frames.reshape(len(out), -1, OVERLAP, hop)
        hops = parts.shape[1] - OVERLAP + 1
        summed = sum(parts[:, OVERLAP - 1 - k :][:, :hops, k] for k in range(OVERLAP))
        out[:, rows] = np.reshape(summed, (len(out), -1))[:, :size]
