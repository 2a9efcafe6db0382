// A message that stays until it is answered, and outlasts a change of page.

import { make } from "./elements.js";

/** Each of the `answers` is a button, by its label, that also removes the message. Returns its element. */
export function announce(text, answers = { Dismiss() {} }) {
  document.getElementById("announcement")?.remove();
  if (!text) return undefined;
  const buttons = Object.entries(answers).map(([label, act]) =>
    make("button", { onclick: () => (announce(""), act()) }, label),
  );
  const element = make("div", { id: "announcement", role: "alert" }, make("p", {}, text), ...buttons);
  return document.body.appendChild(element);
}
