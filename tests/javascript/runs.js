// Controls and edits as the server and the pointer make them.

const control = (label, effect, more) => ({
  label,
  effect,
  replaces: null,
  refills: false,
  resets: [],
  ...more,
});

export const CONTROLS = {
  task: control("Task", "restart", { resets: ["data", "rate"], options: { a: "Classify", b: "Regress" } }),
  data: control("Samples", "restart", { replaces: 0 }),
  table: control("Table", "restart", { replaces: 0, source: "data" }),
  x: control("Across", "restart", { replaces: 0, table: "table" }),
  n: control("N", "restart", { refills: true }),
  seed: control("Seed", "restart"),
  sigma: control("σ", "live"),
  rate: control("Rate", "live"),
  arrows: control("Forces", "view"),
};
export const SETTINGS = { task: "a", data: "ring", table: "", x: "", n: 30, seed: 1, sigma: 0.3, rate: 1 };

export const add = (step, layer = 0, points = [[step, layer]]) => ({
  kind: "add",
  step,
  layer,
  ink: 0,
  points,
});
export const erase = (step) => ({ kind: "erase", step, layer: 0, radius: 1, points: [[0, 0]] });
export const drag = (step, position = [1, 1]) => ({ kind: "drag", step, layer: 0, index: 0, position });
export const clear = (step, layer = 0) => ({ kind: "clear", step, layer });
export const change = (step, values) => ({ kind: "change", step, values });

/** A seeded choice among the given options. */
export function chooser(seed) {
  let state = seed;
  return (...options) => {
    state = (state * 48271) % 2147483647;
    return options[(state >> 8) % options.length];
  };
}

/** Does one thing that a user might to `log`, as one step of undo. */
export function actAtRandom(log, pick, comparing) {
  const step = pick(0, 0, 3, 7, 12);
  log.begin(Symbol(), step);
  const restart = pick(
    null,
    null,
    null,
    { seed: pick(1, 2) },
    { n: pick(30, 40) },
    { data: pick("ring", "line") },
  );
  if (restart) return log.restart(restart, step, comparing);
  const changes = [change(step, { sigma: pick(0.3, 0.6, 0.9) }), change(step, { rate: pick(1, 2) })];
  return log.append(
    pick(add(step), add(step, 1), erase(step), drag(step), clear(step), ...changes),
    comparing,
  );
}
