// The keyboard on the stage. Its cursor sends the events that a mouse would, so every tool works with it.

import { make, setText } from "./elements.js";

const STRIDE_PIXELS = 10;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const POINTER_ID = -2;

export class Cursor {
  constructor(player) {
    this.player = player;
    this.stage = player.stage.element;
    this.element = this.stage.parentNode.appendChild(make("div", { className: "cursor", hidden: true }));
    this.status = player.element.querySelector("#cursor-status");
    this.index = -1;
    player.on(this.stage, "keydown", (event) => this.#key(event));
    player.on(this.stage, "keyup", ({ key }) => key === "Shift" && this.#release());
    player.on(this.stage, "focus", () => this.stage.matches(":focus-visible") && this.#moveTo(this.#place()));
    player.on(this.stage, "blur", () => this.#leave());
    player.on(this.stage, "pointerdown", (event) => event.isTrusted && this.#leave());
  }

  get #panel() {
    const panels = [...this.player.stage.panels.values()];
    return panels.find((panel) => panel.drawing?.editable) ?? panels[0];
  }

  #key(event) {
    const direction = DIRECTIONS[event.key];
    if (event.ctrlKey || event.metaKey || !this.#panel) return;
    if (direction) {
      if (event.shiftKey && !this.held) this.held = this.#send("pointerdown");
      const stride = event.altKey ? 1 : STRIDE_PIXELS;
      this.#moveTo(this.#place().map((value, k) => value + stride * direction[k]));
    } else if (event.key === "Enter") {
      this.held ||= this.#send("pointerdown");
      this.#release();
      this.#send("click");
    } else if (event.key.toLowerCase() === "n") {
      this.#toParticle(event.shiftKey ? -1 : 1);
    } else return;
    event.preventDefault();
  }

  #toParticle(by) {
    const panel = this.#panel;
    const clouds = panel.marks.filter(({ type, layer }) => type === "Points" && layer !== null);
    const xy = clouds.flatMap((mark) => Array.from(mark.xy));
    const count = xy.length / 2;
    if (!count) return setText(this.status, "There are no particles to move.");
    this.#release();
    this.index = (this.index + by + count) % count;
    this.#moveTo(
      panel.onScreen(panel.pinned(xy.slice(2 * this.index, 2 * this.index + 2))),
      `Particle ${this.index + 1} of ${count}`,
    );
  }

  /** Where the cursor is in the window. It starts in the middle of the panel that takes the tools. */
  #place() {
    const box = this.stage.getBoundingClientRect();
    if (this.share) return [box.left + this.share[0] * box.width, box.top + this.share[1] * box.height];
    const { x, y } = this.#panel?.drawing ?? {};
    return x ? this.#panel.onScreen([x, y].map(({ low, high }) => (low + high) / 2)) : [box.left, box.top];
  }

  #moveTo([x, y], name = "Cursor") {
    const box = this.stage.getBoundingClientRect();
    const within = (share) => Math.min(0.999, Math.max(0.001, share));
    this.share = [within((x - box.left) / box.width), within((y - box.top) / box.height)];
    Object.assign(this.element.style, { left: `${100 * this.share[0]}%`, top: `${100 * this.share[1]}%` });
    this.element.hidden = false;
    const panel = this.#send("pointermove");
    if (!panel) return;
    const [clientX, clientY] = this.#place();
    const readings = panel.locate({ clientX, clientY }).map((value, k) => {
      const { label, offset, scale } = panel.drawing["xy"[k]];
      return `${label} ${Number((offset + scale * value).toPrecision(3))}`;
    });
    setText(this.status, `${name} at ${readings.join(", ")}`);
  }

  /** Returns the panel that took the event. */
  #send(type) {
    const [clientX, clientY] = this.#place();
    const under = [...this.player.stage.panels.values()].find(({ canvas }) => {
      const { left, right, top, bottom } = canvas.getBoundingClientRect();
      return clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
    });
    const panel = this.held ?? under;
    panel?.canvas.dispatchEvent(
      new PointerEvent(type, { clientX, clientY, pointerId: POINTER_ID, bubbles: true }),
    );
    return panel;
  }

  #release() {
    if (this.held) this.#send("pointerup");
    this.held = null;
  }

  #leave() {
    this.#release();
    if (!this.element.hidden) this.stage.dispatchEvent(new PointerEvent("pointerleave"));
    this.element.hidden = true;
  }
}
