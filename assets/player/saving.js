// Keeps the work on a page in the browser: the run, its undo history, and what the server has yet to answer.
// The tab has all of it through a reload. The browser has the last run, without uploads, for a later visit.

import { EMBEDDED } from "./address.js";
import { announce } from "./announcement.js";
import { packHistory, unpackHistory } from "./history.js";
import { withoutUploads } from "./log.js";
import { keep, recall } from "./memory.js";

const EVERY_MS = 500;
const NO_STORAGE = "This browser will not store the run, so a reload would lose it.";

/** Stored work with its history unpacked, or nothing. */
function unpacked(work) {
  return work?.history ? { ...work, history: unpackHistory(work.history) } : null;
}

/** Gives up the far ends of the history until the rest fits. Returns whether anything did. */
function store(key, work, storage) {
  const { undoable, run, redoable } = work.history;
  for (let depth = Math.max(undoable.length, redoable.length); ; depth >>= 1) {
    const nearest = (entries) => entries.slice(Math.max(entries.length - depth, 0));
    const history = packHistory({ undoable: nearest(undoable), run, redoable: nearest(redoable) });
    if (keep(key, { ...work, history }, storage)) return true;
    if (!depth) return false;
  }
}

export class Saving {
  constructor(player) {
    this.player = player;
    this.key = player.address.memoryKey;
    this.found = unpacked(recall(this.key));
    this.outlastsTab = !player.spec.guide && !EMBEDDED;
    this.savedAt = -Infinity;
    player.on(window, "pagehide", () => this.save());
    // A phone closes a hidden tab without a word.
    player.on(document, "visibilitychange", () => this.due && this.save());
  }

  /** Does again what the server had not answered when the work was saved. */
  redo({ history, unanswered, midGesture }) {
    const { player } = this;
    for (const [method, ...values] of unanswered) player[method](...values);
    // Work saved in mid-drag would hold that particle for ever.
    const [, last, gesture] = unanswered.at(-1) ?? ["edit", history.run.edits.at(-1), null];
    if (midGesture && last?.held) player.edit({ ...last, held: false }, gesture);
  }

  /** In a new tab, offers the run that the browser was left with. The tab holds it until it is answered. */
  offerLastRun() {
    const { player } = this;
    const key = `${this.key}/offered`;
    const offered = this.outlastsTab && (this.found ? recall(key) : recall(this.key, "localStorage"));
    if (!offered) return;
    keep(key, offered);
    const when = new Date(offered.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const without = offered.hadUploads ? " Uploaded files were not kept." : "";
    const answers = {
      "Open it": () => {
        keep(key, null);
        player.continueFrom(unpacked(offered));
      },
      "Forget it": () => {
        keep(key, null);
        if (recall(this.key, "localStorage")?.at === offered.at) keep(this.key, null, "localStorage");
      },
    };
    announce(`This browser has a run of this page from ${when}.${without}`, answers, "offer");
    player.onStop(() => announce("", {}, "offer"));
  }

  tick(now) {
    if (this.due && now - this.savedAt > EVERY_MS) this.save();
  }

  save() {
    const { address, comparison, pointer, readouts, session, view } = this.player;
    const { log, step, reached, shown } = session.answered;
    const work = {
      history: log,
      unanswered: withGestureNumbers(session.unanswered),
      midGesture: pointer.active,
      step,
      reached,
      shown,
      view,
    };
    const { query, earlierQuery } = address;
    const kept = store(this.key, { ...work, query, earlierQuery, pinned: comparison.pinned?.log.run });
    if (!kept && log.run.edits.length && !EMBEDDED) readouts.flash(NO_STORAGE);
    // A tab that is only looked at must not displace another's work.
    if (this.changed && this.outlastsTab) store(this.key, this.#forAnyone(work), "localStorage");
    Object.assign(this, {
      due: false,
      changed: !session.settled && this.changed,
      savedAt: performance.now(),
    });
  }

  /** The work without the ids of uploads or the names of their columns. */
  #forAnyone({ history, unanswered, ...place }) {
    const { spec, uploads } = this.player;
    const strip = (entry) => ({ ...entry, run: withoutUploads(spec.controls, entry.run) });
    const stripCall = ([method, given, ...rest]) => [
      method,
      method === "restart" ? withoutUploads(spec.controls, { settings: given }).settings : given,
      ...rest,
    ];
    return {
      ...place,
      history: strip({
        run: history.run,
        undoable: history.undoable.map(strip),
        redoable: history.redoable.map(strip),
      }),
      // A scene is left out, as it can be opened again.
      unanswered: unanswered.filter(([method]) => method !== "open").map(stripCall),
      hadUploads: uploads.names.some((name) => history.run.settings[name]),
      at: Date.now(),
    };
  }
}

/** Gestures are symbols, which JSON would drop. Their numbers differ from those of any earlier save. */
function withGestureNumbers(calls) {
  const numbers = new Map();
  const numbered = (gesture) => numbers.get(gesture) ?? numbers.set(gesture, Math.random()).get(gesture);
  return calls.map((call) => call.map((value) => (typeof value === "symbol" ? numbered(value) : value)));
}
