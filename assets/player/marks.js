// Draws each kind of mark in itlviz/experiments/shared/picture.py on a panel's canvas.

import { tint, tintPixels } from "./tint.js";

export const FONT = "Inter, system-ui, sans-serif";
export const INK = "#14213d";
const PAPER = "#ffffff";
// Above this many, paths are too slow and dots are written straight into pixels.
const MOST_ROUND_DOTS = 2500;
const MOST_TRAILS = 500;
const SMALL_DOT = 2.5;
const ROOMY_PIXELS = 400;
export const PIN_PIXELS = 6;

export function drawMark(panel, mark, past) {
  const { context } = panel;
  Object.assign(context, {
    strokeStyle: tint(mark.colour),
    fillStyle: tint(mark.colour),
    globalAlpha: mark.opacity,
    lineWidth: mark.width ?? 1,
    lineJoin: "round",
  });
  context.setLineDash(mark.dashed ? [5, 4] : []);
  PAINTERS[mark.type](panel, mark, past);
}

const PAINTERS = {
  Field({ context, area }, mark) {
    const rows = mark.values.length / mark.columns;
    // Values lie on the grid's nodes, which are the centres of the image's pixels.
    context.drawImage(
      imageOf(mark),
      0.5,
      0.5,
      mark.columns - 1,
      rows - 1,
      area.left,
      area.top,
      area.width,
      area.height,
    );
  },

  Points(panel, mark, past) {
    const { context, px, py } = panel;
    const { xy } = mark;
    // On a small panel, large dots would hide their arrows.
    const radius = Math.min(
      mark.radius,
      Math.max(SMALL_DOT, (mark.radius * panel.area.width) / ROOMY_PIXELS),
    );
    if (mark.trails) drawTrails(panel, mark, past);
    if (panel.drawing?.beyond && mark.beyond !== "hidden") drawPinned(panel, mark);
    if (xy.length > 2 * (context.mostDots ?? MOST_ROUND_DOTS)) return splat(panel, mark);
    context.globalAlpha = mark.opacity;
    for (let i = 0; i < xy.length; i += 2) {
      context.beginPath();
      context.arc(px(xy[i]), py(xy[i + 1]), radius, 0, 2 * Math.PI);
      context[mark.hollow ? "stroke" : "fill"]();
    }
  },

  Arrows({ context, px, py, xScale, yScale }, { xy, vectors, width }) {
    for (let i = 0; i < xy.length; i += 2) {
      const [dx, dy] = [vectors[i] * xScale, -vectors[i + 1] * yScale];
      const length = Math.hypot(dx, dy);
      if (length < 2) continue;
      const [x, y, ux, uy] = [px(xy[i]), py(xy[i + 1]), dx / length, dy / length];
      const head = Math.min(3 + 2.4 * width, length / 2);
      // One outline for shaft and head: a single fill is far cheaper than a stroke and a fill.
      const corner = (along, across) =>
        context.lineTo(x + ux * along - uy * across, y + uy * along + ux * across);
      context.beginPath();
      corner(0, width / 2);
      corner(length - head, width / 2);
      corner(length - head, head / 2);
      corner(length, 0);
      corner(length - head, -head / 2);
      corner(length - head, -width / 2);
      corner(0, -width / 2);
      context.fill();
    }
  },

  Lines({ context, px, py }, { xy, fill }) {
    context.beginPath();
    let penDown = false;
    for (let i = 0; i < xy.length; i += 2) {
      const gap = Number.isNaN(xy[i]);
      if (!gap) context[penDown ? "lineTo" : "moveTo"](px(xy[i]), py(xy[i + 1]));
      penDown = !gap;
    }
    context.stroke();
    if (fill) Object.assign(context, { globalAlpha: fill }).fill();
  },

  Images({ context, px, py }, { rgb, boxes, columns, rows, framed, photographic }) {
    // One tall image holds them all, so that a frame costs a single upload.
    const { pixels, finish } = scratch(columns, (rows * boxes.length) / 4);
    pixels.set(new Uint32Array(rgb.buffer, rgb.byteOffset, pixels.length));
    if (!photographic) tintPixels(pixels);
    const sheet = finish();
    for (let i = 0; i < boxes.length / 4; i++) {
      const [left, bottom, right, top] = boxes.subarray(4 * i);
      const box = [px(left), py(top), px(right) - px(left), py(bottom) - py(top)];
      context.drawImage(sheet, 0.5, i * rows + 0.5, columns - 1, rows - 1, ...box);
      if (framed) context.strokeRect(...box);
    }
  },

  Handle({ context, px, py }, { x, y }) {
    context.beginPath();
    context.arc(px(x), py(y), 7, 0, 2 * Math.PI);
    context.fill();
    Object.assign(context, { strokeStyle: tint(PAPER), lineWidth: 2 }).stroke();
  },

  Links({ context, px, py }, { xy, widths }) {
    for (let i = 0; i < widths.length; i++) {
      const [x0, y0, x1, y1] = [px(xy[4 * i]), py(xy[4 * i + 1]), px(xy[4 * i + 2]), py(xy[4 * i + 3])];
      context.lineWidth = widths[i];
      context.beginPath();
      context.moveTo(x0, y0);
      context.bezierCurveTo((2 * x0 + x1) / 3, y0, (x0 + 2 * x1) / 3, y1, x1, y1);
      context.stroke();
    }
  },

  Text(panel, { x, y, text, align, size }) {
    const { context, px, py, area } = panel;
    Object.assign(context, { font: `600 ${size}px ${FONT}`, textAlign: align, textBaseline: "middle" });
    const across = panel.contains([x, y]) ? keptWithin(context, text, px(x), area.left, area.width) : px(x);
    const placed = [text, across, py(y), area.width];
    Object.assign(context, { strokeStyle: tint(PAPER), lineWidth: 3 }).strokeText(...placed);
    context.fillText(...placed);
  },
};

/** As much of both ends of `text` as fits in the context's font. An entity such as &amp; stays whole. */
export function elided(text, context, room) {
  const letters = text.match(/&#?\w+;|./gsu) ?? [];
  let shown = text;
  for (let half = letters.length >> 1; half > 1 && context.measureText(shown).width > room; half--)
    shown = [...letters.slice(0, half), "…", ...letters.slice(1 - half)].join("");
  return shown;
}

/** The place nearest to `x` at which `text` is not cut off, in the context's font and alignment. */
export function keptWithin(context, text, x, left, room) {
  const width = Math.min(context.measureText(text).width, room);
  const before = width * { left: 0, center: 0.5, right: 1 }[context.textAlign];
  return Math.max(left + before, Math.min(x, left + room - width + before));
}

export function drawColourBar({ context, area }, { shades, low, high, label }) {
  const [left, top, height] = [area.left + area.width + 8, area.top + 0.15 * area.height, 0.7 * area.height];
  const gradient = context.createLinearGradient(0, top + height, 0, top);
  shades.forEach((shade, index) => gradient.addColorStop(index / (shades.length - 1), tint(shade)));
  context.save();
  Object.assign(context, { fillStyle: gradient }).fillRect(left, top, 10, height);
  Object.assign(context, { strokeStyle: tint("#b9c2d0"), lineWidth: 1 }).strokeRect(
    left + 0.5,
    top + 0.5,
    10,
    height,
  );
  Object.assign(context, {
    fillStyle: tint(INK),
    font: `11px ${FONT}`,
    textAlign: "left",
    textBaseline: "middle",
  });
  const text = (value) => String(Number(value.toPrecision(2))).replace("-", "−");
  context.fillText(text(high), left, top - 9);
  context.fillText(text(low), left, top + height + 10);
  context.translate(left + 22, top + height / 2);
  context.rotate(-Math.PI / 2);
  Object.assign(context, { textAlign: "center", font: `12px ${FONT}` }).fillText(label, 0, 0);
  context.restore();
}

const palettes = new Map();
const images = new Map();

/** 256 packed colours that run through `shades`. */
function paletteOf(shades) {
  if (!palettes.has(shades.join())) {
    const context = new OffscreenCanvas(256, 1).getContext("2d");
    context.fillStyle = context.createLinearGradient(0.5, 0, 255.5, 0);
    shades.forEach((shade, index) => context.fillStyle.addColorStop(index / (shades.length - 1), shade));
    context.fillRect(0, 0, 256, 1);
    palettes.set(shades.join(), new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer));
  }
  return palettes.get(shades.join());
}

/** A reusable off-screen canvas with its pixels. */
function scratch(width, height) {
  const key = `${width}x${height}`;
  if (!images.has(key)) {
    if (images.size > 12) images.clear();
    const image = new ImageData(width, height);
    const canvas = new OffscreenCanvas(width, height);
    const finish = () => (canvas.getContext("2d").putImageData(image, 0, 0), canvas);
    images.set(key, { pixels: new Uint32Array(image.data.buffer), finish });
  }
  return images.get(key);
}

function imageOf({ values, columns, shades }) {
  const { pixels, finish } = scratch(columns, values.length / columns);
  const palette = paletteOf(shades.map(tint));
  for (let i = 0; i < values.length; i++) pixels[i] = palette[values[i]];
  return finish();
}

function splat({ context, area, drawing, xScale, yScale, density }, { xy, radius, colour, opacity }) {
  const zoom = Math.min(density, 2);
  const [width, height] = [Math.round(area.width * zoom), Math.round(area.height * zoom)];
  const { pixels, finish } = scratch(width, height);
  const size = Math.max(1, Math.round(2 * radius * zoom));
  const [rgb, ink] = [paletteOf([colour, colour].map(tint))[0] & 0xffffff, Math.round(255 * opacity)];
  const [left, top, sx, sy] = [drawing.x.low, drawing.y.high, xScale * zoom, yScale * zoom];
  const [offset, columns, rows] = [(1 - size) / 2, width - size + 1, height - size + 1];
  pixels.fill(0);
  for (let i = 0; i < xy.length; i += 2) {
    const x = (xy[i] - left) * sx + offset;
    const y = (top - xy[i + 1]) * sy + offset;
    if (!(x >= 0 && y >= 0 && x < columns && y < rows)) continue;
    // With `Math.round` in place of `| 0`, this loop takes three times as long.
    for (let row = (y | 0) * width + (x | 0), end = row + size * width; row < end; row += width) {
      for (let at = row; at < row + size; at++)
        pixels[at] = rgb | (Math.min(255, (pixels[at] >>> 24) + ink) << 24);
    }
  }
  context.globalAlpha = 1;
  context.drawImage(finish(), area.left, area.top, area.width, area.height);
}

/** Each dot beyond the axes, as an arrowhead on the edge that points its way. */
function drawPinned(panel, { xy, hollow, beyond, radius }) {
  const { context, px, py } = panel;
  const { x, y } = panel.drawing;
  const taken = new Set();
  context.globalAlpha = 1;
  for (let i = 0; i < xy.length; i += 2) {
    if (xy[i] >= x.low && xy[i] <= x.high && xy[i + 1] >= y.low && xy[i + 1] <= y.high) continue;
    const [across, up] = panel.pinned([xy[i], xy[i + 1]]);
    const [left, top] = [px(across), py(up)];
    // However large the crowd, the edge has room for only so many.
    const place = ((left / PIN_PIXELS) << 16) + ((top / PIN_PIXELS) | 0);
    if (taken.has(place)) continue;
    taken.add(place);
    const way = Math.atan2((xy[i + 1] < y.low) - (xy[i + 1] > y.high), (xy[i] > x.high) - (xy[i] < x.low));
    context.beginPath();
    if (beyond === "pinned") context.arc(left, top, Math.max(radius, PIN_PIXELS + 2), 0, 2 * Math.PI);
    else
      for (const turn of [0, 2.3, -2.3, 0])
        context.lineTo(left + PIN_PIXELS * Math.cos(way + turn), top + PIN_PIXELS * Math.sin(way + turn));
    context[hollow ? "stroke" : "fill"]();
  }
}

function drawTrails({ context, px, py }, { xy, layer }, past) {
  const earlier = past.map(
    (drawing) => drawing?.marks.find((mark) => mark.type === "Points" && mark.layer === layer)?.xy,
  );
  const changed = earlier.findIndex((each) => each?.length !== xy.length);
  const track = earlier.slice(0, changed < 0 ? undefined : changed).filter((_, age) => age % 3 === 0);
  context.globalAlpha = 0.35;
  // A stride that is prime to small cycles samples every cluster of a preset.
  const stride = xy.length > 2 * MOST_TRAILS ? 2 * (30 * Math.floor(xy.length / MOST_TRAILS / 60) + 7) : 2;
  for (let i = 0; i < xy.length; i += stride) {
    context.beginPath();
    context.moveTo(px(xy[i]), py(xy[i + 1]));
    for (const before of track) context.lineTo(px(before[i]), py(before[i + 1]));
    context.stroke();
  }
}
