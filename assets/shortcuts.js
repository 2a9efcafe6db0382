// A number's box whose text has been typed but not yet entered.
let unentered = null;
document.addEventListener("input", ({ target }) => (unentered = target));
document.addEventListener("focusout", () => (unentered = null));

// A key presses the button that names it in `aria-keyshortcuts`. itlviz/web/pages/buttons.py has the keys.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter") unentered = null;
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  // Once a number is entered, Space and Undo are the run's again.
  const entered = target.matches(".control.number input[type=text]") && target !== unentered;
  if (!(entered && (key === " " || ((event.ctrlKey || event.metaKey) && key.toUpperCase() === "Z")))) {
    // Typing, lists and sliders keep their own keys, and a button keeps Space.
    if (target.closest("input[type=text], textarea, select, .dash-dropdown-wrapper, .dash-dropdown-content"))
      return;
    if (key === " " && target.matches("button, input:not([type=range]), summary")) return;
  }
  if (key.startsWith("Arrow") && target.matches("input, [role=slider]")) return;
  const plain = { " ": "Space", "+": "Plus", "=": "Plus" }[key] ?? (key.length > 1 ? key : key.toUpperCase());
  const name = event.ctrlKey || event.metaKey ? `Control+${event.shiftKey ? "Shift+" : ""}${plain}` : plain;
  const button = document.querySelector(`button[aria-keyshortcuts="${CSS.escape(name)}"]:not([hidden])`);
  if (!button) return;
  event.preventDefault();
  button.click();
});
