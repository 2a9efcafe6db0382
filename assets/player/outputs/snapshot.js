// The scene on show, for a dialog that is about to send it somewhere.

import { nameOf } from "../files.js";

/** Pauses, and waits until the server has answered all that the user did. */
export async function stillScene(player, signal = player.listeners.signal) {
  player.pause();
  const { session, clock } = player;
  const ready = () => session.settled && player.frame && player.frame === session.feed.fresh(clock.step);
  while (!ready() && !session.blocked) {
    signal.throwIfAborted();
    await new Promise(requestAnimationFrame);
  }
  const scene = player.scene();
  const ids = player.uploads.names.flatMap((name) => scene.settings[name]?.match(/\S+/g) ?? []);
  return { ...scene, names: Object.fromEntries(ids.map((id) => [id, nameOf(id)])) };
}
