"""Whether a separation has worked, and if not why, judged without the true sources."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from itlviz.criteria import independence_test
from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore
from itlviz.separation.cells import MIN_SAMPLES, Cells
from itlviz.separation.counting import looks_gaussian
from itlviz.separation.dependence import MOST_SHARED, QMI_SIGMA, Dependence, shared_onsets
from itlviz.separation.detection import Kind
from itlviz.separation.excerpts import thin
from itlviz.separation.recording import Recording

Reason = Literal["separated", "single", "unchanged", "dependent", "gaussian"]

# In a room: the `shared_onsets` of a clean separation, and of any. Chance alone gives about 0.04.
_CLEAN_ONSETS, _MOST_ONSETS = 0.07, 0.085
_AUDIBLE_ECHO, _SHARED_NOISE = 0.2, 0.3  # Of shared detail.
_TESTED_ROWS, _LEAST_QMI = 20_000, 7e-4
_SAME, _CLOSE, _SIMILAR = 0.999, 0.99, 0.9  # Correlations of an output with a channel.
_CHANCE_SHARED = 0.05  # The detail that unrelated voices can share in a few seconds.
_MOST_NAMED = 8


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    text: str
    """One sentence on the result and, if it failed, what to try."""
    doubtful: tuple[int, ...] = ()
    """The outputs that are not separated, counted from 0."""
    details: tuple[str, ...] = ()
    """The measurements behind it."""

    @property
    def separated(self) -> bool:
        return self.reason == "separated"


class Signals(NamedTuple):
    """Standardised signals in rows, and their dependence."""

    rows: FloatArray
    dependence: Dependence


class Context(NamedTuple):
    kind: Kind
    advice: str
    """What to try if the outputs are still mixed."""
    is_count_given: bool
    cancels_peaks: bool
    """Whether the directions show just two sounds and each output cancels one, so that the rest is noise."""


def judge_count(count: int, located: int) -> Verdict:
    """For two channels that hold or give more than two sounds, of which `located` have places of their own.

    Such outputs always share some detail, so the places must decide.
    """
    every = tuple(range(count))
    if located < count:
        text = f"Not separated: {count} sounds cannot be told apart by where they come from."
        return Verdict("dependent", f"{text} Try fewer sources, or a recording with less echo.", every)
    if located > count:
        text = f"Not separated: there seem to be {located} sounds, not {count}."
        return Verdict("dependent", f"{text} Set the number of sources to that.", every)
    why = "with only two channels, each keeps traces of the others"
    return Verdict("separated", f"Separated into {count} sources, but not cleanly: {why}.")


def judge(
    before: Signals, after: Signals, recording: Recording, context: Context, tick: Tick = ignore
) -> Verdict:
    """For at most as many outputs as channels."""
    outputs, count, kind = after.rows, len(after.rows), context.kind
    if count == 1:
        text = (
            "Not separated: the channels seem to hold one sound, and differ only by noise, echo or "
            "compression. If you hear more, set the number of sources."
        )
        return Verdict(
            "single",
            "Not separated: only one source was asked for." if context.is_count_given else text,
            (0,),
        )
    alike = _alike(outputs, kind)
    gaussian = np.array([alike[k].any() and looks_gaussian(outputs[k], count) for k in range(count)])
    hopeless = alike & gaussian & gaussian[:, None]
    details, is_clean = [], True
    if kind == "room":
        onsets = shared_onsets(outputs, recording.rate) * ~hopeless
        dependent = (onsets > _MOST_ONSETS) & (after.dependence.pair_shared > _AUDIBLE_ECHO)
        is_clean = onsets.max() <= _CLEAN_ONSETS and after.dependence.shared <= _AUDIBLE_ECHO
        details.append(f"{onsets.max():.1%} of onsets come in two outputs at once. Chance gives 2% to 4%.")
    else:
        dependent = after.dependence.pair_shared > (_SHARED_NOISE if context.cancels_peaks else MOST_SHARED)
        is_clean = not context.cancels_peaks or after.dependence.shared <= MOST_SHARED
        # The samples decide where spectrograms say little, or mislead because a table's rows may be sorted.
        # Elsewhere they would blame voices for pausing together.
        unsure = (alike & ~dependent if recording.is_sound else alike | dependent) & ~hopeless
        dependent = dependent & ~unsure | _fail_test(after, unsure, tick)

    mixed, noisy = dependent.any(axis=1), hopeless.any(axis=1)
    if mixed.any():
        shared, qmi = (
            after.dependence.pair_shared[dependent].max(),
            after.dependence.pair_qmi[dependent].max(),
        )
        details.append(
            f"Dependence remains among {_named(mixed)}: {shared:.0%} shared detail, CS-QMI {qmi:.3f}."
        )
    if noisy.any():
        details.append(f"Every rotation of {_named(noisy)} is equally independent, as they look Gaussian.")
    unchanged = _unchanged(before, after, kind, by_samples=not recording.is_sound or bool(alike.any()))
    doubtful = mixed | noisy | unchanged
    reason: Reason
    if (recording.unrelated and doubtful.any()) or (unchanged.all() and not (mixed | noisy).any()):
        reason, doubtful = "unchanged", np.ones(count, np.bool_)
        why = "the channels are unrelated or already apart, so there was nothing to unmix"
        if recording.unrelated:
            why = f"no sound in {' or '.join(recording.unrelated)} was found in the other files"
        text = f"Not separated: {why}. Use recordings of the same sounds, made at the same time."
    elif not doubtful.any():
        reason = "separated"
        text = f"Separated into {count} sources" + (
            "." if is_clean else ", but not cleanly: they share some echo, noise or traces of each other."
        )
    else:
        worst = next(each for each in (mixed, noisy, unchanged) if each.any())
        opening, which = ("Not", "the results") if doubtful.all() else ("Partly", _named(worst))
        if mixed.any():
            reason, text = "dependent", f"{opening} separated: {which} are still mixed. {context.advice}"
        elif noisy.any():
            reason = "gaussian"
            text = (
                f"{opening} separated: {which} look like plain Gaussian noise, and such sources cannot be "
                "identified. Try fewer sources, or signals with more structure."
            )
        else:
            reason = "unchanged"
            text = f"Partly separated: {which} came back unchanged, being unrelated to the rest."
    return Verdict(reason, text, tuple(np.flatnonzero(doubtful).tolist()), tuple(details))


def _alike(outputs: FloatArray, kind: Kind) -> np.ndarray:
    """The pairs that their spectrograms cannot tell apart."""
    channels, count = outputs.shape
    alike = ~np.eye(channels, dtype=np.bool_)
    if count >= MIN_SAMPLES:
        # A room's many filters carve some pattern even out of plain noise.
        cells = Cells(outputs)
        alike &= cells.alike(np.eye(channels), margin=5 if kind == "room" else 2)
        if kind != "room":
            alike &= cells.depths(np.eye(channels), errors=6) <= 0
    return alike


def _fail_test(signals: Signals, pairs: np.ndarray, tick: Tick = ignore) -> np.ndarray:
    """Those of the pairs whose QMI is far above what shuffling gives."""
    few, failed = thin(signals.rows, _TESTED_ROWS), np.zeros_like(pairs)
    margin = 3 + np.log(len(few) / 2)  # The worst of many pairs is higher by chance.
    for i, j in np.argwhere(np.triu(pairs & (signals.dependence.pair_qmi > _LEAST_QMI))):
        tick(i / len(few))
        test = independence_test(few[[i, j]].T, QMI_SIGMA, permutations=7, series=False)
        failed[i, j] = failed[j, i] = test.statistic > max(margin * test.null.mean(), _LEAST_QMI)
    return failed


def _unchanged(before: Signals, after: Signals, kind: Kind, by_samples: bool) -> np.ndarray:
    """The outputs that gained nothing: all are exactly the channels, or a channel had nothing to lose."""
    count = after.rows.shape[1]
    likeness = np.abs(after.rows @ before.rows.T) / count
    best, nearest = likeness.max(axis=1), likeness.argmax(axis=1)
    if (best > _SAME).all():
        return best > _SAME
    linked = before.dependence.pair_shared > _CHANCE_SHARED
    if kind == "room" and not linked.any():
        return np.ones(len(best), np.bool_)
    correlations = np.abs(before.rows @ before.rows.T) / count * (1 - np.eye(len(before.rows)))
    linked |= correlations > max(0.05, 4 / np.sqrt(count))
    if kind == "instant" and by_samples:  # A turn of white noises leaves them uncorrelated.
        suspects = np.isin(range(len(linked)), nearest[best > _SIMILAR]) & ~linked.any(axis=1)
        linked |= _fail_test(before, suspects | suspects[:, None])
    return (best > (_SIMILAR if by_samples or kind == "room" else _CLOSE)) & ~linked[nearest].any(axis=1)


def _named(chosen: ArrayLike) -> str:
    *first, last = (str(index + 1) for index in np.flatnonzero(chosen))
    if len(first) >= _MOST_NAMED:
        return f"{len(first) + 1} of the sources"
    return f"sources {', '.join(first)} and {last}" if first else f"source {last}"
