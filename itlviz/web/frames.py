"""The answer to the player's request for frames."""

import time
from functools import partial
from typing import Annotated, Any

from flask import g
from pydantic import Field

from itlviz.experiments.shared.edits import Step
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.run import Moment, Run
from itlviz.experiments.shared.settings import Value
from itlviz.limits import InputError
from itlviz.web.backend import Backend, RunRequest
from itlviz.web.cache import size_in_bytes
from itlviz.web.wire import pack, picture_content

# A reply ends early after this long, so that an edit never queues behind much work.
CHUNK_SECONDS = 0.08
REPLAY_SECONDS = 0.5
# Other replicas keep a step for longer once in this many, for a run that is paused or scrubbed back.
LASTING_EVERY = 100


class FramesRequest(RunRequest):
    """The frames of `count` steps from `step`, with the curves from step `known` on.

    With `exact`, only that many steps need a frame each. A busy server may then leave some of the rest
    undrawn, and go on to the next that it draws.
    """

    count: Annotated[int, Field(ge=1, le=64)] = 1
    exact: Annotated[int, Field(ge=0)] | None = None
    known: Step = 0
    shown: dict[str, Value] = Field(default_factory=dict)
    view: View = View()


def frames_reply(backend: Backend, run: Run, asked: FramesRequest) -> dict[str, Any]:
    moment = run.at(asked.step, deadline=time.monotonic() + REPLAY_SECONDS)
    if moment.step < asked.step:
        if size_in_bytes(moment) > backend.config.recent_megabytes * 10**6:
            raise InputError("This server's cache is too small to replay the run. Reset starts it again.")
        reply: dict[str, Any] = {"waiting": f"Replaying step {moment.step:,} of {asked.step:,}…"}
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
    stride = 1 if asked.exact is None else backend.pace.stride
    # For one viewer, the time that it takes is worth more than the bytes.
    g.compress = stride > 1
    frames = []
    while True:
        steps = moment.step - asked.step + 1
        ended = bool(run.halt(moment)) or time.monotonic() > deadline
        if ended or moment.step % stride == 0 or steps <= (asked.exact or 0):
            key = f"frame/{run.key(moment.step)}/{view_key}"
            frames.append(backend.shelves.remember(key, partial(_frame, run, moment, asked)))
            if ended or steps >= asked.count or time.monotonic() > deadline:
                backend.pace.played(steps)
                return frames, moment
        moment = run.after(moment)


def _frame(run: Run, moment: Moment, asked: FramesRequest) -> bytes:
    settings = moment.settings.changed(asked.shown, "view")
    picture = run.experiment.draw(moment.state, settings, asked.view)
    about = {"step": moment.step, "halt": run.halt(moment), "settings": vars(settings)}
    choices = {"linked": settings.linked(), "offered": settings.offered()}
    return pack({**picture_content(picture), **about, **choices})
