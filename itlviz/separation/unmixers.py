"""Each kind of mixture from its whitened channels to its sources, of which it also settles the number."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.limits import MIN_ROOM_SAMPLES, InputError
from itlviz.progress import Tick, chunks, part
from itlviz.separation.clusters import Clusters, learn_clusters
from itlviz.separation.counting import choose_sounds
from itlviz.separation.dependence import shared_onsets
from itlviz.separation.directions import Directions
from itlviz.separation.excerpts import spread, white_excerpt
from itlviz.separation.instant import arrangement, unmix
from itlviz.separation.panned import unmix_panned
from itlviz.separation.preparation import Prepared
from itlviz.separation.recording import Recording, Samples
from itlviz.separation.results import Learning
from itlviz.separation.room import FRAME_SECONDS, RoomFilters, learn_filters
from itlviz.separation.spectra import filter_frames

_MOST_STEPS_SHOWN = 60
_ROOM_FRAMES = 100  # Side by side. More would add little to the filters.
_ROOM_PRODUCTS = 2**25  # Rows times channels squared, which sets the memory that a room takes.
# Of `Clusters.evidence`: what shows a third sound, what shows a later one, and what parts the sounds well.
_THIRD_HEARD, _LATER_HEARD, _WELL_APART = 0.009, 0.001, 0.018
_SUSPECT_ONSETS = 0.055  # With fewer shared, two outputs are not worth searching for a third sound.
_NO_DESCENT = Learning("", np.empty(0))


@dataclass(frozen=True, eq=False)
class Unmixed:
    sources: Samples
    """In rows, loudest first."""
    learning: Learning
    located: int = 0
    """In a room: how many sounds were found in different places, if more than two were."""


@dataclass(frozen=True, eq=False)
class Unmixer:
    recording: Recording
    prepared: Prepared
    count: int | None
    seed: int
    tick: Tick

    def by_matrix(self, method: str, sigma: float | None, is_counted: bool) -> Unmixed:
        """With `is_counted`, outputs that hold no sound are left out."""
        prepared, tick = self.prepared, self.tick
        descent = unmix(prepared.white, method, sigma, self.seed, part(tick, 0, 0.7))
        shown = np.linspace(0, len(descent.path) - 1, min(len(descent.path), _MOST_STEPS_SHOWN)).round()
        path = np.array(descent.path)[shown.astype(np.intp)]
        curve = np.empty(len(path))
        for index, matrix in enumerate(path):
            tick(0.7 + 0.1 * index / len(path))
            curve[index] = descent.cost(matrix)
        unmixing = arrangement(path[-1], prepared.whitening) @ path[-1]
        if is_counted and self.count != len(unmixing):
            # Each channel counts alike, so that a microphone's gain does not make a source faint.
            heard = np.square(prepared.whitening.inverse @ np.linalg.pinv(unmixing))
            powers = (heard / np.maximum(heard.sum(axis=1, keepdims=True), 1e-300)).sum(axis=0)
            outputs = unmixing @ prepared.white
            unmixing = unmixing[choose_sounds(outputs, powers, self.recording.rate, self.count)]
        unmixing = unmixing[: self.count]
        sources = self._empty(len(unmixing))
        for rows in chunks(sources.shape[1], part(tick, 0.8, 1)):
            sources[:, rows] = unmixing @ prepared.read(rows)
        return Unmixed(
            sources, Learning(descent.criterion, curve, path, unmixing @ prepared.whitening.matrix)
        )

    def by_direction(self, directions: Directions) -> Unmixed:
        count = self.count or directions.count
        sources, columns = self._empty(count), directions.columns[:, :count]
        unmix_panned(self.prepared.read, columns, self.recording.rate, sources, self.tick)
        gains = np.linalg.norm(self.prepared.whitening.inverse @ columns, axis=0)
        return Unmixed(_loudest_first(sources, gains), _NO_DESCENT)

    def in_room(self) -> Unmixed:
        prepared, whitening, rate, tick = (
            self.prepared,
            self.prepared.whitening,
            self.recording.rate,
            self.tick,
        )
        if len(prepared.active) < MIN_ROOM_SAMPLES:
            raise InputError(
                f"Unmixing a room takes at least {MIN_ROOM_SAMPLES:,} samples of sound.", "mixing"
            )
        most = min(
            round(_ROOM_FRAMES * FRAME_SECONDS * max(rate, 8000)),
            _ROOM_PRODUCTS // max(whitening.rank, 3) ** 2,
        )
        white = white_excerpt(prepared.active, whitening, part(tick, 0, 0.05), most, most // 8)
        microphones = whitening.inverse / np.abs(whitening.inverse).max()
        count = self.count
        if count is None or count <= whitening.rank:
            filters = learn_filters(white, microphones, count, rate, self.seed, part(tick, 0.05, 0.6))
            sources = self._filtered(filters, len(filters.matrices), part(tick, 0.6, 0.7))
            learning = Learning("Mutual information across frequencies", filters.costs)
            if not (len(sources) == whitening.rank == 2 and self._hears_three(sources, white, microphones)):
                return Unmixed(sources, learning)
            if count:
                return Unmixed(sources, learning, located=3)
            count = 3
            del sources
        clusters = learn_clusters(white, microphones, count, rate, part(tick, 0.75, 0.85))
        sources = self._filtered(clusters, count, part(tick, 0.85, 0.95))
        located = 0
        if clusters.evidence > _WELL_APART:
            more = learn_clusters(white, microphones, count + 1, rate, part(tick, 0.95, 1), whole=False)
            located = count + (more.evidence > _LATER_HEARD)
        return Unmixed(_loudest_first(sources, np.ones(count)), _NO_DESCENT, located)

    def _hears_three(self, outputs: Samples, white: FloatArray, microphones: FloatArray) -> bool:
        rate, tick = self.recording.rate, part(self.tick, 0.7, 0.75)
        if shared_onsets(spread(outputs), rate).max() <= _SUSPECT_ONSETS:
            return False
        return learn_clusters(white, microphones, 3, rate, tick, whole=False).evidence > _THIRD_HEARD

    def _empty(self, count: int) -> Samples:
        return np.empty(
            (count, len(self.prepared.samples)), np.float32 if self.recording.is_sound else np.float64
        )

    def _filtered(self, filters: RoomFilters | Clusters, count: int, tick: Tick) -> Samples:
        sources = self._empty(count)
        filter_frames(self.prepared.read, filters.apply, filters.length, sources, tick)
        return sources


def _loudest_first(sources: Samples, gains: FloatArray) -> Samples:
    """Sorted in place, a stretch at a time."""
    order = np.argsort(-gains * spread(sources).std(axis=1), kind="stable")
    for rows in chunks(sources.shape[1]):
        sources[:, rows] = sources[order, rows]
    return sources
