// The table reader's question, as buttons that answer it.

import { make } from "./elements.js";

/** Puts the buttons in `place`, or clears it if there are no `answers`. `use` gets the reading options chosen. */
export function offerAnswers(place, answers, use) {
  const button = ({ label, value }) => make("button", { onclick: () => use(value) }, label);
  place.replaceChildren(...(answers ?? []).map(button));
  // On a phone the stage covers the top of the screen, and the transport its bottom.
  place.firstChild?.scrollIntoView({ block: "center" });
}
