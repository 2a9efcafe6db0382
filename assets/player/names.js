// Gives Dash's widgets the names and roles that screen readers need. Dash has no properties for them.

export function keepNamed(player) {
  const panel = player.element.querySelector(".settings");
  // Widgets load late, and React restores their attributes when they change.
  const observer = new MutationObserver(() => name(panel));
  observer.observe(panel, {
    childList: true,
    characterData: true,
    subtree: true,
    attributeFilter: ["aria-selected", "value", "aria-expanded"],
  });
  player.onStop(() => observer.disconnect());
  player.on(document, "focusin", () => name(panel));
  name(panel);
}

function name(panel) {
  for (const control of panel.querySelectorAll("[data-control]")) {
    const each = (selector) => control.querySelectorAll(selector);
    // Real radio buttons and check boxes lie inside these, and speak for themselves.
    for (const wrapper of each("[role=listbox], [role=option], [aria-selected]")) {
      wrapper.role = wrapper.ariaSelected = null;
    }
    for (const slider of each("[role=slider]")) {
      slider.ariaLabel = control.ariaLabel;
      // A logarithmic slider's own value is the logarithm.
      slider.ariaValueText = control.querySelector("input[type=text]")?.value;
    }
    for (const button of each("button.dash-dropdown")) {
      button.tabIndex = 0;
      button.removeAttribute("aria-labelledby");
      button.ariaLabel = `${control.ariaLabel}: ${button.textContent}`;
    }
  }
  document.querySelector(".dash-dropdown-content")?.setAttribute("aria-label", "Options");
}
