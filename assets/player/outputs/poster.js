// The stage as one picture: its panels with their axes, and the legend. The stage's own painters draw it.

import { make } from "../elements.js";
import { drawMark, FONT } from "../marks.js";
import { Recorder } from "./recorder.js";

const MARGIN = 8;
const LEGEND = { row: 18, swatch: 16, gap: 14, font: `12px ${FONT}` };
const PNG_SCALE = 3;
const PNG_SIDE = { least: 2400, most: 4096 };
// A picture can afford round dots where playback cannot. Past this, an SVG is too heavy to open.
const MOST_ROUND_DOTS = 50_000;

export class Poster {
  /** One that is `captioned` has a line of text at its foot. */
  constructor(player, captioned = false) {
    this.player = player;
    const { element } = player.stage;
    this.paper = getComputedStyle(element).getPropertyValue("--paper").trim();
    this.ink = getComputedStyle(element).color;
    this.width = element.clientWidth + 2 * MARGIN;
    this.legendTop = element.clientHeight + 1.5 * MARGIN;
    this.legend = legendRows(player.frame, element.clientWidth);
    this.height = this.legendTop + LEGEND.row * (this.legend.length + captioned) + MARGIN;
  }

  svg() {
    const recorder = Object.assign(new Recorder(this.width, this.height), { mostDots: MOST_ROUND_DOTS });
    this.#paintStill(recorder);
    return recorder.toString();
  }

  png() {
    const side = Math.min(
      Math.max(PNG_SCALE * Math.max(this.width, this.height), PNG_SIDE.least),
      PNG_SIDE.most,
    );
    const context = Object.assign(this.canvas(side), { mostDots: MOST_ROUND_DOTS });
    this.#paintStill(context);
    return new Promise((resolve) => context.canvas.toBlob(resolve));
  }

  /** A context to `paint` on, whose longer side has about `side` pixels. Video needs even sides. */
  canvas(side) {
    const scale = side / Math.max(this.width, this.height);
    const [width, height] = [this.width, this.height].map((length) => 2 * Math.round((length * scale) / 2));
    const context = make("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
    context.scale(width / this.width, height / this.height);
    // A panel would take the whole canvas for its own.
    return Object.assign(context, { setTransform() {}, clearRect() {} });
  }

  /** `show` makes the stage draw a frame, which goes to `context` instead of the screen. */
  paint(context, show, caption = "") {
    const { stage } = this.player;
    const panels = new Map([...stage.panels.values()].map((panel) => [panel, panel.context]));
    Object.assign(context, { fillStyle: this.paper }).fillRect(0, 0, this.width, this.height);
    for (const panel of panels.keys()) {
      panel.context = context;
      panel.draw = (...frame) => {
        context.save();
        context.translate(MARGIN + panel.element.offsetLeft, MARGIN + panel.element.offsetTop);
        context.beginPath();
        context.rect(0, 0, panel.element.clientWidth, panel.element.clientHeight);
        context.clip();
        Object.getPrototypeOf(panel).draw.apply(panel, frame);
        if (!panel.axes.hidden) paintAxes(context, panel.axes);
        context.restore();
      };
    }
    try {
      stage.invalidate();
      show();
    } finally {
      for (const [panel, own] of panels) delete Object.assign(panel, { context: own }).draw;
      stage.invalidate();
    }
    // This frame brought panels of its own, which drew on the screen.
    if ([...stage.panels.values()].some((panel) => !panels.has(panel)))
      return this.paint(context, show, caption);
    this.#paintLegend(context);
    if (caption) this.#write(context, caption, 2 * MARGIN, this.height - MARGIN - LEGEND.row / 2);
  }

  #paintStill(context) {
    const { stage, frame, session } = this.player;
    this.paint(context, () => stage.show(frame, session.feed.frames, frame.step));
  }

  #paintLegend(context) {
    for (const [index, { entries, width }] of this.legend.entries()) {
      const y = this.legendTop + LEGEND.row * (index + 0.5);
      for (const { mark, left } of entries) {
        const x = (this.width - width) / 2 + left;
        context.save();
        const place = { px: (u) => x + u, py: () => y, xScale: 1, yScale: 1, area: { width: this.width } };
        drawMark({ context, ...place }, swatchOf(mark), []);
        context.restore();
        this.#write(context, mark.label, x + LEGEND.swatch + 5, y);
      }
    }
  }

  #write(context, text, x, y) {
    Object.assign(context, {
      font: LEGEND.font,
      fillStyle: this.ink,
      textAlign: "left",
      textBaseline: "middle",
    });
    context.fillText(text, x, y);
  }
}

function legendRows({ panels }, room) {
  const ruler = Object.assign(make("canvas", {}).getContext("2d"), { font: LEGEND.font });
  const marks = Object.values(panels).flatMap((panel) => panel.marks);
  const labelled = marks.filter((mark) => mark.label && mark.type !== "Field");
  const rows = [];
  for (const mark of new Map(labelled.map((each) => [each.label, each])).values()) {
    const width = LEGEND.swatch + 5 + ruler.measureText(mark.label).width;
    if (!rows.length || rows.at(-1).width + LEGEND.gap + width > room)
      rows.push({ entries: [], width: -LEGEND.gap });
    const row = rows.at(-1);
    row.entries.push({ mark, left: row.width + LEGEND.gap });
    row.width += LEGEND.gap + width;
  }
  return rows;
}

function swatchOf({ type, colour, hollow, dashed }) {
  const style = { colour, hollow, dashed, opacity: 1 };
  if (type === "Points") return { ...style, type, xy: [LEGEND.swatch - 4, 0], radius: 4 };
  if (type === "Arrows") return { ...style, type, xy: [0, 0], vectors: [LEGEND.swatch, 0], width: 2 };
  return { ...style, type: "Lines", xy: [0, 0, LEGEND.swatch, 0], width: 2 };
}

/** Copies what Plotly drew, which is straight lines and text. */
function paintAxes(context, axes) {
  for (const part of axes.querySelectorAll(".xlines-above, .ylines-above, .ticks, text")) {
    const style = getComputedStyle(part);
    const { a, b, e, f } = part.getCTM();
    context.save();
    context.translate(e, f);
    context.rotate(Math.atan2(b, a));
    if (part.matches("text")) {
      const textAlign = { middle: "center" }[style.textAnchor] ?? style.textAnchor;
      const font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
      Object.assign(context, { font, textAlign, textBaseline: "alphabetic", fillStyle: style.fill });
      context.fillText(part.textContent, Number(part.getAttribute("x")), Number(part.getAttribute("y")));
    } else {
      const { x, y, width, height } = part.getBBox();
      Object.assign(context, { strokeStyle: style.stroke, lineWidth: parseFloat(style.strokeWidth) });
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(x + width, y + height);
      context.stroke();
    }
    context.restore();
  }
}
