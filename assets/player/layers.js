// The control for a network's hidden layers: a row for each, with its units and activation.

import { make } from "./elements.js";

/** Fills `element` for `value`, such as "6tanh-4relu", and reports each new value to `changed`. */
export function showLayers(element, spec, value, changed) {
  if (element.dataset.value === value) return;
  element.dataset.value = value;
  const layers = value.split("-").map((part) => [parseInt(part), part.replace(/\d+/, "")]);
  const send = (next) => {
    const text = next.map((layer) => layer.join("")).join("-");
    // Shown at once, so that quick clicks add up.
    showLayers(element, spec, text, changed);
    changed(text);
  };
  const button = (text, title, enabled, next) =>
    make("button", { title, ariaLabel: title, disabled: !enabled, onclick: () => send(next) }, text);
  const rows = layers.map(([units, activation], index) => {
    const layer = `layer ${index + 1}`;
    const select = make(
      "select",
      {
        ariaLabel: `Activation of ${layer}`,
        onchange: () => send(layers.with(index, [units, select.value])),
      },
      ...spec.activations.map((name) => new Option(name, name, false, name === activation)),
    );
    return make(
      "div",
      {},
      button("−", `Fewer units in ${layer}`, units > 1, layers.with(index, [units - 1, activation])),
      make("output", {}, String(units)),
      button(
        "+",
        `More units in ${layer}`,
        units < spec.most_units,
        layers.with(index, [units + 1, activation]),
      ),
      select,
      button("×", `Remove ${layer}`, layers.length > 1, layers.toSpliced(index, 1)),
    );
  });
  const focused = element.contains(document.activeElement) && document.activeElement.ariaLabel;
  const more = button("Add a layer", "Add a layer", layers.length < spec.most_layers, [
    ...layers,
    layers.at(-1),
  ]);
  element.replaceChildren(...rows, more);
  if (focused) element.querySelector(`[aria-label="${focused}"]`)?.focus();
}
