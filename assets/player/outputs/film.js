// The run as a video or a GIF. Each picture waits for its step, so a slow computer makes the same film.

import { ask, patiently } from "../downloads.js";
import { Feed, post } from "../feed.js";
import { Poster } from "./poster.js";

const CHUNK = 12;
// Enough earlier pictures for the stage's trails.
const KEPT_FRAMES = 30;
const JPEG_QUALITY = 0.95;

/** `about` is a form from itlviz/web/pages/outputs.py, and whether to film the `whole` run. */
export async function film(player, about, signal, report) {
  const { stage, spec, clock } = player;
  const last = about.whole ? await lastStep(player, signal, report) : clock.step;
  // The last picture stays for a second.
  const count = Math.min(last + 1, about.frames - about.rate);
  const steps = Array.from({ length: count }, (_, k) => Math.round((k * last) / Math.max(count - 1, 1)));
  const encoder = new Encoder(spec.root, about, count + about.rate);
  const poster = new Poster(player, true);
  const context = poster.canvas(about.side);
  const [feed, frames] = [new Feed(spec.root), new Map()];
  const show = stage.show.bind(stage);
  // Otherwise the player would put its own frame and axes back between any two pictures.
  stage.show = () => {};
  try {
    let picture;
    for (const [index, step] of steps.entries()) {
      report("Filming…", index / count);
      if (!feed.fresh(step)) await fetchFrames(player, feed, step, count > last ? CHUNK : 1, signal);
      frames.set(index, { ...feed.fresh(step), step: index }).delete(index - KEPT_FRAMES);
      feed.frames.delete(step);
      poster.paint(context, () => show(frames.get(index), frames, index), `step ${step}`);
      picture = await new Promise((resolve) => context.canvas.toBlob(resolve, about.type, JPEG_QUALITY));
      await encoder.add(picture);
    }
    report("Finishing…", 1);
    for (let held = 0; held < about.rate; held++) await encoder.add(picture);
    return await encoder.finish();
  } finally {
    delete stage.show;
  }
}

async function lastStep(player, signal, report) {
  let reply = { step: player.log.lastEditStep };
  while (!reply.ended) {
    report(`Running to the end: step ${reply.step}…`);
    reply = await (await ask(player, "exports/end", player.request(reply.step), signal)).json();
  }
  return reply.step;
}

async function fetchFrames(player, feed, step, count, signal) {
  const request = { ...player.scene(), step, count };
  const arrived = async () => {
    const reply = await feed.ask(request);
    return !reply.waiting && reply;
  };
  feed.accept(await patiently(player, signal, arrived), step);
}

/** Has the server encode one part while the next is drawn. */
class Encoder {
  constructor(root, { kind, part }, total) {
    Object.assign(this, { url: `${root}api/exports`, kind, part, total, added: 0, pictures: [], parts: [] });
  }

  async add(picture) {
    this.pictures.push(picture);
    const last = ++this.added === this.total;
    if (this.pictures.length < this.part && !last) return;
    await this.parts.at(-1);
    const part = this.#encode(this.pictures.splice(0), !this.parts.length, last);
    // A failure comes up where the part is awaited, unless the film is cancelled first.
    part.catch(() => {});
    this.parts.push(part);
  }

  async finish() {
    const joined = new Blob(await Promise.all(this.parts));
    if (this.kind === "gif") return joined;
    return (await post(`${this.url}/video`, joined, "application/octet-stream")).blob();
  }

  async #encode(pictures, first, last) {
    const form = new FormData();
    for (const picture of pictures) form.append("picture", picture);
    for (const [name, value] of Object.entries({ first, last })) form.append(name, value);
    return (await post(`${this.url}/film/${this.kind}`, form)).blob();
  }
}
