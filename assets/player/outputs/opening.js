// Opens links and scene files, each on its own page.

import { explained } from "../downloads.js";
import { make } from "../elements.js";
import { post } from "../feed.js";
import { rememberUpload } from "../uploads.js";

// Whatever else follows a "#" is left to the browser.
const SCENE_FRAGMENT = /^#[sv](\d+(\.|$)|$)/;

// The player that takes scenes, a scene on its way to another page, and the latest request.
let receiver, travelling, latest;

export function receiveScenes(player) {
  receiver = { player };
  player.on(window, "hashchange", () => followAddress(player));
  const arrived = travelling?.experiment === player.spec.experiment && travelling;
  travelling = null;
  if (!arrived) announce("");
  if (!arrived && !SCENE_FRAGMENT.test(location.hash)) return;
  // The run that this one replaces need not be computed first.
  player.session.blocked = true;
  receiver.firstRun = player.log.run;
  if (arrived) queueMicrotask(() => show(player.spec.root, arrived));
  else followAddress(player);
}

export async function openFile(root, file) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  announce(`Opening ${file.name}…`);
  const send = () => post(`${root}api/scenes/open`, file, "application/octet-stream");
  const scene = await read(send, `${file.name}: `);
  if (scene) show(root, scene);
}

async function followAddress(player) {
  if (!SCENE_FRAGMENT.test(location.hash)) return;
  const [{ root }, { hash }] = [player.spec, location];
  const scene = await read(() => post(`${root}api/links/open`, hash.slice(1), "text/plain"), "");
  player.session.blocked = false;
  if (!scene || location.hash !== hash) return;
  // Left in the address, the link would undo at each reload whatever was done since.
  history.replaceState(history.state, "", location.pathname + location.search);
  show(root, scene);
}

/** The scene that `send` brings. Nothing if it is refused, or if another was asked for meanwhile. */
async function read(send, about) {
  const turn = (latest = Symbol());
  const scene = await send()
    .then((response) => response.json())
    .catch((error) => ({ problem: about + explained(error) }));
  if (turn !== latest) return;
  announce(scene.problem ?? scene.message ?? "");
  if (scene.problem) return;
  for (const [id, name] of Object.entries(scene.names)) rememberUpload(id, name, send);
  return scene;
}

function show(root, scene) {
  const { player, firstRun } = receiver ?? {};
  if (!player?.element.isConnected || player.spec.experiment !== scene.experiment) {
    travelling = scene;
    // Dash follows the address without a reload, which would forget how to send the scene's data again.
    history.pushState(null, "", root + scene.path);
    return dispatchEvent(new PopStateEvent("popstate"));
  }
  // The link's query has already displaced the tab's own run, which one Undo must bring back.
  if (player.log.run === firstRun) player.travelNow("undoable");
  player.controls.forgetRefused();
  player.open(scene);
}

/** A message that stays until it is dismissed, and outlasts a change of page. */
function announce(text) {
  document.getElementById("announcement")?.remove();
  if (!text) return;
  const dismiss = make("button", { onclick: () => announce("") }, "Dismiss");
  document.body.append(make("div", { id: "announcement", role: "alert" }, make("p", {}, text), dismiss));
}
