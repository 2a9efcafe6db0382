// The list of an upload control's files, each with a button that removes it.

import { make } from "./elements.js";
import { nameOf } from "./files.js";

/** `refused` are the ids that the run could not use. With `room`, a button adds another file to these. */
export function showFiles(list, { ids, refused, room }) {
  const key = JSON.stringify([ids, refused, room]);
  if (list.dataset.shown === key) return;
  list.dataset.shown = key;
  const button = (properties, label, data) => {
    const element = make("button", properties, label);
    Object.assign(element.dataset, data);
    return element;
  };
  const setting = list.dataset.files;
  const item = (id) => {
    const name = nameOf(id) || "Your file";
    const remove = { ariaLabel: `Remove ${name}`, title: `Remove ${name}` };
    return make(
      "li",
      {},
      make("span", { title: name }, name),
      ...(refused.includes(id) ? [make("small", {}, "not in use")] : []),
      button(remove, "×", { remove: setting, id }),
    );
  };
  const add = button({ title: "Another microphone's file, to go with these" }, "Add a file", {
    add: setting,
  });
  // The keyboard would otherwise start again from the top of the page.
  if (list.contains(document.activeElement)) list.parentNode.querySelector("button.upload").focus();
  list.replaceChildren(...ids.map(item), ...(room ? [make("li", {}, add)] : []));
}
