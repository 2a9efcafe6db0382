"""What the page keeps of an outcome: enough to draw every step, however long the recording is."""

import math
from dataclasses import dataclass

import numpy as np

from itlviz.experiments.separation.settings import SeparationSettings
from itlviz.experiments.separation.summary import Summary, summarise
from itlviz.experiments.separation.traces import Traces
from itlviz.experiments.separation.work import MIXTURE, RESULT, Outcome
from itlviz.kernels import FloatArray
from itlviz.separation import CONTRASTS, rotation_curve
from itlviz.separation.directions import Directions
from itlviz.separation.excerpts import thin

PARTICLES = 2000
WHITENING_STEPS, TURNING_STEPS = 50, 90
LAST_STEP = WHITENING_STEPS + TURNING_STEPS
ANGLES = np.arange(0.0, 180.5)


@dataclass(frozen=True)
class Study:
    """The particles at step k are `views[k] @ features`.

    features: for some instants, the centred channels and then the first two results.
    plane: the two white signals that the user turns by hand, as rows over the channels.
    turning: whether the result is one matrix, so that the particles show its real path.
    """

    features: FloatArray
    views: FloatArray
    plane: FloatArray
    turning: bool
    contrast: str
    by_angle: FloatArray
    traces: dict[str, Traces]
    directions: Directions | None
    summary: Summary

    @property
    def channels(self) -> int:
        return len(self.features) - 2

    @property
    def white(self) -> FloatArray:
        return self.plane @ self.features[:-2]

    def in_plane(self, step: int) -> FloatArray | None:
        """That step's outputs as rows over the two white signals, if that is what they are."""
        if not self.turning or self.channels > 2:
            return None
        return self.views[step, :, :2] @ np.linalg.inv(self.plane)


def study(outcome: Outcome, settings: SeparationSettings) -> Study:
    separation, recording = outcome.separation, outcome.recording
    instants = thin(np.arange(len(recording.samples))[None], PARTICLES)[0].astype(np.intp)
    channels = (recording.samples[instants] - separation.mean).T
    plane, results = hand_plane(outcome), outcome.signals[RESULT].samples[instants, :2].T
    # A lone result is drawn against nothing, so its particles end on one axis.
    features = np.vstack([channels, results, np.zeros((2 - len(results), len(instants)))])
    turning = separation.learning.path is not None and outcome.network is None and len(results) == 2
    contrast = settings.method if settings.method in CONTRASTS else "shannon"
    quarter = rotation_curve((plane @ channels).T, np.radians(ANGLES[:90:2]), contrast, settings.window)
    return Study(
        features=features,
        views=_views(outcome, features, turning),
        plane=plane,
        turning=turning,
        contrast=contrast,
        by_angle=np.interp(ANGLES, ANGLES[:90:2], quarter, period=90),
        traces={name: Traces.of(outcome.signals[name].samples, recording.rate) for name in (MIXTURE, RESULT)},
        directions=separation.directions,
        summary=summarise(outcome),
    )


def hand_plane(outcome: Outcome) -> FloatArray:
    """Of more than two channels, only the plane of two results holds just two sources."""
    whitening, unmixing = outcome.separation.whitening, outcome.separation.learning.unmixing
    return whitening[:2] if len(whitening) == 2 or unmixing is None or len(unmixing) < 2 else unmixing[:2]


def _views(outcome: Outcome, features: FloatArray, turning: bool) -> FloatArray:
    separation = outcome.separation
    whitening, path, unmixing = separation.whitening, separation.learning.path, separation.learning.unmixing
    channels, rows = whitening.shape[1], [0, 1]
    if turning and path is not None and unmixing is not None and len(whitening) > 2:
        # Follow the two outputs that end up as sources 1 and 2.
        rows = np.abs(unmixing @ np.linalg.pinv(path[-1] @ whitening)).argmax(axis=1)[:2].tolist()
    live = np.flatnonzero(whitening.any(axis=0))
    start = np.eye(channels + 2)[live[rows]]
    stops = [
        np.pad(matrix[rows], ((0, 0), (0, 2)))
        for matrix in [whitening, *(path @ whitening if turning and path is not None else [])]
    ]
    if not turning:
        results = np.eye(channels + 2)[-2:]
        # The order and signs nearest the whitened channels, so that the blend does not pass through zero.
        match = stops[0] @ features @ (results @ features).T
        order = [0, 1] if abs(np.prod(np.diag(match))) >= abs(match[0, 1] * match[1, 0]) else [1, 0]
        stops.append(results[order] * np.where(match[[0, 1], order] < 0, -1, 1)[:, None])

    def standardised(views: FloatArray) -> FloatArray:
        sizes = (views @ features).std(axis=-1, keepdims=True)
        return views / np.where(sizes > 0, sizes, 1)

    whitened = _glide(standardised(np.array([start, stops[0]])), features, WHITENING_STEPS)
    turned = _glide(standardised(np.array(stops)), features, TURNING_STEPS)
    return standardised(np.concatenate([whitened, turned[1:]]))


def _glide(stops: FloatArray, features: FloatArray, steps: int) -> FloatArray:
    """Through the stops at a pace that is even on screen, easing in and out."""
    moves = np.linalg.norm(np.diff(stops, axis=0) @ features, axis=(1, 2))
    travelled = np.append(0, np.cumsum(moves + 1e-12))
    wanted = travelled[-1] * (1 - np.cos(np.linspace(0, math.pi, steps + 1))) / 2
    return np.apply_along_axis(lambda entry: np.interp(wanted, travelled, entry), 0, stops)
