// Saves a sheet of the run, as it is at the playhead.

import { make } from "./elements.js";
import { post, Refusal } from "./feed.js";

export async function download(player, sheet) {
  const { root, experiment } = player.spec;
  const request = { ...player.request(player.clock.step), sheet };
  try {
    let response;
    // 202 means that the server is still replaying towards the step.
    do response = await post(`${root}api/sheets`, JSON.stringify(request), "application/json");
    while (response.status === 202 && !player.stopped);
    const href = URL.createObjectURL(await response.blob());
    make("a", { href, download: `${experiment}-${sheet}-step-${request.step}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  } catch (error) {
    player.readouts.flash(error instanceof Refusal ? error.message : "The server is not answering.");
  }
}
