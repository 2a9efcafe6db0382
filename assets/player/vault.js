// Keeps files through a reload. They are too large for the tab's own storage, so they go, encrypted, into
// the browser's. Only the tab has the ticket with the key, so the next person at the computer cannot read them.
//
// Browsers offer encryption only on localhost and HTTPS. Elsewhere nothing is kept.

const KEPT_MS = 24 * 3600e3;
// A file is encrypted piece by piece, so that a large one takes little memory and never holds up the page.
const PIECE_BYTES = 4e6;
const TAG_BYTES = 16;

const open = () => caches.open("itlviz/uploads");

/** `direction` is "encrypt" or "decrypt". Each key is for one file, so a piece's number serves as its nonce. */
async function convert(blob, direction, keyBytes) {
  const key = await crypto.subtle.importKey("raw", Uint8Array.from(keyBytes), "AES-GCM", false, [direction]);
  const size = PIECE_BYTES + (direction === "decrypt" ? TAG_BYTES : 0);
  const pieces = [];
  for (let start = 0; start < blob.size; start += size) {
    const cipher = { name: "AES-GCM", iv: Uint32Array.of(pieces.length, 0, 0) };
    const piece = await blob.slice(start, start + size).arrayBuffer();
    pieces.push(new Blob([await crypto.subtle[direction](cipher, key, piece)]));
  }
  return new Blob(pieces);
}

/** Returns a ticket for `unseal`, or nothing if the browser will not store the file. */
export async function seal(blob) {
  try {
    const key = [...crypto.getRandomValues(new Uint8Array(32))];
    const slot = `/${crypto.randomUUID()}?${Date.now()}`;
    await (await open()).put(slot, new Response(await convert(blob, "encrypt", key)));
    return { slot, key };
  } catch {
    return undefined;
  }
}

/** The file, or nothing if it was never stored or is gone. */
export async function unseal(ticket) {
  try {
    const sealed = await (await open()).match(ticket.slot);
    return await convert(await sealed.blob(), "decrypt", ticket.key);
  } catch {
    return undefined;
  }
}

/** A tab cannot tell closing from reloading, so a later visit frees the room. */
async function deleteOld() {
  const vault = await open();
  for (const request of await vault.keys()) {
    const storedAt = Number(new URL(request.url).search.slice(1));
    if (Date.now() - storedAt > KEPT_MS) await vault.delete(request);
  }
}

deleteOld().catch(() => {});
