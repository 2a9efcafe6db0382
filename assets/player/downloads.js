// Asks the server for what can take a while, and saves files.

import { make } from "./elements.js";
import { accepted, Busy, pause, post, Refusal } from "./feed.js";
import { MOST_TRIES_FOR_UPLOAD } from "./session.js";

export function explained(error) {
  if (error instanceof Refusal) return error.message;
  console.error(error);
  return "That did not work. Your run is safe: check that the server is running, and try again.";
}

/** Repeats `attempt` until it has an answer, sending uploads again if the server has lost them. */
export async function patiently(player, signal, attempt) {
  for (let missing = 0; ;) {
    signal?.throwIfAborted();
    try {
      const answer = await attempt();
      if (answer) return answer;
    } catch (error) {
      if (error instanceof Busy) await pause(error.milliseconds);
      else if (error.status !== 410 || ++missing === MOST_TRIES_FOR_UPLOAD) throw error;
      else await player.uploads.sendAgain(player.settings[error.setting], missing);
    }
  }
}

export function ask(player, route, request, signal) {
  return patiently(player, signal, async () => {
    const response = await post(
      `${player.spec.root}api/${route}`,
      JSON.stringify(request),
      "application/json",
    );
    // 202 means that the server is still on its way to the step.
    return response.status !== 202 && response;
  });
}

/** Resolves once the server has the file at `address` ready, for what cannot ask again by itself. */
export function prepared(player, address) {
  const { signal } = player.listeners;
  const firstByte = { headers: { Range: "bytes=0-0" }, cache: "no-store", signal };
  return patiently(player, signal, async () => (await accepted(await fetch(address, firstByte))).blob());
}

/** The file that a response holds, under the name that it gives. */
export async function attachment(response) {
  const [, name] = response.headers.get("Content-Disposition").match(/filename=(\S+)/);
  return new File([await response.blob()], name);
}

export function save(file) {
  const href = URL.createObjectURL(file);
  make("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}
