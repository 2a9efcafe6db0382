"""The answer to the player's request for frames."""

import time
from functools import partial
from typing import Annotated, Any, Literal

from flask import g
from pydantic import Field

from itlviz.experiments.shared.edits import Step
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Value
from itlviz.limits import InputError
from itlviz.web.backend import Backend, RunRequest
from itlviz.web.cache import size_in_bytes
from itlviz.web.jobs import Pending
from itlviz.web.wire import pack, picture_content

# A reply ends early after this long, so that an edit never queues behind much work.
CHUNK_SECONDS = 0.08
REPLAY_SECONDS = 0.5
REPLAYING = "Replaying step {:,} of {:,}…"
# What follows an edit is mostly discarded by the next, so that reply does not go far.
LONGEST_STRIDE_NOW = 6
# Other replicas keep a step for longer once in this many, for a run that is paused or scrubbed back.
LASTING_EVERY = 100


class FramesRequest(RunRequest):
    """The frames of `count` steps from `step`, with the curves from step `known` on.

    For `playing`, a server with many viewers leaves steps undrawn, and goes on to the next that it draws.
    It always draws `step` if that is wanted "now", and need not if it is fetched "ahead".
    """

    count: Annotated[int, Field(ge=1, le=64)] = 1
    playing: Literal["now", "ahead"] | None = None
    known: Step = 0
    shown: dict[str, Value] = Field(default_factory=dict)
    view: View = View()


def reached(run: Run, step: int) -> Moment:
    """A long replay is cut short, and the next request goes on from where it came to."""
    moment = run.at(step, time.monotonic() + REPLAY_SECONDS)
    if moment.step < step:
        raise Pending(REPLAYING.format(moment.step, step))
    return moment


def frames_reply(backend: Backend, run: Run, asked: FramesRequest) -> dict[str, Any]:
    replay = partial(run.at, asked.step, time.monotonic() + REPLAY_SECONDS)
    moment = backend.shelves.together(f"replay/{run.key(asked.step)}", replay)
    if moment.step < asked.step:
        if size_in_bytes(moment) > backend.config.recent_megabytes * 10**6:
            raise InputError("This server's cache is too small to replay the run. Reset starts it again.")
        reply: dict[str, Any] = {"waiting": REPLAYING.format(moment.step, asked.step)}
    else:
        frames, moment = _chunk(backend, run, moment, asked)
        reply = {
            "frames": frames,
            "curves": {name: values[asked.known :] for name, values in moment.curves.items()},
        }
    lasting = (asked.step - 1) // LASTING_EVERY != moment.step // LASTING_EVERY
    backend.cluster.hand_over(run.key(moment.step), moment, run.seconds_computing, lasting=lasting)
    return reply


def _chunk(backend: Backend, run: Run, moment: Moment, asked: FramesRequest) -> tuple[list[bytes], Moment]:
    deadline = time.monotonic() + CHUNK_SECONDS
    view_key = asked.model_dump_json(include={"shown", "view"})
    stride = backend.pace.stride(backend.turns.waiting) if asked.playing else 1
    # For a few viewers, the time that it takes is worth more than the bytes.
    g.compress = stride > 1
    # Frames ahead fall on the same steps for every page, so that pages with one run share them.
    first, stride = (0, stride) if asked.playing == "ahead" else (asked.step, min(stride, LONGEST_STRIDE_NOW))
    frames = []
    while True:
        steps, undrawn = moment.step - asked.step + 1, (first - moment.step) % stride
        ended = bool(run.halt(moment)) or time.monotonic() > deadline
        if ended or not undrawn:
            key = f"frame/{run.key(moment.step)}/{view_key}"
            frames.append(backend.shelves.remember(key, partial(_frame, run, moment, asked)))
            if ended or steps >= asked.count or time.monotonic() > deadline:
                backend.pace.played(steps)
                return frames, moment
        moment = run.leap(moment, moment.step + (undrawn or stride), deadline)


def _frame(run: Run, moment: Moment, asked: FramesRequest) -> bytes:
    settings = moment.settings.changed(asked.shown, "view")
    picture = run.experiment.draw(moment.state, settings, asked.view)
    about = {"step": moment.step, "halt": run.halt(moment), "settings": vars(settings)}
    choices = {"linked": settings.linked(), "offered": settings.offered()}
    return pack({**picture_content(picture), **about, **choices})
