// Pictures come in colours for white paper. The dark theme flips their lightness and keeps their hue,
// as `--tint` does in the style sheet for charts and legends.

const DARK_PAPER = [0x17, 0x1e, 0x2c];

const isDark = () => document.documentElement.dataset.theme === "dark";

/** Changes one pixel of `bytes`, starting at `at`. */
function darken(bytes, at) {
  const shift = 255 - 2 * (0.213 * bytes[at] + 0.715 * bytes[at + 1] + 0.072 * bytes[at + 2]);
  for (let k = 0; k < 3; k++) {
    const flipped = Math.max(bytes[at + k] + shift, 0);
    bytes[at + k] = DARK_PAPER[k] + flipped * (1 - DARK_PAPER[k] / 255);
  }
}

export function tint(colour) {
  if (!isDark()) return colour;
  const bytes = Uint8ClampedArray.from([1, 3, 5], (at) => parseInt(colour.slice(at, at + 2), 16));
  darken(bytes, 0);
  return `#${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export function tintPixels(pixels) {
  if (!isDark()) return;
  const bytes = new Uint8ClampedArray(pixels.buffer);
  for (let at = 0; at < bytes.length; at += 4) darken(bytes, at);
}

/** A copy of a Plotly layout in the theme's colours. */
export function tinted(layout) {
  const isColour = (key, value) => key.endsWith("color") && value.startsWith("#");
  return JSON.parse(JSON.stringify(layout), (key, value) => (isColour(key, value) ? tint(value) : value));
}
