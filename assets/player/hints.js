// Names what is under the pointer: a table's row, an image with a hint, or a link with its value.

import { make, setText } from "./elements.js";

const REACH_PIXELS = 5;

export class Hints {
  constructor(player, stage) {
    this.stage = stage;
    this.element = stage.element.parentNode.appendChild(make("p", { className: "hint" }));
    player.on(stage.element, "pointermove", (event) => this.show(event));
    player.on(stage.element, "pointerdown", (event) => this.show(event));
    // A finger leaves as it lifts, and would have hidden what it tapped for.
    player.on(stage.element, "pointerleave", ({ pointerType }) => pointerType === "touch" || this.show(null));
    player.on(window, "scroll", () => this.show(null));
  }

  /** Without an event, it reads a new frame under a pointer that has not moved. */
  show(event = this.event) {
    this.event = event;
    const panel = event && this.stage.panels.get(event.target.closest(".panel")?.dataset.panel);
    const text = panel?.marks ? rowAt(panel, event) || hintAt(panel, panel.locate(event)) : "";
    setText(this.element, text);
    if (text) Object.assign(this.element.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  }
}

function rowAt(panel, event) {
  const numbered = panel.marks.filter(({ type, rows }) => type === "Points" && rows?.length);
  const dot = panel.dotNear(
    panel.locate(event),
    numbered,
    REACH_PIXELS * (event.pointerType === "touch" ? 3 : 1),
  );
  const row = dot?.mark.rows[dot.index];
  return row === undefined ? "" : `Row ${row}`;
}

function hintAt({ marks, yScale }, [x, y]) {
  let nearest = { distance: REACH_PIXELS, text: "" };
  for (const { type, boxes, hints, xy, values, label } of marks) {
    for (let i = 0; type === "Images" && i < hints.length; i++) {
      const [left, bottom, right, top] = boxes.subarray(4 * i);
      if (x >= left && x <= right && y >= bottom && y <= top) return hints[i];
    }
    for (let i = 0; type === "Links" && i < values.length; i++) {
      const [x0, y0, x1, y1] = xy.subarray(4 * i);
      const t = (x - x0) / (x1 - x0);
      const distance = Math.abs(y0 + (y1 - y0) * t * t * (3 - 2 * t) - y) * yScale;
      if (t >= 0 && t <= 1 && distance < nearest.distance)
        nearest = { distance, text: `${label} ${values[i].toPrecision(3).replace("-", "−")}` };
    }
  }
  return nearest.text;
}
