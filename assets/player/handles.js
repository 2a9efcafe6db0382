// Knobs on the stage. Each slides along its own path, and sets a setting to the value of the nearest place.

export class Handles {
  constructor(player) {
    this.player = player;
    const stage = player.stage.element;
    player.on(stage, "pointerdown", (event) => this.#down(event));
    player.on(stage, "pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel"]) player.on(stage, type, () => (this.held = null));
  }

  #down(event) {
    const panel = this.player.stage.panels.get(event.target.closest(".panel")?.dataset.panel);
    const handles = panel?.marks?.filter((mark) => mark.type === "Handle") ?? [];
    if (!handles.length || event.button !== 0) return;
    const reach = (handle) => {
      const toKnob = nearest(panel, event, [handle.x, handle.y]).distance;
      // Handles may share a path, and then the nearer knob wins.
      return nearest(panel, event, handle.xy).distance + 0.2 * toKnob;
    };
    const [handle] = handles.sort((a, b) => reach(a) - reach(b));
    if (event.isTrusted) panel.canvas.setPointerCapture(event.pointerId);
    this.held = { panel, handle };
    this.#move(event);
  }

  #move(event) {
    if (!this.held) return;
    const { panel, handle } = this.held;
    const value = handle.values[nearest(panel, event, handle.xy).index];
    if (value === this.held.value) return;
    this.held.value = value;
    this.player.controls.change({ [handle.setting]: value });
  }
}

function nearest(panel, event, xy) {
  const [x, y] = panel.locate(event);
  let best = { distance: Infinity };
  for (let i = 0; i < xy.length; i += 2) {
    const distance = Math.hypot((xy[i] - x) * panel.xScale, (xy[i + 1] - y) * panel.yScale);
    if (distance < best.distance) best = { distance, index: i / 2 };
  }
  return best;
}
