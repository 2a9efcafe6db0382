// A lesson's card beside the live page. The server judges whether the task is done.

import { keep, recall } from "./memory.js";
import { finish, showPips } from "./progress.js";
import { PHONE } from "./stage.js";

// A slider on its way through the asked-for range has not arrived yet.
const QUIET_MS = 300;

// A lecturer who leaves one step while presenting goes on presenting the next.
let wasPresenting = false;

export class Guide {
  constructor(player) {
    this.player = player;
    this.about = player.spec.guide;
    this.key = `${player.spec.key}/card`;
    this.card = player.element.querySelector(".lesson");
    this.find = (selector) => this.card.querySelector(selector);
    this.answers = [...this.card.querySelectorAll("[data-answer]")];
    this.task = this.find(".lesson-task");
    this.outcome = this.find(".lesson-outcome");
    this.#begin(recall(this.key));
    const { view } = this.about.setUp;
    if (JSON.stringify(view) !== JSON.stringify(player.view)) player.look(() => view);
    player.on(this.card, "click", (event) => {
      const { answer, guide } = event.target.closest("button")?.dataset ?? {};
      if (answer) this.#predict(Number(answer));
      if (guide === "show") this.#open(this.about.acted, this.about.plays);
      if (guide === "jump") this.outcome.scrollIntoView();
      if (guide === "restore") this.#open(this.about.setUp, false);
      if (guide === "again") this.#again();
    });
    player.on(window, "pointerdown", () => (this.pressed = true), { capture: true });
    for (const type of ["pointerup", "pointercancel"])
      player.on(window, type, () => (this.pressed = false), { capture: true });
    this.#offerJump();
    this.#offerPresenting();
    // The link that led here is gone, and the keyboard would start again from the top bar.
    if (document.activeElement === document.body) this.find("h2").focus({ preventScroll: true });
  }

  tick(now) {
    const { session, clock, presenting } = this.player;
    wasPresenting = presenting.active;
    const frame = session.settled && session.feed.fresh(clock.step);
    if (this.player.frame && !this.aimed) this.#aim();
    if (frame && this.playSoon) {
      this.playSoon = false;
      this.player.play();
    }
    if (!this.state.done && this.find("#lesson-ticket").textContent === this.ticket)
      this.#update({ done: true });
    if (!frame || frame !== this.frame || clock.playing || this.pressed) {
      Object.assign(this, { frame, movedAt: now });
    } else if (frame !== this.reported && now - this.movedAt > QUIET_MS) {
      this.reported = frame;
      this.#report();
    }
  }

  /** A stray click must not change the set-up, so only the step's own tools show until it is done. */
  allows(tool) {
    return tool === "zoom" || this.state.done || this.about.tools.includes(tool);
  }

  /** A phone has room for one panel of a tall stage, and the others scroll. */
  #aim() {
    const { stage } = this.player;
    const panel = stage.panels.get(this.about.panel)?.element;
    const frame = stage.element.closest(".stages");
    if (panel) frame.scrollTop += panel.getBoundingClientRect().top - frame.getBoundingClientRect().top;
    this.aimed = true;
  }

  #predict(answer) {
    this.#update({ answer });
    this.#bringStageIntoView();
  }

  /** On a phone the controls stand just above the stage, and its numbers just below. */
  #bringStageIntoView() {
    const { element } = this.player;
    const parts = [element.querySelector(".readouts"), element.querySelector(".stages")];
    if (PHONE.matches) parts.find((part) => part.offsetHeight).scrollIntoView({ block: "nearest" });
  }

  /** On a phone the explanation appears below the fold, so a button leads to it until it is in sight. */
  #offerJump() {
    const jump = this.find(".lesson-jump");
    const observer = new IntersectionObserver((entries) => (jump.hidden = entries.at(-1).isIntersecting), {
      rootMargin: "1000% 0px -25% 0px",
    });
    observer.observe(this.outcome);
    this.player.listeners.signal.addEventListener("abort", () => observer.disconnect());
  }

  #offerPresenting() {
    const { presenting, element } = this.player;
    if (presenting.active) return;
    presenting.chosen = [...this.about.controls, "readouts"];
    if (wasPresenting) element.querySelector('[data-action="present"]').click();
  }

  #report() {
    const { lesson, number } = this.about;
    const { shown, ...scene } = this.player.scene();
    scene.settings = { ...scene.settings, ...shown };
    const attempt = { lesson, number, ticket: this.ticket, scene };
    window.dash_clientside.set_props("lesson-attempt", { data: JSON.stringify(attempt) });
  }

  /** A new ticket, so that the verdict on an earlier attempt cannot count for this one. */
  #begin(saved) {
    this.ticket = String(Math.random());
    this.player.pointer.choose(this.about.tools[0] ?? "select");
    this.state = { answer: null, done: !this.task, ...saved };
    if (!this.answers[this.state.answer]) this.state.answer = null;
    this.#show();
  }

  #again() {
    this.#open(this.about.setUp, false);
    this.#begin(null);
    this.#update({});
  }

  #open(scene, play) {
    this.player.open(scene);
    this.playSoon = play;
    this.#bringStageIntoView();
  }

  #update(changes) {
    keep(this.key, Object.assign(this.state, changes));
    const latest = this.#show();
    // On a phone the page itself scrolls, and the stage must stay in sight.
    const text = this.find(".lesson-text");
    const top = latest.getBoundingClientRect().top - text.getBoundingClientRect().top + text.scrollTop;
    text.scrollTo({ top: top - 12 });
  }

  /** Returns the part that the student has come to. */
  #show() {
    const { answer, done } = this.state;
    const { lesson, number, show, reveal, targets, plays } = this.about;
    const predicted = answer !== null || !this.answers.length;
    const phase = !predicted ? "predict" : done ? "why" : "do";
    const page = this.player.element;
    // On a phone the first is in sight, so those that hold the answer lead.
    const readouts = [...(predicted ? reveal : []), ...show];
    Object.assign(page.dataset, { phase, readouts: readouts.join(" ") });
    this.answers.forEach((button, index) => button.setAttribute("aria-pressed", index === answer));
    this.card.querySelectorAll(".lesson-feedback").forEach((each, index) => (each.hidden = index !== answer));
    if (this.task) this.task.hidden = !predicted;
    this.outcome.hidden = phase !== "why";
    const wanted = [...targets.map((name) => `[data-control="${name}"]`), plays && '[data-action="play"]'];
    for (const selector of wanted.filter(Boolean))
      page.querySelector(selector).toggleAttribute("data-wanted", phase === "do");
    if (phase === "why") finish(lesson, number);
    showPips(this.card, lesson);
    return { predict: this.find("h2"), do: this.task, why: this.outcome }[phase];
  }
}
