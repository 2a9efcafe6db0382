// The one player: it plays any experiment's frames, and turns what the user does into edits.

import { Address, EMBEDDED } from "./address.js";
import { Clock } from "./clock.js";
import { Comparison } from "./comparison.js";
import { Controls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { Guide } from "./guide.js";
import { Handles } from "./handles.js";
import { offerHelp } from "./help.js";
import { Listening } from "./listening.js";
import { Log } from "./log.js";
import { keep, recall } from "./memory.js";
import { Outputs } from "./outputs/outputs.js";
import { Pointer } from "./pointer.js";
import { Presenting } from "./presenting.js";
import { Readouts } from "./readouts.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";
import { Tools } from "./tools.js";
import { Transport } from "./transport.js";
import { Uploads } from "./uploads.js";

const WHOLE_VIEW = { centre: [0, 0], zoom: 1 };
const SAME_GESTURE_MS = 800;
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
const STILL_MS = 600;

export class Player {
  constructor(element, spec, widgets) {
    this.spec = spec;
    this.element = element;
    this.listeners = new AbortController();
    this.clock = new Clock();
    this.view = { ...WHOLE_VIEW, selected: null };
    this.frame = null;
    this.address = new Address(this);
    this.waiting = "Loading…";
    this.trouble = "";
    const saved = this.#resume();
    this.session = new Session(this);
    this.stage = new Stage(this, element.querySelector("#stage"));
    this.controls = new Controls(this, widgets);
    this.pointer = new Pointer(this);
    this.cursor = new Cursor(this);
    this.tools = new Tools(this);
    this.handles = new Handles(this);
    this.listening = new Listening(this);
    this.transport = new Transport(this);
    this.readouts = new Readouts(this);
    this.uploads = new Uploads(this);
    this.comparison = new Comparison(this);
    this.comparison.pin(saved?.pinned);
    this.presenting = new Presenting(this);
    offerHelp(this);
    this.outputs = new Outputs(this);
    this.guide = spec.guide && new Guide(this);
    this.on(window, "pagehide", () => this.save());
    this.session.pump();
    requestAnimationFrame((now) => this.#tick(now, now));
  }

  get stopped() {
    return this.listeners.signal.aborted;
  }

  get settings() {
    // The log leaves out what was reset, and the server fills that in.
    return { ...(this.frame ?? this.spec).settings, ...this.log.settingsAt(this.clock.step), ...this.shown };
  }

  on(target, type, listener, options = {}) {
    target.addEventListener(type, listener, { ...options, signal: this.listeners.signal });
  }

  /** Not through `on`, whose listeners are removed before they could hear of it. */
  onStop(listener) {
    this.listeners.signal.addEventListener("abort", listener);
  }

  stop() {
    if (!this.stopped) this.save();
    this.listeners.abort();
  }

  request(step) {
    return { experiment: this.spec.experiment, ...this.log.run, step };
  }

  /** Everything that makes the picture on show. */
  scene() {
    return { ...this.request(this.clock.step), shown: this.shown, view: this.view };
  }

  /** Shows a scene of this experiment, paused. Undo brings back the run that it replaces. */
  open({ settings, edits, step, shown, view }) {
    this.pause();
    this.session.submit("open", () => {
      this.log.begin(Symbol("open"), this.clock.step, { shown: this.shown, view: this.view });
      this.log.run = { settings, edits };
      this.#startOver(step);
      Object.assign(this, { shown, view });
    });
  }

  /** The runs on show: this one, and the pinned one if there is any. */
  get runs() {
    return this.comparison.pinned ? [this, this.comparison.pinned] : [this];
  }

  /** Compared runs go on until both would stop. */
  haltAt(step) {
    const halts = this.runs.map(
      ({ log, session }) => step >= log.lastEditStep && session.feed.fresh(step)?.halt,
    );
    return halts.every(Boolean) ? halts[0] : "";
  }

  play() {
    if (this.haltAt(this.clock.step)) this.clock.jump(0);
    this.clock.playing = true;
  }

  pause() {
    this.clock.playing = false;
    this.clock.jump(this.clock.step);
  }

  seek(step) {
    this.pause();
    this.clock.jump(Math.max(0, Math.min(step, this.spec.lastStep)));
    this.session.pump();
  }

  edit(edit, gesture) {
    this.session.submit(edit.kind === "change" ? gesture : "points", () => {
      const { step } = this.clock;
      this.log.begin(gesture, step);
      this.log.append({ ...edit, step }, Boolean(this.comparison.pinned));
      this.clock.reached = step;
      this.session.feed.runChanged(step);
      if (edit.kind === "erase" || edit.kind === "clear") this.#deselect();
    });
  }

  /** Changes settings that all have the same effect. */
  change(values) {
    const names = Object.keys(values).join();
    const continued =
      this.lastChange?.names === names && performance.now() - this.lastChange.at < SAME_GESTURE_MS;
    const gesture = continued ? this.lastChange.gesture : Symbol(names);
    this.lastChange = { names, gesture, at: performance.now() };
    this.address.acted(gesture);
    const { effect } = this.spec.controls[Object.keys(values)[0]];
    if (effect === "live") this.edit({ kind: "change", values }, gesture);
    else if (effect === "restart") this.restart(values, gesture);
    else this.#redraw(() => (this.shown = { ...this.shown, ...values }));
  }

  restart(values, gesture = Symbol("restart")) {
    this.session.submit(gesture, () => {
      this.log.begin(gesture, this.clock.step);
      this.log.restart(this.log.changedBy(this.log.settingsAt(this.clock.step), values));
      this.#startOver(0);
    });
  }

  /** Undoes the last of the log's "undoable" changes, or redoes the last "redoable" one. */
  travel(from) {
    this.controls.forgetRefused();
    this.address.acted(Symbol(from));
    this.session.submit("travel", () => this.travelNow(from));
  }

  /** For when no request is in flight. */
  travelNow(from) {
    if (!this.log[from].length) return;
    const { step, look } = this.log.travel(from, this.clock.step, { shown: this.shown, view: this.view });
    Object.assign(this, look);
    this.#startOver(step);
  }

  look(changes) {
    this.#redraw(() => (this.view = { ...this.view, ...changes(this.view) }));
  }

  lookAtWhole() {
    this.look(() => WHOLE_VIEW);
  }

  received(afterAction) {
    this.trouble = "";
    if (afterAction) this.controls.accepted();
    // A run saved in mid-drag would hold that particle for ever.
    if (!this.pointer.active) this.accepted = this.log.run;
    if (afterAction) this.save();
    // Showing it now, not at the next tick, takes up to a frame off every response.
    if (afterAction && !this.clock.playing) this.#show();
  }

  refused({ message, setting, more }) {
    this.uploads.needsMore = more;
    const beside = this.controls.refused(setting, message);
    if (!beside || this.session.blocked) this.trouble = message;
    if (!beside) this.readouts.flash(message);
    if (this.session.blocked) this.pause();
  }

  #redraw(apply) {
    this.session.submit("view", () => {
      apply();
      this.session.feed.viewChanged();
    });
  }

  #deselect() {
    if (this.view.selected !== null) this.session.feed.viewChanged();
    this.view = { ...this.view, selected: null };
  }

  #startOver(step) {
    this.clock.jump(step, step);
    this.session.feed.clear();
    this.#deselect();
  }

  /** Starts from the tab's own run, or from the address. Returns what was saved, if that is what goes on. */
  #resume() {
    const { controls, settings, problems, guide } = this.spec;
    const isView = ([name]) => controls[name].effect === "view";
    this.shown = Object.fromEntries(Object.entries(settings).filter(isView));
    const saved = recall(this.address.memoryKey);
    this.log = new Log(controls, saved?.run ?? { settings, edits: guide?.edits ?? [] });
    if (!saved) return this.clock.jump(guide?.step ?? 0);
    const look = { shown: saved.shown, view: { ...this.view, ...saved.view, selected: null } };
    if (guide || !location.search || this.address.isOf(saved) || Object.keys(problems).length) {
      Object.assign(this, look);
      this.clock.jump(saved.step, saved.reached);
      return saved;
    }
    // A new link wins, but keeps the tab's uploads, and Undo brings the old run back.
    const uploads = Object.entries(saved.run.settings).filter(([name]) => "source" in controls[name]);
    this.log.begin(Symbol("link"), saved.step, look);
    this.log.run = { settings: { ...settings, ...Object.fromEntries(uploads) }, edits: [] };
    const visited = this.address.scene;
    if (!visited) return;
    this.log.run = { settings: visited.settings, edits: visited.edits };
    this.clock.jump(visited.step);
  }

  save() {
    if (!this.accepted) return;
    const { step, reached } = this.clock;
    const saved = {
      run: this.accepted,
      shown: this.shown,
      view: this.view,
      step,
      reached,
      query: this.address.query,
      earlierQuery: this.address.earlierQuery,
      pinned: this.comparison.pinned?.log.run,
    };
    if (!keep(this.address.memoryKey, saved) && this.accepted.edits.length && !EMBEDDED) {
      this.readouts.flash("This browser will not store the run, so a reload would lose it.");
    }
  }

  #tick(now, before) {
    if (!this.element.isConnected) this.stop();
    if (this.stopped) return;
    requestAnimationFrame((next) => this.#tick(next, now));
    if (this.clock.playing) this.#advance((now - before) / 1000);
    this.pointer.tick(now);
    for (const { session } of this.runs) session.pump();
    // For those who ask for less motion, a run is a series of stills.
    if (!(this.clock.playing && REDUCED_MOTION.matches && now - this.shownAt < STILL_MS)) {
      this.shownAt = now;
      this.#show();
    }
    this.readouts.tick(now);
    this.transport.show();
    if (this.guide) this.guide.tick(now);
    else this.address.tick(now);
  }

  #advance(seconds) {
    const { clock, session } = this;
    if (this.haltAt(clock.step) && session.settled && !this.pointer.active) return this.pause();
    let limit = clock.step;
    const feeds = this.runs.map((run) => run.session.feed);
    const ready = (step) => feeds.every((feed) => feed.reaches(step));
    while (!this.haltAt(limit) && limit < clock.step + clock.speed && ready(limit + 1)) limit++;
    // One step on the old course covers the wait for an edit's answer.
    if (limit === clock.step && !session.settled && session.feed.following(limit)) limit++;
    clock.advance(
      seconds,
      Math.max(limit, clock.position),
      this.haltAt(limit) ? Infinity : Math.min(...feeds.map((feed) => feed.stepsPerSecond)),
    );
  }

  #show() {
    const { frames } = this.session.feed;
    // A busy server leaves steps undrawn, and playback glides over them. A pause waits for its own step.
    for (const run of this.runs) {
      const { step, playing } = this.clock;
      run.frame = (playing ? run.session.feed.latest(step) : run.session.feed.frames.get(step)) ?? run.frame;
    }
    if (this.frame) this.stage.show(this.frame, frames, this.clock.position);
    if (this.frame) this.tools.show(this.frame);
    this.comparison.show();
    const current = this.session.settled && this.session.feed.fresh(this.clock.step);
    if (current) this.controls.show(current);
    this.listening.show(current);
  }
}
