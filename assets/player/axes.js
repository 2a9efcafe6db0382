// Has Plotly draw a panel's axes, and finds how much room their numbers need.

import { elided, FONT } from "./marks.js";

const TICK_GAP_PIXELS = 12;
const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: `12px ${FONT}` });
const titleRuler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: `14px ${FONT}` });

/** Returns the width of the widest number on the vertical axis. */
export function drawAxes(element, layout) {
  const { width, height, margin } = layout;
  const [across, up] = [width - margin.l - margin.r, height - margin.t - margin.b];
  // A title is centred on its axis, and may reach into the margins.
  const xaxis = titledWithin(layout.xaxis, across + 2 * Math.min(margin.l, margin.r) - 4);
  const yaxis = titledWithin(layout.yaxis, up + 2 * Math.min(margin.t, margin.b) - 4);
  const draw = (changes) => {
    const fitted = { ...layout, xaxis: { ...xaxis, tickangle: 0, ...changes }, yaxis };
    window.Plotly.react(element, [], fitted, { staticPlot: true, typesetMath: false });
  };
  const widths = (axis) =>
    [...element.querySelectorAll(`.${axis}tick text`)].map(
      (tick) => ruler.measureText(tick.textContent).width,
    );
  draw({});
  const fitting = Math.floor(across / (Math.max(...widths("x")) + TICK_GAP_PIXELS));
  if (widths("x").length > fitting) draw({ nticks: Math.max(fitting, 2) });
  return Math.max(0, ...widths("y"));
}

function titledWithin(axis, room) {
  return { ...axis, title: { ...axis.title, text: elided(axis.title.text, titleRuler, room) } };
}
