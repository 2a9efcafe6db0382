// The address bar. It holds the settings on show, and Back and Forward step through the visitor's changes.

// Safari refuses more than 100 changes of address in 30 seconds.
const QUIET_MS = 350;
// These say how the page looks, and are no settings of the run.
const DISPLAY = ["present", "theme"];
export const EMBEDDED = window !== window.top;
const FIRST_QUERY = location.search;
const RELOADED = performance.getEntriesByType("navigation")[0]?.type === "reload";

// Commas stay readable.
const queryOf = (parameters) => String(parameters) && `?${parameters}`.replaceAll("%2C", ",");

function settingsQuery() {
  const parameters = new URLSearchParams(location.search);
  for (const name of DISPLAY) parameters.delete(name);
  return queryOf(parameters);
}

/** Sets one of the `DISPLAY` parameters, or removes it for null. */
export function showInAddress(name, value) {
  const parameters = new URLSearchParams(location.search);
  if (value === null) parameters.delete(name);
  else parameters.set(name, value);
  history.replaceState(history.state, "", location.pathname + queryOf(parameters) + location.hash);
}

export class Address {
  constructor(player) {
    this.player = player;
    this.path = location.pathname;
    this.query = settingsQuery();
    this.changedAt = -Infinity;
    // Frames of one course page share their storage, and each needs its own run.
    this.memoryKey = player.spec.key + (EMBEDDED ? FIRST_QUERY : "");
    player.on(window, "popstate", () => this.#returned());
    player.on(window, "themechange", () => {
      const linked = new URLSearchParams(location.search).has("theme");
      if (linked) showInAddress("theme", document.documentElement.dataset.theme);
    });
  }

  /** What this entry of the history showed, painted points included. */
  get scene() {
    return history.state?.page === this.player.spec.key ? history.state.scene : null;
  }

  /** Whether a run was saved at this address. A reload can start just before the address last changed. */
  isOf({ query, earlierQuery }) {
    return this.query === query || (RELOADED && this.query === earlierQuery);
  }

  /** The next change of settings gets an entry of its own, unless it continues the same gesture. */
  acted(gesture) {
    // A frame's entries would take over the Back button of the page around it.
    this.entryDue ||= gesture !== this.gesture && !EMBEDDED;
    this.gesture = gesture;
  }

  tick(now) {
    const { session, clock, log, pointer, spec } = this.player;
    const frame = session.settled && !pointer.active && session.feed.fresh(clock.step);
    if (!frame || location.pathname !== this.path) return;
    const query = queryOf(new URLSearchParams(frame.linked));
    const step = clock.playing ? this.step : clock.step;
    const moved = query !== settingsQuery();
    const current = !moved && log.run === this.run && step === this.step;
    if (!current && now - this.changedAt < QUIET_MS) return;
    // The first frame only tidies the address that the visitor came by.
    const method = this.entryDue && moved && this.run ? "pushState" : "replaceState";
    this.entryDue = false;
    if (current) return;
    if (query !== this.query) this.earlierQuery = this.query;
    Object.assign(this, { query, step, run: log.run, changedAt: now });
    const display = [...new URLSearchParams(location.search)].filter(([name]) => DISPLAY.includes(name));
    const search = queryOf(new URLSearchParams([...Object.entries(frame.linked), ...display]));
    history[method]({ page: spec.key, scene: this.player.scene() }, "", this.path + search + location.hash);
    this.player.save();
  }

  #returned() {
    if (!this.scene || location.pathname !== this.path) return;
    Object.assign(this, { entryDue: false, gesture: null });
    this.player.controls.forgetRefused();
    this.player.open(this.scene);
  }
}
