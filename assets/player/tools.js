// The toolbar follows the frame: the tools that apply, and the inks to paint with.

import { make } from "./elements.js";

export class Tools {
  constructor(player) {
    this.player = player;
    this.element = player.element.querySelector(".toolbar");
    this.inks = this.element.querySelector("#inks");
  }

  show({ tools: applying, inks: all }) {
    const tools = applying.filter((tool) => this.player.guide?.allows(tool) ?? true);
    const inks = tools.includes("add") || tools.includes("brush") ? all : [];
    const key = JSON.stringify([tools, inks]);
    if (key === this.key) return;
    this.key = key;
    const { pointer } = this.player;
    this.element.classList.add("known");
    for (const part of this.player.element.querySelectorAll("[data-needs]")) {
      part.hidden = !tools.includes(part.dataset.needs);
    }
    pointer.mayDrag = tools.includes("move");
    const stays = tools.includes(pointer.tool) || (this.player.guide && pointer.tool === "select");
    if (!stays) pointer.choose(tools.find((tool) => tool !== "zoom") ?? "select");
    const choose = (chosen) => {
      pointer.ink = chosen;
      [...this.inks.children].forEach((button, ink) => button.setAttribute("aria-pressed", ink === chosen));
    };
    const swatch = ([label, colour], ink) => {
      const onclick = () => (choose(ink), pointer.tool === "erase" && pointer.choose("brush"));
      const dot = make("i", { style: `background: ${colour}` });
      return make("button", { title: `Paint ${label}`, ariaLabel: `Paint ${label}`, onclick }, dot);
    };
    this.inks.replaceChildren(...inks.map(swatch));
    choose(pointer.ink < inks.length ? pointer.ink : 0);
  }
}
