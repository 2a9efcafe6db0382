"""Telling a room recording from an instant mixture.

A real mixing matrix cannot shift the phase between channels, so an instant mixture's cross-spectrum is
real apart from chance. Delays and echoes make it complex.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.limits import MIN_ROOM_SAMPLES
from itlviz.progress import Tick, part
from itlviz.separation.cells import Cells, descend_cells
from itlviz.separation.dependence import MOST_SHARED, shared_detail
from itlviz.separation.directions import Directions, find_directions
from itlviz.separation.excerpts import spread
from itlviz.separation.leaks import refine
from itlviz.separation.preparation import Prepared
from itlviz.separation.spectra import frame_length, stft

Kind = Literal["instant", "room"]

_ROOM_SHARE, _PANNED_SHARE = 0.1, 0.15  # Out of phase: the least in a room, and the most in a song.
_NOTHING_SHARED = 0.015
_MOST_FRAMES, _MOST_BINS = 400, 2**19


class Detection(NamedTuple):
    kind: Kind
    evidence: str
    directions: Directions | None = None
    """Those of an instant mixture of sounds in two channels."""


def detect(prepared: Prepared, rate: float, is_sound: bool, tick: Tick) -> Detection:
    signals = prepared.white
    if not is_sound or signals.shape[1] < MIN_ROOM_SAMPLES:
        why = "it is too short to show echoes" if is_sound else "it is a table"
        return Detection("instant", f"Taken as an instant mixture, because {why}.")
    share = phase_share(signals, rate)
    phase = f"{share:.0%} of the channels' coherence is out of phase"
    tick(0.3)

    def left_by_matrix() -> float:
        sample = np.asarray(spread(signals, 2**18), dtype=np.float64)
        cells = Cells(sample)
        rough = descend_cells(cells, len(sample), part(tick, 0.3, 0.7))[-1]
        unmixing = refine(cells, rough, np.eye(len(sample), dtype=np.bool_))
        return float(shared_detail(unmixing @ sample, rate, part(tick, 0.7, 0.9)).max())

    # Instruments that hold the same note keep a steady phase, or make a peak, so see if one matrix is enough.
    may_be_panned = len(signals) == 2 and share <= _PANNED_SHARE
    directions = find_directions(signals, prepared.whitening, rate) if may_be_panned else None
    if directions and directions.count > 2 and left_by_matrix() < _NOTHING_SHARED:
        directions = replace(directions, count=2)
    if share <= _ROOM_SHARE:
        why = f"and delays or echoes give more than {_ROOM_SHARE:.0%}"
    elif directions and directions.count > 2:
        why = "yet each sound comes from one sharp direction"
    elif left_by_matrix() <= MOST_SHARED:
        why = "yet one matrix unmixes it"
    else:
        return Detection(
            "room", f"This looks like a room recording: {phase}, and no single matrix unmixes it."
        )
    return Detection("instant", f"This looks like an instant mixture: {phase}, {why}.", directions)


def phase_share(signals: FloatArray, rate: float) -> float:
    """The imaginary coherence beyond chance, from 0 to 1. No instant mixing or unmixing changes it."""
    channels, count = signals.shape
    length = frame_length(0.064, max(rate, 4000), count / 32)
    frames = min(_MOST_FRAMES, max(2 * _MOST_BINS // (channels * length), 32))
    spectra = stft(signals, length, max(length, count // frames))[..., 1:-1]
    spectra = np.ascontiguousarray(spectra.transpose(2, 0, 1), dtype=np.complex128)
    powers = np.square(np.abs(spectra)).sum(axis=1, keepdims=True)
    levels, noise = powers.mean(axis=(1, 2)), np.quantile(powers, 0.2, axis=(1, 2))
    # So that no loud frame rules alone, and yet those that hold only noise count for little.
    spectra /= np.sqrt(powers + (0.1 * levels + 30 * noise)[:, None, None] + 1e-12)
    variances, axes = np.linalg.eigh((spectra @ spectra.conj().mT).real)
    spectra = (axes / np.sqrt(variances + 1e-3 * variances[:, -1:] + 1e-12)[:, None]).mT @ spectra
    imaginary = np.square((spectra @ spectra.conj().mT).imag).sum(axis=(1, 2))
    # Each frame's product with itself is there whatever the phases are.
    own = np.square(np.square(np.abs(spectra)).sum(axis=1)) - np.square(
        np.abs(np.square(spectra).sum(axis=1))
    )
    excess = (imaginary - own.sum(axis=1) / 2) / channels
    # Frequencies that hold only steady noise would dilute the rest.
    weights = np.sqrt(np.maximum(levels - 3 * noise, 1e-4 * levels)) + 1e-30
    return float(np.sqrt(np.clip(np.average(excess, weights=weights), 0, 1)))
