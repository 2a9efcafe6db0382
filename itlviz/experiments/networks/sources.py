"""The rows of a preset or an upload, some of them held out."""

from dataclasses import replace

import numpy as np

from itlviz.data.datasets import NOISES, Dataset
from itlviz.experiments.networks.rows import LEAST_ROWS, Source, delayed, scaled
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.networks.tasks import PRESETS
from itlviz.experiments.networks.uploads import uploaded
from itlviz.experiments.shared.resources import Resources
from itlviz.kernels.types import IntArray


def open_source(settings: NetworkSettings, resources: Resources) -> Source:
    rng = np.random.default_rng((settings.seed, 0))
    source = uploaded(settings, resources, rng) if settings.data == "table" else _preset(settings, rng)
    rows = source.rows
    # A series holds out its end, because neighbouring rows overlap.
    rank = np.arange(len(rows)) if source.series else rng.permutation(len(rows))
    if settings.data == "table" and source.class_names and not source.series:
        rank = _class_by_class(rank, rows.labels)
    held = rank >= max(round(len(rows) * (1 - settings.held_out)), LEAST_ROWS)
    return replace(source, rows=replace(rows, held=held))


def _class_by_class(rank: IntArray, labels: IntArray) -> IntArray:
    """Ranks with each class spread evenly among them, so that a rare one is in both parts of a split."""
    shares = np.empty(len(rank))
    for members in (labels == label for label in np.unique(labels)):
        shares[members] = (rank[members].argsort().argsort() + 0.5) / members.sum()
    return shares.argsort(kind="stable").argsort()


def _preset(settings: NetworkSettings, rng: np.random.Generator) -> Source:
    preset = PRESETS[settings.data]
    data = preset.make(settings.n + preset.taps * settings.taps, rng)
    if settings.data == "paint" and settings.job.target == "desired":
        data = Dataset(np.empty((0, 1)), desired=np.empty(0))
    source = scaled(data, "d" if data.desired is not None else "")
    if data.desired is not None:
        clean = source.rows.desired
        noisy = clean + NOISES[settings.noise](len(clean), rng)[:, None]
        source = replace(source, rows=replace(source.rows, desired=noisy, clean=clean))
    if preset.taps:
        return delayed(source, settings)
    planar = data.inputs.shape[1] + (data.desired is not None) == 2
    if planar and data.desired is None and (data.labels is not None or settings.job.target == "labels"):
        source = replace(source, class_names=tuple(f"class {letter}" for letter in "ABCD"))
    return replace(source, paintable=planar, notes=(data.credit,) if data.credit else ())
