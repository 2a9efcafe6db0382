// As much of a 2-D canvas context as the stage's painters use, writing SVG instead of pixels.

import { make } from "../elements.js";

const SVG = "http://www.w3.org/2000/svg";
const STYLE = {
  fillStyle: "#000",
  strokeStyle: "#000",
  globalAlpha: 1,
  lineWidth: 1,
  lineJoin: "miter",
  dashes: [],
  font: "10px sans-serif",
  textAlign: "start",
  textBaseline: "alphabetic",
};
// A field is a smooth image. It is embedded this much finer than its grid, but at most twice the screen's.
const IMAGE_DETAIL = 6;

const short = (number) => Math.round(100 * number) / 100;
// XML has no way to write most control characters.
const escaped = (text) =>
  String(text)
    .toWellFormed()
    .replace(/[\0-\x1f\ufffe\uffff]/g, " ")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function attributesOf(attributes) {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return given
    .map(([name, value]) => ` ${name}="${typeof value === "number" ? short(value) : escaped(value)}"`)
    .join("");
}

const tag = (name, attributes, content) =>
  `<${name}${attributesOf(attributes)}${content === undefined ? "/>" : `>${content}</${name}>`}`;

export class Recorder {
  constructor(width, height) {
    Object.assign(this, STYLE, { width, height, lines: [], definitions: [], saved: [], groups: 0, path: [] });
    this.ruler = make("canvas", {}).getContext("2d");
  }

  toString() {
    this.#useStyle(null);
    const { width, height } = this;
    const about = { xmlns: SVG, "xmlns:xlink": "http://www.w3.org/1999/xlink", width, height };
    const content = ["", tag("defs", {}, this.definitions.join("\n")), this.lines.join("\n"), ""].join("\n");
    return tag("svg", { ...about, viewBox: `0 0 ${width} ${height}` }, content);
  }

  setTransform() {}
  clearRect() {}

  save() {
    this.saved.push(Object.fromEntries([...Object.keys(STYLE), "groups"].map((name) => [name, this[name]])));
  }

  restore() {
    const state = this.saved.pop();
    if (this.groups > state.groups) {
      this.#useStyle(null);
      this.lines.push("</g>".repeat(this.groups - state.groups));
    }
    Object.assign(this, state);
  }

  translate(x, y) {
    if (x || y) this.#group({ transform: `translate(${short(x)} ${short(y)})` });
  }

  rotate(angle) {
    if (angle) this.#group({ transform: `rotate(${short((angle * 180) / Math.PI)})` });
  }

  clip() {
    this.#group({ "clip-path": this.#define("clipPath", {}, this.#shape()) });
  }

  setLineDash(dashes) {
    this.dashes = dashes;
  }

  createLinearGradient(x1, y1, x2, y2) {
    const stops = [];
    const addColorStop = (offset, colour) =>
      stops.push(tag("stop", { offset: `${offset}`, "stop-color": colour }));
    return { line: { x1, y1, x2, y2, gradientUnits: "userSpaceOnUse" }, stops, addColorStop };
  }

  beginPath() {
    Object.assign(this, { path: [], circle: null });
  }

  moveTo(x, y) {
    this.#extend("M", x, y);
  }

  lineTo(x, y) {
    this.#extend(this.path.length ? "L" : "M", x, y);
  }

  bezierCurveTo(...points) {
    this.#extend("C", ...points);
  }

  rect(x, y, width, height) {
    this.path.push(`M${short(x)} ${short(y)}h${short(width)}v${short(height)}h${short(-width)}z`);
  }

  /** The painters draw only whole circles, each a path of its own. */
  arc(cx, cy, r) {
    this.circle = { cx, cy, r };
  }

  fill() {
    this.#add(this.#filled(), this.#shape());
  }

  stroke() {
    this.#add(this.#stroked(), this.#shape());
  }

  fillRect(...box) {
    this.beginPath();
    this.rect(...box);
    this.fill();
  }

  strokeRect(...box) {
    this.beginPath();
    this.rect(...box);
    this.stroke();
  }

  measureText(text) {
    const { font, textBaseline } = this;
    return Object.assign(this.ruler, { font, textBaseline }).measureText(text);
  }

  fillText(...text) {
    this.#text(this.#filled(), ...text);
  }

  strokeText(...text) {
    this.#text(this.#stroked(), ...text);
  }

  drawImage(image, ...boxes) {
    const [x, y, width, height] = boxes.slice(-4);
    const source = boxes.length > 4 ? boxes.slice(0, 4) : [0, 0, image.width, image.height];
    const size = [width, height].map((side, k) =>
      Math.ceil(Math.min(2 * side, IMAGE_DETAIL * source[2 + k])),
    );
    if (!size.every((side) => side > 0)) return;
    const canvas = make("canvas", { width: size[0], height: size[1] });
    canvas.getContext("2d").drawImage(image, ...source, 0, 0, ...size);
    const placed = { x, y, width, height, preserveAspectRatio: "none", "xlink:href": canvas.toDataURL() };
    this.#add({ opacity: this.#opacity }, tag("image", placed));
  }

  get #opacity() {
    return this.globalAlpha < 1 ? this.globalAlpha.toFixed(3) : undefined;
  }

  #filled() {
    const { line, stops } = this.fillStyle;
    const fill = stops ? this.#define("linearGradient", line, stops.join("")) : this.fillStyle;
    return { fill, "fill-opacity": this.#opacity };
  }

  #stroked() {
    return {
      fill: "none",
      stroke: this.strokeStyle,
      "stroke-opacity": this.#opacity,
      "stroke-width": this.lineWidth,
      "stroke-linejoin": this.lineJoin,
      "stroke-dasharray": this.dashes.join(" ") || undefined,
    };
  }

  /** A canvas passes over points that are not finite. */
  #extend(command, ...numbers) {
    if (numbers.every(Number.isFinite)) this.path.push(command + numbers.map(short).join(" "));
  }

  #shape() {
    return this.circle
      ? tag("circle", this.circle)
      : this.path.length
        ? tag("path", { d: this.path.join("") })
        : "";
  }

  #text(style, text, x, y, room = Infinity) {
    if (!text) return;
    const { font, textAlign } = this;
    const [, weight, size, family] = font.match(/^(?:(\w+) )?([\d.]+)px (.+)$/);
    // Many editors ignore SVG's own baselines, so the text is placed by its alphabetic one.
    const { width, alphabeticBaseline } = this.measureText(text);
    const anchor = { left: "start", center: "middle", right: "end" }[textAlign] ?? textAlign;
    const squeezed = width > room && { textLength: room, lengthAdjust: "spacingAndGlyphs" };
    this.#add(
      { ...style, "font-family": family, "font-size": size, "font-weight": weight, "text-anchor": anchor },
      tag("text", { x, y: y - alphabeticBaseline, ...squeezed }, escaped(text)),
    );
  }

  #define(name, attributes, content) {
    const id = `${name}-${this.definitions.length}`;
    this.definitions.push(tag(name, { id, ...attributes }, content));
    return `url(#${id})`;
  }

  #group(attributes) {
    this.#useStyle(null);
    this.lines.push(`<g${attributesOf(attributes)}>`);
    this.groups++;
  }

  #add(style, element) {
    if (!element) return;
    this.#useStyle(attributesOf(style));
    this.lines.push(element);
  }

  /** Neighbours of one style share a group, which keeps the file small and a mark's parts together. */
  #useStyle(style) {
    if (style === (this.style ?? null)) return;
    if (typeof this.style === "string") this.lines.push("</g>");
    if (style !== null) this.lines.push(`<g${style}>`);
    this.style = style;
  }
}
