// The frames and curves received so far, and the request for more.

import { keep, recall } from "./memory.js";
import { readFrame, unpack } from "./wire.js";

const MOST_BYTES = 200e6;
const MOST_TRIES = 20;
// A busy server draws only some steps, at most this far apart.
const LONGEST_STRIDE = 16;
// The ids of this tab's uploads depend on it, so even someone with the same file cannot find them.
const TAB_SECRET = recall("secret") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
keep("secret", TAB_SECRET);

/** The server's answer to input that it cannot use. */
export class Refusal extends Error {
  constructor({ message, setting, more, answers }, status) {
    super(message);
    Object.assign(this, { setting, more, answers, status });
  }
}

/** The server has no room now, and says when to ask again. */
export class Busy extends Error {
  constructor(seconds) {
    super("The server is busy.");
    // Spread out, so that a whole class does not come back at once.
    this.milliseconds = 1000 * seconds * (0.5 + Math.random());
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A hidden tab asks for nothing. */
export async function whenVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

async function postOnce(url, body, type) {
  // A form brings its own type.
  const headers = { ...(type && { "Content-Type": type }), "Itlviz-Tab": TAB_SECRET };
  return accepted(await fetch(url, { method: "POST", body, headers }));
}

/** The response if it is a success. Otherwise it throws what tells the caller whether to try again. */
export async function accepted(response) {
  if (response.ok) return response;
  const retrySeconds = Number(response.headers.get("Retry-After"));
  if (response.status === 503 && retrySeconds) throw new Busy(retrySeconds);
  // A gateway's 502 to 504 mean that the server is away, and the caller tries again.
  if (response.status > 501 && response.status < 505) throw new Error(response.statusText);
  const fallback = { message: "The server could not do that. Your points are safe: try Undo or Reset." };
  throw new Refusal(await response.json().catch(() => fallback), response.status);
}

export async function post(url, body, type) {
  for (let tries = 1; ; tries++) {
    try {
      return await postOnce(url, body, type);
    } catch (error) {
      if (!(error instanceof Busy)) throw error;
      if (tries === MOST_TRIES)
        throw new Refusal({ message: `${error.message} Try again in a minute.` }, 503);
      await pause(error.milliseconds);
      await whenVisible();
    }
  }
}

/** The frame of `step`, or the first that is drawn after it (`direction` 1) or before it (-1). */
export function nearest(frames, step, direction) {
  for (let distance = 0; distance < LONGEST_STRIDE; distance++) {
    const frame = frames.get(step + direction * distance);
    if (frame) return frame;
  }
}

export class Feed {
  constructor(root) {
    this.url = `${root}api/frames`;
    this.frames = new Map();
    this.curves = new Map();
    this.known = 0;
    this.crowded = false;
    this.stepsPerSecond = Infinity;
  }

  fresh(step) {
    const frame = this.frames.get(step);
    return frame && !frame.stale ? frame : undefined;
  }

  latest(step) {
    return nearest(this.frames, step, -1);
  }

  following(step) {
    return nearest(this.frames, step + 1, 1);
  }

  /** Whether playback can pass `step`: it has a fresh frame, or lies in the gap before one. */
  reaches(step) {
    const frame = nearest(this.frames, step, 1);
    return Boolean(frame) && !frame.stale && frame.since <= step;
  }

  /** The run changed at `step`. That frame and the next stay on show until their replacements come. */
  runChanged(step) {
    const next = this.following(step);
    for (const [at, frame] of this.frames) {
      if (at > step && frame !== next) this.frames.delete(at);
      else if (at >= step) frame.stale = true;
    }
    this.known = Math.min(this.known, step);
  }

  viewChanged() {
    for (const frame of this.frames.values()) frame.stale = true;
  }

  clear() {
    this.frames.clear();
    this.known = 0;
  }

  async ask(request) {
    const started = performance.now();
    const response = await postOnce(
      this.url,
      JSON.stringify({ ...request, known: this.known }),
      "application/json",
    );
    const reply = unpack(new Uint8Array(await response.arrayBuffer()));
    return { ...reply, step: request.step, seconds: (performance.now() - started) / 1000 };
  }

  accept(reply, playhead) {
    const frames = reply.frames.map(readFrame);
    let step = reply.step;
    for (const frame of frames) {
      const since = step;
      for (; step <= frame.step; step++) {
        const kept = this.fresh(step);
        if (kept) kept.since = Math.min(kept.since, since);
        else this.frames.delete(step);
      }
      frame.since = this.frames.get(frame.step)?.since ?? since;
      this.frames.set(frame.step, frame);
    }
    this.crowded = frames.length < step - reply.step;
    const earlier = (name) =>
      Array.from({ length: this.known }, (_, step) => this.curves.get(name)?.[step] ?? NaN);
    if (frames.at(-1).step >= this.known) {
      this.curves = new Map(
        Object.entries(reply.curves).map(([name, tail]) => [name, [...earlier(name), ...tail]]),
      );
      this.known = frames.at(-1).step + 1;
    }
    const rate = (step - reply.step) / reply.seconds;
    this.stepsPerSecond = Number.isFinite(this.stepsPerSecond)
      ? 0.7 * this.stepsPerSecond + 0.3 * rate
      : rate;
    this.#forgetFarFrom(playhead);
  }

  #forgetFarFrom(playhead) {
    let bytes = 0;
    const nearestFirst = [...this.frames.values()].sort(
      (a, b) => Math.abs(a.step - playhead) - Math.abs(b.step - playhead),
    );
    for (const frame of nearestFirst) if ((bytes += frame.bytes) > MOST_BYTES) this.frames.delete(frame.step);
  }
}
