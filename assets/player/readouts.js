// The words and numbers around the stage, and the charts beside it. All text is set as text.

import { Curves } from "./curves.js";
import { make, setText, tableOf } from "./elements.js";

const REPORT_QUIET_MS = 250;
const REPORT_EVERY_MS = 2000;
const CROWDED_REPORT_EVERY_MS = 6000;
// A larger cloud's report waits for a pause, so that it takes nothing from playback.
const MOST_BYTES_TO_REPORT_LIVE = 90e3;
const DESCRIPTION_QUIET_MS = 700;
const SLOW_MS = 500;
const FLASH_MS = 6000;

export class Readouts {
  constructor(player) {
    this.player = player;
    const ids = [
      "formula",
      "explanation",
      "details",
      "score",
      "report",
      "legend",
      "notes",
      "notice",
      "status",
      "explainer",
    ];
    this.elements = Object.fromEntries(ids.map((id) => [id, player.element.querySelector(`#${id}`)]));
    this.seen = {};
    this.curves = new Curves(player);
    this.reportAt = this.movedAt = -Infinity;
    const explain = (element) => setText(this.elements.explainer, element?.title ?? "");
    player.on(document, "pointerover", ({ target }) => explain(target.closest("[data-control]")));
    // The keyboard gets no tooltips, so it has every button's line here.
    player.on(document, "focusin", ({ target }) => {
      if (target.matches(":focus-visible"))
        explain(target.closest("dialog") ? null : target.closest("[title]"));
    });
  }

  flash(text) {
    this.flashed = { text, until: performance.now() + FLASH_MS };
  }

  tick(now) {
    const { frame, clock, waiting, trouble, session } = this.player;
    const flashed = now < this.flashed?.until ? this.flashed.text : "";
    const slow = now - session.flight?.sentAt > SLOW_MS && !session.feed.fresh(clock.step) ? "Working…" : "";
    const halt = clock.playing ? "" : this.player.haltAt(clock.step);
    this.#notify(waiting || slow || flashed || trouble, halt);
    this.#markStaleReport();
    if (!frame) return;
    for (const slot of this.elements.formula.querySelectorAll("[data-numbers]")) {
      const numbers = frame.formulas.find(({ tex }) => tex === slot.dataset.numbers)?.numbers ?? "";
      setText(slot, numbers);
      if (numbers.length > (slot.dataset.longest ?? "").length) slot.dataset.longest = numbers;
    }
    if (frame !== this.frame) {
      this.frame = frame;
      this.#describe(frame);
    }
    if (!session.settled) this.movedAt = now;
    else if (!frame.stale && frame.step === clock.step) {
      this.curves.tick(frame, now);
      this.#askForReport(now);
      this.#askForDescription(now);
    }
  }

  #notify(urgent, calm) {
    const { status, notice } = this.elements;
    setText(status, urgent || calm || "");
    const tone = urgent ? "urgent" : calm ? "calm" : undefined;
    if (!tone) delete notice.dataset.tone;
    else if (notice.dataset.tone !== tone) notice.dataset.tone = tone;
  }

  #changed(name, value) {
    const key = JSON.stringify(value);
    return key !== this.seen[name] && Boolean((this.seen[name] = key));
  }

  #describe({ formulas, explanation, notes, details, score, panels }) {
    const { elements } = this;
    const tex = formulas.map((formula) => formula.tex);
    if (this.#changed("tex", tex)) {
      window.dash_clientside.set_props("formula-tex", { data: tex });
      elements.formula.style.setProperty("--lines", tex.length);
      elements.formula.closest(".readouts").classList.add("known");
    }
    setText(elements.explanation, explanation);
    // A new note, such as rows left out of an upload, must not wait under a control's line of help.
    if (this.#changed("notes", notes) && notes.join("")) setText(elements.explainer, "");
    setText(elements.notes, notes.join(" "));

    const marks = Object.values(panels).flatMap((panel) => panel.marks);
    const labelled = marks.filter((mark) => mark.label && mark.type !== "Field");
    const entries = [
      ...new Map(
        labelled.map(({ label, type, colour, hollow, dashed }) => [
          label,
          { type: hollow ? "Rings" : dashed ? "Dashes" : type, colour },
        ]),
      ),
    ];
    if (this.#changed("legend", entries)) {
      const entry = ([label, { type, colour }]) =>
        make("span", {}, make("i", { className: type, style: `color: ${colour}` }), label);
      elements.legend.replaceChildren(...entries.map(entry));
    }

    if (this.#changed("score", score)) {
      elements.score.hidden = !score;
      if (score) elements.score.replaceChildren(...tableOf(score));
    }

    if (!this.#changed("details", details)) return;
    elements.details.hidden = !details;
    if (!details) return;
    // The button outlives the numbers, or a click during playback would land on nothing.
    if (!elements.details.firstChild) {
      const close = make("button", { ariaLabel: "Deselect", title: "Deselect (Esc)" }, "×");
      close.dataset.action = "deselect";
      elements.details.append(close, make("div", {}));
    }
    elements.details.classList.toggle("selection", this.player.view.selected !== null);
    elements.details.lastChild.replaceChildren(...tableOf(details));
  }

  #askForDescription(now) {
    const { clock, pointer, shown } = this.player;
    if (
      this.frame === this.described ||
      clock.playing ||
      pointer.active ||
      now - this.movedAt < DESCRIPTION_QUIET_MS
    )
      return;
    this.described = this.frame;
    const data = JSON.stringify({ ...this.player.request(clock.step), shown });
    if (this.#changed("described", data)) window.dash_clientside.set_props("described", { data });
  }

  get #reportsLive() {
    return this.player.clock.playing && this.frame?.bytes < MOST_BYTES_TO_REPORT_LIVE;
  }

  /** A chart's caption may be a verdict, which must not outlast the data that it is about. */
  #markStaleReport() {
    const { clock, log, session } = this.player;
    const { report } = this.elements;
    const sameRun = session.settled && this.reported?.run === log.run;
    const awaited = report.hasAttribute("data-dash-is-loading");
    const asked = sameRun && (this.#reportsLive || this.reported.step === clock.step);
    report.classList.toggle("behind", !asked || (awaited && report.classList.contains("behind")));
  }

  #askForReport(now) {
    const { clock, log, pointer } = this.player;
    if (clock.step !== this.step && !clock.playing) this.movedAt = now;
    this.step = clock.step;
    const current = this.reported?.run === log.run && this.reported.step === clock.step;
    const every = this.player.session.feed.crowded ? CROWDED_REPORT_EVERY_MS : REPORT_EVERY_MS;
    const due = clock.playing ? this.#reportsLive && now - this.reportAt > every : true;
    if (current || !due || pointer.active || now - this.movedAt < REPORT_QUIET_MS) return;
    Object.assign(this, { reportAt: now, reported: { run: log.run, step: clock.step } });
    window.dash_clientside.set_props("snapshot", { data: JSON.stringify(this.player.request(clock.step)) });
  }
}
