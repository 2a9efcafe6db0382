import assert from "node:assert/strict";
import test from "node:test";

import { differences } from "../../assets/player/differences.js";
import { packHistory, unpackHistory } from "../../assets/player/history.js";
import { Log, withoutUploads } from "../../assets/player/log.js";
import { actAtRandom, add, change, chooser, clear, CONTROLS, drag, erase, SETTINGS } from "./runs.js";

const logOf = (...edits) => new Log(CONTROLS, { settings: SETTINGS, edits });
const throughJson = (value) => JSON.parse(JSON.stringify(value));

function editsAfterRestart(edits, values, comparing = false) {
  const log = logOf(...edits);
  log.restart(values, 99, comparing);
  return log.run.edits;
}

function captions(...logs) {
  const runs = logs.map((log) => ({ run: log.run, filled: log.settingsAt(0) }));
  return differences(CONTROLS, runs, (id) => `${id}.csv`);
}

test("a change holds from its step on", () => {
  const log = logOf(change(5, { sigma: 0.6 }), change(9, { sigma: 0.9 }));
  assert.deepEqual(
    [4, 5, 8, 9].map((step) => log.settingsAt(step).sigma),
    [0.3, 0.6, 0.6, 0.9],
  );
});

test("like edits at one step are joined, and others are not", () => {
  const log = logOf();
  const edits = [
    add(1),
    add(1),
    add(1, 1),
    drag(2),
    drag(2, [2, 2]),
    change(2, { sigma: 1 }),
    change(2, { rate: 2 }),
  ];
  for (const edit of edits) log.append(edit);
  const twice = add(1, 0, [...add(1).points, ...add(1).points]);
  assert.deepEqual(log.run.edits, [twice, add(1, 1), drag(2, [2, 2]), change(2, { sigma: 1, rate: 2 })]);
});

test("an edit discards later ones, but in a comparison only those that would overrule it", () => {
  const later = [change(5, { sigma: 0.6, rate: 2 }), add(6), change(7, { sigma: 0.7 })];
  const [alone, compared, edit] = [logOf(...later), logOf(...later), change(0, { sigma: 0.9 })];
  alone.append(edit, false);
  compared.append(edit, true);
  assert.deepEqual(alone.run.edits, [edit]);
  assert.deepEqual(compared.run.edits, [edit, change(5, { rate: 2 }), add(6)]);
});

test("Reset keeps the current settings and what was painted, but no drag or erasure in mid-run", () => {
  const log = logOf(drag(0), erase(0), change(2, { sigma: 0.6 }), add(3), drag(4), erase(5));
  log.restart({}, 9);
  assert.deepEqual(log.run, {
    settings: { ...SETTINGS, sigma: 0.6 },
    edits: [drag(0), erase(0), { ...add(3), step: 0 }],
  });
});

test("new samples replace their own layer, even if they are the same samples", () => {
  for (const data of ["line", "ring"])
    assert.deepEqual(editsAfterRestart([add(0), clear(0), add(0, 1)], { data }), [add(0, 1)]);
});

test("N refills a cleared stage, and a seed does not", () => {
  assert.deepEqual(editsAfterRestart([add(0), clear(0), add(0)], { n: 30 }), [add(0)]);
  assert.deepEqual(editsAfterRestart([clear(0), drag(0)], { seed: 2 }), [clear(0)]);
  assert.deepEqual(
    [
      [0, 4],
      [0, 5],
      [1, 5],
    ].map((place) => logOf(clear(5)).isCleared(...place)),
    [false, true, false],
  );
});

test("a restart drops the settings that it resets or that are null, but an uploaded table stays in use", () => {
  const log = logOf(change(2, { rate: 2, sigma: 1 }));
  log.restart({ task: "b", seed: null }, 0, true);
  assert.deepEqual(log.run, {
    settings: { task: "b", table: "", x: "", n: 30, sigma: 0.3 },
    edits: [change(2, { sigma: 1 })],
  });
  assert.equal(log.changedBy({ data: "table" }, { task: "b" }).data, "table");
});

test("in a comparison, a new seed is the only difference", () => {
  const edits = [change(5, { sigma: 0.6 }), add(6), drag(7)];
  const log = logOf(...edits);
  log.restart({ seed: 2 }, 9, true);
  assert.deepEqual(log.run, { settings: { ...SETTINGS, seed: 2 }, edits });
  assert.deepEqual(captions(logOf(...edits), log), ["Seed: 1", "Seed: 2"]);
});

test("captions give a setting's whole course, and name files", () => {
  assert.deepEqual(captions(logOf(change(5, { sigma: 0.6 })), logOf(change(0, { sigma: 0.6 }), add(1))), [
    "σ: 0.3, then 0.6 from step 5",
    "σ: 0.6 · other points",
  ]);
  const [first, second] = ["a", "b"].map(
    (table) => new Log(CONTROLS, { settings: { ...SETTINGS, table }, edits: [] }),
  );
  assert.deepEqual(captions(first, second), ["Table: a.csv", "Table: b.csv"]);
});

test("every setting in which two random runs differ at any step is in both captions", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const [pick, log] = [chooser(seed), logOf()];
    for (let turn = 0; turn < 5; turn++) actAtRandom(log, pick, false);
    const pinned = new Log(CONTROLS, log.run);
    assert.deepEqual(captions(pinned, log), ["", ""]);
    for (let turn = 0; turn < 2; turn++) actAtRandom(log, pick, true);
    const steps = log.run.edits.map(({ step }) => step);
    assert.deepEqual(
      steps,
      [...steps].sort((a, b) => a - b),
    );
    for (const [name, { label }] of Object.entries(CONTROLS)) {
      const differs = [0, 3, 7, 12].some(
        (step) => pinned.settingsAt(step)[name] !== log.settingsAt(step)[name],
      );
      if (differs) for (const caption of captions(pinned, log)) assert.match(caption, RegExp(`${label}: `));
    }
  }
});

test("one gesture is one step of undo, and a new one ends redo", () => {
  const log = logOf();
  for (const [gesture, step] of [
    ["first", 1],
    ["first", 2],
    ["second", 3],
  ]) {
    log.begin(gesture, step);
    log.append(add(step));
  }
  assert.equal(log.travel("undoable", 8).step, 3);
  assert.deepEqual(log.run.edits, [add(1), add(2)]);
  assert.equal(log.travel("redoable", 3).step, 8);
  log.travel("undoable", 8);
  log.begin("second", 3);
  assert.deepEqual([log.undoable.length, log.redoable.length], [2, 0]);
});

test("undo holds the last 200 gestures, and a refused one is taken back whole", () => {
  const log = logOf();
  for (let step = 0; step < 250; step++) log.begin(step, step);
  assert.deepEqual([log.undoable.length, log.undoable[0].step], [200, 50]);
  const mark = log.mark();
  const before = structuredClone(mark);
  actAtRandom(log, chooser(1), false);
  log.rollBack(mark);
  assert.deepEqual(log.mark(), before);
});

test("any history comes back from storage as it was", () => {
  for (let seed = 1; seed <= 100; seed++) {
    const [pick, log] = [chooser(seed), logOf()];
    for (let turn = 0; turn < 30; turn++) {
      const from = pick("undoable", "undoable", "redoable", null, null, null, null);
      if (log[from]?.length) log.travel(from, turn);
      else actAtRandom(log, pick, pick(false, true));
    }
    const { undoable, run, redoable } = log;
    const restored = unpackHistory(throughJson(packHistory(log)));
    assert.deepEqual(throughJson(restored), throughJson({ undoable, run, redoable }));
  }
});

test("200 strokes are stored in less than twice the room of their run, before and after a reload", () => {
  const log = logOf();
  for (let stroke = 0; stroke < 200; stroke++) {
    log.begin(stroke, 0);
    log.append(
      add(
        0,
        0,
        Array.from({ length: 250 }, (_, k) => [stroke / 1e4, k / 1e4]),
      ),
    );
  }
  const stored = JSON.stringify(packHistory(log));
  assert.ok(stored.length < 2 * JSON.stringify(log.run).length);
  assert.equal(JSON.stringify(packHistory(unpackHistory(JSON.parse(stored)))), stored);
});

test("a run without its uploads keeps the rest", () => {
  const run = { settings: { data: "table", table: "id", x: "weight", sigma: 1 }, edits: [add(1)] };
  assert.deepEqual(withoutUploads(CONTROLS, run), { settings: { sigma: 1 }, edits: [add(1)] });
});
