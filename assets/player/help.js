// Fills the help sheet as it opens, with the keys and the controls that the page has then.

import { make } from "./elements.js";

export function offerHelp(player) {
  const dialog = player.element.querySelector("#help-dialog");
  const works = ({ shortcut }) =>
    !shortcut || document.querySelector(`[aria-keyshortcuts="${CSS.escape(shortcut)}"]:not([hidden])`);
  const keys = ([title, lines]) =>
    listed(
      title,
      lines.filter(works).map(({ key, meaning }) => [make("kbd", {}, key), meaning]),
    );
  player.on(dialog, "opened", () => {
    const controls = player.controls.applying.map(({ ariaLabel, title }) => [ariaLabel, title]);
    dialog
      .querySelector(".help-sheet")
      .replaceChildren(
        listed("This page's controls", controls),
        make("div", {}, ...player.spec.keys.map(keys)),
      );
  });
}

function listed(title, entries) {
  const terms = entries.flatMap(([term, meaning]) => [make("dt", {}, term), make("dd", {}, meaning)]);
  return make("section", { hidden: !entries.length }, make("h3", {}, title), make("dl", {}, ...terms));
}
