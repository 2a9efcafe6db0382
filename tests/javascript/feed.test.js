import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import test from "node:test";

// Node 18 lacks it.
globalThis.crypto ??= webcrypto;
globalThis.document = { hidden: false };
const { Busy, Feed, post, Refusal } = await import("../../assets/player/feed.js");

/** A packet as in itlviz/web/wire.py. */
function packet(content, bytes = 0) {
  const text = new TextEncoder().encode(JSON.stringify(content));
  const packed = new Uint8Array(Math.max(4 + text.length, bytes));
  new DataView(packed.buffer).setUint32(0, text.length, true);
  packed.set(text, 4);
  return packed;
}

/** Answers a request from step `first` with the `drawn` steps. The curve has `value` at each new step. */
function answer(feed, first, drawn, { value = 1, playhead = 0, bytes } = {}) {
  const curves = { h: Array(Math.max(drawn.at(-1) + 1 - feed.known, 0)).fill(value) };
  feed.accept(
    { step: first, frames: drawn.map((step) => packet({ step }, bytes)), curves, seconds: 1 },
    playhead,
  );
  return feed;
}

const stepsWhere = (holds) => [...Array(12).keys()].filter(holds);

function serve(context, ...replies) {
  const next = () => (replies.length > 1 ? replies.shift() : replies[0]);
  return context.mock.method(globalThis, "fetch", async () => new Response(...next())).mock;
}

test("playback passes the gaps between drawn steps, but no step that was never asked for", () => {
  const feed = answer(answer(new Feed("/"), 0, [0, 4]), 8, [10]);
  assert.deepEqual(
    stepsWhere((step) => feed.reaches(step)),
    [0, 1, 2, 3, 4, 8, 9, 10],
  );
  assert.deepEqual(
    stepsWhere((step) => feed.fresh(step)),
    [0, 4, 10],
  );
  assert.deepEqual([feed.latest(3).step, feed.following(4).step, feed.crowded], [0, 10, true]);
  assert.equal(answer(feed, 11, [11]).crowded, false);
});

test("an edit keeps earlier frames, leaves its own and the next on show, and drops the rest", () => {
  const feed = answer(new Feed("/"), 0, [0, 1, 2, 3, 4, 5]);
  feed.runChanged(2);
  assert.deepEqual([...feed.frames.keys()], [0, 1, 2, 3]);
  assert.deepEqual(
    stepsWhere((step) => feed.reaches(step)),
    [0, 1],
  );
  answer(feed, 2, [2, 4], { value: 7 });
  assert.deepEqual(
    stepsWhere((step) => feed.frames.has(step)),
    [0, 1, 2, 4],
  );
  assert.deepEqual(feed.curves.get("h"), [1, 1, 7, 7, 7]);
});

test("a new view makes every frame stale and keeps the curves, and a new run keeps nothing", () => {
  const feed = answer(new Feed("/"), 0, [0, 1, 2]);
  feed.viewChanged();
  assert.deepEqual(
    stepsWhere((step) => feed.reaches(step)),
    [],
  );
  assert.deepEqual(answer(feed, 1, [1], { value: 7 }).curves.get("h"), [1, 1, 1]);
  feed.clear();
  assert.deepEqual([feed.frames.size, answer(feed, 0, [0], { value: 7 }).curves.get("h")], [0, [7]]);
});

test("a pause in a gap gets its own frame, and playback goes on from it", () => {
  const feed = answer(answer(new Feed("/"), 0, [0, 8]), 5, [5]);
  assert.equal(feed.fresh(5).step, 5);
  assert.deepEqual(
    stepsWhere((step) => step >= 5 && feed.reaches(step)),
    [5, 6, 7, 8],
  );
});

test("when memory is full, the frames furthest from the playhead go", () => {
  const feed = answer(new Feed("/"), 0, [0, 1, 2, 3, 4], { bytes: 60e6, playhead: 3 });
  assert.deepEqual([...feed.frames.keys()], [2, 3, 4]);
});

test("a request says how much of the curves is known", async (context) => {
  const server = serve(context, [packet({ waiting: "Soon" })]);
  const reply = await answer(new Feed("/course/"), 0, [0, 1]).ask({ step: 2 });
  const [url, { body }] = server.calls[0].arguments;
  assert.deepEqual(
    [url, JSON.parse(body), reply.waiting],
    ["/course/api/frames", { step: 2, known: 2 }, "Soon"],
  );
});

test("bad input is a refusal, and a server that is away or busy is not", async (context) => {
  const failure = (body, status, headers) => {
    serve(context, [body, { status, headers }]);
    return new Feed("/").ask({}).catch((error) => error);
  };
  const refusal = await failure('{"message": "Too wide.", "setting": "sigma"}', 400);
  assert.deepEqual(
    [refusal instanceof Refusal, refusal.message, refusal.setting],
    [true, "Too wide.", "sigma"],
  );
  assert.match((await failure("<html>", 500)).message, /Your points are safe/);
  for (const status of [502, 503, 504]) assert.equal((await failure("", status)).constructor, Error);
  assert.ok((await failure("", 503, { "Retry-After": "2" })) instanceof Busy);
});

test("a post waits for a busy server, but not for ever", async (context) => {
  const busy = ["", { status: 503, headers: { "Retry-After": "0.001" } }];
  serve(context, busy, busy, ["Done"]);
  assert.equal(await (await post("/")).text(), "Done");
  const server = serve(context, busy);
  await assert.rejects(post("/"), /Try again in a minute/);
  assert.equal(server.callCount(), 20);
});
