import assert from "node:assert/strict";
import { randomBytes, webcrypto } from "node:crypto";
import test from "node:test";

const DAY_MS = 24 * 3600e3;
const [old, recent] = [1.1, 0.9].map((days) => `/slot?${Date.now() - days * DAY_MS}`);
const stored = new Map([old, recent].map((slot) => [slot, ""]));
const cache = {
  keys: async () => [...stored.keys()].map((slot) => ({ slot, url: `http://localhost${slot}` })),
  delete: async ({ slot }) => stored.delete(slot),
  put: async (slot, response) => stored.set(slot, Buffer.from(await response.arrayBuffer())),
  match: async (slot) => new Response(stored.get(slot)),
};
// Node 18 lacks it.
globalThis.crypto ??= webcrypto;
globalThis.caches = { open: async () => cache };
const { seal, unseal } = await import("../../assets/player/vault.js");

test("a file of several pieces comes back whole, and only with its key", async () => {
  const piece = randomBytes(4e6);
  const content = Buffer.concat([piece, piece, randomBytes(7)]);
  const ticket = await seal(new Blob([content]));
  assert.ok(content.equals(Buffer.from(await (await unseal(ticket)).arrayBuffer())));
  const sealed = stored.get(ticket.slot);
  assert.ok(!sealed.includes(piece.subarray(0, 32)));
  // Equal pieces look alike if they share a nonce.
  assert.equal(sealed.lastIndexOf(sealed.subarray(0, 32)), 0);
  const other = await seal(new Blob(["other"]));
  assert.equal(await unseal({ ...ticket, key: other.key }), undefined);
});

test("files go after a day", () => {
  assert.deepEqual([stored.has(old), stored.has(recent)], [false, true]);
});

test("a browser that cannot encrypt stores nothing", async (context) => {
  context.mock.method(crypto.subtle, "importKey", () => assert.fail("Not on plain HTTP"));
  const before = stored.size;
  assert.equal(await unseal(await seal(new Blob(["secret"]))), undefined);
  assert.equal(stored.size, before);
});
