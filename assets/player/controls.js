// Connects Dash's controls to the player: a move becomes a change, and the controls follow the timeline.

import { showLayers } from "./layers.js";
import { keepNamed } from "./names.js";

const setProps = (id, props) => window.dash_clientside.set_props(id, props);

export class Controls {
  constructor(player, widgets) {
    this.player = player;
    this.specs = player.spec.controls;
    // What the user asked for last, and what the server refused. Refused values stay on show to be mended.
    this.asked = {};
    this.draft = {};
    this.widgets = new Map(
      widgets.map((widget) => [`${widget.setting}/${widget.part}`, { ...widget, echoes: [] }]),
    );
    for (const [name, message] of Object.entries(player.spec.problems)) this.say(name, message);
    this.#display(player.settings, {});
    this.#watchSliders();
    keepNamed(player);
    for (const control of player.element.querySelectorAll("[data-control]")) {
      control.classList.toggle("sliding", Boolean(this.specs[control.dataset.control].slider));
    }
    player.on(player.element, "click", ({ target }) => target.matches(".dismiss") && this.dismiss());
    player.element.querySelector(".settings").classList.remove("loading");
  }

  /** The elements of the controls that apply to the current settings. */
  get applying() {
    return [...this.player.element.querySelectorAll("[data-control]:not([hidden])")];
  }

  moved({ setting, part }, value) {
    const widget = this.widgets.get(`${setting}/${part}`);
    if (!widget) return;
    // Dash reports our own updates back to us.
    const echo = widget.echoes.findLastIndex((sent) => same(sent, value));
    widget.echoes = echo < 0 ? [] : widget.echoes.slice(echo + 1);
    if (echo >= 0 || same(widget.value, value)) return;
    widget.value = value;
    // Dash clears a dropdown whose options have not come yet; `optionsCame` fills it again.
    if (value == null || (this.specs[setting].kind === "Columns" && !value.length)) return;
    this.change({ [setting]: settingOf(this.specs[setting], part, value) }, part !== "slider");
  }

  change(values, entered = false) {
    // A refused table or column goes along with the next try, since it may take two changes to mend.
    const retried = Object.entries(this.draft).filter(
      ([name]) => this.specs[name].effect === "restart" && this.specs[name].kind !== "Number",
    );
    const restarts = Object.keys(values).some((name) => this.#mayMend(name));
    this.asked = {
      ...values,
      ...this.player.log.changedBy(restarts ? Object.fromEntries(retried) : {}, values),
      ...this.player.uploads.withRemembered(values),
    };
    this.draft = {};
    this.player.change(this.asked, entered);
  }

  /** A file that cannot be used is mended only by how it is read. Other refusals are by any choice of data. */
  #mayMend(name) {
    const { effect, section, replaces } = this.specs[name];
    if (effect !== "restart" || !this.blamed) return false;
    if (name === this.blamed || "table" in this.specs[name]) return true;
    return !("source" in this.specs[this.blamed]) && (section === "Data" || replaces !== null);
  }

  /** Takes back what was refused, with its message. */
  dismiss() {
    this.forgetRefused();
    this.#display(this.player.settings, this.player.frame?.chosen ?? {});
  }

  accepted() {
    if (Object.keys(this.asked).length) this.forgetRefused();
    this.asked = {};
  }

  forgetRefused() {
    this.draft = {};
    for (const name of Object.keys(this.specs)) this.say(name, "");
    this.shownFrame = null;
  }

  /** Returns whether there was a control to put the message beside. */
  refused(setting, message) {
    const name = this.specs[setting] ? setting : Object.keys(this.asked)[0];
    this.forgetRefused();
    [this.draft, this.asked, this.blamed] = [this.asked, {}, name];
    if (name) this.say(name, message);
    this.#display(this.player.settings, {});
    return Boolean(name);
  }

  say(name, message) {
    const element = this.player.element.querySelector(`[data-message="${name}"]`);
    if (element.textContent === message) return;
    element.textContent = message;
    if (!message) return;
    element.closest("details")?.setAttribute("open", "");
    element.scrollIntoView({ block: "nearest" });
  }

  show(frame) {
    if (frame === this.shownFrame) return;
    this.shownFrame = frame;
    this.#offer(frame.offered, frame.settings);
    this.#display(frame.settings, frame.chosen);
  }

  optionsCame() {
    this.#display(this.player.settings, this.player.frame?.chosen ?? {});
  }

  /** A callback would report a slider's move only after as long again as the server takes to answer it. */
  #watchSliders() {
    const observer = new MutationObserver((records) => {
      for (const { target, oldValue } of records) {
        // A slider that has just loaded has not moved.
        if (oldValue === null || target.ariaValueNow === null) continue;
        const setting = target.closest("[data-control]").dataset.control;
        this.moved({ setting, part: "slider" }, Number(target.ariaValueNow));
      }
    });
    observer.observe(this.player.element.querySelector(".settings"), {
      subtree: true,
      attributeFilter: ["aria-valuenow"],
      attributeOldValue: true,
    });
    this.player.onStop(() => observer.disconnect());
  }

  /** The value goes with the options, since Dash would clear one that is not among them. */
  #offer(offered, settings) {
    for (const [setting, values] of Object.entries(offered)) {
      const widget = this.widgets.get(`${setting}/choice`);
      if (same(values, widget.offered)) continue;
      const options = values.map((value) => ({ value, label: this.specs[setting].options[value] }));
      if (!same(widget.value, settings[setting])) widget.echoes.push(settings[setting]);
      Object.assign(widget, { offered: values, value: settings[setting] });
      setProps({ setting, part: "choice" }, { options, value: widget.value });
    }
  }

  /** The settings that describe samples which have been cleared away. They show nothing, and can be chosen again. */
  #cleared() {
    const { log, clock } = this.player;
    const sources = Object.values(this.specs).map(({ source }) => source);
    return Object.entries(this.specs)
      .filter(([name, { refills }]) => refills || sources.includes(name))
      .filter(([, { refills, replaces }]) => log.isCleared(refills ? 0 : replaces, clock.step))
      .map(([name]) => name);
  }

  #display(accepted, chosen) {
    const settings = { ...accepted, ...this.draft };
    const cleared = this.#cleared().filter((name) => !(name in this.draft));
    for (const widget of this.widgets.values()) {
      const { setting, part } = widget;
      const spec = this.specs[setting];
      const automatic = settings[setting] === "" || settings[setting] in (spec.automatic ?? {});
      const value =
        automatic && part !== "rule" && !(setting in this.draft) ? chosen[setting] : settings[setting];
      const position = cleared.includes(setting)
        ? blankPosition(spec, part)
        : positionOf(spec, part, value, setting in this.draft ? widget.value : undefined);
      if (position === undefined || same(position, widget.value)) continue;
      if (part === "slider" && !cleared.includes(setting) && settingOf(spec, part, widget.value) === value)
        continue;
      widget.value = position;
      widget.echoes.push(position);
      setProps({ setting, part }, { value: position });
    }
    for (const element of this.player.element.querySelectorAll("[data-layers]")) {
      const name = element.dataset.layers;
      showLayers(element, this.specs[name], settings[name], (value) => this.change({ [name]: value }));
    }
    for (const element of this.player.element.querySelectorAll("[data-control]")) {
      const applies = Object.entries(this.specs[element.dataset.control].when).every(([name, values]) =>
        values.includes(settings[name]),
      );
      const unused = this.player.frame?.unused.includes(element.dataset.control);
      const hidden = (unused || !applies) && !element.querySelector(".message").textContent;
      if (element.hidden !== hidden) element.hidden = hidden;
    }
    if (this.player.controls) this.player.uploads.show(settings);
  }
}

const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

function settingOf(spec, part, position) {
  if (part === "toggle") return position.length > 0;
  if (spec.kind === "Columns") return position.join("\n");
  if (part !== "slider" || spec.slider !== "log") return position;
  const value = Math.min(
    spec.high,
    Math.max(spec.low, Number((10 ** position).toPrecision(spec.whole ? 2 : 3))),
  );
  return spec.whole ? Math.round(value) : value;
}

function blankPosition(spec, part) {
  return part === "slider" ? positionOf(spec, part, spec.low) : part === "text" ? "" : null;
}

/** Undefined leaves the widget as it is. */
function positionOf(spec, part, value, refusedPosition) {
  if (part === "toggle") return value ? ["on"] : [];
  if (part === "rule") return value in spec.automatic ? value : null;
  if (spec.kind === "Columns") return value ? value.split("\n") : [];
  if (part === "column") return value || null;
  if (part === "text") return value === undefined ? undefined : String(value);
  if (part !== "slider") return value;
  if (typeof value !== "number") return refusedPosition;
  return spec.slider === "log" ? Math.log10(value) : value;
}
