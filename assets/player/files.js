// The files that this tab has sent, and how to send them again to a server that has lost them.

import { post, Refusal } from "./feed.js";
import { keep, recall } from "./memory.js";
import { seal, unseal } from "./vault.js";

// The route and content of each file, for as long as the page stays loaded.
const held = new Map();

/** The ids of files that were uploaded or came in a scene, until a page has read them. */
export const justArrived = new Set();

export const postFile = (root, route, content) =>
  post(`${root}api/${route}`, content, "application/octet-stream");

export const nameOf = (id) => recall(`file/${id}`)?.name ?? "";

/** Posting `content` to `route` gives the server the files whose `names` these are, by id. */
export async function remember(names, route, content) {
  const ids = Object.keys(names);
  const note = (ticket) => {
    for (const id of ids) keep(`file/${id}`, { name: names[id].slice(-100).toWellFormed(), route, ticket });
  };
  for (const id of ids) {
    held.set(id, { route, content });
    justArrived.add(id);
  }
  note();
  if (ids.length) note(await seal(content));
}

/** Returns the file's id. `kind` is that of its control, and `limits` are those of each kind. */
export async function upload(root, kind, file, limits) {
  if (file.size > limits[kind].bytes) throw new Refusal(limits[kind]);
  const route = kind === "Files" ? `files?${new URLSearchParams({ name: file.name })}` : "tables";
  const { id } = await (await postFile(root, route, file)).json();
  remember({ [id]: file.name }, route, file);
  return id;
}

/** Sends what it can. The caller's next request finds out whether that was enough. */
export async function sendAgain(root, ids) {
  const send = async ({ route, ticket, content }) => {
    // The vault comes first, since a browser cannot read a file that has changed on disk.
    const body = (await unseal(ticket)) ?? content;
    if (body) await postFile(root, route, body);
  };
  const files = ids.map((id) => ({ ...recall(`file/${id}`), ...held.get(id) }));
  // The files of one scene go together.
  const distinct = new Map(files.map((file) => [file.ticket?.slot ?? file.content, file]));
  await Promise.allSettled([...distinct.values()].map(send));
}

/** Gives `use` the files that are dropped on the page, and pasted cells as a file. */
export function onFiles(listen, use) {
  listen(window, "paste", (event) => {
    const text = event.clipboardData.getData("text");
    // Cells have several lines; anything less was meant for a text box, or for nothing.
    if (!text.trim().includes("\n")) return;
    event.preventDefault();
    use([new File([text], "Pasted cells")], event);
  });
  listen(window, "drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) use([...event.dataTransfer.files], event);
  });
}
