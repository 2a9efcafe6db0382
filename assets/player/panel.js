// One drawing: Plotly's axes underneath, and a canvas over them for everything that moves.

import { drawAxes } from "./axes.js";
import { drawColourBar, drawMark, FONT, INK, keptWithin, PIN_PIXELS } from "./marks.js";
import { tint, tinted } from "./tint.js";

// The left margin has room for the title, and for numbers at least this wide.
const TITLE_PIXELS = 28;
const LEAST_TICK_PIXELS = 24;

export class Panel {
  constructor(name, parent, axesLayout) {
    this.axesLayout = axesLayout;
    this.element = parent.appendChild(Object.assign(document.createElement("div"), { className: "panel" }));
    this.element.style.gridArea = this.element.dataset.panel = name;
    this.axes = this.element.appendChild(document.createElement("div"));
    this.canvas = this.element.appendChild(document.createElement("canvas"));
    this.axes.ariaHidden = true;
    this.mixed = [];
    this.context = this.canvas.getContext("2d");
  }

  remove() {
    window.Plotly?.purge(this.axes);
    this.element.remove();
  }

  px = (x) => this.area.left + (x - this.drawing.x.low) * this.xScale;
  py = (y) => this.area.top + (this.drawing.y.high - y) * this.yScale;

  /** Where a pointer event falls, in the drawing's coordinates. */
  locate({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const { x, y } = this.drawing;
    return [
      x.low + ((clientX - left) / this.magnified - this.area.left) / this.xScale,
      y.high - ((clientY - top) / this.magnified - this.area.top) / this.yScale,
    ];
  }

  /** Where a place in the drawing is in the window. */
  onScreen([x, y]) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [left + this.magnified * this.px(x), top + this.magnified * this.py(y)];
  }

  contains([px, py]) {
    const { x, y } = this.drawing;
    return px >= x.low && px <= x.high && py >= y.low && py <= y.high;
  }

  /** Where a dot is drawn: at its place, or just inside the edge if that is beyond the axes. */
  pinned(place) {
    if (this.contains(place)) return place;
    const { x, y } = this.drawing;
    const within = (value, { low, high }, inset) => Math.max(low + inset, Math.min(high - inset, value));
    const inset = PIN_PIXELS + 3;
    return [within(place[0], x, inset / this.xScale), within(place[1], y, inset / this.yScale)];
  }

  /** The nearest dot of these marks that is drawn within `reach` pixels of a place. */
  dotNear([x, y], marks, reach) {
    let nearest = null;
    for (const mark of marks) {
      for (let i = 0; i < mark.xy.length; i += 2) {
        const [across, up] = this.pinned([mark.xy[i], mark.xy[i + 1]]);
        const distance = Math.hypot((across - x) * this.xScale, (up - y) * this.yScale);
        if (distance < (nearest?.distance ?? mark.radius + reach)) nearest = { distance, mark, index: i / 2 };
      }
    }
    return nearest;
  }

  /** Reading sizes makes the browser lay out the page, so it is not done for every frame. */
  measure() {
    Object.assign(this, { width: this.element.clientWidth, height: this.element.clientHeight });
    // The style sheet scales the whole stage, for large type or a small screen. Older Safari calls 1 "none".
    this.magnified = Number(getComputedStyle(this.element.parentNode).scale) || 1;
  }

  draw(drawing, { next, fraction, past, hand }) {
    this.drawing = drawing;
    const field = drawing.marks.find((mark) => mark.type === "Field" && mark.label);
    this.#fit(Boolean(field));
    const { context, area } = this;
    context.clearRect(0, 0, this.width, this.height);
    context.save();
    context.beginPath();
    context.rect(area.left, area.top, area.width, area.height);
    context.clip();
    this.marks = drawing.marks.map((mark, index) =>
      inHand(between(mark, next?.marks[index], fraction, (this.mixed[index] ??= {})), hand, drawing),
    );
    for (const mark of this.marks) drawMark(this, mark, past);
    if (drawing.beyond) drawMark(this, this.#countBeyond());
    if (hand?.radius && hand.panel === this) {
      context.beginPath();
      context.arc(this.px(hand.position[0]), this.py(hand.position[1]), hand.radius, 0, 2 * Math.PI);
      Object.assign(context, { strokeStyle: tint(INK), lineWidth: 1, globalAlpha: 0.6 }).stroke();
    }
    context.restore();
    if (field) drawColourBar(this, field);
    Object.assign(context, {
      font: `600 13px ${FONT}`,
      fillStyle: tint(INK),
      textAlign: "center",
      textBaseline: "bottom",
    });
    const middle = keptWithin(context, drawing.title, area.left + area.width / 2, 2, this.width - 4);
    context.fillText(drawing.title, middle, area.top - 4, this.width - 4);
  }

  #countBeyond() {
    const { x, y, beyond } = this.drawing;
    const text = `${beyond.toLocaleString("en")} beyond the axes`;
    const corner = { x: x.low + 18 / this.xScale, y: y.high - 24 / this.yScale };
    return { type: "Text", text, ...corner, align: "left", size: 11, colour: INK, opacity: 1 };
  }

  #fit(colourBar) {
    const { x, y, axes, title, equal_scales: equalScales, editable, plotly } = this.drawing;
    const { width, height } = this;
    // It only grows while the axis keeps its name, so that the stage cannot shake.
    if (y.label !== this.yLabel) Object.assign(this, { yLabel: y.label, tickWidth: LEAST_TICK_PIXELS });
    const margin = {
      l: axes ? TITLE_PIXELS + this.tickWidth : 6,
      r: colourBar ? 62 : 8,
      t: title ? 26 : 8,
      b: axes ? 40 : 6,
    };
    const room = [Math.max(width - margin.l - margin.r, 20), Math.max(height - margin.t - margin.b, 20)];
    const spans = [x.high - x.low, y.high - y.low];
    const scale = Math.min(room[0] / spans[0], room[1] / spans[1]);
    const size = equalScales ? spans.map((span) => Math.round(span * scale)) : room;
    const left = margin.l + Math.floor((room[0] - size[0]) / 2);
    const top = margin.t + Math.floor((room[1] - size[1]) / 2);
    this.area = { left, top, width: size[0], height: size[1] };
    Object.assign(this, { xScale: size[0] / spans[0], yScale: size[1] / spans[1] });
    this.element.classList.toggle("editable", editable);
    this.element.classList.toggle(
      "handled",
      this.drawing.marks.some((mark) => mark.type === "Handle"),
    );

    this.density = window.devicePixelRatio * this.magnified;
    const pixels = [width, height].map((length) => Math.round(length * this.density));
    if (this.canvas.width !== pixels[0] || this.canvas.height !== pixels[1])
      [this.canvas.width, this.canvas.height] = pixels;
    this.context.setTransform(this.density, 0, 0, this.density, 0, 0);

    // Plotly is too slow to call for every frame.
    const key = JSON.stringify([plotly, this.area, width, height, axes, tint(INK)]);
    if (key === this.axesKey || !window.Plotly || width < 10 || height < 10) return;
    this.axesKey = key;
    this.axes.hidden = !axes;
    const around = {
      l: left,
      t: top,
      r: width - left - size[0],
      b: height - top - size[1],
      autoexpand: false,
    };
    const layout = tinted({ ...this.axesLayout, ...plotly, width, height, margin: around });
    const tickWidth = axes ? Math.ceil(drawAxes(this.axes, layout)) : 0;
    if (tickWidth <= this.tickWidth) return;
    this.tickWidth = tickWidth;
    this.#fit(colourBar);
  }
}

/** It writes into the arrays of `mixed`, since new ones for each frame would cost more than the mixing. */
function between(mark, next, fraction, mixed) {
  if (!fraction || !mark.glides || next?.type !== mark.type || next.xy.length !== mark.xy.length) return mark;
  mixed.xy = mix(mark.xy, next.xy, fraction, mixed.xy);
  mixed.vectors = mark.vectors && mix(mark.vectors, next.vectors, fraction, mixed.vectors);
  return { ...mark, ...mixed };
}

function mix(from, to, fraction, spare) {
  const result = spare?.length === from.length ? spare : new Float32Array(from.length);
  for (let i = 0; i < from.length; i++) result[i] = from[i] + fraction * (to[i] - from[i]);
  return result;
}

/** A dragged point is drawn under the pointer at once; its forces follow with the server's answer. */
function inHand(mark, hand, drawing) {
  if (!hand?.grabbed || mark.layer !== hand.grabbed.layer) return mark;
  const xy = mark.xy.slice();
  xy[2 * hand.grabbed.index] = hand.position[0];
  if (!drawing.one_dimensional) xy[2 * hand.grabbed.index + 1] = hand.position[1];
  return { ...mark, xy };
}
