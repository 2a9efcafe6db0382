// Mouse, pen and touch on the stage: add, select, drag, brush, erase, pan and zoom.

const BRUSH_PIXELS = 20;
const BRUSH_POINTS_PER_SECOND = 90;
const DRAG_PIXELS = 4;
// In a denser cloud every click is on a particle, so the Add tool stops looking for one.
const MOST_PICKED_BY_ADD = 2000;
const ZOOM_RANGE = [1 / 32, 64];

const rounded = (position) => position.map((value) => Number(value.toFixed(4)));

export class Pointer {
  constructor(player) {
    this.player = player;
    this.press = null;
    this.hand = null;
    this.ink = 0;
    const stage = player.stage.element;
    player.on(stage, "pointerdown", (event) => this.#down(event));
    player.on(stage, "pointermove", (event) => this.#move(event));
    player.on(stage, "pointerup", (event) => this.#up(event));
    player.on(stage, "pointercancel", (event) => this.#up(event));
    player.on(stage, "pointerleave", () => this.press || this.#showHand(null));
    player.on(stage, "wheel", (event) => this.#wheel(event), { passive: false });
    this.choose("add");
  }

  get active() {
    return this.press !== null;
  }

  get #dragging() {
    return Boolean(this.mayDrag && this.tool !== "select" && this.press.moved && this.press.grabbed);
  }

  /** "select" has no button. It is what is left where nothing may be edited. */
  choose(tool) {
    this.tool = this.player.stage.element.dataset.using = tool;
    for (const button of this.player.element.querySelectorAll("[data-tool]")) {
      button.setAttribute("aria-pressed", button.dataset.tool === tool);
    }
  }

  zoom(factor, around) {
    this.player.look(({ zoom, centre }) => {
      const next = Math.min(ZOOM_RANGE[1], Math.max(ZOOM_RANGE[0], zoom * factor));
      const fixed = around ?? centre;
      return { zoom: next, centre: centre.map((value, k) => fixed[k] + ((value - fixed[k]) * zoom) / next) };
    });
  }

  clear() {
    const layer =
      [...this.player.stage.panels.values()].find((panel) => panel.drawing.editable)?.drawing.layer ?? 0;
    this.player.edit({ kind: "clear", layer }, Symbol("clear"));
  }

  /** The brush sprays for as long as it is held, moving or not. */
  tick(now) {
    if (!this.press || this.tool !== "brush") return;
    const count = Math.floor(((now - this.press.sprayedAt) / 1000) * BRUSH_POINTS_PER_SECOND);
    if (count > 0) this.#spray(Math.min(count, 10), now);
  }

  #panelUnder(event) {
    const panel = this.player.stage.panels.get(event.target.closest(".panel")?.dataset.panel);
    return panel?.drawing?.editable && panel.contains(panel.locate(event)) ? panel : null;
  }

  #down(event) {
    const panel = this.#panelUnder(event);
    if (!panel || event.button !== 0 || this.press) return;
    if (event.isTrusted) panel.canvas.setPointerCapture(event.pointerId);
    const position = panel.locate(event);
    const { centre } = this.player.view;
    this.press = { panel, event, position, from: position, centre, gesture: Symbol(this.tool), moved: false };
    if (this.tool === "brush") this.#spray(3, performance.now());
    else if (this.tool === "erase") this.#erase();
    else this.press.grabbed = this.#pick(panel, position, event.pointerType === "touch");
  }

  #move(event) {
    const { press } = this;
    if (press && event.pointerId !== press.event.pointerId) return;
    const panel = press?.panel ?? this.#panelUnder(event);
    const radius = this.tool === "brush" || this.tool === "erase" ? BRUSH_PIXELS : 0;
    if (!press)
      return this.#showHand(panel && radius ? { panel, radius, position: panel.locate(event) } : null);
    const shift = [event.clientX - press.event.clientX, event.clientY - press.event.clientY];
    press.moved ||= Math.hypot(...shift) > DRAG_PIXELS;
    const { x, y } = panel.drawing;
    press.position = panel
      .locate(event)
      .map((value, k) => Math.min([x, y][k].high, Math.max([x, y][k].low, value)));
    this.#showHand({ panel, radius, position: press.position, grabbed: this.#dragging && press.grabbed });
    if (this.tool === "erase") this.#erase();
    else if (this.tool === "brush") this.#spray(1, press.sprayedAt);
    else if (this.#dragging) this.#drag(true);
    else if (press.moved && this.tool === "move") {
      const [across, down] = shift.map((pixels) => pixels / panel.magnified);
      const centre = [press.centre[0] - across / panel.xScale, press.centre[1] + down / panel.yScale];
      this.player.look(() => ({ centre }));
    }
  }

  #up(event) {
    const { press, player } = this;
    if (event.pointerId !== press?.event.pointerId) return;
    if (this.#dragging) this.#drag(false);
    else if (!press.moved && event.type === "pointerup") {
      if (this.tool === "add" && !press.grabbed)
        this.#edit({ kind: "add", ink: this.ink, points: [rounded(press.position)] });
      else if (this.tool !== "brush" && this.tool !== "erase") {
        const index = press.grabbed?.layer === 0 ? press.grabbed.index : null;
        player.look(({ selected }) => ({ selected: index === selected ? null : index }));
      }
    }
    this.press = null;
    this.#showHand(null);
  }

  #wheel(event) {
    const panel = this.#panelUnder(event);
    if (!panel || !this.player.frame.tools.includes("zoom")) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-200, Math.min(200, event.deltaY)) / 500), panel.locate(event));
  }

  #showHand(hand) {
    if (hand || this.hand) this.player.stage.invalidate();
    this.hand = hand;
  }

  #edit(edit) {
    this.player.edit({ layer: this.press.panel.drawing.layer, ...edit }, this.press.gesture);
  }

  #drag(held) {
    this.#edit({ kind: "drag", ...this.press.grabbed, position: rounded(this.press.position), held });
  }

  #spray(count, now) {
    const { panel, position } = this.press;
    this.press.sprayedAt = now;
    const points = Array.from({ length: count }, () => {
      const [distance, angle] = [BRUSH_PIXELS * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      const [dx, dy] = [
        (distance * Math.cos(angle)) / panel.xScale,
        (distance * Math.sin(angle)) / panel.yScale,
      ];
      return rounded([position[0] + dx, position[1] + dy]);
    });
    this.#edit({ kind: "add", ink: this.ink, points });
  }

  /** Covers the whole way from the last position, so that a fast stroke leaves no gaps. */
  #erase() {
    const { panel, position, from } = this.press;
    const radius = BRUSH_PIXELS / panel.xScale;
    const count = 1 + Math.floor((2 * Math.hypot(position[0] - from[0], position[1] - from[1])) / radius);
    const along = (share) => rounded(from.map((value, k) => value + share * (position[k] - value)));
    this.press.from = position;
    this.#edit({
      kind: "erase",
      radius,
      points: Array.from({ length: count }, (_, i) => along((i + 1) / count)),
    });
  }

  #pick(panel, position, byFinger) {
    const adding = this.tool === "add";
    const pickable = ({ type, layer, xy }) =>
      type === "Points" &&
      layer !== null &&
      !(adding && (layer !== panel.drawing.layer || xy.length > 2 * MOST_PICKED_BY_ADD));
    const dot = panel.dotNear(position, panel.marks.filter(pickable), (adding ? 3 : 10) * (byFinger ? 2 : 1));
    return dot && { layer: dot.mark.layer, index: dot.index };
  }
}
