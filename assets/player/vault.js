// Keeps files through a reload. They are too large for the tab's own storage, so they go, encrypted, into
// the browser's. Only the tab has the ticket with the key, so the next person at the computer cannot read them.
//
// Browsers offer encryption only on localhost and HTTPS. Elsewhere nothing is kept.

const KEPT_MS = 24 * 3600e3;
// A fixed nonce is safe, as each key encrypts one file.
const CIPHER = { name: "AES-GCM", iv: new Uint8Array(12) };

const open = () => caches.open("itlviz/uploads");
const importKey = (bytes, use) =>
  crypto.subtle.importKey("raw", Uint8Array.from(bytes), CIPHER, false, [use]);

/** Returns a ticket for `unseal`, or nothing if the browser will not store the file. */
export async function seal(blob) {
  try {
    const key = [...crypto.getRandomValues(new Uint8Array(32))];
    const slot = `/${crypto.randomUUID()}?${Date.now()}`;
    const sealed = await crypto.subtle.encrypt(
      CIPHER,
      await importKey(key, "encrypt"),
      await blob.arrayBuffer(),
    );
    await (await open()).put(slot, new Response(sealed));
    return { slot, key };
  } catch {
    return undefined;
  }
}

/** The file, or nothing if it was never stored or is gone. */
export async function unseal(ticket) {
  try {
    const sealed = await (await (await open()).match(ticket.slot)).arrayBuffer();
    return new Blob([await crypto.subtle.decrypt(CIPHER, await importKey(ticket.key, "decrypt"), sealed)]);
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
