// The charts against the step. A frame says which curves go on which; by default all share one.

import { make } from "./elements.js";

const EVERY_MS = 400;

export class Curves {
  constructor(player) {
    this.player = player;
    this.element = player.element.querySelector("#curve-cards");
    this.cards = [];
    this.drawnAt = -Infinity;
    // Plotly follows the window's size alone, and presenting or comparing changes only the card's.
    this.resizes = new ResizeObserver((entries) => {
      for (const { target } of entries)
        if (target.layout && target.offsetWidth) window.Plotly.Plots.resize(target);
    });
    player.onStop(() => this.resizes.disconnect());
  }

  tick(frame, now) {
    const { pinned } = this.player.comparison;
    const charts = chartsOf(this.player);
    while (this.cards.length > charts.length) {
      const { section, chart } = this.cards.pop();
      this.resizes.unobserve(chart);
      window.Plotly?.purge(chart);
      section.remove();
    }
    while (this.cards.length < charts.length) this.cards.push(this.#card(this.cards.length));
    if (!window.Plotly || now - this.drawnAt < EVERY_MS / charts.length) return;
    // One at a time, the stalest first: two together would cost a frame of playback.
    const [card] = this.cards
      .filter((each) => each.frame !== frame || each.pinned !== pinned?.frame)
      .sort((a, b) => a.at - b.at);
    if (!card) return;
    Object.assign(card, { frame, pinned: pinned?.frame, at: (this.drawnAt = now) });
    this.#draw(card, charts[card.index], pinned?.frame ? chartsOf(pinned)[card.index]?.curves : undefined);
  }

  #card(index) {
    const heading = make("h2", {});
    const chart = make("div", { className: "chart", id: index ? `curves-${index + 1}` : "curves" });
    this.resizes.observe(chart);
    return {
      index,
      heading,
      chart,
      at: 0,
      section: this.element.appendChild(make("section", {}, heading, chart)),
    };
  }

  #draw({ heading, chart }, { title, curves, log_y: logY }, pinnedCurves = []) {
    const { clock, spec } = this.player;
    const { data: styles, layout } = structuredClone(spec.curvesFigure);
    const trace = ({ key, label, colour, dashed, y }, index) => {
      const style = styles[index % styles.length];
      const color = colour ?? style.line.color;
      return {
        ...style,
        name: label ?? key,
        x: undefined,
        y,
        line: { ...style.line, color, dash: dashed ? "dot" : "solid" },
        marker: { color, symbol: dashed ? "circle-open" : "circle" },
        mode: y.filter(Number.isFinite).length > 1 ? "lines" : "markers",
      };
    };
    const tracesOf = (wanted) =>
      wanted
        .map((curve) => ({ ...curve, y: curve.y.slice(0, clock.reached + 1) }))
        .filter(({ y }) => y.some(Number.isFinite))
        .map(trace);
    const traces = tracesOf(curves);
    const pinned = tracesOf(pinnedCurves).map((each) => ({
      ...each,
      name: `pinned ${each.name}`,
      opacity: 0.4,
      line: { ...each.line, width: 5 },
    }));
    const entry = ({ name, line }) =>
      make("span", {}, make("i", { className: line.dash, style: `color: ${line.color}` }), name);
    // Plotly's own legend would take a third of so small a chart.
    const legend = traces.length + pinned.length > 1 ? traces : [];
    const faded = pinned
      .slice(0, 1)
      .map(({ line }) => ({ name: "pinned", line: { ...line, dash: "faded" } }));
    heading.replaceChildren(title, make("small", {}, ...[...legend, ...faded].map(entry)));
    Object.assign(layout.shapes[0], { x0: clock.step, x1: clock.step });
    layout.xaxis.range = [-1, Math.max(50, 1.02 * clock.reached)];
    layout.yaxis.title.text = traces.length === 1 ? traces[0].name : "";
    if (logY) Object.assign(layout.yaxis, spec.logAxis);
    // Plotly would put ±1 around a run's first value, however small that is.
    const [first, ...later] = [...pinned, ...traces].flatMap(({ y }) => y).filter(Number.isFinite);
    if (first && !logY && later.every((value) => value === first))
      layout.yaxis.range = [Math.min(0, 2 * first), Math.max(0, 2 * first)];
    layout.showlegend = false;
    layout.margin.t = 6;
    window.Plotly.react(chart, [...pinned, ...traces], layout, spec.plotlyConfig);
  }
}

/** A run's charts, each curve with its values. */
function chartsOf({ frame, session }) {
  const { curves } = session.feed;
  const charts = frame.charts.length
    ? frame.charts
    : [{ title: "Criterion against step", curves: [...curves.keys()].map((key) => ({ key })) }];
  const withValues = (curve) => ({ ...curve, y: curves.get(curve.key) ?? [] });
  return charts.map((chart) => ({ ...chart, curves: chart.curves.map(withValues) }));
}
