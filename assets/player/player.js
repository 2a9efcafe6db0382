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
import { LINK } from "./outputs/opening.js";
import { Outputs } from "./outputs/outputs.js";
import { Pointer } from "./pointer.js";
import { Presenting } from "./presenting.js";
import { Readouts } from "./readouts.js";
import { Saving } from "./saving.js";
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
    this.saving = new Saving(this);
    const { found } = this.saving;
    this.#resume(found);
    this.session = new Session(this);
    this.uploads = new Uploads(this);
    this.stage = new Stage(this, element.querySelector("#stage"));
    this.comparison = new Comparison(this);
    if (found) this.#carryOn(found);
    this.controls = new Controls(this, widgets);
    this.pointer = new Pointer(this);
    this.cursor = new Cursor(this);
    this.tools = new Tools(this);
    this.handles = new Handles(this);
    this.listening = new Listening(this);
    this.transport = new Transport(this);
    this.readouts = new Readouts(this);
    this.presenting = new Presenting(this);
    offerHelp(this);
    this.outputs = new Outputs(this);
    this.guide = spec.guide && new Guide(this);
    this.saving.offerLastRun();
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
    if (!this.stopped) this.saving.save();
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
  open(scene, gesture = Symbol("open")) {
    this.pause();
    this.#submit("open", ["open", scene, gesture], () => this.#replaceRun(scene, gesture));
  }

  /** Takes up the work of an earlier visit. Undo goes back through that, and then to this visit's. */
  continueFrom(work) {
    const { history, step, shown, view } = work;
    const { run, undoable, redoable } = history;
    this.controls.forgetRefused();
    const scene = { ...run, step, shown, view };
    this.pause();
    this.#submit("open", ["open", scene], () => {
      this.#replaceRun(scene, Symbol("continue"));
      Object.assign(this.log, { undoable: [...this.log.undoable, ...undoable], redoable });
    });
    this.saving.redo(work);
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
    this.#submit(edit.kind === "change" ? gesture : "points", ["edit", edit, gesture], () => {
      const { step } = this.clock;
      this.log.begin(gesture, step);
      this.log.append({ ...edit, step }, Boolean(this.comparison.pinned));
      this.clock.reached = step;
      this.session.feed.runChanged(step);
      if (edit.kind === "erase" || edit.kind === "clear") this.#deselect();
    });
  }

  /** Changes settings that all have the same effect. A value that was `entered` is a gesture by itself. */
  change(values, entered) {
    const names = Object.keys(values).join();
    const { effect, kind } = this.spec.controls[Object.keys(values)[0]];
    // Only a number can be dragged.
    const dragged = kind === "Number" && !entered;
    const continued =
      dragged && this.lastChange?.names === names && performance.now() - this.lastChange.at < SAME_GESTURE_MS;
    const gesture = continued ? this.lastChange.gesture : Symbol(names);
    this.lastChange = dragged && { names, gesture, at: performance.now() };
    this.address.acted(gesture);
    if (effect === "live") this.edit({ kind: "change", values }, gesture);
    else if (effect === "restart") this.restart(values, gesture);
    else this.#redraw(() => (this.shown = { ...this.shown, ...values }));
  }

  restart(values, gesture = Symbol("restart")) {
    this.#submit(gesture, ["restart", values, gesture], () => {
      this.log.begin(gesture, this.clock.step);
      this.log.restart(values, this.clock.step, Boolean(this.comparison.pinned));
      this.#startOver(0);
    });
  }

  /** Undoes the last of the log's "undoable" changes, or redoes the last "redoable" one. */
  travel(from) {
    this.controls?.forgetRefused();
    this.address.acted(Symbol(from));
    this.#submit("travel", ["travel", from], () => {
      if (!this.log[from].length) return;
      const { step, look } = this.log.travel(from, this.clock.step, { shown: this.shown, view: this.view });
      Object.assign(this, look);
      this.#startOver(step);
    });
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
    if (afterAction) this.save();
    // Showing it now, not at the next tick, takes up to a frame off every response.
    if (afterAction && !this.clock.playing) this.#show();
  }

  refused({ message, setting, more, answers }) {
    this.save();
    if (this.uploads.triesTogether(setting, more)) return;
    const beside = this.controls.refused(setting, message);
    this.uploads.tables.refused({ setting, answers });
    if (!beside || this.session.blocked) this.trouble = message;
    if (!beside) this.readouts.flash(message);
    if (this.session.blocked) this.pause();
  }

  #submit(group, call, apply) {
    this.save();
    // A scene that is only opened is no work of this visitor's.
    this.saving.changed ||= group !== "open";
    this.session.submit(group, apply, call);
  }

  #replaceRun({ settings, edits, step, shown, view }, gesture) {
    this.log.begin(gesture, this.clock.step, { shown: this.shown, view: this.view });
    this.log.run = { settings, edits };
    this.#startOver(step);
    Object.assign(this, { shown, view });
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

  /** Starts from the tab's own work, if any was `found`, or from the address. */
  #resume(found) {
    const { controls, settings, guide } = this.spec;
    const isView = ([name]) => controls[name].effect === "view";
    this.shown = Object.fromEntries(Object.entries(settings).filter(isView));
    this.linked = {
      settings,
      edits: guide?.edits ?? [],
      step: guide?.step ?? 0,
      shown: this.shown,
      view: this.view,
    };
    this.log = new Log(controls, this.linked);
    this.clock.jump(this.linked.step);
    if (!found) return;
    Object.assign(this.log, found.history);
    Object.assign(this, { shown: found.shown, view: { ...found.view, selected: null } });
    this.clock.jump(found.step, found.reached);
  }

  /** Finishes the work that was `found`. A new link then wins, but keeps the tab's uploads. */
  #carryOn(found) {
    const { controls, problems, guide } = this.spec;
    const goesOn = guide || !location.search || this.address.isOf(found) || Object.keys(problems).length;
    if (goesOn) this.comparison.pin(found.pinned);
    this.saving.redo(found);
    if (goesOn) return;
    const uploads = Object.entries(this.log.run.settings).filter(([name]) => "source" in controls[name]);
    const settings = { ...this.linked.settings, ...Object.fromEntries(uploads) };
    const scene = { ...this.linked, settings, ...this.address.scene };
    // Without a request, since a scene that comes with the link may yet take its place.
    if (this.session.settled) this.#replaceRun(scene, LINK);
    else this.open(scene, LINK);
  }

  /** Soon, since a slider asks many times a second. */
  save() {
    this.saving.due = true;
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
    this.saving.tick(now);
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
