// The frames and curves received so far, and the request for more.

import { readFrame, unpack } from "./wire.js";

const MOST_BYTES = 200e6;

/** The server's answer to input that it cannot use. */
export class Refusal extends Error {
  constructor({ message, setting, more }, status) {
    super(message);
    Object.assign(this, { setting, more, status });
  }
}

export async function post(url, body, type) {
  const response = await fetch(url, { method: "POST", body, headers: { "Content-Type": type } });
  if (response.ok) return response;
  // A gateway's 502 to 504 mean that the server is away, and the caller tries again.
  if (response.status > 501) throw new Error(response.statusText);
  const fallback = { message: "The server could not do that. Your points are safe: try Undo or Reset." };
  throw new Refusal(await response.json().catch(() => fallback), response.status);
}

export class Feed {
  constructor(root) {
    this.url = `${root}api/frames`;
    this.frames = new Map();
    this.curves = new Map();
    this.known = 0;
    this.stepsPerSecond = Infinity;
  }

  fresh(step) {
    const frame = this.frames.get(step);
    return frame && !frame.stale ? frame : undefined;
  }

  /** The run changed at `step`. That frame and the next stay on show until their replacements come. */
  runChanged(step) {
    for (const [at, frame] of this.frames) {
      if (at > step + 1) this.frames.delete(at);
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
    const response = await post(
      this.url,
      JSON.stringify({ ...request, known: this.known }),
      "application/json",
    );
    const reply = unpack(new Uint8Array(await response.arrayBuffer()));
    return { ...reply, seconds: (performance.now() - started) / 1000 };
  }

  accept(reply, playhead) {
    const frames = reply.frames.map(readFrame);
    for (const frame of frames) this.frames.set(frame.step, frame);
    const earlier = (name) =>
      Array.from({ length: this.known }, (_, step) => this.curves.get(name)?.[step] ?? NaN);
    if (frames.at(-1).step >= this.known) {
      this.curves = new Map(
        Object.entries(reply.curves).map(([name, tail]) => [name, [...earlier(name), ...tail]]),
      );
      this.known = frames.at(-1).step + 1;
    }
    const rate = frames.length / reply.seconds;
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
