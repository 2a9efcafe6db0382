// Lays out a frame's panels, and redraws them when anything has changed.

import { nearest } from "./feed.js";
import { Hints } from "./hints.js";
import { Panel } from "./panel.js";

const TRAIL_STEPS = 24;
export const PHONE = matchMedia("(max-width: 699px)");
const NARROW_ROW_PIXELS = 36;
// Several panels need this much room for their labels. With less, the stage is scaled down as a whole.
const ROOMY = { width: 680, height: 450 };
const SMALLEST_SCALE = 0.7;

export class Stage {
  constructor(player, element) {
    this.player = player;
    this.element = element;
    this.panels = new Map();
    this.hints = new Hints(player, this);
    this.resizes = new ResizeObserver(() => this.invalidate());
    this.resizes.observe(element.parentNode);
    player.on(window, "themechange", () => this.invalidate());
    player.onStop(() => this.resizes.disconnect());
  }

  invalidate() {
    this.drawn = null;
  }

  show(frame, frames, position) {
    const next = position > frame.step ? nearest(frames, frame.step + 1, 1) : undefined;
    const fraction = position < next?.step ? (position - frame.step) / (next.step - frame.step) : 0;
    const state = [frame, next, fraction, window.devicePixelRatio, window.Plotly];
    if (this.drawn?.every((part, index) => part === state[index])) return;
    const resized = !this.drawn;
    this.drawn = state;
    this.#arrange(frame);
    if (resized) this.#measure();
    const earlier = [];
    while (earlier.length < TRAIL_STEPS && earlier.length <= frame.step) {
      const before = nearest(frames, frame.step - earlier.length, -1);
      if (!before) break;
      earlier.push(before);
    }
    for (const [name, panel] of this.panels) {
      const past = earlier.map((each) => each.panels[name]);
      panel.draw(frame.panels[name], {
        next: next?.panels[name],
        fraction,
        past,
        hand: this === this.player.stage ? this.player.pointer.hand : null,
      });
    }
    this.hints.show();
  }

  #measure() {
    const { clientWidth, clientHeight } = this.element.parentNode;
    const fit = Math.min(clientWidth / ROOMY.width, clientHeight / ROOMY.height);
    const crowded = this.panels.size > 1 && !PHONE.matches;
    this.element.style.setProperty("--fit", crowded ? Math.max(fit, SMALLEST_SCALE).toFixed(2) : "");
    for (const panel of this.panels.values()) panel.measure();
  }

  #arrange({ layout: wide, narrow_layout: narrow, panels }) {
    const stacked = narrow.length > 0 && PHONE.matches;
    const layout = stacked ? narrow : wide;
    const areas = layout.map((row) => `"${row}"`).join(" ");
    if (areas === this.areas) return;
    this.areas = areas;
    this.element.style.gridTemplateAreas = areas;
    this.element.parentNode.style.height = stacked ? `${NARROW_ROW_PIXELS * layout.length}px` : "";
    this.element.classList.toggle("stacked", stacked);
    for (const [name, panel] of this.panels) {
      if (name in panels) continue;
      this.resizes.unobserve(panel.element);
      panel.remove();
      this.panels.delete(name);
    }
    for (const name of Object.keys(panels).filter((each) => !this.panels.has(each))) {
      const panel = new Panel(name, this.element, this.player.spec.axesLayout);
      this.panels.set(name, panel);
      this.resizes.observe(panel.element);
    }
    this.#measure();
  }
}
