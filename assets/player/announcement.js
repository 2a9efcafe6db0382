// A message that stays until it is answered, and outlasts a change of page.

import { make } from "./elements.js";

/**
 * Each of the `answers` is a button, by its label, that also removes the message. A message replaces the last
 * one with its `id`, and an empty one only removes that.
 */
export function announce(text, answers = { Dismiss() {} }, id = "announcement") {
  const remove = () => document.getElementById(id)?.remove();
  remove();
  if (!text) return;
  const buttons = Object.entries(answers).map(([label, act]) =>
    make("button", { onclick: () => (remove(), act()) }, label),
  );
  document.body.append(
    make("div", { id, className: "announcement", role: "alert" }, make("p", {}, text), ...buttons),
  );
}
