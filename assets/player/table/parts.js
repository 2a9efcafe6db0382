// The parts of the table page that Dash draws. Until a part answers the latest choices, it is marked as busy.

const TABLE = ["table", "reading"];
const ROLES = [...TABLE, "target", "given"];
// The choices that each part follows.
const DEPENDS_ON = {
  sheet: [...TABLE, "first_column"],
  roles: ROLES,
  ranking: ROLES,
  pair: [...ROLES, "pair"],
};

export class Parts {
  /** `onLost` is called if the server no longer has what a part was to show. */
  constructor(element, onLost) {
    Object.assign(this, { element, onLost, turn: 0, wanted: {} });
    element.addEventListener("focusin", ({ target }) => (this.focused = identityOf(target)));
    new MutationObserver(() => this.#drawn()).observe(element, {
      childList: true,
      subtree: true,
      attributeFilter: ["data-turn", "data-lost", "data-options", "data-value", "data-shown"],
    });
  }

  /** The names of the columns across and up in the scatter plot. */
  get pair() {
    return JSON.parse(this.element.querySelector("[data-shown]")?.dataset.shown ?? "null");
  }

  expect(choices) {
    this.turn++;
    for (const [part, names] of Object.entries(DEPENDS_ON)) {
      const key = JSON.stringify(names.map((name) => choices[name]));
      if (key === this.wanted[part]?.key && this.#isCurrent(part)) continue;
      this.wanted[part] = { key, choices: { ...choices, turn: this.turn }, asked: false };
    }
    this.#drawn();
  }

  draw(...parts) {
    for (const part of parts.filter((each) => !this.wanted[each].asked)) {
      this.wanted[part].asked = true;
      window.dash_clientside.set_props(`${part}-choices`, { data: this.wanted[part].choices });
    }
  }

  #turnOf(part) {
    return Number(this.element.querySelector(`#table-${part} > [data-turn]`)?.dataset.turn ?? 0);
  }

  #isCurrent(part) {
    return this.#turnOf(part) === this.wanted[part]?.choices.turn;
  }

  #drawn() {
    const all = (selector) => this.element.querySelectorAll(selector);
    for (const part of all("[data-part]")) part.ariaBusy = !this.#isCurrent(part.dataset.part);
    // Numbers from another reading or table never show. The last pair may stay until the next one comes.
    const fresh = this.#isCurrent("ranking") && this.#turnOf("pair") >= this.#turnOf("ranking");
    this.element.querySelector(".findings").classList.toggle("stale", !fresh);
    if (this.element.querySelector(`[data-lost="${this.turn}"]`)) return this.onLost();
    for (const select of all("select[data-options]")) fill(select);
    const shown = JSON.stringify(this.pair?.sort());
    for (const bar of all("[data-pair]")) {
      bar.ariaPressed = JSON.stringify(JSON.parse(bar.dataset.pair).sort()) === shown;
    }
    // Drawing a part again can replace the control that was just used.
    if (this.focused && document.activeElement === document.body) {
      const heir = [...all("select, input, button")].find((each) => identityOf(each) === this.focused);
      heir?.focus({ preventScroll: true });
    }
  }
}

const identityOf = ({ dataset, name, tagName, ariaLabel }) =>
  dataset.key ?? (name || (tagName === "SELECT" && ariaLabel));

function fill(select) {
  const { options, value } = select.dataset;
  if (select.filledWith === options + value) return;
  select.filledWith = options + value;
  select.replaceChildren(...JSON.parse(options).map(([key, text]) => new Option(text, key)));
  select.value = value;
}
