// The presenting mode. The address says what it shows, as in `?present=sigma,goal`.

import { showInAddress } from "./address.js";
import { make } from "./elements.js";

export class Presenting {
  constructor(player) {
    this.player = player;
    this.chosen = player.spec.presented;
    this.#follow();
    player.onStop(() => {
      if (!document.querySelector(".lab")) delete document.body.dataset.mode;
    });
    player.on(window, "popstate", () => this.#follow());
    player.on(document, "click", ({ target }) => {
      const { action, presented } = target.closest("button")?.dataset ?? {};
      if (action === "present") this.#present(this.active ? null : this.chosen);
      if (action === "full-screen") toggleFullScreen();
      if (!presented) return;
      const others = this.chosen.filter((name) => name !== presented);
      this.#present(others.length < this.chosen.length ? others : [...others, presented]);
    });
    player.on(player.element.querySelector("#presented-dialog"), "opened", () => this.#offerControls());
    player.element.querySelector('[data-action="full-screen"]').hidden = !document.fullscreenEnabled;
  }

  #offerControls() {
    const buttons = this.player.controls.applying.map(({ ariaLabel, title, dataset }) => {
      const button = make("button", { title }, ariaLabel);
      button.dataset.presented = dataset.control;
      return button;
    });
    this.player.element.querySelector("#presentable").replaceChildren(...buttons);
    this.#follow();
  }

  #present(names) {
    showInAddress("present", names?.join() ?? null);
    if (!names && document.fullscreenElement) toggleFullScreen();
    this.#follow();
  }

  #follow() {
    const { element } = this.player;
    const listed = new URLSearchParams(location.search).get("present");
    if (this.active || listed !== null) element.querySelector(".settings > details").open = listed !== null;
    this.active = listed !== null;
    if (this.active) this.chosen = listed.split(",").filter(Boolean);
    element.classList.toggle("presenting", this.active);
    // For the top bar. A `:has` rule so high up would restyle the page whenever a chart is redrawn.
    document.body.dataset.mode = this.active ? "presenting" : "working";
    for (const part of element.querySelectorAll("[data-control], .toolbar, .readouts")) {
      part.classList.toggle("presented", this.chosen.includes(part.dataset.control ?? part.classList[0]));
    }
    for (const button of element.querySelectorAll("[data-presented]")) {
      button.ariaPressed = this.chosen.includes(button.dataset.presented);
    }
  }
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}
