"""Waveforms and spectrograms of several signals, stacked in one panel."""

from dataclasses import dataclass

import numpy as np

from itlviz.experiments.shared.picture import INK, Axis, Drawing, Field, Lines, Mark, Text, broken_path
from itlviz.kernels import FloatArray
from itlviz.separation.recording import Samples
from itlviz.separation.spectra import frame_length, stft

COLUMNS, FRAMES, ROWS = 320, 200, 128
MOST_DRAWN = 12
HIGHEST_HZ, DEPTH_DB = 5000, 55


@dataclass(frozen=True)
class Traces:
    """Signal k is drawn between heights -k - 1 and -k."""

    count: int
    total: int
    seconds: float
    top_hz: float
    waves: FloatArray
    spectra: FloatArray

    @classmethod
    def of(cls, samples: Samples, rate: float) -> "Traces":
        total, samples = samples.shape[1], samples[:, :MOST_DRAWN]
        length, count = samples.shape
        starts = np.linspace(0, length, min(COLUMNS, length), endpoint=False).astype(np.intp)
        outlines = []
        for k, signal in enumerate(samples.T):
            edges = np.append(np.maximum.reduceat(signal, starts), np.minimum.reduceat(signal, starts)[::-1])
            heights = 0.9 * (edges - edges.min()) / (np.ptp(edges) or 1) - k - 0.95
            outlines.append(np.column_stack([np.append(starts, starts[::-1]) / rate, heights]))
        frame = frame_length(max(0.03, 64 / rate), rate, length / 2)
        frames = stft(samples.T, frame, max((length - frame) // FRAMES, 1))
        bins = min(frames.shape[2], max(int(HIGHEST_HZ * frame / rate), 2))
        bands = np.linspace(1, bins, min(ROWS // count, bins - 1), endpoint=False).astype(np.intp)
        power = np.add.reduceat(np.abs(frames[..., :bins]).astype(np.float64) ** 2, bands, axis=2) + 1e-300
        decibels = 10 * np.log10(power / power.max(axis=(1, 2), keepdims=True))
        return cls(
            count, total, length / rate, bins * rate / frame, broken_path(outlines), np.hstack(decibels[::-1])
        )

    def drawing(self, title: str, spectra: bool, colour: str, shades: tuple[str, ...], unit: str) -> Drawing:
        title += f": the first {self.count} of {self.total}" * (self.total > self.count)
        marks: list[Mark] = [Lines(self.waves, width=0.6, fill=0.7, colour=colour)]
        if spectra:
            rules = broken_path([np.array([[0, -k], [self.seconds, -k]]) for k in range(1, self.count)])
            marks = [Field(self.spectra, -DEPTH_DB, 0, shades, label="dB"), Lines(rules, width=1, colour=INK)]
        # The numbers stand in a margin beside waves, and on top of spectra, which fill the panel.
        start = 0 if spectra else -0.07 * self.seconds
        left = start + 0.02 * self.seconds
        marks += [Text(left, -k - 0.5, str(k + 1), "left", 11) for k in range(self.count)]
        up = Axis(f"0 to {self.top_hz:,.0f} Hz" if spectra else "", -self.count, 0, ticks=[])
        return Drawing(
            Axis(unit, start, self.seconds), up, marks, title=title, equal_scales=False, timed=True
        )
