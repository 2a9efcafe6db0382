"""Whether a separation has worked, and if not why, judged without the true sources."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from itlviz.criteria import independence_test
from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore
from itlviz.separation.cells import MIN_SAMPLES, Cells
from itlviz.separation.dependence import QMI_SIGMA, Dependence
from itlviz.separation.excerpts import thin
from itlviz.separation.surplus import surplus

Reason = Literal["separated", "single", "dependent", "gaussian"]

# The most `Dependence.shared` of a clean separation. Every room leaves some echo, so it is allowed more.
MOST_SHARED = {"instant": 0.13, "table": 0.13, "room": 0.45}
_AUDIBLE, _MOST_SUDDEN = 0.25, 0.055
_SUSPECT_SURPLUS, _MOST_SURPLUS = 0.055, 0.063
_NO_SURPLUS = 0.05  # Outputs that share less detail hold no common sound, even if they start in step.
_TESTED_ROWS, _LEAST_QMI = 20_000, 7e-4
_FAINT = 0.05  # Of the loudest source's power.


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    text: str
    doubtful: tuple[int, ...] = ()
    """The outputs that are not separated, counted from 0."""

    @property
    def separated(self) -> bool:
        return self.reason == "separated"


def judge(
    outputs: FloatArray,
    rate: float,
    powers: FloatArray,
    after: Dependence,
    kind: Literal["instant", "room", "table"],
    causes: str,
    tick: Tick = ignore,
) -> Verdict:
    """The verdict on standardised outputs in rows, which contribute `powers` to the recording.

    `causes` is the sentence that explains any dependence that remains.
    """
    channels, count = outputs.shape
    alike = ~np.eye(channels, dtype=np.bool_)
    if count >= MIN_SAMPLES:
        # A room's many filters carve some pattern even out of plain noise.
        cells = Cells(outputs)
        alike &= cells.alike(np.eye(channels), margin=5 if kind == "room" else 2)
        if kind != "room":
            alike &= cells.depths(np.eye(channels), errors=6) <= 0
    few = thin(outputs, _TESTED_ROWS)
    gaussian = np.array([alike[k].any() and _looks_gaussian(few[k]) for k in range(channels)])
    hopeless = alike & gaussian & gaussian[:, None]
    dependent = after.pair_shared > MOST_SHARED[kind]
    extra = np.zeros_like(after.pair_shared)
    if kind == "room":
        extra = surplus(outputs, rate) * (~alike & (after.pair_shared > _NO_SURPLUS))
        dependent |= (after.pair_sudden > _MOST_SUDDEN) | (extra > _MOST_SURPLUS)
    # The samples decide where spectrograms say little, or mislead because a table's rows may be sorted.
    # Elsewhere they would blame voices for pausing together.
    unsure = (alike | dependent if kind == "table" else alike & ~dependent) & ~hopeless
    for i, j in np.argwhere(np.triu(unsure)):
        tick(i / channels)
        test = independence_test(few[[i, j]].T, QMI_SIGMA, permutations=7)
        dependent[i, j] = dependent[j, i] = test.statistic > max(3 * test.null.mean(), _LEAST_QMI)

    loudest, *others = np.argsort(-powers).tolist()
    if all(
        powers[k] < _FAINT * powers[loudest] and _is_residue(outputs[k], outputs[loudest]) for k in others
    ):
        return Verdict(
            "single",
            "Not separated: the channels seem to hold one sound. What differs between them is faint, and "
            "looks like noise, echo or the traces of compression. Two different sounds are needed.",
            tuple(sorted(others)),
        )
    doubtful = (dependent | hopeless).any(axis=1)
    if not doubtful.any():
        left = "with little dependence left"
        if after.shared > _AUDIBLE:
            left = f"but not cleanly: they share {after.shared:.0%} of their detail, perhaps as echoes"
        elif extra.max() > _SUSPECT_SURPLUS:
            left = "but perhaps not cleanly: they often start together, as if a further sound were in each"
        return Verdict("separated", f"Separated into {channels} sources, {left}.")
    if not doubtful.all():
        sentences = [f"Partly separated: {_named(~doubtful)} came out clean."]
    elif MOST_SHARED["instant"] < after.shared < _AUDIBLE:
        sentences = ["Not fully separated."]
    else:
        sentences = ["Not separated."]
    if dependent.any():
        shared, qmi = after.pair_shared[dependent].max(), after.pair_qmi[dependent].max()
        signs = f"{shared:.0%} shared detail, " * int(shared >= 0.005)
        signs += "sounds that start in both, " * int(extra.max() > _MOST_SURPLUS)
        sentences.append(
            f"Dependence remains among {_named(dependent.any(axis=1))}: {signs}CS-QMI {qmi:.3f}. {causes}"
        )
    if hopeless.any():
        sentences.append(
            f"{_named(hopeless.any(axis=1)).capitalize()} look like Gaussian noise. Such sources cannot be "
            "identified, because every rotation of them is equally independent."
        )
    reason: Reason = "dependent" if dependent.any() else "gaussian"
    return Verdict(reason, " ".join(sentences), tuple(np.flatnonzero(doubtful).tolist()))


def _named(chosen: ArrayLike) -> str:
    *first, last = (str(index + 1) for index in np.flatnonzero(chosen))
    return f"sources {', '.join(first)} and {last}" if first else f"source {last}"


def _looks_gaussian(output: FloatArray) -> bool:
    """By Anderson and Darling's statistic, with room for the unmixer having sought the least Gaussian."""
    ordered, count = np.sort(output), len(output)
    ordered = (ordered - ordered.mean()) / (ordered.std() or 1)
    logs = scipy.special.log_ndtr(ordered) + scipy.special.log_ndtr(-ordered[::-1])
    statistic = -count - (2 * np.arange(count) + 1) @ logs / count
    return bool(statistic < max(2.0, 3e-4 * count))


def _is_residue(faint: FloatArray, main: FloatArray) -> bool:
    """Whether a faint output is plain hiss, or swells and fades with the main one."""
    if len(faint) < 8 * MIN_SAMPLES:
        return False
    blocks = np.stack([faint, main])[:, : len(faint) // 128 * 128].reshape(2, 128, -1)
    loudness = np.log(np.square(blocks).mean(axis=2) + 0.01)
    spread = loudness.std(axis=1)
    if spread[0] < 0.2:
        return _looks_gaussian(thin(faint[None], _TESTED_ROWS)[0])
    return bool(spread[1] > 0.2 and np.corrcoef(loudness)[0, 1] > 0.65)
