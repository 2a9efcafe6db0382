// A key presses the button that names it in `aria-keyshortcuts`. itlviz/web/pages/buttons.py has the keys.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  // Typing, lists and sliders keep their own keys, and a button keeps Space.
  if (target.closest("input[type=text], textarea, select, .dash-dropdown-wrapper, .dash-dropdown-content"))
    return;
  if (key === " " && target.matches("button, input:not([type=range]), summary")) return;
  if (key.startsWith("Arrow") && target.matches("input, [role=slider]")) return;
  const plain = { " ": "Space", "+": "Plus", "=": "Plus" }[key] ?? (key.length > 1 ? key : key.toUpperCase());
  const name = event.ctrlKey || event.metaKey ? `Control+${event.shiftKey ? "Shift+" : ""}${plain}` : plain;
  const button = document.querySelector(`button[aria-keyshortcuts="${CSS.escape(name)}"]:not([hidden])`);
  if (!button) return;
  event.preventDefault();
  button.click();
});
