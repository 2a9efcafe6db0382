// Opens links and scene files, each on its own page.

import { announce } from "../announcement.js";
import { explained } from "../downloads.js";
import { postFile, remember } from "../files.js";

// A link's query and its scene are one gesture, so one Undo brings back the run that the tab had.
export const LINK = "link";
// Whatever else follows a "#" is left to the browser.
const SCENE_FRAGMENT = /^#[sv](\d+(\.|$)|$)/;

// The player that takes scenes, a scene on its way to another page, and the latest request.
let receiver, travelling, latest;

export function receiveScenes(player) {
  receiver = player;
  player.on(window, "hashchange", () => followAddress(player));
  const arrived = travelling?.experiment === player.spec.experiment && travelling;
  travelling = null;
  if (!arrived) announce("");
  if (!arrived && !SCENE_FRAGMENT.test(location.hash)) return;
  // The run that this one replaces need not be computed first.
  player.session.blocked = true;
  if (arrived) queueMicrotask(() => openScene(player.spec.root, arrived, LINK));
  else followAddress(player, LINK);
}

export async function openFile(root, file) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  announce(`Opening ${file.name}…`);
  const scene = await read(root, "scenes/open", file, `${file.name}: `);
  if (scene) openScene(root, scene);
}

async function followAddress(player, gesture) {
  if (!SCENE_FRAGMENT.test(location.hash)) return;
  const [{ root }, { hash }] = [player.spec, location];
  const scene = await read(root, "links/open", new Blob([hash.slice(1)]), "");
  player.session.blocked = false;
  if (!scene || location.hash !== hash) return;
  // Left in the address, the link would undo at each reload whatever was done since.
  history.replaceState(history.state, "", location.pathname + location.search);
  openScene(root, scene, gesture);
}

/** The scene in `content`. Nothing if it is refused, or if another was asked for meanwhile. */
async function read(root, route, content, about) {
  const turn = (latest = Symbol());
  const scene = await postFile(root, route, content)
    .then((response) => response.json())
    .catch((error) => ({ problem: about + explained(error) }));
  if (turn !== latest) return;
  announce(scene.problem ?? scene.message ?? "");
  if (scene.problem) return;
  remember(scene.names, route, content);
  return scene;
}

export function openScene(root, scene, gesture) {
  const player = receiver;
  if (!player?.element.isConnected || player.spec.experiment !== scene.experiment) {
    travelling = scene;
    // Dash follows the address without a reload, which would forget the scene.
    history.pushState(null, "", root + scene.path);
    return dispatchEvent(new PopStateEvent("popstate"));
  }
  player.controls.forgetRefused();
  player.controls.asked = scene.asked ?? {};
  player.open(scene, gesture);
}
