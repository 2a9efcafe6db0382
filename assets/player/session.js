// Keeps the log and the frames in step with the server.
//
// What the user does waits in a queue and joins the log only as a request leaves. So a reply is never
// out of date by the time it arrives, however fast the hand moves, and a refused change can be taken back.

import { Busy, Feed, pause, Refusal, whenVisible } from "./feed.js";

const RETRY_MS = 1000;
const LOOKAHEAD_SECONDS = 0.6;
// While the hand moves, the next change would discard most of what was fetched ahead.
const MOVING_SECONDS = 0.1;
const CHUNK = 12;
// An upload may have reached only some of the replicas.
export const MOST_TRIES_FOR_UPLOAD = 4;

export class Session {
  constructor(player) {
    this.player = player;
    this.feed = new Feed(player.spec.root);
    this.queue = [];
    this.flight = null;
    this.blocked = false;
    this.actedAt = -Infinity;
  }

  /** Nothing that the user did is still unanswered. */
  get settled() {
    return !this.queue.length && !this.flight?.before;
  }

  /** The log and the playhead as they were before anything that is unanswered. */
  get answered() {
    const { log, clock, shown } = this.player;
    return this.flight?.before ?? { log: log.mark(), step: clock.step, reached: clock.reached, shown };
  }

  /** The calls that would do again what is unanswered. */
  get unanswered() {
    return [...(this.flight?.actions ?? []), ...this.queue].map(({ call }) => call).filter(Boolean);
  }

  /**
   * Actions of one `group` that follow each other share a request, and stand or fall together. One that must
   * survive a reload gives its `call`: the name of the player's method, and its arguments.
   */
  submit(group, apply, call) {
    this.queue.push({ group, apply, call });
    this.blocked = false;
    this.pump();
  }

  pump() {
    // An action overtakes a request that only fetches ahead, or that waits for a long job.
    const { flight } = this;
    if (this.blocked || (flight?.before && !flight.long) || (flight && !this.queue.length)) return;
    // Playback on a crowded server takes ten changes a second; those in between join the next.
    const justActed = performance.now() - this.actedAt < 1000 * MOVING_SECONDS;
    if (this.queue.length && justActed && this.feed.crowded && this.player.clock.playing) return;
    const before = this.queue.length ? this.answered : null;
    const actions = [...(flight?.actions ?? []), ...this.#commit()];
    const wanted = this.#wanted(Boolean(before));
    this.flight = wanted && { before, actions, ...wanted, sentAt: performance.now() };
    if (wanted) this.#send(this.flight);
  }

  /** The server drops a job that nobody asks about. */
  cancel() {
    const { flight } = this;
    if (!flight?.long) return;
    this.flight = null;
    this.player.controls.asked = {};
    this.#refused(
      flight,
      new Refusal({ message: flight.before ? "Cancelled." : "Cancelled. Reset starts it again." }),
    );
  }

  #commit() {
    const actions = [];
    const group = this.queue[0]?.group;
    while (this.queue.length && this.queue[0].group === group) actions.push(this.queue.shift());
    for (const { apply } of actions) apply();
    if (actions.length) this.actedAt = performance.now();
    return actions;
  }

  #wanted(urgent) {
    const { clock, spec } = this.player;
    const { feed } = this;
    const { step: now } = clock;
    if (!clock.playing) return urgent || !feed.fresh(now) ? { step: now, count: 1 } : null;
    if (urgent || !feed.reaches(now) || !feed.latest(now)) return { step: now, count: 3, playing: "now" };
    const still = (performance.now() - this.actedAt) / 1000;
    const seconds =
      feed.crowded && still < MOVING_SECONDS ? 0.02 : Math.min(LOOKAHEAD_SECONDS, MOVING_SECONDS + still);
    const last = Math.min(now + Math.ceil(clock.speed * seconds) + 1, spec.lastStep);
    for (let step = now + 1; step <= last && !this.player.haltAt(step - 1); step++) {
      if (!feed.reaches(step))
        return { step, count: Math.min(CHUNK, 2 * (step - now) + 1), playing: "ahead" };
    }
    return null;
  }

  async #send(flight) {
    const { player } = this;
    const request = {
      ...player.request(flight.step),
      count: flight.count,
      playing: flight.playing,
      shown: player.shown,
      view: player.view,
    };
    let missing = 0;
    while (this.flight === flight && !player.stopped) {
      if (document.hidden) {
        await whenVisible();
        continue;
      }
      try {
        const reply = await this.feed.ask(request);
        if (this.flight !== flight) return;
        player.waiting = reply.waiting ?? "";
        if (reply.waiting) {
          flight.long = reply.cancellable;
          // A long replay must not trap a user who has since moved on.
          if (!flight.before && flight.step !== player.clock.step) break;
          continue;
        }
        this.feed.accept(reply, player.clock.step);
        this.flight = null;
        player.received(Boolean(flight.before));
      } catch (error) {
        if (this.flight !== flight) return;
        if (!(error instanceof Refusal)) {
          const trouble = error instanceof Busy ? error.message : "The server is not answering.";
          player.waiting = `${trouble} Your work is safe; trying again…`;
          await pause(error.milliseconds ?? RETRY_MS);
        } else if (error.status === 410 && ++missing < MOST_TRIES_FOR_UPLOAD) {
          await player.uploads.sendAgain(request.settings[error.setting], missing);
        } else {
          this.#refused(flight, error);
          break;
        }
      }
    }
    if (this.flight === flight) this.flight = null;
    if (!player.stopped) this.pump();
  }

  #refused({ before }, refusal) {
    const { player } = this;
    player.waiting = "";
    // A lost table is no fault of the edit, which is kept for when the file comes back.
    if (before && refusal.status !== 410) {
      player.log.rollBack(before.log);
      player.shown = before.shown;
      player.clock.jump(before.step, before.reached);
      this.feed.runChanged(before.step);
    } else {
      this.blocked = !this.queue.length;
    }
    player.refused(refusal);
  }
}
