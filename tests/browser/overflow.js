// Every text on the page that is cut off or printed over another. Run it before the page's own scripts.
/* global CanvasRenderingContext2D, NodeFilter, document, getComputedStyle, innerWidth, window */

const drawn = new Map();
const { fillText, clearRect } = CanvasRenderingContext2D.prototype;

CanvasRenderingContext2D.prototype.clearRect = function (...box) {
  drawn.set(this.canvas, []);
  clearRect.apply(this, box);
};

CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room = Infinity) {
  const natural = this.measureText(text).width;
  const width = Math.min(natural, room);
  const left = x - width * { left: 0, center: 0.5, right: 1 }[this.textAlign];
  const { a: scale, b: turned } = this.getTransform();
  const cut = !turned && (left < -1 || (left + width) * scale > this.canvas.width + 1);
  if (cut || width < 0.7 * natural) drawn.get(this.canvas)?.push(`${cut ? "cut" : "squeezed"}: ${text}`);
  fillText.call(this, text, x, y, Math.min(room, 1e6));
};

function textsOnPage() {
  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement: element } = walker.currentNode;
    const hidden = element.closest(".unseen, .skip, option, title, mjx-assistive-mml, #js-plotly-tester");
    if (!data.trim() || hidden || !element.checkVisibility({ visibilityProperty: true })) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect();
    if (box.width) texts.push({ text: data.slice(0, 60), element, box });
  }
  return texts;
}

/** Text may end in an ellipsis, or scroll sideways in a lesson's strip of cards or a table's grid. */
function isCut({ element, box }) {
  const inChart = element.closest("svg");
  for (let around = inChart ?? element; around; around = around.parentElement) {
    const { display, overflowX, textOverflow } = getComputedStyle(around);
    if (display === "contents") continue;
    if (textOverflow === "ellipsis" && overflowX !== "visible")
      return around.scrollWidth > around.clientWidth && /^[\d\s.,e+−-]+$/.test(element.textContent);
    if (overflowX === "auto" && around.matches(".guided .readouts, .grid")) return false;
    if (overflowX === "visible" && !around.matches("section, button, td, th, body")) continue;
    const { left, right, top, bottom } = around.getBoundingClientRect();
    if (box.left < left - 1 || box.right > right + 1) return true;
    if (around === inChart && (box.top < top - 3 || box.bottom > bottom + 3)) return true;
  }
  return false;
}

function overlap(first, second) {
  const across = Math.min(first.right, second.right) - Math.max(first.left, second.left);
  return across > 1 && Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top) > 4;
}

window.overflowFaults = () => {
  const texts = textsOnPage();
  // The boxes of slanted labels overlap though their letters do not.
  const isLevel = (label) => label && Math.abs(label.getCTM().a * label.getCTM().b) < 0.01;
  const labels = texts.filter(({ element }) => isLevel(element.closest(".js-plotly-plot text")));
  const together = (one, other) => one.element.closest(".js-plotly-plot").contains(other.element);
  const overprinted = labels.flatMap((one, index) =>
    labels
      .slice(0, index)
      .filter((other) => one.element.closest("text") !== other.element.closest("text"))
      .filter((other) => together(one, other) && overlap(one.box, other.box))
      .map((other) => `overprinted: ${one.text} and ${other.text}`),
  );
  return [
    ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
    ...texts.filter(isCut).map(({ text }) => `cut: ${text}`),
    ...overprinted,
    ...[...drawn].flatMap(([canvas, faults]) => (canvas.isConnected ? faults : [])),
  ];
};
